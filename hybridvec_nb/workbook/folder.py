"""Which files in a run's folder are ours to replace."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from hybridvec_nb.errors import InputError
from hybridvec_nb.outputs import MANIFEST, OwnedFolder, check_output
from hybridvec_nb.workbook.results import NOTEBOOKS, Results


def _page(file: Path) -> str:
    """The text of one of our pages, or nothing."""
    text = file.read_bytes().decode(errors="replace") if file.is_file() else ""
    return text if '<a class="brand" href="index.html">Hybrid<span>Vec' in text else ""


def _first_release_files(folder: Path) -> Iterator[str]:
    """It kept no manifest, so its files are known by the pages and records that name them."""
    for record in Results(folder).records().values():
        if record["version"] == 1:
            yield from (f"tables/{name}.csv" for name in record["tables"])
    if index := _page(folder / "index.html"):
        yield from ("index.html", "results.csv")
        yield from re.findall(r'"(assets/[\w.]+)"', index)
        yield from (f"tables/{name}" for name in re.findall(r'"tables/[^"]+">([^</]+)<', index))
    for name, _, _ in NOTEBOOKS.values():
        if _page(folder / f"{name}.html"):
            yield from (f"{name}.html", f"{name}.ipynb")


def owned(folder: Path, overwrite: bool = False) -> OwnedFolder:
    files = OwnedFolder(folder, overwrite, FileLock(folder / "results" / ".manifest.lock"))
    if not (folder / MANIFEST).exists() and (
        known := [name for name in _first_release_files(folder) if (folder / name).is_file()]
    ):
        files.adopt(known)
    return files


def check_record(files: OwnedFolder, number: str) -> None:
    """A record is known as ours by its content, and has no place in the manifest."""
    results = Results(files.folder)
    if number not in results.records():
        files.check([results.record_file(number).relative_to(files.folder).as_posix()])


def _check_notebook(files: OwnedFolder, number: str, source: Path) -> None:
    """Tables and results are checked again as they are written: a cell may compute a name."""
    target, code = files.folder / source.name, source.read_text(encoding="utf-8")
    if target.exists() and target.samefile(source):
        raise InputError(
            f"{files.folder} holds the notebooks themselves, which their executed copies would "
            "replace. Choose another --out."
        )
    check_record(files, number)

    def named(pattern: str) -> list[Path]:
        found = files.folder.glob(pattern)
        return [file for file in found if re.search(rf"[\"']{re.escape(file.stem)}\\?[\"']", code)]

    files.check([source.name, *(f"tables/{file.name}" for file in named("tables/*.csv"))])
    for file in named(f"results/{number}/*.hv"):
        check_output(file, overwrite=files.overwrite)


@contextmanager
def reserved(
    folder: Path, sources: dict[str, Path], pages: Iterable[str], overwrite: bool
) -> Iterator[None]:
    """Hold a folder for a run of these notebooks, or refuse before any work is done."""
    files = owned(folder, overwrite)
    for number, source in sources.items():
        _check_notebook(files, number, source)
    files.check(pages)
    (folder / "results").mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / "results" / ".hybridvec.lock", timeout=0):
            yield
    except Timeout:
        raise InputError(
            f"Another run is writing to {folder}. Wait for it, or choose another --out."
        ) from None


def check_not_in_run(output: Path) -> None:
    """Refuse an output among the files of any run, even by force."""
    file = output.resolve()
    for home in file.parents[:3]:
        name = file.relative_to(home)
        if (name.parts[0] == "results" or OwnedFolder(home).owns(name)) and Results(home).records():
            raise InputError(f"{output} is among a run's own files. Export to another place.")
