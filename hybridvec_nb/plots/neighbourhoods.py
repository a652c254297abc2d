"""A word and its thesaurus neighbours, drawn as a weighted graph."""

import numpy as np
import plotly.graph_objects as go

from hybridvec_nb.core.graph import Graph
from hybridvec_nb.plots.theme import ACCENT, BLUE, MUTED, TEMPLATE, plain

# In a thesaurus nearly all neighbours are tied to each other, and drawing every tie hides groups.
_TIES_FOR_EACH = 2


def neighbourhood(graph: Graph, word: str, k: int = 12) -> go.Figure:
    """Draw `word`, its `k` heaviest edges with their weights, and ties among those neighbours."""
    ring = graph.neighbours(word, k)
    rows = [graph.index[neighbour] for neighbour in ring["word"]]
    ties = graph.adjacency[rows][:, rows].toarray()
    ties = np.maximum(ties, ties.T)
    order = _related_together(ties)
    ties, words, weights = (
        ties[np.ix_(order, order)],
        ring["word"].to_numpy()[order],
        ring["weight"].to_numpy()[order],
    )
    angles = np.pi / 2 - 2 * np.pi * (np.arange(len(words)) + 0.5) / max(len(words), 1)
    points = np.column_stack([np.cos(angles), np.sin(angles)])
    strongest = max(weights.max(initial=0), ties.max(initial=0))

    def edge(start: np.ndarray, end: np.ndarray, weight: float, colour: str) -> go.Scatter:
        line = {"color": colour, "width": 0.6 + 3.4 * weight / strongest}
        return go.Scatter(
            x=[start[0], end[0]], y=[start[1], end[1]], mode="lines", line=line, hoverinfo="skip"
        )

    drawn = {
        (min(a, b), max(a, b))
        for a in range(len(words))
        for b in np.argsort(-ties[a], kind="stable")[:_TIES_FOR_EACH]
        if ties[a, b] > 0
    }
    traces = [edge(points[a], points[b], ties[a, b], "#d9dee5") for a, b in sorted(drawn)]
    traces += [
        edge(np.zeros(2), point, weight, "#8db4d9")
        for point, weight in zip(points, weights, strict=True)
    ]
    traces.append(
        go.Scatter(
            x=points[:, 0].tolist(),
            y=points[:, 1].tolist(),
            mode="markers+text",
            name="neighbours",
            text=[plain(neighbour) for neighbour in words],
            textposition=[_outward(x, y) for x, y in points],
            hovertext=[
                f"{plain(w)}: {_weight(weight)}" for w, weight in zip(words, weights, strict=True)
            ],
            hoverinfo="text",
            marker={"size": 15, "color": BLUE, "line": {"color": "white", "width": 2}},
            cliponaxis=False,
        )
    )
    notes = [
        {
            "x": 0.6 * x,
            "y": 0.6 * y,
            "text": _weight(weight),
            "bgcolor": "white",
            "font": {"size": 11, "color": MUTED},
        }
        for (x, y), weight in zip(points, weights, strict=True)
    ]
    centre = {
        "text": f"<b>{plain(word)}</b>",
        "bgcolor": ACCENT,
        "borderpad": 6,
        "font": {"size": 15, "color": "white"},
    }
    return go.Figure(
        traces,
        layout={
            "template": TEMPLATE,
            "annotations": [
                note | {"showarrow": False} for note in [*notes, {"x": 0, "y": 0} | centre]
            ],
            "xaxis": {
                "visible": False,
                "range": [-1.65, 1.65],
                "constrain": "domain",
                "fixedrange": True,
            },
            "yaxis": {
                "visible": False,
                "range": [-1.2, 1.2],
                "scaleanchor": "x",
                "scaleratio": 0.9,
                "fixedrange": True,
            },
            "showlegend": False,
            "height": 440,
            "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        },
    )


def _related_together(ties: np.ndarray) -> np.ndarray:
    """An order around the ring that keeps tied words, such as those of one sense, together."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    if len(ties) < 3:
        return np.arange(len(ties))
    distances = (ties.max() - ties)[np.triu_indices(len(ties), 1)]
    return leaves_list(linkage(distances, "average", optimal_ordering=True))


def _outward(x: float, y: float) -> str:
    vertical = "top" if y > 0.5 else "bottom" if y < -0.5 else "middle"
    return f"{vertical} {'right' if x > 0.05 else 'left' if x < -0.05 else 'center'}"


def _weight(weight: float) -> str:
    return (
        f"{weight:,.0f}"
        if weight >= 100
        else f"{weight:.2f}"
        if 0.1 <= weight < 1
        else f"{weight:.3g}"
    )
