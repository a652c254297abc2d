"""Hashes of the package's source files that ignore comments, docstrings and formatting."""

import functools
import hashlib
import json
import sys
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from hybridvec_nb.errors import InputError
from hybridvec_nb.files import write_text
from hybridvec_nb.runtime.directories import get_data_directory
from hybridvec_nb.runtime.syntax_tree import DATA_SUFFIXES, normalise_source

PACKAGE_DIRECTORY = Path(__file__).parents[1]
# These modules store or report results and never compute them, so they are not hashed.
_UNHASHED_MODULES = (
    "cache",
    "errors",
    "fingerprint",
    "notes",
    "outputs",
    "progress",
    "runtime",
    "store",
    "threads",
)
# Vectors and Graph import their file formats, which are no part of a method's code.
_CORE_TYPE_FILES = ("core/vectors.py", "core/graph.py")


class _FileSummary(NamedTuple):
    source_sha256: str
    code_sha256: str
    imports: list[str]
    data_file_names: list[str]


def _hash_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _summarise_source(source: bytes, suffix: str) -> tuple[str, list[str], list[str]]:
    if suffix == ".py":
        return normalise_source(source)
    if suffix == ".toml":
        return repr(tomllib.loads(source.decode())), [], []
    if suffix == ".yaml":
        import yaml

        return repr(yaml.safe_load(source)), [], []
    return source.decode(), [], []


class _SummaryIndex:
    """Each file's summary, kept on disk, as parsing the package takes 0.4 seconds.

    A summary is reused only for identical source, so an outdated index costs time alone.
    """

    def __init__(self) -> None:
        self._path = get_data_directory() / "source-hashes.json"
        hasher_files = (Path(__file__), Path(__file__).with_name("syntax_tree.py"))
        hasher_source = "".join(file.read_text(encoding="utf-8") for file in hasher_files)
        self._version = _hash_text(sys.version + hasher_source)
        self._summaries: dict[str, _FileSummary] = {}
        self._is_modified = False
        with suppress(OSError, ValueError, LookupError, TypeError):
            stored = json.loads(self._path.read_bytes())[self._version]
            self._summaries = {name: _FileSummary(*stored[name]) for name in stored}

    def summarise_file(self, file: Path) -> _FileSummary:
        name = "/".join(file.parts[len(PACKAGE_DIRECTORY.parts) :])
        source = file.read_bytes()
        source_sha256 = hashlib.sha256(source).hexdigest()
        summary = self._summaries.get(name)
        if summary is None or summary.source_sha256 != source_sha256:
            code, imports, data_file_names = _summarise_source(source, file.suffix)
            summary = _FileSummary(source_sha256, _hash_text(code), imports, data_file_names)
            self._summaries[name] = summary
            self._is_modified = True
        return summary

    def save_changes(self) -> None:
        if self._is_modified:
            self._is_modified = False
            with suppress(InputError, OSError):  # the data directory may be read-only
                write_text(json.dumps({self._version: self._summaries.copy()}), self._path)


_get_summary_index = functools.cache(_SummaryIndex)


def _find_source_file(module: str) -> Path | None:
    top_level, *submodules = module.split(".")
    if top_level != PACKAGE_DIRECTORY.name:
        return None
    base = PACKAGE_DIRECTORY.joinpath(*submodules)
    candidates = (base / "__init__.py", base.with_suffix(".py"))
    return next((file for file in candidates if file.is_file()), None)


@functools.cache
def _resolve_import(imported_name: str) -> Path | None:
    """The file that an entry of `NormalisedSource.imports` names, if that file is hashed."""
    module, _, _ = imported_name.partition(":")
    file = _find_source_file(imported_name.replace(":", ".")) or _find_source_file(module)
    if file is None:
        return None
    top_level = file.parts[len(PACKAGE_DIRECTORY.parts)].removesuffix(".py")
    return None if top_level in _UNHASHED_MODULES else file


@functools.cache
def _list_data_files() -> list[Path]:
    # A wheel also holds `data/` and `notebooks/`, which are not Python packages.
    return [
        directory / name
        for directory, _, names in PACKAGE_DIRECTORY.walk()
        if "__init__.py" in names
        for name in names
        if name.endswith(DATA_SUFFIXES)
    ]


@functools.cache
def _hash_file(file: Path, modified_ns: int) -> tuple[str, set[Path]]:
    """The hash of a file's code, and the files that it needs."""
    summary = _get_summary_index().summarise_file(file)
    dependencies = set(filter(None, map(_resolve_import, summary.imports)))
    dependencies.update(path for path in _list_data_files() if path.name in summary.data_file_names)
    if file.as_posix().endswith(_CORE_TYPE_FILES):
        dependencies = {path for path in dependencies if path.parent == file.parent}
    return summary.code_sha256, dependencies


def hash_module(module: str) -> str | None:
    """Hash one of the package's modules with every module and data file that it needs.

    Returns None if the package has no module of that name.
    """
    root_file = _find_source_file(module)
    if root_file is None:
        return None
    hashes: dict[Path, str] = {}
    pending = {root_file}
    while pending:
        file = pending.pop()
        hashes[file], dependencies = _hash_file(file, file.stat().st_mtime_ns)
        pending |= dependencies.difference(hashes)
    _get_summary_index().save_changes()
    return _hash_text("".join(sorted(hashes.values())))
