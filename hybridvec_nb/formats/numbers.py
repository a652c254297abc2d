"""A column of numbers as people write them. The whole column decides what a comma or point is."""

import pandas as pd

from hybridvec_nb.errors import BadLine


def _reading(cells: pd.Series, group: str, point: str) -> pd.Series:
    cells = cells.str.replace("[ \u00a0\u202f'’](\\d{3})", r"\1", regex=True).str.replace("−", "-")
    grouped = cells.str.fullmatch(rf"[-+]?[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+(?:[{point}]\d*)?")
    plain = cells.mask(grouped, cells.str.replace(group, "")).str.replace(point, ".")
    return pd.to_numeric(plain.astype(object), errors="coerce").astype(float)


def parse_numbers(cells: pd.Series, counts: bool) -> pd.Series:
    """Empty cells give NaN. `cells` are indexed by their line."""
    marked = cells[cells.str.contains(".", regex=False)]
    try:
        values = cells.mask(cells == "", "nan").astype("float64[pyarrow]").astype(float)
        # No program writes 25 beside 1.200 and means a fraction.
        is_open = counts or len(marked) < values.count() and marked.str.endswith("0").any()
        is_open = is_open and marked.str.fullmatch(r"[1-9]\d{0,2}\.\d{3}").all()
    except ValueError:
        readings = _reading(cells, ",", "."), _reading(cells, ".", ",")
        values = max(readings, key=pd.Series.count)
        for line, cell in cells[values.isna() & (cells != "")].items():
            raise BadLine(line, f"{cell!r} is not a number. Correct it, or pick columns") from None
        is_open = readings[0].count() == readings[1].count() and not len(marked)
        marked = cells[cells.str.contains(",")]
    for line, cell in marked.items() if is_open else ():
        raise BadLine(line, f"{cell!r} may have decimals or thousands. Write it with no grouping")
    return values
