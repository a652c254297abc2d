"""Walks, the skip-gram step and the embedders, against exact answers and planted structure."""

import os
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse, special, stats

from hybridvec_nb import network
from hybridvec_nb.core.graph import Graph
from hybridvec_nb.errors import InputError
from hybridvec_nb.network import reference, skipgram, smoothing
from hybridvec_nb.network.gradient import train_sentences
from hybridvec_nb.network.sampling import Choices, draw
from hybridvec_nb.network.walks import Walker
from hybridvec_nb.study import load_study

GROUP = 30


def weighted(graph, seed=0):
    rng = np.random.default_rng(seed)
    nx.set_edge_attributes(graph, {e: rng.uniform(0.2, 3) for e in graph.edges}, "weight")
    return Graph.from_networkx(graph)


def planted(inside=0.4, outside=0.02):
    return weighted(nx.planted_partition_graph(4, GROUP, inside, outside, seed=1))


def share_of_group_mates(vectors):
    groups = np.array(vectors.words, int) // GROUP
    unit = vectors.unit().matrix
    nearest = np.argsort(-unit @ unit.T)[:, 1:6]
    return np.mean(groups[nearest] == groups[:, None])


def exact_step(weights, before, at, p, q):
    bias = np.where(weights[before] > 0, 1, 1 / q)
    bias[before] = 1 / p
    return weights[at] * bias / (weights[at] @ bias)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(
    ("p", "q"), [(1, 1), (1, 0.5), (0.25, 4), (4, 0.25), (2, 1), (0.01, 1), (100, 100)]
)
def test_step_frequencies_are_the_exact_node2vec_probabilities(p, q, directed):
    assert_exact_steps(weighted(nx.gnp_random_graph(9, 0.5, seed=3, directed=directed)), p, q)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(("p", "q"), [(0.25, 4), (0.005, 1), (1, 60), (0.02, 30), (0.005, 0.5)])
def test_steps_from_a_hub_are_exact_too(p, q, directed):
    graph = nx.gnp_random_graph(70, 0.03, seed=3, directed=directed)
    graph.add_edges_from((0, leaf) for leaf in range(1, 66))
    graph.add_edges_from((leaf, 0) for leaf in range(10, 70))
    assert_exact_steps(weighted(graph), p, q, walks=600)


@pytest.mark.parametrize(("p", "q"), [(0.25, 4), (1e-6, 1), (1, 1e6)])
def test_a_step_does_not_read_a_hubs_whole_row(p, q):
    leaves = np.arange(1, 200_001, dtype=np.int32)
    star = Graph.from_indices(list(map(str, range(200_001))), 0 * leaves, leaves, leaves > 0)
    walker, rng = Walker(star.adjacency, p, q), np.random.default_rng(0)
    walker.walk(leaves[:1], 3, rng)
    start = time.process_time()
    walker.walk(leaves[:100_000], 3, rng)
    assert time.process_time() - start < 3  # reading the row takes ten times this or more


def assert_exact_steps(graph, p, q, walks=1000):
    weights = graph.adjacency.toarray().astype(float)
    walks = network.random_walks(graph, p=p, q=q, walks=walks, length=12)
    seen = np.zeros((len(graph),) * 3)
    for steps, count in Counter(
        s for w in walks for s in zip(w, w[1:], w[2:], strict=False)
    ).items():
        seen[tuple(map(int, steps))] = count
    expected = np.zeros_like(seen)
    for before, at in zip(*seen.sum(axis=2).nonzero(), strict=True):
        expected[before, at] = seen[before, at].sum() * exact_step(weights, before, at, p, q)
    assert seen[expected == 0].sum() == 0
    large = expected >= 5
    misfit = ((seen - expected)[large] ** 2 / expected[large]).sum()
    assert stats.chi2.sf(misfit, large.sum() - large.any(axis=2).sum()) > 1e-3


def test_the_first_step_goes_by_weight_alone():
    graph = Graph.from_edges("aab", "bcc", [3, 1, 1])
    walks = network.random_walks(graph, p=9, q=0.1, walks=10_000, length=2)
    assert walks.count(["a", "b"]) / 10_000 == pytest.approx(0.75, abs=0.015)


def test_a_walk_ends_at_a_dead_end():
    graph = Graph.from_edges("ab", "bc", directed=True)
    assert network.random_walks(graph, q=2, length=9) == [["a", "b", "c"], ["b", "c"], ["c"]]


