"""Rare derived words, such as `itchiness`, and the commoner words that they derive from."""

import re

import numpy as np
from scipy import sparse

from hybridvec_nb.core.linalg import row_batches, unit_rows
from hybridvec_nb.core.vectors import Vectors

# Model-written. Prefixes and `-less` are left out, as they often reverse a word's meaning.
_SUFFIX_PATTERN = (
    "s|es|ed|ing|y|ly|er|or|al|ic|ish|ous|ful|ive|ary|ant|ent|able|ible|ness|ment|ship|hood|ity|"
    "ism|ist|ize|ise|ion|ation|ization|ance|ence"
)
_SUFFIXES = frozenset(_SUFFIX_PATTERN.split("|"))
_MAX_SUFFIX_LENGTH = max(map(len, _SUFFIXES))
_MIN_STEM_LENGTH = 3
_MIN_COSINE = 0.2  # below it, the shared spelling is an accident: `corner`, `corn`
_MAX_COSINE = 0.8  # above it, forms such as `cheapish` would fill their base's nearest neighbours
_HALF_PULL_RANK = 30_000  # a word of this frequency rank gets half of the pull
_has_suffix = re.compile(f"[a-z]+(?:{_SUFFIX_PATTERN})").fullmatch


def list_base_candidates(word: str) -> list[str]:
    """The spellings that `word` may derive from by one English suffix. Most are not words."""
    candidates: list[str] = []
    for length in range(1, min(_MAX_SUFFIX_LENGTH, len(word) - _MIN_STEM_LENGTH) + 1):
        stem, suffix = word[:-length], word[-length:]
        if suffix not in _SUFFIXES:
            continue
        candidates += stem, stem + "e"
        if stem.endswith("i"):  # `itchiness`
            candidates.append(stem[:-1] + "y")
        if stem[-1] == stem[-2]:  # `blogger`
            candidates.append(stem[:-1])
        if suffix in ("ation", "able"):  # `inflation`
            candidates.append(stem + "ate")
    return list(dict.fromkeys(candidates))


def _find_bases(table: Vectors) -> sparse.csr_matrix:
    """[word, base]: 1 where `base` is a candidate of `word`, and comes earlier in the table."""
    index, rows, bases = table.index, [], []
    for row, word in enumerate(table.words):
        for candidate in list_base_candidates(word) if _has_suffix(word) else ():
            if index.get(candidate, row) < row:
                rows.append(row)
                bases.append(index[candidate])
    return sparse.csr_matrix((np.ones(len(rows), np.float32), (rows, bases)), (len(table),) * 2)


def _compute_max_pulls(cosines: np.ndarray) -> np.ndarray:
    """The p >= 0 at which word + p * base has _MAX_COSINE with the base, for unit vectors."""
    sines = np.sqrt(np.maximum(1 - cosines**2, 0))
    return np.maximum(sines * _MAX_COSINE / np.sqrt(1 - _MAX_COSINE**2) - cosines, 0)


def pull_toward_bases(table: Vectors, strength: float) -> None:
    """Move each derived word toward its bases, in place, the more the rarer it is.

    `table` has float32 unit rows, frequent words first. A rare word's own vector rests on few
    uses, and its base's on many.
    """
    matrix, bases = table.matrix, _find_bases(table)
    derived_rows = np.flatnonzero(np.diff(bases.indptr))
    # The rarest go first, so that a base is read before it has moved.
    for batch in reversed(list(row_batches(len(derived_rows)))):
        rows = derived_rows[batch]
        links = bases[rows].tocoo()
        cosines = np.einsum("ij,ij->i", matrix[rows[links.row]], matrix[links.col])
        links.data = np.where(cosines > _MIN_COSINE, cosines**2, 0)
        words, targets = matrix[rows], unit_rows(links.tocsr() @ matrix)
        pulls = strength * rows / (rows + _HALF_PULL_RANK)
        pulls = np.minimum(pulls, _compute_max_pulls(np.einsum("ij,ij->i", words, targets)))
        matrix[rows] = unit_rows(words + pulls[:, None].astype(np.float32) * targets)
