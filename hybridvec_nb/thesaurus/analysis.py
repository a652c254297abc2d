"""Looking into a thesaurus: why two words are joined, and what shape the graph has."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from hybridvec_nb.core.graph import Graph
from hybridvec_nb.thesaurus.table import WordFeatures


def shared_features(salient: WordFeatures, first: str, second: str) -> pd.DataFrame:
    """The features that two words share, those that score well for both first."""
    both = pd.concat([salient.row(first), salient.row(second)], axis=1, join="inner")
    order = np.argsort(-both.min(axis=1).to_numpy(), kind="stable")
    return both.iloc[order].add_prefix("LMI with ").reset_index()


def statistics(graph: Graph) -> dict[str, float]:
    """Size and shape, with edges taken as undirected and isolated words left out."""
    return _shape(graph.symmetric())


def _shape(undirected: Graph) -> dict[str, float]:
    degrees = undirected.degrees[undirected.degrees > 0]
    if not len(degrees):
        return {"words": 0, "edges": 0}
    _, components = connected_components(undirected.adjacency, connection="strong")
    return {
        "words": len(degrees),
        "edges": undirected.n_edges // 2,
        "median degree": int(np.median(degrees)),
        "highest degree": int(degrees.max()),
        "median weight": float(np.median(undirected.adjacency.data)),
        "share in largest component": float(np.bincount(components).max() / len(degrees)),
    }


def threshold_sweep(graph: Graph, thresholds: Iterable[float]) -> pd.DataFrame:
    """The statistics of what is left at each edge threshold."""
    undirected = graph.symmetric()
    return pd.DataFrame([{"threshold": t} | _shape(undirected.threshold(t)) for t in thresholds])
