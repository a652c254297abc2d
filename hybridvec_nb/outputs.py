"""Writing where the user says, without replacing anything that HybridVec did not write.

An `.hv` file is known as ours by its first line. Any other single output is known by its hash in
`NAME.provenance.json`, and the files of a folder by their hashes in its manifest. A file that was
edited since is the user's.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hybridvec_nb import files, store
from hybridvec_nb.errors import InputError
from hybridvec_nb.files import PathLike, file_digest, write_text

if TYPE_CHECKING:
    import pandas as pd

PROVENANCE = ".provenance.json"
PRIVATE_SUFFIX = ".private"  # after the name of a model's file
MANIFEST = ".hybridvec.json"
RECORD_VERSION = 1
_MAX_NAMED_TERMS = 10


def _beside(path: Path) -> Path:
    return path.with_name(path.name + PROVENANCE)


def _read_record(file: Path) -> dict[str, Any]:
    """A provenance file or a manifest of ours, or else nothing."""
    try:
        record = json.loads(file.read_bytes())
    except OSError, ValueError:
        return {}
    return record if isinstance(record, dict) and type(record.get("version")) is int else {}


def _write_record(values: Mapping[str, Any], file: Path) -> None:
    record = {"version": RECORD_VERSION, **values}
    write_text(json.dumps(record, indent=1, default=str) + "\n", file)


def _is_store(path: Path) -> bool:
    with open(path, "rb") as file:
        return file.read(len(store.MAGIC)) == store.MAGIC


def _matches(path: Path, record: Mapping[str, Any]) -> bool:
    # The first release kept no hashes, so there the record's presence has to do.
    written = record.get("written")
    return bool(record) and (written is None or written.get(path.name) == file_digest(path))


def is_ours(path: Path) -> bool:
    """Whether HybridVec wrote this file, so that it is no part of a folder of the user's text."""
    if path.name.endswith(PROVENANCE):
        return bool(_read_record(path))
    if path.name.endswith((".hv", f".hv{PRIVATE_SUFFIX}")):
        return _is_store(path)
    return _matches(path, _read_record(_beside(path))) or any(
        (folder / MANIFEST).exists() and OwnedFolder(folder).owns(path.relative_to(folder))
        for folder in path.parents[:2]
    )


def _refusal(path: Path) -> InputError:
    return InputError(
        f"{path} is in the way: HybridVec did not write it, or it was edited since. Choose another "
        "output, move that file, or replace it with --force (overwrite=True in Python)."
    )


def _check_writable(path: Path) -> None:
    folder = next(parent for parent in files.resolve_path(path).parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"Can't write {path}: {folder} is not a writable folder. Choose another.")


def check_not_input(output: Path, inputs: Iterable[PathLike]) -> None:
    for file in (Path(file).expanduser() for file in inputs if output.exists()):
        if file.exists() and output.samefile(file):
            raise InputError(f"{output} is also an input, which would be lost. Choose another.")


def check_output(
    path: PathLike,
    inputs: Iterable[PathLike] = (),
    overwrite: bool = False,
    companions: Sequence[Path] = (),
) -> Path:
    """Refuse, before the work starts, an output that can't or must not be written.

    `companions` are written with it. One of `inputs` is refused even with `overwrite`.
    """
    path, inputs = Path(path).expanduser(), list(inputs)
    record = _read_record(_beside(path))
    for file in (path, *companions, _beside(path)):
        if file.is_dir():
            raise InputError(f"{file} is a folder. Give the output a file name.")
        check_not_input(file, inputs)
        if overwrite or not file.exists() or not file.stat().st_size:
            continue
        if not (record if file == _beside(path) else _is_store(file) or _matches(file, record)):
            raise _refusal(file)
    _check_writable(path)
    return path


