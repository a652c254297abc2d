import pickle
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

from hybridvec_nb.core.cached_properties import PickleWithoutCaches, locked_cached_property


@dataclass(frozen=True)
class Counter(PickleWithoutCaches):
    calls: list

    @locked_cached_property
    def unpicklable(self):
        self.calls.append(1)
        time.sleep(0.02)
        return threading.Lock()

    @locked_cached_property
    def fails_once(self):
        self.calls.append(1)
        return 1 / (len(self.calls) - 1)


def test_concurrent_reads_compute_once():
    counter = Counter([])
    with ThreadPoolExecutor(4) as pool:
        values = list(pool.map(lambda _: counter.unpicklable, range(4)))
    assert len(counter.calls) == 1
    assert len(set(values)) == 1


def test_pickle_omits_cached_values():
    counter = Counter([])
    value = counter.unpicklable
    restored = pickle.loads(pickle.dumps(counter))
    assert vars(restored) == {"calls": [1]}
    assert restored.unpicklable is not value


def test_exception_is_not_cached():
    counter = Counter([])
    with pytest.raises(ZeroDivisionError):
        _ = counter.fails_once
    assert counter.fails_once == 1
