"""Open analogies, a : b :: c : ?, by 3CosAdd and by 3CosMul (Levy and Goldberg 2014).

Both are functions of three cosines, and Google's 19,544 questions use only 905 words. So one
product of those words with the vocabulary serves every question and both methods.
"""

import numpy as np
import pandas as pd

from hybridvec_nb.core.linalg import row_batches, unit_rows
from hybridvec_nb.core.text import fold
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.evaluation.benchmark import item_words
from hybridvec_nb.evaluation.protocols import Lookup

METHODS = ("3CosAdd", "3CosMul")
BLOCK_WORDS = 512  # one section's cosines with a block stay in the processor's cache


def search(lookup: Lookup, triples: np.ndarray, candidates: int | None) -> np.ndarray:
    """For each triple of known words, the best row by each method, or -1 if there is none."""
    from hybridvec_nb.evaluation.kernels import improve_answers

    vectors = lookup.vectors
    codes, asked = pd.factorize(lookup.rows(triples).ravel())
    # Rows that fold alike are one question word, so no case twin of a, b or c can answer.
    spellings, folded = pd.factorize(np.array([fold(vectors.words[r]) for r in asked], object))
    _, first = np.unique(spellings, return_index=True)
    questions = np.ascontiguousarray(spellings[codes].reshape(triples.shape))
    halved = unit_rows(vectors.matrix[asked[first]]) / 2

    number = {word: code for code, word in enumerate(folded)}
    asked_as = np.array([number.get(fold(word), -1) for word in vectors.words[:candidates]])
    asked_as[vectors.norms[:candidates] == 0] = -2
    matrix = vectors.matrix[:candidates]
    best = np.full((len(questions), len(METHODS)), -2, np.float32)
    answers = np.full(best.shape, -1)
    for block in row_batches(len(matrix), BLOCK_WORDS):
        affinity = halved @ unit_rows(matrix[block]).T
        affinity += 0.5
        improve_answers(affinity, questions, asked_as[block], block.start, best, answers)
    return answers


def answer_analogies(
    vectors: Vectors, questions: pd.DataFrame, candidates: int | None = None, protocol: str = "all"
) -> pd.DataFrame:
    """The answer to each question by each method; "" where one of its three words is unknown.

    Every word may answer, or only the first `candidates`, except the three that were given.
    """
    lookup = Lookup(vectors, protocol)
    triples = item_words(questions)[:, :3]
    known = (lookup.rows(triples) >= 0).all(axis=1)
    rows = np.full((len(questions), len(METHODS)), -1)
    if known.any():
        rows[known] = search(lookup, triples[known], candidates)
    answers = [[vectors.words[row] if row >= 0 else "" for row in pair] for pair in rows.tolist()]
    return pd.DataFrame(answers, columns=list(METHODS), index=questions.index, dtype=object)


def analogy_hits(vectors: Vectors, questions: pd.DataFrame, protocol: str) -> list[np.ndarray]:
    answers = answer_analogies(vectors, questions, protocol=protocol)
    expected = np.array([fold(word) for word in questions["word4"].tolist()], object)
    return [
        (np.array([fold(word) for word in answers[method].tolist()], object) == expected) * 1.0
        for method in METHODS
    ]
