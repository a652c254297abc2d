"""Sentences as tokens and as numbers, ready to be cut into padded batches."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

# Texts are split at white space, so no token can be spelt like one of these.
SPECIALS = ["<no word>", "<start text>", "<end text>"]
UNKNOWN, START, END = range(len(SPECIALS))


def by_frequency(texts: Iterable[Sequence[str]], min_count: int = 1) -> list[str]:
    counts = Counter(chain.from_iterable(texts))
    return [word for word, count in counts.most_common() if count >= min_count]


def spell(ids: Iterable[int], vocabulary: Sequence[str]) -> str:
    return " ".join("<unk>" if token == UNKNOWN else vocabulary[token] for token in ids)


class Sequences:
    """Texts as one flat array of positions in `vocabulary`."""

    def __init__(self, texts: Sequence[Sequence[str]], vocabulary: Sequence[str]) -> None:
        position = {word: number for number, word in enumerate(vocabulary)}.get
        self.ids = np.array([position(t, UNKNOWN) for t in chain.from_iterable(texts)], np.int64)
        self.lengths = np.array([len(text) for text in texts], np.int64)
        self._starts = np.cumsum(self.lengths) - self.lengths

    def padded(self, rows: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
        """[time, batch] of the ids, or of other `values` for each token, with zeros at the end."""
        flat = self.ids if values is None else values
        steps = np.arange(self.lengths[rows].max())[:, None]
        taken = flat.take(self._starts[rows] + steps, mode="clip")
        return np.where(steps < self.lengths[rows], taken, 0)


def length_buckets(
    lengths: np.ndarray, tokens: int, size: int, rng: np.random.Generator | None = None
) -> list[np.ndarray]:
    """Batches of positions in `lengths`, each of similar lengths; shuffled if `rng` is given."""
    order = np.arange(len(lengths)) if rng is None else rng.permutation(len(lengths))
    order = order[np.argsort(-lengths[order], kind="stable")]
    batches, start = [], 0
    while start < len(order):
        count = int(np.clip(tokens // lengths[order[start]], 1, size))
        batches.append(order[start : start + count])
        start += count
    return batches if rng is None else [batches[i] for i in rng.permutation(len(batches))]
