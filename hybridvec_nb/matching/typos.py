"""Tell a typo from a correctly spelt word that resembles another."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import product
from threading import Lock

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA
from spellchecker import SpellChecker

from hybridvec_nb.core.linalg import row_batches
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.matching.conflicts import Conflict, analyze_text, find_conflict
from hybridvec_nb.matching.lookalikes import are_lookalikes, count_consonant_edits
from hybridvec_nb.matching.normalization import stem_word
from hybridvec_nb.matching.phrases import FUNCTION_WORDS, list_unshared_words

_WORD = re.compile(r"\w+")
_NUMBER_OR_SIGN = re.compile(r"\d+(?:[a-z]\b)?|[-+#<>]")
_MIN_WORD_LENGTH = 4
_MIN_LENGTH_FOR_TWO_EDITS = 9
_MAX_COMMON_WORD_RANK = 10_000
# Glossaries and web-crawled vectors include misspellings, which are rarer than their corrections.
_MIN_NAME_COUNT_RATIO = 10
_MIN_RANK_RATIO = 2  # if the dictionary lists the correction
_MIN_TECHNICAL_RANK_RATIO = 10  # if it lists neither word, as for `prednisolone` and `prednisone`
_MIN_RELATED_COSINE = 0.35  # `shirt` and `short` are unrelated
_MIN_INFLECTION_COSINE = 0.6  # `plan` and `plane` have one stem by accident
_MIN_VARIANT_COSINE = 0.87  # `aluminium` and `aluminum` are one word
_MIN_SYNONYM_COSINE = 0.8  # `prenatal` and `antenatal`
_RELATIONAL_ADJECTIVE = re.compile(r"(.{5,})(?:al|ic|ar|ous)")
_DICTIONARY_LOCK = Lock()


@cache
def _load_dictionary(language: str) -> SpellChecker:
    return SpellChecker(language if language in SpellChecker.languages() else None)


def is_dictionary_word(word: str, language: str) -> bool:
    """Return whether pyspellchecker lists `word`. It has no words for an unsupported `language`."""
    with _DICTIONARY_LOCK:
        return word in _load_dictionary(language)


def _get_max_edits(word: str) -> int:
    return 2 if len(word) >= _MIN_LENGTH_FOR_TWO_EDITS else 1


def _are_within_typo_distance(first: str, second: str) -> bool:
    # Two edits that change the ending make a derivation, such as `dysplastic`.
    max_edits = _get_max_edits(max(first, second, key=len)) if first[-2:] == second[-2:] else 1
    return OSA.distance(first, second) <= max_edits


class TypoChecker:
    """Decide which words of a query are typos for the words of a glossary.

    `vectors` must have its frequent words first. `glossary_words` are the possible corrections, in
    lower case. `name_words` are the words of the names, with repeats.
    `language` is an ISO 639-1 code.
    """

    def __init__(
        self,
        vectors: Vectors,
        glossary_words: Iterable[str],
        name_words: Iterable[str],
        language: str,
    ) -> None:
        self._vectors = vectors
        self._ranks = vectors.ranks
        self._glossary_words = dict.fromkeys(glossary_words)
        self._name_counts = Counter(name_words)
        self._language = language

    def _get_rank(self, word: str) -> float:
        row = self._vectors.rows([word])[0]
        return float(self._ranks[row]) if row >= 0 else math.inf

    def _compute_cosine(self, first: str, second: str) -> float:
        """Return NaN, which fails every comparison, if either word has no vector."""
        if first in self._vectors and second in self._vectors:
            return self._vectors.similarity(first, second)
        return math.nan

    def _are_forms_of_one_word(self, first: str, second: str) -> bool:
        if f"{first}s" == second or f"{second}s" == first:
            return True
        cosine = self._compute_cosine(first, second)
        if stem_word(first) == stem_word(second):
            return not cosine < _MIN_INFLECTION_COSINE
        return cosine >= _MIN_VARIANT_COSINE

    def _is_unlisted_derivative(self, word: str, correction: str) -> bool:
        """Return whether `word` derives from another noun, as `ureteral` does beside `urethral`."""
        match = _RELATIONAL_ADJECTIVE.fullmatch(word)
        if not match or correction.startswith(match[1].rstrip("aeiouy")):
            return False
        is_technical = self._get_rank(correction) > _MAX_COMMON_WORD_RANK
        is_related = self._compute_cosine(match[1], correction) >= _MIN_RELATED_COSINE
        return is_technical and is_related and is_dictionary_word(match[1], self._language)

    def is_misspelling(self, word: str, correction: str) -> bool:
        """Return whether `word` is no word in its own right, given a similar `correction`."""
        cosine = self._compute_cosine(word, correction)
        if len(word) < _MIN_WORD_LENGTH - 1:
            # Most pairs of letters abbreviate something, so only related ones count: `uk`, `us`.
            is_related = len(word) == len(correction) == 1 or cosine >= _MIN_RELATED_COSINE
            return not is_related and word not in FUNCTION_WORDS
        if _MIN_NAME_COUNT_RATIO * self._name_counts[word] > self._name_counts[correction]:
            return False
        conflict = find_conflict(word, correction)
        has_lost_first_letter = word == correction[1:]  # `plasia` does not negate `aplasia`
        if conflict and not (conflict == Conflict.NEGATION and has_lost_first_letter):
            return False
        rank = self._get_rank(word)
        is_rare_abbreviation = len(word) < _MIN_WORD_LENGTH and rank > _MAX_COMMON_WORD_RANK
        if not is_rare_abbreviation and is_dictionary_word(word, self._language):
            return False
        if self._is_unlisted_derivative(word, correction):
            return False
        if cosine < _MIN_RELATED_COSINE:
            return True
        is_listed = is_dictionary_word(correction, self._language)
        min_ratio = _MIN_RANK_RATIO if is_listed else _MIN_TECHNICAL_RANK_RATIO
        return rank >= min_ratio * self._get_rank(correction)

    def is_typo(self, query: str, query_key: str, name_key: str) -> bool:
        """Given match keys one edit apart, return whether the edit makes no different word."""
        if _NUMBER_OR_SIGN.findall(query_key) != _NUMBER_OR_SIGN.findall(name_key):
            return False
        conflict = find_conflict(query_key, name_key)
        query_words, name_words = _WORD.findall(query_key), _WORD.findall(name_key)
        if len(query_words) != len(name_words) or "".join(query_words) == "".join(name_words):
            return not conflict
        if conflict and conflict != Conflict.NEGATION:  # `is_misspelling` decides a negation
            return False
        acronyms = () if query.isupper() else [w for w in _WORD.findall(query) if w.isupper()]
        return all(
            self._are_forms_of_one_word(word, correction)
            or (word.upper() not in acronyms and self.is_misspelling(word, correction))
            for word, correction in zip(query_words, name_words, strict=True)
            if word != correction
        )

    def correct_typos(self, texts: list[str]) -> list[str]:
        """Replace each misspelt word that has no vector by the nearest word of the glossary."""
        unknown_words = [
            word
            for word in dict.fromkeys(_WORD.findall(" ".join(texts).lower()))
            if len(word) >= _MIN_WORD_LENGTH
            and word.isalpha()
            and word not in self._glossary_words
            and word not in self._vectors
        ]
        # Of equally near words, the first wins: `bnormal` is `abnormal` if more names have that.
        candidates = sorted(self._glossary_words, key=self._name_counts.__getitem__, reverse=True)
        corrections = {}
        for batch in row_batches(len(unknown_words), 512):
            words = unknown_words[batch]
            distances = process.cdist(
                words, candidates, scorer=OSA.distance, score_cutoff=2, dtype=np.uint8
            )
            for word, row in zip(words, distances, strict=True):
                correction = candidates[row.argmin()]
                if row.min() <= _get_max_edits(word) and self.is_misspelling(word, correction):
                    corrections[word] = correction
        return [_WORD.sub(lambda m: corrections.get(m[0].lower(), m[0]), text) for text in texts]

    def _are_distant_lookalikes(self, word: str, name_word: str) -> bool:
        """Return whether the words differ as `vinblastine` and `vincristine` do, beyond a typo."""
        if self._language != "en" or _are_within_typo_distance(word, name_word):
            return False
        if not are_lookalikes(word, name_word):
            return False
        if stem_word(word) == stem_word(name_word):
            return False
        if find_conflict(word, name_word) == Conflict.NEGATION:
            return False
        cosine = self._compute_cosine(word, name_word)
        if all(is_dictionary_word(each, self._language) for each in (word, name_word)):
            return not cosine >= _MIN_SYNONYM_COSINE
        # A word that is spelt by ear has several edits, but hardly any among its consonants.
        consonant_edits = count_consonant_edits(word, name_word)
        if consonant_edits > 1 and OSA.distance(word, name_word) > 2:
            return True
        return consonant_edits > 0 and not self.is_misspelling(word, name_word)

    def _are_confusable(self, word: str, name_word: str, has_context: bool) -> bool:
        if min(len(word), len(name_word)) < _MIN_WORD_LENGTH:
            return False
        if not _are_within_typo_distance(word, name_word):
            return False
        if self._are_forms_of_one_word(word, name_word):
            return False
        if find_conflict(word, name_word) == Conflict.NEGATION:
            return False  # `not typical` agrees with `atypical`; `find_conflict` judges the texts
        # In a phrase, an unrelated or obscure word may be a typo for a common one, or the reverse.
        is_unrelated = self._compute_cosine(word, name_word) < _MIN_RELATED_COSINE
        is_unrelated &= min(map(self._get_rank, (word, name_word))) < _MAX_COMMON_WORD_RANK
        is_obscure = word not in self._vectors and self._get_rank(name_word) < _MAX_COMMON_WORD_RANK
        if has_context and (is_unrelated or is_obscure):
            return False
        return not self.is_misspelling(word, name_word)

    def has_confusable_word(self, query: str, name: str) -> bool:
        """Return whether `query` has a real word where `name` has another that is spelt similarly.

        `ethanol` and `methanol` are such words. They are near in spelling and in every embedding.
        """
        query_phrase, name_phrase = analyze_text(query).phrase, analyze_text(name).phrase
        query_words = list_unshared_words(query_phrase, name_phrase)
        name_words = list_unshared_words(name_phrase, query_phrase)
        if min(len(query_words), len(name_words)) != 1:
            return False
        if len(query_words) == len(name_words) and self._are_distant_lookalikes(
            *query_words, *name_words
        ):
            return True
        has_context = len(query_phrase.tokens) > 1
        return any(
            self._are_confusable(a, b, has_context) for a, b in product(query_words, name_words)
        )
