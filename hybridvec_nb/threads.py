"""How many threads this process may use, and the one pipeline that spreads work over them."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count, islice
from typing import Any

from hybridvec_nb.errors import InputError
from hybridvec_nb.runtime.environment import environment

# A library that is loaded later sizes its own pool from these.
_VARIABLES = ("HYBRIDVEC_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def thread_count() -> int:
    """What `limited` or `HYBRIDVEC_THREADS` allows, or else every usable core."""
    chosen = os.environ.get("HYBRIDVEC_THREADS")
    if not chosen:
        usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
        return len(usable) or os.cpu_count() or 1
    if not chosen.isdecimal() or not int(chosen):
        raise InputError(f"HYBRIDVEC_THREADS is {chosen!r}. Set it to 1 or more, or unset it.")
    return int(chosen)


@contextmanager
def limited(threads: int) -> Iterator[None]:
    """Hold our own pools, BLAS and OpenMP to this many threads."""
    from threadpoolctl import threadpool_limits

    with environment(**dict.fromkeys(_VARIABLES, str(threads))), threadpool_limits(threads):
        yield


def started_early[Item](
    submit: Callable[[Item], Any], items: Iterable[Item], in_flight: int
) -> Iterator[Any]:
    """The futures that `submit` gives, in order. Few are started ahead, so `items` streams."""
    pending: deque[Any] = deque()
    for item in items:
        pending.append(submit(item))
        if len(pending) >= in_flight:
            yield pending.popleft()
    while pending:
        yield pending.popleft()


def map_threads[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None
) -> Iterator[Result]:
    threads = threads or thread_count()
    with ThreadPoolExecutor(threads) as pool:
        futures = started_early(lambda item: pool.submit(function, item), items, threads + 1)
        yield from (future.result() for future in futures)


def ahead[Item](items: Iterable[Item]) -> Iterator[Item]:
    """The same items, each made in another thread while the one before is in use."""
    if thread_count() == 1:
        yield from items
        return
    source = iter(items)
    with ThreadPoolExecutor(1) as pool:
        for future in started_early(lambda _: pool.submit(list, islice(source, 1)), count(), 2):
            if not (made := future.result()):
                return
            yield from made
