"""The whole build on a Dask cluster, with counts, scores and features left on the workers.

Dask's shuffle brings each word's counts together in one shard. A shard has the shape of the whole
table, with other words' rows empty, so the local steps apply to it as they are. What is as large
as the vocabulary goes to every worker, and only the finished graph comes back.
"""

import pickle
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from hybridvec_nb.core.graph import Graph
from hybridvec_nb.core.linalg import row_batches
from hybridvec_nb.core.sparse_rows import strongest
from hybridvec_nb.progress import progress
from hybridvec_nb.settings.thesaurus import Settings
from hybridvec_nb.thesaurus.counting import Source, check_pairs, counting_job
from hybridvec_nb.thesaurus.neighbours import as_lists, best_overlaps, thinned
from hybridvec_nb.thesaurus.partitions import connected, spread
from hybridvec_nb.thesaurus.scoring import lmi_scores, margins_of
from hybridvec_nb.thesaurus.table import BY_FREQUENCY, WordFeatures, sum_rows, with_totals

BLOCK_CHARACTERS = 8_000_000
SHARD_PAIRS = 4_000_000  # before they are summed
INDEX_PAIRS = 10_000_000  # of top features, that one task looks for neighbours among
_BUCKETS_PER_SHARD = 8  # Dask hashes buckets to shards, and several even out its luck
_FAN_IN = 8

Labels = tuple[pa.Table, pa.Table]  # the words and the features, each with its total
Part = tuple[Labels, sparse.csr_matrix]  # as a tuple, whose size Dask can tell
Rows = tuple[np.ndarray, sparse.csr_matrix]  # the numbers of some rows, and those rows


def build_on_cluster(source: Source, settings: Settings, scheduler: str) -> Graph:
    with connected(scheduler) as client:
        parts, pairs = _count(client, source, settings)
        labels = _reduce(client, _merged, [client.submit(_labels_of, part) for part in parts])
        shards = _shuffle(client, parts, labels, pairs)
        del parts
        margins = [client.submit(margins_of, shard, settings.min_count) for shard in shards]
        margins = _reduce(client, sum, margins)
        shards = [client.submit(_top_features, shard, margins, settings) for shard in shards]
        found = _neighbours(client, shards, settings)
        words = client.submit(_words, labels, settings.max_words).result()
        rows, blocks = _gathered([f.result() for f in progress(found, desc="Overlap", unit="part")])
    return thinned(Graph(words, sum_rows(blocks, rows, len(words))), settings.min_overlap)


def _reduce(client: Any, combine: Callable[[list[Any]], Any], futures: list[Any]) -> Any:
    futures = [client.submit(combine, futures[s]) for s in row_batches(len(futures), _FAN_IN)]
    return futures[0] if len(futures) == 1 else _reduce(client, combine, futures)


def _pairs_in(client: Any, future: Any) -> int:
    """It also waits for the future, and raises its error."""
    return client.submit(_size, future).result()


def _size(held: Part | sparse.csr_matrix) -> int:
    return (held[1] if isinstance(held, tuple) else held).nnz


def _count(client: Any, source: Source, settings: Settings) -> tuple[list[Any], int]:
    kind = settings.features, settings.window, settings.parser
    count, blocks, shared = counting_job(source, *kind, BLOCK_CHARACTERS)
    parts, pairs = [], 0
    futures = spread(client, partial(_counted, count), blocks, shared)
    for future in progress(futures, desc="Counting", unit="part"):
        parts.append(future)
        pairs += _pairs_in(client, future)
    check_pairs(pairs, source)
    return parts, pairs


def _counted(count: Callable[[Any, Any], WordFeatures], block: Any, shared: Any) -> Part:
    table = count(block, shared)
    words, features = (
        with_totals(labels, np.asarray(table.matrix.sum(axis, np.int64)).ravel())
        for labels, axis in ((table.words, 1), (table.features, 0))
    )
    return (words, features), table.matrix


def _labels_of(part: Part) -> Labels:
    return part[0]


