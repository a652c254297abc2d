"""Reweighting a thesaurus before it is embedded."""

import numpy as np
import pandas as pd

from hybridvec_nb.core.graph import Graph
from hybridvec_nb.settings.network import Settings


def sharpen(graph: Graph, neighbours: int = 20, decay: float = 1.0) -> Graph:
    """An undirected graph on which walks keep to each word's closest neighbours.

    A thesaurus's weights fall so slowly that a walk would mostly follow weak edges. Each word
    keeps its top `neighbours` and shares one unit of weight among them, in proportion to
    weight / (rank + 1) ** decay. Two words that list each other add their shares.
    With `neighbours=0` the graph is left as it is.
    """
    if neighbours == 0:
        return graph
    chosen = Settings.of(None, neighbours=neighbours, decay=decay)
    kept = graph.top_neighbours(chosen.neighbours)
    rows = np.repeat(np.arange(len(kept)), kept.degrees)
    weights = pd.Series(kept.adjacency.data, dtype=float)
    weights /= (weights.groupby(rows).rank(ascending=False) + 1) ** chosen.decay  # ties share one
    shares = kept.adjacency.copy()
    shares.data[:] = weights / weights.groupby(rows).transform("sum")
    return Graph(graph.words, shares + shares.T)
