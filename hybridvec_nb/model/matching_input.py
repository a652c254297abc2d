"""The two sides of a match as users bring them: a table of texts, and a glossary or a list."""

import os
import re
from collections import UserString
from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from hybridvec_nb import notes
from hybridvec_nb.errors import InputError
from hybridvec_nb.files import PathLike
from hybridvec_nb.formats.columns import Columns, Layout, Role, Sheet, Wanted
from hybridvec_nb.formats.decoding import read_text
from hybridvec_nb.formats.detection import TABLE, TEXT, detect_format, get_content_suffix
from hybridvec_nb.formats.glossary_files import OptionNames, ReadOptions
from hybridvec_nb.formats.headings import is_common_heading, is_descriptive_heading, may_be_heading
from hybridvec_nb.formats.limits import check_file_size
from hybridvec_nb.formats.sheets import ITEMS, as_text
from hybridvec_nb.formats.tables import Table, remove_formula_guard
from hybridvec_nb.sources.glossary import COLUMNS, read_sources

_QUERIES = {"query": Role("query queries text wording phrase", blank=True, prose=True)}
# `Model.match` has no options for reading a file.
_PYTHON_OPTIONS = OptionNames(
    *(f"`against=sources.read_glossary(path, {name}=...)`" for name in OptionNames._fields)
)


class _QueryColumns(Wanted):
    """A short first row is a query like any other, unless something shows it to be a header."""

    def _is_header(self, row: list[str], below: list[list[str]]) -> bool:
        if (is_over_numbers := self._is_header_over_numbers(row, below)) is not None:
            return is_over_numbers
        if any(map(is_common_heading, row)):
            return True
        # In a list of field names, `customer id` is one more query.
        cells_below = [cell for cells in below for cell in cells]
        similar_count = sum(map(is_descriptive_heading, cells_below))
        return any(map(is_descriptive_heading, row)) and 4 * similar_count <= len(cells_below)


class _WholeRows(Table):
    """Keeps every row and column. The texts to match come once more, as the column 0."""

    def _create_column_spec(self) -> Wanted:
        return _QueryColumns(self.roles, self.columns)

    def _may_follow(self, previous: Layout, layout: Layout) -> bool:
        """Only a sheet with the same header holds further queries."""
        headings = [{cell.casefold() for cell in each.header} for each in (previous, layout)]
        return bool(layout.start and layout.header) and headings[0] == headings[1]

    def _check_sheet(self, sheet: Sheet) -> None:
        """Refuse a sheet that was chosen for having one column: it may be a lookup table."""
        if self.sheet is not None or self.columns or self.wanted.header_at(sheet) is not None:
            return
        if any(other.width > sheet.width for other in self.found):
            raise self.refusal("can't tell which sheet and column hold the queries")

    def _read(self, sheet: Sheet, layout: Layout, line: int = 1) -> Iterator[pd.DataFrame]:
        self._check_sheet(sheet)
        if not layout.header and (layout.width > 1 or not self.columns):
            first_row, *other_rows = sheet.sample.values()
            texts = [cell for row in other_rows for cell in row]
            if all(may_be_heading(cell, texts) for cell in first_row if cell):
                raise self.refusal("its first row may be a header, or a query")
        return super()._read(sheet, layout, line)

    def _frame(self, block: pd.DataFrame, sheet: Sheet, layout: Layout) -> pd.DataFrame:
        super()._frame(block, sheet, layout)  # for its checks
        self.left_out.pop("rows with no query")
        places = range(max(layout.width, block.shape[1]))
        cells, kept = block.reindex(columns=places), dict[Any, pd.Series]()
        for at, heading in zip(places, [*layout.header, *[""] * len(places)], strict=False):
            column = as_text(cells[at]).str.removesuffix(ITEMS).str.replace(ITEMS, "; ")
            if at == layout.places["query"]:
                kept[0] = remove_formula_guard(column) if sheet.separator else column
            if errors := sheet.errors.get(at):  # an error is no query, but is the user's own cell
                column = pd.Series(errors, dtype=str).reindex(column.index).fillna(column)
            name = heading or f"column {at + 1}"
            if heading or at < layout.width or (column != "").any():
                kept[f"{name} {at + 1}" if name in kept else name] = column
        return pd.DataFrame(kept)


