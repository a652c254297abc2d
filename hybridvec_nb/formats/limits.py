"""The sizes of file that are refused before they fill the memory."""

import zipfile
from pathlib import Path
from typing import IO, Any

import psutil

from hybridvec_nb.errors import InputError, blaming
from hybridvec_nb.files import PathLike, existing_file, open_binary

MAX_BYTES = 2**29
MAX_LINE_CHARACTERS = 2**22  # of a table that is not a corpus


def read_whole(file: IO[Any], name: object) -> Any:
    """For the formats that can't be streamed."""
    if len(content := file.read(MAX_BYTES + 1)) > MAX_BYTES:
        raise InputError(f"{name} is over this format's limit of 512 MB. Save it as text or CSV.")
    return content


def check_unpacked_size(
    source: PathLike | IO[bytes], name: object = None, max_bytes: int | None = None
) -> None:
    """Refuse a zip container (.zip, .docx, .xlsx) whose members total over `max_bytes` unpacked.

    Only the central directory is read: `zipfile` never returns more than a member's declared size.
    `source` is a path or a seekable file, which is rewound. `name` replaces it in the message.
    `max_bytes` defaults to `MAX_BYTES`. Raises `InputError`, also if `source` is not a zip file.
    """
    name = name or source
    max_bytes = max_bytes or MAX_BYTES
    with blaming(name, "zip container"), zipfile.ZipFile(source) as archive:
        unpacked_bytes = sum(member.file_size for member in archive.infolist())
    if hasattr(source, "seek"):
        source.seek(0)
    if unpacked_bytes > max_bytes:
        raise InputError(
            f"{name} unpacks to {unpacked_bytes / 2**20:,.0f} MB, over this format's limit of "
            f"{max_bytes / 2**20:,.0f} MB. Split it, or save it as text or CSV."
        )


def check_file_size(path: PathLike) -> None:
    """Refuse a file that is over `MAX_BYTES` once decompressed, without holding it in memory."""
    if existing_file(path).suffix.lower() == ".zip":
        check_unpacked_size(existing_file(path))
        return
    byte_count = 0
    with open_binary(path) as file:
        while block := file.read(2**22):
            byte_count += len(block)
            if byte_count > MAX_BYTES:
                raise InputError(
                    f"{path} holds more than the limit of {MAX_BYTES / 2**20:,.0f} MB. Split it."
                )


def check_size(path: Path, count: int, dim: int) -> None:
    needed, memory = 4 * count * dim, psutil.virtual_memory().total
    if needed > 0.8 * memory:
        raise InputError(
            f"{path}: {count:,} words x {dim:,} need {needed / 1e9:,.1f} GB, and this machine has "
            f"{memory / 1e9:.1f} GB. Read fewer words with `limit`, or `data.vocabulary`."
        )
