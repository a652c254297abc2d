"""Known words that can stand in for an unknown one, found by its spelling alone."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
from scipy import sparse

from hybridvec_nb.core.cached_properties import locked_cached_property
from hybridvec_nb.core.centroid import rank_weights
from hybridvec_nb.core.linalg import unit_rows
from hybridvec_nb.core.text import Tokenizer, fold
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.fusion.morphology import lemma_candidates
from hybridvec_nb.model.ngram_index import NgramIndex

_LOOKALIKES = 10
_SHARPNESS = 6  # a near twin, as of a misspelt word, should outweigh nine distant ones
_SHORTEST_PART = 4
_FREQUENT_PARTS = 50_000  # in a web crawl's tail, any four letters are a word
_SEPARATORS = re.compile(r"[\s/-]+")


class Backoff:
    def __init__(
        self,
        vectors: Vectors,
        irregular: Mapping[str, list[str]],
        suffixes: bool,
        names: Iterable[str] = (),
        weights: np.ndarray | None = None,
    ) -> None:
        self.vectors, self.irregular, self.suffixes = vectors, irregular, suffixes
        self._weights = rank_weights(vectors) if weights is None else weights
        self._ranks = vectors.ranks
        self._tokenize = Tokenizer(names)
        self.lookalikes = lru_cache(2**14)(self._lookalikes)

    @locked_cached_property
    def _ngram_index(self) -> NgramIndex:
        return NgramIndex(self.vectors.words)

    def _lookalikes(self, word: str) -> dict[str, float]:
        """The words that share the most character n-grams with this one."""
        rows, cosines = self._ngram_index.search(word, _LOOKALIKES)
        words = [self.vectors.words[row] for row in rows]
        return dict(zip(words, (cosines.astype(float) ** _SHARPNESS).tolist(), strict=True))

    def _halves(self, word: str) -> list[str]:
        """The split of a closed compound whose rarer half is the most frequent."""
        cuts = range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1)
        splits = [[word[:cut], word[cut:]] for cut in cuts]
        found = [
            (self._ranks[rows].max(), s)
            for s in splits
            if (rows := self.vectors.rows(s)).min() >= 0
        ]
        rank, halves = min(found, default=(0, []))
        return halves if rank <= _FREQUENT_PARTS else []

    def __call__(self, text: str) -> tuple[str, dict[str, float]]:
        """The first method that finds anything, and the weights of the words that it found."""
        known = self.vectors
        if text in known:
            return "known", {text: 1.0}
        word = fold(text)
        pieces = _SEPARATORS.split(word)
        for variant in (joiner.join(pieces) for joiner in (" ", "-", "")):
            if variant in known:
                return "variant", {variant: 1.0}
        for lemma in lemma_candidates(word, self.irregular, self.suffixes):
            if lemma in known:
                return "inflection", {lemma: 1.0}
        tokens = self._tokenize(text)
        if len(tokens) > 1 or tokens and tokens[0] in known:
            return "compound", self._weighted(tokens)
        if halves := self._halves(word):
            return "compound", self._weighted(halves)
        return "n-grams", self.lookalikes(word)

    def _weighted(self, parts: list[str]) -> dict[str, float]:
        """Rare parts say more than frequent ones. An unknown part is replaced by its lookalikes."""
        weights: dict[str, float] = defaultdict(float)
        for part, row in zip(parts, self.vectors.rows(parts).tolist(), strict=True):
            found = {part: self._weights[row]} if row >= 0 else self.lookalikes(part)
            scale = 1 if row >= 0 else sum(found.values())
            for word, weight in found.items():
                weights[word] += weight / scale
        return weights

    def mixed(self, stand_ins: Sequence[Mapping[str, float]]) -> np.ndarray:
        """A unit row for each weighted set of known words."""
        used, columns = np.unique(self.vectors.rows(chain(*stand_ins)), return_inverse=True)
        weights = [weight for parts in stand_ins for weight in parts.values()]
        entries = (weights, columns, np.cumsum([0, *map(len, stand_ins)]))
        mixture = sparse.csr_matrix(entries, (len(stand_ins), len(used)), np.float32)
        return unit_rows(mixture @ unit_rows(self.vectors.take_rows(used)))
