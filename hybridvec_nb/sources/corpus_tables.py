"""The text column of a table in a corpus."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest
from statistics import fmean

from hybridvec_nb.formats.columns import Role
from hybridvec_nb.formats.documents_html import contains_html, read_html
from hybridvec_nb.formats.sheets import ITEMS
from hybridvec_nb.formats.tables import Table
from hybridvec_nb.sources.corpus_repeats import PARAGRAPH_END

# In order of preference: `content` and `document` also head MIME types, titles and file names.
_HEADINGS = "text body_text full_text document_text text_content body content document sentence"
ROLES = {"text": Role(_HEADINGS, blank=True, prose=True)}
_IDENTIFIER = re.compile(
    r".{1,150}\.(pdf|docx?|rtf|txt|md|html?|xml|json|eml|msg|xlsx?|pptx?|png|jpe?g|tiff?"
    r"|csv|odt|epub|zip|gz|gif|wav|mp[34]|m4a|flac|srt|vtt)"
    r"|\w+://\S+|(?=.*\d)[-\w/.:#]+",
    re.IGNORECASE | re.ASCII,
)
_MAX_LABEL_WORDS = 3
_MAX_LENGTH_RATIO = 3  # of another column's cells to those of a column that may hold labels


def _count_mean_words(cells: list[str]) -> float:
    return fmean([len(cell.split()) for cell in cells] or [0])


def _check_default_column(table: Table) -> None:
    """Refuse a column that has the heading of text, but holds identifiers, labels or titles."""
    heading = table.headings.get("text")
    if heading is None:
        return
    samples = (list(sheet.sample.values()) for sheet in table.found)
    for rows in samples:
        header_index = next((index for index, row in enumerate(rows) if heading in row), None)
        if header_index is not None:
            break
    else:
        return
    columns = zip_longest(*rows[header_index:], fillvalue="")
    cells_by_heading = {name: list(filter(None, cells)) for name, *cells in columns}
    cells = cells_by_heading.pop(heading)
    if not cells or not cells_by_heading:
        return
    if sum(bool(_IDENTIFIER.fullmatch(cell)) for cell in cells) > 0.8 * len(cells):
        raise table.refusal(
            f"column {heading!r} holds file names or ids, such as {cells[0][:40]!r}"
        )
    longest = max(cells_by_heading, key=lambda name: _count_mean_words(cells_by_heading[name]))
    word_count = _count_mean_words(cells)
    name = heading.lower()
    may_hold_labels = name == "document" or ("text" not in name and word_count <= _MAX_LABEL_WORDS)
    is_shorter = _count_mean_words(cells_by_heading[longest]) > _MAX_LENGTH_RATIO * word_count
    if may_hold_labels and is_shorter:
        raise table.refusal(f"either column {heading!r} or column {longest!r} may be the text")


def _clean_cell(text: str, skipped_counts: Counter[str]) -> str:
    if "\n" not in text and "<" not in text and ITEMS not in text:
        return text
    text = text.replace(ITEMS, "\n")
    if contains_html(text):
        paragraphs = list(read_html(text, skipped_counts))
    else:
        paragraphs = re.split(r"\n\s*\n", text)
    return PARAGRAPH_END.join(filter(None, (" ".join(part.split()) for part in paragraphs)))


def read_text_cells(table: Table) -> Iterator[str]:
    """Yield each cell of the text column of a table that has `ROLES`, without HTML markup."""
    for block_index, block in enumerate(table.blocks()):
        if block_index == 0 and table.columns is None:
            _check_default_column(table)
        for cell in block["text"].tolist():
            yield _clean_cell(cell, table.left_out)
