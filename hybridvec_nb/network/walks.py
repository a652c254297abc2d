"""Exact DeepWalk and node2vec walks, in memory linear in the edges.

A step proposes a neighbour by weight and accepts it by its node2vec bias (rejection sampling,
as in KnightKing). After many rejections it sets the most favoured neighbours apart, and as a last
resort reads them all. Each way is exact.
Walks advance in flocks, so that one's wait for memory overlaps the others'.
"""

import numpy as np
from scipy import sparse

from hybridvec_nb.core.simd import prefetch
from hybridvec_nb.network.sampling import (
    LOW_BITS,
    OWN,
    SLOT,
    Choices,
    below,
    inlined,
    kernel,
    kernel_seed,
    pick_slot,
    random_bits,
    read_slot,
)

FLOCK = 64
PATIENCE = 32  # rejections before a step is drawn the slow way
LOOKUP = 4  # about how many neighbours can be read in order for the cost of one that is sought
SPREAD = 2  # hash cells for each edge

WALKER = np.dtype(
    [(name, np.int64) for name in ("walk", "steps", "at", "before", "offer", "slot", "bits")]
    + [("rejections", np.int64), ("height", np.float64)]
)


class Walker:
    """Draws walks that follow the edges of `adjacency` in their direction. Its rows are sorted."""

    def __init__(self, adjacency: sparse.csr_matrix, p: float = 1.0, q: float = 1.0) -> None:
        self.choices = Choices.of(adjacency)
        self.weights = np.require(adjacency.data, np.float32, "W")
        linked = np.flatnonzero(np.diff(adjacency.indptr))
        self.totals = np.zeros(adjacency.shape[0])
        self.totals[linked] = np.add.reduceat(self.weights, adjacency.indptr[linked], dtype=float)
        biases = np.array([1 / p, 1, 1 / q])  # by distance from the node before
        self.biases = biases / biases.max()
        self.cells = np.full(SPREAD * adjacency.nnz if q != 1 else 0, -1, np.int32)
        if q != 1:
            _hash_edges(self.choices, self.cells)

    def walk(self, starts: np.ndarray, length: int, rng: np.random.Generator) -> np.ndarray:
        """One walk from each start, as a row of nodes. After a dead end the row holds -1."""
        walks = np.full((len(starts), length), -1, np.int32)
        walks[:, 0] = starts
        flock = np.zeros(FLOCK, WALKER)
        graph = self.choices, self.weights, self.totals, self.cells, self.biases
        _walk(*graph, kernel_seed(rng), flock, walks)
        return walks


@inlined
def _home_cell(indptr: np.ndarray, source: int, target: int) -> int:
    size = SPREAD * (indptr[source + 1] - indptr[source])
    return SPREAD * indptr[source] + below(target * 0x9E3779B1, size)


@inlined
def _find_cell(indptr: np.ndarray, cells: np.ndarray, source: int, target: int) -> int:
    """Where `target` is in the source's own hash table, or the empty cell where it would go."""
    cell = _home_cell(indptr, source, target)
    while cells[cell] != target and cells[cell] >= 0:
        cell += 1
        if cell == SPREAD * indptr[source + 1]:
            cell = SPREAD * indptr[source]
    return cell


@kernel
def _hash_edges(choices: Choices, cells: np.ndarray) -> None:
    indptr, slots = choices
    for source in range(len(indptr) - 1):
        for edge in range(indptr[source], indptr[source + 1]):
            target = slots[edge * SLOT + OWN]
            cells[_find_cell(indptr, cells, source, target)] = target


@inlined
def _bias(
    indptr: np.ndarray, cells: np.ndarray, biases: np.ndarray, before: int, offer: int
) -> float:
    if offer == before:
        return biases[0]
    if len(cells) == 0:
        return biases[1]
    return biases[1 + (cells[_find_cell(indptr, cells, before, offer)] < 0)]


@inlined
def _fraction(counter: int) -> float:
    return ((random_bits(counter) & LOW_BITS) + 0.5) / 2.0**32


