"""Telling a name's synonyms from its other neighbours.

Nearness only proposes a pair. It is called a synonym if nothing in its words forbids that, and
WordNet, the glossary's way with words or a clear lead over every rival speaks for it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from os.path import commonprefix

import numpy as np
from scipy import sparse

from hybridvec_nb.core.linalg import row_batches
from hybridvec_nb.core.sparse_rows import strongest
from hybridvec_nb.matching.conflicts import OPPOSITIONS, find_conflict, have_same_qualifiers
from hybridvec_nb.model.synonyms.forms import abbreviates, differ_by_a_letter, words_of
from hybridvec_nb.model.synonyms.lexicon import Lexicon
from hybridvec_nb.model.synonyms.names import Names

NEIGHBOURS, MOST_RELATED = 10, 3
FAINT, NEAR, CLOSE, TWIN = 0.6, 0.7, 0.8, 0.9  # cosines
LEVEL, CLEAR = -0.05, 0.1  # leads over the nearest rival
_LITTLE = frozenset({"of", "the", "in"})
_DIGITS = re.compile(r"\d+").findall
Pair = tuple[str, str]


def neighbours(names: Names, terms: list[str], least: float = FAINT) -> dict[str, dict[str, float]]:
    """Each term's nearest families and their cosines, the nearest first."""
    pool, found = list(names.families), {}
    points = names.matrix(pool).T
    for batch in row_batches(len(terms), 512):
        cosines = names.matrix(terms[batch]) @ points
        at = np.divmod(np.flatnonzero(cosines >= least), len(pool))  # so few remain to be ranked
        best = strongest(
            sparse.csr_matrix((cosines[at], at), cosines.shape), NEIGHBOURS + 1
        ).tolil()
        for term, columns, values in zip(terms[batch], best.rows, best.data, strict=True):
            ranked = sorted(zip(values, columns, strict=True), key=lambda pair: -pair[0])
            found[term] = {pool[at]: min(cosine, 1.0) for cosine, at in ranked if pool[at] != term}
    return found


def _rest(first: Sequence[str], second: Sequence[str]) -> list[str]:
    """The words of one name that the other lacks."""
    return [word for word in first if word not in second and word not in _LITTLE]


def _shared_start(first: str, second: str) -> int:
    return len(commonprefix([first, second]))


