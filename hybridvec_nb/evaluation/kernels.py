"""The compiled loops of scoring. Imported on first use, since numba is slow to import."""

import math

import numpy as np
from numba import njit

COSMUL_EPSILON = np.float32(1e-6)  # gensim's
# The cumulative distribution of Poisson(1), in 32-bit fractions.
POISSON_STEPS = (np.cumsum([2**32 / math.e / math.factorial(k) for k in range(8)])).astype(
    np.uint32
)


@njit(cache=True)
def poisson_counts(keys: np.ndarray, salts: np.ndarray) -> np.ndarray:
    """One draw from Poisson(1) for each key and salt, by hashing the two (SplitMix64)."""
    counts = np.empty((len(keys), len(salts)), np.uint8)
    for item in range(len(keys)):
        key, row = keys[item] * np.uint64(0x9E3779B97F4A7C15), counts[item]
        for resample in range(len(salts)):
            bits = key + salts[resample]
            bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
            bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
            uniform, drawn = np.uint32(bits >> np.uint64(32)), 0
            for step in range(8):
                drawn += uniform > POISSON_STEPS[step]
            row[resample] = drawn
    return counts


@njit(cache=True)
def centred_ranks(ties: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The rank of each group of tied values in each resample, less the mean rank."""
    items, resamples = counts.shape
    ranks = np.zeros((ties.max() + 1, resamples), np.float32)
    below = np.zeros(resamples, np.float32)
    for item in range(items):
        sizes, drawn = ranks[ties[item]], counts[item]
        for resample in range(resamples):
            sizes[resample] += drawn[resample]
            below[resample] -= np.float32(0.5) * drawn[resample]
    for group in range(len(ranks)):
        row = ranks[group]
        for resample in range(resamples):
            size = row[resample]
            row[resample] = below[resample] + size * np.float32(0.5)
            below[resample] += size
    return ranks


@njit(cache=True)
def rank_moments(first: np.ndarray, second: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Sums of xy, xx and yy over the ranks of each resample, with no sorting.

    `first` and `second` number each item's group of ties, in rising order of value.
    """
    first_ranks, second_ranks = centred_ranks(first, counts), centred_ranks(second, counts)
    moments = np.zeros((3, counts.shape[1]))
    xy, xx, yy = moments[0], moments[1], moments[2]
    for item in range(len(counts)):
        xs, ys, drawn = first_ranks[first[item]], second_ranks[second[item]], counts[item]
        for resample in range(len(drawn)):
            x, y = np.float64(xs[resample]), np.float64(ys[resample])
            xy[resample] += drawn[resample] * x * y
            xx[resample] += drawn[resample] * x * x
            yy[resample] += drawn[resample] * y * y
    return moments


@njit(cache=True)
def improve_answers(
    affinity: np.ndarray,
    questions: np.ndarray,
    asked_as: np.ndarray,
    offset: int,
    best: np.ndarray,
    answers: np.ndarray,
) -> None:
    """Let one block of candidates compete for each question, by 3CosAdd (0) and 3CosMul (1).

    `affinity` is (1 + cosine) / 2 of each question word with each candidate; `asked_as` is the
    question word that a candidate spells, -1 for none, or -2 if it has no vector.
    """
    for question in range(len(questions)):
        a, b, c = questions[question, 0], questions[question, 1], questions[question, 2]
        to_a, to_b, to_c = affinity[a], affinity[b], affinity[c]
        best_sum, best_ratio = best[question, 0], best[question, 1]
        # Few blocks hold a better answer. This pass has no branch, so it vectorises.
        better = np.int32(0)
        for word in range(len(to_a)):
            better = np.int32(
                better
                | (to_b[word] + to_c[word] - to_a[word] > best_sum)
                | (to_b[word] * to_c[word] > best_ratio * (to_a[word] + COSMUL_EPSILON))
            )
        if not better:
            continue
        for word in range(len(to_a)):
            spelt = asked_as[word]
            if spelt in (a, b, c) or spelt == -2:
                continue
            total = to_b[word] + to_c[word] - to_a[word]
            if total > best_sum:
                best_sum, answers[question, 0] = total, offset + word
            product, divisor = to_b[word] * to_c[word], to_a[word] + COSMUL_EPSILON
            if product > best_ratio * divisor and product / divisor > best_ratio:
                best_ratio, answers[question, 1] = product / divisor, offset + word
        best[question, 0], best[question, 1] = best_sum, best_ratio
