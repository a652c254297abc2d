"""Text vector files: word2vec, GloVe and fastText, with or without a header."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np
from numba import njit

from hybridvec_nb.errors import BadLine, InputError
from hybridvec_nb.files import open_binary
from hybridvec_nb.formats.limits import check_size
from hybridvec_nb.progress import progress
from hybridvec_nb.threads import map_threads, thread_count

_BLOCK_BYTES = 2**22
_POWERS_OF_TEN = 10.0 ** np.arange(309)
_NUMBER = re.compile(rb"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


@njit(cache=True, nogil=True)
def _parse_plain_lines(
    text: np.ndarray, matrix: np.ndarray, spans: np.ndarray, plain: np.ndarray
) -> None:
    """Fill a row for each line of `text`, which ends in a line feed.

    `spans` gets each line's start, key end and end. `plain` says whether the line is one word
    and a full row of numbers; any other is left to the slow path.
    """
    at, one = np.uint64(0), np.uint64(1)  # unsigned, which spares the checks for wrap-around
    for row in range(len(matrix)):
        spans[row, 0] = at
        while text[at] != 32 and text[at] != 9 and text[at] != 10:
            at += one
        spans[row, 1] = at
        filled, good = 0, spans[row, 1] > spans[row, 0]
        while good:
            while text[at] == 32 or text[at] == 9 or text[at] == 13:
                at += one
            if text[at] == 10:
                break
            negative = np.uint64(text[at] == 45)
            at += negative
            first, mantissa, exponent = at, 0, 0
            while np.uint8(text[at] - 48) < 10:
                mantissa = mantissa * 10 + (int(text[at]) - 48)
                at += one
            digits = np.int64(at - first)
            if text[at] == 46:
                at += one
                first = at
                while np.uint8(text[at] - 48) < 10:
                    if mantissa < 10**17:
                        mantissa = mantissa * 10 + (int(text[at]) - 48)
                        exponent -= 1
                    at += one
                good = digits < 18 and digits + np.int64(at - first) > 0
            else:
                good = 0 < digits < 18
            if text[at] | 32 == 101:
                at += one
                sign = -1 if text[at] == 45 else 1
                at += np.uint64(text[at] == 45 or text[at] == 43)
                first, power = at, 0
                while np.uint8(text[at] - 48) < 10 and power < 1000:
                    power = power * 10 + (int(text[at]) - 48)
                    at += one
                good = good and at > first
                exponent += sign * power
            good = good and text[at] <= 32 and filled < matrix.shape[1] and abs(exponent) < 300
            if good:
                scale = _POWERS_OF_TEN[abs(exponent)]
                value = mantissa / scale if exponent < 0 else mantissa * scale
                matrix[row, filled] = value * (1.0 - 2.0 * negative)
                filled += 1
        while text[at] != 10:
            at += one
        spans[row, 2] = at
        plain[row] = good and filled == matrix.shape[1]
        at += one


def _parse_odd_line(line: bytes, row: np.ndarray, place: int) -> bytes:
    """The last fields are the vector, and all before them is the key."""
    key, *fields = line.rsplit(None, len(row))
    if len(fields) == len(row) - 1 and line[:1] in b" \t" and _NUMBER.fullmatch(key.strip()):
        key, fields = line[:1], [key.strip(), *fields]  # the key is itself a space
    numbers = [field for field in fields if _NUMBER.fullmatch(field)]
    if len(numbers) < len(row):
        shown = line[:40].decode(errors="replace")
        raise BadLine(place, f"{shown!r} has {len(numbers)} numbers where {len(row)} are needed")
    *start, last = key.split() or [key]
    decimals, expected = (len(number.partition(b".")[2]) for number in (last, fields[0]))
    like_a_value = decimals and (decimals >= expected or last.startswith((b"-", b"0.")))
    if start and _NUMBER.fullmatch(last) and like_a_value and line[len(key)] != 9:
        shown = start[0].decode(errors="replace")
        raise BadLine(place, f"{shown!r} has more than {len(row)} numbers")
    row[:] = [float(field) for field in fields]
    return key.strip() or key


def _parse_block(block: bytes, dim: int) -> tuple[list[bytes], np.ndarray, int]:
    count = block.count(b"\n")
    matrix = np.empty((count, dim), np.float32)
    spans, plain = np.empty((count, 3), np.int64), np.empty(count, bool)
    _parse_plain_lines(np.frombuffer(block, np.uint8), matrix, spans, plain)
    keys = [block[start:end] for start, end in spans[:, :2].tolist()]
    for place in np.flatnonzero(~plain).tolist():
        line = block[spans[place, 0] : spans[place, 2]]
        if line.strip():
            keys[place], plain[place] = _parse_odd_line(line, matrix[place], place), True
    words = [key for key, kept in zip(keys, plain.tolist(), strict=True) if kept]
    return words, matrix if plain.all() else matrix[plain], count


def _blocks(file: IO[bytes], first: bytes) -> Iterator[bytes]:
    block = first
    while block := block + file.readline():
        yield block if block.endswith(b"\n") else block + b"\n"
        block = file.read(_BLOCK_BYTES)


def _shape(path: Path, lines: list[bytes]) -> tuple[int | None, int]:
    """The count that the header promises, if there is a header, and the dimension."""

    def numbers_at_end(line: bytes) -> int:
        fields = line.split()[:0:-1]
        return next((n for n, f in enumerate(fields) if not _NUMBER.fullmatch(f)), len(fields))

    if not lines:
        raise InputError(f"{path} is empty. Give it one word and its numbers on each line.")
    widths = Counter(map(numbers_at_end, lines))
    if header := re.fullmatch(rb"\s*(\d+)\s+(\d+)\s*", lines[0]):
        count, dim = map(int, header.groups())
        if dim and (dim == 1 or widths[1] < len(lines) or len(lines) == 1):
            return count, dim
    dim = widths.most_common(1)[0][0]
    if dim == 0:
        raise InputError(
            f"{path}, line 1: {lines[0][:40].decode(errors='replace')!r} is not a word and its "
            "numbers. Use UTF-8 text with spaces or tabs, or the extension .bin for a binary file."
        )
    return None, dim


def read_text_vectors(path: Path, limit: int | None) -> tuple[list[bytes], np.ndarray]:
    words: list[bytes] = []
    with open_binary(path) as file:
        start = (file.read(2**18) + file.readline()).removeprefix(b"\xef\xbb\xbf")
        start = start if b"\n" in start else start.replace(b"\r", b"\n")
        promised, dim = _shape(path, [line for line in start.split(b"\n") if line.strip()][:20])
        line = 1
        if promised is not None:
            header_end = (start + b"\n").index(b"\n", len(start) - len(start.lstrip())) + 1
            line, start = 1 + start.count(b"\n", 0, header_end), start[header_end:]
        check_size(path, min(promised or 0, limit or promised or 0), dim)
        matrix = np.empty((0, dim), np.float32)
        parse, threads = partial(_parse_block, dim=dim), min(8, thread_count())
        with progress(total=limit or promised, desc=f"Reading {path.name}", unit="word") as bar:
            try:
                for keys, rows, lines in map_threads(parse, _blocks(file, start), threads):
                    check_size(path, len(words) + len(keys), dim)
                    # Growing in place never holds two copies of the matrix.
                    matrix.resize((len(words) + len(keys), dim), refcheck=False)
                    matrix[len(words) :] = rows
                    words += keys
                    line += lines
                    bar.update(len(keys))
                    if limit is not None and len(words) >= limit:
                        break
            except BadLine as error:
                raise InputError(
                    f"{path}, line {line + error.args[0]}: {error.args[1]}. "
                    "Correct the line, or fetch the file again if it was cut short."
                ) from None
    if promised not in (None, len(words)) and (limit is None or len(words) < limit):
        raise InputError(
            f"{path}, line 1: the header promises {promised:,} words, and the file holds "
            f"{len(words):,}. Fetch it again if it was cut short, or else correct the header."
        )
    return words[:limit], matrix[:limit]
