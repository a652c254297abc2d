"""Bytes to text."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from hybridvec_nb import notes
from hybridvec_nb.errors import InputError
from hybridvec_nb.files import PathLike, open_binary

_SAMPLE_BYTES = 2**23
_REMEDY = (
    "Save it as UTF-8, or name its encoding with --encoding "
    "(in Python, `encoding=` of `build` or of a reader such as `sources.read_glossary`)."
)
_SKIPPING_THE_MARK = {"utf-8": "utf-8-sig"} | {
    f"utf-{bits}-{order}": f"utf-{bits}" for bits in (16, 32) for order in ("le", "be")
}


def _codec(name: str) -> str:
    try:
        "".encode(name)  # unlike a look-up, this refuses codecs that are not for text
    except LookupError:
        raise InputError(f"{name!r} is no encoding. Name one such as utf-8 or cp1250.") from None
    return codecs.lookup(name).name


def decode(data: bytes, encoding: str | None = None, name: object = "The text") -> tuple[str, str]:
    """The text, and its encoding: a byte-order mark's, or UTF-8, or else `encoding` or cp1252."""
    if not encoding:  # bs4 imports lxml, which a short command on a UTF-8 file need not wait for
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig"), "utf-8"
    from bs4 import UnicodeDammit

    other = _codec(encoding or "cp1252")
    if not data.strip(codecs.BOM_UTF8 + codecs.BOM_LE):  # the library takes this for a failure
        return "", "utf-8"
    tried = [other] if encoding and data.isascii() else ["utf-8", other]
    found = UnicodeDammit(data, user_encodings=tried)
    used = found.original_encoding or tried[0]
    if used not in (*tried, found.detector.sniffed_encoding) or (
        found.contains_replacement_characters
    ):
        raise InputError(f"{name} is not {' or '.join(dict.fromkeys(tried))} text. {_REMEDY}")
    return found.unicode_markup or "", _codec(used)


@contextmanager
def text_stream(
    file: IO[bytes], encoding: str | None, name: object, used: list[str] | None = None
) -> Iterator[IO[str]]:
    """Stream an open file as text, and add its encoding to `used`."""
    sample = file.read(_SAMPLE_BYTES)
    if len(sample) == _SAMPLE_BYTES:  # it may end inside a character
        sample = sample[:4096] if b"\0" in sample[:4096] else sample + file.readline(2**20)
    codec = decode(sample, encoding, name)[1]
    if codec == "cp1252" and not encoding:
        notes.say(f"{name} is not UTF-8: taking cp1252, as no `encoding` is given.", warning=True)
    if codec == "utf-8" or sample.startswith((codecs.BOM_LE, codecs.BOM_BE, codecs.BOM_UTF32_BE)):
        codec = _SKIPPING_THE_MARK.get(codec, codec)
    if used is not None:
        used.append(codec.removesuffix("-sig"))
    file.seek(0)
    try:
        yield io.TextIOWrapper(file, codec)
    except UnicodeError as error:
        raise InputError(f"{name} is not {codec} throughout. {_REMEDY}") from error


@contextmanager
def open_text(
    path: PathLike, encoding: str | None = None, used: list[str] | None = None
) -> Iterator[IO[str]]:
    with open_binary(path) as file, text_stream(file, encoding, path, used) as stream:
        yield stream


def read_text(path: PathLike, encoding: str | None = None, used: list[str] | None = None) -> str:
    with open_text(path, encoding, used) as stream:
        return stream.read()
