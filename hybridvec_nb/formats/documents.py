"""The document formats of a corpus, each read whole and reduced to paragraphs."""

import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

from hybridvec_nb.errors import InputError, blaming
from hybridvec_nb.files import open_binary
from hybridvec_nb.formats import limits
from hybridvec_nb.formats.decoding import text_stream
from hybridvec_nb.formats.documents_html import read_html
from hybridvec_nb.formats.documents_markdown import read_markdown, read_rst
from hybridvec_nb.formats.documents_pdf import measure_streams, read_pdf
from hybridvec_nb.formats.documents_word import read_word
from hybridvec_nb.formats.documents_xml import read_xml


class DocumentFormat(NamedTuple):
    """`read_paragraphs` takes text, or a file if `is_binary`, and a counter of skipped items."""

    description: str
    read_paragraphs: Callable[[Any, Counter[str]], Iterator[str]]
    is_binary: bool = False


_HTML = DocumentFormat("HTML file", read_html)
_XML = DocumentFormat("XML file", read_xml)
_WORD = DocumentFormat("Word file", read_word, is_binary=True)
_PDF = DocumentFormat("PDF file", read_pdf, is_binary=True)
FORMATS = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), _HTML),
    **dict.fromkeys((".md", ".markdown"), DocumentFormat("Markdown file", read_markdown)),
    **dict.fromkeys((".xml", ".nxml"), _XML),
    ".rst": DocumentFormat("reST file", read_rst),
    ".docx": _WORD,
    ".pdf": _PDF,
}


def _find_declared_encoding(page: bytes) -> str | None:
    """What a web page says of itself, unless it is what decoding tries anyway."""
    from bs4.dammit import EncodingDetector

    name = EncodingDetector.find_declared_encoding(page, is_html=True) or ""
    return None if re.fullmatch(r"|utf.*|.*ascii|iso-8859-1|latin-?1", name) else name


def _check_document_size(byte_count: int, name: object) -> None:
    """Raise `InputError` if the document `name` is over the limit, at `byte_count` unpacked."""
    if byte_count > limits.MAX_BYTES:
        raise InputError(
            f"{name} is over this format's limit of {limits.MAX_BYTES / 2**20:,.0f} MB unpacked. "
            "Split it, or save it as text or CSV."
        )


def _load_document(path: Path, document_format: DocumentFormat) -> IO[bytes]:
    with open_binary(path) as file:
        # Seeking is immediate in a plain file, and needs no memory in a compressed one.
        file.seek(limits.MAX_BYTES)
        _check_document_size(limits.MAX_BYTES + len(file.read(1)), path)
    with open_binary(path) as file:
        content = file.read()
    if document_format is _WORD:
        limits.check_unpacked_size(io.BytesIO(content), path)
    elif document_format is _PDF:
        _check_document_size(measure_streams(content, limits.MAX_BYTES), path)
    return io.BytesIO(content)


def read_document(
    path: Path,
    document_format: DocumentFormat,
    encoding: str | None,
    used_encodings: list[str],
    skipped_counts: Counter[str],
) -> list[str]:
    """Return the paragraphs of the file at `path`, each on one line.

    Appends a text format's encoding to `used_encodings`, and counts by kind in `skipped_counts`
    what is left out. Raises `InputError` if the file is damaged or over the size limit.
    """
    content: Any = _load_document(path, document_format)
    if not document_format.is_binary:
        if document_format in (_HTML, _XML):
            encoding = encoding or _find_declared_encoding(content.getvalue()[:4096])
        with text_stream(content, encoding, path, used_encodings) as stream:
            content = stream.read()
    with blaming(path, document_format.description):
        paragraphs = document_format.read_paragraphs(content, skipped_counts)
        return [paragraph.replace("\n", " ") for paragraph in paragraphs]
