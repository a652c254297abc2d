"""Published data by name, and readers for the files that users bring."""

import os
from pathlib import Path
from typing import Any

import pandas as pd

from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.errors import InputError
from hybridvec_nb.formats import spacy_vectors
from hybridvec_nb.sources import named
from hybridvec_nb.sources.catalogue import SOURCES
from hybridvec_nb.sources.edges import read_edges
from hybridvec_nb.sources.fetch import fetch_all, path, present
from hybridvec_nb.sources.glossary import read_glossary, read_terms
from hybridvec_nb.sources.named import glove_spellings, lin_thesaurus, wordnet
from hybridvec_nb.sources.wordnet_files import WordNet

__all__ = [
    "WordNet",
    "fetch_all",
    "glove_spellings",
    "lin_thesaurus",
    "path",
    "read_edges",
    "read_glossary",
    "read_terms",
    "status",
    "vectors",
    "wordnet",
]
_NAMED_VECTORS = {"glove": named.glove, "word2vec": named.word2vec}


def vectors(source: Any, limit: int | None = None, encoding: str | None = None) -> Vectors:
    """From a catalogue name, a file, a gensim model or vectors, or a spaCy pipeline."""
    if isinstance(source, Vectors):
        return source.head(limit)
    if isinstance(source, str) and source in _NAMED_VECTORS:
        return _NAMED_VECTORS[source]().head(limit)
    if isinstance(source, str | os.PathLike):
        if not Path(source).expanduser().exists():
            raise InputError(
                f"{source} is neither a file nor one of {', '.join(_NAMED_VECTORS)}. "
                "Check the name and the current folder."
            )
        return Vectors.load(source, limit, encoding)
    keyed = getattr(source, "wv", source)
    if hasattr(keyed, "index_to_key"):
        return Vectors(map(str, keyed.index_to_key), keyed.vectors).head(limit)
    if hasattr(source, "pipe_names"):
        return Vectors(*spacy_vectors.from_pipeline(source)).head(limit)
    raise InputError(f"Can't take vectors from a {type(source).__name__}. Give a file or a name.")


def status() -> pd.DataFrame:
    """Each source, whether it is on this machine, and its credit and terms."""
    rows = [
        (s.name, s.holds, bool(present(s.name) or s.gensim), s.credit, s.terms)
        for s in SOURCES.values()
    ]
    return pd.DataFrame(rows, columns=["source", "holds", "present", "credit", "terms"])
