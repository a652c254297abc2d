"""Benchmark scores as dots with their intervals."""

from itertools import cycle
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from hybridvec_nb.errors import InputError
from hybridvec_nb.plots.theme import ACCENT, COLOURS, INK, TEMPLATE, plain


def scores(results: pd.DataFrame, *, highlight: str = "hybrid", columns: int = 4) -> go.Figure:
    """One panel for each benchmark and one row for each set of vectors, in the order of `results`.

    It needs `vectors`, `benchmark` and `score`, and uses `low`, `high`, `coverage` and `protocol`.
    """
    if results.empty:
        raise InputError("There are no scores to draw. Check the filter that chose them.")
    results = results.assign(
        **{column: results["score"] for column in ("low", "high") if column not in results},
        **({} if "protocol" in results else {"protocol": ""}),
    )
    names, benchmarks, protocols = (
        list(results[column].unique()) for column in ("vectors", "benchmark", "protocol")
    )
    columns = min(columns, len(benchmarks))
    rows = -(-len(benchmarks) // columns)
    height = rows * (22 * len(names) + 76)
    figure = make_subplots(
        rows,
        columns,
        figure=go.Figure(layout={"template": TEMPLATE}),
        shared_yaxes=True,
        subplot_titles=[f"<b>{plain(benchmark)}</b>" for benchmark in benchmarks],
        horizontal_spacing=0.03,
        vertical_spacing=66 / height,
    ).update_annotations(font_size=13)
    colours = dict(zip(protocols, cycle(COLOURS)))
    several = len(protocols) > 1
    in_legend = set()
    for (benchmark, protocol), part in results.groupby(["benchmark", "protocol"], sort=False):
        row, column = divmod(benchmarks.index(benchmark), columns)
        dodge = 0.5 * (protocols.index(protocol) - (len(protocols) - 1) / 2) / len(protocols)
        trace = go.Scatter(
            x=part["score"].tolist(),
            y=[names.index(name) + dodge for name in part["vectors"]],
            error_x=_interval(part) | {"color": "#9aa5b4", "thickness": 1.5},
            mode="markers",
            marker={
                "size": 9,
                "color": colours[protocol]
                if several
                else [
                    ACCENT if name == highlight else colours[protocol] for name in part["vectors"]
                ],
            },
            hovertext=[_describe(score) for _, score in part.iterrows()],
            hoverinfo="text",
            name=plain(protocol),
            legendgroup=plain(protocol),
            showlegend=several and protocol not in in_legend,
        )
        figure.add_trace(trace, row=row + 1, col=column + 1)
        in_legend.add(protocol)
    figure.update_yaxes(
        tickvals=list(range(len(names))),
        ticktext=[f"<b>{plain(name)}</b>" if name == highlight else plain(name) for name in names],
        range=[len(names) - 0.4, -0.6],
        zeroline=False,
    )
    figure.update_xaxes(nticks=5, tickangle=0, showline=True)
    return figure.update_layout(
        height=height + 30, margin={"t": 50, "b": 36}, legend_title_text="protocol"
    )


def comparison(results: pd.DataFrame, names: list[str]) -> go.Figure:
    """A few sets of vectors as bars on each benchmark. The last of `names` stands out."""
    colours = [COLOURS[0]] * len(names) + ["#b9c1cc", "#6f9cc9", ACCENT]
    figure = go.Figure(layout={"template": TEMPLATE})
    for name, colour in zip(names, colours[-len(names) :], strict=True):
        part = results[results["vectors"] == name]
        figure.add_bar(
            x=[plain(benchmark) for benchmark in part["benchmark"]],
            y=part["score"].tolist(),
            error_y=_interval(part) | {"color": INK, "thickness": 1},
            name=plain(name),
            marker_color=colour,
            texttemplate="%{y:.2f}",
            textposition="inside",
            insidetextanchor="start",
            textangle=0,
            hovertext=[_describe(score) for _, score in part.iterrows()],
            hoverinfo="text",
        )
    return figure.update_layout(
        height=380,
        bargap=0.2,
        bargroupgap=0.04,
        showlegend=True,
        legend={"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        margin={"t": 36, "b": 36},
        yaxis_title="Spearman correlation",
    )


def error_bars(frame: pd.DataFrame, axis: str, value: str = "gain") -> dict[str, Any]:
    """plotly express's keywords for the intervals from `low` to `high` around `value`."""
    above, below = frame["high"] - frame[value], frame[value] - frame["low"]
    return {f"error_{axis}": above.tolist(), f"error_{axis}_minus": below.tolist()}


def _interval(part: pd.DataFrame) -> dict[str, object]:
    above, below = error_bars(part, "x", "score").values()
    return {"array": above, "arrayminus": below, "width": 0}


def _describe(score: pd.Series) -> str:
    text = f"{plain(score['vectors'])}: {score['score']:.3f}"
    if score["high"] > score["low"]:
        text += f" ({score['low']:.3f} to {score['high']:.3f})"
    return text + (f"<br>covers {score['coverage']:.0%}" if pd.notna(score.get("coverage")) else "")
