"""Dense linear algebra that several methods share."""

from collections.abc import Iterator

import numpy as np

BATCH_ROWS = 8192
CACHE_BATCH_ROWS = 1024  # for several cheap passes over a batch, which stays in the CPU cache
RIDGE = 0.1  # as a share of the inputs' mean variance
_GROUP = 16


def row_lengths(matrix: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("...i,...i->...", matrix, matrix))


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    """Rows scaled to length 1. A zero row stays zero."""
    lengths = row_lengths(matrix)[..., None]
    return matrix / np.where(lengths == 0, 1, lengths)


def row_batches(count: int, size: int = BATCH_ROWS) -> Iterator[slice]:
    """Slices small enough that working copies of a large matrix cost no memory to speak of."""
    return (slice(start, start + size) for start in range(0, count, size))


def _contenders(scores: np.ndarray, k: int) -> np.ndarray:
    """A few columns of each wide row: its best `k` lie in the groups whose own best are highest."""
    groups = scores.shape[1] // _GROUP
    grouped = scores[:, : groups * _GROUP].reshape(len(scores), _GROUP, groups)
    chosen = np.sort(top_k(np.fmax.reduce(grouped, axis=1), k))
    rest = np.tile(np.arange(groups * _GROUP, scores.shape[1]), (len(scores), 1))
    return np.hstack([*(chosen + groups * member for member in range(_GROUP)), rest])


def top_k(scores: np.ndarray, k: int) -> np.ndarray:
    """The places of the `k` highest scores along the last axis, highest first."""
    k = max(0, min(k, scores.shape[-1]))
    if scores.ndim == 2 and 0 < 4 * _GROUP * k <= scores.shape[1]:
        columns = _contenders(scores, k)
        return np.take_along_axis(columns, top_k(np.take_along_axis(scores, columns, 1), k), 1)
    best = np.sort(np.argpartition(-scores, k - 1, axis=-1)[..., :k])
    order = np.argsort(-np.take_along_axis(scores, best, -1), kind="stable")
    return np.take_along_axis(best, order, -1)


def ridge(inputs: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    """The map from `inputs` to `outputs`, shrunk the more the fewer examples there are."""
    moments = (inputs.T @ inputs).astype(np.float64)
    strength = RIDGE + len(moments) / max(len(inputs), 1)
    moments[np.diag_indices_from(moments)] += strength * moments.diagonal().mean() + 1e-12
    return np.linalg.solve(moments, inputs.T @ outputs).astype(np.float32)


def principal_axes(moments: np.ndarray, count: int) -> np.ndarray:
    """As columns, the leading eigenvectors of a matrix of second moments."""
    axes = np.linalg.eigh(moments)[1][:, ::-1][:, :count]
    # An axis has no sign of its own. Fixing one makes the result the same everywhere.
    return axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])


def rotation(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The orthogonal map that best lays the rows of `source` on those of `target` (Procrustes)."""
    left, _, right = np.linalg.svd(source.T @ target, full_matrices=False)
    return left @ right


def upright(axes: np.ndarray) -> np.ndarray:
    """The same subspace, with its axes laid along the first coordinates.

    Principal axes of near equal variance turn freely with any change in the data. These don't, so
    a build with another seed or other threads lands in the same space.
    """
    return axes @ rotation(axes[: axes.shape[1]], np.eye(axes.shape[1]))