def test_padding_is_not_trained_on():
    inputs, outputs = np.full((2, 4, 16), 0.1, np.float32)
    noise = Choices.of(sparse.csr_matrix([0, 0, 0, 1]))
    sentences = np.array([[1, 2, -1, -1], [2, -1, -1, -1]], np.int32)
    assert train_sentences(inputs, outputs, sentences, noise, 3, 2, (0.1, 0.1), 0) == 2
    assert (inputs[[0, 3]] == np.float32(0.1)).all() and (outputs[0] == np.float32(0.1)).all()


@pytest.mark.parametrize("seed", range(5))
def test_alias_draws_follow_the_weights(seed):
    rng = np.random.default_rng(seed)
    weights = rng.pareto(1, 40) * (rng.random(40) < 0.7)
    drawn = draw(Choices.of(sparse.csr_matrix(weights)), np.zeros(200_000), rng)
    shares = np.bincount(drawn, minlength=40) / len(drawn)
    assert shares == pytest.approx(weights / weights.sum(), abs=0.005)
    assert not shares[weights == 0].any()


@pytest.mark.parametrize("negatives", [1, 3, 5])
@pytest.mark.parametrize("contexts", [[1], [1, 2], [3, 1, 2]])
def test_one_window_takes_the_gradient_step(contexts, negatives):
    inputs, outputs = np.random.default_rng(0).normal(0, 0.6, (2, 6, 48)).astype(np.float32)
    targets = [0] + [5] * negatives
    steps = 0.05 * (np.eye(len(targets))[0] - special.expit(inputs[contexts] @ outputs[targets].T))
    new_inputs, new_outputs = inputs.copy(), outputs.copy()
    np.add.at(new_inputs, contexts, steps @ outputs[targets])
    np.add.at(new_outputs, targets, steps.T @ inputs[contexts])

    noise = Choices.of(sparse.csr_matrix([0, 0, 0, 0, 0, 1]))
    star = np.array([[0, *contexts]], np.int32)
    train_sentences(inputs, outputs, star, noise, None, negatives, (0.05, 0.05), 0)
    assert inputs == pytest.approx(new_inputs, abs=1e-4)
    assert outputs == pytest.approx(new_outputs, abs=1e-4)


@pytest.mark.parametrize("negatives", [5, 6, 11, 20])
def test_every_pair_meets_all_its_negatives(negatives):
    inputs, outputs = np.zeros((2, 3, 16), np.float32)
    inputs[1, 0] = 1
    noise = Choices.of(sparse.csr_matrix([0, 0, 1]))
    star = np.array([[0, 1]], np.int32)
    train_sentences(inputs, outputs, star, noise, None, negatives, (1e-4, 1e-4), 0)
    assert outputs[:, 0] / 0.5e-4 == pytest.approx([1, 0, -negatives], rel=0.01)


@pytest.mark.parametrize("threads", [1, 3])
def test_it_trains_on_as_many_pairs_as_word2vec(threads):
    model = skipgram.train(
        lambda starts, rng: rng.integers(100, size=(len(starts), 80), dtype=np.int32),
        100,
        **{"passes": 10, "length": 80, "window": 10, "dim": 8, "negatives": 5, "rate": 0.025},
        threads=threads,
        seed=0,
    )
    each_walk = np.mean([2 * sum(80 - d for d in range(1, r + 1)) for r in range(1, 11)])
    assert model.pairs == pytest.approx(1000 * each_walk, rel=0.01)


def test_merging_adds_unrelated_changes_and_damps_equal_ones():
    copies = np.zeros((5, 2, 4), np.float32)
    copies[:4, 0], copies[:4, 1, 0] = np.eye(4), 1
    skipgram.merge(copies, 0, 2, np.empty(4, np.float32))
    assert np.allclose(copies, [[1, 1, 1, 1], [skipgram.OVERSHOOT, 0, 0, 0]])


@pytest.mark.parametrize("threads", [1, 2, 8])
@pytest.mark.parametrize(
    "options",
    [
        {"method": "deepwalk"},
        {"method": "node2vec", "p": 2, "q": 0.5, "add_context": True},
        {"method": "line", "order": "first"},
        {"method": "line", "order": "second"},
        {"method": "line", "order": "both"},
    ],
    ids=lambda options: "-".join(map(str, options.values())),
)
def test_planted_communities_are_recovered(options, threads):
    vectors = network.embed(planted(), dim=20, threads=threads, **options)
    assert vectors.dim == 20
    assert share_of_group_mates(vectors) > 0.95


