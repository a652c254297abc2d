"""The names of a glossary's entry, as keys."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import chain

import regex

from hybridvec_nb.core.text import LONGEST_ACRONYM, fold, term_key

_BULLET, _BOLD = re.compile(r"^[-*•]\s+"), re.compile(r"^\*\*(.+)\*\*$")
_BRACKETED = re.compile(r"([^()]*\S)\s+\(([^()]+)\)")
_PRONOUNCEABLE = re.compile(r"(?=.{4})(?:[^AEIOU]|[BCDFGPSTW][HLR]|S[CKMNPTW]R?)?[AEIOUY].*")
_MIXED_CASE = regex.compile(r"\p{Ll}\d*\p{Lu}|\p{Lu}\d*\p{Lu}\p{Ll}")  # mW, MPa, netWeight
_INITIAL = re.compile(r"\b\w")
_MAX_SYMBOL_LENGTH = 2


def _shortens(short: str, long: str) -> bool:
    """Whether `long` starts as `short` does and has its letters in order, or it is capitals."""
    letters, rest = re.sub(r"[\W_]", "", short.lower()), iter(long.lower())
    is_short = " " not in short and 1 < len(letters) <= min(10, len(long) - 2)
    if not is_short or letters[0] != long[0].lower():
        return False
    return all(letter in rest for letter in letters) or short.isupper() and not long.isupper()


def _spelt_out_in(name: str, text: str) -> bool:
    words = [word for word in re.findall(r"\w+", text) if word.lower() not in ("of", "and", "the")]
    return len(name) > 1 and name in "".join(word[0] for word in words).upper()


def is_all_capitals(entries: list[tuple[str, str]]) -> bool:
    """Whether these terms, each with its definition, are ordinary words typed in capitals."""
    words = sum(
        (len(name) > LONGEST_ACRONYM or bool(_PRONOUNCEABLE.fullmatch(name)))
        and not _spelt_out_in(name, definition)
        for name, definition in entries
    )
    return 2 * words > len(entries) and all(name == name.upper() for name, _ in entries)


def _normalise_spacing(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def _make_key(name: str, case_sensitive: Collection[str]) -> str:
    """`term_key`, except that case is kept where it distinguishes names or separates words."""
    if case_sensitive and fold(name) in case_sensitive:
        return _normalise_spacing(name)
    if not _MIXED_CASE.search(name):
        return term_key(name)
    words = _normalise_spacing(name).split()
    return " ".join(word if _MIXED_CASE.search(word) else fold(word) for word in words)


def split_name(name: str) -> tuple[str, str]:
    """Return the full name and its bracketed acronym (or ""), without list or bold markup."""
    name = _BOLD.sub(r"\1", _BULLET.sub("", name.strip()))
    name = re.sub(r"^([^.]+)[.:]$", r"\1", name)
    if match := _BRACKETED.fullmatch(name):
        shorter, longer = sorted(match.groups(), key=len)
        if _shortens(shorter, longer):
            return longer, shorter
    return name, ""


def find_case_sensitive_names(entries: Iterable[tuple[list[str], str]]) -> set[str]:
    """Return the folded names that distinct entries spell in different case, as `Mg` and `mg`.

    Each entry is its names and its identity: its id, or else its definition, or else "".
    """
    identities: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for names, identity in entries:
        for name in chain.from_iterable(map(split_name, names)):
            spelling = _normalise_spacing(name)
            if " " in spelling:  # title case does not distinguish phrases
                spelling = _INITIAL.sub(lambda match: match[0].lower(), spelling)
            if len(spelling) <= _MAX_SYMBOL_LENGTH:
                identities[fold(name)][spelling].add(identity or names[0])
            elif identity:
                identities[fold(name)][spelling].add(identity)
    return {
        key
        for key, by_spelling in identities.items()
        if len(set(map(frozenset, by_spelling.values()))) > 1
        and len({spelling.lower() for spelling in by_spelling}) < len(by_spelling)
    }


def entry_names(
    typed: list[str], definition: str, all_capitals: bool, case_sensitive: Collection[str] = ()
) -> list[str]:
    """Return an entry's keys. `length overall (LOA)` is two, of which the full one comes first.

    `all_capitals` is the result of `is_all_capitals`, and `case_sensitive` that of
    `find_case_sensitive_names`.
    """
    keys = []
    for index, name in enumerate(typed):
        full_name, acronym = split_name(name)
        is_word = all_capitals and full_name.isupper() and fold(full_name) not in case_sensitive
        is_word = is_word and not _spelt_out_in(full_name, definition)
        is_word = is_word and not (index and _shortens(full_name, typed[0]))
        keys.append(fold(full_name) if is_word else _make_key(full_name, case_sensitive))
        if acronym:
            keys.append(_make_key(acronym, case_sensitive))
    return [key for key in dict.fromkeys(keys) if key]
