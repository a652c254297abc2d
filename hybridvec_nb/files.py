"""Opening users' files, and writing files whole or not at all."""

from __future__ import annotations

import hashlib
import lzma
import os
import re
import shutil
import stat
import uuid
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from hybridvec_nb.errors import InputError, blaming

if TYPE_CHECKING:
    import pandas as pd

PathLike = str | os.PathLike[str]
COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "xz", ".zip": "zip"}
OWNER_ONLY_MODE = 0o600
# A spreadsheet that splits lines at `;` or at tabs ignores the quotes of a comma-separated field,
# so a cell can also start after one of those characters, or after a line break, inside a field.
_FORMULA_START = re.compile(r'\A(?=[=+@\t\r-])|(?:\A|(?<=[;\t\r\n]))(?="*[=+@-])')
FORMULA_ESCAPE = r"""\A'(?=[=+@\t\r-])|(?:\A|(?<=[;\t\r\n]))'(?="*[=+@-])"""  # what `as_csv` adds
_BYTE_ORDER_MARK = "\ufeff"


def format_suffix(path: PathLike) -> str:
    """The extension that names the format: `.csv` for both `a.CSV` and `a.csv.gz`."""
    name = Path(Path(path).name.lower())
    return Path(name.stem).suffix if name.suffix in COMPRESSIONS else name.suffix


def is_compressed(path: PathLike) -> bool:
    return Path(path).suffix.lower() in COMPRESSIONS


def existing_file(path: PathLike) -> Path:
    path = Path(path).expanduser()
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file inside it.")
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the name and the current folder.")
    return path


def file_digest(path: PathLike) -> str:
    """SHA-256 of a file, or of the names and files in a folder."""
    path = Path(path)
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file())
        listing = [(file.relative_to(path).as_posix(), file_digest(file)) for file in files]
        return hashlib.sha256(repr(listing).encode()).hexdigest()
    with open(existing_file(path), "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def resolve_path(path: PathLike) -> Path:
    """Return the absolute path that a write to `path` changes, following symlinks."""
    return Path(os.path.realpath(Path(path).expanduser()))


def _copy_permissions(original: os.stat_result, path: Path) -> None:
    """Give `path` the mode of `original`, and its owner and group where that is permitted."""
    mode = stat.S_IMODE(original.st_mode)
    current = path.stat()
    if (current.st_uid, current.st_gid) != (original.st_uid, original.st_gid):
        owner = original.st_uid if os.geteuid() == 0 else -1
        try:
            os.chown(path, owner, original.st_gid)
        except OSError:
            mode &= ~stat.S_IRWXG  # these bits would apply to another group
    path.chmod(mode)


@contextmanager
def atomic_path(path: PathLike, owner_only: bool = False) -> Iterator[Path]:
    """Yield a temporary path, for a file or a new directory, that becomes `path` on success.

    A symlink is written through. A replaced file keeps its permissions, and until then only its
    owner can read the new content. With `owner_only`, the result has mode 0600 in any case.
    """
    target = resolve_path(path)
    temporary = target.with_name(f".partial-{uuid.uuid4().hex[:8]}-{target.name}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        original = target.stat() if target.is_file() else None
        if os.path.lexists(target) and not (original or target.is_dir()):
            raise InputError(f"Can't write {path}: {target} is not a regular file.")
        try:
            if original or owner_only:
                temporary.touch(OWNER_ONLY_MODE, exist_ok=False)
            yield temporary
            if original and not owner_only:
                _copy_permissions(original, temporary)
            os.replace(temporary, target)
        finally:
            remove(temporary)
    except OSError as error:
        raise InputError(
            f"Can't write {path}: {error.strerror or error}. "
            "Nothing was changed; free some space or choose another place."
        ) from error


def lock_file(path: PathLike) -> AbstractContextManager[Any]:
    """Return a reentrant lock on `path`, across threads and processes, held on `.NAME.lock`."""
    from filelock import FileLock

    target = resolve_path(path)
    return FileLock(target.with_name(f".{target.name}.lock"), is_singleton=True)


def _only_member(archive: zipfile.ZipFile, path: Path) -> IO[bytes]:
    names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
    if len(names) != 1:
        raise InputError(
            f"{path} holds {len(names)} files ({', '.join(names[:5])}). Unpack it and name one."
        )
    with blaming(path, "zip file"):  # it may have a password
        return archive.open(names[0])


def _through_codec(file: IO[bytes], path: Path, mode: str, **options: Any) -> IO[bytes]:
    if not is_compressed(path):
        return file
    from fsspec.compression import compr

    return compr[COMPRESSIONS[path.suffix.lower()]](file, mode=mode, **options)


@contextmanager
def open_binary(path: PathLike) -> Iterator[IO[bytes]]:
    """Read a file, decompressed as its extension says."""
    path = existing_file(path)
    try:
        with open(path, "rb") as file:
            if path.suffix.lower() == ".zip":
                yield _only_member(zipfile.ZipFile(file), path)
            else:
                yield _through_codec(file, path, "rb")
    except (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, OSError) as error:
        raise InputError(
            f"Can't read {path}: {error}. If it is cut short or damaged, fetch it again."
        ) from error


@contextmanager
def create_binary(path: PathLike) -> Iterator[IO[bytes]]:
    """Write a file atomically, compressed as its extension says."""
    path = Path(path)
    with atomic_path(path) as temporary, open(temporary, "wb") as file:
        if path.suffix.lower() == ".zip":
            with (
                zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive,
                archive.open(path.stem, "w", force_zip64=True) as member,
            ):
                yield member
        else:
            with _through_codec(file, path, "wb") as stream:
                yield stream


def write_text(text: str, path: PathLike) -> None:
    with create_binary(path) as file:
        file.write(text.encode())


def _escape_formulas(cell: Any) -> Any:
    return _FORMULA_START.sub("'", cell) if isinstance(cell, str) else cell


def as_csv(frame: pd.DataFrame) -> str:
    """Return CSV for spreadsheets: with a byte-order mark, and `'` before any possible formula."""
    escaped = frame.map(_escape_formulas).rename(columns=_escape_formulas)
    return _BYTE_ORDER_MARK + escaped.to_csv(index=False)


def write_table(frame: pd.DataFrame, path: PathLike) -> None:
    write_text(as_csv(frame), path)
