"""Processing the rows of a large matrix in batches, on all allowed threads."""

from collections.abc import Callable

from threadpoolctl import threadpool_limits

from hybridvec_nb.core.linalg import CACHE_BATCH_ROWS, row_batches
from hybridvec_nb.progress import progress
from hybridvec_nb.threads import map_threads

_MIN_PARALLEL_BATCHES = 16  # fewer do not repay the setup


def map_row_batches[Result](
    function: Callable[[slice], Result],
    row_count: int,
    description: str,
    batch_size: int = CACHE_BATCH_ROWS,
) -> list[Result]:
    """`function` of each slice of rows, in order. Calls overlap, so each must write only its rows.

    BLAS gets one thread: its own would spin idle during the element-wise work between products.
    """
    batches = list(row_batches(row_count, batch_size))
    if len(batches) < _MIN_PARALLEL_BATCHES:
        return [function(batch) for batch in batches]
    with threadpool_limits(1, "blas"):
        results = map_threads(function, batches)
        return list(progress(results, total=len(batches), desc=description, unit="batch"))
