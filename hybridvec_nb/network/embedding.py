"""From a graph to vectors: DeepWalk, node2vec and LINE."""

from typing import Any

import numpy as np
from scipy import sparse

from hybridvec_nb.core.graph import Graph
from hybridvec_nb.core.linalg import unit_rows
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.errors import InputError
from hybridvec_nb.network import skipgram
from hybridvec_nb.network.reference import reference_model
from hybridvec_nb.network.sampling import Choices, draw
from hybridvec_nb.network.smoothing import smoothed
from hybridvec_nb.network.walks import Walker
from hybridvec_nb.network.weighting import sharpen
from hybridvec_nb.settings.network import Call, Settings

STAR = 8  # LINE's edges are drawn this many at a time around one node, and share negatives


def embed(
    graph: Graph,
    method: str = "node2vec",
    settings: Settings | None = None,
    *,
    threads: int = 1,
    seed: int = 0,
    **changes: Any,
) -> Vectors:
    """A vector for each word that has an edge. Edges count in both directions.

    `changes` replace fields of `settings`; `order` is short for `line_order`. DeepWalk is node2vec
    with p = q = 1. LINE draws `walks * length` edges for each word.
    """
    call = Call.of(None, method=method, threads=threads, seed=seed)
    if "order" in changes:
        changes["line_order"] = changes.pop("order")
    if method == "line":
        if changes.get("engine") == "node2vec":
            raise InputError("The node2vec engine has no LINE. Use the numba engine.")
        changes.setdefault("engine", "numba")  # a study's engine is meant for its walks
    chosen = Settings.of(settings, **changes)
    if method != "node2vec":
        chosen = Settings.of(chosen, p=1, q=1)
    graph = sharpen(graph, chosen.neighbours, chosen.decay).symmetric().without_isolated()
    if not graph.n_edges:
        raise InputError("The graph has no edges to embed. Lower its threshold, or give more data.")

    if method == "line":
        matrix = _line(graph.adjacency, chosen, call)
    elif chosen.engine == "node2vec":
        matrix = reference_model(graph, chosen, call.seed).matrix(chosen.add_context)
    else:
        walker = Walker(graph.adjacency, chosen.p, chosen.q)
        model = skipgram.train(
            lambda starts, rng: walker.walk(starts, chosen.length, rng),
            len(graph),
            desc=method,
            **skipgram.options(chosen, call),
        )
        own, share = model.matrix(chosen.add_context), chosen.smoothing
        matrix = smoothed(own, model, graph.adjacency, walker.choices, share, call.seed)
    made = chosen.model_dump(exclude={"wordnet_walks", "gloss_weight"}) | call.model_dump()
    return Vectors(graph.words, matrix, made)


def _line(adjacency: sparse.csr_matrix, settings: Settings, call: Call) -> np.ndarray:
    """First order scores an edge with one table of vectors, second order with two."""
    neighbours = Choices.of(adjacency)
    strengths = adjacency.astype(np.float64).sum(axis=1).T
    centres = Choices.of(sparse.csr_matrix(strengths / strengths.max()))

    def stars(starts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        # A centre by strength and then a neighbour by weight is an edge by weight.
        centre = draw(centres, np.zeros((len(starts), 1)), rng)
        return np.hstack([centre, draw(neighbours, centre.repeat(STAR, axis=1), rng)])

    def fit(tied: bool, dim: int) -> np.ndarray:
        passes = -(-settings.walks * settings.length // STAR)
        own = {"passes": passes, "length": 1 + STAR, "window": None, "dim": dim, "tied": tied}
        options: dict[str, Any] = skipgram.options(settings, call) | own
        model = skipgram.train(stars, adjacency.shape[0], desc="LINE", **options)
        return model.matrix(settings.add_context)

    dim = settings.dim
    if settings.line_order != "both":
        return fit(settings.line_order == "first", dim)
    return np.hstack([unit_rows(fit(True, dim // 2)), unit_rows(fit(False, dim - dim // 2))])


def random_walks(
    graph: Graph, *, p: float = 1.0, q: float = 1.0, walks: int = 1, length: int = 80, seed: int = 0
) -> list[list[str]]:
    """The walks themselves, as words. They follow each edge's direction and stop at a dead end."""
    chosen = Settings.of(None, p=p, q=q, walks=walks, length=length)
    starts = np.tile(np.arange(len(graph)), chosen.walks)
    rng = np.random.default_rng(Call.of(None, seed=seed).seed)
    rows = Walker(graph.adjacency, chosen.p, chosen.q).walk(starts, chosen.length, rng)
    return [[graph.words[node] for node in row if node >= 0] for row in rows.tolist()]
