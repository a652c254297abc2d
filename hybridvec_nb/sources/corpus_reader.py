"""The texts in a user's files, each read by its kind, with a tally of what was found."""

import codecs
import re
import shutil
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from hybridvec_nb.core.corpus import in_blocks
from hybridvec_nb.core.corpus_arcs import conllu_sentences, packed
from hybridvec_nb.errors import InputError, blaming
from hybridvec_nb.files import format_suffix, open_binary
from hybridvec_nb.formats import documents, documents_plain, limits
from hybridvec_nb.formats.decoding import open_text
from hybridvec_nb.formats.sheets import SUFFIXES
from hybridvec_nb.formats.tables import Table
from hybridvec_nb.sources import corpus_tables

PARSED = "CoNLL-U file"
_DEEPEST_ZIP = 3
_MAX_COMPRESSION_RATIO = 50  # of a zip that unpacks past the size limit; prose reaches about 10
_UNREAD = re.compile(r"\.(doc|odt|rtf|pptx?|xls|ods|epub|ipynb|tar|tgz)")
_NOT_PROSE = re.compile(r"\.(png|jpe?g|gif|svg|e?ps|css|js|map|ini|db)")
_HIDDEN = re.compile(r"(^|/)(\.[^./]|__MACOSX)|/$")  # or a folder
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")  # in pasted logs
_ODD_SPACES = [c for c in map(chr, range(0x3001)) if c.isspace() and c not in " \n"]


class _NotText(InputError):
    pass


def _tidy(lines: list[str]) -> bytes:
    """With single spaces and no empty line. A loop over the lines takes several times as long."""
    text = _TERMINAL_COLOUR.sub("", "\n".join([*lines, ""]))
    for space in _ODD_SPACES:
        text = text.replace(space, " ")
    data = np.frombuffer(text.encode(errors="replace"), np.uint8)
    data = data[(data != ord(" ")) | np.roll(data > ord(" "), -1)]
    return data[(data != ord(" ")) & (data != ord("\n")) | np.roll(data != ord("\n"), 1)].tobytes()


class Reader:
    """Gives chunks of UTF-8 with a text on each line. Only a packed, parsed sentence has tabs."""

    def __init__(self, column: str | None, encoding: str | None) -> None:
        self.columns, self.encoding = None if column is None else [column], encoding
        self.kinds, self.left_out = Counter[str](), Counter[str]()
        self.details, self.problems = list[str](), list[str]()
        self.texts = 0

    def _chunks(self, texts: Iterable[str]) -> Iterator[bytes]:
        for chunk in filter(None, map(_tidy, in_blocks(texts, 2**18))):
            self.texts += chunk.count(b"\n")
            yield chunk

    def table(self, source: Path | pd.DataFrame) -> Iterator[bytes]:
        option = "--column, or `column=`"
        table = Table(source, corpus_tables.ROLES, self.columns, None, self.encoding, option)
        yield from self._chunks(corpus_tables.read_text_cells(table))
        self.details += table.details
        self.left_out += table.left_out

    def file(self, path: Path, named: bool, label: str = "", depth: int = 0) -> Iterator[bytes]:
        """A file that can't be read is refused if the user named it, and otherwise counted."""
        before = self.texts
        try:
            if path.suffix.lower() == ".zip" and depth < _DEEPEST_ZIP:
                yield from self._members(path, named, label or str(path), depth)
                return
            kind, texts = self._open(path)
            yield from texts
        except InputError as error:
            problem = str(error).replace(str(path), label or str(path))
            if named or self.texts > before:  # half a file is no result
                raise InputError(problem) from None
            if isinstance(error, _NotText):
                self.left_out["files that are not text"] += 1
            else:
                self.left_out["files that can't be read as text"] += 1
                self.problems.append(problem)
            return
        if self.texts > before:
            self.kinds[kind] += 1
        else:
            self.left_out["files with no text" + ", such as scans" * (kind == "PDF file")] += 1

    def _members(self, path: Path, named: bool, label: str, depth: int) -> Iterator[bytes]:
        max_bytes = max(limits.MAX_BYTES, _MAX_COMPRESSION_RATIO * path.stat().st_size)
        limits.check_unpacked_size(path, max_bytes=max_bytes)
        damage, scratch = blaming(path, "zip file"), tempfile.TemporaryDirectory()
        with damage, zipfile.ZipFile(path) as archive, scratch as folder:
            names = sorted(name for name in archive.namelist() if not _HIDDEN.search(name))
            if 2 * sum(m.file_size for m in archive.infolist()) > shutil.disk_usage(folder).free:
                raise InputError(f"{path} is too large for {folder}. Set TMPDIR to a larger disk.")
            for name in names:
                copy = Path(folder, "member" + "".join(PurePosixPath(name).suffixes[-2:]))
                with archive.open(name) as source, open(copy, "wb") as target:
                    shutil.copyfileobj(source, target)
                yield from self.file(copy, named and len(names) == 1, f"{label}/{name}", depth + 1)
                copy.unlink()

    def _open(self, path: Path) -> tuple[str, Iterator[bytes]]:
        # Sphinx publishes its sources as NAME.rst.txt.
        suffix = ".rst" if path.name.endswith(".rst.txt") else format_suffix(path)
        with open_binary(path) as file:
            head = file.read(4096)
        if not head:
            return "", iter(())
        if _UNREAD.fullmatch(suffix):
            raise InputError(f"{path} is not a corpus format. Unpack it, or save it as plain text.")
        if suffix in SUFFIXES:
            return "table", self.table(path)
        suffix = ".pdf" if head.startswith(b"%PDF-") else suffix
        suffix = ".html" if re.match(rb"(?i)\s*<(!doctype )?html", head) else suffix
        is_wide = head.startswith((codecs.BOM_LE, codecs.BOM_BE))
        document_format = documents.FORMATS.get(suffix)
        is_binary = document_format is not None and document_format.is_binary
        may_hold_zeros = is_wide or re.search("16|32", self.encoding or "") or is_binary
        if _NOT_PROSE.fullmatch(suffix) or b"\0" in head and not may_hold_zeros:
            raise _NotText(f"{path} is not text. Save it as UTF-8, or name its `encoding`.")
        if suffix in (".conllu", ".conll"):
            return PARSED, self._sentences(path)
        if document_format:
            paragraphs = documents.read_document(
                path, document_format, self.encoding, self.details, self.left_out
            )
            return document_format.description, self._chunks(paragraphs)
        return "text file", self._plain(path)

    def _plain(self, path: Path) -> Iterator[bytes]:
        with open_text(path, self.encoding, self.details) as stream:
            texts, wrapped = documents_plain.passages(documents_plain.lines_of(stream))
            self.details += ["hard-wrapped lines joined"] * wrapped
            yield from self._chunks(texts)

    def _sentences(self, path: Path) -> Iterator[bytes]:
        with open_text(path, self.encoding, self.details) as stream:
            lines = (f"{line}\n" for line in documents_plain.lines_of(stream))
            for sentence in conllu_sentences(lines, path):
                self.texts += 1
                yield f"{packed(sentence)}\n".encode()