def test_the_reference_engine_agrees_on_a_sparse_graph():
    pytest.importorskip("gensim")
    pytest.importorskip("node2vec")
    graph = planted(0.15, 0.01)
    ours, theirs = (
        network.embed(graph, q=0.5, dim=32, length=40, add_context=True, engine=engine)
        for engine in ("numba", "node2vec")
    )
    assert share_of_group_mates(ours) > share_of_group_mates(theirs) - 0.03
    cosines = [(v.unit().matrix @ v.unit().matrix.T).ravel() for v in (ours, theirs)]
    assert np.corrcoef(*cosines)[0, 1] > 0.9


def test_the_reference_engine_refuses_a_large_graph_early():
    star = Graph.from_networkx(nx.star_graph(int(reference.MAX_EDGE_PAIRS**0.5) + 1))
    with pytest.raises(InputError, match="numba engine"):
        network.embed(star, engine="node2vec")


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("method", ["node2vec", "line"])
def test_the_same_seed_gives_the_same_bytes(method, threads):
    first, again, other = (
        network.embed(planted(), method, q=2, walks=3, threads=threads, seed=seed).matrix.tobytes()
        for seed in (1, 1, 2)
    )
    assert first == again != other


@pytest.mark.parametrize("leaves", [1, 3, 300])
@pytest.mark.parametrize(
    "options", [{}, {"threads": 8}, {"rate": 0.25, "threads": 2}, {"window": 80, "negatives": 20}]
)
def test_hubs_and_tiny_graphs_do_not_diverge(leaves, options):
    star = Graph.from_networkx(nx.star_graph(leaves))
    vectors = network.embed(star, dim=16, smoothing=0, **options)
    assert np.abs(vectors.matrix).max() < 20


def test_weights_decide_where_the_edges_do_not():
    complete = nx.complete_graph(4 * GROUP)
    for a, b, edge in complete.edges(data=True):
        edge["weight"] = 30 if a // GROUP == b // GROUP else 1
    for method in ("deepwalk", "line"):
        assert share_of_group_mates(network.embed(Graph.from_networkx(complete), method)) > 0.95


def test_a_word_without_an_edge_gets_no_vector():
    graph = Graph.from_edges("ac", "bd", [1, 0])
    assert network.embed(graph).words == ["a", "b"]
    with pytest.raises(InputError, match="no edges"):
        network.embed(graph.threshold(2))


