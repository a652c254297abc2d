"""Choosing, among the nearest words, those that an analyst learns most from."""

import re

import numpy as np

from hybridvec_nb.core.linalg import top_k
from hybridvec_nb.core.text import fold
from hybridvec_nb.core.vectors import Vectors

# Each is taken off a cosine. Without them, a common word would be crowded by slips, by a large
# glossary's rare terms, and by all the phrases that hold it.
TEN_TIMES_RARER, HOLDS_A_SEED = 0.08, 0.2
_FEWEST_USES, _MOST_USES = 10, 500  # that a seed is taken to have
_CONSIDERED = 500
_UNPENALISED_RANK = 30_000
_RANK_PENALTY = 0.15  # off the cosine of a general word that is ten times rarer than that
_ENDING = re.compile("(ies|es|[esy])$")


def _stems(word: str) -> tuple[str, ...]:
    """Alike for a term and its plural or hyphenated spelling."""
    return tuple(_ENDING.sub("", part) for part in fold(word).replace("-", " ").split())


def list_general_neighbours(
    vectors: Vectors, cosines: np.ndarray, seeds: list[str], k: int
) -> list[str]:
    """`k` words of high `cosines`, other than `seeds`. A word much rarer than them must be nearer.

    A web crawl's tail has dozens of misspelt and invented forms of every common word.
    """
    seed_rows = vectors.rows(seeds)
    seed_rows = seed_rows[seed_rows >= 0]
    free_rank = vectors.ranks[seed_rows].max(initial=_UNPENALISED_RANK)
    rank_ratios = np.divide(vectors.ranks, free_rank, dtype=np.float32)
    scores = cosines - _RANK_PENALTY * np.log10(np.maximum(rank_ratios, 1))
    scores[seed_rows] = -np.inf
    rows = top_k(scores, k + _CONSIDERED)
    keys = [fold(seed) for seed in seeds]
    has_seed = np.array([any(key in vectors.words[row] for key in keys) for row in rows], bool)
    scores[rows[has_seed & (rank_ratios[rows] > 1)]] -= HOLDS_A_SEED  # `doctor.`, `cheapish`
    best_rows = rows[top_k(scores[rows], k)]
    return [vectors.words[row] for row in best_rows if np.isfinite(scores[row])]


def most_telling(
    words: Vectors, uses: np.ndarray, query: np.ndarray, seeds: list[str], k: int
) -> list[str]:
    """`k` words near `query`, other than the `seeds`, with one spelling of each."""
    folded, held = set(map(fold, seeds)), [set(_stems(seed)) for seed in seeds]
    used = max(uses[words.index[seed]] if seed in words.index else 0 for seed in folded)
    rarer = np.log10(np.clip(used, _FEWEST_USES, _MOST_USES) / (1 + uses)).clip(0)
    scores = words.cosines(query) - TEN_TIMES_RARER * rarer
    best: dict[tuple[str, ...], tuple[float, str]] = {}
    for row in top_k(scores, 3 * k + _CONSIDERED):
        stems = _stems(word := words.words[row])
        if fold(word) not in folded:
            is_longer = any(seed < set(stems) for seed in held)
            # Such as `symptomssuch`, where a dash was lost.
            is_run_on = rarer[row] > 0.5 and any(seed in word for seed in folded)
            best.setdefault(stems, (scores[row] - HOLDS_A_SEED * (is_longer or is_run_on), word))
    return [word for _, word in sorted(best.values(), reverse=True)[:k]]
