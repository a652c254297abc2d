"""A user's graph."""

from pathlib import Path
from typing import Any

import pandas as pd

from hybridvec_nb import notes, store
from hybridvec_nb.core.graph import Graph
from hybridvec_nb.errors import InputError
from hybridvec_nb.files import format_suffix
from hybridvec_nb.formats.columns import Columns
from hybridvec_nb.formats.edges import EdgeReader, Edges
from hybridvec_nb.formats.lin import read_lin


def _parts(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    parts = sorted(path.glob("part-*")) or sorted(path.glob("*.lsp"))
    if not parts:
        raise InputError(f"{path} holds no part-* or .lsp files. Name an edge file instead.")
    return [part for part in parts if part.stat().st_size]


def _graph(edges: Edges, name: object, reader: EdgeReader) -> Graph:
    graph = Graph.from_indices(*edges, directed=True)
    if not graph.n_edges:
        raise InputError(f"{name} has no edge between two different words. Check the file.")
    looped = edges.sources == edges.targets
    loops, zeros = int(looped.sum()), int((edges.weights[~looped] == 0).sum())
    dropped = {
        "self-pairs": loops,
        "edges of weight 0": zeros,
        "repeated edges": len(looped) - loops - zeros - graph.n_edges,
    }
    found = f"{notes.counted(graph.n_edges, 'edge')} between {notes.counted(len(graph), 'node')}"
    notes.read(
        name, f"{found} ({'; '.join(reader.details) or 'Lin'})", {**reader.left_out, **dropped}
    )
    return graph


def read_edges(
    source: Any,
    columns: Columns = None,
    sheet: str | None = None,
    encoding: str | None = None,
    **option_names: str,
) -> Graph:
    """From an edge list, a JoBimText or Lin thesaurus, a DataFrame or a networkx graph.

    `columns` picks the source, the target and, if there is a third, the weight. `option_names` are
    `Table`'s `option` and `sheet_option`, for a caller whose own options have other names.
    """
    reader = EdgeReader(columns=columns, sheet=sheet, encoding=encoding, **option_names)
    if isinstance(source, Graph):
        return source
    if isinstance(source, pd.DataFrame):
        return _graph(reader.read([source]), "the DataFrame", reader)
    if hasattr(source, "adj"):
        graph = Graph.from_networkx(source)
        loops = {"self-pairs": sum(node in source.adj[node] for node in source)}
        notes.read("the networkx graph", notes.counted(len(graph), "node"), loops)
        return graph
    path = Path(source).expanduser()
    if format_suffix(path) == ".hv":
        if not isinstance(graph := store.load(path), Graph):
            raise InputError(f"{path} holds no graph. Name a thesaurus or an edge list.")
        notes.read(path, notes.counted(graph.n_edges, "edge"))
        return graph
    parts = _parts(path)
    is_lin = parts and format_suffix(parts[0]) == ".lsp"
    return _graph(read_lin(parts, phrases=True) if is_lin else reader.read(parts), path, reader)