def _read_added_entries(path: Path) -> list[Any]:
    """Return the glossary rows of the terms that were added to the model in `path`, if any."""
    if not path.is_file() or not _is_store(path):
        return []
    try:
        stored = store.load(path)
    except InputError:
        return []  # a damaged model has to be built again
    if not isinstance(stored, dict) or not stored.get("field"):
        return []
    glossary = stored["field"]["glossary"]
    added_terms = getattr(stored["vectors"], "provenance", {}).get("added", [])
    return list(glossary[glossary["word"].isin(added_terms)].itertuples())


def _has_entry(glossary: pd.DataFrame, entry: Any) -> bool:
    rows = glossary[glossary["word"] == entry.word]
    return (
        entry.definition in {"", *rows["definition"]}
        and entry.id in {"", *rows["id"]}
        and set(entry.synonyms) <= {name for names in rows["synonyms"] for name in names}
    )


def check_added_terms(path: Path, glossary: pd.DataFrame | None = None) -> None:
    """Refuse to replace a model whose added terms the new content, with `glossary`, lacks."""
    entries = _read_added_entries(path)
    lost = [entry.word for entry in entries if glossary is None or not _has_entry(glossary, entry)]
    if terms := list(dict.fromkeys(lost)):
        named = ", ".join(map(repr, terms[:_MAX_NAMED_TERMS]))
        if len(terms) > _MAX_NAMED_TERMS:
            named += f" and {len(terms) - _MAX_NAMED_TERMS:,} more"
        raise InputError(
            f"Replacing {path} would erase terms that were added to it: {named}. Put them in the "
            "glossary with the same definition, synonyms and id, choose another output, or erase "
            "them with --force (overwrite=True in Python)."
        )


@contextmanager
def writing(
    path: PathLike,
    provenance: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    companions: Sequence[Path] = (),
) -> Iterator[Path]:
    """Check an output, let the block write it, and record it as ours."""
    path = check_output(path, (), overwrite, companions)
    if not overwrite:
        check_added_terms(path)
    yield path
    if path.is_dir() or not _is_store(path):
        written = {file.name: file_digest(file) for file in (path, *companions)}
        _write_record({**(provenance or {}), "written": written}, _beside(path))


def write_table(
    frame: pd.DataFrame, path: PathLike, provenance: Any = None, overwrite: bool = False
) -> None:
    with writing(path, provenance, overwrite) as checked:
        files.write_table(frame, checked)


class OwnedFolder:
    """A folder of outputs that may also hold the user's files, which are never touched."""

    def __init__(self, folder: PathLike, overwrite: bool = False, lock: Any = None) -> None:
        """`lock` guards the manifest of a folder that several programs write to at once."""
        self.folder, self.overwrite = Path(folder).expanduser(), overwrite
        self._lock = lock or nullcontext()

    def _written(self) -> dict[str, str]:
        return _read_record(self.folder / MANIFEST).get("written", {})

    def _save(self, written: dict[str, str]) -> None:
        _write_record({"written": dict(sorted(written.items()))}, self.folder / MANIFEST)

    def owns(self, name: PathLike) -> bool:
        file, expected = self.folder / name, self._written().get(Path(name).as_posix())
        return expected is not None and file.is_file() and expected == file_digest(file)

    def check(self, names: Iterable[str]) -> None:
        """Refuse if writing any of these would replace a file of the user's."""
        for name in names:
            file = self.folder / name
            if file.is_dir() or file.exists() and not (self.overwrite or self.owns(name)):
                raise _refusal(file)
            _check_writable(file)

    def write(self, name: str, text: str) -> None:
        self.check([name])
        write_text(text, self.folder / name)
        self.adopt([name])

    def adopt(self, names: Iterable[str]) -> None:
        """Count these files as ours, as they now are."""
        with self._lock:
            self._save(self._written() | {name: file_digest(self.folder / name) for name in names})

    def discard(self, name: str) -> None:
        """Delete the file, if it is ours."""
        if self.owns(name):
            (self.folder / name).unlink()
            with self._lock:
                self._save({key: value for key, value in self._written().items() if key != name})
