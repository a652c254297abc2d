"""Edge lists, JoBimText's thesauri among them, and the formats of networkx and Matrix Market."""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hybridvec_nb.errors import BadLine, InputError, blaming
from hybridvec_nb.files import create_binary, format_suffix, open_binary
from hybridvec_nb.formats.columns import Role
from hybridvec_nb.formats.decoding import open_text
from hybridvec_nb.formats.tables import COMMON_OPTIONS, Table

_ENDS = "word{0} word{1} node{0} node{1} term{0} term{1} id{0} id{1} gene{0} gene{1} "
_ENDS += "protein{0} protein{1}"
ROLES = {
    "source": Role("source word from src u FromNodeId term " + _ENDS.format(1, "a")),
    "target": Role("target neighbour neighbor to dst v ToNodeId " + _ENDS.format(2, "b")),
    "weight": Role("weight count score similarity overlap value", number=True, optional=True),
}
_NO_STRENGTH = re.compile(r"dist|dissim|cost|length|rank|year|time|date|p.?val|(^|[\W_])id$", re.I)
_PART_OF_SPEECH_TAG = r"(?<=.)#[A-Z][A-Z$]{0,4}$"
_NETWORKX_LINE = re.compile(r"(\S+)[ \t,](\S+)[ \t,](\{.*\})\s*")


class Edges(NamedTuple):
    words: list[str]
    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray


def _networkx_rows(path: Path, encoding: str | None) -> Iterator[tuple[str, str, Any]]:
    with blaming(path, "networkx edge list"), open_text(path, encoding) as stream:
        for number, line in enumerate(stream, 1):
            if match := _NETWORKX_LINE.fullmatch(line):
                # NumPy 2 writes its numbers as np.float64(2.5).
                data = ast.literal_eval(re.sub(r"np\.\w+(?=\()", "", match[3]))
                yield match[1], match[2], float(data.get("weight", 1))
            elif line.strip() and not line.startswith("#"):
                raise BadLine(number, "this is not `a b {'weight': 2}`. Mend it")


def _matrix_market(path: Path) -> pd.DataFrame:
    from scipy import io, sparse

    with open_binary(path) as file, blaming(path, "Matrix Market file"):
        matrix = sparse.coo_matrix(io.mmread(file, spmatrix=False))
    ends = {"source": matrix.row + 1, "target": matrix.col + 1}
    return pd.DataFrame(ends).astype(str).assign(weight=matrix.data)


class EdgeReader:
    """Reads files or DataFrames into one list of edges. `reading` goes to `Table`."""

    def __init__(self, **reading: Any) -> None:
        self.reading = reading
        self.details: dict[str, None] = {}
        self.left_out = Counter[str]()

    def _blocks(self, source: Any) -> Iterator[pd.DataFrame]:
        start, suffix = [], format_suffix(source) if isinstance(source, Path) else ".json"
        if not re.match(r"\.(xls|parquet|json|ndjson)", suffix):
            with open_binary(source) as file:
                start = file.read(2**12).decode(errors="replace").lstrip("\ufeff").splitlines()
        if start and start[0].startswith("%%MatrixMarket"):
            self.details["Matrix Market"] = None
            yield _matrix_market(source)
        elif any(map(_NETWORKX_LINE.fullmatch, start[:10])):
            self.details["networkx's edge list"] = None
            yield pd.DataFrame(_networkx_rows(source, self.reading["encoding"]), columns=[*ROLES])
        elif suffix in (".adjlist", ".graphml", ".gml", ".gexf", ".net", ".mat"):
            raise InputError(f"{source} is no edge list. Read it with networkx; pass the graph.")
        else:
            table = Table(source, ROLES, **(COMMON_OPTIONS | self.reading))
            for block in table.blocks():
                heading = table.headings.get("weight", "")
                if not self.reading["columns"] and _NO_STRENGTH.search(heading):
                    raise table.refusal(
                        f"{heading!r} may not be a strength, which is larger for closer words. "
                        "Pick two columns to leave it out, or three to use it",
                    )
                yield block
            self.details |= dict.fromkeys(table.details)
            self.left_out += table.left_out

    def read(self, parts: Iterable[Path | pd.DataFrame]) -> Edges:
        """`word#NN` keys lose their tags."""
        index: dict[str, int] = {}
        sources, targets, weights = ([np.empty(0, kind)] for kind in ("i4", "i4", "f4"))
        for part, block in ((one, block) for one in parts for block in self._blocks(one)):
            codes, words = pd.factorize(pd.concat([block["source"], block["target"]]))
            rows = np.array([index.setdefault(w, len(index)) for w in words.tolist()], np.int32)
            sources.append(rows[codes[: len(block)]])
            targets.append(rows[codes[len(block) :]])
            weights.append(np.asarray(block.get("weight", np.ones(len(block))), np.float32))
            if len(broken := block[~(np.isfinite(weights[-1]) & (weights[-1] >= 0))]):
                source, target, weight = broken.iloc[0][list(ROLES)]
                name = part if isinstance(part, Path) else "The DataFrame"
                raise InputError(
                    f"{name}, line {broken.index[0]}: "
                    f"the edge from {source!r} to {target!r} has weight {weight}. Give one edge to "
                    "a line, each with a finite weight that is not negative, or none with a weight."
                )
        labels = pd.Series(list(index), dtype=object)
        if labels.str.contains(_PART_OF_SPEECH_TAG).mean() > 0.5:
            labels = labels.str.replace(_PART_OF_SPEECH_TAG, "", regex=True)
        merged, words = pd.factorize(labels)
        starts, ends = (merged.astype(np.int32)[np.concatenate(end)] for end in (sources, targets))
        return Edges(words.tolist(), starts, ends, np.concatenate(weights))


def write_edges(edges: pd.DataFrame, path: Path) -> None:
    with create_binary(path) as file:
        for block in pa.Table.from_pandas(edges, preserve_index=False).to_batches(2**20):
            words = (pc.cast(column, pa.string()) for column in block.columns)
            fields = (pc.replace_substring_regex(column, r"[\t\r\n]", " ") for column in words)
            lines = pc.binary_join_element_wise(*fields, "\t")
            text = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")
            file.write(text[0].as_buffer().to_pybytes() + b"\n")
