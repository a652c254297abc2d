"""Text and tables as a notebook and the report show them."""

import html
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd
from IPython.display import display

# These keep MathJax from reading two dollar signs as an equation.
_NO_MATHS = "tex2jax_ignore mathjax_ignore"


def flat(table: pd.DataFrame | pd.Series) -> pd.DataFrame:
    """One header row, with a meaningful index as the first columns."""
    frame = pd.DataFrame(table)
    if isinstance(frame.columns, pd.MultiIndex):
        frame = frame.set_axis([" ".join(map(str, c)).strip() for c in frame.columns], axis=1)
    numbered = frame.index.name is None and pd.api.types.is_integer_dtype(frame.index)
    frame = frame.reset_index(drop=numbered, allow_duplicates=True)
    return frame.rename(columns=str).rename_axis(columns=None)


def cell_text(value: Any) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3f}"
    return str(value)


def rows_text(rows: Iterable[Sequence[Any]]) -> list[tuple[str, ...]]:
    """A column of whole numbers has no decimals, even with gaps in it."""
    columns = []
    for column in zip(*rows, strict=True):
        whole = all(value.is_integer() for value in column if isinstance(value, float))
        columns.append([cell_text(int(v) if whole and isinstance(v, float) else v) for v in column])
    return list(zip(*columns, strict=True))


def show_paragraph(text: str, kind: str = "remark", display_id: str | None = None) -> None:
    """Paragraphs with one `display_id` all show its latest text."""
    markup = f'<p class="{kind} {_NO_MATHS}">{html.escape(text)}</p>'
    display({"text/plain": text, "text/html": markup}, raw=True, display_id=display_id)


def show_table(name: str, columns: list[str], rows: list[list[Any]]) -> None:
    frame = pd.DataFrame(rows_text(rows), columns=columns)
    markup = frame.to_html(index=False, classes=_NO_MATHS, border=0)
    shown = {"text/plain": frame.to_string(index=False), "text/html": markup}
    display(shown, raw=True, metadata={"table": name})
