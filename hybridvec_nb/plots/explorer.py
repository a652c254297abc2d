"""The live explorer: one word in every view, in the dictionary, in the thesaurus and on the map."""

import difflib
import html
import json
from collections.abc import Mapping
from typing import Any

import ipywidgets
import numpy as np
import pandas as pd
import plotly.graph_objects as go

from hybridvec_nb import notes
from hybridvec_nb.core.graph import Graph
from hybridvec_nb.core.text import fold
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.errors import HybridVecError, InputError
from hybridvec_nb.plots.drawing import Drawing
from hybridvec_nb.plots.maps import Colouring, word_map
from hybridvec_nb.plots.neighbourhoods import neighbourhood
from hybridvec_nb.plots.obscenities import is_obscene
from hybridvec_nb.plots.projection import FEWEST_WORDS, project
from hybridvec_nb.plots.theme import MUTED, RULE, TEMPLATE, plain

type View = Any  # Vectors, or a model: anything with `vectors` and `encode`

_SUGGEST_FROM = 50_000  # spelling suggestions come from this many of the most frequent words
_OWN_MAP_WORDS = 1_000
_STYLE = f"""<style>
.hybridvec-explorer .widget-html > .widget-html-content {{ line-height: 1.45 }}
.hybridvec-explorer h4 {{ margin: 10px 0 4px }}
.hybridvec-explorer table {{ border-collapse: collapse; width: 100% }}
.hybridvec-explorer th, .hybridvec-explorer td {{ text-align: left; padding: 1px 12px 1px 0 }}
.hybridvec-explorer th {{ border-bottom: 1px solid {RULE} }}
.hybridvec-explorer ol {{ margin: 0; max-height: 230px; overflow-y: auto }}
.hybridvec-explorer small {{ color: {MUTED}; font-weight: normal }}
.hybridvec-explorer :is(td, .textpoint text) {{ cursor: pointer; pointer-events: all }}
</style>"""


def _table(view: View) -> Vectors:
    return view.vectors if hasattr(view, "vectors") else view


def _vector(view: View, text: str) -> np.ndarray:
    """Zeros where the view has nothing for this text."""
    if text in _table(view) or not hasattr(view, "encode"):
        return _table(view).embed([text])[0]
    with notes.muted():
        return view.encode([text])[0]


def _nearest(view: View, text: str, among: Vectors, k: int) -> list[str]:
    vector = _vector(view, text)
    return among.neighbours(vector, k, [text])["word"].tolist() if vector.any() else []


def side_by_side(views: Mapping[str, View], word: str, k: int = 10) -> pd.DataFrame:
    """The `k` nearest neighbours of `word`, one column for each view."""
    columns = {
        name: pd.Series(_nearest(view, word, _table(view), k) or ["(no vector)"])
        for name, view in views.items()
    }
    table = pd.DataFrame(columns).fillna("")
    return table.set_axis(pd.RangeIndex(1, len(table) + 1, name="rank"))


def _own_map(view: View) -> pd.DataFrame:
    own = _table(view).subset(getattr(view, "own_words", [])[:_OWN_MAP_WORDS])
    return project(own if len(own) >= FEWEST_WORDS else _table(view).head(_OWN_MAP_WORDS))


def _heading(title: str, note: str) -> str:
    return f"<h4>{html.escape(title)} <small>{html.escape(note)}</small></h4>"


