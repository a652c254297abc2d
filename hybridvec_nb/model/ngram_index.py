"""Finding the words that are spelt most like a text, by TF-IDF cosine over character n-grams."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from hybridvec_nb.core.folding import find_changed_folds
from hybridvec_nb.core.linalg import row_batches

_NGRAM_SIZES = (3, 4, 5)
_BUCKET_COUNT = 2**20
_BUCKET_SHIFT = np.uint64(44)
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_BATCH_WORDS = 4096  # so that the working arrays stay in the CPU's cache


def _hash_ngrams(words: Sequence[str]) -> np.ndarray:
    """Return a key for each n-gram of each `<word>`: its bucket above, the word's index below."""
    folded = list(words)
    for index, key in find_changed_folds(words).items():
        folded[index] = key
    lengths = np.fromiter(map(len, folded), np.int64, len(folded)) + len("<>")
    keys = np.empty(sum(np.maximum(lengths - size + 1, 0).sum() for size in _NGRAM_SIZES), "u8")
    offset = 0
    for batch in row_batches(len(folded), _BATCH_WORDS):
        text = f"<{'><'.join(folded[batch])}>".encode("utf-32-le", "surrogatepass")
        codes = np.frombuffer(text, np.uint32).astype(np.uint64)
        indices = np.arange(len(lengths[batch]), dtype=np.uint64) + np.uint64(batch.start)
        word_indices = np.repeat(indices, lengths[batch])
        hashes = np.zeros(len(codes) + 1, np.uint64)
        for size in range(1, max(_NGRAM_SIZES) + 1):
            hashes = (hashes[:-1] + codes[size - 1 :]) * _HASH_MULTIPLIER
            if size in _NGRAM_SIZES:
                first_words = word_indices[: len(hashes)]
                is_in_one_word = first_words == word_indices[size - 1 :]
                batch_keys = (hashes >> _BUCKET_SHIFT << _BUCKET_SHIFT | first_words)[
                    is_in_one_word
                ]
                keys[offset : offset + len(batch_keys)] = batch_keys
                offset += len(batch_keys)
    return keys


def count_ngrams(words: Sequence[str]) -> sparse.csr_matrix:
    """Return the counts of hashed n-grams, of shape (buckets, words)."""
    # One vectorised sort inverts the index. SciPy's conversions scatter every entry in memory.
    keys = _hash_ngrams(words)
    keys.sort()
    first_keys = np.arange(_BUCKET_COUNT, dtype=np.uint64) << _BUCKET_SHIFT
    offsets = np.append(np.searchsorted(keys, first_keys), len(keys)).astype(np.int32)
    word_indices = keys.astype(np.int32)
    del keys
    entries = (np.ones(len(word_indices), np.float32), word_indices, offsets)
    counts = sparse.csr_matrix(entries, (_BUCKET_COUNT, len(words)))
    counts.sum_duplicates()
    return counts


class NgramIndex:
    def __init__(self, words: Sequence[str]) -> None:
        self._counts = counts = count_ngrams(words)
        word_frequencies = np.diff(counts.indptr)
        self._idf = np.log1p(len(words) / (1 + word_frequencies)).astype(np.float32)
        squares = sparse.csr_matrix((counts.data**2, counts.indices, counts.indptr), counts.shape)
        self._norms = np.sqrt(squares.T @ self._idf**2)

    def search(self, text: str, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the indices and cosines of the `k` nearest words that share an n-gram."""
        buckets, counts = np.unique(_hash_ngrams([text]) >> _BUCKET_SHIFT, return_counts=True)
        query = counts.astype(np.float32) * self._idf[buckets]
        products = self._counts[buckets].T @ (query * self._idf[buckets])
        indices = np.flatnonzero(products > 0)
        cosines = products[indices] / (self._norms[indices] * np.linalg.norm(query))
        if len(indices) > k:
            is_contender = cosines >= np.partition(cosines, -k)[-k]
            indices, cosines = indices[is_contender], cosines[is_contender]
        best = np.argsort(-cosines, kind="stable")[:k]
        return indices[best], cosines[best]
