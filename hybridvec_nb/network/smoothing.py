"""Taking the noise of single edges out of an embedding, by averaging along the graph."""

import numpy as np
from scipy import sparse

from hybridvec_nb.core.linalg import row_lengths, unit_rows
from hybridvec_nb.core.sparse_rows import normalised
from hybridvec_nb.network.sampling import Choices, draw
from hybridvec_nb.network.skipgram import Model

MOST = 0.85  # so that a node keeps something of its own
TRIANGLES = 0.25  # with this share of two-step walks closing one, every edge is evidence
# Length would follow how far training got, and a regularised classifier underfits short rows.
MEAN_LENGTH = 4
_SAMPLED_WALKS = 20_000
_SAMPLED_EDGES = 64  # of a node that has more


def chosen_share(adjacency: sparse.csr_matrix, choices: Choices, rng: np.random.Generator) -> float:
    """High where few edges are backed by a triangle, and near 0 for a graph of nearest words."""
    starts = np.sort(rng.integers(adjacency.shape[0], size=_SAMPLED_WALKS))
    ends = draw(choices, draw(choices, starts, rng), rng)
    starts, ends = starts[starts != ends], ends[starts != ends]
    if not len(starts):
        return 0.0
    # Hubs close triangles by chance, as they do for the ends of unrelated walks.
    closed, by_chance = ((adjacency[starts, e] > 0).mean() for e in (ends, rng.permutation(ends)))
    return MOST * (1 - min(1, max(0, closed - by_chance) / TRIANGLES) ** 2)


def _step(
    adjacency: sparse.csr_matrix, choices: Choices, rng: np.random.Generator
) -> sparse.csr_matrix:
    """The chances of a walk's next node, from a sample where a node has many."""
    is_hub = np.diff(adjacency.indptr) > _SAMPLED_EDGES
    hubs, others = np.flatnonzero(is_hub).repeat(_SAMPLED_EDGES), np.flatnonzero(~is_hub)
    exact = adjacency[others].tocoo()
    places = np.r_[others[exact.row], hubs], np.r_[exact.col, draw(choices, hubs, rng)]
    weights = np.r_[exact.data, np.ones(len(hubs))]
    return normalised(sparse.csr_matrix((weights, places), adjacency.shape), 1)


def smoothed(
    own: np.ndarray,
    model: Model,
    adjacency: sparse.csr_matrix,
    choices: Choices,
    share: float | None,
    seed: int,
) -> np.ndarray:
    """Each row of `own`, turned by `share` toward the mean of the nodes two and three steps away.

    Their lengths keep their proportions. None chooses the share from the graph.
    """
    rng = np.random.default_rng(seed)
    share = chosen_share(adjacency, choices, rng) if share is None else share
    if not share:
        return own

    def centred(rows: np.ndarray) -> np.ndarray:
        return unit_rows(rows - rows.mean(axis=0, dtype=float).astype(np.float32))

    step = _step(adjacency, choices, rng)
    near = centred(step @ (step @ centred(model.inputs + model.outputs)))
    mixed = (1 - share) * centred(own) + share * centred(near + step @ near)
    lengths = row_lengths(own)
    return unit_rows(mixed) * (MEAN_LENGTH * lengths / lengths.mean())[:, None]
