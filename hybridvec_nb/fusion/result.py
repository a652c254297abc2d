"""What the fusion leaves: a table, and maps that place new text in its space."""

from dataclasses import dataclass, field

import numpy as np

from hybridvec_nb.core.linalg import ridge, unit_rows
from hybridvec_nb.core.vectors import Vectors


@dataclass(frozen=True)
class TextMap:
    """A linear map into the table's space, from an encoder's output or from a centroid."""

    encoder: str  # as `name@revision`; "" for a centroid
    mean: np.ndarray
    matrix: np.ndarray

    @staticmethod
    def fit(encoder: str, inputs: np.ndarray, outputs: np.ndarray) -> TextMap:
        filled = inputs.any(axis=1)
        inputs = unit_rows(inputs if filled.all() else inputs[filled])
        mean = inputs.sum(axis=0) / max(len(inputs), 1)
        inputs -= mean
        return TextMap(encoder, mean, ridge(inputs, outputs if filled.all() else outputs[filled]))

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """Map unit `rows`. A map that was fitted on their leading dimensions reads only those."""
        if rows.shape[1] > len(self.mean):
            rows = unit_rows(rows[:, : len(self.mean)])
        return unit_rows((rows - self.mean) @ self.matrix) * rows.any(axis=1, keepdims=True)


@dataclass(frozen=True, repr=False)
class Hybrid:
    vectors: Vectors
    views: list[str] = field(default_factory=list)
    maps: dict[str, TextMap] = field(default_factory=dict)
    common: dict[str, float] = field(default_factory=dict)  # words that many definitions use
    irregular: dict[str, list[str]] = field(default_factory=dict)
    suffixes: bool = True
    antonyms: list[str] = field(default_factory=list, kw_only=True)  # pairs that `match` refuses

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.vectors!r}, views: {', '.join(self.views)})"