class Judge:
    def __init__(self, names: Names, lexicon: Lexicon, terms: list[str]) -> None:
        self.names, self.lexicon, self.lemmas = names, lexicon, names.forms.lemmas
        self.near = neighbours(names, terms)
        # By a word of the glossary's phrases and the rest of such a phrase: its entries.
        self._frames = defaultdict[str, dict[frozenset[str], list[int]]](dict)
        for name, entries in names.entries_of.items():
            words = frozenset(self.lemmas(name)) - _LITTLE
            for word in words if len(words) > 1 else ():
                frames, frame = self._frames[word], words - {word}
                frames[frame] = frames.get(frame, []) + entries

    def _interchangeable(self, left: list[str], right: list[str]) -> bool:
        """Whether swapping two words mostly stays in an entry, as `renal cyst` to `kidney cyst`."""
        if len(left) == len(right) == 1:
            ours, theirs = self._frames[left[0]], self._frames[right[0]]
            stays = [not {*ours[f]}.isdisjoint(theirs[f]) for f in ours.keys() & theirs.keys()]
            if len(stays) > 1:
                return sum(stays) >= 0.8 * len(stays)
        return self.lexicon.agrees([" ".join(left)], [" ".join(right)]) > 0

    def _lead(self, *pair: str) -> float:
        """By how much each name that the glossary lacks is nearer to the other than to a rival."""
        known = {*pair, *self.names.told(pair[0]), *self.names.told(pair[1])}
        asked = [name for name in pair if name not in self.names.entries_of and name in self.near]
        rivals = (c for name in asked for other, c in self.near[name].items() if other not in known)
        return self.near[pair[0]][pair[1]] - max(rivals, default=FAINT) if asked else LEVEL

    def _have_wordnet_antonyms(self, first: Sequence[str], second: Sequence[str]) -> bool:
        crossed = product(_rest(first, second), _rest(second, first))
        return not self.lexicon.antonyms.isdisjoint(crossed)

    def _is_acronym(self, pair: Pair, loosely: bool = False) -> bool:
        short, long = sorted(pair, key=len)
        # ICO is not the cocoa organization, once the material has said that it is the coffee one.
        is_taken = self.names.told(short) or {*self.names.found_with.get(short, ())} - {short}
        is_spelt = abbreviates(short, long, loosely)
        return is_spelt and not is_taken and _DIGITS(short) == _DIGITS(long)

    def kind(self, first: str, second: str) -> str:
        cosine, pair = self.near[first][second], (first, second)
        a, b = map(self.lemmas, pair)
        typed = [words_of(name.lower()) for name in pair]
        left, right = _rest(a, b), _rest(b, a)
        if self.names.forms.spelling(first) == self.names.forms.spelling(second):
            return "spelling variant"
        if cosine >= NEAR and self._is_acronym(pair):
            return "acronym"
        conflict = find_conflict(first, second)
        has_antonyms = self._have_wordnet_antonyms(a, b) or self._have_wordnet_antonyms(*typed)
        if conflict in OPPOSITIONS or has_antonyms:
            is_all = len(left + right) <= 2 or cosine >= CLOSE and {*a}.isdisjoint(b)
            return "opposite" if is_all else "related"
        is_listed = all(name in self.names.entries_of for name in pair)
        if conflict or is_listed or bool(left) != bool(right) or not have_same_qualifiers(*pair):
            return "related"
        if not left:  # `risk of cancer` is `cancer risk`, but `reserve bank` is no `bank reserve`
            is_turned = any("," in name or _LITTLE & {*name.split()} for name in pair)
            return "synonym" if is_turned and cosine >= CLOSE else "related"
        return self._weighed(pair, cosine, left, right)

    def _weighed(self, pair: Pair, cosine: float, left: list[str], right: list[str]) -> str:
        """The kind of two names that nothing forbids, and that differ in `left` and `right`."""
        lead, ours, theirs = self._lead(*pair), " ".join(left), " ".join(right)
        forms = ({" ".join(self.lemmas(name)), " ".join(words_of(name))} for name in pair)
        verdict = self.lexicon.agrees(*forms)
        may_differ = verdict < 0 or self.lexicon.agrees([ours], [theirs]) < 0
        if cosine >= TWIN and lead > 0 and not may_differ:
            if self._is_acronym(pair, loosely=True):
                return "acronym"
            if differ_by_a_letter(ours, theirs):
                return "spelling variant"
        shares_words = len(left) < len(_rest(self.lemmas(pair[0]), ()))
        # Their letters alone hold `japan` near `japanese`, and `atenolol` near `oxprenolol`.
        is_derived = _shared_start(ours, theirs) >= 4 and len(left) == len(right) == 1
        is_lookalike = max(_shared_start(ours[::way], theirs[::way]) for way in (1, -1)) >= 3
        least = FAINT if self.names.terms.issuperset(pair) else NEAR
        by_wordnet = verdict > 0 and (shares_words or not is_derived)
        if by_wordnet and (cosine >= CLOSE or cosine >= least and lead > LEVEL):
            return "synonym"
        by_swap = shares_words and lead >= LEVEL and self._interchangeable(left, right)
        by_lead = lead >= CLEAR and not (may_differ or is_lookalike)
        return "synonym" if cosine >= CLOSE and (by_swap or by_lead) else "related"

    def pairs(self) -> Iterator[tuple[str, str, str, float]]:
        for term, found in self.near.items():
            told = self.names.told(term)
            for rank, other in enumerate(name for name in found if name not in told):
                if (kind := self.kind(term, other)) != "related" or rank < MOST_RELATED:
                    yield term, other, kind, found[other]
