"""Hide words from a build, place them from their definitions, and see where they land."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from hybridvec_nb import Model
from hybridvec_nb.core import centroid
from hybridvec_nb.core.linalg import row_batches, top_k, unit_rows
from hybridvec_nb.core.text import tokenize
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.definitions.dictionary import hold_out, read_glosses
from hybridvec_nb.errors import InputError
from hybridvec_nb.fusion.ingredients import Ingredients

_QUERIES_AT_ONCE = 256


def hide(ingredients: Ingredients, count: int, seed: int = 0) -> tuple[Ingredients, pd.DataFrame]:
    """The ingredients without about `count` words, and those words' dictionary entries.

    Words that share a gloss go together. The further views go altogether, since they were
    trained with the hidden words in sight.
    """
    entries = ingredients.entries
    glosses = read_glosses(entries)
    if 2 * count > len(glosses.words):
        raise InputError(
            f"Can't hide {count:,} of {len(glosses.words):,} headwords. Hide half of them at most."
        )
    chosen = np.array(glosses.words, object)[hold_out(glosses, count / len(glosses.words), seed)]
    hidden = set(chosen)
    kept = replace(ingredients, views={}).only(w for w in ingredients.words if w not in hidden)
    irregular = {
        form: lemmas
        for form, lemmas in kept.irregular.items()
        if hidden.isdisjoint([form, *lemmas])
    }
    kept = replace(kept, irregular=irregular)
    return kept, entries[entries["word"].isin(hidden)].reset_index(drop=True)


def _by_word(entries: pd.DataFrame, senses: np.ndarray) -> Vectors:
    rows, words = pd.factorize(entries["word"])
    matrix = np.zeros((len(words), senses.shape[1]), np.float32)
    np.add.at(matrix, rows, unit_rows(senses))
    return Vectors(words.tolist(), matrix)


def centroids(entries: pd.DataFrame, vectors: Vectors) -> Vectors:
    """The baseline: the plain mean of the known words of each definition."""
    texts = [tokenize(text) for text in entries["definition"]]
    return _by_word(entries, centroid.centroids(texts, vectors))


def defined(model: Model, entries: pd.DataFrame, with_words: bool = True) -> Vectors:
    """What `model.define` gives each word of `entries`."""
    words = entries["word"].tolist() if with_words else None
    return _by_word(entries, model.define_all(entries["definition"].tolist(), words))


def backed_off(model: Model, entries: pd.DataFrame) -> tuple[Vectors, pd.Series]:
    """What `model.lookup` gives each word of `entries`, and by which method."""
    found = model.lookup_all(entries["word"])
    matrix = np.array([result.vector for result in found.values()]).reshape(len(found), -1)
    return Vectors(found, matrix), pd.Series({word: f.method for word, f in found.items()})


def landings(
    placed: Mapping[str, tuple[Vectors, Vectors]],
    reference: Vectors,
    hidden: list[str],
    neighbours: int = 10,
) -> pd.DataFrame:
    """One row for each method and hidden word. `placed` has each method's guesses and its space.

    `overlap` is the share of the word's nearest neighbours in `reference` that are also the
    guess's nearest; `rank` is where the very nearest comes in the guess's order. Both count only
    words that the reference and every space have. A word with no guess comes last.
    """
    shared = reference.words
    for space in {id(space): space for _, space in placed.values()}.values():
        shared = [w for w, row in zip(shared, space.rows(shared), strict=True) if row >= 0]
    hidden = [word for word in hidden if word in reference]
    batches = list(row_batches(len(hidden), _QUERIES_AT_ONCE))
    candidates = reference.subset(shared)
    true = [top_k(candidates.cosines(reference[hidden[batch]]), neighbours) for batch in batches]
    tables = []
    for method, (guesses, space) in placed.items():
        candidates, queries = space.subset(shared), guesses.embed(hidden)
        for batch, nearest in zip(batches, true, strict=True):
            cosines = candidates.cosines(queries[batch])
            levels = np.take_along_axis(cosines, nearest, axis=1)
            ranks = np.array([np.count_nonzero(cosines >= level[:, None], 1) for level in levels.T])
            overlap = (ranks <= neighbours).mean(axis=0)
            columns = {"word": hidden[batch], "overlap": overlap, "rank": ranks[0]}
            tables.append(pd.DataFrame({"method": method} | columns))
    return pd.concat(tables, ignore_index=True)
