"""Random numbers and weighted draws for the compiled kernels."""

from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import sparse

# Kernels allocate nothing, so they can do without reference counts, which cost time in hot loops.
kernel = njit(cache=True, nogil=True, error_model="numpy", _nrt=False)
inlined = njit(forceinline=True, error_model="numpy", _nrt=False)

LOW_BITS = 0xFFFFFFFF
# An alias slot gives OWN when 31 random bits fall below CUT, and otherwise OTHER.
CUT, OWN, OTHER, SLOT = 0, 1, 2, 3
CERTAIN = 2**31 - 1


class Choices(NamedTuple):
    """Walker's alias tables for every row of a sparse matrix: a weighted draw in constant time."""

    indptr: np.ndarray
    slots: np.ndarray

    @classmethod
    def of(cls, weights: sparse.csr_matrix) -> Choices:
        indptr = weights.indptr.astype(np.int64)
        slots = np.empty(weights.nnz * SLOT, np.int32)
        slots[OWN::SLOT] = slots[OTHER::SLOT] = weights.indices
        slots[CUT::SLOT] = CERTAIN
        longest = int(np.diff(indptr).max(initial=0))
        data = np.require(weights.data, np.float32, "W")
        _fill_slots(indptr, data, slots, np.empty(longest), np.empty(longest, np.int64))
        return cls(indptr, slots)


@kernel
def _fill_slots(
    indptr: np.ndarray, weights: np.ndarray, slots: np.ndarray, mass: np.ndarray, stack: np.ndarray
) -> None:
    """Vose's method. Light entries pile up from the bottom of `stack`, heavy ones from its top."""
    for row in range(len(indptr) - 1):
        first, count = indptr[row], indptr[row + 1] - indptr[row]
        total = 0.0
        for i in range(count):
            total += weights[first + i]
        light, heavy = 0, count
        for i in range(count):
            mass[i] = weights[first + i] / total * count
            if mass[i] < 1:
                stack[light] = i
                light += 1
            else:
                heavy -= 1
                stack[heavy] = i
        while light > 0 and heavy < count:
            small, large = stack[light - 1], stack[heavy]
            slots[(first + small) * SLOT + CUT] = int(mass[small] * CERTAIN)
            slots[(first + small) * SLOT + OTHER] = slots[(first + large) * SLOT + OWN]
            mass[large] -= 1 - mass[small]
            if mass[large] < 1:
                stack[light - 1] = large
                heavy += 1
            else:
                light -= 1


@inlined
def random_bits(counter: int) -> int:
    """SplitMix64's output for a counter, so that no thread has to share a generator."""
    bits = np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits ^ (bits >> np.uint64(31)))  # type: ignore[return-value]


@inlined
def below(bits: int, count: int) -> int:
    """A number in range(count), from the low half of `bits`."""
    return ((bits & LOW_BITS) * count) >> 32


@inlined
def pick_slot(indptr: np.ndarray, row: int, bits: int) -> int:
    return (indptr[row] + below(bits, indptr[row + 1] - indptr[row])) * SLOT


@inlined
def read_slot(slots: np.ndarray, slot: int, bits: int) -> int:
    """The slot's choice, by the high half of `bits`. An index, since a branch would mispredict."""
    return slots[slot + OWN + ((bits >> 32) & CERTAIN >= slots[slot + CUT])]


@kernel
def _draw(choices: Choices, rows: np.ndarray, seed: int, drawn: np.ndarray) -> None:
    for i in range(len(rows)):
        row = rows[i]
        if row < 0 or choices.indptr[row] == choices.indptr[row + 1]:
            drawn[i] = -1
        else:
            bits = random_bits(seed + i)
            drawn[i] = read_slot(choices.slots, pick_slot(choices.indptr, row, bits), bits)


def draw(choices: Choices, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One weighted column for each entry of `rows`; -1 for an empty row, and for the row -1."""
    drawn = np.empty(rows.size, np.int32)
    _draw(choices, rows.astype(np.int32).ravel(), kernel_seed(rng), drawn)
    return drawn.reshape(rows.shape)


def kernel_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**62))
