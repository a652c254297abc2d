"""Opening a stored model, from this release or an earlier one."""

from typing import Any

from hybridvec_nb import store
from hybridvec_nb.errors import InputError
from hybridvec_nb.files import PathLike
from hybridvec_nb.formats.private_files import read_private_file
from hybridvec_nb.model import private_file, schema
from hybridvec_nb.model.model import Model


def to_stored(value: Any) -> Any:
    """A model as its plain parts, private data included; any other value as it is."""
    return schema.encode_model(value) if isinstance(value, Model) else value


def from_stored(value: Any) -> Any:
    """The model that these loaded parts stand for; any other value as it is."""
    return Model(**schema.decode_model(value)) if schema.is_stored_model(value) else value


def load_value(path: PathLike) -> Any:
    """Open any `.hv` file. A model gets the content of its private file, if that is beside it."""
    stored = store.load(path)
    try:
        value = from_stored(stored)
    except (TypeError, AttributeError) as error:
        raise InputError(f"{path} is damaged ({error}). Copy or build it again.") from error
    private = read_private_file(stored, path)
    return value if private is None else private_file.restore_private_data(value, private)


def load(path: PathLike) -> Model:
    """Open a saved model. Its table is memory-mapped, and an encoder loads when a text needs it."""
    model = load_value(path)
    if not isinstance(model, Model):
        raise InputError(
            f"{path} holds no model. Open plain vectors with Vectors.load, or make a model with "
            "`hybridvec build -o NAME.hv`."
        )
    return model
