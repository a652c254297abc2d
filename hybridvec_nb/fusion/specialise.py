"""Attract and repel: move each word until its cosines with its partners are what links ask."""

import numba
import numpy as np
from scipy import sparse

from hybridvec_nb.core.linalg import row_batches, row_lengths, unit_rows
from hybridvec_nb.core.simd import WIDEST, prefetch
from hybridvec_nb.progress import progress

_RETURN = 0.2  # of the way back to its starting point, that a word goes before each pass
_ANTONYM_STEP = 3  # an antonym is one partner against dozens that pull the other way
_PREFETCH_LINKS = 2  # how far ahead a partner is fetched


@numba.njit(cache=True, fastmath=True)
def _dot(first: np.ndarray, second: np.ndarray) -> np.float32:
    total = np.float32(0)
    for column in range(len(first)):
        total += first[column] * second[column]
    return total


@numba.njit(cache=True, fastmath=True)
def _prefetch_row(matrix: np.ndarray, row: int) -> None:
    """Partners lie anywhere in a large matrix, so a kernel would mostly wait for memory."""
    width = matrix.shape[1]
    for offset in range(row * width, (row + 1) * width, WIDEST):
        prefetch(matrix, offset)


@numba.njit(cache=True, fastmath=True)
def _sweep(
    moved: np.ndarray,
    start: np.ndarray,
    lengths: np.ndarray,
    origins: np.ndarray,
    first_row: int,
    offsets: np.ndarray,
    partners: np.ndarray,
    targets: np.ndarray,
    steps: np.ndarray,
) -> None:
    """One pass over a batch's links. Every row of `moved` has length 1 or 0, before and after."""
    last_link = len(partners) - 1
    for row in range(len(offsets) - 1):
        if offsets[row] == offsets[row + 1]:
            continue
        word, origin = moved[first_row + row], origins[first_row + row]
        start_weight = np.float32(_RETURN / lengths[origin])
        for column in range(len(word)):
            word[column] = np.float32(1 - _RETURN) * word[column]
            word[column] += start_weight * start[origin, column]
        length = np.sqrt(_dot(word, word))
        for link in range(offsets[row], offsets[row + 1]):
            _prefetch_row(moved, partners[min(link + _PREFETCH_LINKS, last_link)])
            partner = moved[partners[link]]
            cosine = _dot(word, partner) / length
            error = steps[link] * (targets[link] - cosine)
            # A step along the sphere's tangent, whose length gives the word's new length.
            word_weight = (np.float32(1) - error * cosine) / length
            for column in range(len(word)):
                word[column] = word_weight * word[column] + error * partner[column]
            length = np.sqrt(np.float32(1) + error * error * (np.float32(1) - cosine * cosine))
        scale = np.float32(1) / np.sqrt(_dot(word, word))
        for column in range(len(word)):
            word[column] *= scale


@numba.njit(cache=True, fastmath=True)
def _cosines(matrix: np.ndarray, rows: np.ndarray, partners: np.ndarray) -> np.ndarray:
    cosines = np.empty(len(rows), np.float32)
    for link in range(len(rows)):
        _prefetch_row(matrix, partners[min(link + _PREFETCH_LINKS, len(rows) - 1)])
        cosines[link] = _dot(matrix[rows[link]], matrix[partners[link]])
    return cosines


def _plan(
    matrix: np.ndarray,
    batch: slice,
    pull: sparse.csr_matrix,
    push: sparse.csr_matrix,
    places: np.ndarray,
    is_nonzero: np.ndarray,
    step: float,
) -> tuple[np.ndarray, ...]:
    """For a batch of words: where each one's links start, and their partners, targets and steps."""
    # As one complex number, a pair's pull and push stay together while SciPy merges the two.
    links = (pull.astype(np.complex64) + push.astype(np.complex64) * 1j).tocoo()
    rows, partners = links.row + batch.start, places[links.col]
    cosines = _cosines(matrix, rows, partners)
    usable = (rows != partners) & is_nonzero[rows] & is_nonzero[partners]
    pulls, pushes = np.minimum(links.data.real, 1), np.minimum(links.data.imag, 1)
    targets = ((cosines + pulls * (1 - cosines)) * (1 - pushes)).astype(np.float32)
    steps = np.minimum(1, step * (1 + (_ANTONYM_STEP - 1) * pushes)).astype(np.float32)
    offsets = np.searchsorted(links.row[usable], np.arange(links.shape[0] + 1))
    return offsets, partners[usable], targets[usable], steps[usable]


def specialise(
    matrix: np.ndarray,
    pull: sparse.csr_matrix,
    push: sparse.csr_matrix,
    sweeps: int,
    step: float,
    in_place: bool = False,
) -> np.ndarray:
    """The rows, turned so that a linked pair's cosine c nears (c + pull (1 - c)) (1 - push).

    Pulls and pushes above 1 count as 1. A word with no link stays where it is.
    """
    rows, turned = _turned(matrix, pull, push, sweeps, step)
    moved = matrix if in_place else matrix.copy()
    moved[rows] = turned
    return moved


def _turned(
    matrix: np.ndarray, pull: sparse.csr_matrix, push: sparse.csr_matrix, sweeps: int, step: float
) -> tuple[np.ndarray, np.ndarray]:
    """The numbers and new rows of the linked words. Most words have no link, and need no copy."""
    is_linked = np.diff(pull.indptr) + np.diff(push.indptr) > 0
    is_linked[pull.indices] = is_linked[push.indices] = True
    rows, places = np.flatnonzero(is_linked), np.cumsum(is_linked, dtype=np.int32) - 1
    moved, lengths = matrix[rows], row_lengths(matrix)
    for some in row_batches(len(rows)):
        moved[some] = unit_rows(moved[some])
    is_nonzero, plans = lengths[rows] > 0, []
    for batch in row_batches(len(rows)):
        links = pull[rows[batch]], push[rows[batch]]
        plans.append((batch.start, *_plan(moved, batch, *links, places, is_nonzero, step)))
    for plan in progress(plans * sweeps, desc="Attracting and repelling", unit="batch"):
        _sweep(moved, matrix, lengths, rows, *plan)
    moved *= lengths[rows, None]
    return rows, moved
