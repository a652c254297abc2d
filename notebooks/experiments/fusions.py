"""The vectors that a `Fusion` describes."""

from collections.abc import Mapping

import numpy as np

from hybridvec_nb.core.graph import Graph
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.errors import InputError
from hybridvec_nb.fusion.combine import concat, pca, shuffled, svd
from hybridvec_nb.fusion.retrofit import retrofit
from hybridvec_nb.settings.evaluation import Fusion, Settings

Inputs = Mapping[str, Vectors | Graph]  # a run's results, by name


def retrofit_threshold(name: str, graph: Graph, settings: Settings) -> float:
    """The settings' threshold for this thesaurus, or else one that follows its own scale."""
    lin = name == "thesaurus-lin"
    chosen = settings.retrofit_threshold_lin if lin else settings.retrofit_threshold_corpus
    if chosen is not None:
        return chosen
    share = settings.retrofit_edges_per_word * len(graph) / max(1, graph.n_edges)
    return float(np.quantile(graph.adjacency.data, 1 - share)) if share < 1 else 0.0


def make(
    fusion: Fusion,
    inputs: Inputs,
    settings: Settings,
    seed: int = 0,
    words: list[str] | None = None,
) -> Vectors:
    """All of `fusion`, or at least its rows for `words`."""

    def source(name: str) -> Vectors:
        if not isinstance(found := inputs[name], Vectors):
            raise InputError(f"{fusion.name} can't be made: {name} is not a set of vectors.")
        return shuffled(found, seed) if name in fusion.shuffled else found

    if fusion.method == "retrofit":
        vectors, name = source(fusion.sources[0]), fusion.sources[1]
        if not isinstance(graph := inputs[name], Graph):
            raise InputError(f"{fusion.name} can't be made: {name} is not a graph.")
        if words is not None:  # a word outside the graph moves no other
            vectors = vectors.subset([*graph.words, *words])
        start = vectors.unit() if fusion.raw else vectors
        return retrofit(start, graph, retrofit_threshold(name, graph, settings))

    sources = [source(name) for name in fusion.sources]
    weights = None if fusion.raw else [1] + [settings.weight] * (len(sources) - 1)
    if fusion.method == "concat":
        return concat(*sources, weights=weights, raw=fusion.raw, words=words)
    reduce = pca if fusion.method == "pca" else svd
    return reduce(*sources, dim=settings.dim, weights=weights, raw=fusion.raw, words=words)