@kernel
def _exact_step(
    choices: Choices,
    weights: np.ndarray,
    cells: np.ndarray,
    biases: np.ndarray,
    before: int,
    at: int,
    counter: int,
) -> int:
    """One pass over all the neighbours, which bounds the cost of an extreme p or q."""
    total, chosen = 0.0, -1
    for edge in range(choices.indptr[at], choices.indptr[at + 1]):
        offer = choices.slots[edge * SLOT + OWN]
        mass = weights[edge] * _bias(choices.indptr, cells, biases, before, offer)
        total += mass
        if _fraction(counter + edge) * total <= mass:
            chosen = offer
    return chosen


@inlined
def _weight(choices: Choices, weights: np.ndarray, source: int, target: int) -> float:
    """Of an edge, by bisection; 0 if there is none."""
    low, high = choices.indptr[source], choices.indptr[source + 1]
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (
            (middle, high) if choices.slots[middle * SLOT + OWN] <= target else (low, middle)
        )
    return weights[low] if choices.slots[low * SLOT + OWN] == target else 0.0


@kernel
def _folded_step(
    choices: Choices,
    weights: np.ndarray,
    total: float,
    cells: np.ndarray,
    biases: np.ndarray,
    before: int,
    at: int,
    counter: int,
) -> int:
    """A step from a hub that does not read its whole row (KnightKing's outlier folding).

    Rejection works under a lower `level`, and what the biases have above it is drawn apart: that of
    the way back, and that of the last node's neighbours if they are few.
    """
    indptr, slots = choices
    tries = (indptr[at + 1] - indptr[at]) // LOOKUP
    first, last, level = indptr[before], indptr[before + 1], biases[2]
    if biases[1] <= level or last - first > tries // LOOKUP:
        last, level = first, max(biases[1], level)
    excess, outlier = max(biases[0] - level, 0.0) * _weight(choices, weights, at, before), before
    for edge in range(first, last):
        near = slots[edge * SLOT + OWN]
        mass = (biases[1] - level) * _weight(choices, weights, at, near) * (near != before)
        excess += mass
        counter += 1
        if _fraction(counter) * excess < mass:
            outlier = near
    for _ in range(tries):
        counter += 3
        if _fraction(counter - 2) * (excess + level * total) < excess:
            return outlier
        bits = random_bits(counter - 1)
        offer = read_slot(slots, pick_slot(indptr, at, bits), bits)
        if _fraction(counter) * level <= _bias(indptr, cells, biases, before, offer):
            return offer
    return _exact_step(choices, weights, cells, biases, before, at, counter + 1)


@kernel
def _walk(
    choices: Choices,
    weights: np.ndarray,
    totals: np.ndarray,
    cells: np.ndarray,
    biases: np.ndarray,
    counter: int,
    flock: np.ndarray,
    walks: np.ndarray,
) -> None:
    indptr, slots = choices
    count, length = walks.shape
    surely = min(biases[0], biases[1], biases[2])  # below this height every offer is accepted
    started = active = 0
    while active > 0 or started < count:
        while active < FLOCK and started < count:
            walker = flock[active]
            walker.walk, walker.at = started, walks[started, 0]
            walker.steps, walker.rejections = 1, 0
            started, active = started + 1, active + 1

        i = 0
        while i < active:
            walker = flock[i]
            if walker.steps == length or indptr[walker.at] == indptr[walker.at + 1]:
                active -= 1
                flock[i] = flock[active]
                continue
            counter += 1
            walker.bits = random_bits(counter)
            walker.slot = pick_slot(indptr, walker.at, walker.bits)
            prefetch(slots, walker.slot)
            i += 1

        for i in range(active):
            walker = flock[i]
            walker.offer = read_slot(slots, walker.slot, walker.bits)
            walker.height = 0.0
            if surely < 1 and walker.steps > 1:
                counter += 1
                walker.height = _fraction(counter)
                prefetch(cells, _home_cell(indptr, walker.before, walker.offer))

        for i in range(active):
            walker = flock[i]
            before, offer, height = walker.before, walker.offer, walker.height
            if height > surely and height > _bias(indptr, cells, biases, before, offer):
                walker.rejections += 1
                if walker.rejections < PATIENCE:
                    continue
                counter += 1
                at, fresh = walker.at, random_bits(counter)
                offer = _folded_step(choices, weights, totals[at], cells, biases, before, at, fresh)
            walks[walker.walk, walker.steps] = offer
            walker.before, walker.at = walker.at, offer
            walker.steps, walker.rejections = walker.steps + 1, 0
