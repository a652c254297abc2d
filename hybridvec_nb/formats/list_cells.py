"""Split a column whose cells list several items, such as synonyms."""

import ast
import re
from collections.abc import Sequence

from hybridvec_nb.formats.sheets import ITEMS

_LOCANT = r"(?:\d{1,2}[a-zA-Z]?|[^\W\d_]|alpha|beta|gamma|cis|trans)['′’]*"
# The commas of N,N-dimethylformamide, of 1,000 and of a bracket are part of a name.
_INNER_COMMAS = (
    rf"(?<!\w){_LOCANT}(?:,{_LOCANT}){{1,20}}-"
    r"|(?<!\w)\d{1,3}(?:,\d{3})+(?= ?[^\W\d])"
    r"|(?<![\w,])\d(?:,\d){1,20}(?= [^\W\d])"
    r"|\([^()]{0,200}\)|\[[^\[\]]{0,200}\]"
)
_COMMA_ITEM = re.compile(rf"(?:{_INNER_COMMAS}|[^,\n])++")
_QUOTED = r"""(?:'(?:[^'\\\n]|\\['"\\n])*+'|"(?:[^"\\\n]|\\['"\\n]|\\u[0-9a-f]{4})*+")"""
_LIST_LITERAL = re.compile(rf"\[(?:{_QUOTED}(?:, ?{_QUOTED})*+)?\]")  # as pandas saves a list


def split_at_commas(text: str) -> list[str]:
    """Split `text` at line breaks and at the commas that are not part of a name."""
    return _COMMA_ITEM.findall(text)


def split_list_cells(cells: Sequence[str]) -> list[list[str]]:
    """Return each cell's items. A line break always separates them.

    The column has one other separator: whichever of `|` and `;` more cells hold, or else commas.
    """
    cell_counts = {mark: sum(mark in cell for cell in cells) for mark in "|;"}
    separator = max(cell_counts, key=cell_counts.__getitem__)
    rows = []
    for cell in cells:
        if ITEMS in cell:
            items = cell.split(ITEMS)
        elif _LIST_LITERAL.fullmatch(cell):
            items = [item.encode(errors="replace").decode() for item in ast.literal_eval(cell)]
        elif cell_counts[separator]:
            items = cell.replace("\n", separator).split(separator)
        else:
            items = split_at_commas(cell)
        rows.append([item.strip() for item in items if item.strip()])
    return rows
