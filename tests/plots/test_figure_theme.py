"""Figures carry the theme, and Plotly's defaults stay the user's."""

import pandas as pd
import plotly.express as px
import plotly.graph_objects as go
import plotly.io as pio
import pytest

from hybridvec_nb import Graph, plots
from hybridvec_nb.plots.theme import apply_theme

SCORES = pd.DataFrame(
    {"vectors": ["a", "b"], "benchmark": "one", "score": 0.5, "low": 0.4, "high": 0.6}
)


def test_own_figures_have_theme_under_any_default(monkeypatch):
    monkeypatch.setattr(pio.templates, "default", "plotly_dark")
    figures = [
        plots.scores(SCORES),
        plots.comparison(SCORES, ["a", "b"]),
        plots.word_map(pd.DataFrame({"word": ["a", "b"], "x": [0, 1], "y": 0})),
        plots.neighbourhood(Graph.from_edges(["a"], ["b"], [1]), "a"),
    ]
    expected = go.layout.Template(plots.TEMPLATE)
    assert all(figure.layout.template == expected for figure in figures)
    assert pio.templates.default == "plotly_dark"


@pytest.mark.parametrize("create_figure", [px.line, px.scatter, px.ecdf, px.bar])
def test_express_figure_looks_as_if_theme_were_default(create_figure, monkeypatch):
    options = {"x": "score", "y": "low", "color": "vectors"}
    with monkeypatch.context() as patch:
        patch.setattr(pio.templates, "default", go.layout.Template(plots.TEMPLATE))
        expected = create_figure(SCORES, **options)
    themed = apply_theme(create_figure(SCORES, **options))
    assert themed.layout.template == expected.layout.template
    assert themed.layout.margin == expected.layout.margin
    for path in ("line.color", "marker.color"):
        colours, expected_colours = (
            [trace[path] for trace in figure.data if path in trace] for figure in (themed, expected)
        )
        assert colours == expected_colours


def test_chosen_template_is_kept():
    figure = px.line(SCORES, x="score", y="low", template="ggplot2")
    assert apply_theme(figure).layout.template == pio.templates["ggplot2"]
