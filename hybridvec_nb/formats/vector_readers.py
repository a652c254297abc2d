"""Reading vectors in the format that a file's extension names."""

import re
import zipfile
from pathlib import Path

import numpy as np

from hybridvec_nb import notes
from hybridvec_nb.errors import InputError
from hybridvec_nb.files import PathLike, existing_file, format_suffix, open_binary
from hybridvec_nb.formats.decoding import decode
from hybridvec_nb.formats.limits import check_size
from hybridvec_nb.formats.spacy_vectors import read_folder

_PICKLES = (".kv", ".model", ".pkl", ".pickle", ".pt", ".pth", ".joblib")


def _read_binary(path: Path, limit: int | None) -> tuple[list[bytes], np.ndarray]:
    with open_binary(path) as file:
        header = re.fullmatch(rb"(\d+) (\d+)\s*", file.readline(64))
        if not header:
            raise InputError(
                f"{path} does not start as a binary word2vec file does. "
                "For a fastText model, use its .vec file."
            )
        promised, dim = map(int, header.groups())
        count = min(promised, limit or promised)
        check_size(path, count, dim)
        words, matrix = list[bytes](), np.empty((count, dim), np.float32)
        buffer, at = b"", 0
        while len(words) < count:
            space = buffer.find(b" ", at)
            if space < 0 or space + 1 + 4 * dim > len(buffer):
                if not (more := file.read(2**22)):
                    raise InputError(
                        f"{path} ends after {len(words):,} of {promised:,} words. Fetch it again."
                    )
                buffer, at = buffer[at:] + more, 0
                continue
            matrix[len(words)] = np.frombuffer(buffer, "<f4", dim, space + 1)
            words.append(buffer[at:space].lstrip(b"\n"))
            at = space + 1 + 4 * dim
        if count == promised and (buffer[at:] + file.read(64)).strip():
            raise InputError(
                f"{path} holds more than its header says. If it is text, name it .txt."
            )
    return words, matrix


def _read_npz(path: Path, limit: int | None) -> tuple[list[str], np.ndarray]:
    try:
        with np.load(path, allow_pickle=False) as arrays:
            return arrays["words"][:limit].astype(str).tolist(), arrays["matrix"][:limit]
    except (ValueError, KeyError, EOFError, TypeError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path} has no plain arrays `words` and `matrix`. Save it again with those."
        ) from error


def _without_repeats(words: list[str], matrix: np.ndarray) -> tuple[list[str], np.ndarray]:
    """A repeated word keeps its first vector. Rows move in place, as the matrix may be huge."""
    first = dict(zip(reversed(words), range(len(words) - 1, -1, -1), strict=True))
    if len(first) == len(words):
        return words, matrix
    kept = np.sort(np.fromiter(first.values(), np.int64))
    for start in range(0, len(kept), 4096):
        rows = kept[start : start + 4096]
        matrix[start : start + len(rows)] = matrix[rows]
    return [words[row] for row in kept.tolist()], matrix[: len(kept)]


def _decoded(keys: list[bytes], encoding: str | None, path: Path) -> list[str]:
    # The original tool cuts long words in the middle of a character, so one bad key is no sign
    # of another encoding.
    joined = b"\n".join(keys)
    text = decode(joined, encoding, path)[0] if encoding else joined.decode(errors="replace")
    return text.split("\n") if keys else []


def read_vectors(
    path: PathLike, limit: int | None = None, encoding: str | None = None
) -> tuple[list[str], np.ndarray]:
    path = Path(path).expanduser()
    suffix = format_suffix(path)
    if path.is_dir():
        words, matrix = read_folder(path)
        words, matrix = words[:limit], matrix[:limit]
    elif suffix in _PICKLES:
        raise InputError(
            f"{path} is a pickle, and opening one can run code. If you trust it, load it yourself "
            "and pass the object, or save it with gensim's save_word2vec_format."
        )
    elif suffix == ".npz":
        words, matrix = _read_npz(existing_file(path), limit)
    elif suffix == ".bin":
        keys, matrix = _read_binary(path, limit)
        words = _decoded(keys, encoding, path)
    else:
        from hybridvec_nb.formats.vector_text import read_text_vectors  # Numba is slow to import

        keys, matrix = read_text_vectors(path, limit)
        words = _decoded(keys, encoding, path)
    if not words:
        raise InputError(f"{path} holds no vectors. Check the file.")
    kept, matrix = _without_repeats(words, matrix)
    found = f"{notes.counted(len(kept), 'word')} x {matrix.shape[-1]}"
    notes.read(path, found, {"repeats of a key": len(words) - len(kept)})
    if bad := sum("\ufffd" in word for word in words):
        notes.say(
            f"{path}: {notes.counted(bad, 'key')} with bytes that are not UTF-8, kept with "
            "\ufffd in their place. If the file has another encoding, name it (`encoding=`).",
            warning=True,
        )
    return kept, matrix
