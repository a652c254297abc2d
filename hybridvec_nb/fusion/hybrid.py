"""From the ingredients to the hybrid, step by step. See docs/hybrid.md."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from hybridvec_nb import notes
from hybridvec_nb.core.centroid import centroids, rank_weights, sum_weighted_rows
from hybridvec_nb.core.linalg import BATCH_ROWS, row_batches, unit_rows, upright
from hybridvec_nb.core.nearby import InvertedFileIndex, drawn_toward
from hybridvec_nb.core.parallel_batches import map_row_batches
from hybridvec_nb.core.sparse_rows import normalised, scale_rows
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.fusion import links
from hybridvec_nb.fusion.clean import Cleaner
from hybridvec_nb.fusion.derivation import pull_toward_bases
from hybridvec_nb.fusion.glosses import tokenized
from hybridvec_nb.fusion.ingredients import Ingredients
from hybridvec_nb.fusion.joining import Block, Join, cleaned_block
from hybridvec_nb.fusion.lexicon import Lexicon, read_lexicon
from hybridvec_nb.fusion.morphology import stress_inflections
from hybridvec_nb.fusion.result import Hybrid, TextMap
from hybridvec_nb.fusion.specialise import specialise
from hybridvec_nb.runtime.memory import release_unused_memory
from hybridvec_nb.settings.fusion import Settings

_GLOSS_SHARE = 0.7  # of a sense's vector, beside 1 for the words that have the sense
_STOCK_SHARE = 0.05  # a word in more of the glosses says nothing of any
_PARTS_SHARE = 0.3  # of a phrase's stand-in for a pretrained vector
_WORDS_PER_AXIS = 10  # the fewest from which to tell what all words have in common


@dataclass(frozen=True)
class Joined:
    vectors: Vectors
    expected: np.ndarray  # each row as the pretrained vector and the spelling alone would give it
    views: list[str]


def fuse(ingredients: Ingredients, settings: Settings) -> Hybrid:
    """All the steps in turn. An input that the caller does not hold is freed after its use."""
    ingredients = replace(ingredients, pretrained=ingredients.cleaned(settings), is_cleaned=True)
    lexicon = read_lexicon(ingredients, settings)
    joined = join(ingredients, dictionary_views(ingredients, lexicon, settings), settings)
    ingredients = _keep_text_map_inputs(ingredients, settings)
    release_unused_memory()
    # Each table takes the place of the last, so that no more than two are held.
    attract_and_repel(joined, lexicon, settings, in_place=True)
    table, views = inherit(joined, joined.vectors, lexicon, settings, in_place=True), joined.views
    del joined
    table = settle(table, lexicon, settings, in_place=True)
    return with_text_maps(table, views, ingredients, lexicon, settings)


def _count_spelling_examples(ingredients: Ingredients, settings: Settings) -> int:
    return min(len(ingredients.pretrained), 5 * settings.fit_words)


def _keep_text_map_inputs(ingredients: Ingredients, settings: Settings) -> Ingredients:
    """`ingredients` with copies of only the rows that `with_text_maps` reads."""
    row_count = _count_spelling_examples(ingredients, settings)

    def copy_head(vectors: Vectors) -> Vectors:
        head = vectors.head(row_count)
        return Vectors(head.words, head.compact_matrix.copy(), check=False)

    spelling = ingredients.spelling and copy_head(ingredients.spelling)
    return replace(ingredients, pretrained=copy_head(ingredients.pretrained), spelling=spelling)


def _sense_vectors(known: Vectors, lexicon: Lexicon) -> np.ndarray:
    # Or a gloss whose other words are all unknown would mean `the`.
    says_more = [lexicon.common.get(word, 0) < _STOCK_SHARE for word in known.words]
    telling = lexicon.gloss_words[:, : len(known)] @ sparse.diags(says_more, dtype=np.float32)
    senses = unit_rows(sum_weighted_rows(lexicon.senses[: len(known)].sqrt().T.tocsr(), known))
    for batch in row_batches(len(senses)):
        defining = unit_rows(sum_weighted_rows(telling[batch], known))
        senses[batch] = unit_rows(senses[batch] + _GLOSS_SHARE * defining)
    return senses


def dictionary_views(
    ingredients: Ingredients, lexicon: Lexicon, settings: Settings
) -> dict[str, Vectors]:
    """`senses` and `glosses`: each word as a mixture of its senses and of those near them."""
    senses = {}
    if len(lexicon.defined) and settings.weights.senses:
        senses["senses"] = _sense_vectors(ingredients.cleaned(settings), lexicon)
    if ingredients.glosses and settings.weights.glosses:
        senses["glosses"] = ingredients.glosses.embed(lexicon.texts)
    words, reach = (
        [ingredients.words[row] for row in lexicon.defined],
        lexicon.reach[lexicon.defined],
    )
    # In float32 these would set the build's peak memory.
    return {
        name: Vectors(words, (reach @ matrix).astype(np.float16), check=False)
        for name, matrix in senses.items()
    }


def _completed(words: list[str], blocks: list[Block], fit_words: int) -> Vectors:
    """The first block for every word. A phrase that lacks it also draws on its parts."""
    known, filling = blocks[0].vectors, Join(blocks, fit_words)
    matrix = np.empty((len(words), known.dim), np.float32)

    def fill_batch(batch: slice) -> None:
        matrix[batch] = unit_rows(filling.first(words[batch]))

    map_row_batches(fill_batch, len(words), "Filling gaps")
    measured = Vectors(known.words, matrix[: len(known)], check=False)
    new_words, new_rows, weights = words[len(known) :], matrix[len(known) :], rank_weights(measured)
    for batch in row_batches(len(new_words)):
        parts = centroids(tokenized(new_words[batch]), measured, weights)
        new_rows[batch] = unit_rows(new_rows[batch] + _PARTS_SHARE * parts)
    return Vectors(words, matrix, check=False)


def join(ingredients: Ingredients, views: dict[str, Vectors], settings: Settings) -> Joined:
    """PCA of all the views side by side, cleaned and weighted, with every gap predicted."""
    release_unused_memory()
    words, weights = ingredients.words, settings.weights
    sources = {"spelling": ingredients.spelling} | views
    sources |= {name: view.subset(words) for name, view in ingredients.views.items()}
    for name in (name for name in ingredients.views if not weights.for_view(name)):
        notes.say(f"The view {name!r} is left out. Give it a weight to use it.", warning=True)
    blocks = {"pretrained": Block(ingredients.cleaned(settings), 1)} | {
        name: cleaned_block(
            view, weights.for_view(name) ** 0.5, settings.whitening, settings.fit_words
        )
        for name, view in sources.items()
        if view and weights.for_view(name)
    }
    blocks["pretrained"] = Block(_completed(words, list(blocks.values()), settings.fit_words), 1)
    whole = Join(list(blocks.values()), settings.fit_words, base=1 + ("spelling" in blocks))
    axes = whole.axes(words[: settings.fit_words], settings.dim, centred=False)[0]
    matrix, expected = whole.project(words, upright(axes), blocks["pretrained"].vectors.matrix)
    return Joined(Vectors(words, matrix, check=False), expected, list(blocks))


def attract_and_repel(
    joined: Joined, lexicon: Lexicon, settings: Settings, in_place: bool = False
) -> Vectors:
    """Move each word toward those that the dictionary ties it to, and away from its antonyms."""
    if not (len(lexicon.defined) and settings.sweeps):
        return joined.vectors

    def weighted(pairs: sparse.csr_matrix, strengths: np.ndarray) -> sparse.csr_matrix:
        each_end = sparse.diags(np.sqrt(strengths), dtype=np.float32)
        return each_end @ pairs @ each_end

    pull = sparse.csr_matrix(lexicon.antonyms.shape, dtype=np.float32)
    if settings.attract_mentions:
        pull += settings.attract_mentions * links.mentions(lexicon, settings.links)
    for word_class, strength in settings.attractions().items():
        close = links.closeness(lexicon, word_class, settings.links)
        pull += weighted(close, strength * lexicon.share(word_class))
    nouns = lexicon.share("nouns")
    repulsions = nouns * settings.repel_nouns + np.abs(1 - nouns) * settings.repel_others
    push = weighted(lexicon.antonyms.sqrt(), repulsions)
    del close
    pull.eliminate_zeros()
    release_unused_memory()
    moved = specialise(joined.vectors.matrix, pull, push, settings.sweeps, settings.step, in_place)
    return Vectors(joined.vectors.words, moved, check=False)


def inherit(
    joined: Joined, moved: Vectors, lexicon: Lexicon, settings: Settings, in_place: bool = False
) -> Vectors:
    """Unit rows, in which an inflected form takes on what the dictionary did to its lemma.

    A form with an entry of its own, such as `building`, follows less the more that entry is used.
    """
    defined = np.diff(lexicon.senses.indptr) > 0
    follows = np.where(defined, 1 - lexicon.trust * (1 - 0.5 / (1 + lexicon.tags) ** 0.5), 1)
    inherited = scale_rows(lexicon.lemmas, follows)
    own = np.where(defined, lexicon.trust, 1) * (1 - np.asarray(inherited.sum(axis=1)).ravel())
    lemmas = np.unique(inherited.indices)
    inherited, changes = inherited[:, lemmas], moved.matrix[lemmas] - joined.expected[lemmas]
    matrix = moved.matrix if in_place else np.empty_like(moved.matrix)
    for batch in row_batches(len(matrix)):
        expected = joined.expected[batch].astype(np.float32)
        kept = own[batch, None].astype(np.float32) * (moved.matrix[batch] - expected)
        matrix[batch] = unit_rows(expected + kept + inherited[batch] @ changes)
    if settings.suffixes:
        stress_inflections(moved.words, matrix, lexicon.lemmas, settings.stress_inflections)
    return Vectors(moved.words, matrix)


def settle(table: Vectors, lexicon: Lexicon, settings: Settings, in_place: bool = False) -> Vectors:
    """Centre the table, and draw undefined words to defined ones and derived words to their bases.

    The views were cleaned on frequent words, which leaves any two rare ones alike for being rare.
    And only what the dictionary holds has been attracted, which leaves the rest far from all.
    """
    sample = table.matrix[:: 1 + len(table) // settings.fit_words]
    if len(sample) < _WORDS_PER_AXIS * table.dim:
        return table
    cleaner = Cleaner.fit(sample, settings.last_whitening)
    matrix = cleaner(table.matrix, table.matrix if in_place else None)
    table = Vectors(table.words, matrix, check=False)
    if settings.attract_undefined and len(lexicon.defined) >= _WORDS_PER_AXIS * table.dim:
        anchors = matrix[lexicon.defined[: settings.fit_words]]
        index = InvertedFileIndex(anchors)
        entries = np.diff(lexicon.senses.indptr) + np.diff(lexicon.lemmas.indptr)
        undefined = np.flatnonzero(entries == 0)

        def draw_batch(batch: slice) -> None:
            rows = undefined[batch]
            matrix[rows] = drawn_toward(matrix[rows], anchors, settings.attract_undefined, index)

        map_row_batches(draw_batch, len(undefined), "Settling", BATCH_ROWS)
    if settings.suffixes and settings.attract_bases:
        pull_toward_bases(table, settings.attract_bases)
    return table


def with_text_maps(
    table: Vectors, views: list[str], ingredients: Ingredients, lexicon: Lexicon, settings: Settings
) -> Hybrid:
    """Add the regressions that place new text, and round the table to float16, as it is saved."""
    maps, encoders = {}, ingredients.encoders
    if ingredients.spelling and "spelling" in views:
        count = _count_spelling_examples(ingredients, settings)
        spelt = ingredients.spelling.head(count).matrix
        maps["spelling"] = TextMap.fit(encoders["spelling"], spelt, table.matrix[:count])
        del spelt
    if len(lexicon.defined) > table.dim:
        rows = lexicon.defined[: 3 * settings.fit_words]
        senses, targets = normalised(lexicon.senses[rows]), table.matrix[rows]
        maps["centroid"] = TextMap.fit("", senses @ lexicon.gloss_words @ table.matrix, targets)
        if ingredients.glosses and "glosses" in views:
            encoded = senses @ ingredients.glosses.embed(lexicon.texts)
            maps["glosses"] = TextMap.fit(encoders["glosses"], encoded, targets)
    release_unused_memory()
    table = table.to_float16()
    return Hybrid(table, views, maps, lexicon.common, ingredients.irregular, settings.suffixes)
