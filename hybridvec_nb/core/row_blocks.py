"""A matrix that stays as it is stored: float16 or float32, possibly memory-mapped, in blocks."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from hybridvec_nb.core.linalg import CACHE_BATCH_ROWS, row_batches

_SIGN_AND_LOW_BITS = np.int32(-0x70000001)  # 0x8FFFFFFF
_EXPONENT_BIAS_RATIO = np.float32(2.0 ** (127 - 15))


def to_float32(matrix: np.ndarray) -> np.ndarray:
    """Return a finite float16 or float32 `matrix` as float32, five times as fast as `astype`."""
    if matrix.dtype == np.float32:
        return matrix
    # Shift the exponent and mantissa into place, clear the sign extension, and correct the bias.
    bits = matrix.view(np.int16).astype(np.int32)
    bits <<= 13
    bits &= _SIGN_AND_LOW_BITS
    converted = bits.view(np.float32)
    converted *= _EXPONENT_BIAS_RATIO
    return converted


def to_float16_if_lossless(matrix: np.ndarray) -> np.ndarray:
    """Return `matrix` as float16 if that changes no value, and otherwise unchanged."""
    if matrix.dtype == np.float16:
        return matrix
    compact = np.empty(matrix.shape, np.float16)
    for batch in row_batches(len(matrix), CACHE_BATCH_ROWS):
        with np.errstate(over="ignore"):
            compact[batch] = matrix[batch]
        if not np.array_equal(compact[batch], matrix[batch]):
            return matrix
    return compact


class RowBlocks:
    """Vertically stacked matrices of one width. Reading rows copies only those rows."""

    def __init__(self, blocks: Sequence[np.ndarray]) -> None:
        self.blocks = [block for block in blocks if len(block)] or [blocks[0]]
        self.dtype = np.result_type(*self.blocks)
        self.shape = (sum(map(len, self.blocks)), self.blocks[0].shape[1])

    def take(self, rows: np.ndarray) -> np.ndarray:
        """Copy the rows at the indices `rows`, in the stored dtype."""
        if len(self.blocks) == 1:
            return self.blocks[0][rows]
        rows = np.where(rows < 0, rows + self.shape[0], rows)
        if rows.size and not 0 <= rows.min() <= rows.max() < self.shape[0]:
            raise IndexError(f"A row index is out of bounds for {self.shape[0]} rows.")
        result = np.empty((*rows.shape, self.shape[1]), self.dtype)
        start = 0
        for block in self.blocks:
            in_block = (rows >= start) & (rows < start + len(block))
            result[in_block] = block[rows[in_block] - start]
            start += len(block)
        return result

    def take_slice(self, batch: slice) -> np.ndarray:
        """Return the rows in `batch`, in the stored dtype. A single block gives a view."""
        if len(self.blocks) == 1:
            return self.blocks[0][batch]
        return self.take(np.arange(*batch.indices(self.shape[0])))

    def head(self, count: int) -> RowBlocks:
        """Return a view of the first `count` rows."""
        views = []
        for block in self.blocks:
            views.append(block[:count])
            count -= len(views[-1])
        return RowBlocks(views)

    def to_array(self, dtype: np.dtype | type) -> np.ndarray:
        """Return all rows as one array. A single block that has `dtype` is not copied."""
        if len(self.blocks) == 1:
            return self.blocks[0].astype(dtype, copy=False)
        return np.concatenate(self.blocks, dtype=dtype)
