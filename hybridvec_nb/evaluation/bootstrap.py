"""Percentile intervals from a Poisson bootstrap over a test set's items.

How often an item is drawn into a resample depends only on the seed and the item's own key. So any
two sets of vectors meet the same resamples, and subtracting their estimates is a paired test. A
pair that several test sets share is drawn alike in each, so a mean over them is not overconfident.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hybridvec_nb.errors import InputError
from hybridvec_nb.evaluation.similarity import rank_correlation

RESAMPLES = 1000


@dataclass(frozen=True)
class Estimate:
    """A statistic, and its value in each resample."""

    value: float
    resampled: np.ndarray

    def __sub__(self, other: Estimate) -> Estimate:
        return Estimate(self.value - other.value, self.resampled - other.resampled)

    def __str__(self) -> str:
        if np.isnan(self.value):
            return ""
        low, high = self.interval
        return f"{self.value:z.3f} [{low:z.3f}, {high:z.3f}]".replace("-", "\N{MINUS SIGN}")

    @property
    def interval(self) -> tuple[float, float]:
        """95%. A resample in which the statistic is undefined is left out."""
        defined = self.resampled[~np.isnan(self.resampled)]
        if np.isnan(self.value) or not len(defined):
            return float("nan"), float("nan")
        low, high = np.quantile(defined, [0.025, 0.975])
        return float(low), float(high)


def average(estimates: Sequence[Estimate]) -> Estimate:
    return Estimate(
        float(np.mean([estimate.value for estimate in estimates])),
        np.mean([estimate.resampled for estimate in estimates], axis=0),
    )


def draw_counts(keys: np.ndarray, resamples: int, seed: int) -> np.ndarray:
    """(items, resamples): how often each item is drawn. `keys` are 64-bit names of the items."""
    from hybridvec_nb.evaluation.kernels import poisson_counts

    if resamples < 1:
        raise InputError(f"resamples is {resamples}: give 1 or more, such as {RESAMPLES}.")
    salts = np.random.default_rng(seed).integers(2**64, size=resamples, dtype=np.uint64)
    return poisson_counts(keys.astype(np.uint64), salts)


def undefined(resamples: int) -> Estimate:
    return Estimate(float("nan"), np.full(resamples, np.nan))


def mean_estimate(
    hits: np.ndarray, resamples: int = RESAMPLES, seed: int = 0, keys: np.ndarray | None = None
) -> Estimate:
    """Without `keys`, an item is known by its place."""
    if not len(hits):
        return undefined(resamples)
    counts = draw_counts(np.arange(len(hits)) if keys is None else keys, resamples, seed)
    totals = np.einsum("i,ir->r", hits.astype(np.float32), counts)
    with np.errstate(invalid="ignore"):
        return Estimate(float(hits.mean()), totals / counts.sum(axis=0, dtype=np.uint32))


def spearman_estimate(
    predicted: np.ndarray,
    ratings: np.ndarray,
    resamples: int = RESAMPLES,
    seed: int = 0,
    keys: np.ndarray | None = None,
) -> Estimate:
    from hybridvec_nb.evaluation.kernels import rank_moments

    value = rank_correlation(predicted, ratings)
    if np.isnan(value):
        return undefined(resamples)
    counts = draw_counts(np.arange(len(ratings)) if keys is None else keys, resamples, seed)
    ties = [np.unique(side, return_inverse=True)[1] for side in (predicted, ratings)]
    xy, xx, yy = rank_moments(ties[0], ties[1], counts)
    with np.errstate(invalid="ignore"):
        return Estimate(value, xy / np.sqrt(xx * yy))
