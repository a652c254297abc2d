"""Multiple-choice questions: synonyms by cosine, analogies by the score of Speer et al. (2017)."""

import numpy as np
import pandas as pd

from hybridvec_nb.evaluation.benchmark import Benchmark, item_words
from hybridvec_nb.evaluation.protocols import Lookup

# Holds the thesaurus paper's three optima: (0.2, 0.2), (0.8, 0.6) and (6, 0.6).
WEIGHT_GRID = (0, 0.2, 0.4, 0.6, 0.8, 1, 1.5, 2, 3, 4, 6)
WEIGHT_PAIRS = np.array([(w1, w2) for w1 in WEIGHT_GRID for w2 in WEIGHT_GRID])
UNSEARCHED_WEIGHTS = (0.2, 0.6)


def credit(scores: np.ndarray, offered: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """1 for the right choice. Tied choices share the point, so their order cannot matter."""
    scores = np.where(offered, scores.round(6), -np.inf)
    best = scores == scores.max(axis=-1, keepdims=True)
    return best[..., np.arange(len(answers)), answers] / best.sum(axis=-1)


def synonym_hits(lookup: Lookup, items: pd.DataFrame) -> np.ndarray:
    found = lookup.embed(items)
    scores = np.einsum("id,icd->ic", found[:, 0], found[:, 1:])
    return credit(scores, item_words(items)[:, 1:] != "", items["answer"].to_numpy())


def weighted_analogy_hits(lookup: Lookup, items: pd.DataFrame, weights: np.ndarray) -> np.ndarray:
    """The credit for each pair of weights (rows) on each question (columns)."""
    found = lookup.embed(items)
    a1, b1, a2, b2 = found[:, :1], found[:, 1:2], found[:, 2::2], found[:, 3::2]
    w1, w2 = weights.T[:, :, None, None]
    scores = (
        (a1 * a2 + b1 * b2).sum(axis=-1)
        + w1 * ((b2 - a2) * (b1 - a1)).sum(axis=-1)
        + w2 * ((b2 - b1) * (a2 - a1)).sum(axis=-1)
    )
    return credit(scores, item_words(items)[:, 2::2] != "", items["answer"].to_numpy())


def analogy_weights(lookup: Lookup, validation: pd.DataFrame | None) -> tuple[float, float]:
    """The (w1, w2) best on the validation questions; of equals, the nearest to the default."""
    if validation is None or validation.empty:
        return UNSEARCHED_WEIGHTS
    accuracy = weighted_analogy_hits(lookup, validation, WEIGHT_PAIRS).mean(axis=1).round(9)
    distance = np.abs(WEIGHT_PAIRS - UNSEARCHED_WEIGHTS).sum(axis=1)
    w1, w2 = WEIGHT_PAIRS[np.lexsort((distance, -accuracy))[0]]
    return float(w1), float(w2)


def analogy_choice_hits(lookup: Lookup, benchmark: Benchmark) -> np.ndarray:
    weights = analogy_weights(lookup, benchmark.validation)
    return weighted_analogy_hits(lookup, benchmark.items, np.array([weights]))[0]
