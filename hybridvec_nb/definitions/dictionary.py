"""A dictionary as the models read it: tokens, sense weights, and a split that leaks no gloss."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from hybridvec_nb.core.senses import sense_weights
from hybridvec_nb.core.text import tokenize
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.errors import InputError


@dataclass(frozen=True)
class Glosses:
    """`senses[w, g]` is the share of word `w`'s meaning that the gloss `texts[g]` carries."""

    words: list[str]
    texts: list[list[str]]
    senses: sparse.csr_matrix

    def select(self, rows: np.ndarray) -> Glosses:
        senses = self.senses[rows]
        used = np.unique(senses.indices)
        return Glosses(
            [self.words[r] for r in rows], [self.texts[g] for g in used], senses[:, used]
        )


def frequent_first(
    dictionary: pd.DataFrame, pretrained: Vectors, keep: int | None = None
) -> pd.DataFrame:
    """The entries in the order of `pretrained`, other words last; or only its first `keep`."""
    rows = pretrained.rows(dictionary["word"].tolist())
    rows[rows < 0] = np.iinfo(rows.dtype).max
    order = np.argsort(rows, kind="stable")[: None if keep is None else np.sum(rows < keep)]
    columns = dictionary.columns.intersection(["word", "definition", "count", "rank"])
    return dictionary[columns].iloc[order].reset_index(drop=True)


@lru_cache(maxsize=2**17)  # all of WordNet, which every model of a study reads
def _spaced(text: str) -> str:
    return " ".join(tokenize(text))


def read_glosses(dictionary: pd.DataFrame, weigh_senses: bool = True) -> Glosses:
    """Tokenise each distinct gloss once. A word whose glosses hold no word is left out."""
    if missing := {"word", "definition"} - set(dictionary.columns):
        raise InputError(
            f"The dictionary has no column {min(missing)!r}. It needs `word` and `definition`."
        )
    entries = dictionary.dropna(subset=["word", "definition"])
    spelling_of_row, spellings = pd.factorize(entries["definition"].astype(str))
    spaced = np.array([_spaced(text) for text in spellings.tolist()], object)
    spaced = spaced[spelling_of_row]
    entries = entries[spaced != ""]
    if entries.empty:
        raise InputError("No definition in the dictionary holds a word. Check its columns.")
    gloss_of_row, glosses = pd.factorize(spaced[spaced != ""])
    word_of_row, words = pd.factorize(entries["word"].astype(str))
    weights = sense_weights(entries) if weigh_senses else np.ones(len(entries))
    weights /= np.bincount(word_of_row, weights)[word_of_row]
    senses = sparse.csr_matrix((weights, (word_of_row, gloss_of_row)), dtype=np.float32)
    return Glosses(words.tolist(), [gloss.split() for gloss in glosses], senses)


def commonest(glosses: Glosses, count: int | None, pretrained: Vectors | None) -> Glosses:
    """The first headwords in `pretrained`, then those that definitions use most."""
    if count is None or count >= len(glosses.words):
        return glosses
    uses = Counter(chain.from_iterable(glosses.texts))
    keys = [np.array(glosses.words), np.array([-uses[word] for word in glosses.words])]
    if pretrained is not None:
        rows = pretrained.rows(glosses.words)
        keys.append(np.where(rows < 0, len(pretrained), rows))
    return glosses.select(np.sort(np.lexsort(keys)[:count]))


def hold_out(glosses: Glosses, share: float, seed: int = 0) -> np.ndarray:
    """Marks about `share` of the words, in whole groups that are connected by shared glosses."""
    links = sparse.bmat([[None, glosses.senses], [glosses.senses.T, None]])
    groups = connected_components(links, directed=False)[1][: len(glosses.words)]
    sizes = np.bincount(groups)
    if np.count_nonzero(sizes) < 2:
        raise InputError(
            "Shared definitions connect all the dictionary's words, so none can be held out. "
            "Add more entries."
        )
    wanted = max(1, round(share * len(groups)))
    # Polysemy chains much of WordNet into one group, which has to stay in training.
    small = np.flatnonzero((sizes > 0) & (sizes <= max(wanted, int(sizes[sizes > 0].min()))))
    order = np.random.default_rng(seed).permutation(small)
    taken = max(1, int(np.searchsorted(np.cumsum(sizes[order]), wanted, side="right")))
    return np.isin(groups, order[:taken])
