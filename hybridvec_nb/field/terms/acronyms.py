"""The acronyms that a text defines, as "long form (LF)" or as "LF (long form)"."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import regex

from hybridvec_nb.core.text import fold

MAX_LONG_FORM_TOKENS = 12
# Two capitals, or a capital and a digit: RCD, mRNA, C2, 2FA.
_ACRONYM = regex.compile(r"(?=.*\p{Lu}.*[\p{Lu}\d]|\d\p{Lu})\d?\p{L}[\p{L}\d-]{0,7}")
_REPEATED_LETTER = regex.compile(r"(\p{L})([2-5])")
_NUMBER_WORDS = {"2": "two", "3": "three", "4": "four", "5": "five"}
_MAX_SKIPPED_WORD_LENGTH = 3  # "and" and "of" contribute no initial
_MIN_LENGTH_RATIO = 4  # of a one-word long form to its acronym: ECG (electrocardiogram)


def _match_letters(tokens: list[str], acronym: str) -> int:
    """Count the last `tokens` that spell the letters of `acronym`, by initials or inner letters."""
    letters = [letter for letter in acronym.removesuffix("s").lower() if letter.isalpha()]
    if [word[:1] for word in tokens[-len(letters) :]] == letters:
        return len(letters)
    for size in range(1, min(len(tokens), 2 * len(letters)) + 1):
        first, text = tokens[-size], " ".join(tokens[-size:])
        if first != "'s" and not first[:1].isalnum() or first == acronym.lower():
            break
        second = tokens[1 - size] if size > 1 else ""
        if len(second) > _MAX_SKIPPED_WORD_LENGTH and second[0] not in letters:
            break  # a long word that the acronym has no letter for
        rest = iter(text)
        if first[0] == letters[0] and all(letter in rest for letter in letters):
            return size
    return 0


def _match_initials(tokens: list[str], initials: str) -> int:
    """Count the last `tokens` whose initials, with or without short words, are `initials`."""
    for size in range(1, len(tokens) + 1):
        if not tokens[-size][:1].isalnum():
            break
        words = "-".join(tokens[-size:]).split("-")
        long_words = [word for word in words[1:] if len(word) > _MAX_SKIPPED_WORD_LENGTH]
        for counted_words in (words, [words[0], *long_words]):
            if "".join(word[:1] for word in counted_words) == initials:
                return size
    return 0


def _measure_long_form(typed_tokens: np.ndarray, acronym: str) -> int:
    """Count the last `typed_tokens` that are the long form of `acronym`; 0 if none are."""
    tokens = [fold(token) for token in typed_tokens]
    if not any(map(str.isdigit, acronym)):
        return _match_letters(tokens, acronym)
    # A digit repeats the letter before it (C2, W3C), or stands for a word (2FA, B2B).
    repeated = _REPEATED_LETTER.sub(lambda match: match[1] * int(match[2]), acronym)
    spelled_out = "".join(_NUMBER_WORDS.get(character, character)[0] for character in acronym)
    for initials in (repeated, spelled_out):
        if size := _match_initials(tokens, initials.lower()):
            return size
    # One letter is too little to go by: it would take "cable (C2)" for a definition.
    return _match_letters(tokens, acronym) if sum(map(str.isalpha, acronym)) > 1 else 0


def _is_expansion(enclosed: np.ndarray, acronym: str) -> bool:
    """Whether the parenthesis after `acronym` is its long form, and not a remark ("replaced")."""
    if not _ACRONYM.fullmatch(acronym) or _measure_long_form(enclosed, acronym) != len(enclosed):
        return False
    if any(map(str.isdigit, acronym)):
        return True
    words = fold("-".join(enclosed)).split("-")
    if len(words) == 1:
        return len(words[0]) >= _MIN_LENGTH_RATIO * len(acronym)
    long_words = [word for word in words[:-1] if len(word) > _MAX_SKIPPED_WORD_LENGTH]
    letters = iter(acronym.lower())
    return all(word[:1] in letters for word in [*long_words, words[-1]])


def _iter_definitions(typed: np.ndarray) -> Iterator[tuple[int, int, str]]:
    for opening in np.flatnonzero(typed == "(").tolist():
        following = typed[opening + 1 : opening + 2 + MAX_LONG_FORM_TOKENS].tolist()
        if ")" not in following:
            continue
        enclosed = typed[opening + 1 : opening + 1 + following.index(")")]
        if len(enclosed) == 1 and _ACRONYM.fullmatch(enclosed[0]):
            preceding = typed[max(opening - MAX_LONG_FORM_TOKENS, 0) : opening]
            if size := _measure_long_form(preceding, enclosed[0]):
                yield opening - size, size, enclosed[0]
        elif len(enclosed) and _is_expansion(enclosed, typed[opening - 1]):
            yield opening + 1, len(enclosed), typed[opening - 1]


def find_definitions(typed: np.ndarray) -> pd.DataFrame:
    """Return the `start` and `size` of each long form in the tokens `typed`, and its `acronym`."""
    definitions = pd.DataFrame(_iter_definitions(typed), columns=["start", "size", "acronym"])
    return definitions.astype({"start": int})
