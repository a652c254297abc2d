"""Saving a model as an `.hv` file, with its private file beside it."""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from hybridvec_nb import files, notes, outputs, store
from hybridvec_nb.errors import InputError
from hybridvec_nb.files import PathLike
from hybridvec_nb.formats.private_files import ID_KEY, get_private_path
from hybridvec_nb.formats.vector_writers import check_vector_output
from hybridvec_nb.model import privacy, private_file, schema
from hybridvec_nb.model.data import ModelData


def check_model_output(
    path: PathLike, inputs: Iterable[PathLike], overwrite: bool, glossary: Any
) -> Path:
    """Refuse a `path` at which a model with this `glossary` can't or must not be saved."""
    path = check_vector_output(path, inputs, overwrite, glossary)
    private_path = get_private_path(path)
    if private_path.exists() and not overwrite and not os.access(private_path, os.R_OK):
        raise InputError(
            f"{private_path} is another user's, and would no longer fit {path}. Choose another "
            "output, or replace both with --force (overwrite=True in Python)."
        )
    if private_path.exists():
        outputs.check_output(private_path, inputs, overwrite)
    return path


def _write_files(model: ModelData, public: ModelData, path: Path) -> None:
    stored = schema.encode_model(public)
    private_path = get_private_path(path)
    if public is model:
        store.save(stored, path)
        if private_path.is_file() and outputs.is_ours(private_path):
            private_path.unlink()  # it belonged to the replaced model
        return
    private = private_file.encode_private_data(model, public)
    private_id = store.compute_fast_digest([private, model.vectors.provenance])
    stored[ID_KEY] = private[ID_KEY] = private_id
    # Neither file is replaced until both are written.
    with (
        files.atomic_path(path) as temporary,
        files.atomic_path(private_path, owner_only=True) as private_temporary,
    ):
        for value, destination in ((stored, temporary), (private, private_temporary)):
            with open(destination, "wb") as file:
                store.write(value, file)


def save_model(model: ModelData, path: PathLike, overwrite: bool, include_private: bool) -> None:
    glossary = None if model.field is None else model.field.glossary
    path = check_model_output(path, (), overwrite, glossary)
    public = model if include_private else privacy.remove_private_data(model)
    with ExitStack() as stack:
        if path.exists() or "added" in model.vectors.provenance:
            # Another process may have added a term since the check above.
            stack.enter_context(files.lock_file(path))
            check_model_output(path, (), overwrite, glossary)
        _write_files(model, public, path)
    if public is not model:
        notes.say(
            f"Left out of {path}: {privacy.describe_private_data(model, public)}. They are in "
            f"{get_private_path(path).name}: keep that file beside the model, and do "
            "not pass it on.",
            warning=True,
        )
