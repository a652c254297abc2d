"""The thesaurus on a Dask cluster: the driver's peak memory, and that the graph is the local one.

Each build runs in a fresh process. The workers' memory limit is below the size of the largest
corpus's counts.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from harness import measure

MAX_WORDS = 50_000  # as in a study. The graph itself comes to the driver, and grows with its words.


def build(path, scheduler):
    from hybridvec_nb import store, thesaurus
    from hybridvec_nb.core.corpus import Corpus, Lines

    corpus = Corpus(stored=(Lines(Path(path)),))
    graph = thesaurus.build(corpus, threads=2, scheduler=scheduler, max_words=MAX_WORDS)
    print(json.dumps(store.digest(graph)))


def compare(millions, worker_mb):
    from distributed import LocalCluster
    from thesaurus_speed import write_corpus

    from hybridvec_nb.core.text import Tokenizer
    from hybridvec_nb.sources.corpora import reference_corpus

    passages = list(reference_corpus().passages())
    reference = passages, Tokenizer().encode(passages)
    workers = {"n_workers": 2, "threads_per_worker": 1, "memory_limit": f"{worker_mb}MB"}
    with (
        tempfile.TemporaryDirectory() as folder,
        LocalCluster(host="127.0.0.1", dashboard_address="127.0.0.1:0", **workers) as cluster,
    ):
        for size in millions:
            write_corpus(reference, path := Path(folder, "corpus.txt"), size)
            local, driver = (
                measure([sys.executable, __file__, "--build", path, address])
                for address in ("", cluster.scheduler_address)
            )
            yield {
                "million tokens": size,
                "local s": round(local.seconds),
                "local MB": round(local.peak_mb),
                "cluster s": round(driver.seconds),
                "driver MB": round(driver.peak_mb),
                "same graph": local.output == driver.output,
            }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=float, nargs="+", default=[10, 100])
    parser.add_argument("--worker-mb", type=int, default=1500)
    parser.add_argument("--build", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.build:
        build(*options.build)
    else:
        for row in compare(options.millions, options.worker_mb):
            print(row, flush=True)
