"""Score a query's candidate entries, and give 0 to those that contradict it."""

from collections.abc import Callable

import numpy as np
from rapidfuzz import fuzz

from hybridvec_nb.matching.conflicts import find_conflict
from hybridvec_nb.matching.normalization import make_match_key
from hybridvec_nb.model.matching_clues import Clues
from hybridvec_nb.model.matching_index import Asked, Index
from hybridvec_nb.model.matching_scores import chances

MIN_CHECKED_SCORE = 0.01  # an entry with less is checked only if it is the best
# An entry competes in place of a vetoed one if it has this fraction of either feature's value.
_MIN_FEATURE_RATIOS = {"trigrams": 0.5, "words in the entry": 0.95}
_SIMILARITY_MARGIN = 5  # out of 100; names this near to an entry's closest one count equally

type Scorer = Callable[[Clues], np.ndarray]  # from features to logits


def contradicts_entry(index: Index, query: Asked, entry: int) -> bool:
    """Return whether `query` conflicts with the names of `entry` that are spelt most like it.

    Other names are ignored, as they cut both ways: `pyrexia` shows no conflict with `no fever`,
    and the synonym `aspirin 750 mg` must not keep `aspirin 75 mg` from an entry that lists both.
    """
    rows = [row for row in range(*index.edges[entry : entry + 2]) if index.is_name[row]]
    key = make_match_key(query.corrected_text)
    similarities = [fuzz.token_sort_ratio(key, index.normalized_keys[row]) for row in rows]
    min_similarity = max(similarities) - _SIMILARITY_MARGIN
    return all(
        find_conflict(query.corrected_text, index.texts[row])
        or index.antonyms.has_conflict(query.corrected_text, index.texts[row])
        or index.typo_checker.has_confusable_word(query.text, index.texts[row])
        for row, similarity in zip(rows, similarities, strict=True)
        if similarity >= min_similarity
    )


def _compute_scores(features: Clues, is_vetoed: np.ndarray, scorer: Scorer) -> np.ndarray:
    """Return the probabilities, which are 0 for the vetoed entries.

    A logit depends on the entry's distance from its best competitor. Vetoed entries stop competing
    with those that are about as similar to the query, as `non-smoker` does beside `smoker`.
    They still compete with the rest, so that a veto does not promote an unrelated entry.
    """
    logits = scorer(features)
    if is_vetoed.any() and not is_vetoed.all():
        is_promoted = np.zeros(len(logits), bool)
        for name, ratio in _MIN_FEATURE_RATIOS.items():
            is_promoted |= features[name] > ratio * features[name][is_vetoed].max()
        remaining_logits = scorer({name: values[~is_vetoed] for name, values in features.items()})
        logits[is_promoted & ~is_vetoed] = remaining_logits[is_promoted[~is_vetoed]]
    return chances(np.where(is_vetoed, -np.inf, logits))


def score_candidates(
    index: Index, query: Asked, features: Clues, scorer: Scorer
) -> tuple[np.ndarray, np.ndarray]:
    """Return the probability of each of `query.entries`, and whether it is vetoed."""
    is_vetoed = np.isin(query.entries, query.case_variant_entries)
    is_typo = (features["within a slip"] > 0) & ~features["same"]  # `is_typo` has checked those
    is_checked = is_vetoed | is_typo | np.isin(query.entries, query.verbatim_entries)
    while True:
        scores = _compute_scores(features, is_vetoed, scorer)
        pending = np.flatnonzero(~is_checked & (scores >= min(MIN_CHECKED_SCORE, scores.max())))
        is_checked[pending] = True
        is_vetoed[pending] = [contradicts_entry(index, query, e) for e in query.entries[pending]]
        if not is_vetoed[pending].any():
            return scores, is_vetoed