@pytest.mark.parametrize(
    "options",
    [
        {"p": 0},
        {"q": float("nan")},
        {"walks": 0},
        {"length": 1},
        {"window": 2.5},
        {"dim": "wide"},
        {"negatives": -1},
        {"seed": -1},
        {"method": "nod2vec"},
        {"order": "third"},
        {"engine": "gpu"},
    ],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        network.embed(planted(), **options)


def test_sharpening_by_hand():
    graph = Graph.from_edges("aaaab", "bcdea", [8, 7, 7, 1, 5], directed=True)
    sharp = network.sharpen(graph, neighbours=3, decay=1)
    # From a: 8/2 and twice 7/3.5, as shares of 8. b adds its whole share to the edge with a.
    assert sharp.neighbours("a").to_numpy().tolist() == [["b", 1.5], ["c", 0.25], ["d", 0.25]]
    assert sharp.is_symmetric
    assert network.sharpen(graph, neighbours=0) is graph


def test_a_study_sharpens_and_keywords_change_it():
    graph, settings = planted(), load_study("quick", network={"engine": "node2vec"}).network
    plain = {"q": 2, "walks": 5, "length": 40, "window": 5, "rate": 0.05, "add_context": True}
    expected = network.embed(network.sharpen(graph, 3), "line", order="first", **plain)
    found = network.embed(graph, "line", settings, neighbours=np.int64(3), line_order="first")
    assert found.matrix.tobytes() == expected.matrix.tobytes()
    with pytest.raises(InputError, match="has no LINE"):
        network.embed(graph, "line", engine="node2vec")


def test_the_defaults_are_plain_node2vec():
    plain = {"neighbours": 0, "p": 1, "q": 1, "walks": 10, "length": 80, "window": 10}
    made = network.embed(Graph.from_edges("a", "b")).provenance
    assert plain.items() <= made.items() and not made["add_context"]


def test_wn2v_takes_only_its_own_settings_from_a_study():
    settings = load_study("full", network={"dim": 8}).network
    found = network.wn2v(*small_wordnet(), settings)
    expected = network.wn2v(*small_wordnet(), walks=30, length=20, window=5, rate=0.05, dim=8)
    assert found.matrix.tobytes() == expected.matrix.tobytes()


def small_wordnet():
    senses = pd.DataFrame(
        [
            ("dog", "n1", "it barks"),
            ("hound", "n1", "it barks"),
            ("cat", "n2", "it purrs"),
            ("pet", "n3", "kept at home"),
            ("car", "n4", "it is driven"),
            ("motor vehicle", "n5", "it has an engine"),
            ("garage", "n6", "a shed for cars"),
            ("aloof", "a1", "far off"),
        ],
        columns=["word", "sense", "definition"],
    ).assign(rank=0, count=1)
    links = [("n1", "n3"), ("n2", "n3"), ("n4", "n5"), ("n4", "hidden")]
    return senses, pd.DataFrame(links, columns=["source", "target"])


def test_wn2v_follows_relations_and_glosses():
    vectors = network.wn2v(*small_wordnet(), walks=300, dim=16)
    assert "aloof" not in vectors
    assert set(vectors.neighbours("dog", 3)["word"]) == {"hound", "cat", "pet"}
    assert set(vectors.neighbours("garage", 2)["word"]) == {"car", "motor vehicle"}
    assert "garage" not in network.wn2v(*small_wordnet(), gloss_weight=0)


BOUNDS_CHECKED = """
import numpy as np, pytest
from scipy import sparse
from hybridvec_nb import network
from hybridvec_nb.core.graph import Graph
from hybridvec_nb.network.gradient import train_sentences
from hybridvec_nb.network.sampling import Choices

for seed in range(12):
    rng = np.random.default_rng(seed)
    nodes = int(rng.integers(2, 90))
    ends = np.hstack([[[0], [1]], rng.integers(nodes, size=(2, 2 * nodes))])
    graph = Graph.from_edges(*ends, directed=True)
    p, q = rng.choice([0.001, 1, 50], 2)
    network.random_walks(graph, p=p, q=q, walks=3)
    sizes = dict(zip(("length", "window", "dim", "negatives"), rng.integers(2, 20, 4)))
    method = "line" if seed % 3 == 0 else "node2vec"
    network.embed(graph, method, p=p, q=q, walks=2, threads=1 + seed % 2, **sizes)

hub = Graph.from_edges([0] * 99 + [1, 2], [*range(1, 100), 2, 3])
network.random_walks(hub, p=0.01, q=100)

from test_network import test_one_window_takes_the_gradient_step as test_step
test_step([3, 1, 2], 5)

# The checks are really on, in the vector loads too.
table, noise = np.zeros((2, 16), np.float32), Choices.of(sparse.csr_matrix([1, 1]))
with pytest.raises(IndexError):
    train_sentences(table, table, np.array([[0, 2]], np.int32), noise, 1, 1, (0.1, 0.1), 0)
"""


def test_the_kernels_stay_within_bounds_and_run_on_a_generic_processor(tmp_path):
    checked = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    checked |= {"NUMBA_CPU_NAME": "generic", "NUMBA_OPT": "1"}
    done = subprocess.run(
        [sys.executable, "-c", BOUNDS_CHECKED],
        env=os.environ | checked,
        cwd=Path(__file__).parent,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


def same_group(vectors, size):
    nodes, unit = np.array(vectors.words, int), vectors.unit().matrix
    nearest = np.argsort(-(unit @ unit.T))[:, 1:11]
    return np.mean(nodes[nearest] // size == nodes[:, None] // size)


def test_smoothing_brings_out_noisy_groups():
    rng, starts = np.random.default_rng(0), np.arange(3000) % 300
    mates = starts // 30 * 30 + rng.integers(30, size=3000)
    ends = np.where(rng.random(3000) < 0.45, mates, rng.integers(300, size=3000))
    graph = Graph.from_edges(starts, ends)
    plain, usual = (same_group(network.embed(graph, smoothing=s), 30) for s in (0, None))
    assert usual > max(0.9, plain + 0.1)


def test_a_graph_of_triangles_is_not_smoothed():
    def share(graph):
        return smoothing.chosen_share(graph.adjacency, Choices.of(graph.adjacency), rng)

    rng, ring = np.random.default_rng(0), np.arange(200).repeat(5)
    assert share(Graph.from_edges(ring, (ring + np.tile(range(1, 6), 200)) % 200)) == 0
    assert share(Graph.from_edges(range(200), range(1, 201))) == smoothing.MOST


@pytest.mark.parametrize("edges", ["ab", "ab cd", "ab ac ad", "ab bc ca", "ab bc cd da"])
def test_every_node_of_a_tiny_graph_keeps_a_vector(edges):
    vectors = network.embed(Graph.from_edges(*zip(*edges.split(), strict=True)), dim=8)
    assert (vectors.norms > 0.1).all()
