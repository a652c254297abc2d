"""The one `map` over partitions of work: on local threads, or on a Dask cluster."""

from __future__ import annotations

import pickle
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from hybridvec_nb.errors import HybridVecError, InputError, Unavailable
from hybridvec_nb.progress import progress
from hybridvec_nb.threads import map_threads, started_early

CONNECT_SECONDS = 10
WAIT_FOR_WORKERS_SECONDS = 60


def map_partitions[Result](
    function: Callable[[Any, Any], Result],
    partitions: Iterable[Any],
    shared: Any = None,
    *,
    desc: str,
    total: int | None = None,
    threads: int = 1,
    scheduler: str | None = None,
) -> Iterator[Result]:
    """`function(partition, shared)` for each partition, in order.

    Only a few partitions are in flight at once, so the input streams. They travel to the workers
    by value: a cluster needs this package installed, but no shared file system.
    """
    if scheduler:
        results = _on_cluster(function, partitions, shared, scheduler)
    else:
        results = map_threads(lambda partition: function(partition, shared), partitions, threads)
    yield from progress(results, total=total, desc=desc, unit="part")


def _on_cluster[Result](
    function: Callable[..., Result], partitions: Iterable[Any], shared: Any, scheduler: str
) -> Iterator[Result]:
    with connected(scheduler) as client:
        yield from (future.result() for future in spread(client, function, partitions, shared))


@contextmanager
def connected(scheduler: str) -> Iterator[Any]:
    """A Dask client, once the cluster has a worker."""
    try:
        import distributed
    except ImportError:
        raise Unavailable("A scheduler needs Dask: pip install '.[dask]'.") from None
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler} ({error}). Start one with `dask scheduler` "
            "and give the address that it prints, or leave the scheduler out to work locally."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WAIT_FOR_WORKERS_SECONDS)
        except TimeoutError:
            raise InputError(
                f"{scheduler} has no workers. Start some: dask worker {scheduler}"
            ) from None
        try:
            yield client
        except distributed.KilledWorker as error:
            raise HybridVecError(
                f"Workers of {scheduler} keep dying on one partition. Give each more memory."
            ) from error


def spread(
    client: Any, function: Callable[..., Any], partitions: Iterable[Any], shared: Any
) -> Iterator[Any]:
    """A future for each partition. Finish each before the next is taken, and the input streams."""

    def submit(task: Callable[..., Any], value: Any, *arguments: Any) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return client.submit(task, _Packed(value), *arguments, pure=False)

    # A task's result is made again when its worker dies; scattered data would be lost with it.
    held = submit(_Packed.open, shared)
    in_flight = 2 * max(1, sum(client.nthreads().values()))
    return started_early(lambda part: submit(_call, part, function, held), partitions, in_flight)


class _Packed:
    """Small while the scheduler keeps it, and not searched item by item for tasks and futures."""

    def __init__(self, value: Any) -> None:
        pickled = pickle.dumps(value)
        self.size, self.packed = len(pickled), pa.compress(pickled, "zstd", asbytes=True)

    def open(self) -> Any:
        return pickle.loads(pa.decompress(self.packed, self.size, "zstd"))


def _call[Result](partition: _Packed, function: Callable[..., Result], shared: Any) -> Result:
    return function(partition.open(), shared)
