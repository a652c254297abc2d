"""A text as the weighted mean of its words' vectors."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy import sparse

from hybridvec_nb.core.linalg import unit_rows
from hybridvec_nb.core.vectors import Vectors

HALF_WEIGHT_RANK = 100


def rank_weights(vectors: Vectors) -> np.ndarray:
    """A weight for each word, under which the most frequent, such as `of`, count for little."""
    ranks = vectors.ranks.astype(np.float32)
    return ranks / (ranks + HALF_WEIGHT_RANK)


def bags(
    texts: Sequence[Sequence[str]], vectors: Vectors, weights: np.ndarray | None = None
) -> sparse.csr_matrix:
    """[text, word]: how often each known word occurs, times its weight."""
    tokens = list(chain.from_iterable(texts))
    distinct = list(dict.fromkeys(tokens))
    row_of = dict(zip(distinct, vectors.rows(distinct).tolist(), strict=True))
    rows = np.fromiter(map(row_of.__getitem__, tokens), np.int64, len(tokens))
    owners = np.repeat(np.arange(len(texts)), [len(text) for text in texts])
    owners, rows = owners[rows >= 0], rows[rows >= 0]
    values = np.ones(len(rows)) if weights is None else weights[rows]
    return sparse.csr_matrix((values, (owners, rows)), (len(texts), len(vectors)), np.float32)


def sum_weighted_rows(weights: sparse.csr_matrix, vectors: Vectors) -> np.ndarray:
    """Return `weights @ vectors.matrix`, reading only the rows that have a weight."""
    used_rows, columns = np.unique(weights.indices, return_inverse=True)
    shape = (weights.shape[0], len(used_rows))
    used_weights = sparse.csr_matrix((weights.data, columns, weights.indptr), shape)
    return used_weights @ vectors.take_rows(used_rows)


def centroids(
    texts: Sequence[Sequence[str]], vectors: Vectors, weights: np.ndarray | None = None
) -> np.ndarray:
    """A unit row for each text, or zeros where no word of it is known."""
    return unit_rows(sum_weighted_rows(bags(texts, vectors, weights), vectors))
