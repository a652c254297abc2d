"""How a test set's words meet a vocabulary.

all     lower-cased; every item counts, and an unknown word is a row of zeros (cosine 0)
shared  lower-cased; only the items that all the compared vectors cover
web     case kept; an unknown word gets the mean vector (the HybridVec paper's Table 1)
"""

from collections.abc import Iterable
from typing import Literal, get_args

import numpy as np
import pandas as pd

from hybridvec_nb.core.linalg import unit_rows
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.errors import InputError
from hybridvec_nb.evaluation.benchmark import item_words

Protocol = Literal["all", "shared", "web"]
MIN_COVERAGE = 0.03


class Lookup:
    """One set of vectors, read under one protocol."""

    def __init__(self, vectors: Vectors, protocol: str = "all") -> None:
        if protocol not in get_args(Protocol):
            raise InputError(f"There is no protocol {protocol!r}. Use all, shared or web.")
        self.vectors = vectors
        self.web = protocol == "web"
        self.unknown = np.zeros(vectors.dim, np.float32)
        if self.web:
            self.unknown[:] = vectors.matrix.mean(axis=0, dtype=np.float64)

    def rows(self, words: np.ndarray) -> np.ndarray:
        """Row numbers in the shape of `words`, -1 for unknown words and for padding."""
        codes, distinct = pd.factorize(words.ravel())
        keys = list(distinct) if self.web else [word.lower() for word in distinct]
        rows = np.array(self.vectors.rows(keys, fold=not self.web))
        # A key with a row of zeros has no vector, so it must not count as covered.
        known = np.flatnonzero(rows >= 0)
        rows[known[~self.vectors.take_rows(rows[known]).any(axis=1)]] = -1
        return rows[codes].reshape(words.shape)

    def covers(self, items: pd.DataFrame) -> np.ndarray:
        words = item_words(items)
        return ((self.rows(words) >= 0) | (words == "")).all(axis=1)

    def embed(self, items: pd.DataFrame, unit: bool = True) -> np.ndarray:
        """(items, words in an item, dimensions)"""
        rows = self.rows(item_words(items))
        found = self.vectors.take_rows(rows)
        found[rows < 0] = self.unknown
        return unit_rows(found) if unit else found

    def check_coverage(self, test_sets: Iterable[pd.DataFrame], name: str) -> None:
        """Refuse vectors that know next to none of the words of any test set."""
        best, wanted = 0.0, []
        for items in test_sets:
            words = pd.unique(item_words(items).ravel())
            words = words[words != ""]
            if len(words):
                best, wanted = max(best, (self.rows(words) >= 0).mean()), list(words[:5])
            if best >= MIN_COVERAGE:
                return
        if wanted:
            keys = self.vectors.words[:: max(1, len(self.vectors) // 5)][:5]
            raise InputError(
                f"{name}: only {best:.1%} of the test words have a vector. The keys look like "
                f"{keys}, the test words like {wanted}. Strip any prefix or tag from the keys, "
                "or score a test set in their language and field."
            )
