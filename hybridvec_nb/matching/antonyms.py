"""Detect words that take different values on one scale, as listed in antonyms.txt."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import product
from pathlib import Path

from hybridvec_nb.fusion.morphology import lemma_candidates
from hybridvec_nb.matching.negation import Negation
from hybridvec_nb.matching.normalization import stem_word
from hybridvec_nb.matching.phrases import Phrase

_MIN_BASE_LENGTH = 3
_MAX_AFFIX_LENGTH = 12
_PARTICLES = frozenset({"in", "out", "on", "off", "up", "down", "over", "under", "no", "am", "can"})
_COMPARISONS = {">": "more", "<": "less"}
# Limits on the words that two phrases neither share nor oppose. Beyond them, the antonyms are
# taken to describe different things, as in `weak bones` and `increased fracture risk`.
MAX_UNALIGNED_WORDS = 1  # in the phrase that has fewer
MAX_UNALIGNED_WORDS_IN_BOTH = 3


@dataclass(frozen=True)
class Scale:
    number: int
    is_binary: bool
    base: str = ""  # the stem of the word without its affix


type Poles = dict[Scale, dict[int, str]]  # for each value that a phrase takes, the word for it


@cache
def _load_entries() -> dict[str, list[tuple[Scale, int]]]:
    text = Path(__file__).with_name("antonyms.txt").read_text(encoding="utf-8")
    entries = defaultdict(list)
    for number, line in enumerate(text.replace("\n  ", " ").splitlines()):
        values = line.partition("#")[0].split("/")
        for value, words in enumerate(values):
            for word in words.split():
                entries[word].append((Scale(number, len(values) == 2), value))
    return dict(entries)


@lru_cache(2**16)
def _list_poles(word: str) -> tuple[tuple[Scale, int], ...]:
    """Return the scale and the value of each entry that `word` matches."""
    entries = _load_entries()
    forms = [word, *lemma_candidates(word, {}, suffixes=True), word.removesuffix("ly")]
    poles = [pole for form in forms if form not in _PARTICLES for pole in entries.get(form, ())]
    if word in _PARTICLES:
        poles += entries[word]
    singular = word if word.endswith("is") else word.removesuffix("s")
    for length in range(1, min(len(word) - _MIN_BASE_LENGTH, _MAX_AFFIX_LENGTH) + 1):
        poles += entries.get(f"{word[:length]}*", ())
        for scale, value in entries.get(f"{word[:length]}-", ()):
            poles.append((Scale(scale.number, scale.is_binary, stem_word(word[length:])), value))
        for scale, value in entries.get(f"-{singular[-length:]}", ()):
            poles.append((Scale(scale.number, scale.is_binary, singular[:-length]), value))
    return tuple(poles)


def parse_poles(phrase: Phrase, negation: Negation) -> Poles:
    """Return the values that `phrase` takes on each scale, in order. Negated words take none."""
    poles: Poles = defaultdict(dict)
    for token, stem in zip(phrase.tokens, phrase.stems, strict=True):
        if stem not in negation.negated_stems:
            for scale, value in _list_poles(_COMPARISONS.get(token, token)):
                poles[scale].setdefault(value, token)
    return dict(poles)


def _are_aligned(first: Phrase, first_word: str, second: Phrase, second_word: str) -> bool:
    """Return whether the phrases are otherwise so similar that the words describe one thing."""
    opposed_stems = {stem_word(first_word), stem_word(second_word)}
    first_count = len(first.content_stems - second.content_stems - opposed_stems)
    second_count = len(second.content_stems - first.content_stems - opposed_stems)
    if first_word in _PARTICLES or second_word in _PARTICLES:
        return first_count + second_count == 0
    if min(first_count, second_count) == 0:
        return True
    if min(first_count, second_count) > MAX_UNALIGNED_WORDS:
        return False
    return first_count + second_count <= MAX_UNALIGNED_WORDS_IN_BOTH


def _has_direction(phrase: Phrase, source: str, target: str) -> bool:
    return f" {source} to {target} " in f" {' '.join(phrase.tokens)} "


def find_opposed_scale(
    first: Phrase, first_poles: Poles, second: Phrase, second_poles: Poles
) -> Scale | None:
    """Return a scale on which the phrases take different values, preferring a binary one."""
    scales = sorted(first_poles.keys() & second_poles.keys(), key=lambda s: not s.is_binary)
    for scale in scales:
        first_values, second_values = first_poles[scale], second_poles[scale]
        if first_values.keys().isdisjoint(second_values):
            for first_word, second_word in product(first_values.values(), second_values.values()):
                is_shared = first_word in second.tokens or second_word in first.tokens
                if not is_shared and _are_aligned(first, first_word, second, second_word):
                    return scale
        elif len(first_values) == 2:
            source, target = first_values.values()
            if _has_direction(first, source, target) and _has_direction(second, target, source):
                return scale
    return None
