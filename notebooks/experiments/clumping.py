"""Whether definitional vectors are more crowded than pretrained ones of the same rank."""

import pandas as pd

from hybridvec_nb.core.linalg import principal_axes
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.definitions import DefinitionModel


def leading_axes(vectors: Vectors, count: int) -> Vectors:
    """The vectors without what lies beyond their first `count` axes, in the same space."""
    axes = principal_axes(vectors.matrix.T @ vectors.matrix, count)
    return Vectors(vectors.words, vectors.matrix @ axes @ axes.T)


def uncentred(model: DefinitionModel, vectors: Vectors) -> Vectors:
    """The result of `word_vectors` as the encoder gave it."""
    return Vectors(vectors.words, vectors.matrix + model.mean * model.settings.centre)


def signs(ours: pd.Series, theirs: pd.Series) -> int:
    """On how many of the four measures of `definitions.geometry` ours are the more crowded."""
    lower = sum(ours[name] < theirs[name] for name in ("isotropy", "effective rank"))
    return int(lower + sum(ours[name] > theirs[name] for name in ("mean cosine", "nearest cosine")))
