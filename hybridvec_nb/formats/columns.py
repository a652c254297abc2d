"""Which column is which: by the user's choice, by a header's names, or by their order."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, zip_longest
from statistics import median_low
from typing import NamedTuple

import pandas as pd

from hybridvec_nb.errors import InputError
from hybridvec_nb.formats.headings import may_be_heading

Columns = Sequence[str | int] | Mapping[str, str | int] | str | None
SAMPLE_ROWS = 200
# Two separators besides single characters: that of `term: definition`, and none at all.
PROSE_SEPARATOR, WHOLE_LINE = r":\s+|\s+[-–—=]\s+", "\x1e"
_MAX_SAMPLE_CHARACTERS = 1000  # of one cell
# The last alternative is a Markdown table's rule. `# of shares` is no comment.
_COMMENT = r"(?!# (?i:of) )((# |sep=|```).*|#[^\t]*|(\t?[-:]{3,}(?![-:]))+)"
_LIST_COMMENT = r"(?!# (?i:of) )(#+( .*)?|sep=.|-{3,})"  # nor is `#hashtag`, in a list
_SPACED_COMMENT = r"%(\t.*)?|#(?!\t\S+\t[\d.]+$)(\t.*)?"  # `# word 1` is an edge
_is_number = re.compile(r"[-+−]?((\d[\d.,'’\s]*|[.,]\d+)(e[-+]?\d+)?|nan|inf)", re.I).fullmatch
_NO_HEADING = re.compile(r"[-+.]?\d.*|.*\d[.,]\d.*|n/?a|null|none|nan|inf(inity)?|-|#.*|", re.I)


class Role(NamedTuple):
    """What a column is for. `names` are the headings for it, best first, between spaces."""

    names: str = ""
    number: bool = False
    optional: bool = False
    blank: bool = False  # its cells may be empty
    named_only: bool = False  # never taken by its place alone
    prose: bool = False  # no cell is a comment, and a few words at the top are a heading


@dataclass(eq=False)
class Sheet:
    """Cells as text: the first rows in `head`, and all rows in `blocks`.

    A workbook's sheet also has its own `line_numbers`, and by column index and line number the
    unformatted `numbers` and the `errors`, such as #N/A or a formula with no result, whose
    cells are empty.
    """

    head: list[list[str]]
    blocks: Iterable[pd.DataFrame] = ()
    name: str = ""
    separator: str = ""
    first: int = 1  # line 0 holds field names, which are known to be a header
    line_numbers: Sequence[int] = ()
    numbers: dict[int, dict[int, str]] = field(default_factory=dict)
    errors: dict[int, dict[int, str]] = field(default_factory=dict)
    skipped_counts: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self.sample: dict[int, list[str]] = {}
        for line, cells in zip(self.line_numbers or count(self.first), self.head, strict=False):
            row = [cell[:_MAX_SAMPLE_CHARACTERS].strip() for cell in cells]
            while row and not row[-1]:
                row.pop()
            if row:
                self.sample[line] = row
        self.width = _usual_width(self.sample.values())
        self.label = f"sheet {self.name!r}, " if self.name else ""

    def unformat_sample(self) -> None:
        """Put full values in `sample`, so that `25%` and `$3` are recognised as numbers."""
        for line, row in self.sample.items():
            for index, cell in enumerate(row):
                row[index] = self.numbers.get(index, {}).get(line, cell)

    def is_comment(self, row: list[str]) -> bool:
        pattern = {" ": _SPACED_COMMENT, WHOLE_LINE: _LIST_COMMENT}.get(self.separator, _COMMENT)
        text = "\t".join(map(str.strip, row)).strip()
        return bool(self.separator and re.fullmatch(pattern, text, re.DOTALL))


class Layout(NamedTuple):
    places: dict[str, int]
    start: int  # the first row of data
    width: int
    header: list[str]


def _usual_width(rows: Iterable[list[str]]) -> int:
    return median_low([len(row) for row in rows if any(row)] or [0])


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading[:_MAX_SAMPLE_CHARACTERS].casefold()) or heading


def _number_columns(rows: list[list[str]]) -> list[int]:
    columns = ([bool(_is_number(c)) for c in column if c] for column in zip_longest(*rows))
    return [at for at, votes in enumerate(columns) if 2 * sum(votes) >= len(votes) > 0]


def _assign_columns(columns: list[str], roles: Mapping[str, Role]) -> dict[str, str]:
    """Return the column for each role, from `role=column` items or from columns in order."""
    if len(roles) == 1 or not columns or not all("=" in column for column in columns):
        if len(columns) > len(roles):
            raise InputError(f"Select at most these columns, in this order: {', '.join(roles)}.")
        return dict(zip(roles, columns, strict=False))
    by_alias = {_plain(alias): name for name in roles for alias in roles[name].names.split()}
    by_alias |= {_plain(name): name for name in roles}
    assigned = {}
    for item in columns:
        alias, _, column = item.partition("=")
        role = by_alias.get(_plain(alias))
        if role is None or role in assigned:
            raise InputError(f"In {item!r}, name each role once, from: {', '.join(roles)}.")
        assigned[role] = column.strip()
    return assigned


class Wanted:
    def __init__(self, roles: Mapping[str, Role], columns: Columns) -> None:
        if isinstance(columns, Mapping):
            columns = [f"{role}={column}" for role, column in columns.items()]
        given = columns.split(",") if isinstance(columns, str) else columns or ()
        self.given = [str(column).strip() for column in given]
        self.selected = _assign_columns(self.given, roles)
        self.roles = {
            name: role
            for name, role in roles.items()
            if not given or role.named_only or not role.optional or name in self.selected
        }
        self.aliases = {n: list(map(_plain, [*r.names.split(), n])) for n, r in roles.items()}
        self.numbered: dict[str, int] = {}
        for name, column in self.selected.items():
            role = roles[name]
            self.roles[name] = role._replace(optional=False, blank=role.blank or role.optional)
            if re.fullmatch(r"[1-9]\d?", column):
                self.numbered[name] = int(column) - 1
            else:
                self.aliases[name] = [_plain(column)]
        self.required = [name for name, role in self.roles.items() if not role.optional]
        self.number = next((name for name, role in self.roles.items() if role.number), None)
        self.prose = any(role.prose for role in roles.values())

    def _named_in(self, row: list[str]) -> dict[str, int]:
        headings, found = dict(enumerate(map(_plain, row))), dict[str, int]()
        selected_by_heading = self.selected.keys() - self.numbered.keys()
        for name in sorted(self.roles, key=lambda name: name not in selected_by_heading):
            if places := [p for a in self.aliases[name] for p, h in headings.items() if h == a]:
                found[name] = places[0]
                del headings[places[0]]
        return found

    def has_heading(self, row: list[str]) -> bool:
        """Return whether any cell of `row` is the heading of a role."""
        return bool(self._named_in(row))

    def headings(self, row: list[str]) -> list[str]:
        """The wanted headings in a row, if it has all that are required."""
        found = self._named_in(row)
        return [row[at] for at in found.values()] if found.keys() >= set(self.required) else []

    def filter_separators(self, separators: list[str]) -> list[str]:
        """Return the separators to try, from those that the text suggests, likeliest first."""
        if len(self.required) > 1:
            return separators
        return [WHOLE_LINE, *(separator for separator in separators if separator in "\t;,|")]

    def find_named_sheets(self, sheets: list[Sheet]) -> list[Sheet]:
        """Return the sheets whose header names the columns."""
        return [sheet for sheet in sheets if self.header_at(sheet) is not None]

    def is_comment(self, sheet: Sheet, row: list[str]) -> bool:
        """Return whether `row`, which is below the header, is a comment."""
        return sheet.is_comment(row)

    def likeliest(self, splits: list[Sheet]) -> Sheet:
        """The split with the widest header, or with enough columns. Spaces find false headers."""
        tops = {sheet: self.header_at(sheet) for sheet in splits if sheet.separator != " "}
        named = {sheet: len(sheet.head[line - 1]) for sheet, line in tops.items() if line}
        wide = [s for s in splits if _usual_width(s.head) >= max(len(self.required), 2)]
        return max(named, key=named.__getitem__, default=(wide or splits)[0])

    def header_at(self, sheet: Sheet) -> int | None:
        """The row that names the columns of words, under at most three titles that are as wide."""
        needed = set(self.required) - ({*self.numbered} if self.given else {self.number})
        rows = sheet.sample.items()
        full = [at for at, row in rows if len(row) >= sheet.width and not sheet.is_comment(row)]
        for at, row in rows:
            is_data = len(row) == 1 and at - 1 in full or at in full[4:] or at > sheet.first == 0
            is_data |= bool(self.number and not self.given and any(map(_is_number, row[2:3])))
            is_data |= sheet.separator == " " and sheet.is_comment(row)
            if not is_data and self._named_in(row).keys() >= (needed or set(self.required)):
                return at
        return None

    @staticmethod
    def _is_header_over_numbers(row: list[str], below: list[list[str]]) -> bool | None:
        """Return whether `row` has words over the columns of numbers, or None without any."""
        cells = [row[index] for index in _number_columns(below) if index < len(row)]
        return not any(map(_NO_HEADING.fullmatch, cells)) if cells else None

    def _is_header(self, row: list[str], below: list[list[str]]) -> bool:
        """Whether a first row has words over numbers, or else a heading that we know."""
        if (is_over_numbers := self._is_header_over_numbers(row, below)) is not None:
            return is_over_numbers
        if self.prose:
            is_phrase = len(row) == 1 and " " in row[0]
            if is_phrase and not may_be_heading(row[0], [cells[0] for cells in below]):
                return False
            return all(re.fullmatch(r"|\w+( \w+){0,2}", cell) for cell in row)
        is_like_data = any(len(c.split()) > 3 or c and any(c in r for r in below) for c in row)
        return bool(below and self._named_in(row)) and not is_like_data

    def layout(self, sheet: Sheet) -> Layout | None:
        """Columns that no heading names go by their order, if nothing casts doubt on that."""
        words, top = len(set(self.required) - {self.number}), self.header_at(sheet)
        rows = {at: r for at, r in sheet.sample.items() if self.prose or not sheet.is_comment(r)}
        rows = {at: r for at, r in rows.items() if sum(map(bool, r)) >= words}
        is_named, is_wide = top is not None, bool(rows) and sheet.width >= words
        if not (is_named or is_wide or rows and self.given):
            return None
        top = min(rows) if top is None else top
        first, below = sheet.sample[top], [row for at, row in rows.items() if at > top]
        header = first if is_named or top == 0 or self._is_header(first, below) else []
        numbers = _number_columns(below if header else [first, *below])
        margin = min(row.index(next(filter(None, row))) for row in [first, *below])
        width = len(header) or max(map(len, rows.values()))
        named = self._named_in(header) if is_named else {}
        places = {
            name: index for name, index in named.items() if index not in self.numbered.values()
        }
        places |= self.numbered
        free = [at for at in range(margin, width) if at not in places.values() and not self.given]
        for name, role in self.roles.items():
            if name not in places and (role.number or not (is_named or role.named_only)):
                onward = [at for at in free if role.number and at > max(places.values())]
                fitting = [at for at in onward if at in numbers] or free[: not is_named]
                if len(fitting) > 1:
                    return None
                if fitting:
                    places[name] = free.pop(free.index(fitting[0]))
        if not places.keys() >= set(self.required) or max(places.values()) >= width:
            return None
        if not (is_named or self.given):
            known = {name: _plain(header[at]) for name, at in places.items() if header}
            odd = [self._named_in([h]) for name, h in known.items() if h not in self.aliases[name]]
            is_numbered = self.number and width > words + 1 and 0 in numbers and 1 not in numbers
            # Published sets have no header, and remarks after their numbers.
            if any(odd) or is_numbered or free and (header or not self.number):
                return None
        return Layout(places, top + bool(header), width, header)
