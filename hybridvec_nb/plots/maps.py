"""Maps of words, each with its measure of faithfulness."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from hybridvec_nb.errors import InputError
from hybridvec_nb.plots.obscenities import is_obscene
from hybridvec_nb.plots.theme import BLUE, COLOURS, MUTED, RULE, TEMPLATE, plain

# A column's name, a label for each word by word, or one for each row.
type Colouring = str | Mapping[str, Any] | pd.Series | Sequence[Any] | None

# SVG is sharper and needs no graphics driver, but stutters beyond a few thousand points.
_WEBGL_FROM = 2_500
_UNLABELLED = "other"
# A label is an annotation, since those stay in front of WebGL points.
_LABEL = {
    "name": "label",
    "showarrow": False,
    "yshift": 10,
    "font": {"size": 12},
    "bgcolor": "rgba(255,255,255,0.75)",
    "borderpad": 0,
}


def word_map(
    frame: pd.DataFrame,
    color: Colouring = None,
    *,
    labels: int = 40,
    neighbours: np.ndarray | None = None,
) -> go.Figure:
    """Draw the result of `project`, naming about `labels` words spread over the map.

    The report gives every map a search box. With `neighbours`, from `nearest`, a search also
    marks the word's neighbours in the full space.
    """
    figure = word_maps({"": frame}, color, labels=labels).update_layout(height=620, margin_t=30)
    if neighbours is not None:
        for trace in figure.data:
            trace.customdata = np.column_stack(
                [trace.customdata, neighbours[trace.customdata[:, 0]]]
            ).astype(np.int32)
    return figure


def word_maps(
    frames: Mapping[str, pd.DataFrame],
    color: Colouring = None,
    *,
    labels: int = 14,
    columns: int = 2,
) -> go.Figure:
    """Draw several results of `project` side by side, by title, with one legend."""
    if not frames:
        raise InputError("There is no map to draw. Pass at least one result of plots.project.")
    columns = min(columns, len(frames))
    rows = -(-len(frames) // columns)
    figure = make_subplots(
        rows,
        columns,
        subplot_titles=[_title(name, frame) for name, frame in frames.items()],
        horizontal_spacing=0.02,
        vertical_spacing=0.14 / rows,
        figure=go.Figure(layout={"template": TEMPLATE}),
    ).update_annotations(font_size=13)
    groups = {name: _groups(frame, color) for name, frame in frames.items()}
    by_size = pd.concat(groups.values()).value_counts().index
    palette = dict(zip(by_size.drop(_UNLABELLED, errors="ignore"), cycle(COLOURS)))
    palette = {_UNLABELLED: BLUE if color is None else "#b9c1cc"} | palette
    scatter = go.Scattergl if sum(map(len, frames.values())) > _WEBGL_FROM else go.Scatter
    notes = list(figure.layout.annotations)
    in_legend: set[str] = set()
    for panel, (name, frame) in enumerate(frames.items()):
        suffix = str(panel + 1) if panel else ""
        for group, colour in palette.items():
            members = np.flatnonzero(groups[name] == group)
            if not len(members):
                continue
            part = frame.iloc[members]
            figure.add_trace(
                scatter(
                    x=part["x"].to_numpy(np.float32),
                    y=part["y"].to_numpy(np.float32),
                    customdata=members[:, None],
                    hovertext=[plain(word) for word in part["word"]],
                    hoverinfo="text",
                    mode="markers",
                    marker={
                        "color": colour,
                        "opacity": 0.6,
                        "size": float(np.clip(250 / len(frame) ** 0.5, 3, 9)),
                    },
                    name=plain(group),
                    legendgroup=plain(group),
                    showlegend=color is not None and group not in in_legend,
                    xaxis=f"x{suffix}",
                    yaxis=f"y{suffix}",
                )
            )
            in_legend.add(group)
        # With fixed ranges, a new label doesn't make plotly work through every point again.
        for axis in "xy":
            low, high = float(frame[axis].min()), float(frame[axis].max())
            margin = 0.06 * (high - low) or 1
            figure.layout[f"{axis}axis{suffix}"].range = [low - margin, high + margin]
        axes = {"xref": f"x{suffix}", "yref": f"y{suffix}"}
        notes += [landmark | axes for landmark in _landmarks(frame, labels)]
    # A map's axes have no meaning, so they get a frame and nothing else.
    bare = {
        "showticklabels": False,
        "showgrid": False,
        "zeroline": False,
        "showline": True,
        "mirror": True,
    }
    figure.update_xaxes(linecolor=RULE, **bare).update_yaxes(linecolor=RULE, **bare)
    figure.layout.annotations = notes
    words = {word for frame in frames.values() for word in frame["word"].tolist()}
    return figure.update_layout(
        height=90 + 400 * rows,
        margin={"l": 6, "r": 6, "t": 64, "b": 36},
        legend={
            "orientation": "h",
            "x": 0.5,
            "xanchor": "center",
            "y": -0.005,
            "itemsizing": "constant",
        },
        meta={"word_map": True, "never_labelled": sorted(map(plain, filter(is_obscene, words)))},
    )


def _landmarks(frame: pd.DataFrame, count: int) -> list[dict[str, Any]]:
    """Labels for up to `count` words that lie apart, the first (most frequent) rows first."""
    frame = frame.loc[[not is_obscene(word) for word in frame["word"].tolist()]]
    chosen = frame if len(frame) <= count else _spread(frame, count)
    return [
        {"x": float(x), "y": float(y), "text": plain(word)} | _LABEL
        for word, x, y in chosen[["word", "x", "y"]].to_numpy()
    ]


def _title(name: str, frame: pd.DataFrame) -> str:
    lines = [f"<b>{plain(name)}</b>"] if name else []
    if {"kept", "trust"} <= set(frame.columns):
        kept, trust = frame["kept"].mean(), frame["trust"].mean()
        measure = f"{kept:.0%} of nearest neighbours kept, trustworthiness {trust:.2f}"
        lines.append(f"<span style='color:{MUTED}'>{measure}</span>")
    return "<br>".join(lines) or " "


def _groups(frame: pd.DataFrame, color: Colouring) -> pd.Series:
    if color is None:
        return pd.Series(_UNLABELLED, index=frame.index)
    if isinstance(color, str):
        if color not in frame.columns:
            raise InputError(
                f"The map has no column {color!r} to colour by. It has {', '.join(frame.columns)}."
            )
        values = frame[color]
    elif isinstance(color, Mapping | pd.Series):
        values = frame["word"].map(color)
    else:
        values = pd.Series(list(color), index=frame.index)
    return values.astype(object).fillna(_UNLABELLED).astype(str)


def _spread(frame: pd.DataFrame, count: int) -> pd.DataFrame:
    points = frame[["x", "y"]].to_numpy(float)
    points = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
    clearance = np.array([0.75, 0.45]) / max(count, 1) ** 0.5
    free = np.ones(len(frame), bool)
    chosen: list[int] = []
    while free.any() and len(chosen) < count:
        chosen.append(int(free.argmax()))
        free &= (np.abs(points - points[chosen[-1]]) > clearance).any(axis=1)
    return frame.iloc[chosen]
