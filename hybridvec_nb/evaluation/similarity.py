"""Rated word pairs, scored by Spearman's rank correlation with the cosine."""

import numpy as np
import pandas as pd

from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.evaluation.protocols import Lookup


def cosines(lookup: Lookup, pairs: pd.DataFrame) -> np.ndarray:
    found = lookup.embed(pairs)
    # Rounded, so that float32 noise does not break the ties between pairs such as (tiger, tiger).
    return np.einsum("id,id->i", found[:, 0], found[:, 1], dtype=np.float64).round(6)


def rank_correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Spearman's rho with tied ranks averaged; NaN for fewer than 3 items or a constant side."""
    if len(first) < 3 or np.ptp(first) == 0 or np.ptp(second) == 0:
        return float("nan")
    return float(np.corrcoef(pd.Series(first).rank(), pd.Series(second).rank())[0, 1])


def spearman(vectors: Vectors, pairs: pd.DataFrame, protocol: str = "all") -> float:
    """One score with no interval, for tuning. Under `shared`, the pairs that `vectors` covers."""
    lookup = Lookup(vectors, protocol)
    lookup.check_coverage([pairs], "The vectors")
    if protocol == "shared":
        pairs = pairs[lookup.covers(pairs)]
    return rank_correlation(cosines(lookup, pairs), pairs["rating"].to_numpy())


def moved_pairs(before: Vectors, after: Vectors, pairs: pd.DataFrame) -> pd.DataFrame:
    """The pairs that both cover, from the one that rose most to the one that fell most.

    `shift` is the change in the cosine's percentile, since two spaces need not share a scale.
    `closer` says whether that brought the pair nearer to the percentile of its rating.
    """
    lookups = {"before": Lookup(before), "after": Lookup(after)}
    covered = pairs[lookups["before"].covers(pairs) & lookups["after"].covers(pairs)]
    moved = covered[["word1", "word2", "rating"]].assign(
        **{side: cosines(lookup, covered) for side, lookup in lookups.items()}
    )
    rank = moved[["rating", "before", "after"]].rank(pct=True)
    moved["shift"] = rank["after"] - rank["before"]
    moved["closer"] = (rank["after"] - rank["rating"]).abs() < (
        rank["before"] - rank["rating"]
    ).abs()
    return moved.sort_values("shift", ascending=False, kind="stable", ignore_index=True)
