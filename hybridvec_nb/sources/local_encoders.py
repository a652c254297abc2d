"""Finds an encoder's directory from its name and hash, so that a model need not store its path."""

import os
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from hybridvec_nb.errors import InputError
from hybridvec_nb.files import file_digest, write_text
from hybridvec_nb.runtime.directories import get_data_directory

SEARCH_VARIABLE = "HYBRIDVEC_ENCODERS"
_registered_directories: dict[str, Path] = {}  # for a data directory that is read-only


def get_base_name(name: str) -> str:
    """The last component of a path that was written on any operating system."""
    return PureWindowsPath(name).name or "encoder"


def _get_record_file(sha256: str) -> Path:
    return get_data_directory() / "encoders" / sha256


def _read_record(sha256: str) -> Path | None:
    try:
        return Path(_get_record_file(sha256).read_text(encoding="utf-8"))
    except OSError:
        return None


def register_directory(directory: Path) -> str:
    """Record where this machine has the encoder in `directory`, and return `name@sha256`."""
    directory = Path(os.path.abspath(directory))
    sha256 = file_digest(directory)
    _registered_directories[sha256] = directory
    if _read_record(sha256) != directory:
        with suppress(InputError, OSError):
            write_text(str(directory), _get_record_file(sha256))
    return f"{get_base_name(directory.name)}@{sha256}"


def list_candidate_directories(name: str, sha256: str) -> list[Path]:
    """The existing directories that may hold `name@sha256`, the most likely first.

    `name` is a base name, or in a model of version 2 the absolute path on its author's machine.
    """
    base_name = get_base_name(name)
    search_directory = os.environ.get(SEARCH_VARIABLE)
    candidates = [
        _registered_directories.get(sha256),
        _read_record(sha256),
        Path(name).expanduser(),
        Path(search_directory, base_name).expanduser() if search_directory else None,
        Path(base_name),
    ]
    return list(dict.fromkeys(path for path in candidates if path and path.is_dir()))
