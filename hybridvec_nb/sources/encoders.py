"""Sentence encoders, from Hugging Face or a directory, each pinned as `name@revision`."""

import re
from contextlib import suppress
from pathlib import Path

from hybridvec_nb.errors import Unavailable
from hybridvec_nb.files import file_digest
from hybridvec_nb.runtime.directories import is_writable
from hybridvec_nb.sources import hub, local_encoders

REVISIONS = {
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/paraphrase-MiniLM-L6-v2": "c9a2bfebc254878aee8c3aca9e6844d5bbb102d1",
    "sentence-transformers/all-MiniLM-L12-v2": "a50ef00143b4d5391434df20ae11632588ac25be",
    "sentence-transformers/all-mpnet-base-v2": "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    ),
    "minishlab/potion-base-32M": "1e5a03f8eeb2c98b928fbbd846f22f816360919f",
}
_SHA256_LENGTH = 64  # a commit on the hub has 40 digits
_DOWNLOAD_HINT = (
    "Connect to huggingface.co once, or name a directory that holds the model with safetensors "
    "weights."
)


def unavailable(name: str, cause: object, hint: str = _DOWNLOAD_HINT) -> Unavailable:
    reason = str(cause).strip().partition("\n")[0].removesuffix(".")
    return Unavailable(
        f"The sentence encoder {name} can't be loaded: {reason}. {hint} To do without it, set "
        'its setting to "" (fusion.gloss_encoder, fusion.word_encoder or domain.encoder), or use '
        "model.without_encoders()."
    )


def split(encoder: str) -> tuple[str, str]:
    """The name and the revision, which is "" where none is given."""
    found = re.fullmatch(r"(.+)@([0-9a-f]{40,64})", encoder)
    return (found[1], found[2]) if found else (encoder, "")


def pinned(encoder: str) -> str:
    """`name@commit` for a model on the hub, or `base name@SHA-256 of its files` for a directory."""
    name, revision = split(encoder)
    if len(revision) == _SHA256_LENGTH:
        return local_encoders.register_directory(folder(encoder))
    directory = Path(name).expanduser()
    if directory.is_dir():
        return local_encoders.register_directory(directory)
    return f"{name}@{revision or REVISIONS.get(name) or folder(name).name}"


def strip_directory(encoder: str) -> str:
    """`encoder` without the absolute path that a model of version 2 holds for a local one."""
    name, revision = split(encoder)
    base_name = local_encoders.get_base_name(name)
    if len(revision) != _SHA256_LENGTH or name == base_name:
        return encoder
    with suppress(Unavailable):
        pinned(encoder)  # records where this machine has it
    return f"{base_name}@{revision}"


def folder(encoder: str) -> Path:
    """The encoder's directory. It is downloaded only if this machine lacks it.

    Raises `Unavailable` if it can't be found or downloaded, or its files have changed.
    """
    name, revision = split(encoder)
    if len(revision) == _SHA256_LENGTH:
        return _find_local_encoder(name, revision)
    directory = Path(name).expanduser()
    if not revision and directory.is_dir():
        return directory
    if directory.is_absolute() or name.startswith("."):
        raise unavailable(name, "there is no such directory", "Correct the path.")
    return _get_snapshot(name, revision or "main")


def _find_local_encoder(name: str, sha256: str) -> Path:
    candidates = local_encoders.list_candidate_directories(name, sha256)
    for directory in candidates:
        if file_digest(directory) == sha256:
            return directory
    cause = "the model was built with a local directory that was not found"
    if candidates:
        cause = f"its files in {candidates[0]} have changed since the model was built"
    hint = (
        f"Put the original directory {local_encoders.get_base_name(name)} in the current "
        f"directory, or set {local_encoders.SEARCH_VARIABLE} to the directory that contains it."
    )
    raise unavailable(name, cause, hint)


def _get_snapshot(name: str, revision: str) -> Path:
    snapshot = hub.get_snapshot_directory(name, revision)
    weights = snapshot / hub.WEIGHTS_FILE
    # Other tools leave the weights without modules.json, which says how to pool them.
    if weights.is_file() and (name in REVISIONS or hub.is_module_list_resolved(snapshot)):
        return snapshot
    try:
        return hub.download_snapshot(name, revision)
    except Exception as error:  # the hub's HTTP client has changed, and its errors with it
        if weights.is_symlink() and not weights.exists():
            hint = "Copy the whole Hugging Face cache, with `blobs`, or connect to the hub once."
            raise unavailable(name, f"{weights} is a dangling link", hint) from error
        # The client leaves `~` unexpanded for a user who has no home.
        if snapshot.parts[0] == "~" or not is_writable(snapshot.absolute()):
            cause = f"the Hugging Face cache {snapshot.parents[2]} is not writable"
            raise unavailable(name, cause, "Set HF_HOME to a writable directory.") from error
        raise unavailable(name, error) from error
