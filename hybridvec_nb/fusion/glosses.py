"""Definitions as weighted bags of words, in which a dictionary's stock words count for little."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

import numpy as np
from scipy import sparse

from hybridvec_nb.core.centroid import bags, rank_weights
from hybridvec_nb.core.sparse_rows import normalised
from hybridvec_nb.core.text import tokenize
from hybridvec_nb.core.vectors import Vectors

_COMMON_SHARE = 2e-4
_NAMED_MEMBERS = 4


def sense_text(words: Iterable[str], definition: str) -> str:
    """A sense as the gloss encoder reads it."""
    return f"{', '.join(list(words)[:_NAMED_MEMBERS])}: {definition}"


def tokenized(texts: Iterable[str]) -> list[list[str]]:
    return [list(dict.fromkeys(tokenize(text))) for text in texts]


def commonness(texts: Sequence[list[str]]) -> dict[str, float]:
    """The share of the texts that hold each common word, such as a dictionary's `genus`."""
    counts = Counter(chain.from_iterable(texts))
    size = max(len(texts), 1 / _COMMON_SHARE)  # a short glossary says little of what is common
    return {word: n / size for word, n in counts.items() if n / size > _COMMON_SHARE}


def gloss_bags(
    texts: Sequence[list[str]], vectors: Vectors, common: Mapping[str, float]
) -> sparse.csr_matrix:
    """A unit row for each text, with the weights of its known words."""
    shares, rows = np.full(len(vectors), _COMMON_SHARE), vectors.rows(common)
    shares[rows[rows >= 0]] = np.fromiter(common.values(), float)[rows >= 0]
    return normalised(bags(texts, vectors, -np.log(shares / 2) * rank_weights(vectors)))
