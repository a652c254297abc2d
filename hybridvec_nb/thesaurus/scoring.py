"""Which features are characteristic of a word."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy import sparse

from hybridvec_nb.core.sparse_rows import strongest
from hybridvec_nb.settings.thesaurus import DEFAULT
from hybridvec_nb.thesaurus.table import WordFeatures


def lmi(
    counts: WordFeatures,
    min_count: int = DEFAULT.min_count,
    max_words_per_feature: int | None = DEFAULT.max_words_per_feature,
) -> WordFeatures:
    """Positive values of n(w,f) log2(n(w,f) N / (n(w) n(f))), with totals from before any filter.

    Pairs seen less than `min_count` times go first; then features that are left with more than
    `max_words_per_feature` words, unless that is None.
    """
    matrix = counts.matrix
    limit = len(counts.words) if max_words_per_feature is None else max_words_per_feature
    return replace(
        counts, matrix=lmi_scores(matrix, margins_of(matrix, min_count), min_count, limit)
    )


def margins_of(counts: sparse.csr_matrix, min_count: int) -> np.ndarray:
    """What `lmi_scores` needs to know of the features. Those of separate words add up."""
    from hybridvec_nb.thesaurus.kernels import feature_margins

    return feature_margins(counts.data, counts.indices, counts.shape[1], min_count)


def lmi_scores(
    counts: sparse.csr_matrix, margins: np.ndarray, min_count: int, max_words_per_feature: int
) -> sparse.csr_matrix:
    from hybridvec_nb.thesaurus.kernels import positive_lmi

    parts = counts.data, counts.indices, counts.indptr
    arrays = positive_lmi(*parts, margins, min_count, max_words_per_feature)
    return sparse.csr_matrix(arrays, counts.shape)


def top_features(scores: WordFeatures, keep: int = DEFAULT.top_features) -> WordFeatures:
    """Each word's `keep` best features. A tie goes to the more frequent, then the alphabet."""
    return replace(scores, matrix=strongest(scores.matrix, keep))
