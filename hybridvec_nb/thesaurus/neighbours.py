"""The graph that joins words by the number of features that they share."""

from __future__ import annotations

from itertools import pairwise

import numpy as np
from scipy import sparse

from hybridvec_nb.core.graph import Graph
from hybridvec_nb.errors import InputError
from hybridvec_nb.settings.thesaurus import DEFAULT, Settings
from hybridvec_nb.thesaurus.partitions import map_partitions
from hybridvec_nb.thesaurus.table import WordFeatures

MAX_FEATURES = 65_535  # overlaps are counted in 16 bits
BLOCK_STEPS = 100_000_000
BLOCK_EDGES = 4_000_000
KEPT_SHARE = 0.99


def overlap(
    salient: WordFeatures,
    top_neighbours: int = DEFAULT.top_neighbours,
    min_overlap: int | None = DEFAULT.min_overlap,
    *,
    threads: int = 1,
    scheduler: str | None = None,
) -> Graph:
    """Each word's best neighbours; a tie goes to the more frequent word, then the alphabet.

    The graph is directed, and holds only the words that have an edge. `min_overlap=None` takes
    the threshold from `choose_threshold`.
    """
    matrix = salient.matrix
    lengths = np.diff(matrix.indptr)
    if lengths.max(initial=0) > MAX_FEATURES:
        raise InputError(f"Keep at most {MAX_FEATURES:,} top features for each word.")
    chosen = Settings.of(None, top_neighbours=top_neighbours, min_overlap=min_overlap)
    least = chosen.min_overlap or 1
    present = sparse.csr_matrix(
        (np.ones(matrix.nnz, bool), matrix.indices, matrix.indptr), matrix.shape
    )
    # Words that can have no edge go first, which saves copying the graph to drop them later.
    is_shared = np.bincount(matrix.indices, minlength=matrix.shape[1]) > 1
    rows = np.flatnonzero(present @ is_shared.astype(np.int32) >= least)
    present = present[rows]
    inverted = present.tocsc()
    keep = min(chosen.top_neighbours, len(rows))

    # Blocks of about equal work, none with too many edges to hold.
    steps = present @ np.diff(inverted.indptr).astype(np.float64)
    load = np.cumsum(np.maximum(steps / BLOCK_STEPS, keep / BLOCK_EDGES)).astype(int)
    blocks = list(pairwise([0, *(np.flatnonzero(np.diff(load)) + 1).tolist(), len(rows)]))
    parts = map_partitions(
        best_overlaps,
        blocks,
        (as_lists(present), as_lists(inverted), (keep, least)),
        desc="Overlap",
        total=len(blocks),
        threads=threads,
        scheduler=scheduler,
    )
    graph = Graph([salient.words[row] for row in rows], sparse.vstack(list(parts), "csr"))
    return thinned(graph, min_overlap)


def thinned(graph: Graph, min_overlap: int | None) -> Graph:
    if min_overlap is None and (threshold := choose_threshold(graph)) > 1:
        graph = graph.threshold(threshold)
    return graph.without_isolated()


def as_lists(matrix: sparse.spmatrix) -> tuple[np.ndarray, np.ndarray]:
    """The entries' places, as the kernel takes them: by word from CSR, by feature from CSC."""
    return matrix.indices.astype(np.uint32), matrix.indptr.astype(np.int64)


def best_overlaps(rows: tuple[int, int], shared: tuple[tuple, tuple, tuple]) -> sparse.csr_matrix:
    from hybridvec_nb.thesaurus.kernels import top_overlaps

    by_word, by_feature, limits = shared
    arrays = top_overlaps(*by_word, *by_feature, *rows, *limits)
    return sparse.csr_matrix(arrays, (rows[1] - rows[0], len(by_word[1]) - 1))


def choose_threshold(graph: Graph, kept_share: float = KEPT_SHARE) -> float:
    """The highest edge threshold that leaves `kept_share` of the linked words a neighbour."""
    if not graph.n_edges:
        return 1
    starts = graph.adjacency.indptr[:-1][graph.degrees > 0]
    strongest = np.maximum.reduceat(graph.adjacency.data, starts)
    return float(np.quantile(strongest, 1 - kept_share, method="lower"))
