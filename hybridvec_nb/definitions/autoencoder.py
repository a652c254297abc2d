"""Training a definition autoencoder, and reading vectors and sentences out of one."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.definitions.dictionary import Glosses, commonest, hold_out, read_glosses
from hybridvec_nb.definitions.examples import Examples, make_examples
from hybridvec_nb.definitions.networks import NETWORKS, Network, SequenceAutoencoder
from hybridvec_nb.errors import InputError
from hybridvec_nb.neural import layers, training
from hybridvec_nb.neural.sequences import (
    SPECIALS,
    UNKNOWN,
    Sequences,
    by_frequency,
    length_buckets,
    spell,
)
from hybridvec_nb.progress import progress
from hybridvec_nb.settings.definitions import Autoencoder

CENTRE_SAMPLE = 4000


@dataclass(frozen=True)
class DefinitionModel:
    """A trained autoencoder as plain arrays, which `store.save` and the cache can hold."""

    settings: Autoencoder
    vocabulary: list[str]
    weights: dict[str, np.ndarray]
    history: pd.DataFrame
    held_out: list[str]
    mean: np.ndarray  # of the training words' vectors

    @cached_property
    def network(self) -> Network:
        kind, embeddings = NETWORKS[self.settings.decoder], self.weights["embed.weight"]
        return training.revived(lambda: kind(embeddings, True, self.settings), self.weights)

    def __repr__(self) -> str:
        return f"DefinitionModel({self.settings.decoder} decoder, {len(self.mean)} dimensions)"


def _vocabulary(
    glosses: Glosses, settings: Autoencoder, pretrained: Vectors | None, frozen: bool
) -> list[str]:
    """Commonest first, since the softmax covers a prefix of it."""
    words = by_frequency(glosses.texts)
    if pretrained is not None and not (pretrained.rows(words) >= 0).any():
        raise InputError(
            f"No word of the definitions, such as {words[0]!r}, has a pretrained vector. "
            "Use vectors of the dictionary's language, or none."
        )
    if pretrained is None or not frozen:
        return SPECIALS + words[: settings.input_words]
    # A frozen row costs nothing to train, so every headword can have its target.
    words = [word for word in dict.fromkeys(words + glosses.words) if word not in SPECIALS]
    return SPECIALS + [w for w, row in zip(words, pretrained.rows(words), strict=True) if row >= 0]


def _pairs(
    glosses: Glosses,
    examples: Examples,
    vocabulary: list[str],
    held: np.ndarray,
    penalised: np.ndarray,
) -> np.ndarray:
    """Rows of (text, headword's id, held out). Synonyms with no id share a row."""
    links = examples.words.tocoo()
    ids = Sequences([glosses.words], vocabulary).ids
    ids[~penalised] = UNKNOWN
    return np.unique(np.column_stack([links.col, ids[links.row], held[links.row]]), axis=0)


def train(
    dictionary: pd.DataFrame,
    settings: Autoencoder | None = None,
    pretrained: Vectors | None = None,
    seed: int = 0,
    checkpoint: Path | None = None,
) -> DefinitionModel:
    """Fit an autoencoder to the definitions. Without `pretrained` it sees the dictionary alone."""
    settings = Autoencoder.of(settings)
    whole = read_glosses(dictionary, settings.weigh_senses)
    frozen = pretrained is not None and settings.freeze
    vocabulary = _vocabulary(whole, settings, pretrained, frozen)
    glosses = commonest(whole, settings.train_words, pretrained)
    held = hold_out(glosses, settings.held_out, seed)
    examples = make_examples(glosses, vocabulary, settings)
    tokens = examples.tokens
    # A held-out word's learnt embedding was never pulled toward its code, so it is no target.
    penalised = (~held | frozen) & (settings.decoder == "bag")
    texts, headwords, is_held = _pairs(glosses, examples, vocabulary, held, penalised).T
    lengths = tokens.lengths[texts]

    with training.seeded(seed):
        embeddings = layers.initial_embeddings(vocabulary, settings.dim, pretrained, seed)
        network = NETWORKS[settings.decoder](embeddings, frozen, settings)
    network.bias.data = layers.unigram_bias(tokens.ids, network.outputs)

    def loss(rows: np.ndarray, done: float) -> tuple[int, dict[str, torch.Tensor]]:
        pooling = tokens.padded(texts[rows], examples.pooling)
        batch = (tokens.padded(texts[rows]), lengths[rows], pooling, headwords[rows])
        ids, sizes, weights, targets = map(training.tensor, batch)
        return int(lengths[rows].sum()), network.losses(ids, sizes, weights, targets, done)

    history = training.fit(
        network, loss, lengths, is_held == 1, settings, seed, checkpoint, "Autoencoder"
    )
    sample = np.random.default_rng(seed).permutation(np.flatnonzero(~held))[:CENTRE_SAMPLE]
    mean = _word_codes(network, glosses.select(sample), vocabulary).mean(0)
    held_words = [glosses.words[row] for row in np.flatnonzero(held)]
    weights = training.weights_of(network)
    return DefinitionModel(settings, vocabulary, weights, history, held_words, mean)


@torch.no_grad()
def _word_codes(network: Network, glosses: Glosses, vocabulary: list[str]) -> np.ndarray:
    """In float32, so that a code does not depend on the batch that it was in."""
    examples = make_examples(glosses, vocabulary, network.settings)
    batches = length_buckets(examples.tokens.lengths, tokens=2048, size=512)
    codes = []
    for rows in progress(batches, desc="Encoding definitions", unit="batch"):
        ids, pooling = examples.tokens.padded(rows), examples.tokens.padded(rows, examples.pooling)
        codes.append(network.encode(training.tensor(ids), training.tensor(pooling)).cpu().numpy())
    return examples.words[:, np.concatenate(batches)] @ np.concatenate(codes)


def _readable(glosses: Glosses, vocabulary: list[str]) -> Glosses:
    """The words with a known word in some gloss. The rest would all share one vector."""
    known = set(vocabulary)
    informative = np.array([not known.isdisjoint(text) for text in glosses.texts])
    return glosses.select(np.flatnonzero(glosses.senses @ informative))


def word_vectors(
    model: DefinitionModel, dictionary: pd.DataFrame, centre: bool | None = None
) -> Vectors:
    """One vector for each word that `dictionary` defines, seen in training or not."""
    glosses = _readable(read_glosses(dictionary, model.settings.weigh_senses), model.vocabulary)
    if not glosses.words:
        return Vectors([], np.zeros((0, len(model.mean))))
    matrix = _word_codes(model.network, glosses, model.vocabulary)
    if model.settings.centre if centre is None else centre:
        matrix -= model.mean
    return Vectors(glosses.words, matrix, {"autoencoder": model.settings.model_dump()})


def sense_vectors(model: DefinitionModel, dictionary: pd.DataFrame) -> Vectors:
    """One vector for each row of `dictionary`, keyed `bank#1`, `bank#2` and so on."""
    numbers = dictionary.groupby("word", sort=False, dropna=False).cumcount() + 1
    keys = dictionary["word"].astype(str) + "#" + numbers.astype(str)
    return word_vectors(model, dictionary.assign(word=keys))


def encode(model: DefinitionModel, texts: list[str]) -> np.ndarray:
    """The uncentred code of each text."""
    keys = [str(number) for number in range(len(texts))]
    vectors = word_vectors(model, pd.DataFrame({"word": keys, "definition": texts}), centre=False)
    for key, text in zip(keys, texts, strict=True):
        if key not in vectors.index:
            raise InputError(f"The model knows no word of {text!r}. Use commoner words.")
    return vectors.matrix


@torch.no_grad()
def decode(model: DefinitionModel, codes: np.ndarray) -> list[str]:
    """The sentence that a `sequence` or `variational` decoder writes from each code."""
    if not isinstance(model.network, SequenceAutoencoder):
        raise InputError("A bag-of-words decoder writes no sentences. Use `seq2seq` or `vae`.")
    texts = model.network.generate(training.tensor(codes.astype(np.float32)))
    return [spell(text, model.vocabulary) for text in texts]


def interpolate(model: DefinitionModel, first: str, last: str, steps: int = 5) -> list[str]:
    """The sentences along the straight line between two texts' codes."""
    start, end = encode(model, [first, last])
    return decode(model, np.linspace(start, end, steps))


def active_units(model: DefinitionModel, texts: list[str], threshold: float = 0.01) -> int:
    """The units whose posterior mean varies from text to text (Burda et al. 2016)."""
    return int((encode(model, texts).var(0) > threshold).sum())
