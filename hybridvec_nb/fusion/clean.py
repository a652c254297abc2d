"""Post-processing that needs nothing but the vectors: what turns `glove` into `glove-clean`."""

from dataclasses import dataclass

import numpy as np

from hybridvec_nb.core.linalg import row_lengths, unit_rows
from hybridvec_nb.core.parallel_batches import map_row_batches
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.errors import InputError

WHITENING = 0.5
FIT_WORDS = 20_000


@dataclass(frozen=True)
class Cleaner:
    """A fitted cleaning, which also applies to rows that it was not fitted on."""

    column_scale: np.ndarray
    mean: np.ndarray
    whitener: np.ndarray

    @classmethod
    def fit(cls, matrix: np.ndarray, whitening: float = WHITENING) -> Cleaner:
        if not 0 <= whitening <= 1:
            raise InputError(f"whitening is {whitening}: give 0 (none) to 1 (full).")
        if len(matrix) < 2:
            raise InputError(f"Cleaning needs at least 2 words, and got {len(matrix)}.")
        column_scale = np.abs(matrix).mean(axis=0, dtype=np.float64).astype(np.float32)
        column_scale[column_scale == 0] = 1
        rows = unit_rows(matrix / column_scale)
        mean = rows.mean(axis=0, dtype=np.float64).astype(np.float32)
        rows -= mean
        variance, axes = np.linalg.eigh((rows.T @ rows).astype(np.float64))
        # The floor keeps directions that hold only rounding error from being blown up.
        variance = np.maximum(variance / max(variance[-1], 1e-30), 1e-4)
        whitener = (axes * variance ** (-whitening / 2)) @ axes.T
        return cls(column_scale, mean, whitener.astype(np.float32))

    def centre(self, matrix: np.ndarray) -> np.ndarray:
        """The rows before whitening, each times a positive factor. A row of zeros stays zero."""
        rows = matrix / self.column_scale
        rows -= row_lengths(rows)[:, None] * self.mean
        return rows

    def __call__(self, matrix: np.ndarray, output: np.ndarray | None = None) -> np.ndarray:
        """Unit rows, written to `output` if it is given. A row of zeros stays zero."""
        cleaned = np.empty(matrix.shape, np.float32) if output is None else output

        def clean_batch(batch: slice) -> None:
            cleaned[batch] = unit_rows(self.centre(matrix[batch]) @ self.whitener)

        map_row_batches(clean_batch, len(matrix), "Whitening")
        return cleaned


def clean(vectors: Vectors, whitening: float = WHITENING, fit_words: int = FIT_WORDS) -> Vectors:
    """Even out the columns' L1 norms, normalise the rows, centre, and whiten in part.

    The statistics come from the first `fit_words` rows, the most frequent words: the long tail of
    a web crawl is mostly names and noise. Each axis is divided by its deviation ** `whitening`.
    """
    cleaner = Cleaner.fit(vectors.matrix[:fit_words], whitening)
    return Vectors(vectors.words, cleaner(vectors.matrix))
