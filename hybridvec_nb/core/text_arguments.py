"""Validating an argument that holds texts, which callers often take from a table."""

from collections.abc import Iterable
from typing import Any

from hybridvec_nb.errors import InputError


def as_text_iterable(texts: Any, parameter: str) -> Iterable[Any]:
    """Return an iterable over the cells of `texts`. A single string is one text.

    Iterating over a DataFrame gives its column names, so a table or 2-D array is replaced by its
    only column. Raises `InputError`, naming `parameter`, if it has several.
    """
    if isinstance(texts, str):
        return [texts]
    shape: tuple[int, ...] = getattr(texts, "shape", ())
    if len(shape) != 2:
        return texts
    if shape[1] != 1:
        raise InputError(
            f"{parameter} must be one column of texts, got a table with {shape[1]} columns. "
            f"Select one, as in table[{next(iter(getattr(texts, 'columns', ())), 'text')!r}]."
        )
    return getattr(texts, "iloc", texts)[:, 0]
