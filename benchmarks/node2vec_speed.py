"""node2vec from an edge file to vectors, against GRAPE, fastnode2vec and PecanPy.

Every side runs in a fresh process, on the same file, settings and threads. The peers are
installed in benchmarks/.peers on first use.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import measure
from node2vec_sides import SIDES
from scipy import sparse
from scipy.io import loadmat
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import ShuffleSplit
from sklearn.multiclass import OneVsRestClassifier

from hybridvec_nb import evaluation, sources
from hybridvec_nb.core.graph import Graph
from hybridvec_nb.core.vectors import Vectors

HERE = Path(__file__).parent
PEERS = [side for side in SIDES if side != "hybridvec"]
GROUP = 50  # nodes in a planted group


def planted(nodes, edges, inside, skew=0.0):
    """Groups that keep the share `inside` of the draws. With `skew`, degrees follow a power law."""
    rng = np.random.default_rng(0)
    pull = rng.permutation(np.arange(1, nodes + 1) ** -skew)
    starts = np.arange(edges) % nodes
    mates = starts // GROUP * GROUP + rng.integers(GROUP, size=edges)
    within = rng.random(edges) < inside
    ends = np.where(within, mates, rng.choice(nodes, edges, p=pull / pull.sum()))
    weights = rng.uniform(0.5, 1.5, edges) * np.where(within, max(1, edges / nodes / 20), 1)
    return Graph.from_indices([str(node) for node in range(nodes)], starts, ends, weights)


def labelled(name):
    network = sparse.coo_matrix(loadmat(sources.path(name))["network"])
    words = [str(node) for node in range(network.shape[0])]
    return Graph.from_indices(words, network.row, network.col, network.data)


# The node2vec paper's p and q. Every other shape has 1 and 0.5.
LABELLED = {"blogcatalog": (0.25, 0.25), "ppi": (4, 1)}
# Each shape's graph, and its walks from each node.
SHAPES = {
    "lin": (lambda: sources.lin_thesaurus(top=50).symmetric(), 10),
    "small": (lambda: planted(500, 5_000, inside=0.5), 10),
    "sparse": (lambda: planted(4_000, 12_000, inside=0.75), 5),
    "hubs": (lambda: planted(4_000, 40_000, inside=0.5, skew=1.1), 5),
    "dense": (lambda: planted(38_550, 15_400_000, inside=0.06), 2),
    "blogcatalog": (lambda: labelled("blogcatalog"), 10),
    "ppi": (lambda: labelled("ppi"), 10),
}


def write_edges(graph, path):
    """Each edge once. Nodes go by number, since a word may hold a peer's quote or comment mark."""
    upper = sparse.triu(graph.adjacency).tocoo()
    table = pd.DataFrame({"source": upper.row, "target": upper.col, "weight": upper.data})
    table.to_csv(path, sep="\t", header=False, index=False)


def macro_f1(features, labels):
    """The node2vec paper's test: learn from half the nodes, and say as many labels as each has."""
    scores = []
    for known, asked in ShuffleSplit(10, test_size=0.5, random_state=0).split(features):
        model = OneVsRestClassifier(LogisticRegression()).fit(features[known], labels[known])
        ranks = (-model.predict_proba(features[asked])).argsort(axis=1).argsort(axis=1)
        said = ranks < labels[asked].sum(axis=1, keepdims=True)
        scores.append(f1_score(labels[asked], said, average="macro", zero_division=0))
    return float(np.mean(scores))


def quality(shape, graph, result):
    """Spearman on MEN, Macro-F1 on labels, or the share of ten nearest nodes in the same group."""
    with np.load(result) as saved:
        nodes = saved["words"].astype(int)
        vectors = Vectors([graph.words[node] for node in nodes], saved["matrix"])
    if shape == "lin":
        return evaluation.spearman(vectors, evaluation.pairs("men"), protocol="shared")
    if shape in LABELLED:
        labels = loadmat(sources.path(shape))["group"].toarray() > 0
        return macro_f1(vectors.embed(graph.words), labels)
    unit, asked = vectors.unit().matrix, np.argsort(nodes)[:: max(len(nodes) // 1000, 1)]
    cosines = unit[asked] @ unit.T
    cosines[np.arange(len(asked)), asked] = -np.inf
    nearest = np.argpartition(-cosines, 10)[:, :10]
    return float(np.mean(nodes[nearest] // GROUP == nodes[asked, None] // GROUP))


def peers_python():
    folder, wanted = HERE / ".peers", HERE / "peers.txt"
    python, installed = folder / "bin" / "python", folder / "installed.txt"
    if not installed.exists() or installed.read_text() != wanted.read_text():
        older = os.environ.get("PEERS_PYTHON", "python3.11")  # the peers need NumPy 1
        subprocess.run([older, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "-r", wanted], check=True)
        installed.write_text(wanted.read_text())
    return python


def compare(shapes, peers, threads, walks, folder):
    edges, result = folder / "edges.tsv", folder / "vectors.npz"
    pythons = {"hybridvec": sys.executable} | {peer: peers_python() for peer in peers}

    def run(side, walks, p=1, q=0.5):
        command = [pythons[side], HERE / "node2vec_sides.py", side, edges, result]
        command += [walks, p, q, threads]
        return measure(command, threads, env={"PYTHONDONTWRITEBYTECODE": ""})

    write_edges(planted(100, 500, inside=0.5), edges)
    for side in pythons:  # so that every side has cached whatever it can cache
        run(side, 1)

    for shape in shapes:
        make, usual_walks = SHAPES[shape]
        graph = make()
        write_edges(graph, edges)
        for side in pythons:
            taken = run(side, walks or usual_walks, *LABELLED.get(shape, ()))
            yield {
                "shape": shape,
                "nodes": len(graph),
                "edges": graph.n_edges // 2,
                "walks": walks or usual_walks,
                "side": side,
                "seconds": round(taken.seconds, 2),
                "after imports": round(float(taken.output.split()[-1]), 2),
                "MB": round(taken.peak_mb),
                "quality": round(quality(shape, graph, result), 3),
            }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--walks", type=int, help="from each node, in place of the shape's own")
    options = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for row in compare(**vars(options), folder=Path(folder)):
            print(row, file=sys.stderr, flush=True)
            rows.append(row)
    table = pd.DataFrame(rows)
    for column, ratio in (("seconds", "ratio"), ("after imports", "ratio after imports")):
        table[ratio] = (table[column] / table.groupby("shape")[column].transform("first")).round(1)
    print(table.to_string(index=False))


if __name__ == "__main__":
    main()
