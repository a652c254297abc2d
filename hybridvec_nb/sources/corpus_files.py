"""The files behind paths, folders and globs."""

import glob
import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from hybridvec_nb import outputs
from hybridvec_nb.errors import InputError
from hybridvec_nb.files import PathLike

Inputs = PathLike | Iterable[PathLike]


def _files_under(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    visible = (path / name for name in glob.glob("**", root_dir=path, recursive=True))
    return sorted(file for file in visible if file.is_file())


def find_files(inputs: Inputs) -> tuple[dict[Path, bool], Counter[str]]:
    """Each file once, with whether the user named it; and a count of what was left out."""
    spellings: dict[Path, Path] = {}
    named, ours = set[Path](), set[Path]()
    for given in [inputs] if isinstance(inputs, str | os.PathLike) else inputs:
        pattern = os.path.expanduser(given)
        exists = os.path.exists(pattern)
        matches = [pattern] if exists else sorted(glob.glob(pattern, recursive=True))
        files = [file for match in map(Path, matches) for file in _files_under(match)]
        if exists and not os.path.isdir(pattern):
            named.add(files[0].resolve())
        else:
            ours.update(filter(outputs.is_ours, files))
            files = [file for file in files if file not in ours]
        if not files:
            problem = "holds no files of yours" if matches else "matches no file or folder"
            raise InputError(f"{given} {problem}. Give a file, a folder of files or a glob.")
        spellings.update((file.resolve(), file) for file in files)
    if not spellings:
        raise InputError("No input was given. Give a file, a folder of files or a glob.")
    found = {file: real in named for real, file in spellings.items()}
    return found, Counter({"files that HybridVec wrote": len(ours)})
