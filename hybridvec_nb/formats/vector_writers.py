"""Writing vectors in the format that a file's extension names."""

import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from hybridvec_nb.errors import InputError
from hybridvec_nb.files import (
    PathLike,
    atomic_path,
    create_binary,
    format_suffix,
    is_compressed,
    write_text,
)
from hybridvec_nb.outputs import check_added_terms, check_output
from hybridvec_nb.progress import progress
from hybridvec_nb.threads import map_threads

_BLOCK_ROWS = 2048
_BREAKS = re.compile(r"[ \t\n\r\v\f]")


def _unspaced(words: list[str]) -> list[str]:
    """Spaces become underscores, or no-break spaces where that key is taken, so none is lost."""
    taken, keys = set(words), []
    for word in words:
        key = _BREAKS.sub("_", word) or "_"
        if key != word:
            key = _BREAKS.sub("\u00a0", word) if key in taken else key
            while key in taken or not key:
                key += "_"
            taken.add(key)
        keys.append(key)
    return keys


def _number_lines(matrix: np.ndarray, separator: str) -> Iterator[bytes]:
    """Each row in the fewest digits that read back as the same float32."""
    import pyarrow as pa
    import pyarrow.compute as pc

    def format_block(start: int) -> list[bytes]:
        block = matrix[start : start + _BLOCK_ROWS]
        numbers = pc.cast(pa.array(block.ravel()), pa.string())
        offsets = np.arange(len(block) + 1, dtype=np.int32) * block.shape[1]
        lines = pc.binary_join(pa.ListArray.from_arrays(offsets, numbers), separator)
        return lines.cast(pa.binary()).to_pylist()

    starts = progress(range(0, len(matrix), _BLOCK_ROWS), desc="Writing vectors", unit="block")
    for lines in map_threads(format_block, starts):
        yield from lines


def _write_word2vec(words: list[str], matrix: np.ndarray, path: Path) -> None:
    binary = format_suffix(path) == ".bin"
    rows = map(np.ndarray.tobytes, matrix) if binary else _number_lines(matrix, " ")
    with create_binary(path) as file:
        file.write(f"{len(words)} {matrix.shape[1]}\n".encode())
        for key, row in zip(_unspaced(words), rows, strict=True):
            file.write(b"%s %s\n" % (key.encode(), row))


def _write_projector(words: list[str], matrix: np.ndarray, path: Path) -> None:
    """Bare numbers, and the words in NAME.metadata.tsv."""
    with create_binary(path) as file:
        for line in _number_lines(matrix, "\t"):
            file.write(line + b"\n")
        # The projector skips a blank line, which would shift every later label.
        labels = (" ".join(word.split()) or "_" for word in words)
        write_text("".join(f"{label}\n" for label in labels), *companions(path))


def _write_npz(words: list[str], matrix: np.ndarray, path: Path) -> None:
    # Not np.savez, which leaves its archive open when the disk is full.
    with atomic_path(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        for name, array in (("words", np.array(words)), ("matrix", matrix)):
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array)


def _write_spacy(words: list[str], matrix: np.ndarray, path: Path) -> None:
    import spacy

    nlp = spacy.blank("xx")
    keys = [nlp.vocab.strings.add(word) for word in words]
    nlp.vocab.vectors = spacy.vectors.Vectors(data=matrix, keys=keys, name="hybridvec")
    nlp.config["initialize"]["vectors"] = None
    with atomic_path(path) as temporary:
        nlp.to_disk(temporary)


_WRITERS: dict[str, Callable[[list[str], np.ndarray, Path], None]] = {
    ".txt": _write_word2vec,
    ".vec": _write_word2vec,
    ".bin": _write_word2vec,
    ".npz": _write_npz,
    ".tsv": _write_projector,
    ".spacy": _write_spacy,
}


def companions(path: PathLike) -> list[Path]:
    """The files that are written with `path`."""
    is_projector = format_suffix(path) == ".tsv"
    return [Path(path).expanduser().with_suffix(".metadata.tsv")] if is_projector else []


def check_vector_output(
    path: PathLike, inputs: Iterable[PathLike] = (), overwrite: bool = False, glossary: Any = None
) -> Path:
    """Refuse a `path` that can't or must not get a table, or a model with `glossary`."""
    suffix, known = format_suffix(path), [*_WRITERS, ".hv"]
    if suffix not in known or is_compressed(path) and suffix not in known[:3]:
        raise InputError(
            f"{path}: the extension picks the format. Use one of {', '.join(known)}; "
            "the first three may be followed by .gz, .bz2, .xz or .zip."
        )
    path = check_output(path, inputs, overwrite, companions(path))
    if not overwrite:
        check_added_terms(path, glossary)
    return path


def write_vectors(words: list[str], matrix: np.ndarray, path: Path) -> None:
    _WRITERS[format_suffix(path)](words, matrix, path)
