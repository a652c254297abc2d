"""Vectors from how the field uses its words and terms: skip-gram on its text."""

import numpy as np

from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.field.vocabulary import Vocabulary
from hybridvec_nb.network import skipgram
from hybridvec_nb.settings.domain import Settings

PIECE = 256  # tokens; a longer passage is cut
SUBSAMPLING = 1e-4
NEVER_THINNED = 50  # uses; in a small corpus every word has a large share
TOKEN_BUDGET = 50_000_000  # a large corpus gets fewer passes
START_LENGTH = 4.0
OPTIONS = {"passes", "window"}  # the settings that it reads, given a start


def corpus_vectors(
    vocabulary: Vocabulary,
    settings: Settings,
    start: Vectors | None = None,
    threads: int = 1,
    seed: int = 0,
) -> Vectors:
    """Each word begins at its vector in `start`, so that a few uses only refine it."""
    text, counts = vocabulary.text, vocabulary.counts
    size = int(np.count_nonzero(counts))
    words = vocabulary.words[:size]
    ends = np.flatnonzero(text < 0)
    firsts = np.array(
        [
            at
            for a, b in zip(np.r_[0, ends[:-1] + 1], ends, strict=False)
            for at in range(a, b, PIECE)
        ]
    )
    if not len(firsts):
        return Vectors([], np.empty((0, start.dim if start else settings.dim)))
    lengths = np.minimum(PIECE, ends[np.searchsorted(ends, firsts)] - firsts)
    rarity = max(SUBSAMPLING * counts.sum(), NEVER_THINNED) / counts[:size]
    kept_share = np.sqrt(rarity) + rarity

    def sentences(pieces: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        rows = np.repeat(np.arange(len(pieces)), lengths[pieces])
        tokens = text[firsts[pieces][rows] + _places(rows)]
        kept = rng.random(len(tokens)) < kept_share[tokens]
        padded = np.full((len(pieces), PIECE), -1, np.int32)
        padded[rows[kept], _places(rows[kept])] = tokens[kept]
        return padded

    model = skipgram.train(
        sentences,
        size,
        texts=len(firsts),
        initial=START_LENGTH * start.embed(words) if start else None,
        passes=int(np.clip(TOKEN_BUDGET // len(text), 1, settings.passes)),
        length=PIECE,
        window=settings.window if start else settings.own_window,
        dim=start.dim if start else settings.dim,
        negatives=5,
        rate=0.025 if start else 0.05,
        threads=threads,
        seed=seed,
        desc="Learning from the corpus",
    )
    return Vectors(words, model.matrix(add_context=True))


def _places(rows: np.ndarray) -> np.ndarray:
    """Each entry's position among those of its own row, for rows in rising order."""
    sizes = np.bincount(rows)
    return np.arange(len(rows)) - (np.cumsum(sizes) - sizes)[rows]