class Explorer(ipywidgets.VBox):
    """Type a word or phrase, or click one. `frame` is a map of the first view, or one is made."""

    def __init__(
        self,
        views: Mapping[str, View] | View,
        frame: pd.DataFrame | None = None,
        *,
        thesaurus: Graph | None = None,
        dictionary: pd.DataFrame | None = None,
        color: Colouring = None,
        word: str | None = None,
        k: int = 10,
    ) -> None:
        views = views if isinstance(views, Mapping) else {"the model": views}
        if not views or not all(isinstance(_table(view), Vectors) for view in views.values()):
            raise InputError("The explorer needs a model, Vectors, or {name: either}.")
        self._views, self._thesaurus, self._k = views, thesaurus, k
        # Of case twins the least capitalised sorts last, and wins, as it does in `Vectors`.
        self._nodes = {fold(node): node for node in sorted(thesaurus.words if thesaurus else ())}
        self._senses = None
        if dictionary is not None:
            self._senses = dictionary["definition"].set_axis(dictionary["word"].map(fold))
        self._first_name, self._first = next(iter(views.items()))
        frame = _own_map(self._first) if frame is None else frame
        self._mapped = Vectors(frame["word"], _table(self._first).embed(frame["word"]))

        self.search = ipywidgets.Text(
            description="Word", placeholder="type a word, press Enter", continuous_update=False
        )
        self.neighbours = ipywidgets.HTML(layout={"flex": "1 1 580px", "margin": "0 16px 0 0"})
        self.definitions = ipywidgets.HTML(layout={"flex": "1 1 360px"})
        self.place, self.thesaurus_title, self._state = (ipywidgets.HTML() for _ in range(3))
        figures = [
            ipywidgets.VBox([title, ipywidgets.HTML(f'<div class="{name}"></div>')])
            for name, title in (("map", self.place), ("graph", self.thesaurus_title))
        ]
        rows = [
            ipywidgets.HBox(row, layout={"flex_flow": "row wrap"})
            for row in ([self.neighbours, self.definitions], figures)
        ]
        # A figure in a box doesn't follow the box's width, so both have their own.
        drawing = Drawing(word_map(frame, color, labels=24).update_layout(width=600, height=480))
        super().__init__([ipywidgets.HTML(_STYLE), self.search, *rows, self._state, drawing])
        self.add_class("hybridvec-explorer").add_class("mathjax_ignore")
        self.search.observe(lambda change: self._show(change["new"].strip()), "value")
        self.search.value = word or next((w for w in self._mapped if not is_obscene(w)), "")

    def _show(self, word: str) -> None:
        if not word:
            return
        try:
            self.neighbours.value = self._neighbours_html(word)
            self.marks = self._marks(word)
        except HybridVecError as error:  # JupyterLab would hide it in its log
            self.neighbours.value = _heading(f"Can't place “{word}”", str(error))
            self.place.value, self.marks = "", {"pin": None, "near": []}
        self.definitions.value = self._definitions_html(word)
        self.graph = self._neighbourhood(word)
        state = json.dumps(self.marks | {"graph": json.loads(self.graph.to_json())})
        self._state.value = f'<data value="{html.escape(state)}"></data>'

    def _neighbours_html(self, word: str) -> str:
        table = side_by_side(self._views, word, self._k).to_html(index=False, border=0)
        if any(word in _table(view) for view in self._views.values()):
            return _heading(f"Nearest to “{word}” in each view", "by cosine") + table
        close = difflib.get_close_matches(fold(word), _table(self._first).words[:_SUGGEST_FROM])
        close = [other for other in close if not is_obscene(other)]
        hint = f"Did you mean {', '.join(close)}?" if close else ""
        if any(_vector(view, word).any() for view in self._views.values()):
            note = "It has no row of its own, so the model encoded it."
            hint = "" if " " in word else hint
            return _heading(f"Nearest to “{word}”", f"{note} {hint}") + table
        return _heading(f"No view has “{word}”", hint or "Try a more common word.")

    def _definitions_html(self, word: str) -> str:
        if self._senses is None:
            return ""
        senses = self._senses[self._senses.index == fold(word)]
        items = "".join(f"<li>{html.escape(definition)}</li>" for definition in senses)
        heading = _heading("Definitions", f"{len(senses) or 'none'} in the dictionary")
        return f"{heading}<ol>{items}</ol>"

    def _marks(self, word: str) -> dict[str, Any]:
        """The rows of the map to pin and to ring."""
        near = _nearest(self._first, word, self._mapped, self._k)
        row, *ringed = self._mapped.rows([word, *near]).tolist()
        if row >= 0:
            note = "rings mark its nearest words; drag to zoom, click a point or a label"
            pin = {"row": row, "text": plain(self._mapped.words[row])}
        elif near:
            note = f"“{word}” is not on the map, so it is shown at “{near[0]}”, the nearest there"
            pin = {"row": ringed[0], "text": plain(f"near {word}")}
        else:
            note, pin = f"“{word}” has no vector here", None
        self.place.value = _heading(f"Map of {self._first_name}", note)
        return {"pin": pin, "near": ringed}

    def _neighbourhood(self, word: str) -> go.Figure:
        if self._thesaurus is None:
            return go.Figure(layout={"template": TEMPLATE})
        key = word if word in self._thesaurus else self._nodes.get(fold(word))
        note = f"“{word}” is not in it" if key is None else "edge weights; click a word"
        self.thesaurus_title.value = _heading("Thesaurus", note)
        if key is None:
            return go.Figure(layout={"template": TEMPLATE})
        return neighbourhood(self._thesaurus, key, self._k).update_layout(width=440)
