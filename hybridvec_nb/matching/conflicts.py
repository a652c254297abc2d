"""The check for two texts that are similar and yet contradict each other."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from hybridvec_nb.matching.antonyms import Poles, find_opposed_scale, parse_poles
from hybridvec_nb.matching.negation import (
    Negation,
    has_negation_conflict,
    has_negator,
    parse_negation,
)
from hybridvec_nb.matching.phrases import SIGN_SYMBOLS, Phrase, parse_phrase
from hybridvec_nb.matching.qualifier_conflicts import (
    find_qualifier_conflict,
    has_si_prefix_conflict,
    has_unit_conflict,
)
from hybridvec_nb.matching.qualifiers import Qualifier, parse_qualifiers
from hybridvec_nb.matching.units import Unit

MAX_TEXT_LENGTH = 500  # characters; the rest of a text is ignored
_MAX_SHORT_PHRASE_WORDS = 4


class Conflict(StrEnum):
    NEGATION = "negation"  # no fever, fever
    ANTONYM = "antonym"  # hip abduction, hip adduction
    ALTERNATIVE = "alternative"  # sulfate, sulfite
    NUMBER = "number"  # 75 mg, 750 mg
    UNIT = "unit"  # 75 mg, 75 g
    SIGN = "sign"  # A+, A-; age > 18, age < 18
    LABEL = "label"  # hepatitis B, hepatitis C; C, C++


OPPOSITIONS = (Conflict.NEGATION, Conflict.ANTONYM, Conflict.SIGN)


@dataclass(frozen=True)
class Analysis:
    """Everything that the check reads from one text."""

    phrase: Phrase
    negation: Negation
    poles: Poles
    qualifiers: list[Qualifier]
    bare_units: list[tuple[Unit, ...]]


@lru_cache(2**14)
def analyze_text(text: str) -> Analysis:
    """Parse `text`. The result is cached, and must not be modified."""
    phrase = parse_phrase(text[:MAX_TEXT_LENGTH])
    negation = parse_negation(phrase)
    return Analysis(phrase, negation, parse_poles(phrase, negation), *parse_qualifiers(phrase))


def _adds_sign(signed: Phrase, unsigned: Phrase) -> bool:
    """Return whether the only difference is a symbol after a letter: `CD4+` does mean `CD4`."""
    other_tokens = tuple(
        token
        for index, token in enumerate(signed.tokens)
        if token not in SIGN_SYMBOLS or not signed.get_token(index - 1).isalpha()
    )
    return signed.tokens != other_tokens == unsigned.tokens


def have_same_qualifiers(first_text: str, second_text: str) -> bool:
    """Return whether two texts have the same negation, numbers, signs and letters, in any context.

    Synonyms need this as well as no conflict: `type 2 diabetes` does not contradict `diabetes`.
    """
    summaries = []
    for analysis in (analyze_text(first_text), analyze_text(second_text)):
        values = Counter((each.label, each.low, each.high) for each in analysis.qualifiers)
        summaries.append((values, has_negator(analysis.phrase)))
    return summaries[0] == summaries[1]


def find_conflict(first_text: str, second_text: str) -> Conflict | None:
    """Return how two texts contradict each other, or None if they may mean the same.

    The check is symmetric, reads only the texts, and follows English. A negation, antonym or
    number counts only where both texts apply it to the same words, so `fever but no cough` does
    not conflict with `fever`. None is no evidence that the texts are similar.
    """
    first, second = analyze_text(first_text), analyze_text(second_text)
    if first.phrase.cased_tokens == second.phrase.cased_tokens:
        return None
    if has_negation_conflict(first.phrase, first.negation, second.phrase, second.negation):
        return Conflict.NEGATION
    if first.qualifiers and second.qualifiers:
        word_count = max(len(first.phrase.content_stems), len(second.phrase.content_stems))
        are_short = word_count <= _MAX_SHORT_PHRASE_WORDS
        if kind := find_qualifier_conflict(first.qualifiers, second.qualifiers, are_short):
            return Conflict(kind)
        if has_si_prefix_conflict(first.phrase, second.phrase):
            return Conflict.UNIT
    if scale := find_opposed_scale(first.phrase, first.poles, second.phrase, second.poles):
        return Conflict.ANTONYM if scale.is_binary else Conflict.ALTERNATIVE
    if has_unit_conflict(first.bare_units, second.bare_units):
        return Conflict.UNIT
    if _adds_sign(first.phrase, second.phrase) or _adds_sign(second.phrase, first.phrase):
        return Conflict.LABEL
    return None
