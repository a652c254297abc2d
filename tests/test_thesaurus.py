"""The thesaurus against JoSimText, against a plain implementation, and by hand."""

import csv
import gzip
import math
import os
import subprocess
import sys
from collections import Counter, defaultdict

import numpy as np
import pandas as pd
import pytest

from hybridvec_nb import sources, thesaurus
from hybridvec_nb.core.graph import Graph
from hybridvec_nb.errors import InputError, Unavailable
from hybridvec_nb.sources.corpus import Corpus, read_corpus
from hybridvec_nb.sources.corpus_counts import read_counts, read_ngrams
from hybridvec_nb.thesaurus import neighbours, table


def as_dict(result):
    return {(a, b): value for a, b, value in result.to_frame().itertuples(index=False)}


def available(name):
    try:
        return sources.path(name)
    except Unavailable as error:
        pytest.skip(str(error))


def oracle(name):
    options = {"sep": "\t", "quoting": csv.QUOTE_NONE, "na_filter": False}
    return pd.read_csv(available(name), names=["word", "other", "value"], **options)


def test_lmi_and_overlap_agree_with_josimtext():
    source = read_counts(available("josimtext-counts"))
    scores = as_dict(thesaurus.lmi(thesaurus.count_features(source)))
    expected = {(w, f): value for w, f, value in oracle("josimtext-lmi").itertuples(index=False)}
    assert scores == pytest.approx(expected, abs=5.001e-6, rel=0)

    theirs = oracle("josimtext-thesaurus").query("word != other")
    theirs = theirs.assign(value=(theirs["value"] * 2000).round())
    settings = {"min_count": 1, "top_features": 2000, "min_overlap": 1}
    everything = as_dict(thesaurus.build(source, top_neighbours=5000, **settings))
    assert all(everything[w, o] == value for w, o, value in theirs.itertuples(index=False))
    # Their lists of 200 include the word itself and break ties at will, so compare the weights.
    ours = thesaurus.build(source, top_neighbours=199, **settings).to_frame()
    assert (
        ours.groupby("word")["weight"].apply(sorted).to_dict()
        == theirs.groupby("word")["value"].apply(sorted).to_dict()
    )


@pytest.mark.parametrize("name", ["josimtext-counts", "josimtext-counts-pos"])
def test_count_files_lose_no_word_to_quotes_or_comment_marks(name):
    expected = oracle(name).groupby(["word", "other"])["value"].sum().to_dict()
    assert as_dict(thesaurus.count_features(read_counts(available(name)))) == expected


def test_bigram_and_window_counts_by_hand():
    corpus = Corpus(texts=("A b, a c", "c"))
    assert as_dict(thesaurus.count_features(corpus, "bigram")) == {
        ("a", "@ b"): 1,
        ("b", "a @"): 1,
        ("b", "@ a"): 1,
        ("a", "b @"): 1,
        ("a", "@ c"): 1,
        ("c", "a @"): 1,
    }
    counts = thesaurus.count_features(corpus, "window", 2)
    assert counts.row("a").to_dict() == {"a": 2, "b": 2, "c": 1}
    assert counts.row("c").to_dict() == {"a": 1, "b": 1}


def plain_thesaurus(lines, window, min_count, max_words, keep, top, min_overlap):
    pairs = Counter(
        (word, other)
        for line in lines
        for i, word in enumerate(line)
        for j, other in enumerate(line)
        if 0 < abs(i - j) <= window
    )
    totals, n = Counter(), pairs.total()
    for (word, _), count in pairs.items():
        totals[word] += count  # a window is symmetric, so these are the features' totals too
    pairs = {pair: count for pair, count in pairs.items() if count >= min_count}
    spread = Counter(feature for _, feature in pairs)
    ranked = defaultdict(list)
    for (word, feature), count in pairs.items():
        score = count * math.log2(count * n / (totals[word] * totals[feature]))
        if score > 0 and spread[feature] <= max_words:
            ranked[word].append((-score, -totals[feature], feature))
    salient = {word: {row[2] for row in sorted(rows)[:keep]} for word, rows in ranked.items()}
    edges = {}
    for word, own in salient.items():
        rows = [(-len(own & salient[o]), -totals[o], o) for o in salient if o != word]
        edges |= {(word, o): -w for w, _, o in sorted(rows)[:top] if -w >= min_overlap}
    return edges


