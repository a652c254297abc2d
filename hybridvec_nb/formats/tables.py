"""The one reader for the tables that users bring."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hybridvec_nb import notes
from hybridvec_nb.errors import BadLine, InputError, blaming
from hybridvec_nb.files import PathLike
from hybridvec_nb.formats.columns import Columns, Layout, Role, Sheet, Wanted
from hybridvec_nb.formats.numbers import parse_numbers
from hybridvec_nb.formats.sheets import as_text, sheets_in
from hybridvec_nb.threads import ahead

# The option names that `embed` and `evaluate` share with the Python readers, for `Table`.
COMMON_OPTIONS: dict[str, Any] = {
    "option": "--columns (`columns=` in Python)",
    "sheet_option": "--sheet (`sheet=` in Python)",
}
_ABOUT_THE_BOOK = re.compile(r"notes?|read ?me|about|info|cover|meta.*|change.*|legend", re.I)
_FORMULA_GUARD = r"""(^|[;\t\r\n])'("*[-=+@])"""


def remove_formula_guard(cells: pd.Series) -> pd.Series:
    """Remove the apostrophe that our CSV output puts before text such as `=SUM(A1)`."""
    return cells.str.replace(_FORMULA_GUARD, r"\1\2", regex=True)


def _filled(block: pd.DataFrame) -> list[int]:
    """The lines that have any text."""
    columns = [as_text(column) for _, column in block.items() if len(block)]
    return sorted({line for column in columns for line in column.index[column != ""]})