def _merged(several: list[Labels]) -> Labels:
    words, features = (
        pa.concat_tables(tables)
        .group_by("label", use_threads=False)
        .aggregate([("total", "sum")])
        .rename_columns({"total_sum": "total"})
        .select(["label", "total"])
        .sort_by(BY_FREQUENCY)
        for tables in zip(*several, strict=True)
    )
    return words, features


def _words(labels: Labels, most: int | None) -> list[str]:
    return labels[0]["label"][:most].to_pylist()


def _shuffle(client: Any, parts: list[Any], labels: Any, pairs: int) -> list[Any]:
    """The summed counts, each word's in one shard."""
    import dask
    import dask.dataframe as dd

    count = max(-(-pairs // SHARD_PAIRS), sum(client.nthreads().values()), 2)
    pieces = [dask.delayed(_in_buckets)(part, labels, _BUCKETS_PER_SHARD * count) for part in parts]
    with client.as_current(), dask.config.set({"dataframe.convert-string": False}):
        frame = dd.from_delayed(pieces, {"bucket": int, "rows": object}, verify_meta=False)
        frame = frame.shuffle("bucket", npartitions=count, shuffle_method="p2p")
        return client.compute([dask.delayed(_summed)(got, labels) for got in frame.to_delayed()])


def _in_buckets(part: Part, labels: Labels, buckets: int) -> pd.DataFrame:
    """One record for each bucket of words, since a record for each pair would be far slower."""
    (own, counts), shape = part, (part[1].shape[0], len(labels[1]))
    rows, columns = (
        pc.index_in(some["label"], every["label"]).to_numpy()
        for some, every in zip(own, labels, strict=True)
    )
    counts = sparse.csr_matrix((counts.data, columns[counts.indices], counts.indptr), shape)
    members = pd.Series(rows).groupby(rows % buckets).indices
    packed = [pickle.dumps((rows[at], counts[at])) for at in members.values()]
    return pd.DataFrame(
        {"bucket": np.array([*members], int), "rows": pd.Series(packed, dtype=object)}
    )


def _gathered(pieces: list[Rows]) -> tuple[np.ndarray, list[sparse.csr_matrix]]:
    return np.concatenate([rows for rows, _ in pieces]), [block for _, block in pieces]


def _summed(records: pd.DataFrame, labels: Labels) -> sparse.csr_matrix:
    # The empty piece gives an empty shard its shape, and makes the sums 64 bits wide.
    empty = np.empty(0, np.int32), sparse.csr_matrix((0, len(labels[1])), dtype=np.int64)
    rows, blocks = _gathered([*map(pickle.loads, records["rows"]), empty])
    return sum_rows(blocks, rows, len(labels[0]))


def _top_features(
    counts: sparse.csr_matrix, margins: np.ndarray, settings: Settings
) -> sparse.csr_matrix:
    limits = settings.min_count, settings.max_words_per_feature
    scores = lmi_scores(counts[: settings.max_words], margins, *limits)
    return strongest(scores, settings.top_features).astype(bool)


def _neighbours(client: Any, shards: list[Any], settings: Settings) -> list[Any]:
    """Each shard's words meet one group of shards after another, and keep the best so far."""
    sizes = [_pairs_in(client, shard) for shard in progress(shards, desc="Scoring", unit="part")]
    groups = np.cumsum(sizes) // INDEX_PAIRS
    limits, best = (settings.top_neighbours, settings.min_overlap or 1), [None] * len(shards)
    for group in np.unique(groups):
        index = client.submit(_by_feature, [shards[at] for at in np.flatnonzero(groups == group)])
        best = [
            client.submit(_better, so_far, shard, index, limits)
            for so_far, shard in zip(best, shards, strict=True)
        ]
    return best


def _by_feature(shards: list[sparse.csr_matrix]) -> tuple[np.ndarray, np.ndarray]:
    return as_lists(sum(shards[1:], shards[0]).tocsc())


def _better(
    so_far: Rows | None, shard: sparse.csr_matrix, index: tuple, limits: tuple[int, int]
) -> Rows:
    words, rows = shard.shape[0], np.flatnonzero(np.diff(shard.indptr))
    keep = min(limits[0], words)
    found = best_overlaps((0, words), (as_lists(shard), index, (keep, limits[1])))[rows]
    return rows, strongest(so_far[1] + found, keep) if so_far else found
