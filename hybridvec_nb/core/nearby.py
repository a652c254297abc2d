"""The nearest among very many points, for many queries at once."""

import numpy as np
from scipy import sparse

from hybridvec_nb.core.linalg import row_batches, top_k, unit_rows
from hybridvec_nb.core.sparse_rows import normalised

_PULLING = 10
_POINTS_PER_CLUSTER = 64
_KMEANS_ITERATIONS = 4
_PROBED_CLUSTERS = 8


def _to_sparse_rows(
    scores: np.ndarray, columns: np.ndarray, column_count: int
) -> sparse.csr_matrix:
    """`scores[i, j]` at row i and column `columns[i, j]`, with negative scores set to 0."""
    offsets = np.arange(len(scores) + 1) * scores.shape[1]
    entries = (np.maximum(scores, 0).ravel(), columns.ravel(), offsets)
    return sparse.csr_matrix(entries, (len(scores), column_count))


def nearest(queries: np.ndarray, points: np.ndarray, count: int) -> sparse.csr_matrix:
    """[query, point]: each query's `count` highest products, where those are positive."""
    parts = [sparse.csr_matrix((0, len(points)), dtype=np.float32)]
    for batch in row_batches(len(queries), 512):
        products = queries[batch] @ points.T
        best = top_k(products, count)
        parts.append(_to_sparse_rows(np.take_along_axis(products, best, 1), best, len(points)))
    return sparse.vstack(parts, "csr")


class InvertedFileIndex:
    """Approximate search among unit `points`: a query scans only its nearest k-means clusters."""

    def __init__(self, points: np.ndarray) -> None:
        self._point_count = len(points)
        centroids = points[::_POINTS_PER_CLUSTER]
        for _ in range(_KMEANS_ITERATIONS):
            clusters = (points @ centroids.T).argmax(axis=1)
            entries = (np.ones(len(points), np.float32), (clusters, np.arange(len(points))))
            membership = sparse.csr_matrix(entries, (len(centroids), len(points)))
            membership = membership[np.diff(membership.indptr) > 0]
            centroids = unit_rows(membership @ points)
        self._centroids = centroids
        self._members = np.split(membership.indices, membership.indptr[1:-1])
        self._member_points = [points[members] for members in self._members]

    def search(self, queries: np.ndarray, count: int) -> sparse.csr_matrix:
        """As `nearest`, among the points of each query's _PROBED_CLUSTERS nearest clusters."""
        probed = top_k(queries @ self._centroids.T, _PROBED_CLUSTERS)
        # [query and probe, candidate]: the best `count` of each probed cluster
        scores = np.zeros((probed.size, count), np.float32)
        candidates = np.zeros((probed.size, count), np.int32)
        order = np.argsort(probed, axis=None, kind="stable")
        ends = np.cumsum(np.bincount(probed.ravel(), minlength=len(self._centroids)))
        for cluster, probes in enumerate(np.split(order, ends[:-1])):
            products = queries[probes // probed.shape[1]] @ self._member_points[cluster].T
            kept_count = min(count, products.shape[1])
            best = np.argpartition(products, -kept_count, axis=1)[:, -kept_count:]
            scores[probes, :kept_count] = np.take_along_axis(products, best, 1)
            candidates[probes, :kept_count] = self._members[cluster][best]
        query_scores = scores.reshape(len(queries), -1)
        best = top_k(query_scores, count)
        columns = np.take_along_axis(candidates.reshape(len(queries), -1), best, 1)
        best_scores = np.take_along_axis(query_scores, best, 1)
        return _to_sparse_rows(best_scores, columns, self._point_count)


def drawn_toward(
    rows: np.ndarray,
    anchors: np.ndarray,
    strength: float = 1,
    index: InvertedFileIndex | None = None,
) -> np.ndarray:
    """Unit rows, each drawn toward its nearest anchors, the more the nearer those are.

    `index`, built on `anchors`, makes the search approximate and faster.
    """
    cosines = index.search(rows, _PULLING) if index else nearest(rows, anchors, _PULLING)
    pull = cosines.max(axis=1).toarray() * (normalised(cosines.power(3), 1) @ anchors)
    return unit_rows(rows + strength * pull)
