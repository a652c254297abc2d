"""The compiled loops. Each releases the GIL, so that partitions run side by side on threads."""

from __future__ import annotations

import numba
import numpy as np

Csr = tuple[np.ndarray, np.ndarray, np.ndarray]  # data, indices, indptr
_compiled = numba.njit(cache=True, nogil=True)


@_compiled
def count_contexts(ids: np.ndarray, n_words: int, window: int, sided: bool) -> Csr:
    """Words by contexts. If `sided`, a context on the right is column `n_words + id`.

    A negative id ends a passage, and `ids` ends with one.
    """
    starts = np.zeros(n_words + 1, np.int64)
    for word in ids:
        if word >= 0:
            starts[word + 1] += 1
    starts = np.cumsum(starts)
    places = np.empty(starts[-1], np.uint32)
    filled = starts.copy()
    for place, word in enumerate(ids):
        if word >= 0:
            places[filled[word]] = place
            filled[word] += 1

    tally = np.zeros(2 * n_words, np.int32)
    capacity = np.minimum(2 * window * (starts[1:] - starts[:-1]), 2 * n_words).sum() + 1
    counts, columns = np.empty(capacity, np.int32), np.empty(capacity, np.int32)
    indptr = np.zeros(n_words + 1, np.int64)
    n = 0
    for word in range(n_words):
        for centre in places[starts[word] : starts[word + 1]]:
            for direction in (-1, 1):
                shift = n_words if sided and direction > 0 else 0
                for distance in range(1, window + 1):
                    context = ids[centre + direction * distance]  # index -1 is the final boundary
                    if context < 0:
                        break
                    column = np.uint32(context + shift)
                    columns[n] = column
                    n += tally[column] == 0
                    tally[column] += 1
        for entry in range(indptr[word], n):
            counts[entry] = tally[columns[entry]]
            tally[columns[entry]] = 0
        indptr[word + 1] = n
    return counts[:n].copy(), columns[:n].copy(), indptr


@_compiled
def feature_margins(
    counts: np.ndarray, columns: np.ndarray, n_features: int, min_count: float
) -> np.ndarray:
    """Two rows: each feature's total, and the words that have it at least `min_count` times."""
    margins = np.zeros((2, n_features))
    for entry, feature in enumerate(columns):
        margins[0, feature] += counts[entry]
        margins[1, feature] += counts[entry] >= min_count
    return margins


@_compiled
def positive_lmi(
    counts: np.ndarray,
    columns: np.ndarray,
    indptr: np.ndarray,
    margins: np.ndarray,
    min_count: float,
    max_words: int,
) -> Csr:
    """The rows may be only some of those that `margins` were taken over."""
    feature_totals, words_of_feature = margins[0], margins[1]
    total = feature_totals.sum()
    capacity = min(len(counts), int(words_of_feature[words_of_feature <= max_words].sum()))
    scores, kept = np.empty(capacity), np.empty(capacity, np.int32)
    kept_indptr = np.zeros(len(indptr), np.int64)
    n = 0
    for word in range(len(indptr) - 1):
        word_total = float(counts[indptr[word] : indptr[word + 1]].sum())
        for entry in range(indptr[word], indptr[word + 1]):
            count, feature = counts[entry], columns[entry]
            if count >= min_count and words_of_feature[feature] <= max_words:
                ratio = count * total / (word_total * feature_totals[feature])
                if ratio > 1:
                    scores[n], kept[n] = count * np.log2(ratio), feature
                    n += 1
        kept_indptr[word + 1] = n
    return scores[:n], kept[:n], kept_indptr


@_compiled
def top_overlaps(
    features: np.ndarray,
    feature_starts: np.ndarray,
    words: np.ndarray,
    word_starts: np.ndarray,
    first: int,
    stop: int,
    keep: int,
    min_overlap: int,
) -> Csr:
    """Rows `first` to `stop` of the overlap matrix, each cut to its `keep` largest entries.

    `features` lists each word's features and `words` each feature's words. Ties go to the lower id.
    """
    n_words = len(feature_starts) - 1
    shared = np.zeros(n_words, np.uint16)
    met, overlaps = np.empty(n_words + 1, np.uint32), np.empty(n_words + 1, np.uint16)
    capacity = keep * np.count_nonzero(np.diff(feature_starts[first : stop + 1]))
    weights, neighbours = np.empty(capacity, np.float32), np.empty(capacity, np.int32)
    indptr = np.zeros(stop - first + 1, np.int64)
    band_bits = max(0, int(np.log2(n_words + 1)) - 9)
    n = 0
    for word in range(first, stop):
        own = features[feature_starts[word] : feature_starts[word + 1]]
        if len(own) < min_overlap:
            indptr[word - first + 1] = n
            continue
        # Lists grow by adding a comparison's result, since a branch here would mispredict.
        n_met = np.uint64(0)
        for feature in own:
            for other in words[word_starts[feature] : word_starts[feature + 1]]:
                count = shared[other]
                shared[other] = count + np.uint16(1)
                met[n_met] = other
                n_met += np.uint64(count == 0)
        shared[word] = 0

        # One histogram finds the last overlap that is kept, and another the last band of ids
        # among the words tied at it, so that little is left to sort.
        by_overlap = np.zeros(len(own) + 1, np.int32)
        for at in range(n_met):
            overlaps[at] = shared[met[at]]
            shared[met[at]] = 0
            by_overlap[overlaps[at]] += 1
        cut, room = len(own), keep
        while cut > min_overlap and by_overlap[cut] < room:
            room -= by_overlap[cut]
            cut -= 1
        n_best = _at_least(met, overlaps, n_met, cut, n_words)
        by_band = np.zeros((n_words >> band_bits) + 1, np.int32)
        for at in range(n_best):
            by_band[met[at] >> band_bits] += overlaps[at] == cut
        tie_limit, tied = 0, 0
        while tie_limit < n_words and tied < room:
            tied += by_band[tie_limit >> band_bits]
            tie_limit += 1 << band_bits
        n_best = _at_least(met, overlaps, n_best, cut, tie_limit)

        for entry in np.sort(met[:n_best].astype(np.int64) << 16 | overlaps[:n_best]):
            weight = entry & 0xFFFF
            if weight > cut or room > 0:
                room -= weight == cut
                weights[n], neighbours[n] = weight, entry >> 16
                n += 1
        indptr[word - first + 1] = n
    return weights[:n].copy(), neighbours[:n].copy(), indptr


@_compiled
def _at_least(ids: np.ndarray, overlaps: np.ndarray, n: int, cut: int, tie_limit: int) -> np.uint64:
    """Moves to the front the entries above `cut`, and those at it with an id under `tie_limit`."""
    kept = np.uint64(0)
    for at in range(n):
        other, overlap = ids[at], overlaps[at]
        ids[kept], overlaps[kept] = other, overlap
        kept += np.uint64(overlap + (other < tie_limit) > cut)
    return kept
