"""Which names are spellings, inflections or acronyms of one another."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from os.path import commonprefix

import regex

from hybridvec_nb.fusion.result import Hybrid
from hybridvec_nb.matching.normalization import BRITISH_SPELLING_RULES, Rule, compile_rules

# A rule holds only where the vectors agree, so `four` is not `for`, nor `news` many a `new`.
ALIKE, ALIKE_VERBS = 0.55, 0.65
_WORD = regex.compile(r"\d+(?:\.\d+)+|[\p{L}\p{N}\p{M}]+|^-|-$|[^\s\-–_,.'’/()]")
_SILENT = re.compile(r"['’]s\b|(?<=\b[a-z])\.")  # as in bank's and u.s.


_PLURALS = compile_rules(
    r"(?<=.[^s])s$> ies$>y (?<=[sxzho])es$> ses$>sis ae$>a (?<=...)i$>us (?<=...)a$>um men$>man"
)
_VERBS = compile_rules(r"(?<=..)(ed|ing)$>e (?<=...)(ed|ing)$> ied$>y (?<=.(.))\1(ed|ing)$>")


def words_of(name: str) -> list[str]:
    """Without hyphens and possessives, but with the symbols that set `c++` or `rh-` apart."""
    return _WORD.findall(_SILENT.sub("", name))


class Forms:
    def __init__(self, model: Hybrid, entries: Iterable[Iterable[str]]) -> None:
        self.vectors, self.irregular, self.english = model.vectors, model.irregular, model.suffixes
        self._entries = defaultdict[str, set[int]](set)
        for entry, names in enumerate(entries):
            for name in names:
                self._entries[name].add(entry)
        self._spelling, self._lemma = cache(self._find_spelling), cache(self._find_lemma)
        self.lemmas = cache(self._lemmas)

    def _alike(self, word: str, others: Iterable[str], least: float = ALIKE) -> str:
        """The nearest of `others`, if the vectors take it for the same word; "" for none."""
        index, cosine = self.vectors.index, self.vectors.similarity
        known = (other for other in others if other != word and other in index and word in index)
        alike = {other: cosine(word, other) for other in known}
        return max((o for o in alike if alike[o] >= least), key=alike.__getitem__, default="")

    def _by_rule(self, word: str, rules: list[Rule], least: float) -> str:
        made = (old.sub(new, word) for old, new in rules if self.english)
        return self._alike(word, made, least)

    def _find_spelling(self, word: str) -> str:
        if not word.isascii():
            bare = regex.sub(r"(?<=[a-z])\p{M}+", "", unicodedata.normalize("NFD", word))
            word = self._alike(word, [bare]) or word
        return self._by_rule(word, BRITISH_SPELLING_RULES, ALIKE) or word

    def _find_lemma(self, word: str) -> str:
        word = self._spelling(word)
        singular = self._by_rule(word, _PLURALS, ALIKE) or word
        # A glossary's `rigging` is no form of `rig`, nor its `futures` of its `future`.
        if word in self._entries and singular in self._entries:
            return singular if self._entries[word] & self._entries[singular] else word
        if word in self._entries or singular in self._entries:
            return self._spelling(singular)
        return self._spelling(
            self._alike(singular, self.irregular.get(singular, ()), ALIKE_VERBS)
            or self._by_rule(singular, _VERBS, ALIKE_VERBS)
            or singular
        )

    def _lemmas(self, name: str) -> tuple[str, ...]:
        return tuple(map(self._lemma, words_of(name)))

    def spelling(self, name: str) -> str:
        """The same for `tumour-cell` and `tumor cell`."""
        return _joined([*map(self._spelling, words_of(name))])

    def family(self, name: str) -> str:
        """The same for `tumour cells` too."""
        return _joined(self.lemmas(name))


def _joined(words: Sequence[str]) -> str:
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(words))  # `1-2` is not `12`


def differ_by_a_letter(first: str, second: str) -> bool:
    """As `advisor` and `adviser` do. Short words and the ends of words say too much for that."""
    start, end = (len(commonprefix([first[::way], second[::way]])) for way in (1, -1))
    shorter, longer = sorted(map(len, (first, second)))
    is_inside = start > 1 and end > 0 and shorter >= 7 and (first + second).isalpha()
    return is_inside and min(start + end, shorter) >= longer - 1


def abbreviates(short: str, long: str, loosely: bool = False) -> bool:
    """Whether `short` is the initials of `long`, with or without its little words.

    `loosely`, it may take any letters in their order, as `ECG` does of `electrocardiogram`.
    """
    letters, words = "".join(parts := words_of(short.lower())), words_of(long.lower())
    if len(parts) > 1 or letters in words or not 1 < len(letters) <= min(8, len(long) / 2):
        return False
    if loosely:
        rest = iter(long.lower())
        is_short = len(letters) <= 4 or len(letters) <= len(words) + 2
        return is_short and letters[0] == long.lower()[0] and all(c in rest for c in letters)
    initials = ("".join(w[0] for w in words if len(w) > least) for least in (0, 2, 3))
    return any(spelt in (letters, letters.removesuffix("s")) for spelt in initials)
