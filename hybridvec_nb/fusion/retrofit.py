"""Retrofitting (Faruqui et al. 2015): move each vector toward its neighbours in a graph."""

import numpy as np
from scipy import sparse

from hybridvec_nb.core.graph import Graph
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.errors import InputError
from hybridvec_nb.progress import progress


def retrofit(
    vectors: Vectors,
    graph: Graph,
    threshold: float = 0,
    alpha: float = 1,
    iterations: int = 10,
    weighted: bool = False,
) -> Vectors:
    """Repeat q[i] = (alpha * original[i] + mean of q over i's neighbours) / (alpha + 1).

    Neighbours are joined, in either direction, by an edge of at least `threshold`; `weighted`
    weights their mean by the edges. Each round divides the distance to the solution by alpha + 1.
    Every word is kept as it was spelt, and one with no neighbour keeps its vector exactly.
    """
    if not alpha > 0 or iterations < 1:
        raise InputError(
            f"alpha is {alpha} and iterations is {iterations}: both must be above zero."
        )
    rows = vectors.rows(graph.words)
    if (rows >= 0).sum() < 2:
        raise InputError(
            f"The graph's words, such as {graph.words[:3]}, are not among the vectors' keys, such "
            f"as {vectors.words[:3]}. Strip any prefix or tag, or use sources in one language."
        )
    edges = graph.threshold(threshold).adjacency.tocoo()
    sources, targets = rows[edges.row], rows[edges.col]
    usable = (sources >= 0) & (targets >= 0) & (sources != targets)
    linked, ends = np.unique(np.concatenate([sources[usable], targets[usable]]), False, True)
    matrix = vectors.matrix.copy()
    if not len(linked):
        return Vectors(vectors.words, matrix)

    words = [vectors.words[row] for row in linked]
    weights = edges.data[usable] if weighted else np.ones(usable.sum())
    links = Graph.from_indices(words, ends[: len(weights)], ends[len(weights) :], weights).adjacency
    pull = (sparse.diags(1 / (links.sum(axis=1).A1 * (alpha + 1))) @ links).astype(np.float32)
    moved = matrix[linked]
    anchor = moved * np.float32(alpha / (alpha + 1))
    for _ in progress(range(iterations), desc="Retrofitting", unit="round"):
        moved = anchor + pull @ moved
    matrix[linked] = moved
    return Vectors(vectors.words, matrix)
