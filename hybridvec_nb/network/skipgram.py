"""Skip-gram training on several threads, with the same bytes for the same seed and thread count.

Threads never share a row. Each trains a copy of the model for a round, on sentences that it
draws itself, and then the copies are merged in a fixed order.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from scipy import sparse

from hybridvec_nb.core.simd import WIDEST
from hybridvec_nb.network.gradient import train_sentences
from hybridvec_nb.network.sampling import Choices, kernel_seed
from hybridvec_nb.progress import progress
from hybridvec_nb.settings.network import Call, Settings
from hybridvec_nb.threads import map_threads

# Gives a row of nodes, padded with -1, for each start node.
Sentences = Callable[[np.ndarray, np.random.Generator], np.ndarray]

MAX_THREADS = 8  # each has its own copy of the model
ROUNDS = 48
OVERSHOOT = 1.8  # how often a merge may apply a change that all threads made; stable below 2
BATCH_TOKENS = 2**18  # a thread holds no more of the corpus than this
NOISE_POWER = 0.75
FINAL_RATE = 1e-4


class Model(NamedTuple):
    inputs: np.ndarray
    outputs: np.ndarray
    pairs: int = 0  # how many were trained on

    def matrix(self, add_context: bool) -> np.ndarray:
        if not add_context:
            return self.inputs.copy()  # a view would keep every thread's copy alive
        both = self.inputs + self.outputs
        return both - both.mean(axis=0, dtype=np.float64).astype(np.float32)


def options(settings: Settings, call: Call) -> dict[str, Any]:
    """The keywords of `train` for walks."""
    shared = settings.model_dump(include={"length", "window", "dim", "negatives", "rate"})
    return shared | {"passes": settings.walks, "threads": call.threads, "seed": call.seed}


def train(
    sentences: Sentences,
    nodes: int,
    *,
    passes: int,
    length: int,
    window: int | None,
    dim: int,
    negatives: int,
    rate: float,
    threads: int,
    seed: int,
    tied: bool = False,
    texts: int | None = None,
    initial: np.ndarray | None = None,
    desc: str = "skip-gram",
) -> Model:
    """Train on `passes` sentences from each node, or from each of so many `texts`.

    `tied` uses one table for both sides. `initial` is added to the random start of the inputs.
    """
    texts = texts or nodes
    rng = np.random.default_rng(seed)
    threads = min(threads, MAX_THREADS)
    starts = np.concatenate([rng.permutation(texts).astype(np.int32) for _ in range(passes)])
    batch = max(BATCH_TOKENS // length, 1)
    # Early rounds are the shortest: the model changes fastest then, so copies drift apart soonest.
    ends = np.unique((np.linspace(0, 1, ROUNDS + 1) ** 1.5 * len(starts)).astype(int))

    # With several threads, one more copy keeps the model as it was when the round began.
    shape = (threads + (threads > 1), 1 if tied else 2, nodes, -(-dim // WIDEST) * WIDEST)
    copies = _aligned_zeros(shape)
    copies[:, 0, :, :dim] = (2 * rng.random((nodes, dim), np.float32) - 1) / dim
    copies[:, 0, :, :dim] += 0 if initial is None else initial
    rows = copies.reshape(len(copies), -1, shape[-1])
    cuts = np.linspace(0, rows.shape[1], threads + 1).astype(int)

    rngs = rng.spawn(threads)
    sums = np.empty((threads, shape[-1] + WIDEST), np.float32)

    def on_each(job: Callable[[int], Any]) -> list[Any]:
        return list(map_threads(job, range(threads), threads))

    def count(thread: int) -> np.ndarray:
        share, rng = np.array_split(starts[:texts], threads)[thread], rngs[thread]
        counts = np.zeros(nodes + 1, np.int64)
        for first in range(0, len(share), batch):
            drawn = sentences(share[first : first + batch], rng)
            counts += np.bincount(drawn.ravel() + 1, minlength=nodes + 1)
        return counts[1:]

    def work(span: range, thread: int) -> int:
        share = np.array_split(starts[span.start : span.stop], threads)[thread]
        copy, rng = copies[thread], rngs[thread]

        def rate_at(position: int) -> float:
            left = 1 - (span.start + len(span) * min(position / len(share), 1)) / len(starts)
            return max(rate * left, min(rate, FINAL_RATE))

        pairs = 0
        for first in range(0, len(share), batch):
            drawn = sentences(share[first : first + batch], rng)
            rates = (rate_at(first), rate_at(first + batch))
            pairs += train_sentences(
                copy[0], copy[-1], drawn, noise, window, negatives, rates, kernel_seed(rng)
            )
        return pairs

    pairs = 0
    with progress(total=len(starts), desc=desc, unit="walk", unit_scale=True) as bar:
        seen = np.sum(on_each(count), axis=0)
        noise = Choices.of(sparse.csr_matrix(seen**NOISE_POWER))
        # The kernel draws from `noise` unchecked, so it must not be empty.
        for span in map(range, ends, ends[1:], strict=False) if seen.any() else ():
            pairs += sum(on_each(partial(work, span)))
            if threads > 1:
                on_each(lambda thread: merge(rows, cuts[thread], cuts[thread + 1], sums[thread]))
            bar.update(len(span))
    return Model(copies[0, 0, :, :dim], copies[0, -1, :, :dim], pairs)


def _aligned_zeros(shape: tuple[int, ...]) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    size = int(np.prod(shape))
    spare = np.zeros(size + WIDEST, np.float32)
    skip = -(spare.ctypes.data // spare.itemsize) % WIDEST
    return spare[skip : skip + size].reshape(shape)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def merge(copies: np.ndarray, first: int, last: int, total: np.ndarray) -> None:
    """Combine each row's changes since copies[-1], and write the result to every copy.

    Unrelated changes add up, as they would on one thread. Changes that agree are scaled down:
    every thread has made the same correction, as happens to hubs, and their sum would diverge.
    """
    count, _, width = copies.shape
    base = count - 1
    for row in range(first, last):
        apart = together = np.float32(0)
        for d in range(width):
            total[d] = 0
        for copy in range(base):
            for d in range(width):
                change = copies[copy, row, d] - copies[base, row, d]
                total[d] += change
                apart += change * change
        for d in range(width):
            together += total[d] * total[d]
        scale = np.float32(OVERSHOOT * apart / together if together > OVERSHOOT * apart else 1)
        for d in range(width):
            total[d] = copies[base, row, d] + scale * total[d]
        for copy in range(count):
            for d in range(width):
                copies[copy, row, d] = total[d]
