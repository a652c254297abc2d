"""Which pairs of words a dictionary ties together, and how tightly, from 0 to 1."""

import numpy as np
from scipy import sparse

from hybridvec_nb.core.parallel_batches import map_row_batches
from hybridvec_nb.core.sparse_rows import at_least, normalised, scale_rows, strongest
from hybridvec_nb.fusion.lexicon import Lexicon

_WORDS_PER_SENSE = 200  # thousands of words reach `person`, and that makes no two of them alike
_LEAST_OVERLAP = 0.01
_LEAST_MENTION = 0.02
_FREQUENT_WORDS = 20_000


def _priority(lexicon: Lexicon) -> np.ndarray:
    """Where a word has too many partners, the frequent ones stay: their vectors are the surest."""
    return lexicon.trust / (1 + np.arange(len(lexicon.trust)) / _FREQUENT_WORDS)


def _strongest_products(
    left: sparse.csr_matrix,
    right: sparse.csr_matrix,
    least: float,
    count: int,
    priority: np.ndarray,
) -> sparse.csr_matrix:
    def multiply_batch(batch: slice) -> sparse.csr_matrix:
        return strongest(at_least(left[batch] @ right, least), count, priority)

    parts = map_row_batches(multiply_batch, left.shape[0], "Linking words", 4096)
    return sparse.vstack(parts, format="csr")


def closeness(lexicon: Lexicon, word_class: str, count: int) -> sparse.csr_matrix:
    """How far short walks from two words' senses overlap: the root of Bhattacharyya's measure.

    A class is taken alone, or the noun `book` would hide how close the verb is to `reserve`.
    """
    reach, priority = normalised(lexicon.reach_as(word_class).sqrt()), _priority(lexicon)
    partners = strongest(reach.T, _WORDS_PER_SENSE, priority)
    return _strongest_products(reach, partners, _LEAST_OVERLAP, count, priority).sqrt()


def mentions(lexicon: Lexicon, count: int) -> sparse.csr_matrix:
    """How much either word, or a form of it, weighs in the definitions around the other."""
    glosses, priority = (
        lexicon.gloss_words + lexicon.gloss_words @ lexicon.lemmas,
        _priority(lexicon),
    )
    used = _strongest_products(normalised(lexicon.reach), normalised(glosses), 0, count, priority)
    used = at_least(scale_rows(normalised(used), lexicon.trust), _LEAST_MENTION)
    return strongest(used.maximum(used.T), count, priority).sqrt()
