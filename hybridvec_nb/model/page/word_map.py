"""The words that the page can search, and the places of those that it draws."""

from itertools import chain, zip_longest
from typing import Any

import numpy as np

from hybridvec_nb import plots
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.field.language import stop_words
from hybridvec_nb.model.page.subject import Subject
from hybridvec_nb.plots.obscenities import is_obscene
from hybridvec_nb.plots.projection import FEWEST_WORDS

DRAWN, SEARCHED = 1000, 6000
NEIGHBOURS = 8


def _chosen(model: Subject, first: list[str], glossary: list[str]) -> list[int]:
    """Rows of the table: `first`, then by turns a common word, a term and a glossary entry."""
    language = model.vectors.provenance.get("settings", {}).get("language")
    stops = stop_words().get(language, frozenset())
    common = [word for word in model.own_words[: 2 * SEARCHED] if word not in stops]
    by_turns = chain(*zip_longest(common, model.terms["term"].head(SEARCHED), glossary[:SEARCHED]))
    rows = model.vectors.rows([*first, *filter(None, by_turns)], fold=False)
    return list(dict.fromkeys(rows[rows >= 0].tolist()))[:SEARCHED]


def word_map(model: Subject, first: list[str], seed: int) -> dict[str, Any] | None:
    """What `map.js` reads. The words that have `points` come first. None for too few words."""
    defined = set(model.vectors.rows(model.glossary["word"].tolist(), fold=False).tolist())
    by_use = [word for word in model.own_words if model.vectors.index[word] in defined]
    rows = _chosen(model, first, by_use)
    if len(rows) < FEWEST_WORDS:
        return None
    words = Vectors([model.vectors.words[row] for row in rows], model.vectors.take_rows(rows))
    layout = plots.project(words.head(DRAWN), seed=seed)
    points = layout[["x", "y"]].to_numpy(float)
    points = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
    drawn = range(len(points))
    return {
        "words": words.words,
        "nearest": plots.nearest(words, NEIGHBOURS).tolist(),
        "points": points.round(4).tolist(),
        "glossary": [i for i in drawn if rows[i] in defined],
        "unlabelled": [i for i in drawn if is_obscene(words.words[i])],
        "kept": float(layout["kept"].mean()),
    }
