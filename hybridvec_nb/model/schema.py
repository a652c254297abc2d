"""The stored form of a model: plain values under fixed keys. See docs/model-files.md.

It names none of our classes, so that those are free to move.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from hybridvec_nb.errors import InputError
from hybridvec_nb.fusion.result import TextMap
from hybridvec_nb.model.data import Field, ModelData
from hybridvec_nb.sources.encoders import strip_directory
from hybridvec_nb.store import DeltaCoded

MODEL_VERSION = 3
_MODEL_KEYS = (
    "vectors",
    "views",
    "common",
    "irregular",
    "suffixes",
    "evidence",
    "summary",
    "antonyms",
)
_MAP_KEYS = ("encoder", "mean", "matrix")
_FIELD_ARRAY_KEYS = ("rows", "uses", "anchors", "weights")
_FIELD_KEYS = ("names", "tuned", "terms", "glossary", "general_word_count", "is_adapted")


def encode_field(field: Field) -> dict[str, Any]:
    arrays = {key: DeltaCoded(getattr(field, key)) for key in _FIELD_ARRAY_KEYS}
    return arrays | {key: getattr(field, key) for key in _FIELD_KEYS}


def _encode_text_map(text_map: TextMap) -> dict[str, Any]:
    stored = {key: getattr(text_map, key) for key in _MAP_KEYS}
    return stored | {"encoder": strip_directory(text_map.encoder)}


def encode_model(model: ModelData) -> dict[str, Any]:
    """Return the value that `store` writes for `model`."""
    stored = {key: getattr(model, key) for key in _MODEL_KEYS}
    stored["maps"] = {name: _encode_text_map(text_map) for name, text_map in model.maps.items()}
    stored["field"] = None if model.field is None else encode_field(model.field)
    stored["model_version"] = MODEL_VERSION
    return stored


def is_stored_model(value: Any) -> bool:
    return isinstance(value, dict) and {"vectors", "maps"} <= value.keys()


def _migrate_version_2_field(field: Field, provenance: dict[str, Any]) -> Field:
    """Recognise a general model with added terms, which version 2 did not mark."""
    owns_every_row = np.array_equal(field.rows, np.arange(len(field.weights)))
    if "added" in provenance and owns_every_row and not field.uses.any():
        return replace(field, is_adapted=False, general_word_count=len(field.rows))
    return field


def decode_model(stored: dict[str, Any]) -> dict[str, Any]:
    """Return the constructor arguments of a model from a loaded value of any version."""
    version = stored.get("model_version", 1)  # a run of the first release published it with none
    if version > MODEL_VERSION:
        raise InputError("This model is from a newer HybridVec. Upgrade to open it.")
    arguments = {key: stored[key] for key in _MODEL_KEYS if key in stored}
    arguments["maps"] = {name: TextMap(**text_map) for name, text_map in stored["maps"].items()}
    if stored.get("field"):
        field = Field(**stored["field"])
        if version < 3:
            field = _migrate_version_2_field(field, stored["vectors"].provenance)
        arguments["field"] = field
    return arguments
