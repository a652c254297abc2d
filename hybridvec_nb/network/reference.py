"""The `node2vec` package with gensim, as a reference for small graphs."""

import random

import numpy as np

from hybridvec_nb.core.graph import Graph
from hybridvec_nb.errors import InputError, Unavailable
from hybridvec_nb.network.skipgram import Model
from hybridvec_nb.settings.network import Settings

MAX_EDGE_PAIRS = 20_000_000  # the package stores a probability for each, computed in Python


def reference_model(graph: Graph, settings: Settings, seed: int) -> Model:
    """Always on one thread, since gensim's threads race and would not repeat a result."""
    edge_pairs = int((graph.degrees.astype(np.int64) ** 2).sum())
    if edge_pairs > MAX_EDGE_PAIRS:
        raise InputError(
            f"The node2vec engine would tabulate {edge_pairs:,} pairs of edges, and its limit is "
            f"{MAX_EDGE_PAIRS:,}. Use the numba engine, or a smaller graph."
        )
    try:
        from node2vec import Node2Vec
    except ModuleNotFoundError as error:
        raise Unavailable(
            "The node2vec engine needs gensim, and then: pip install --no-deps node2vec==0.5.0"
        ) from error

    walking = settings.dim, settings.length, settings.walks, settings.p, settings.q
    states = random.getstate(), np.random.get_state()  # the package reseeds both
    try:
        walker = Node2Vec(graph.to_networkx(), *walking, quiet=True, seed=seed)
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
    training = {"window": settings.window, "negative": settings.negatives, "alpha": settings.rate}
    model = walker.fit(**training, sample=0, min_count=1, epochs=1, seed=seed)
    rows = [model.wv.key_to_index[word] for word in graph.words]
    return Model(model.wv.vectors[rows], model.syn1neg[rows])
