"""WordNet's antonyms, in the form that a model stores, so that matching needs no download."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import product

import pandas as pd

from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.fusion.morphology import lemma_candidates
from hybridvec_nb.matching.conflicts import analyze_text
from hybridvec_nb.matching.phrases import list_unshared_words

_MAX_SENSE_COUNT = 3  # a word's rarer senses oppose too many words
_MAX_COSINE = 0.55  # nearer words are opposed only in a sense that the vectors hardly reflect
_MAX_UNSHARED_WORDS = 3  # in both texts together
_SEPARATOR = "/"


def extract_antonyms(senses: pd.DataFrame, relations: pd.DataFrame) -> list[str]:
    """Return a line such as `wet damp/dry arid` for each two opposed senses of WordNet.

    An adjective's side includes its similar senses, which WordNet calls indirect antonyms.
    """
    senses = senses[senses["rank"] < _MAX_SENSE_COUNT]
    words_by_sense = defaultdict(list)
    for word, sense in senses[["word", "sense"]].to_numpy():
        words_by_sense[sense].append(word)

    similar_words = defaultdict[str, list[str]](list)
    similarities = relations[relations["relation"] == "similar"]
    for source, target in similarities[["source", "target"]].to_numpy():
        similar_words[source] += words_by_sense[target]

    def format_side(sense: str, word: str) -> str:
        words = {word, *words_by_sense[sense], *similar_words[sense]}
        return " ".join(sorted(filter(str.isalpha, words)))

    lines = set()
    for row in relations[relations["relation"] == "antonym"].itertuples():
        sides = format_side(row.source, row.source_word), format_side(row.target, row.target_word)
        if all(sides):
            lines.add(_SEPARATOR.join(sorted(sides)))
    return sorted(lines)


class AntonymIndex:
    """Finds texts that differ in two antonyms. `lines` come from `extract_antonyms`."""

    def __init__(self, lines: Iterable[str], vectors: Vectors) -> None:
        self._vectors = vectors
        # The sides of line `n` have the ids `2n` and `2n + 1`.
        self._side_ids = defaultdict[str, set[int]](set)
        sides = (side for line in lines for side in line.split(_SEPARATOR))
        for side_id, side in enumerate(sides):
            for word in side.split():
                self._side_ids[word].add(side_id)

    def _get_side_ids(self, word: str) -> set[int]:
        forms = [word] if word in self._side_ids else lemma_candidates(word, {}, suffixes=True)
        return {side_id for form in forms for side_id in self._side_ids.get(form, ())}

    def _are_antonyms(self, first: str, second: str) -> bool:
        first_ids, second_ids = self._get_side_ids(first), self._get_side_ids(second)
        if first_ids & second_ids or not any(side_id ^ 1 in second_ids for side_id in first_ids):
            return False
        if first in self._vectors and second in self._vectors:
            return self._vectors.similarity(first, second) < _MAX_COSINE
        return True

    def has_conflict(self, first_text: str, second_text: str) -> bool:
        """Return whether the texts are nearly equal but for two antonyms that neither negates."""
        first, second = analyze_text(first_text), analyze_text(second_text)
        if first.negation.negated_stems or second.negation.negated_stems:
            return False  # `not sober` agrees with `drunk`
        first_words = list_unshared_words(first.phrase, second.phrase)
        second_words = list_unshared_words(second.phrase, first.phrase)
        if len(first_words) + len(second_words) > _MAX_UNSHARED_WORDS:
            return False
        return any(self._are_antonyms(a, b) for a, b in product(first_words, second_words))
