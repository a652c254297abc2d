"""Scoring word vectors. See docs/evaluation.md."""

from hybridvec_nb.evaluation.analogies import answer_analogies
from hybridvec_nb.evaluation.benchmark import Benchmark, words_of
from hybridvec_nb.evaluation.catalogue import (
    CATEGORIES,
    GERMAN,
    MAIN,
    MEDICAL,
    NINE_SETS,
    PAIRS,
    RELATEDNESS,
    SIMILARITY,
    dev_pairs,
    load_benchmark,
    load_benchmarks,
    pairs,
    read_benchmark,
)
from hybridvec_nb.evaluation.scoring import evaluate, measure, wide
from hybridvec_nb.evaluation.similarity import moved_pairs, spearman

__all__ = [
    "CATEGORIES",
    "GERMAN",
    "MAIN",
    "MEDICAL",
    "NINE_SETS",
    "PAIRS",
    "RELATEDNESS",
    "SIMILARITY",
    "Benchmark",
    "answer_analogies",
    "dev_pairs",
    "evaluate",
    "load_benchmark",
    "load_benchmarks",
    "measure",
    "moved_pairs",
    "pairs",
    "read_benchmark",
    "spearman",
    "wide",
    "words_of",
]
