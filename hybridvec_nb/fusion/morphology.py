"""From an inflected form to its lemmas."""

from collections.abc import Iterable, Mapping

import numpy as np
from scipy import sparse

from hybridvec_nb.core.linalg import unit_rows
from hybridvec_nb.core.vectors import Vectors

# An ending, and what the lemma has in its place.
_SUFFIXES = (
    *(("s", ""), ("es", ""), ("ies", "y"), ("men", "man"), ("'s", "")),
    *(("ed", "e"), ("ed", ""), ("ied", "y"), ("ing", "e"), ("ing", "")),
    *(("er", "e"), ("er", ""), ("ier", "y"), ("est", "e"), ("est", ""), ("iest", "y")),
)
_ENDINGS = tuple(ending for ending, _ in _SUFFIXES)
_KINDS = ("est", "er", "ing", "ed", "s")
_SHORTEST_STEM = 2
_LEAST_COSINE = 0.25  # below it, the likeness of spelling is an accident: `corner`, `corn`


def lemma_candidates(word: str, irregular: Mapping[str, list[str]], suffixes: bool) -> list[str]:
    """What `word` may be a form of, likeliest first. Most candidates are not words."""
    candidates = list(irregular.get(word, ()))
    if suffixes and word.endswith(_ENDINGS):
        for ending, replacement in _SUFFIXES:
            stem = word.removesuffix(ending)
            if _SHORTEST_STEM <= len(stem) < len(word):
                candidates.append(stem + replacement)
                if not replacement and stem[-1] == stem[-2]:  # `blogged`
                    candidates.append(stem[:-1])
    return [lemma for lemma in dict.fromkeys(candidates) if lemma != word]


def lemma_shares(
    vectors: Vectors, lemmas: Iterable[str], irregular: Mapping[str, list[str]], suffixes: bool
) -> sparse.csr_matrix:
    """Row i spreads 1 over the lemmas of word i, and is empty if that is no inflected form."""
    known = set(lemmas) & vectors.index.keys()
    pairs = [
        (row, vectors.index[lemma])
        for row, word in enumerate(vectors.words)
        for lemma in lemma_candidates(word, irregular, suffixes)
        if lemma in known
    ]
    forms, stems = np.array(pairs, dtype=int).reshape(-1, 2).T
    cosines = np.einsum("ij,ij->i", vectors.take_rows(forms), vectors.take_rows(stems))
    alike = cosines > _LEAST_COSINE
    forms, stems, weights = forms[alike], stems[alike], cosines[alike] ** 2
    shares = weights / np.bincount(forms, weights)[forms]
    return sparse.csr_matrix((shares, (forms, stems)), (len(vectors),) * 2, np.float32)


def stress_inflections(
    words: list[str], matrix: np.ndarray, lemmas: sparse.csr_matrix, strength: float
) -> None:
    """Add to each inflected form, in place, `strength` times the mean offset of its kind.

    The dictionary draws all the forms of a word together, and this keeps tense and number legible.
    A form takes the kind that its own offset is nearest, which also sorts `went` and `geese`.
    """
    forms = np.flatnonzero(np.diff(lemmas.indptr))
    offsets = matrix[forms] - lemmas[forms] @ matrix
    regular = [[words[row].endswith(kind) for row in forms] for kind in _KINDS]
    means = np.array([offsets[chosen].mean(axis=0) for chosen in regular if any(chosen)])
    if len(means):
        kinds = (offsets @ unit_rows(means).T).argmax(axis=1)
        matrix[forms] = unit_rows(matrix[forms] + strength * means[kinds])