@dataclass
class Table:
    """CSV, TSV, spaced text, Excel, JSON, Parquet or a DataFrame, as one column for each role.

    `roles` come in the order of a file with no header, which is also the order of `columns`:
    headings, numbers from 1, or `role=column` items. Cells stay text, so `null` is a word. The
    index holds the line numbers. Once it is read, `note` tells the user. `option` and
    `sheet_option` are the caller's options for `columns` and `sheet`, as error messages name
    them; each is empty if the caller has none.
    """

    source: PathLike | pd.DataFrame
    roles: Mapping[str, Role]
    columns: Columns = None
    sheet: str | int | None = None
    encoding: str | None = None
    option: str = ""
    sheet_option: str = ""

    def __post_init__(self) -> None:
        self.name = "the DataFrame" if isinstance(self.source, pd.DataFrame) else str(self.source)
        self.wanted = self._create_column_spec()
        self.left_out, self.details, self.headings = Counter[str](), list[str](), dict[str, str]()
        is_ordered = self.wanted.given and "=" not in self.wanted.given[0]
        if is_ordered and len(self.wanted.given) < len(self.wanted.required):
            raise InputError(f"Give {self.option} in this order: {', '.join(self.roles)}.")

    def _create_column_spec(self) -> Wanted:
        return Wanted(self.roles, self.columns)

    def _describe_fix(self) -> str:
        suggestion = f"Add a header row that names {', '.join(self.wanted.required)}"
        if self.option:
            suggestion += f", or pick the columns by heading or number with {self.option}"
        return suggestion

    def refusal(self, problem: str) -> InputError:
        listed = []
        for sheet in self.found[:20]:
            first = next((row for row in sheet.sample.values() if len(row) >= sheet.width), [])
            listed.append(sheet.label + str([cell[:40] for cell in first[:30]]))
        message = f"{self.name}: {problem}. It has {'; '.join(listed)}. {self._describe_fix()}."
        if self.sheet_option and len(listed) > 1:
            message += f" Pick a sheet with {self.sheet_option}."
        return InputError(message)

    def _may_follow(self, previous: Layout, layout: Layout) -> bool:
        """Return whether a further sheet is read. `layout.start` is 0 if it has no header."""
        return True

    def _layouts(self) -> Iterator[tuple[Sheet, Layout]]:
        if not (found := [sheet for sheet in self.found if sheet.sample]):
            skipped = self.left_out + sum((sheet.skipped_counts for sheet in self.found), Counter())
            cause = f" apart from {', '.join(skipped)}" if skipped else ""
            raise InputError(f"{self.name} is empty{cause}. Give it one row for each entry.")
        for sheet in found if self.wanted.number else ():
            sheet.unformat_sample()
        if self.sheet is not None and found[0].name:
            asked = str(self.sheet).strip().casefold()
            numbered = [sheet for n, sheet in enumerate(self.found, 1) if str(n) == asked]
            if not (found := [s for s in found if s.name.strip().casefold() == asked] or numbered):
                raise self.refusal(f"it has no sheet {self.sheet!r}")
        named, last = self.wanted.find_named_sheets(found), None
        for sheet in found:
            may_be_data = len(found) == 1 or not _ABOUT_THE_BOOK.fullmatch(sheet.name)
            is_apart = sheet in named or may_be_data and not named
            layout = self.wanted.layout(sheet) if is_apart else None
            if may_be_data and last and sheet.first and not is_apart:
                layout = last._replace(start=0) if sheet.width == last.width else None  # it goes on
            if layout and (not last or self._may_follow(last, layout)):
                yield sheet, (last := layout)
            elif sheet.name:
                rows = sum(map(len, map(_filled, sheet.blocks)))
                self.left_out[f"rows of sheet {sheet.name!r}"] += rows
        if not last:
            unknown = f"it lacks one of the columns {self.wanted.given}"
            raise self.refusal(unknown if self.wanted.given else "can't tell which column is which")

    def _frame(self, block: pd.DataFrame, sheet: Sheet, layout: Layout) -> pd.DataFrame:
        roles, (places, _, width, header) = self.wanted.roles, layout
        block = block.reindex(columns=range(max(width, block.shape[1])))
        if sheet.separator and not self.wanted.prose:
            marked = block[as_text(block[min(places.values())]).str.match("[-#%:`]")].fillna("")
            is_comment = self.wanted.is_comment
            comments = [line for line, *row in marked.itertuples() if is_comment(sheet, row)]
            block = block.drop(comments) if comments else block
            self.left_out["comments"] += len(comments)
        if sheet.separator and (header or max(places.values()) == width - 1):
            for line in _filled(block.loc[:, width:]):
                problem = "has more cells than there are columns. Quote text that has a separator"
                raise BadLine(line, f"{list(block.loc[line].dropna().str[:60][:6])} {problem}")
        frame = pd.DataFrame({n: as_text(block[places[n]]) for n in roles if n in places})
        for name in frame:
            if roles[name].number and (numbers := sheet.numbers.get(places[name])):
                frame[name] = pd.Series(numbers, dtype=str).reindex(frame.index).fillna(frame[name])
            elif sheet.separator == "," and not self.wanted.prose:
                frame[name] = remove_formula_guard(frame[name])
        blank = {name: (column == "").to_numpy() for name, column in frame.items()}
        unused = np.all(list(blank.values()), axis=0)
        self.left_out[f"rows with no {next(iter(roles))}"] += len(_filled(block[unused]))
        if len(self.headings) > 1:  # files that were joined repeat it
            repeated = np.all([frame[name] == text for name, text in self.headings.items()], axis=0)
            self.left_out["repeated headers"] += int(repeated.sum())
            unused |= repeated
        frame = frame[~unused]
        for name, gaps in ((name, gaps[~unused]) for name, gaps in blank.items()):
            if roles[name].optional and gaps.all():
                del frame[name]
            elif gaps.any() and not (roles[name].blank or roles[name].optional):
                raise BadLine(frame.index[gaps][0], f"it has no {name}. Fill it in or remove it")
            elif roles[name].number:
                counts = re.match("count|freq", self.headings.get(name, name), re.IGNORECASE)
                frame[name] = parse_numbers(frame[name], bool(counts))
        return frame

    def _read(self, sheet: Sheet, layout: Layout, line: int = 1) -> Iterator[pd.DataFrame]:
        places, start, _, header = layout
        self.left_out["title rows"] += sum(at < start - any(header) for at in sheet.sample)
        self.headings = {role: header[at] for role, at in places.items() if header}
        used = ", ".join(f"{n} = {self.headings.get(n) or at + 1!r}" for n, at in places.items())
        self.details.append(f"{sheet.label}{'' if header else 'no header, '}columns {used}")
        self.left_out.update(sheet.skipped_counts)
        for index in places.values():
            error_count = sum(text.startswith("#") for text in sheet.errors.get(index, {}).values())
            self.left_out["cells with an error, such as #N/A"] += error_count
        for block in ahead(sheet.blocks):
            if not sheet.line_numbers:
                block.index = pd.RangeIndex(line, line := line + len(block), name="line")
            with blaming(f"{self.name}, {sheet.label}".removesuffix(", "), "table"):
                yield self._frame(block.loc[start:], sheet, layout)

    def blocks(self) -> Iterator[pd.DataFrame]:
        """The rows, a block at a time. A block lacks an optional role that has no cell in it."""
        with blaming(self.name, "table"), ExitStack() as stack:
            self.found = sheets_in(
                self.source,
                self.wanted,
                self.encoding,
                stack,
                self.details,
                self.sheet,
                self.left_out,
            )
            for sheet, layout in self._layouts():
                yield from self._read(sheet, layout)

    def frame(self) -> pd.DataFrame:
        if not len(table := pd.concat(self.blocks())):
            raise InputError(f"{self.name} has a header and no rows. Give it a row for each entry.")
        return table.fillna({role: "" for role in table if role != self.wanted.number})

    def note(self, found: str) -> None:
        notes.read(self.name, f"{found} ({'; '.join(self.details)})", self.left_out)
