"""Two-dimensional layouts of vectors, and how faithful they are."""

import warnings

import numpy as np
import pandas as pd

from hybridvec_nb.core.linalg import row_batches, unit_rows
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.errors import InputError
from hybridvec_nb.plots import exact_tsne
from hybridvec_nb.progress import waiting

FEWEST_WORDS = 5
MOST_WORDS = 50_000  # neighbours are exact, so time grows with the square of the words
JUDGED_NEIGHBOURS = 10
_METHODS = {"tsne": "t-SNE", "umap": "UMAP"}
_BLOCK = 256


def project(
    vectors: Vectors,
    method: str = "tsne",
    seed: int = 0,
    *,
    perplexity: float = 30.0,
    umap_neighbours: int = 15,
    min_dist: float = 0.1,
) -> pd.DataFrame:
    """Lay words out by cosine: a row each, with `word`, `x`, `y` and their `faithfulness`."""
    if method not in _METHODS:
        raise InputError(f"There is no map method {method!r}. Use 'tsne' or 'umap'.")
    if not perplexity > 0:
        raise InputError(f"perplexity must be greater than 0, got {perplexity}.")
    if not FEWEST_WORDS <= len(vectors) <= MOST_WORDS:
        raise InputError(
            f"A map takes {FEWEST_WORDS} to {MOST_WORDS:,} words, not {len(vectors):,}. "
            "Choose the words with vectors.head(n) or vectors.subset(words)."
        )
    with waiting(f"Mapping {len(vectors):,} words by {_METHODS[method]}"):
        if method == "tsne":
            points = _tsne(vectors, seed, perplexity)
        else:
            points = _umap(vectors, seed, umap_neighbours, min_dist)
        frame = pd.DataFrame({"word": vectors.words, "x": points[:, 0], "y": points[:, 1]})
        return frame.join(faithfulness(vectors, points))


def nearest(vectors: Vectors, k: int = JUDGED_NEIGHBOURS) -> np.ndarray:
    """The rows of each word's `k` nearest other words by cosine, nearest first."""
    return _nearest_others(unit_rows(vectors.matrix), min(k, len(vectors) - 1))[1]


def faithfulness(vectors: Vectors, points: np.ndarray, k: int = JUDGED_NEIGHBOURS) -> pd.DataFrame:
    """Judge each word's `k` nearest points on a map by their ranks in the full space.

    `kept` is the share of them that are truly among its `k` nearest. The mean of `trust` is the
    map's trustworthiness, which weighs how far off the others are: 1 at best, about 0.5 by chance.
    """
    n = len(vectors)
    k = min(k, (n - 1) // 2)  # trustworthiness is defined for k < n / 2
    unit = unit_rows(vectors.matrix)
    on_map = _nearest_others(np.asarray(points, np.float64), k)[1]
    ranks = np.empty((n, k), dtype=np.int64)
    for block in row_batches(n, _BLOCK):
        for row, cosines in enumerate(unit[block] @ unit.T, block.start):
            cosines[row] = -np.inf
            shown = cosines[on_map[row]]
            nearer = np.sort(cosines[cosines >= shown.min()])
            ranks[row] = 1 + len(nearer) - np.searchsorted(nearer, shown, side="right")
    penalty = np.maximum(ranks - k, 0).sum(axis=1)
    return pd.DataFrame(
        {"kept": (ranks <= k).mean(axis=1), "trust": 1 - 2 * penalty / (k * (2 * n - 3 * k - 1))}
    )


def _nearest_others(points: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The Euclidean distances and row indexes of each point's `k` nearest others, nearest first."""
    squared_norms = (points**2).sum(axis=1)
    distances = np.empty((len(points), k))
    rows = np.empty((len(points), k), np.int64)
    for block in row_batches(len(points), _BLOCK):
        # The squared distance, less the norm of the block's own point, which changes no rank.
        scores = (-2 * points[block]) @ points.T
        scores += squared_norms
        np.fill_diagonal(scores[:, block], np.inf)
        candidates = np.argpartition(scores, k - 1)[:, :k]
        order = np.take_along_axis(scores, candidates, axis=1).argsort()
        rows[block] = np.take_along_axis(candidates, order, axis=1)
        distances[block] = np.linalg.norm(points[rows[block]] - points[block, None], axis=2)
    return distances, rows


def _tsne(vectors: Vectors, seed: int, perplexity: float) -> np.ndarray:
    # Between unit vectors the squared Euclidean distance is twice the cosine distance.
    unit_vectors = unit_rows(vectors.matrix)
    perplexity = min(perplexity, (len(vectors) - 1) / 3)
    if len(vectors) <= exact_tsne.MAX_POINTS:
        return exact_tsne.fit_tsne(unit_vectors, perplexity, seed)
    from sklearn.manifold import TSNE

    return TSNE(perplexity=perplexity, max_iter=500, random_state=seed).fit_transform(unit_vectors)


def _umap(vectors: Vectors, seed: int, neighbours: int, min_dist: float) -> np.ndarray:
    unit = unit_rows(vectors.matrix)
    neighbours = min(neighbours, len(vectors) - 1)
    # Exact neighbours cost less than compiling UMAP's own approximate search.
    # It wants each word first in its own list.
    distances, rows = _nearest_others(unit, neighbours - 1)
    rows = np.column_stack([np.arange(len(unit)), rows]).astype(np.int32)
    distances = np.column_stack([np.zeros(len(unit)), distances**2 / 2]).astype(np.float32)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", message="Tensorflow not installed|precomputed_knn")
        from umap import UMAP

        model = UMAP(
            n_neighbors=neighbours,
            min_dist=min_dist,
            metric="cosine",
            precomputed_knn=(rows, distances),
            force_approximation_algorithm=True,
            init="pca",
            n_epochs=200,
            random_state=seed,
            n_jobs=1,
            compatibility_layout=True,
        )
        return model.fit_transform(unit)
