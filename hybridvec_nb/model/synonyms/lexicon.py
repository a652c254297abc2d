"""What WordNet says of two English words or phrases."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Collection

from hybridvec_nb import notes, sources
from hybridvec_nb.errors import Unavailable

_USUAL_SENSES = 3  # further down a word's list, nearly any two near words share a sense


class Lexicon:
    """It knows no word unless `english` is set."""

    def __init__(self, english: bool) -> None:
        self._words: list[str] = []  # sorted, with one item for each sense
        self.antonyms = set[tuple[str, str]]()
        if not english:
            return
        try:
            wordnet = sources.wordnet()
        except Unavailable as error:
            notes.say(f"{error} Without WordNet, more of the synonyms will be wrong.", warning=True)
            return
        senses = wordnet.senses[["sense", "rank"]].assign(
            word=wordnet.senses["word"].str.replace("-", " ")
        )
        senses = senses.sort_values("word")
        self._words, self._senses, self._ranks = (
            senses[column].to_numpy().tolist() for column in ("word", "sense", "rank")
        )
        opposed = wordnet.relations[wordnet.relations["relation"] == "antonym"]
        self.antonyms = {(a, b) for a, b in opposed[["source_word", "target_word"]].to_numpy()}

    def has_entry(self, word: str) -> bool:
        """Return whether `word` is a lemma, as `goods` is and `boats` is not."""
        return bool(self._find_senses([word]))

    def agrees(self, first: Collection[str], second: Collection[str]) -> int:
        """1 if two names, each given in all its forms, share a usual sense; -1 if both are known
        and share no sense at all; otherwise 0."""
        if self._find_senses(first, _USUAL_SENSES) & self._find_senses(second, _USUAL_SENSES):
            return 1
        ours, theirs = self._find_senses(first), self._find_senses(second)
        return -1 if ours and theirs and not ours & theirs else 0

    def _find_senses(self, forms: Collection[str], rank_limit: float = math.inf) -> set[str]:
        return {
            self._senses[index]
            for form in forms
            for index in range(bisect_left(self._words, form), bisect_right(self._words, form))
            if self._ranks[index] < rank_limit
        }
