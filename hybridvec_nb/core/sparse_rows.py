"""Row-wise operations on sparse matrices that SciPy lacks."""

from typing import Any

import numpy as np
from scipy import sparse


def scale_rows(matrix: Any, factors: np.ndarray) -> sparse.csr_matrix:
    scaled = sparse.csr_matrix(matrix, dtype=np.float32, copy=True)
    scaled.data *= np.repeat(factors, np.diff(scaled.indptr)).astype(np.float32)
    return scaled


def normalised(matrix: Any, order: int = 2) -> sparse.csr_matrix:
    """Rows of positive entries at unit L1 or L2 norm. An empty row stays empty."""
    norms = np.asarray(matrix.power(order).sum(axis=1)).ravel() ** (1 / order)
    return scale_rows(matrix, 1 / np.where(norms == 0, 1, norms))


def at_least(matrix: Any, least: float | np.floating) -> sparse.csr_matrix:
    kept = sparse.csr_matrix(matrix, copy=True)
    kept.data[kept.data < least] = 0
    kept.eliminate_zeros()
    return kept


def strongest(matrix: Any, count: int, priority: np.ndarray | None = None) -> sparse.csr_matrix:
    """Each row's `count` highest entries. A tie goes to the earlier column.

    With `priority`, an entry is ranked by its value times its column's priority.
    """
    kept = sparse.csr_matrix(matrix, copy=True)
    for row in np.flatnonzero(np.diff(kept.indptr) > count):
        entries = slice(kept.indptr[row], kept.indptr[row + 1])
        values, columns = kept.data[entries], kept.indices[entries]
        scores = values if priority is None else values * priority[columns]
        cut = np.partition(scores, -count)[-count] if count else np.inf
        beaten, tied = scores < cut, np.flatnonzero(scores == cut)
        if surplus := len(scores) - np.count_nonzero(beaten) - count:
            beaten[tied[np.argsort(columns[tied])[-surplus:]]] = True
        values[beaten] = 0
    kept.eliminate_zeros()
    return kept
