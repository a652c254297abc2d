"""One side of a thesaurus comparison: SIDE INPUT THREADS. Prints its seconds and a checksum.

Each side imports what it needs and starts the clock afterwards.
"""

import sys
import time
from pathlib import Path

# JoBimText's filters. Without them the plain side's word-by-word product does not fit in memory.
WINDOW, MIN_COUNT, MAX_WORDS, TOP_FEATURES, TOP_NEIGHBOURS = 2, 2, 1000, 1000, 200


def plain(path, threads):
    """pandas and SciPy, as far as the whole overlap matrix: it chooses no neighbours."""
    import numpy as np
    import pandas as pd
    from scipy import sparse

    from hybridvec_nb.core.text import tokenize

    start = time.perf_counter()
    with open(path, encoding="utf-8") as file:
        tokens = pd.Series(map(tokenize, file)).explode().dropna()
    text = pd.DataFrame({"line": tokens.index, "word": pd.factorize(tokens)[0]})
    pairs = []
    for distance in range(1, WINDOW + 1):
        later = text.shift(-distance, fill_value=-1)
        same_line = text["line"] == later["line"]
        left, right = text["word"][same_line], later["word"][same_line]
        pairs += [
            pd.DataFrame({"word": a, "feature": b}) for a, b in ((left, right), (right, left))
        ]
    table = pd.concat(pairs).groupby(["word", "feature"]).size().reset_index(name="n")
    totals = [table.groupby(key)["n"].transform("sum") for key in ("word", "feature")]
    table["lmi"] = table["n"] * np.log2(table["n"] * table["n"].sum() / (totals[0] * totals[1]))
    table = table[table["n"] >= MIN_COUNT]
    table = table[
        (table.groupby("feature")["n"].transform("size") <= MAX_WORDS) & (table["lmi"] > 0)
    ]
    table = table.sort_values("lmi", ascending=False).groupby("word").head(TOP_FEATURES)
    present = sparse.csr_matrix((np.ones(len(table), np.int32), (table["word"], table["feature"])))
    overlap = present @ present.T
    return time.perf_counter() - start, overlap.diagonal().sum()


def _warm_thesaurus():
    from hybridvec_nb import thesaurus
    from hybridvec_nb.core.corpus import Corpus

    thesaurus.build(Corpus(texts=("a b", "c b")), min_count=1, min_overlap=1)  # loads the kernels
    return thesaurus


def salient_features(path, threads):
    from hybridvec_nb import thesaurus
    from hybridvec_nb.core.corpus import Corpus, Lines

    # The lines as they stand, as the plain side has them: `read_corpus` would drop repeats.
    corpus = Corpus(stored=(Lines(Path(path)),))
    counts = thesaurus.count_features(corpus, "window", WINDOW, threads=threads)
    return thesaurus.top_features(thesaurus.lmi(counts, MIN_COUNT, MAX_WORDS), TOP_FEATURES)


def hybridvec(path, threads):
    """The same, and the choice of neighbours too."""
    thesaurus = _warm_thesaurus()
    start = time.perf_counter()
    salient = salient_features(path, threads)
    thesaurus.overlap(salient, TOP_NEIGHBOURS, 1, threads=threads)
    return time.perf_counter() - start, salient.matrix.nnz


def defaults(path, threads):
    from hybridvec_nb.sources.corpus import read_corpus

    thesaurus = _warm_thesaurus()
    start = time.perf_counter()
    graph = thesaurus.build(read_corpus(path), threads=threads)
    return time.perf_counter() - start, len(graph)


def hybridvec_overlap(path, threads):
    from scipy import sparse

    thesaurus, present = _warm_thesaurus(), sparse.load_npz(path)
    words, features = ([str(i) for i in range(n)] for n in present.shape)
    start = time.perf_counter()
    graph = thesaurus.overlap(
        thesaurus.WordFeatures(words, features, present), TOP_NEIGHBOURS, 1, threads=threads
    )
    return time.perf_counter() - start, graph.adjacency.data.sum(dtype=float)


def sparse_dot_topn(path, threads):
    from scipy import sparse
    from sparse_dot_topn import sp_matmul_topn

    present = sparse.load_npz(path)
    start = time.perf_counter()
    # One more, for the word itself, which no neighbour can beat.
    best = sp_matmul_topn(present, present.T.tocsr(), TOP_NEIGHBOURS + 1, n_threads=threads)
    return time.perf_counter() - start, best.data.sum(dtype=float) - present.nnz


if __name__ == "__main__":
    side, path, threads = sys.argv[1:]
    print(*globals()[side](path, int(threads)))
