"""Cosine similarity of texts by tf-idf of character trigrams, without importing scikit-learn."""

from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
from scipy import sparse

from hybridvec_nb.core.sparse_rows import normalised


def _count_trigrams(texts: Iterable[str], columns: dict[str, int]) -> sparse.csr_matrix:
    """Count the trigrams of each space-padded word. New trigrams are added to `columns`."""

    @cache
    def list_columns(word: str) -> list[int]:
        padded = f" {word} "
        return [columns.setdefault(padded[i : i + 3], len(columns)) for i in range(len(word))]

    indices: list[int] = []
    row_ends = [0]
    for text in texts:
        for word in text.split():
            indices += list_columns(word)
        row_ends.append(len(indices))
    shape = (len(row_ends) - 1, len(columns))
    counts = sparse.csr_matrix((np.ones(len(indices), np.float32), indices, row_ends), shape)
    counts.sum_duplicates()
    return counts


class TrigramIndex:
    """An index of `names`, which must be in the same case as the queries."""

    def __init__(self, names: Sequence[str]) -> None:
        self._columns: dict[str, int] = {}
        counts = _count_trigrams(names, self._columns)
        self._name_count = len(names)
        self._document_frequencies = np.bincount(counts.indices, minlength=counts.shape[1])
        self._matrix = self._apply_weights(counts).T.tocsr()

    def _apply_weights(self, counts: sparse.csr_matrix) -> sparse.csr_matrix:
        unseen_count = counts.shape[1] - len(self._columns)
        frequencies = np.pad(self._document_frequencies, (0, unseen_count))[counts.indices]
        counts.data *= np.log1p(self._name_count / (1 + frequencies))
        return normalised(counts)

    def compute_similarities(self, queries: Sequence[str]) -> sparse.csr_matrix:
        """Return the cosines, of shape (queries, names)."""
        weights = self._apply_weights(_count_trigrams(queries, dict(self._columns)))
        return weights[:, : len(self._columns)] @ self._matrix
