"""Adding a term to a model, without building it again."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from hybridvec_nb import notes
from hybridvec_nb.core.centroid import rank_weights
from hybridvec_nb.core.linalg import unit_rows
from hybridvec_nb.core.text import is_word
from hybridvec_nb.core.text_arguments import as_text_iterable
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.errors import InputError
from hybridvec_nb.field import terms
from hybridvec_nb.model.data import Field, ModelData
from hybridvec_nb.model.selection import count_general_words
from hybridvec_nb.sources.glossary import COLUMNS
from hybridvec_nb.sources.names import entry_names


def _create_general_field(table: Vectors) -> Field:
    """Every word of a general model is its own."""
    return Field(
        rows=np.arange(len(table)),
        uses=np.zeros(len(table), int),
        anchors=np.empty(0, int),
        weights=rank_weights(table),
        names=[],
        tuned={},
        terms=pd.DataFrame(columns=terms.COLUMNS),
        glossary=pd.DataFrame(columns=COLUMNS),
        is_adapted=False,
    )


def _with_entry(glossary: pd.DataFrame, names: list[str], sense: str, key: str) -> pd.DataFrame:
    """With no id, it is another sense of the term's entry, if the term has just one."""
    same = glossary["word"] == names[0]
    if not key and glossary["id"][same].nunique() == 1:
        key = glossary["id"][same].iloc[0]
    replaced = same & (glossary["id"] == key) & glossary["definition"].isin(["", sense])
    synonyms, broader = (
        list(dict.fromkeys([*(item for items in glossary[part][replaced] for item in items), *new]))
        for part, new in (("synonyms", names[1:]), ("broader", []))
    )
    rows = [*glossary[~replaced].to_numpy(), (names[0], sense, synonyms, key, broader)]
    return pd.DataFrame(map(tuple, rows), columns=COLUMNS)


def _set_vectors(table: Vectors, names: list[str], matrix: np.ndarray) -> Vectors:
    """Return `table` with these rows, rounded to float16: replaced if known, else appended."""
    matrix = matrix.astype(np.float16)
    rows = table.rows(names, fold=False)
    is_known = rows >= 0
    if is_known.any():
        changed = table.compact_matrix.copy()
        changed[rows[is_known]] = matrix[is_known]
        table = Vectors(table.words, changed, check=False, ranks=table.explicit_ranks)
    new_names = [name for name, row in zip(names, rows, strict=True) if row < 0]
    return table.concatenate(Vectors(new_names, matrix[~is_known], check=False))


def add_term[M: ModelData](
    model: M,
    define: Callable[[str, list[str]], np.ndarray],
    term: str,
    definition: str,
    synonyms: str | Iterable[str],
    key: str,
) -> M:
    """Return `model` with the term in its table and its glossary."""
    if not all(isinstance(text, str) and is_word(text) for text in (term, definition)):
        raise InputError(f"Give a term and its definition, not {term!r} and {definition!r}.")
    table = model.vectors
    field = model.field or _create_general_field(table)
    names = entry_names([term, *as_text_iterable(synonyms, "synonyms")], definition, False)
    glossary = _with_entry(field.glossary, names, " ".join(definition.split()), str(key))
    senses = glossary["definition"][glossary["word"] == names[0]]
    vector = define(names[0], [text for text in senses if text])

    # What the corpus taught still counts. A general meaning gives way to the definition.
    rows = table.rows(names, fold=False)
    is_used = np.isin(rows, field.rows[field.uses > 0])
    matrix = unit_rows(vector + unit_rows(table.embed(names)) * is_used[:, None])
    if moved := [name for name in names if name in table.index]:
        notes.say(f"The definition has changed the vector of {', '.join(map(repr, moved))}.")
    new_table = _set_vectors(table, names, matrix)
    added_terms = [*table.provenance.get("added", []), names[0]]
    new_table.provenance = table.provenance | {"added": added_terms}

    rows[rows < 0] = np.arange(len(table), len(new_table))
    new_own_rows = rows[~np.isin(rows, field.rows)]
    in_glossary = field.terms["in_glossary"] | field.terms["term"].isin(names)
    new_field = replace(
        field,
        rows=np.append(field.rows, new_own_rows),
        uses=np.append(field.uses, np.zeros_like(new_own_rows)),
        weights=np.pad(field.weights, (0, len(new_table) - len(table)), constant_values=1),
        names=list(dict.fromkeys([*field.names, *names])),
        terms=field.terms.assign(in_glossary=in_glossary),
        glossary=glossary,
        general_word_count=count_general_words(model),
    )
    return replace(model, vectors=new_table, field=new_field)
