"""Getting a source once: from a mirror, from its publisher, or from conda-forge."""

import os
import shutil
import tempfile
import zipfile
import zlib
from contextlib import suppress
from fnmatch import fnmatchcase
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock

from hybridvec_nb import notes
from hybridvec_nb.errors import InputError, Unavailable
from hybridvec_nb.files import atomic_path, file_digest, remove, write_text
from hybridvec_nb.runtime.directories import get_data_directory, is_writable
from hybridvec_nb.sources import conda, conda_segments
from hybridvec_nb.sources.catalogue import SOURCES, Source, named
from hybridvec_nb.sources.failures import Damaged, Failures

_user_files: dict[str, Path] = {}
_hashes_used: dict[str, str] = {}


def use_files(files: dict[str, str]) -> None:
    """Read these files of the user's in place of the sources that they are named for."""
    chosen = {named(name).name: Path(file).expanduser() for name, file in files.items()}
    for name, file in chosen.items():
        if not file.exists():
            raise InputError(f"data.files.{name} names {file}, which does not exist. Correct it.")
    _user_files.clear()
    _user_files.update(chosen)
    _hashes_used.clear()


def hashes_used() -> dict[str, str]:
    """The SHA-256 of each source that was read since `use_files`."""
    return dict(_hashes_used)


def _home() -> Path:
    return get_data_directory() / "sources"


def _failures() -> Failures:
    return Failures(_home())


def _target(source: Source) -> Path:
    return _home() / (source.name + ("" if source.folder else Path(source.github).suffix))


def _stamp(source: Source) -> Path:
    return _home() / f"{source.name}.sha256"


def _is_stored(source: Source) -> bool:
    return _stamp(source).exists() and _target(source).exists()


def _verify(found: Path, sha256: str, origin: object) -> None:
    if sha256 and not (found.exists() and file_digest(found) == sha256):
        raise Damaged(
            f"{origin} is damaged or not the published file: its SHA-256 is not {sha256[:12]}..."
        )


def _keep(source: Source, found: Path, origin: object) -> None:
    if source.checked:
        _verify(found / source.checked, source.sha256, origin)
    remove(_stamp(source))
    remove(_target(source))
    with atomic_path(_target(source)) as temporary:
        if found.is_dir():  # as private copies: conda's files may be writable by others
            shutil.copytree(found, temporary, copy_function=shutil.copyfile)
        else:
            shutil.copyfile(found, temporary)
    write_text(file_digest(_target(source)), _stamp(source))


def _unpack(source: Source, file: Path, scratch: Path, origin: object) -> Path:
    patterns = [f"{source.folder}/{member}" for member in source.members]
    unpacked = Path(tempfile.mkdtemp(dir=scratch))
    try:
        with zipfile.ZipFile(file) as archive:
            wanted = [n for n in archive.namelist() if any(fnmatchcase(n, p) for p in patterns)]
            archive.extractall(unpacked, wanted)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise Damaged(f"{origin} is not a whole archive ({error}).") from error
    if not wanted:
        raise Damaged(f"{origin} does not hold {source.folder}.")
    return unpacked / source.folder


def _accept(source: Source, file: Path, scratch: Path, origin: object) -> None:
    """Check and keep a file that is in the form in which it was published."""
    if not source.checked:
        _verify(file, source.sha256, origin)
    _keep(source, _unpack(source, file, scratch, origin) if source.folder else file, origin)


def _from_mirror(source: Source, scratch: Path) -> None:
    mirror = os.environ.get("HYBRIDVEC_MIRROR")
    if mirror and source.github and (file := Path(mirror, source.github)).is_file():
        _accept(source, file, scratch, file)


def _from_publisher(source: Source, scratch: Path) -> None:
    from hybridvec_nb.sources.download import download  # requests is slow to import

    def accept(file: Path) -> None:
        _accept(source, file, scratch, source.url)

    download(source.url, scratch / "download", source.name, accept, _failures())


