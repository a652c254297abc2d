"""The general vectors as the field sees them, and how far each word belongs to the field."""

from dataclasses import dataclass, replace

import numpy as np

from hybridvec_nb.core.linalg import CACHE_BATCH_ROWS, ridge, row_batches, top_k, unit_rows
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.field.vocabulary import Vocabulary
from hybridvec_nb.fusion.clean import Cleaner

WHITENING = 0.4
FITTED_WORDS = 3000  # a smaller field is filled up with general words, and so changes them less
UNKNOWN_RANK = 1_000_000
HALF_TYPICAL_RATIO = 3
HALF_TRUSTED_COUNT = 5
NAMED_SHARE = 0.9
_EVERYDAY_SHARE = 0.08  # a share up to this is what any text gives any word
_KINDRED_FOR_EACH = 2


@dataclass(frozen=True, repr=False)
class Footing:
    """`vectors` has the field's words, then the general words that look most like them."""

    vectors: Vectors
    sure: np.ndarray  # 1, or less where the vector is guessed from a spelling
    shares: np.ndarray  # from 0 for an everyday word to 1 for one of the field's own
    typical: np.ndarray  # the rows of the words that the field uses far more than others do
    cleaner: Cleaner
    likeness: np.ndarray  # a general vector times this, plus its last entry, estimates a share

    def head(self, size: int) -> Footing:
        vectors = self.vectors.head(size)
        return replace(self, vectors=vectors, sure=self.sure[:size], shares=self.shares[:size])

    def shares_of(self, general: np.ndarray) -> np.ndarray:
        return _beyond_everyday(_estimate(general, self.likeness))


def _estimate(general: np.ndarray, likeness: np.ndarray) -> np.ndarray:
    return np.clip(general @ likeness[:-1] + likeness[-1], 0, 1)


def _beyond_everyday(shares: np.ndarray) -> np.ndarray:
    return np.maximum(shares - _EVERYDAY_SHARE, 0) / (1 - _EVERYDAY_SHARE)


def typicality(general: Vectors, words: list[str], counts: np.ndarray) -> np.ndarray:
    """From 0 to 1: how much commoner each word is in the field than in general text.

    Zipf's law turns a word's row in `general` into its general frequency.
    """
    rows = general.rows(words)
    known = (rows >= 0) & (counts > 0)
    field_order, general_order = np.arange(known.sum()), rows[known].argsort().argsort()
    if known.sum() < 3 or np.corrcoef(field_order, general_order)[0, 1] < 0.1:
        return np.where(rows >= 0, 0.5, 1.0)  # the rows are in no order of frequency
    expected = 1 / (np.log(UNKNOWN_RANK) * (np.where(rows >= 0, rows, UNKNOWN_RANK) + 3))
    ratio = counts / counts.sum() / expected
    return ratio / (ratio + HALF_TYPICAL_RATIO)


def find_footing(general: Vectors, vocabulary: Vocabulary, guessed: Vectors) -> Footing:
    """`guessed` has the field's words in the general space, each as long as it is sure.

    To general vectors all of a field's words look alike. So they are centred and whitened on
    those words, which brings out the differences that matter in the field.
    """
    words, counts = vocabulary.words, vocabulary.counts
    placed = guessed.embed(words)
    measured = typicality(general, words, counts)
    typical = np.flatnonzero((measured > 0.4) & (counts >= 3) & placed.any(axis=1))
    own = unit_rows(placed[typical])
    step = max(1, min(5, len(general) // 20_000))
    others = unit_rows(general.slice_rows(slice(0, 5 * 20_000, step)))
    sample = np.vstack([own, others[: max(0, FITTED_WORDS - len(own))]])
    cleaner = Cleaner.fit(sample, WHITENING * len(own) / len(sample))

    both = np.vstack([own, others])
    mean, is_own = both.mean(axis=0), np.arange(len(both), dtype=np.float32) < len(own)
    slope = ridge(both - mean, is_own[:, None] - np.float32(is_own.mean()))[:, 0]
    likeness = np.append(slope, is_own.mean() - mean @ slope).astype(np.float32)
    batches = row_batches(len(general), CACHE_BATCH_ROWS)
    alike = np.concatenate([_estimate(general.slice_rows(batch), likeness) for batch in batches])
    alike[general.rows(words)[general.rows(words) >= 0]] = 0
    # In the table's order, so that rounding can't reorder them and have them encoded again.
    kindred = np.sort(top_k(alike, min(_KINDRED_FOR_EACH * len(own), int((alike > 0.5).sum()))))

    trust = counts / (counts + HALF_TRUSTED_COUNT)
    shares = trust * measured + (1 - trust) * _estimate(unit_rows(placed), likeness)
    shares = np.maximum(shares, NAMED_SHARE * (vocabulary.named | (general.rows(words) < 0)))
    listed = words + [general.words[row] for row in kindred]
    listed_rows = np.vstack([placed, general.take_rows(kindred)])
    return Footing(
        vectors=Vectors(listed, cleaner(listed_rows), check=False),
        sure=np.append(np.linalg.norm(placed, axis=1), np.ones(len(kindred), np.float32)),
        shares=_beyond_everyday(np.append(shares, alike[kindred])).astype(np.float32),
        typical=typical,
        cleaner=cleaner,
        likeness=likeness,
    )
