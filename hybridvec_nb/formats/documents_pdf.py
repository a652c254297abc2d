"""The text of a PDF file, as paragraphs."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import IO

import regex

from hybridvec_nb.formats.documents_plain import joined

# PDFium puts one of these in the place of a hyphen at the end of a line.
_HYPHEN_MARK = re.compile("[\x02\ufffe](?:\r\n)?")
_BREAK = "\ufffe"
_COMPOUND = regex.compile(r"\w+(?:[-\ufffe]\w+)*")
# Model-written: words that English joins with a hyphen, and that seldom are a mere syllable.
_FIRST_ELEMENTS = {
    *("cross", "first", "five", "four", "full", "half", "high", "large", "long", "low", "non"),
    *("one", "open", "quasi", "real", "second", "self", "short", "single", "small", "third"),
    *("three", "two", "well"),
}
_LAST_ELEMENTS = {
    *("associated", "based", "bearing", "class", "controlled", "cooled", "dependent"),
    *("dimensional", "driven", "free", "friendly", "grade", "induced", "level", "like", "made"),
    *("mediated", "mounted", "oriented", "owned", "party", "powered", "related", "resistant"),
    *("risk", "scale", "shaped", "specific", "term", "type"),
}
_MIN_ELEMENT_LENGTH = 3
_STREAM_START = re.compile(rb">>\s*stream\r?\n")
_CHUNK_BYTES = 2**14  # inflates to at most 17 MB


def measure_streams(content: bytes, max_bytes: int) -> int:
    """Return the inflated size of a PDF's streams other than images, or stop past `max_bytes`."""
    total_bytes = 0
    for match in _STREAM_START.finditer(content):
        dictionary = content[max(match.start() - 1000, 0) : match.start()].rpartition(b" obj")[2]
        if re.search(rb"/Subtype\s*/Image", dictionary):
            continue
        inflater = zlib.decompressobj()
        with suppress(zlib.error):  # it has another filter, or none
            for offset in range(match.end(), len(content), _CHUNK_BYTES):
                total_bytes += len(inflater.decompress(content[offset : offset + _CHUNK_BYTES]))
                if total_bytes > max_bytes:
                    return total_bytes
                if inflater.eof:
                    break
    return total_bytes


class _Dehyphenator:
    """Decides whether a hyphen at the end of a line belongs to the word."""

    def __init__(self, pages: list[str]) -> None:
        self.word_counts = Counter[str]()
        self.pair_counts = Counter[tuple[str, str]]()
        for page in pages:
            for compound in _COMPOUND.findall(page.lower()):
                if _BREAK not in compound:
                    elements = compound.split("-")
                    self.word_counts.update(elements)
                    self.pair_counts.update(zip(elements, elements[1:], strict=False))

    def is_compound(self, left: str, right: str, has_other_hyphen: bool) -> bool:
        """Go by the document's own spelling elsewhere, and failing that by the two parts."""
        first, last = left.lower(), right.lower()
        hyphenated_count = self.pair_counts[first, last]
        closed_count = self.word_counts[first + last]
        if hyphenated_count or closed_count:
            return hyphenated_count > closed_count
        if has_other_hyphen or not (left + right).isalpha():  # TeX breaks these only at a hyphen
            return True
        if left[-1].isupper() != right[0].isupper():  # EU-wide, Navier-Stokes
            return True
        are_words = all(
            len(part) >= _MIN_ELEMENT_LENGTH and part in self.word_counts for part in (first, last)
        )
        is_known_first = first in _FIRST_ELEMENTS and len(last) > _MIN_ELEMENT_LENGTH
        is_known_last = last in _LAST_ELEMENTS and len(first) > _MIN_ELEMENT_LENGTH
        return are_words or is_known_first or is_known_last

    def repair_page(self, page: str, skipped_counts: Counter[str]) -> str:
        def repair_compound(match: regex.Match[str]) -> str:
            word, *continuations = match[0].split(_BREAK)
            for continuation in continuations:
                left = word.rpartition("-")[2]
                right = continuation.partition("-")[0]
                if self.is_compound(left, right, "-" in match[0]):
                    word += "-"
                else:
                    skipped_counts["hyphens at the end of a line"] += 1
                word += continuation
            return word

        return _COMPOUND.sub(repair_compound, page).replace(_BREAK, "-")


def read_pdf(file: IO[bytes], skipped_counts: Counter[str]) -> Iterator[str]:
    """Yield the paragraphs of each page. Pages with no text are counted in `skipped_counts`."""
    import pypdfium2

    pages = []
    with pypdfium2.PdfDocument(file) as document:
        for page in document:
            with closing(page):
                pages.append(_HYPHEN_MARK.sub(_BREAK, page.get_textpage().get_text_range()))
    dehyphenator = _Dehyphenator(pages if any(_BREAK in text for text in pages) else [])
    for text in pages:
        if _BREAK in text:
            text = dehyphenator.repair_page(text, skipped_counts)
        lines = [line for line in text.splitlines() if not line.strip().isdigit()]  # page numbers
        if not any(map(str.strip, lines)):
            skipped_counts["PDF pages with no text (scans need OCR)"] += 1
        yield from joined(lines)
