"""The baseline that needs no training."""

import numpy as np
import pandas as pd

from hybridvec_nb.core.centroid import bags
from hybridvec_nb.core.sparse_rows import normalised
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.definitions.dictionary import read_glosses


def definition_mean(
    dictionary: pd.DataFrame, pretrained: Vectors, smoothing: float | None = None
) -> Vectors:
    """The mean of each gloss's known word vectors, mixed over a word's senses.

    With a `smoothing` a, a word whose share of all tokens is p counts a / (a + p), so that `of`
    and `the` fade (Arora et al. 2017).
    """
    glosses = read_glosses(dictionary)
    counts = bags(glosses.texts, pretrained)
    if smoothing is not None:
        uses = np.bincount(counts.indices, counts.data)
        counts.data *= smoothing / (smoothing + uses[counts.indices] / uses.sum())
    mixture = glosses.senses @ normalised(counts, order=1)
    covered = np.flatnonzero(mixture.getnnz(axis=1))
    return Vectors([glosses.words[row] for row in covered], mixture[covered] @ pretrained.matrix)