def read_queries(
    path: PathLike, column: str | None = None, sheet: str | None = None, encoding: str | None = None
) -> tuple[pd.DataFrame, pd.Series]:
    """A table with all its cells as text, and its column of texts. Plain text has one on a line."""
    check_file_size(path)
    file_format = detect_format(path)
    if file_format not in (TABLE, TEXT):
        raise InputError(
            f"{path} is {file_format}, from which queries are not read. "
            "Save them as CSV, .xlsx or plain text (.txt)."
        )
    if file_format == TEXT and column is None:
        lines = read_text(path, encoding).rstrip().split("\n")
        if lines == [""] or "\0" in lines[0]:
            raise InputError(f"{path} holds no text. Save it as CSV, .xlsx or plain text.")
        notes.read(path, notes.counted(len(lines), "line"))
        return (rows := pd.DataFrame({"query": lines})), rows["query"]
    table = _WholeRows(path, _QUERIES, column and [column], sheet, encoding, "--column", "--sheet")
    rows = table.frame().reset_index(drop=True)
    # Blank rows stay, so that the answers are in line with the input, but not those at the end.
    is_filled = (rows != "").any(axis=1)
    is_kept = rows.index <= is_filled[::-1].idxmax()
    # A cell's further lines were read as blank rows.
    if get_content_suffix(path) in (".csv", ".tsv"):
        breaks = rows.drop(columns=0).map(lambda cell: cell.count("\n")).sum(axis=1)
        is_further = rows.index <= (rows.index + breaks).cummax().shift(fill_value=-1)
        is_kept &= ~is_further | is_filled
    rows = rows[is_kept].reset_index(drop=True)
    table.note(notes.counted(len(rows), "row"))
    return rows.drop(columns=0), rows[0]


def beside_rows(rows: pd.DataFrame, found: pd.DataFrame) -> pd.DataFrame:
    """Each row of `read_queries` with its matches, to be saved. The rows' own columns are kept."""
    found = found.drop(columns="query").round({"score": 3})
    while taken := [name for name in found if name in rows]:
        found = found.rename(columns={name: f"match_{name}" for name in taken})
    # A signed number is no formula, and must not get the mark that keeps one as text.
    rows = rows.map(lambda c: UserString(c) if re.fullmatch(r"[-+]\d[\d.,]*", c) else c)
    return rows.loc[found.index].assign(**{name: found[name].to_numpy() for name in found})


def _listed(items: Iterable[Any]) -> pd.DataFrame:
    terms = as_text(pd.Series(list(items), dtype=object))
    if not len(terms := terms[terms != ""]):
        raise InputError("`against` is empty. Give it a glossary, or a list of terms.")
    return pd.DataFrame({"word": terms, "definition": "", "synonyms": [[]] * len(terms), "id": ""})


def _is_glossary(source: Any) -> bool:
    """Return whether `source` is a result of `read_glossary`, which needs no second reading."""
    if not isinstance(source, pd.DataFrame) or list(source.columns) != COLUMNS or source.empty:
        return False
    types = (str, str, list, str, list)
    return all(tuple(map(type, row)) == types and row[0] for row in source.to_numpy())


def read_candidates(
    source: Any,
    encoding: str | None = None,
    language: str | None = None,
    columns: Columns = None,
    sheet: str | None = None,
    option_names: OptionNames = _PYTHON_OPTIONS,
) -> pd.DataFrame:
    """Return the glossary to match against.

    `source` is a file or a DataFrame, for which the parameters are those of `read_glossary`, a
    dict of definitions, or a list of terms, which stay spelt as given.
    """
    if _is_glossary(source):
        return source
    if isinstance(source, dict):
        source = pd.DataFrame(source.items(), columns=["term", "definition"])
    if not isinstance(source, str | os.PathLike | pd.DataFrame):
        return _listed(source)
    options = ReadOptions(
        columns, sheet, encoding, language, option_names, expects_definitions=False
    )
    return read_sources([source], options)
