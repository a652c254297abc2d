"""Training a translator from given source embeddings, and translating with it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from hybridvec_nb.core.text import spaced
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.errors import InputError
from hybridvec_nb.neural import layers, training
from hybridvec_nb.neural.sequences import (
    SPECIALS,
    UNKNOWN,
    Sequences,
    by_frequency,
    length_buckets,
)
from hybridvec_nb.progress import progress
from hybridvec_nb.settings.translation import Translator
from hybridvec_nb.translation.network import Network


@dataclass(frozen=True)
class TranslationModel:
    settings: Translator
    source_words: list[str]
    target_words: list[str]
    weights: dict[str, np.ndarray]
    history: pd.DataFrame

    @cached_property
    def network(self) -> Network:
        embeddings = self.weights["source.weight"], self.weights["target.weight"]
        return training.revived(lambda: Network(*embeddings, self.settings), self.weights)

    def __repr__(self) -> str:
        return f"TranslationModel({len(self.source_words):,} to {len(self.target_words):,} words)"


def split(corpus: pd.DataFrame, name: str, settings: Translator) -> pd.DataFrame:
    """The pairs of "train", "valid" or "test" that these settings use."""
    pairs = corpus[corpus["split"] == name]
    if name == "train":
        longest = np.maximum(pairs["source"].str.count(" "), pairs["target"].str.count(" ")) + 1
        pairs = pairs[longest <= settings.max_tokens]
    if pairs.empty:
        raise InputError(
            f"The corpus has no usable {name!r} pair. Add some, or raise `max_tokens`."
        )
    return pairs.iloc[: settings.train_pairs if name == "train" else settings.test_pairs]


def _vocabulary(sentences: pd.Series, size: int) -> list[str]:
    # Words seen once stay unknown, so that the model learns what to do with an unknown word.
    return SPECIALS + by_frequency(map(str.split, sentences.tolist()), min_count=2)[:size]


def source_words(corpus: pd.DataFrame, settings: Translator) -> list[str]:
    """The words that a translator needs embeddings for."""
    words = _vocabulary(split(corpus, "train", settings)["source"], settings.source_words)
    return words[len(SPECIALS) :]


def train(
    corpus: pd.DataFrame,
    settings: Translator | None = None,
    embeddings: Vectors | None = None,
    seed: int = 0,
    checkpoint: Path | None = None,
) -> TranslationModel:
    """`corpus` has the columns `split`, `source` and `target`, with spaces between tokens."""
    settings = Translator.of(settings)
    learn, check = split(corpus, "train", settings), split(corpus, "valid", settings)
    sources = SPECIALS + source_words(corpus, settings)
    targets = _vocabulary(learn["target"], settings.target_words)
    pairs = pd.concat([learn, check])
    source = Sequences([text.split() for text in pairs["source"].tolist()], sources)
    target = Sequences([text.split() for text in pairs["target"].tolist()], targets)
    if embeddings is not None and not (embeddings.rows(sources) >= 0).any():
        raise InputError(
            f"The embeddings have none of the source words, such as those of "
            f"{learn['source'].iloc[0]!r}. Give the source language's file first."
        )
    with training.seeded(seed):
        network = Network(
            layers.initial_embeddings(sources, settings.dim, embeddings, seed),
            layers.initial_embeddings(targets, settings.hidden, None, seed + 1),
            settings,
        )
    trained_tokens = target.ids[: target.lengths[: len(learn)].sum()]
    network.bias.data = layers.unigram_bias(trained_tokens, len(targets))

    def loss(rows: np.ndarray, done: float) -> tuple[int, dict[str, torch.Tensor]]:
        batch = source.padded(rows), source.lengths[rows], target.padded(rows), target.lengths[rows]
        return int(target.lengths[rows].sum()) + len(rows), network.losses(
            *map(training.tensor, batch)
        )

    lengths = np.maximum(source.lengths, target.lengths + 1)
    held_out = np.arange(len(pairs)) >= len(learn)
    history = training.fit(
        network, loss, lengths, held_out, settings, seed, checkpoint, "Translator"
    )
    history["perplexity"] = np.exp(history["loss"])
    weights = training.weights_of(network)
    return TranslationModel(settings, sources, targets, weights, history)


@torch.no_grad()
def translate(model: TranslationModel, sentences: list[str], beam: int | None = None) -> list[str]:
    """Where the model writes an unknown word, the source word that it attends to is copied."""
    beam = beam or model.settings.beam
    texts = [spaced(sentence).split() for sentence in sentences]
    source = Sequences(texts, model.source_words)
    translations = [""] * len(texts)
    filled = np.flatnonzero(source.lengths)
    buckets = length_buckets(source.lengths[filled], tokens=8192 // beam, size=max(1, 256 // beam))
    for bucket in progress(buckets, desc="Translating", unit="batch"):
        rows = filled[bucket]
        ids, lengths = training.tensor(source.padded(rows)), training.tensor(source.lengths[rows])
        for row, path in zip(rows, model.network.search(ids, lengths, beam), strict=True):
            translations[row] = " ".join(
                texts[row][at] if word == UNKNOWN else model.target_words[word] for word, at in path
            )
    return translations
