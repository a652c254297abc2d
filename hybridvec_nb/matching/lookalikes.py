"""Detect different English words that look alike, but are too many edits apart for a typo."""

import re
from os.path import commonprefix

from rapidfuzz.distance import OSA

from hybridvec_nb.matching.normalization import compile_rules

_MIN_SIMILARITY = 0.65  # 1 - edits / length; `abnormality` and `anomaly` have 0.64
_MIN_ROOT_LENGTH = 4
_MAX_SUFFIX_LENGTH = 8
_SUFFIXES = re.compile(
    r"(?:[aeiouy]|[clmrstx]|g[ei]|i[vfz]|[aeo]n|ing|ed|id|ment|ness|ful|ship|hood|ward|[ai]ble)*"
)
_PHONETIC_RULES = compile_rules(r"ph>f c(?=[eiy])>s ch|[cq]>k x>ks z>s (.)\1+>\1 [aeiouyhw]>")


def _are_derived_from_one_root(first: str, second: str) -> bool:
    """`dysplastic` and `dysplasia` are, but `Slovakia` and `Slovenia` are not."""
    if first[-2:] == second[-2:]:
        return False
    min_length = max(_MIN_ROOT_LENGTH, max(len(first), len(second)) - _MAX_SUFFIX_LENGTH)
    return any(
        _SUFFIXES.fullmatch(first[length:]) and _SUFFIXES.fullmatch(second[length:])
        for length in range(min_length, len(commonprefix([first, second])) + 1)
    )


def _is_expansion(first: str, second: str) -> bool:
    """Return whether one word only inserts a part, as `lymphocytopenia` does in `lymphopenia`."""
    prefix_length = len(commonprefix([first, second]))
    suffix_length = len(commonprefix([first[::-1], second[::-1]]))
    return prefix_length + suffix_length >= min(len(first), len(second))


def _make_phonetic_key(word: str) -> str:
    for pattern, replacement in _PHONETIC_RULES:
        word = pattern.sub(replacement, word)
    return word


def count_consonant_edits(first: str, second: str) -> int:
    """Return the edit distance between the consonant sounds: 0 for `amoxasilin`, `amoxicillin`."""
    return OSA.distance(_make_phonetic_key(first), _make_phonetic_key(second))


def are_lookalikes(first: str, second: str) -> bool:
    """Return whether two lower-case words share most letters, but not as forms of one root."""
    if OSA.normalized_similarity(first, second) < _MIN_SIMILARITY:
        return False
    return not (_is_expansion(first, second) or _are_derived_from_one_root(first, second))
