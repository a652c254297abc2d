"""The skip-gram step with negative sampling, as small matrix products.

All the pairs of one window share its negatives (HogBatch), so the window's context rows meet
the same few target rows. Tables are flat, and a row goes by the offset of its first float.
"""

import numpy as np

from hybridvec_nb.core.simd import (
    LANES,
    WIDEST,
    Lanes,
    load,
    prefetch,
    splat,
    store,
    store_sums,
    where_less,
)
from hybridvec_nb.network.sampling import (
    Choices,
    below,
    inlined,
    kernel,
    pick_slot,
    random_bits,
    read_slot,
)

AHEAD = 3  # windows between drawing a row, which starts to fetch it, and using it
TILE = 6  # targets held in registers: the centre and five negatives
# A window's pairs step together, and all of them may be the same two rows, as around a hub.
# Its rate times its pairs is held to this, which 20 pairs at a rate of 0.025 just reach.
LARGEST_STEP = 0.5
SATURATED = 9.9  # a score beyond this takes no step, which keeps an overshoot from feeding itself


def train_sentences(
    inputs: np.ndarray,
    outputs: np.ndarray,
    sentences: np.ndarray,
    noise: Choices,
    window: int | None,
    negatives: int,
    rates: tuple[float, float],
    seed: int,
) -> int:
    """Update both tables in place, and return the number of pairs trained on.

    The tables' width is a multiple of WIDEST, and they may be the same table. The learning rate
    runs from rates[0] to rates[1]. With no window, a row pairs its first node with all the others.
    """
    length = sentences.shape[1]
    targets_each = -(-(1 + negatives) // TILE) * TILE
    scores = np.zeros(TILE * (length + 1) + WIDEST, np.float32)
    labels = np.zeros_like(scores)
    labels[::TILE] = 1
    contexts, targets = (
        np.zeros(length + 1, np.int64),
        np.zeros((AHEAD + 1) * targets_each, np.int64),
    )
    tables = (inputs.reshape(-1), outputs.reshape(-1), inputs.shape[1])
    scratch = (contexts, targets, scores, labels)
    return _train(*tables, sentences, noise, window or 0, negatives, *rates, seed, *scratch)


@inlined
def _sigmoid(x: Lanes) -> Lanes:
    """Within 1e-4 up to SATURATED, from the [7/6] Padé approximant of tanh."""
    t = x * splat(0.5)
    s = t * t
    above = t * (((s + splat(378.0)) * s + splat(17325.0)) * s + splat(135135.0))
    under = ((splat(28.0) * s + splat(3150.0)) * s + splat(62370.0)) * s + splat(135135.0)
    return splat(0.5) + splat(0.5) * (above / under)


@inlined
def _tile(targets: np.ndarray, at: int) -> tuple[int, int, int, int, int, int]:
    t = targets
    return t[at], t[at + 1], t[at + 2], t[at + 3], t[at + 4], t[at + 5]


@inlined
def _score(
    inputs: np.ndarray,
    outputs: np.ndarray,
    width: int,
    contexts: np.ndarray,
    count: int,
    tile: tuple[int, ...],
    scores: np.ndarray,
) -> None:
    """scores[i, k] = context i . target k, two contexts at a time."""
    t0, t1, t2, t3, t4, t5 = tile
    for i in range(0, count, 2):
        first, second = contexts[i], contexts[i + 1]
        a0 = a1 = a2 = a3 = a4 = a5 = b0 = b1 = b2 = b3 = b4 = b5 = splat(0.0)
        for d in range(0, width, LANES):
            a, b = load(inputs, first + d), load(inputs, second + d)
            y0, y1, y2 = load(outputs, t0 + d), load(outputs, t1 + d), load(outputs, t2 + d)
            a0, a1, a2 = a0 + a * y0, a1 + a * y1, a2 + a * y2
            b0, b1, b2 = b0 + b * y0, b1 + b * y1, b2 + b * y2
            y3, y4, y5 = load(outputs, t3 + d), load(outputs, t4 + d), load(outputs, t5 + d)
            a3, a4, a5 = a3 + a * y3, a4 + a * y4, a5 + a * y5
            b3, b4, b5 = b3 + b * y3, b4 + b * y4, b5 + b * y5
        store_sums(scores, i * TILE, a0, a1, a2, a3)
        store_sums(scores, i * TILE + 4, a4, a5, b0, b1)
        store_sums(scores, i * TILE + 8, b2, b3, b4, b5)


@inlined
def _update(
    inputs: np.ndarray,
    outputs: np.ndarray,
    d: int,
    contexts: np.ndarray,
    count: int,
    tile: tuple[int, ...],
    steps: np.ndarray,
) -> None:
    """contexts += steps @ targets and targets += steps.T @ contexts, in the lanes from d."""
    t0, t1, t2, t3, t4, t5 = tile
    y0, y1, y2 = load(outputs, t0 + d), load(outputs, t1 + d), load(outputs, t2 + d)
    y3, y4, y5 = load(outputs, t3 + d), load(outputs, t4 + d), load(outputs, t5 + d)
    d0 = d1 = d2 = d3 = d4 = d5 = splat(0.0)
    for i in range(count):
        at, k = contexts[i] + d, i * TILE
        x = load(inputs, at)
        g0, g1, g2 = splat(steps[k]), splat(steps[k + 1]), splat(steps[k + 2])
        g3, g4, g5 = splat(steps[k + 3]), splat(steps[k + 4]), splat(steps[k + 5])
        d0, d1, d2 = d0 + g0 * x, d1 + g1 * x, d2 + g2 * x
        d3, d4, d5 = d3 + g3 * x, d4 + g4 * x, d5 + g5 * x
        store(inputs, at, x + g0 * y0 + g1 * y1 + g2 * y2 + g3 * y3 + g4 * y4 + g5 * y5)
    # Loaded again, because a row may be in the tile twice.
    store(outputs, t0 + d, load(outputs, t0 + d) + d0)
    store(outputs, t1 + d, load(outputs, t1 + d) + d1)
    store(outputs, t2 + d, load(outputs, t2 + d) + d2)
    store(outputs, t3 + d, load(outputs, t3 + d) + d3)
    store(outputs, t4 + d, load(outputs, t4 + d) + d4)
    store(outputs, t5 + d, load(outputs, t5 + d) + d5)


@kernel
def _train(
    inputs: np.ndarray,
    outputs: np.ndarray,
    width: int,
    sentences: np.ndarray,
    noise: Choices,
    window: int,
    negatives: int,
    first_rate: float,
    last_rate: float,
    counter: int,
    contexts: np.ndarray,
    targets: np.ndarray,
    scores: np.ndarray,
    labels: np.ndarray,
) -> int:
    rows, length = sentences.shape
    each = len(targets) // (AHEAD + 1)
    now, ahead = 0, AHEAD * each  # `targets` is a ring with a place for each window
    pairs = 0
    for at in range(0, ahead, each):
        counter = _draw_negatives(noise, targets, at, negatives, width, counter)
    for row in range(rows):
        row_rate = first_rate + (last_rate - first_rate) * row / rows
        size = 0
        while size < length and sentences[row, size] >= 0:
            size += 1
        for centre in range(size if window else min(size, 1)):
            counter = _draw_negatives(noise, targets, ahead, negatives, width, counter) + 1
            reach = 1 + below(random_bits(counter), window) if window else size
            low, high = max(centre - reach, 0), min(centre + reach + 1, size)
            count = high - low - 1
            for i in range(count):
                contexts[i] = sentences[row, low + i + (low + i >= centre)] * width
            pairs += count
            rate = splat(min(row_rate, LARGEST_STEP / count))
            targets[now] = sentences[row, centre] * width
            targets[ahead] = _upcoming(sentences, row, centre + AHEAD) * width
            newcomer = _upcoming(sentences, row, centre + window + AHEAD) * width

            for first in range(0, each, TILE):
                tile, following = _tile(targets, now + first), _tile(targets, ahead + first)
                _score(inputs, outputs, width, contexts, count, tile, scores)
                positive = splat(1.0 if first == 0 else 0.0)
                for i in range(0, count * TILE, LANES):
                    score = load(scores, i)
                    step = rate * (positive * load(labels, i) - _sigmoid(score))
                    store(scores, i, where_less(score * score, splat(SATURATED**2), step))
                # Neither the tile's padding nor the centre itself is a negative.
                for k in range(max(first, 1), first + TILE):
                    if k > negatives or targets[now + k] == targets[now]:
                        for i in range(count):
                            scores[i * TILE + k - first] = 0
                for d in range(0, width, LANES):
                    prefetch(inputs, newcomer + d)
                    for target in following:
                        prefetch(outputs, target + d)
                    _update(inputs, outputs, d, contexts, count, tile, scores)
            now, ahead = (now + each if now < AHEAD * each else 0), now
    return pairs


@inlined
def _draw_negatives(
    noise: Choices, targets: np.ndarray, at: int, negatives: int, width: int, counter: int
) -> int:
    for k in range(1, negatives + 1):
        bits = random_bits(counter + k)
        targets[at + k] = read_slot(noise.slots, pick_slot(noise.indptr, 0, bits), bits) * width
    return counter + negatives


@inlined
def _upcoming(sentences: np.ndarray, row: int, column: int) -> int:
    """The node at a column that may run over into the next row. Only a hint for prefetching."""
    rows, length = sentences.shape
    if column < length:
        return sentences[row, column]
    return sentences[min(row + 1, rows - 1), min(column - length, length - 1)]