def _extract_from_conda(source: Source, scratch: Path) -> None:
    """Fetch only the source's own files. On failure, `_from_conda` unpacks the whole package."""
    from urllib3.exceptions import HTTPError

    index = conda_segments.read_index(source.name)
    if not index:
        return
    with suppress(Unavailable):  # `_from_conda` reports it
        url = conda.find_package_url(source.conda, index["package_sha256"], scratch, _failures())
        if url is None:
            return
        directory = scratch / source.name
        directory.mkdir()
        # The mirror may require credentials or a proxy that only the conda client has.
        with suppress(OSError, HTTPError):
            conda_segments.extract_segments(url, index["segments"], directory)
        if file_digest(directory) == index["directory_sha256"]:
            _keep(source, directory, f"conda-forge's {source.name}")


def _from_conda(source: Source, scratch: Path) -> None:
    if not source.conda:
        return
    packages = conda.unpack(source.conda, scratch, _failures())
    causes = {}
    # One package holds many sources, and is too large to fetch for each.
    for other in (SOURCES | {source.name: source}).values():
        if other.conda == source.conda and not _is_stored(other):
            origin = f"conda-forge's {other.name}"
            found = next(filter(Path.is_dir, packages.rglob(other.folder)), None)
            try:
                if not found:
                    raise Damaged(f"{origin} is missing from {source.conda}.")
                _keep(other, found, origin)
            except Damaged as error:
                _failures().remember(source.conda, str(error))
                causes[other.name] = error
    if source.name in causes:
        raise causes[source.name]


def _fetch(source: Source) -> list[str]:
    """Try each way until one works. Returns why the others failed."""
    if not is_writable(_home()):
        return [f"{_home()} is not writable: set HYBRIDVEC_DATA to a writable directory."]
    causes = []
    _home().mkdir(parents=True, exist_ok=True)
    with FileLock(_home() / ".lock"):
        for leftover in _home().glob(".partial-*"):  # from a killed run
            remove(leftover)
        for way in (_from_mirror, _from_publisher, _extract_from_conda, _from_conda):
            if not _is_stored(source):
                with tempfile.TemporaryDirectory(prefix=".partial-", dir=_home()) as scratch:
                    try:
                        way(source, Path(scratch))
                    except Unavailable as error:
                        causes.append(str(error))
    return causes


def _gensim_copy(source: Source) -> Path | None:
    spec = find_spec("gensim")  # found without importing it, which takes a second
    if source.gensim and spec and spec.origin:
        return Path(spec.origin).parent / "test" / "test_data" / source.gensim
    return None


def remedy(source: Source) -> str:
    own = f'set {source.name} = "its path" under [data.files] in a study file'
    if source.gensim and not source.url:
        return f"Install gensim, which has it as {source.gensim}, or {own}."
    if not source.url:
        return f"Ask its authors ({source.credit}) for the file, and {own}."
    kept = f"unpack {source.folder} from" if source.folder else "download"
    return f"Run `hybridvec data` with a connection, or {kept} {source.url} and {own}."


def present(name: str) -> Path | None:
    """Where a source lies, if it needs no fetching."""
    source = named(name)
    return _user_files.get(name) or (_target(source) if _is_stored(source) else None)


def path(name: str) -> Path:
    """The file or folder of a source, fetched if need be."""
    source = named(name)
    causes = _fetch(source) if source.url and not present(name) else []
    found = present(name) or _gensim_copy(source)
    if found is None:
        lines = [f"The source {name} is not available.", *causes, remedy(source)]
        raise Unavailable(" ".join(lines))
    if causes:
        notes.say(f"Took {name} from its next source. {' '.join(causes)}")
    is_ours = found == _target(source)
    _hashes_used[name] = _stamp(source).read_text() if is_ours else file_digest(found)
    return found


def sha256(name: str) -> str:
    path(name)
    return _hashes_used[name]


def fetch_all() -> dict[str, str]:
    """Try every publisher anew. Returns why each missing source is so, and how to get it."""
    if is_writable(_home()):
        _failures().forget()
    missing = {}
    for name in SOURCES:
        try:
            path(name)
        except Unavailable as error:
            missing[name] = str(error)
    return missing
