"""Google's analogies: gensim's `evaluate_word_analogies` against ours, on the same vectors.

    python benchmarks/analogies.py [--words 30000] [--vectors glove]

Both sides read the same file, search the same words and use the same threads. gensim answers by
3CosAdd; our time includes 3CosMul as well. The default size keeps gensim within a minute.
"""

import argparse
import time

import pandas as pd
from gensim.test.utils import datapath

from hybridvec_nb import evaluation, sources
from hybridvec_nb.core.vectors import Vectors

QUESTIONS = datapath("questions-words.txt")
Question = tuple[str, ...]


def by_gensim(vectors: Vectors) -> tuple[float, int, set[Question]]:
    keyed = vectors.to_gensim()
    start = time.perf_counter()
    total = keyed.evaluate_word_analogies(QUESTIONS, restrict_vocab=len(vectors))[1][-1]
    seconds = time.perf_counter() - start
    right = {tuple(map(str.lower, question)) for question in total["correct"]}
    return seconds, len(total["correct"]) + len(total["incorrect"]), right


def by_hybridvec(vectors: Vectors) -> tuple[float, int, set[Question]]:
    start = time.perf_counter()
    questions = evaluation.read_benchmark(QUESTIONS, "analogies").items
    answers = evaluation.answer_analogies(vectors, questions)["3CosAdd"]
    seconds = time.perf_counter() - start
    words = questions.filter(like="word").map(str.lower)
    right = words[words["word4"] == answers.str.lower()].itertuples(index=False, name=None)
    return seconds, int(words.map(vectors.__contains__).all(axis=1).sum()), set(right)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=30_000)
    parser.add_argument("--vectors", default="glove")
    options = parser.parse_args()
    vectors = sources.vectors(options.vectors, options.words)

    runs = {
        "gensim": by_gensim(vectors),
        "hybridvec, first call (loads numba)": by_hybridvec(vectors),
        "hybridvec": by_hybridvec(vectors),
    }
    peer_seconds, _, peer_right = runs["gensim"]
    rows = [
        (name, seconds, peer_seconds / seconds, asked, len(right), len(right ^ peer_right))
        for name, (seconds, asked, right) in runs.items()
    ]
    columns = ["", "seconds", "speed-up", "questions", "distinct right", "differ from gensim"]
    print(f"Google analogies over {len(vectors):,} words x {vectors.dim}")
    print(pd.DataFrame(rows, columns=columns).round(2).to_string(index=False))


if __name__ == "__main__":
    main()
