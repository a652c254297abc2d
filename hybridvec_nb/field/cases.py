"""Cased vectors, made fit for text that is read in lower case."""

import numpy as np
import pandas as pd
from scipy import sparse

from hybridvec_nb.core.linalg import unit_rows
from hybridvec_nb.core.vectors import Vectors


def lower_case_first(vectors: Vectors) -> Vectors:
    """A lower-case key takes the mean of all its spellings, and the place of the commonest.

    In German vectors `Auto` is the word, and `auto` a rare slip. Rows go from frequent to rare, so
    Zipf's law weighs the spellings.
    """
    if all(word.lower() not in vectors.index for word in vectors.words if word != word.lower()):
        return vectors
    lowered = pd.Index([word.lower() for word in vectors.words])
    lower = vectors.rows(lowered, fold=False)
    twins = np.flatnonzero(lowered.duplicated(keep=False) & (lower >= 0))
    keys, firsts, group = np.unique(lower[twins], return_index=True, return_inverse=True)
    weights = sparse.csr_matrix((1 / (twins + 1), (group, np.arange(len(twins)))))
    matrix, order = vectors.matrix.copy(), np.arange(len(vectors))
    matrix[keys] = (
        unit_rows(weights @ unit_rows(matrix[twins])) * vectors.norms[twins[firsts], None]
    )
    order[keys], order[twins[firsts]] = twins[firsts], keys
    return Vectors([vectors.words[row] for row in order], matrix[order], check=False)
