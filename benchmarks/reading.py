"""Reading vector files against gensim, and start-up time."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import measure, measure_python

from hybridvec_nb import Vectors

OURS = "from hybridvec_nb import Vectors; v = Vectors.load({!r}); print(v.matrix[-1].sum())"
GENSIM = (
    "from gensim.models import KeyedVectors as K; "
    "print(K.load_word2vec_format({!r}).vectors[-1].sum())"
)


def write_like_glove(path, words):
    """Five significant digits, as in GloVe 840B. The rows repeat, which a parser can't use."""
    sample = np.random.default_rng(0).normal(0, 0.4, (1000, 300))
    rows = [" ".join(f"{value:.5g}" for value in row) for row in sample]
    with open(path, "w") as file:
        file.write(f"{words} 300\n")
        file.writelines(f"word{at} {rows[at % 1000]}\n" for at in range(words))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=2)
    threads, rows = parser.parse_args().threads, []

    def record(job, program, result):
        rows.append((job, program, result.seconds, result.peak_mb))
        return result

    with tempfile.TemporaryDirectory() as folder:
        text, own = str(Path(folder, "v.txt")), str(Path(folder, "v.hv"))
        for words in (5_000, 400_000, 2_200_000):
            write_like_glove(text, words)
            Vectors.load(text, limit=10)  # compiles the parser once
            job = f"{words:,} x 300 ({words * 1200 / 1e6:,.0f} MB matrix)"
            ours = record(job, "HybridVec", measure_python(OURS.format(text), threads))
            if words < 1_000_000:
                theirs = record(job, "gensim", measure_python(GENSIM.format(text), threads))
                assert ours.output == theirs.output
        Vectors.load(text).save(own)
        record(job, "HybridVec, .hv", measure_python(OURS.format(own), threads))
    record("import hybridvec_nb", "HybridVec", measure_python("import hybridvec_nb", threads))
    command = shutil.which("hybridvec", path=str(Path(sys.executable).parent))
    record("hybridvec --help", "HybridVec", measure([command, "--help"], threads=threads))
    table = pd.DataFrame(rows, columns=["job", "program", "seconds", "peak MB"])
    table["times ours"] = table["seconds"] / table.groupby("job")["seconds"].transform("first")
    print(table.round(2).to_string(index=False))


if __name__ == "__main__":
    main()