@pytest.mark.parametrize("seed", range(12))
def test_any_settings_and_any_partitioning_match_a_plain_implementation(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    lines = [[f"w{i % 90}" for i in rng.zipf(1.3, rng.integers(1, 15))] for _ in range(400)]
    window, min_count, min_overlap = rng.integers(1, 4, 3).tolist()
    max_words, keep, top = rng.integers([20, 3, 1], [90, 30, 100]).tolist()
    monkeypatch.setattr(table, "MERGE_ENTRIES", 500)
    monkeypatch.setattr(neighbours, "BLOCK_STEPS", 300)
    corpus, threads = Corpus(texts=tuple(map(" ".join, lines))), 1 + seed % 2
    counts = thesaurus.count_features(
        corpus, "window", window, threads=threads, block_characters=900
    )
    salient = thesaurus.top_features(thesaurus.lmi(counts, min_count, max_words), keep)
    graph = thesaurus.overlap(salient, top, min_overlap, threads=threads)
    assert as_dict(graph) == plain_thesaurus(
        lines, window, min_count, max_words, keep, top, min_overlap
    )


def test_kernels_stay_in_bounds(tmp_path):
    checked = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        __file__,
        "-k",
        "plain_implementation or by_hand",
    ]
    done = subprocess.run(command, env=os.environ | checked, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_counts_do_not_overflow():
    part = thesaurus.tally(["a"], ["f"], [2**30])
    assert as_dict(table.add_up([part] * 5)) == {("a", "f"): 5 * 2**30}


ARCS = {
    ("rose", "nsubj(@, crude oil)"),
    ("crude oil", "nsubj(rose, @)"),
    ("rose", "prep_in(@, london)"),
    ("london", "prep_in(rose, @)"),
}


def test_conllu_features_join_phrases_and_prepositions(tmp_path):
    rows = [
        ("1-2", "CrudeOil", "_", "_"),
        ("1", "Crude", 2, "amod"),
        ("2", "oil", 3, "nsubj"),
        ("3", "rose", 0, "root"),
        ("3.1", "again", "_", "_"),
        ("4", "in", 5, "case"),
        ("5", "London", 3, "obl"),
        ("6", ".", 3, "punct"),
    ]
    sentence = "".join(f"{i}\t{w}\t_\t_\t_\t_\t{h}\t{r}\t_\t_\n" for i, w, h, r in rows)
    (tmp_path / "a.conllu").write_text(f"# sent_id = 1\n{sentence}\n{sentence}")
    corpus = read_corpus(tmp_path, phrases=["crude oil"])
    assert list(corpus) == [["crude oil", "rose", "in", "london"]] * 2
    assert as_dict(thesaurus.count_features(corpus, "dependency")) == dict.fromkeys(ARCS, 2)


def test_spacy_gives_the_same_features():
    corpus = Corpus(texts=("Crude oil rose in London.",), phrases=("crude oil",))
    counts = thesaurus.count_features(corpus, "dependency", parser=available("en_core_web_lg"))
    assert as_dict(counts) == dict.fromkeys(ARCS, 1)
    with pytest.raises(InputError, match="not a spaCy pipeline"):
        thesaurus.count_features(corpus, "dependency", parser="no_such_pipeline")


def test_syntactic_ngrams(tmp_path):
    lines = (
        "rose\trose/VBD/ROOT/0 in/IN/prep/1 London/NNP/pobj/2\t3000000000\t1990,1\t1991,2\n"
        "km/h\t50/CD/num/2 km/h/NN/dobj/0\t12\t2000,12\n"
    )
    (tmp_path / "arcs.00-of-99.gz").write_bytes(gzip.compress(lines.encode()))
    assert as_dict(thesaurus.count_features(read_ngrams(tmp_path))) == {
        ("rose", "prep_in(@, london)"): 3_000_000_000,
        ("london", "prep_in(rose, @)"): 3_000_000_000,
        ("km/h", "num(@, 50)"): 12,
        ("50", "num(km/h, @)"): 12,
    }
    (tmp_path / "bad").write_text(lines + "rose\trose/VBD\t3\n")
    with pytest.raises(InputError, match="bad, line 3"):
        thesaurus.count_features(read_ngrams(tmp_path))


def test_count_files_in_parts_add_up_and_bad_counts_are_refused(tmp_path):
    (tmp_path / "part-0").write_text("null\tf\t2\nNaN\tf\t1\n")
    (tmp_path / "part-1").write_text("null\tf\t3\nnever\tg\t0\n")
    (tmp_path / "_SUCCESS").touch()
    counts = thesaurus.count_features(read_counts(tmp_path))
    assert as_dict(counts) == {("null", "f"): 5, ("NaN", "f"): 1}
    assert (counts.words, counts.features) == (["null", "NaN"], ["f"])
    (tmp_path / "part-2").write_text("a\tf\t3\nb\tf\t-1\n")
    with pytest.raises(InputError, match="part-2, line 2"):
        thesaurus.count_features(read_counts(tmp_path))


def test_shared_features_explain_an_edge():
    salient = thesaurus.tally(list("aaabbb"), list("xyzyzw"), [1.0, 2, 9, 5, 3, 1])
    assert thesaurus.shared_features(salient, "a", "b").values.tolist() == [
        ["z", 9, 3],
        ["y", 2, 5],
    ]
    assert as_dict(thesaurus.overlap(salient)) == {("a", "b"): 2, ("b", "a"): 2}
    with pytest.raises(InputError, match="'c' has no features"):
        thesaurus.shared_features(salient, "a", "c")


def test_the_steps_have_the_defaults_of_build():
    rng = np.random.default_rng(0)
    corpus = Corpus(texts=tuple(" ".join(f"w{i}" for i in rng.zipf(1.2, 30)) for _ in range(400)))
    salient = thesaurus.top_features(thesaurus.lmi(thesaurus.count_features(corpus)))
    assert np.diff(salient.matrix.indptr).max() == 200
    assert as_dict(thesaurus.overlap(salient)) == as_dict(thesaurus.build(corpus))


def test_statistics_by_hand():
    graph = Graph.from_edges("aabd", "bcce", [5, 1, 2, 9])
    assert thesaurus.statistics(graph) == {
        "words": 5,
        "edges": 4,
        "median degree": 2,
        "highest degree": 2,
        "median weight": 3.5,
        "share in largest component": 0.6,
    }
    assert thesaurus.statistics(graph.threshold(5))["words"] == 4


def test_the_threshold_follows_the_data():
    weights = np.arange(1, 101)
    ends = [f"a{i}" for i in weights], [f"b{i}" for i in weights]
    assert thesaurus.choose_threshold(Graph.from_edges(*ends, weights), 0.9) == 10
    assert thesaurus.choose_threshold(Graph.from_edges(*ends, 20 * weights), 0.9) == 200


@pytest.mark.parametrize(
    ("texts", "settings", "message"),
    [
        (("one", "two"), {}, "No word has a feature"),
        (("a b",), {}, "No two words share"),
        (("a b", "c b"), {"min_overlap": 50}, "min_overlap .50"),
        (("a b",), {"top_features": 0}, "top_features"),
        (("a b",), {"features": "trigram"}, "bigram"),
        (("a b",), {"min_cont": 1}, "min_cont"),
    ],
)
def test_bad_input_gets_a_remedy(texts, settings, message):
    with pytest.raises(InputError, match=message):
        thesaurus.build(Corpus(texts=texts), **settings)
