"""Word vectors from dictionary definitions."""

from hybridvec_nb.definitions.autoencoder import (
    DefinitionModel,
    active_units,
    decode,
    encode,
    interpolate,
    sense_vectors,
    train,
    word_vectors,
)
from hybridvec_nb.definitions.baseline import definition_mean
from hybridvec_nb.definitions.dictionary import Glosses, frequent_first, hold_out, read_glosses
from hybridvec_nb.definitions.geometry import geometry

__all__ = [
    "DefinitionModel",
    "Glosses",
    "active_units",
    "decode",
    "definition_mean",
    "encode",
    "frequent_first",
    "geometry",
    "hold_out",
    "interpolate",
    "read_glosses",
    "sense_vectors",
    "train",
    "word_vectors",
]
