"""The thesaurus against pandas and SciPy, its overlap against sparse_dot_topn, and its growth.

Every side runs in a fresh process, on the same file and threads.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from harness import measure
from node2vec_speed import peers_python
from scipy import sparse
from thesaurus_sides import salient_features

from hybridvec_nb.core.text import BOUNDARY, Tokenizer
from hybridvec_nb.sources.corpora import reference_corpus

SIDES = Path(__file__).with_name("thesaurus_sides.py")
BAND = 4
NEW_WORDS = 0.2


def write_corpus(reference, path, millions):
    """The reference corpus as it is written, then altered copies, up to the size wanted.

    Plain repeats would bring no new word or pair, and flatter. So each copy swaps every word for
    one of `BAND` that are about as frequent, and gives new spellings to some of the rarer words.
    """
    passages, text = reference
    rng, wanted = np.random.default_rng(0), round(millions * 1e6)
    ids = text.ids[text.ids != BOUNDARY]
    ends = np.cumsum(text.ids != BOUNDARY)[text.ids == BOUNDARY]
    frequency = np.bincount(ids)
    order = np.argsort(-frequency, kind="stable")
    with open(path, "w", encoding="utf-8") as file:
        for copy, written in enumerate(range(0, wanted, len(ids))):
            lines = np.searchsorted(ends, wanted - written, "right")
            if copy:
                words = np.array(text.vocabulary, object)
                words[(frequency < 5) & (rng.random(len(words)) < NEW_WORDS)] += f"x{copy}"
                words[order] = words[
                    order[np.argsort(np.arange(len(order)) // BAND + rng.random(len(order)))]
                ]
                tokens = pa.ListArray.from_arrays(np.append(0, ends), pa.array(words).take(ids))
                passages = pc.binary_join(tokens, " ").to_pylist()
            file.writelines(f"{passage.rstrip()}\n" for passage in passages[:lines])


def run(side, path, threads, python=sys.executable):
    taken = measure([python, SIDES, side, path, threads], threads)
    seconds, checksum = map(float, taken.output.split())
    return {
        "side": side,
        "seconds": round(seconds, 2),
        "with imports": round(taken.seconds, 2),
        "CPU seconds": round(taken.cpu_seconds, 2),
        "MB": round(taken.peak_mb),
        "checksum": round(checksum),
    }


def show(title, rows):
    table = pd.DataFrame(rows)
    table["ratio"] = (table["seconds"] / table["seconds"][0]).round(2)
    print(f"\n{title}\n{table.to_string(index=False)}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--millions", type=float, nargs="*", default=[10, 30, 100])
    arguments = parser.parse_args()
    threads = arguments.threads
    passages = list(reference_corpus().passages())
    reference = passages, Tokenizer().encode(passages)
    with tempfile.TemporaryDirectory() as folder:
        corpus, features = Path(folder, "corpus.txt"), Path(folder, "features.npz")
        write_corpus(reference, corpus, 10)
        show(
            "10 million tokens, from text to overlaps (checksum: features kept)",
            [run(side, corpus, threads) for side in ("hybridvec", "plain")],
        )
        present = salient_features(corpus, threads).matrix.sign().astype(np.int32)
        sparse.save_npz(features, present.sorted_indices(), compressed=False)
        show(
            "The overlap step, top 200 (checksum: sum of weights)",
            [
                run("hybridvec_overlap", features, threads),
                run("sparse_dot_topn", features, threads, peers_python()),
            ],
        )
        growth = []
        for millions in arguments.millions:
            write_corpus(reference, corpus, millions)
            growth.append({"million tokens": millions} | run("defaults", corpus, threads))
        if growth:
            show("Growth, with the default settings (checksum: words)", growth)


if __name__ == "__main__":
    main()
