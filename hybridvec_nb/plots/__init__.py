"""Figures for the notebooks and the report. Plotly's own defaults are never changed."""

from hybridvec_nb.plots.maps import word_map, word_maps
from hybridvec_nb.plots.neighbourhoods import neighbourhood
from hybridvec_nb.plots.projection import faithfulness, nearest, project
from hybridvec_nb.plots.scoring import comparison, error_bars, scores
from hybridvec_nb.plots.theme import ACCENT, BLUE, COLOURS, MUTED, TEMPLATE, plain

__all__ = [
    "ACCENT",
    "BLUE",
    "COLOURS",
    "MUTED",
    "TEMPLATE",
    "comparison",
    "error_bars",
    "faithfulness",
    "nearest",
    "neighbourhood",
    "plain",
    "project",
    "scores",
    "word_map",
    "word_maps",
]
