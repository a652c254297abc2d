"""Scoring models and vectors, given as objects, files or names."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

import pandas as pd

from hybridvec_nb import evaluation, notes, sources
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.evaluation import Benchmark
from hybridvec_nb.files import format_suffix
from hybridvec_nb.model.model import Model
from hybridvec_nb.model.privacy import remove_private_data
from hybridvec_nb.model.storage import load_value

TABLE = " (table)"


def _open_source(source: Any, limit: int | None = None, **reading: Any) -> Model | Vectors:
    if isinstance(source, str | PathLike) and format_suffix(source) == ".hv":
        stored = load_value(source)
        source = stored if isinstance(stored, Model) else source
    return source if isinstance(source, Model) else sources.vectors(source, limit, **reading)


def model_or_vectors(source: Any, limit: int | None = None, **reading: Any) -> Model | Vectors:
    """Open what a build starts from, without the private words of any earlier corpus.

    The new model could not tell those from general words, and would pass them on.
    """
    start = _open_source(source, limit, **reading)
    public: Model | Vectors
    if isinstance(start, Model):
        public = remove_private_data(start)
        private_count = len(start.vectors) - len(public.vectors)
    else:
        public = start.without_private_words()
        private_count = len(start) - len(public)
    if private_count:
        rare_words = notes.counted(private_count, "rare word")
        notes.say(f"Left out of the starting vectors: {rare_words} of an earlier corpus.", True)
    return public


def _test_sets(wanted: Any) -> list[Benchmark]:
    if isinstance(wanted, Mapping):
        return list(wanted.values())
    listed = [wanted] if isinstance(wanted, str | Benchmark) else list(wanted or ())
    own = [item for item in listed if isinstance(item, Benchmark)]
    names = [item for item in listed if not isinstance(item, Benchmark)]
    published, missing = evaluation.load_benchmarks(names if listed else None)
    if missing:
        notes.say(
            f"Not available: {', '.join(missing)}. `hybridvec data` says how to get them.",
            warning=True,
        )
    return own + list(published.values())


def evaluate(
    candidates: Mapping[str, Any],
    benchmarks: Any = None,
    protocol: str = "all",
    seed: int = 0,
    baseline: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """One row for each candidate on each test set, with a 95% interval.

    A candidate is a model, `Vectors`, a file or a name such as "glove". A model is scored through
    `encode`, and its table apart as `NAME (table)`. `benchmarks` are names or `Benchmark`s; by
    default all the general ones.
    """
    test_sets, scored = _test_sets(benchmarks), {}
    for name, source in candidates.items():
        found = _open_source(source, encoding=encoding)
        if isinstance(found, Model):
            scored[name] = found.through_encode(evaluation.words_of(test_sets))
            scored[name + TABLE] = found.vectors
        else:
            scored[name] = found
    for test_set in test_sets:
        if test_set.note:
            notes.say(f"{test_set.name}: {test_set.note}")
    return evaluation.evaluate(scored, test_sets, protocol, seed, baseline=baseline)
