"""The vectors of a spaCy pipeline."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from hybridvec_nb.errors import InputError
from hybridvec_nb.formats.spacy_process import call_without_torch


def _vectors(rows: dict[str, int], matrix: np.ndarray) -> tuple[list[str], np.ndarray]:
    """Case variants that all share one row become one lower-case word."""
    distinct: dict[str, int] = {}
    for word, row in rows.items():
        if distinct.setdefault(word.lower(), row) != row:
            distinct[word.lower()] = -1
    kept = {(w.lower() if distinct[w.lower()] >= 0 else w): row for w, row in rows.items()}
    if not kept:
        raise InputError(
            "This spaCy pipeline has no table of word vectors: `sm` and `trf` pipelines have none, "
            "and nor have those that use floret, as Finnish and Ukrainian do at every size. Use an "
            "`lg` pipeline that has one, or fastText's .vec file for the language."
        )
    if len(distinct) > 1.01 * (used := len(set(rows.values()))):
        raise InputError(
            f"This spaCy pipeline puts {len(distinct):,} words on {used:,} vectors, as `md` "
            "pipelines do, so different words would be equal. Use the `lg` pipeline."
        )
    return list(kept), matrix[list(kept.values())]


def from_pipeline(nlp: Any) -> tuple[list[str], np.ndarray]:
    strings, table = nlp.vocab.strings, nlp.vocab.vectors
    rows = {strings[key]: row for key, row in table.key2row.items() if key in strings}
    return _vectors(rows, np.asarray(table.data))


def _resolve_keys(vocab_directory: Path) -> dict[str, int]:
    import srsly
    from spacy.strings import get_string_id
    from spacy.symbols import IDS

    strings = json.loads((vocab_directory / "strings.json").read_bytes())
    strings += IDS  # spaCy never stores its reserved symbols, such as "number" and "root"
    by_hash = {get_string_id(text): text for text in strings}
    key_rows = srsly.read_msgpack(vocab_directory / "key2row")
    return {by_hash[key]: row for key, row in key_rows.items() if key in by_hash}


def read_keys(folder: Path) -> dict[str, int]:
    """Each key's row, frequent keys first."""
    return call_without_torch(_resolve_keys, folder / "vocab")


def read_folder(folder: Path) -> tuple[list[str], np.ndarray]:
    """Reads the table alone: `spacy.load` would build what the folder's config asks for."""
    try:
        return _vectors(read_keys(folder), np.load(folder / "vocab" / "vectors", mmap_mode="r"))
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(
            f"{folder} is not a spaCy pipeline with vectors ({error}). Name a vector file, or the "
            "folder that holds `vocab`."
        ) from error
