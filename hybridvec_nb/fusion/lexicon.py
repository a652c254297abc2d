"""A dictionary and its relations as sparse matrices over the hybrid's vocabulary."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from hybridvec_nb.core.senses import sense_weights
from hybridvec_nb.core.sparse_rows import at_least, normalised
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.fusion.glosses import commonness, gloss_bags, tokenized
from hybridvec_nb.fusion.ingredients import Ingredients
from hybridvec_nb.fusion.morphology import lemma_shares
from hybridvec_nb.settings.fusion import Settings

# How readily a walk follows each relation; any other has weight 1.
RELATION_WEIGHTS = {
    "hypernym": 1.5,
    "hyponym": 0.7,
    "derivation": 0.3,
    "antonym": 0.0,
    **dict.fromkeys(("topic", "region", "usage"), 0.0),
    **dict.fromkeys(("topic_member", "region_member", "usage_member"), 0.0),
}
DECAY = 0.8
STEPS = 2
_LEAST_REACH = 0.002
_SIMILAR_SHARE = 0.5  # of an antonymy, that passes from `wet` to `damp`
_TAGS_BY_RANK = 2000  # a word of frequency rank r has well over this / r tags, if it is covered


@dataclass(frozen=True)
class Lexicon:
    texts: list[str]  # of each sense: its words, then its definition
    common: dict[str, float]
    senses: sparse.csr_matrix  # word x sense: the share of the word's uses
    reach: sparse.csr_matrix  # word x sense: `senses`, spread along the relations
    gloss_words: sparse.csr_matrix  # sense x word
    antonyms: sparse.csr_matrix  # word x word
    lemmas: sparse.csr_matrix  # word x word: the lemmas of each inflected form
    links: sparse.csr_matrix  # sense x sense: how readily a walk takes each step
    classes: np.ndarray  # of each sense: "nouns", "verbs" or "others"
    tags: np.ndarray  # uses of each word in a sense-tagged corpus
    trust: np.ndarray  # 1, or less for `he` and `in`, whose entries are helium and inch

    @property
    def defined(self) -> np.ndarray:
        """The rows of the words that have an entry."""
        return np.flatnonzero(np.diff(self.senses.indptr))

    def share(self, word_class: str) -> np.ndarray:
        """Of each word's uses."""
        return self.senses @ (self.classes == word_class).astype(np.float32)

    def reach_as(self, word_class: str) -> sparse.csr_matrix:
        """`reach`, if each word had only its senses of one class."""
        kept = sparse.diags((self.classes == word_class).astype(np.float32))
        return spread(normalised(self.senses @ kept, 1), self.links)


def _sense_links(
    senses: pd.Index, relations: pd.DataFrame, weights: dict[str, float], other: float
) -> sparse.csr_matrix:
    shape = (len(senses), len(senses))
    sources, targets = (senses.get_indexer(relations[end]) for end in ("source", "target"))
    values = relations["relation"].map(weights).fillna(other).to_numpy(np.float32)
    kept = (sources >= 0) & (targets >= 0) & (values > 0)
    return sparse.csr_matrix((values[kept], (sources[kept], targets[kept])), shape)


def spread(shares: sparse.csr_matrix, links: sparse.csr_matrix) -> sparse.csr_matrix:
    """shares (I + DECAY A + DECAY^2 A^2), where A is a step of a random walk along `links`."""
    step, reach = normalised(links, 1), shares
    for distance in range(1, STEPS + 1):
        shares = at_least(shares @ step, _LEAST_REACH)
        reach = reach + DECAY**distance * shares
    return reach


def read_lexicon(ingredients: Ingredients, settings: Settings) -> Lexicon:
    entries, relations = ingredients.entries, ingredients.relations
    vocabulary = Vectors(ingredients.words, np.empty((len(ingredients.words), 0)), check=False)
    rows = vocabulary.rows(entries["word"].tolist())
    columns, ids = pd.factorize(entries["sense"])
    first = entries.drop_duplicates("sense")
    tagged = entries["count"].to_numpy(float)
    weights = sense_weights(entries)
    senses = normalised(
        sparse.csr_matrix((weights, (rows, columns)), (len(vocabulary), len(ids))), 1
    )

    opposed = _sense_links(ids, relations, {"antonym": 1}, 0).minimum(1)
    similar = _sense_links(ids, relations, {"similar": _SIMILAR_SHARE}, 0)
    near = normalised(senses) @ (sparse.identity(len(ids), np.float32) + similar)
    tokens = tokenized(first["definition"].tolist())
    common = commonness(tokens)
    tags = np.bincount(rows, tagged, len(vocabulary))
    expected = _TAGS_BY_RANK / np.arange(1, len(vocabulary) + 1) if tagged.any() else 1
    headwords, irregular = entries["word"].tolist(), ingredients.irregular
    lemmas = lemma_shares(ingredients.cleaned(settings), headwords, irregular, settings.suffixes)
    lemmas.resize(len(vocabulary), len(vocabulary))
    links = _sense_links(ids, relations, RELATION_WEIGHTS, 1)
    return Lexicon(
        texts=first["text"].tolist(),
        common=common,
        senses=senses,
        reach=spread(senses, links),
        gloss_words=gloss_bags(tokens, vocabulary, common),
        antonyms=sparse.csr_matrix(near @ opposed @ near.T),
        lemmas=lemmas,
        links=links,
        classes=np.select([first["pos"] == "n", first["pos"] == "v"], ["nouns", "verbs"], "others"),
        tags=tags,
        trust=np.minimum(1, (1 + tags) / expected).astype(np.float32),
    )
