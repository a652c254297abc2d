"""The word-by-feature table that each step passes on, and the sum of partial tables."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from hybridvec_nb.errors import InputError

MERGE_ENTRIES = 20_000_000
BY_FREQUENCY = [("total", "descending"), ("label", "ascending")]


@dataclass(frozen=True, repr=False)
class WordFeatures:
    """Counts or scores. Words and features both run from frequent to rare, then alphabetically."""

    words: list[str]
    features: list[str]
    matrix: sparse.csr_matrix

    def __repr__(self) -> str:
        words, features = self.matrix.shape
        return f"WordFeatures({words:,} words, {features:,} features, {self.matrix.nnz:,} pairs)"

    def row(self, word: str) -> pd.Series:
        """One word's features, largest value first."""
        if word not in self.words:
            raise InputError(f"{word!r} has no features here. Try a word such as {self.words[:5]}.")
        row = self.matrix[self.words.index(word)].sorted_indices()
        values = pd.Series(row.data, [self.features[i] for i in row.indices], name=word)
        return values.rename_axis("feature").sort_values(ascending=False, kind="stable")

    def to_frame(self) -> pd.DataFrame:
        pairs = self.matrix.sorted_indices().tocoo()
        words, features = np.array(self.words, object), np.array(self.features, object)
        return pd.DataFrame(
            {"word": words[pairs.row], "feature": features[pairs.col], "value": pairs.data}
        )

    def head(self, n: int | None) -> WordFeatures:
        """The `n` most frequent words; None keeps all."""
        return self if n is None else WordFeatures(self.words[:n], self.features, self.matrix[:n])


def tally(words: Sequence[str], features: Sequence[str], counts: Sequence[float]) -> WordFeatures:
    """One partition's table, from triples that may repeat."""
    rows, word_labels = pd.factorize(np.array(words, object))
    columns, feature_labels = pd.factorize(np.array(features, object))
    shape = (len(word_labels), len(feature_labels))
    matrix = sparse.csr_matrix((counts, (rows, columns)), shape)
    return WordFeatures(word_labels.tolist(), feature_labels.tolist(), matrix)


def add_up(parts: Iterable[WordFeatures]) -> WordFeatures:
    """The sum of partial counts, in an order that does not depend on how they were split."""
    word_ids: dict[str, int] = {}
    feature_ids: dict[str, int] = {}
    blocks: list[sparse.csr_matrix] = [sparse.csr_matrix((0, 0), dtype=np.int32)]
    rows: list[np.ndarray] = [np.empty(0, np.int32)]
    total = 0
    for part in parts:
        total += part.matrix.data.sum()
        counts = part.matrix.data.astype(np.int32 if total < 2**31 else np.int64, copy=False)
        columns = _ids(part.features, feature_ids)[part.matrix.indices]
        shape = (len(part.words), len(feature_ids))
        blocks.append(sparse.csr_matrix((counts, columns, part.matrix.indptr), shape))
        rows.append(_ids(part.words, word_ids))
        # Merging whenever the backlog is a fixed share of the sum keeps the work linear.
        if sum(block.nnz for block in blocks[1:]) > max(MERGE_ENTRIES, blocks[0].nnz // 2):
            blocks = [sum_rows(blocks, np.concatenate(rows), len(word_ids))]
            rows = [np.arange(len(word_ids))]

    row_ids = np.concatenate(rows)
    row_totals = np.concatenate([block @ np.ones(block.shape[1], block.dtype) for block in blocks])
    words, word_rank = _ranked(list(word_ids), np.bincount(row_ids, row_totals, len(word_ids)))
    matrix = sum_rows(blocks, word_rank[row_ids], len(word_ids))
    features, feature_rank = _ranked(
        list(feature_ids), matrix.T @ np.ones(len(word_ids), matrix.dtype)
    )
    matrix = sparse.csr_matrix(
        (matrix.data, feature_rank[matrix.indices], matrix.indptr), (len(word_ids), len(features))
    )
    return WordFeatures(
        words, features, matrix[: len(words)] if len(words) < len(word_ids) else matrix
    )


def _ids(labels: list[str], known: dict[str, int]) -> np.ndarray:
    return np.array([known.setdefault(label, len(known)) for label in labels], np.int32)


def sum_rows(
    blocks: list[sparse.csr_matrix], targets: np.ndarray, n_rows: int
) -> sparse.csr_matrix:
    """Adds each stacked row into its target row, and empties `blocks` to free their memory."""
    for block in blocks:
        block.resize(block.shape[0], blocks[-1].shape[1])
    stacked = sparse.vstack(blocks, "csr")
    blocks.clear()
    ones = np.ones(len(targets), stacked.dtype)
    # As a product, because SciPy then sums without sorting.
    return (
        sparse.csr_matrix((ones, (targets, np.arange(len(targets)))), (n_rows, len(targets)))
        @ stacked
    )


def with_totals(labels: list[str], totals: np.ndarray) -> pa.Table:
    return pa.table({"label": pa.array(labels, pa.large_string()), "total": totals})


def _ranked(labels: list[str], totals: np.ndarray) -> tuple[list[str], np.ndarray]:
    """The labels that occur, in order, and each label's place in that order."""
    order = pc.sort_indices(with_totals(labels, totals), BY_FREQUENCY).to_numpy()
    rank = np.empty(len(labels), np.int32)
    rank[order] = np.arange(len(labels))
    return np.array(labels, object)[order[: np.count_nonzero(totals)]].tolist(), rank
