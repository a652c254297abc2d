"""Words joined by weighted edges."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from hybridvec_nb import outputs, store
from hybridvec_nb.core.sparse_rows import at_least, strongest
from hybridvec_nb.errors import InputError, UnknownWord
from hybridvec_nb.files import PathLike, format_suffix

if TYPE_CHECKING:
    import pandas as pd


class Graph:
    """A CSR matrix whose row i holds the positive weights of the edges that leave `words[i]`.

    It may be directed, as a thesaurus of top neighbours is. Treat an instance as read-only.
    """

    def __init__(self, words: Iterable[str], adjacency: Any) -> None:
        self.words: list[str] = words.tolist() if isinstance(words, np.ndarray) else list(words)
        self.adjacency = sparse.csr_matrix(adjacency, dtype=np.float32)
        if self.adjacency.shape != (len(self), len(self)):
            raise InputError(
                f"{len(self)} words need a square matrix of that size, "
                f"not one of shape {self.adjacency.shape}."
            )
        self.adjacency.sum_duplicates()
        weights = self.adjacency.data
        if len(weights) and not (weights.min() > 0 and np.isfinite(weights.max())):
            _check_weights(self.words, self._sources(), self.adjacency.indices, weights)
            self.adjacency = self.adjacency.copy()
            self.adjacency.eliminate_zeros()

    @staticmethod
    def from_indices(
        words: list[str],
        sources: np.ndarray,
        targets: np.ndarray,
        weights: np.ndarray,
        directed: bool = False,
    ) -> Graph:
        """Repeated edges keep their largest weight. Self-loops and zero weights are dropped."""
        weights = np.asarray(weights, dtype=np.float32)
        _check_weights(words, sources, targets, weights)
        kept = (sources != targets) & (weights > 0)
        sources, targets, weights = sources[kept], targets[kept], weights[kept]
        shape = (len(words), len(words))
        adjacency = sparse.csr_matrix((weights, (sources, targets)), shape=shape)
        if adjacency.nnz < len(weights):  # SciPy summed the repeats
            _, slots = np.unique(sources.astype(np.int64) * len(words) + targets, False, True)
            adjacency.data[:] = 0
            np.maximum.at(adjacency.data, slots, weights)
        graph = Graph(words, adjacency)
        return graph if directed else graph.symmetric()

    @staticmethod
    def from_edges(
        sources: Iterable[Any],
        targets: Iterable[Any],
        weights: Iterable[float] | None = None,
        directed: bool = False,
    ) -> Graph:
        """From the labels at each edge's ends. Words come in order of first mention."""
        index: dict[str, int] = {}
        pairs = zip(sources, targets, strict=True)
        ends = np.fromiter((index.setdefault(str(w), len(index)) for p in pairs for w in p), int)
        values = np.ones(len(ends) // 2) if weights is None else np.fromiter(weights, float)
        return Graph.from_indices(list(index), ends[0::2], ends[1::2], values, directed)

    @staticmethod
    def from_networkx(graph: Any, weight: str = "weight") -> Graph:
        index = {node: row for row, node in enumerate(graph)}
        edges = [(index[a], index[b], w) for a, b, w in graph.edges(data=weight, default=1.0)]
        sources, targets, weights = np.array(edges, dtype=float).reshape(-1, 3).T
        words = [str(node) for node in index]
        return Graph.from_indices(
            words, sources.astype(int), targets.astype(int), weights, graph.is_directed()
        )

    def to_networkx(self) -> Any:
        import networkx as nx

        graph = nx.Graph() if self.is_symmetric else nx.DiGraph()
        graph.add_nodes_from(self.words)
        graph.add_weighted_edges_from(self.to_frame().itertuples(index=False))
        return graph

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    @cached_property
    def is_symmetric(self) -> bool:
        return (self.adjacency != self.adjacency.T).nnz == 0

    @property
    def n_edges(self) -> int:
        """Stored entries: an undirected edge counts once in each direction."""
        return int(self.adjacency.nnz)

    @property
    def degrees(self) -> np.ndarray:
        return np.diff(self.adjacency.indptr)

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: object) -> bool:
        return str(word) in self.index

    def _sources(self) -> np.ndarray:
        return np.repeat(np.arange(len(self), dtype=np.int32), self.degrees)

    def _heaviest_first(self) -> np.ndarray:
        """The order of the entries by row, then falling weight, then column."""
        # Positive floats sort as their bit patterns do, so one integer key serves.
        falling = np.uint32(0xFFFFFFFF) - self.adjacency.data.view(np.uint32)
        return np.argsort(self._sources().astype(np.int64) << 32 | falling, kind="stable")

    def symmetric(self) -> Graph:
        """Every edge in both directions, with the larger of its two weights."""
        return Graph(self.words, self.adjacency.maximum(self.adjacency.T))

    def threshold(self, weight: float) -> Graph:
        """The edges of at least this weight."""
        return Graph(self.words, at_least(self.adjacency, np.float32(weight)))

    def top_neighbours(self, k: int) -> Graph:
        """Each word's `k` heaviest outgoing edges. Ties go to the earlier word."""
        return Graph(self.words, strongest(self.adjacency, k))

    def subgraph(self, words: Iterable[str]) -> Graph:
        """The known words among `words`, in that order, and the edges between them."""
        known = [word for word in dict.fromkeys(map(str, words)) if word in self.index]
        rows = np.array([self.index[word] for word in known], dtype=int)
        return Graph(known, self.adjacency[rows][:, rows])

    def without_isolated(self) -> Graph:
        linked = self.degrees > 0
        linked[self.adjacency.indices] = True
        return self if linked.all() else self.subgraph(np.array(self.words, object)[linked])

    def neighbours(self, word: str | int, k: int | None = 10) -> pd.DataFrame:
        import pandas as pd

        if word not in self:
            raise UnknownWord(f"{word!r} is not in the graph.")
        row = self.adjacency[self.index[str(word)]]
        best = np.argsort(-row.data, kind="stable")[:k]
        words = [self.words[column] for column in row.indices[best]]
        return pd.DataFrame({"word": words, "weight": row.data[best].astype(float)})

    def to_frame(self) -> pd.DataFrame:
        """One row for each stored edge, heaviest first within a word."""
        import pandas as pd

        order, words = self._heaviest_first(), pd.Index(self.words, dtype="str")
        return pd.DataFrame(
            {
                "word": words.take(self._sources()),
                "neighbour": words.take(self.adjacency.indices[order]),
                "weight": self.adjacency.data[order],
            }
        )

    def save(
        self, path: PathLike, overwrite: bool = False, provenance: Mapping[str, Any] | None = None
    ) -> None:
        """Write `word TAB neighbour TAB weight` lines, or the project's own format for `.hv`."""
        from hybridvec_nb.formats.edges import write_edges  # pandas is slow to import

        with outputs.writing(path, provenance, overwrite) as file:
            if format_suffix(file) == ".hv":
                store.save(self, file)
            else:
                write_edges(self.to_frame(), file)

    def __repr__(self) -> str:
        return f"Graph({len(self):,} words, {self.n_edges:,} directed edges)"


def _check_weights(
    words: list[str], sources: np.ndarray, targets: np.ndarray, weights: np.ndarray
) -> None:
    broken = np.flatnonzero(~((weights >= 0) & np.isfinite(weights)))
    if len(broken):
        edge = broken[0]
        raise InputError(
            f"The edge from {words[sources[edge]]!r} to {words[targets[edge]]!r} has weight "
            f"{weights[edge]}. Weights must be finite and not negative."
        )


store.register("graph", Graph, ("words", "adjacency"))
