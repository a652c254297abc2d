"""The partition map, on threads and on a real cluster of worker processes on loopback."""

import os
import signal
import socket

import numpy as np
import pytest

from hybridvec_nb import store, thesaurus
from hybridvec_nb.errors import InputError
from hybridvec_nb.sources.corpus import Corpus
from hybridvec_nb.sources.corpus_counts import read_ngrams
from hybridvec_nb.thesaurus import counting, neighbours, on_cluster, partitions


def test_results_come_in_order_and_the_input_streams():
    taken = []
    numbers = (taken.append(i) or i for i in range(50))
    results = partitions.map_partitions(pow, numbers, 2, desc="Squares", threads=2)
    assert next(results) == 0 and len(taken) == 3
    assert list(results) == [i**2 for i in range(1, 50)]


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0}
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, processes=True, **loopback
        ) as started,
        distributed.Client(started, set_as_default=False) as client,
    ):
        yield client


def corpus():
    rng = np.random.default_rng(0)
    lines = (" ".join(f"w{i % 500}" for i in rng.zipf(1.2, 20)) for _ in range(1500))
    return Corpus(texts=tuple(lines))


def build(scheduler=None):
    counts = thesaurus.count_features(corpus(), scheduler=scheduler, block_characters=10_000)
    salient = thesaurus.top_features(thesaurus.lmi(counts), 50)
    return store.digest([counts, thesaurus.overlap(salient, 20, scheduler=scheduler)])


def test_a_cluster_gives_the_local_result(cluster, monkeypatch):
    monkeypatch.setattr(neighbours, "BLOCK_STEPS", 100_000)
    assert build(cluster.scheduler.address) == build()
    done = cluster.run(lambda dask_worker: (os.getpid(), dask_worker.state.executed_count))
    assert len({pid for pid, tasks in done.values() if tasks > 1} - {os.getpid()}) == 2


def test_a_worker_killed_midway_through_each_stage_changes_nothing(cluster, monkeypatch):
    monkeypatch.setattr(neighbours, "BLOCK_STEPS", 100_000)
    local, killed = build(), []

    def with_a_death(*args, **kwargs):
        cluster.wait_for_workers(2)
        for done, result in enumerate(partitions.map_partitions(*args, **kwargs)):
            if done == 2:
                holdings, pids = cluster.has_what(), cluster.run(os.getpid)
                killed.append(pids[max(holdings, key=lambda worker: len(holdings[worker]))])
                os.kill(killed[-1], signal.SIGKILL)
            yield result

    monkeypatch.setattr(counting, "map_partitions", with_a_death)
    monkeypatch.setattr(neighbours, "map_partitions", with_a_death)
    assert build(cluster.scheduler.address) == local
    assert len(set(killed)) == 2


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr(on_cluster, "BLOCK_CHARACTERS", 10_000)
    monkeypatch.setattr(on_cluster, "SHARD_PAIRS", 15_000)
    monkeypatch.setattr(on_cluster, "INDEX_PAIRS", 4000)


@pytest.mark.parametrize(
    "settings",
    [
        {"top_features": 30, "top_neighbours": 10},
        {"features": "bigram", "max_words": 200, "min_overlap": 3},
        {"min_count": 2, "max_words_per_feature": 40},
    ],
)
def test_a_build_that_stays_on_the_workers_gives_the_local_graph(cluster, small_shards, settings):
    found = thesaurus.build(corpus(), scheduler=cluster.scheduler.address, **settings)
    assert found.to_frame().equals(thesaurus.build(corpus(), **settings).to_frame())


def test_shards_lost_with_a_worker_are_made_again(cluster, small_shards, monkeypatch):
    search, killed = on_cluster._neighbours, []

    def after_a_death(client, shards, settings):
        shards[0].result()
        killed.append(cluster.run(os.getpid)[client.who_has(shards[0])[shards[0].key][0]])
        os.kill(killed[0], signal.SIGKILL)
        return search(client, shards, settings)

    cluster.wait_for_workers(2)
    monkeypatch.setattr(on_cluster, "_neighbours", after_a_death)
    found = thesaurus.build(corpus(), scheduler=cluster.scheduler.address)
    assert killed and found.to_frame().equals(thesaurus.build(corpus()).to_frame())


def test_bad_input_met_on_a_worker_keeps_its_message(cluster, tmp_path):
    (tmp_path / "arcs").write_text("not an n-gram\n")
    with pytest.raises(InputError, match="arcs, line 1"):
        thesaurus.build(read_ngrams(tmp_path), scheduler=cluster.scheduler.address)


def test_an_absent_scheduler_gets_a_remedy(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(partitions, "CONNECT_SECONDS", 0.3)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            build(f"tcp://127.0.0.1:{reserved.getsockname()[1]}")
