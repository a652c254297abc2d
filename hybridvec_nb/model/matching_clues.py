"""The clues that a text means an entry of a glossary: its sense, its words and its spelling."""

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from hybridvec_nb.core.linalg import unit_rows
from hybridvec_nb.model.matching_index import Asked, Index

Clues = dict[str, np.ndarray]  # each with a number for each entry that is looked at

_RIVALS_SHARPNESS = 15
_SHARED_REMOVED = 0.7
_FEWEST_FITTED = 3  # entries of a glossary, in benchmarks/fit_matching.py


def _spans(edges: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions in the chosen spans, end to end, and where each span starts among them."""
    sizes = edges[chosen + 1] - edges[chosen]
    starts = np.cumsum(sizes) - sizes
    return np.arange(sizes.sum()) + np.repeat(edges[chosen] - starts, sizes), starts


class _Texts:
    """The names and definitions of some entries."""

    def __init__(self, index: Index, entries: np.ndarray) -> None:
        self.rows, self.starts = _spans(index.edges, entries)
        self.is_name = index.is_name[self.rows]
        self.defined = np.logical_or.reduceat(~self.is_name, self.starts)

    def best_name(self, values: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(values * self.is_name, self.starts)

    def best_definition(self, values: np.ndarray) -> np.ndarray:
        found = np.maximum.reduceat(values * ~self.is_name, self.starts)
        return np.where(self.defined, found, self.best_name(values))


def _by_sense(index: Index, asked: Asked, texts: _Texts) -> Clues:
    found: Clues = {}
    removed = _SHARED_REMOVED if len(asked.entries) > 1 else 0  # a lone entry has no rival
    for space, place in asked.places.items():
        cosines = index.spaces[space][texts.rows] @ place
        centres = index.centres[space][asked.entries]
        nearness = centres @ place
        # Less what the likeliest entries share, the rest is what tells them apart.
        shares = np.exp(_RIVALS_SHARPNESS * nearness)
        shared = removed * shares / shares.sum() @ centres
        found |= {
            f"{space} name": texts.best_name(cosines),
            f"{space} definition": texts.best_definition(cosines),
            f"{space} entry": nearness,
            f"{space} among rivals": unit_rows(centres - shared) @ unit_rows(place - shared),
        }
    return found


def _by_words(index: Index, asked: Asked, texts: _Texts) -> Clues:
    """Each word of the text is paired with its nearest in the entry, and the other way round."""
    at, starts = _spans(index.token_edges, texts.rows)
    words, columns = np.unique(index.tokens[at], return_inverse=True)
    near = np.maximum(unit_rows(index.table.embed(asked.tokens)) @ index.words.matrix[words].T, 0)
    near[index.words.rows(asked.tokens, fold=False)[:, None] == words] = 1
    near, theirs = near[:, columns], index.word_weights[words][columns]
    own, lengths = index.weights_of(asked.tokens), np.add.reduceat(theirs, starts)
    said = np.add.reduceat(near.max(axis=0) * theirs, starts) / lengths
    in_text = np.maximum.reduceat(near, starts, axis=1)
    anywhere = np.maximum.reduceat(in_text, texts.starts, axis=1)
    return {
        "words in the entry": own @ anywhere / own.sum(),
        "words in a name": texts.best_name(own @ in_text / own.sum()),
        "worst word": 1 - ((1 - anywhere) * (own / own.max())[:, None]).max(axis=0),
        "name said": texts.best_name(said),
        "definition said": texts.best_definition(said),
        "like length": texts.best_name(np.minimum(lengths / own.sum(), own.sum() / lengths)),
    }


def _by_spelling(index: Index, asked: Asked, texts: _Texts) -> Clues:
    text, names = asked.text, index.folded[texts.rows]
    slips = np.full(len(names), 99)
    slips[texts.is_name] = process.cdist([text], names[texts.is_name], scorer=OSA.distance)[0]
    same = texts.best_name(np.isin(texts.rows, asked.exact_rows))
    is_typo = np.zeros(len(names), bool)
    if not asked.exact_rows:  # a name that is typed right is no typo for another
        for position in np.flatnonzero(slips == 1):
            name = names[position]
            is_typo[position] = index.typo_checker.is_typo(asked.corrected_text, text, name)
    mistyped = texts.best_name(is_typo) * min(len(text) / 8, 1) ** 2
    return {
        "trigrams": texts.best_name(asked.spelling.toarray()[0, index.name_rows[texts.rows]]),
        "within a slip": same + mistyped,
        "same": same,
    }


def clues(index: Index, asked: Asked) -> Clues:
    texts, ones = _Texts(index, asked.entries), np.ones(len(asked.entries))
    found = {"undefined": ~texts.defined, "relatives": np.log1p(index.relatives[asked.entries])}
    found["names"] = np.log(np.add.reduceat(texts.is_name, texts.starts, dtype=float))
    found["glossary's size"] = ones * np.log(max(len(index.terms), _FEWEST_FITTED))
    found["text's length"] = ones * np.log(len(asked.tokens))
    for kind in (_by_sense, _by_words, _by_spelling):
        found |= kind(index, asked, texts)
    return found
