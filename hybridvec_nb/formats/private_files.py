"""Finding and reading the private file beside a saved model. See docs/model-files.md."""

from pathlib import Path
from typing import Any

from hybridvec_nb import notes, outputs, store
from hybridvec_nb.errors import InputError
from hybridvec_nb.files import PathLike, resolve_path

ID_KEY = "private_id"  # in both files


def get_private_path(model_path: PathLike) -> Path:
    path = resolve_path(model_path)
    return path.with_name(path.name + outputs.PRIVATE_SUFFIX)


def read_private_file(stored_model: Any, model_path: PathLike) -> dict[str, Any] | None:
    """Return the private data of `stored_model`, loaded from `model_path`, if it is available."""
    if not isinstance(stored_model, dict) or ID_KEY not in stored_model:
        return None
    path = get_private_path(model_path)
    consequence = "The model is opened without its corpus's sentences and rare words."
    if not path.exists():
        notes.say(f"{path.name} is not beside the model. {consequence}")
        return None
    try:
        private = store.load(path)
    except PermissionError:
        notes.say(f"{path} is readable only by its owner. {consequence}", warning=True)
        return None
    except InputError as error:
        raise InputError(f"{error} Without that file, the model opens as it is shared.") from error
    if not isinstance(private, dict) or private.get(ID_KEY) != stored_model[ID_KEY]:
        notes.say(f"{path} belongs to another model. {consequence}", warning=True)
        return None
    return private
