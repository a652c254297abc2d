"""The views of each of the field's words, made ready to join."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy import sparse

from hybridvec_nb import network
from hybridvec_nb.core.centroid import centroids, rank_weights
from hybridvec_nb.core.graph import Graph
from hybridvec_nb.core.linalg import principal_axes, ridge, unit_rows
from hybridvec_nb.core.nearby import nearest
from hybridvec_nb.core.text import tokenize
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.field.footing import HALF_TRUSTED_COUNT, Footing
from hybridvec_nb.field.vocabulary import Vocabulary
from hybridvec_nb.fusion.joining import cleaned_block
from hybridvec_nb.settings.domain import Settings
from hybridvec_nb.settings.network import Settings as Walks

NEIGHBOURS = 10
HALF_UNAIDED_COUNT = 100  # with so many uses, a word counts as much as its neighbours
MOST_ANCHORS = 20_000
_DEFINITION_SHARE = 0.5
_SEARCH_DIM = 192
_CORPUS_WHITENING = 0.4
_WALKS = Walks(
    neighbours=15, walks=10, length=40, window=5, rate=0.03, add_context=True, smoothing=0
)

Views = dict[str, np.ndarray]  # each with a unit row for each word of the footing


@dataclass(frozen=True)
class Readings:
    """What the slow steps learnt. An array has a row for each row of the glossary."""

    corpus: Vectors  # from skip-gram
    defined: np.ndarray  # each definition in the general space
    encoded: Vectors | None = None  # each word of the footing, as the encoder reads it
    senses: np.ndarray | None = None  # each definition, likewise


def _padded(matrix: sparse.csr_matrix, rows: int, columns: int) -> sparse.csr_matrix:
    padded = matrix.copy()
    padded.resize(rows, columns)
    return padded


def glossary_views(
    footing: Footing, vocabulary: Vocabulary, readings: Readings, settings: Settings
) -> Views:
    """`general` and `encoder`, in which a name follows its definitions and the names tied to it."""
    size = len(footing.vectors)
    links = settings.glossary_weight * _padded(vocabulary.links, size, size)
    senses = _padded(vocabulary.senses, size, vocabulary.senses.shape[1])

    def tied(own: np.ndarray, definitions: np.ndarray) -> np.ndarray:
        own = own + settings.glossary_weight * _DEFINITION_SHARE * unit_rows(senses @ definitions)
        return unit_rows(own + links @ unit_rows(own))

    general = footing.vectors.matrix * footing.sure[:, None]
    views = {"general": tied(general, footing.cleaner(readings.defined))}
    if readings.encoded and readings.senses is not None and settings.encoder_weight:
        views["encoder"] = tied(readings.encoded.matrix, readings.senses)
    return views


def trust_in_uses(footing: Footing, vocabulary: Vocabulary, half: int) -> np.ndarray:
    """A column: 0 for a word with one use or none, a half for one with `half`, and on toward 1."""
    counts = np.zeros((len(footing.vectors), 1), np.float32)
    counts[: len(vocabulary.counts), 0] = vocabulary.counts
    return (counts > 1) * counts / (counts + half)


def corpus_view(
    footing: Footing, vocabulary: Vocabulary, readings: Readings, views: Views
) -> np.ndarray:
    """The corpus vectors. The rarer a word, the more it takes from its parts and its views."""
    words = footing.vectors.words
    learnt = unit_rows(readings.corpus.embed(words))
    trust = trust_in_uses(footing, vocabulary, HALF_TRUSTED_COUNT)
    others = np.hstack(list(views.values()))
    seen = np.flatnonzero(trust >= 0.5)
    expected = unit_rows(others @ ridge(others[seen], learnt[seen]))
    parts = [tokens if len(tokens := tokenize(word)) > 1 else [] for word in words]
    if len(readings.corpus):
        known = readings.corpus.unit()
        expected = unit_rows(expected + centroids(parts, known, rank_weights(known)))
    mixed = unit_rows(trust * learnt + (1 - trust) * expected)
    typical = Vectors(map(str, footing.typical), mixed[footing.typical], check=False)
    cleaner = cleaned_block(typical, 1, _CORPUS_WHITENING, len(typical)).cleaner
    return cleaner(mixed) if cleaner and len(typical) > 4 * typical.dim else mixed


def anchors_of(footing: Footing, vocabulary: Vocabulary) -> np.ndarray:
    """The rows of the words that the field uses often enough to place others by."""
    used = footing.typical[vocabulary.counts[footing.typical] >= HALF_TRUSTED_COUNT]
    return used[:MOST_ANCHORS] if len(used) > 5 * NEIGHBOURS else used[:0]


def thesaurus(views: Views, anchors: np.ndarray) -> sparse.csr_matrix:
    """[word, anchor]: each word's nearest anchors in all the views together, by their cosines."""
    blocks = [matrix * 0.5**0.5 if name == "corpus" else matrix for name, matrix in views.items()]
    known = np.hstack([block[anchors] for block in blocks])
    axes = principal_axes(known.T @ known, _SEARCH_DIM)
    parts = np.split(axes, np.cumsum([block.shape[1] for block in blocks])[:-1])
    points = unit_rows(reduce(np.add, map(np.matmul, blocks, parts, strict=True)))
    return nearest(points, points[anchors], NEIGHBOURS)


def through_thesaurus(
    views: Views,
    anchors: np.ndarray,
    trust: np.ndarray,
    settings: Settings,
    threads: int = 1,
    seed: int = 0,
) -> Views:
    """Add the `thesaurus` view, which is node2vec on the anchors' graph.

    A word's corpus vector also gives way to its neighbours', unless its uses have earned `trust`.
    """
    if not (len(anchors) and settings.thesaurus_weight):
        return views
    neighbours = thesaurus(views, anchors)
    weights = neighbours.power(3)
    edges, labels = neighbours[anchors].tocoo(), [*map(str, range(len(anchors)))]
    graph = Graph.from_indices(labels, edges.row, edges.col, edges.data, directed=True)
    walked = network.embed(graph, settings=_WALKS, threads=threads, seed=seed)
    found = {"thesaurus": unit_rows(weights @ unit_rows(walked.embed(labels)))}
    if "corpus" in views:
        pooled = unit_rows(weights @ views["corpus"][anchors])
        found["corpus"] = unit_rows(trust * views["corpus"] + (1 - trust) * pooled)
    return views | found
