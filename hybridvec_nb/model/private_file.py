"""The content of the file beside a saved model: what `privacy` removes from the model."""

from dataclasses import replace
from typing import Any

import numpy as np

from hybridvec_nb.core.vectors import restore_private_rows
from hybridvec_nb.model.data import Field, ModelData
from hybridvec_nb.model.schema import encode_field


def encode_private_data(model: ModelData, public: ModelData) -> dict[str, Any]:
    """Return the value from which `restore_private_data` turns `public` into `model`."""
    assert model.field is not None
    rows = np.flatnonzero(~np.isin(model.vectors.ranks, public.vectors.ranks))
    field = encode_field(model.field)
    del field["tuned"], field["glossary"]  # the model's file has these
    return {
        "rows": rows,
        "table": model.vectors.select_rows(rows),
        "ranks": model.vectors.stored_ranks,
        "field": field,
        "evidence": model.evidence,
        "summary": model.summary,
    }


def restore_private_data[M: ModelData](public: M, private: dict[str, Any]) -> M:
    """Return the whole model, given the loaded result of `encode_private_data`."""
    assert public.field is not None
    vectors = restore_private_rows(public.vectors, private)
    vectors.provenance = private["table"].provenance
    field = Field(tuned=public.field.tuned, glossary=public.field.glossary, **private["field"])
    evidence, summary = private["evidence"], private["summary"]
    return replace(public, vectors=vectors, field=field, evidence=evidence, summary=summary)
