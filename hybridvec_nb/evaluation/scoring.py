"""Any vectors on any test sets: scores, coverage, intervals and paired differences."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.errors import InputError
from hybridvec_nb.evaluation.analogies import analogy_hits
from hybridvec_nb.evaluation.benchmark import Benchmark, Benchmarks, listed
from hybridvec_nb.evaluation.bootstrap import RESAMPLES, Estimate, mean_estimate, spearman_estimate
from hybridvec_nb.evaluation.categories import purity_hits
from hybridvec_nb.evaluation.choices import analogy_choice_hits, synonym_hits
from hybridvec_nb.evaluation.protocols import Lookup
from hybridvec_nb.evaluation.similarity import cosines
from hybridvec_nb.progress import progress

COLUMNS = ["vectors", "benchmark", "protocol", "score", "low", "high", "items", "coverage"]


@dataclass(frozen=True)
class Score:
    """`items` were scored; `coverage` is the share of the whole test set with known words."""

    estimate: Estimate
    items: int
    coverage: float


Scores = dict[str, dict[str, Score]]  # by test set, then by vectors


def estimates(
    lookup: Lookup, benchmark: Benchmark, resamples: int, seed: int
) -> dict[str, Estimate]:
    """By the name that each goes by: open analogies give two, the second ending in `-mul`."""
    name, items, keys = benchmark.name, benchmark.items, benchmark.keys
    if benchmark.kind == "pairs":
        ratings = items["rating"].to_numpy(float)
        return {name: spearman_estimate(cosines(lookup, items), ratings, resamples, seed, keys)}
    if benchmark.kind == "categories":
        hits = {name: purity_hits(lookup, items, seed)}
    elif benchmark.kind == "synonyms":
        hits = {name: synonym_hits(lookup, items)}
    elif benchmark.kind == "analogy-choices":
        hits = {name: analogy_choice_hits(lookup, benchmark)}
    else:
        added, multiplied = analogy_hits(lookup.vectors, items, "web" if lookup.web else "all")
        hits = {name: added, f"{name}-mul": multiplied}
    return {label: mean_estimate(found, resamples, seed, keys) for label, found in hits.items()}


def measure(
    vectors: Mapping[str, Vectors],
    benchmarks: Benchmarks,
    protocol: str = "all",
    seed: int = 0,
    resamples: int = RESAMPLES,
) -> Scores:
    """What `evaluate` tabulates, with the resamples kept so that scores can be subtracted."""
    test_sets = listed(benchmarks)
    if not vectors:
        raise InputError("There are no vectors to score. Name at least one set.")
    lookups = {name: Lookup(found, protocol) for name, found in vectors.items()}
    for name, lookup in lookups.items():
        lookup.check_coverage((benchmark.items for benchmark in test_sets), name)
    scores: Scores = {}
    for benchmark in progress(test_sets, desc="Scoring", unit="test set"):
        covered = {name: lookup.covers(benchmark.items) for name, lookup in lookups.items()}
        if protocol == "shared":
            by_all = np.all(list(covered.values()), axis=0)
            benchmark, covered = benchmark.where(by_all), dict.fromkeys(covered, by_all)
        for name, lookup in lookups.items():
            coverage = float(covered[name].sum() / max(1, len(covered[name])))
            for label, estimate in estimates(lookup, benchmark, resamples, seed).items():
                scores.setdefault(label, {})[name] = Score(estimate, len(benchmark), coverage)
    return scores


def tabulate(scores: Scores, protocol: str, baseline: str | None = None) -> pd.DataFrame:
    records = []
    for benchmark, by_vectors in scores.items():
        compared = "; ".join(by_vectors) if protocol == "shared" else ""
        for name, score in by_vectors.items():
            found = score.estimate
            record = [name, benchmark, protocol, found.value, *found.interval]
            record += [score.items, score.coverage, compared]
            if baseline is not None:
                difference = found - by_vectors[baseline].estimate
                record += [baseline, difference.value, *difference.interval]
            records.append(record)
    paired = ["baseline", "difference", "difference_low", "difference_high"]
    return pd.DataFrame(
        records, columns=[*COLUMNS, "compared", *([] if baseline is None else paired)]
    )


def evaluate(
    vectors: Mapping[str, Vectors],
    benchmarks: Benchmarks,
    protocol: str = "all",
    seed: int = 0,
    resamples: int = RESAMPLES,
    baseline: str | None = None,
) -> pd.DataFrame:
    """One row for each set of vectors on each test set, with a 95% bootstrap interval.

    The score is Spearman's rho for pairs, purity for categories and accuracy for questions.
    With a `baseline`, each row also has its difference from it, with a paired interval.
    """
    if baseline is not None and baseline not in vectors:
        raise InputError(f"The baseline {baseline!r} is not one of {', '.join(vectors)}.")
    return tabulate(measure(vectors, benchmarks, protocol, seed, resamples), protocol, baseline)


def wide(scores: pd.DataFrame, values: str = "score") -> pd.DataFrame:
    """The rows of `evaluate`, with a column for each test set."""
    table = scores.pivot(index="vectors", columns="benchmark", values=values)
    return table.loc[scores["vectors"].unique(), scores["benchmark"].unique()]
