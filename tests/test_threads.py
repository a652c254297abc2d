import numpy  # noqa: F401  (it loads BLAS)
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from hybridvec_nb.study import load_study
from hybridvec_nb.threads import ahead, limited


@pytest.mark.parametrize("threads", [1, 2])
def test_reading_ahead_keeps_the_order_and_raises_where_the_source_did(threads):
    def source():
        yield from (None, [], 3)
        raise KeyError

    seen = []
    with limited(threads), pytest.raises(KeyError):
        for item in ahead(source()):
            seen.append(item)
    assert seen == [None, [], 3]


def test_a_study_changes_the_libraries_threads_only_where_it_names_a_count(monkeypatch):
    def counts(**chosen):
        with threadpool_limits(1), load_study("quick", **chosen).apply_runtime_settings():
            return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    monkeypatch.delenv("HYBRIDVEC_THREADS", raising=False)
    assert (counts(), counts(threads=2)) == ({1}, {2})
