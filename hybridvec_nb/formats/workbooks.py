"""Read the visible cells of an Excel workbook, as its sheets display them."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import IO, Any

import numpy as np
import openpyxl
import pandas as pd
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from openpyxl.utils.escape import unescape

# The public readers either allocate every cell of a range, or omit merged and hidden cells.
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser
from xlfmt import format_value

from hybridvec_nb.errors import InputError
from hybridvec_nb.formats.columns import SAMPLE_ROWS, Sheet
from hybridvec_nb.formats.limits import check_unpacked_size

MAX_CELLS = 50_000_000
_MAX_ROW_GAP, _MAX_COLUMN_GAP = 1000, 26  # longer runs of empty rows or columns are omitted
# Excel displays these two in the viewer's locale, which the file does not record.
_LOCALE_FORMATS = {BUILTIN_FORMATS[14]: "yyyy-mm-dd", BUILTIN_FORMATS[22]: "yyyy-mm-dd hh:mm"}
_DATE_DOT = re.compile(r'("[^"]*"|\\.)|\.(?!0)')

Position = tuple[int, int]  # row and column, from 1


@dataclass
class _Cells:
    texts: dict[Position, str] = field(default_factory=dict)
    numbers: dict[Position, str] = field(default_factory=dict)
    errors: dict[Position, str] = field(default_factory=dict)


class _Parser(WorkSheetParser):
    """Also returns the formula of a cell that was saved without its result."""

    def parse_cell(self, element: Any) -> dict[str, Any]:
        cell = super().parse_cell(element)
        is_empty = cell["value"] is None and cell["data_type"] != "str"
        cell["formula"] = element.findtext(FORMULA_TAG) if is_empty else None
        return cell


def _format_general(value: float) -> str:
    """Excel's 15 significant digits. A narrow column's rounding would corrupt long ids."""
    if isinstance(value, int):
        return str(value)
    if 1e-9 <= abs(value) < 1e21:
        return np.format_float_positional(value, 15, fractional=False, trim="-")
    return f"{value:.15G}"


@cache
def _prepare_format(code: str) -> tuple[str, bool]:
    """Return the format code to pass to xlfmt, and whether it is a date format."""
    code = _LOCALE_FORMATS.get(code, code)
    if not is_date_format(code):
        return code, False
    # xlfmt drops the unescaped dots of dd.mm.yyyy.
    return _DATE_DOT.sub(lambda match: match[1] or r"\.", code), True


def format_cell(value: Any, code: str, date1904: bool = False) -> str:
    """Return the text that Excel displays for `value` under the number format `code`."""
    is_general = code.lower() in ("general", "@", "")
    if isinstance(value, str):
        text = unescape(value).replace("\r\n", "\n").encode(errors="replace").decode()
        return text if is_general else str(format_value(text, code))
    is_number = type(value) in (int, float)
    if is_number and is_general:
        return _format_general(value)
    try:
        text = str(format_value(value, _prepare_format(code)[0], date1904=date1904)).strip()
    except ArithmeticError, ValueError:  # the value is outside the format's range
        return str(value)
    return str(value) if set(text) == {"#"} else text


def _parse_cells(worksheet: Any, parser: _Parser, skipped_counts: Counter[str]) -> _Cells:
    date1904 = worksheet.parent.epoch == CALENDAR_MAC_1904

    @cache
    def get_number_format(style_id: int) -> str:
        return ReadOnlyCell(worksheet, 1, 1, None, style_id=style_id).number_format

    cells = _Cells()
    for _, row in parser.parse():
        for cell in row:
            position, value = (cell["row"], cell["column"]), cell["value"]
            if cell["formula"] is not None:
                skipped_counts["formulas saved with no result"] += 1
                cells.errors[position] = cell["formula"] and f"={cell['formula']}"
            elif value is not None and cell["data_type"] == "e":
                cells.errors[position] = value
            elif value is not None:
                code = get_number_format(cell["style_id"] or 0)
                if text := format_cell(value, code, date1904):
                    cells.texts[position] = text
                if type(value) in (int, float) and not _prepare_format(code)[1]:
                    cells.numbers[position] = repr(value)
    return cells


def _fill_merged_rows(cells: _Cells, parser: _Parser) -> None:
    """Repeat a merged cell, such as a term beside its senses, in the rows that have content."""
    if parser.merged_cells is None:
        return
    rows = np.unique([row for row, _ in cells.texts])
    for area in parser.merged_cells.mergeCell:
        start, stop = rows.searchsorted([area.min_row, area.max_row], side="right")
        for values in (cells.texts, cells.numbers, cells.errors):
            if (value := values.get((area.min_row, area.min_col))) is not None:
                values.update({(row, area.min_col): value for row in rows[start:stop].tolist()})


def _is_hidden(dimension: dict[str, str], size_attribute: str) -> bool:
    return dimension.get("hidden") in ("1", "true") or float(dimension.get(size_attribute, 1)) == 0


def _find_hidden(parser: _Parser) -> tuple[set[int], set[int]]:
    """Return the hidden rows and columns. Rows that a filter excludes are hidden too."""
    rows = {int(row) for row, sizes in parser.row_dimensions.items() if _is_hidden(sizes, "ht")}
    columns: set[int] = set()
    for sizes in parser.column_dimensions.values():
        if _is_hidden(sizes, "width"):
            columns.update(range(int(sizes["min"]), min(int(sizes["max"]), 2**14) + 1))
    return rows, columns


def _select_visible(filled: Iterable[int], hidden: set[int], max_gap: int) -> list[int]:
    """Return the visible row or column numbers up to the last filled one, without long gaps."""
    numbers, previous = list[int](), 0
    for number in sorted(set(filled) - hidden):
        start = previous + 1 if number - previous <= max_gap + 1 else number
        numbers += [visible for visible in range(start, number + 1) if visible not in hidden]
        previous = number
    return numbers


def _read_sheet(worksheet: Any, name: object) -> Sheet:
    skipped_counts = Counter[str]()
    with worksheet._get_source() as source:
        parser = _Parser(source, worksheet._shared_strings, data_only=True)
        cells = _parse_cells(worksheet, parser, skipped_counts)
    _fill_merged_rows(cells, parser)
    hidden_rows, hidden_columns = _find_hidden(parser)
    filled = [*cells.texts, *cells.errors]
    skipped_counts["hidden rows"] = len({row for row, _ in filled} & hidden_rows)
    skipped_counts["hidden columns"] = len({column for _, column in filled} & hidden_columns)
    visible = [(r, c) for r, c in filled if r not in hidden_rows and c not in hidden_columns]
    rows = _select_visible((row for row, _ in visible), hidden_rows, _MAX_ROW_GAP)
    columns = _select_visible((column for _, column in visible), hidden_columns, _MAX_COLUMN_GAP)
    if len(rows) * len(columns) > MAX_CELLS:
        raise InputError(
            f"{name}, sheet {worksheet.title!r} spans {len(rows):,} rows x {len(columns):,} "
            f"columns, over the limit of {MAX_CELLS:,} cells. Save it as CSV."
        )
    row_indices = {row: index for index, row in enumerate(rows)}
    column_indices = {column: index for index, column in enumerate(columns)}
    grid = np.full((len(rows), len(columns)), "", object)
    for row, column in visible:
        grid[row_indices[row], column_indices[column]] = cells.texts.get((row, column), "")

    def group_by_column(values: dict[Position, str]) -> dict[int, dict[int, str]]:
        groups: dict[int, dict[int, str]] = {}
        for (row, column), value in values.items():
            if row in row_indices and column in column_indices:
                groups.setdefault(column_indices[column], {})[row] = value
        return groups

    return Sheet(
        grid[:SAMPLE_ROWS].tolist(),
        [pd.DataFrame(grid, pd.Index(rows, dtype=int, name="line"), dtype=str)],
        worksheet.title,
        line_numbers=rows[:SAMPLE_ROWS],
        numbers=group_by_column(cells.numbers),
        errors=group_by_column(cells.errors),
        skipped_counts=skipped_counts,
    )


def read_workbook(
    file: IO[bytes], name: object, requested_sheet: str | int | None, skipped_counts: Counter[str]
) -> list[Sheet]:
    """Return the visible sheets of the seekable `file`, and `requested_sheet` even if it is hidden.

    Hidden sheets are added to `skipped_counts`. Time and memory depend on the filled cells alone.
    Raises `InputError`, naming the file `name`, for a workbook over the size limits.
    """
    check_unpacked_size(file, name)
    workbook = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
    requested = str(requested_sheet or "").strip().casefold()
    sheets = []
    for worksheet in workbook.worksheets:
        if worksheet.sheet_state == "visible" or worksheet.title.strip().casefold() == requested:
            sheets.append(_read_sheet(worksheet, name))
        else:
            skipped_counts["hidden sheets"] += 1
    return sheets
