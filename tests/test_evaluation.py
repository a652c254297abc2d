from itertools import permutations
from zlib import crc32

import numpy as np
import pandas as pd
import pytest
from scipy.stats import poisson, spearmanr

from hybridvec_nb import Vectors, evaluation, sources
from hybridvec_nb.errors import InputError, Unavailable
from hybridvec_nb.evaluation import Benchmark, bootstrap, catalogue, categories, choices
from hybridvec_nb.evaluation.protocols import Lookup
from hybridvec_nb.evaluation.stand_ins import wordnet_synonyms

TOY = Vectors(["cat", "dog", "cow", "tax"], np.array([[1, 0], [0.8, 0.6], [0.6, 0.8], [-0.6, 0.8]]))
RATED = pd.DataFrame(
    {"word1": "Cat", "word2": ["dog", "cow", "tax", "lynx"], "rating": [8, 5, 1, 9], "pos": "n"}
)


def random_vectors(words, dim=16, seed=0):
    return Vectors(words, np.random.default_rng(seed).normal(size=(len(words), dim)))


def items(rows, **others):
    return pd.DataFrame(rows).rename(columns=lambda n: f"word{n + 1}").assign(**others)


def score(vectors, kind, frame, protocol="all", **options):
    benchmark = Benchmark("own", kind, frame, **options)
    return evaluation.evaluate({"v": vectors}, [benchmark], protocol, resamples=100).iloc[0]


def fetched(load, *args):
    try:
        return load(*args)
    except Unavailable as error:
        pytest.skip(str(error))


def test_protocols_by_hand():
    assert evaluation.spearman(TOY, RATED, "all") == pytest.approx(0.4)
    assert evaluation.spearman(TOY, RATED, "shared") == pytest.approx(1)
    # `web` keeps case, so "Cat" is unknown too. The mean vector is nearest itself, then cow, dog.
    assert evaluation.spearman(TOY, RATED, "web") == pytest.approx(0.8)
    with pytest.raises(InputError, match="no protocol 'every'"):
        evaluation.spearman(TOY, RATED, "every")


def test_items_and_coverage_stand_beside_every_score():
    everything, shared = (score(TOY, "pairs", RATED, protocol) for protocol in ("all", "shared"))
    assert (everything["items"], everything["coverage"], everything["compared"]) == (4, 0.75, "")
    assert (shared["items"], shared["coverage"], shared["compared"]) == (3, 0.75, "v")


def test_shared_scores_only_what_all_cover():
    both = {"all": TOY, "some": TOY.head(3)}
    found = evaluation.evaluate(both, [Benchmark("own", "pairs", RATED)], "shared")
    assert found["items"].tolist() == [2, 2]
    assert found["score"].isna().all()
    assert set(found["compared"]) == {"all; some"}


@pytest.mark.parametrize(
    "kind", ["pairs", "categories", "synonyms", "analogy-choices", "analogies"]
)
def test_nothing_shared_gives_no_score(kind):
    width = {"pairs": 2, "categories": 1, "synonyms": 3, "analogy-choices": 6, "analogies": 4}[kind]
    frame = items([["a"] * width, ["b"] * width], rating=[1, 2], category=["x", "y"], answer=0)
    apart = {word: random_vectors([word]) for word in "ab"}
    found = evaluation.evaluate(apart, [Benchmark("own", kind, frame)], "shared", resamples=10)
    assert found["score"].isna().all()
    assert (found["items"] == 0).all()


def test_a_row_of_zeros_is_not_covered():
    padded = Vectors([*TOY.words, "lynx"], np.vstack([TOY.matrix, [0, 0]]))
    assert score(padded, "pairs", RATED)["coverage"] == 0.75


@pytest.mark.parametrize("twins", [["cat", "Cat", "CAT"], ["Cat", "CAT"]])
def test_case_twins_score_alike_in_any_row_order(twins):
    rows = dict(zip(twins, [[1, 0], [-1, 0], [0, 1]], strict=False))
    for order in permutations(twins):
        matrix = np.vstack([[rows[word] for word in order], TOY.matrix[1:]])
        vectors = Vectors([*order, *TOY.words[1:]], matrix)
        assert evaluation.spearman(vectors, RATED) == pytest.approx(0.4)


@pytest.mark.parametrize("pattern", ["/c/en/{}", "{}#NN"])
def test_near_zero_coverage_is_an_error_that_shows_keys(pattern):
    tagged = Vectors(map(pattern.format, TOY.words), TOY.matrix)
    with pytest.raises(InputError, match=f"v: only 0.0%.*{pattern.format('cat')}"):
        score(tagged, "pairs", RATED)


@pytest.mark.parametrize("file", ["wordsim353.tsv", "simlex999.txt"])
@pytest.mark.parametrize("protocol", ["all", "shared"])
def test_pairs_agree_with_gensim(file, protocol):
    datapath = pytest.importorskip("gensim.test.utils").datapath
    rated = evaluation.pairs(datapath(file))
    words = sorted({word.lower() for word in [*rated["word1"], *rated["word2"]]})
    vectors = random_vectors([word for number, word in enumerate(words) if number % 9])
    _, expected, unknown_percent = vectors.to_gensim().evaluate_word_pairs(
        datapath(file), dummy4unknown=protocol == "all"
    )
    found = score(vectors, "pairs", rated, protocol)
    assert found["score"] == pytest.approx(expected.statistic, abs=1e-4)
    assert found["coverage"] == pytest.approx(1 - unknown_percent / 100)


def test_glove_gives_its_known_scores():
    known = (0.802, 0.428, 0.762, 0.786, 0.644, 0.715, 0.693, 0.822, 0.712)
    expected = dict(zip(evaluation.NINE_SETS, known, strict=True))
    benchmarks, _ = evaluation.load_benchmarks(expected)
    found = evaluation.evaluate({"glove": fetched(sources.vectors, "glove")}, benchmarks)
    assert "ws353" in benchmarks
    assert found["score"].tolist() == pytest.approx([expected[n] for n in benchmarks], abs=0.002)


@pytest.mark.parametrize("seed", range(5))
def test_each_resample_agrees_with_scipy(seed):
    random = np.random.default_rng(seed)
    first, second = random.integers(0, 6, (2, 20 + 17 * seed)).astype(float)  # many ties
    estimate = bootstrap.spearman_estimate(first, second, 20, seed)
    drawn = bootstrap.draw_counts(np.arange(len(first)), 20, seed).T
    expected = [spearmanr(first.repeat(counts), second.repeat(counts))[0] for counts in drawn]
    assert estimate.resampled == pytest.approx(expected)
    assert estimate.value == pytest.approx(spearmanr(first, second)[0])


def test_draws_are_poisson_and_independent():
    counts = bootstrap.draw_counts(np.arange(300), 2000, seed=0)
    shares = np.bincount(counts.ravel())[:5] / counts.size
    assert shares == pytest.approx(poisson.pmf(range(5), 1), abs=0.002)
    assert np.abs(np.corrcoef(counts) - np.eye(300)).max() < 0.12


def test_a_pair_in_two_test_sets_is_resampled_alike():
    words = [f"w{number}" for number in range(80)]
    rated = items(np.reshape(words, (40, 2)), rating=np.arange(40))
    mirrored = rated[::-1].rename(columns={"word1": "word2", "word2": "word1"})
    both = [Benchmark("one", "pairs", rated), Benchmark("two", "pairs", mirrored)]
    one, two = (
        s["v"].estimate for s in evaluation.measure({"v": random_vectors(words)}, both).values()
    )
    assert bootstrap.average([one, two]).interval == pytest.approx(one.interval)


def test_interval_of_an_accuracy_is_the_binomial_one():
    interval = bootstrap.mean_estimate(np.arange(400) % 2, 4000).interval
    assert interval == pytest.approx((0.5 - 1.96 * 0.025, 0.5 + 1.96 * 0.025), abs=0.004)


def test_a_paired_interval_sees_a_gain_that_separate_ones_hide():
    hits = (np.arange(200) < 100) * 1.0
    before, after = bootstrap.mean_estimate(hits), bootstrap.mean_estimate(np.arange(200) < 110)
    assert after.interval[0] < before.interval[1]
    assert (after - before).interval[0] > 0
    assert (before - before).interval == (0, 0)


def test_purity_by_hand():
    gold, clusters = np.array([0, 0, 1, 1, 1, 2]), np.array([0, 0, 0, 1, 1, 1])
    assert categories.in_majority(gold, clusters).tolist() == [1, 1, 0, 1, 1, 0]


@pytest.mark.parametrize(("protocol", "purity"), [("all", 0.9), ("shared", 1), ("web", 0.9)])
def test_planted_categories_are_found(protocol, purity):
    words = [f"w{number}" for number in range(30)]
    planted = np.eye(16)[np.arange(30) % 3] * 20 + random_vectors(words).matrix
    vectors = Vectors(words[:27], planted[:27])
    found = score(vectors, "categories", items(words, category=np.arange(30) % 3), protocol)
    # Under `web` the three unknown words share the mean vector, and one of them lands right.
    assert found["score"] == pytest.approx(purity + (protocol == "web") / 30)


def test_synonyms_by_hand():
    questions = items(
        [
            ["cat", "tax", "dog", "cow"],  # right
            ["cat", "cow", "dog", "tax"],  # wrong
            ["lynx", "cat", "dog", "tax"],  # unknown: a three-way tie
            ["tax", "cat", "", ""],  # padding is no choice, though it would beat a negative cosine
        ],
        answer=[1, 0, 2, 0],
    )
    assert choices.synonym_hits(Lookup(TOY), questions) == pytest.approx([1, 0, 1 / 3, 1])


def test_analogy_choices_follow_the_formula_and_search_only_the_validation_split():
    words = [f"w{number}" for number in range(200)]
    vectors = random_vectors(words).unit()
    rows = np.random.default_rng(1).choice(words, (300, 10))

    def answers(w1, w2):
        def s(a1, b1, a2, b2):
            return a1 @ a2 + b1 @ b2 + w1 * (b2 - a2) @ (b1 - a1) + w2 * (b2 - b1) @ (a2 - a1)

        found = [vectors[row].reshape(5, 2, -1) for row in rows]
        return [np.argmax([s(*pairs[0], *pair) for pair in pairs[1:]]) for pairs in found]

    steep, flat = (items(rows, answer=answers(*weights)) for weights in [(6, 0.6), (0, 2)])
    assert choices.analogy_weights(Lookup(vectors), steep) == (6, 0.6)
    assert score(vectors, "analogy-choices", steep, validation=steep)["score"] == 1
    assert score(vectors, "analogy-choices", steep, validation=flat)["score"] < 0.8


@pytest.mark.filterwarnings("ignore:Call to deprecated `init_sims`")
def test_open_analogies_give_gensims_answers(tmp_path):
    pytest.importorskip("gensim")
    words = [f"w{number}" for number in range(1300)]  # more than two blocks
    vectors, random = random_vectors(words), np.random.default_rng(2)
    keyed = vectors.to_gensim()
    triples = [list(random.choice(words[::20], 3, replace=False)) for _ in range(150)]
    added = [keyed.most_similar([b, c], [a], topn=1)[0][0] for a, b, c in triples]
    multiplied = [keyed.most_similar_cosmul([b, c], [a], topn=1)[0][0] for a, b, c in triples]
    found = evaluation.answer_analogies(vectors, items(triples))
    assert (found["3CosAdd"].tolist(), found["3CosMul"].tolist()) == (added, multiplied)

    file = tmp_path / "questions.txt"
    lines = [" ".join([*triple, word]) for triple, word in zip(triples, multiplied, strict=True)]
    file.write_text("\n".join([": section", *lines, "w1 w2 unknown w3"]))
    scores = evaluation.evaluate({"v": vectors}, [evaluation.read_benchmark(file, "analogies")])
    expected = keyed.evaluate_word_analogies(file, dummy4unknown=True)[0]
    assert scores["benchmark"].tolist() == ["questions", "questions-mul"]
    assert scores["score"].tolist() == pytest.approx([expected, 150 / 151])


def test_a_case_twin_of_a_given_word_cannot_answer():
    matrix = np.array([[1, 0, 0], [1, 0.1, 0], [0, 0, 1], [0, 0.1, 1], [0, 1, 1]])
    vectors = Vectors(["man", "woman", "king", "King", "queen"], matrix)
    found = evaluation.answer_analogies(vectors, items([["Man", "woman", "king"]]))
    assert found.to_numpy().tolist() == [["queen", "queen"]]


def test_moved_pairs_finds_the_pair_that_rose():
    after = Vectors(TOY.words, TOY.matrix[[0, 2, 3, 1]])
    moved = evaluation.moved_pairs(TOY, after, RATED)
    assert moved.loc[0, ["word2", "closer"]].tolist() == ["tax", False]
    assert moved["shift"].tolist() == pytest.approx([2 / 3, -1 / 3, -1 / 3])


def test_dev_sets_hold_no_test_pair():
    fetched(sources.path, "men-dev")
    tested = pd.concat(catalogue.read_available("pairs", catalogue.TEST_PAIRS))
    keys = set(zip(tested["word1"].str.lower(), tested["word2"].str.lower(), strict=True))
    dev = pd.concat(evaluation.dev_pairs().values())
    assert 2300 < len(dev) < 2500
    assert not any((a, b) in keys or (b, a) in keys for a, b in dev[["word1", "word2"]].to_numpy())


def test_validation_questions_are_in_no_test_split():
    u2, u4 = (fetched(evaluation.load_benchmark, name) for name in ("u2-test", "u4-test"))
    assert len(u2.validation) > 30
    assert u2.validation.merge(pd.concat([u2.items, u4.items]), on=["word1", "word2"]).empty


def test_a_missing_test_set_says_how_to_get_it_and_a_misspelt_one_is_an_error():
    found, missing = evaluation.load_benchmarks(["ws353", "toefl-n"])
    assert list(found) == ["ws353"]
    assert "[data.files]" in missing["toefl-n"]
    with pytest.raises(InputError, match="simlex999"):
        evaluation.load_benchmarks(["simlex99"])


def test_the_wordnet_stand_in_has_one_synonym_in_each_question():
    senses = fetched(sources.wordnet).senses
    questions = wordnet_synonyms(senses, 40)
    assert questions.equals(wordnet_synonyms(senses, 40))
    senses = senses[senses["word"].isin(questions.to_numpy()[:, :5].ravel())]
    senses_of = senses.groupby("word")["sense"].agg(set)
    for word, *offered, answer, _ in questions.to_numpy():
        shares = [bool(senses_of[word] & senses_of[choice]) for choice in offered]
        assert shares == [place == answer for place in range(4)]
    assert set(questions["answer"]) == {0, 1, 2, 3}


def test_words_of_holds_what_any_protocol_looks_up():
    questions = items([["Sea", "salt water", ""]], answer=0)
    asked = Benchmark("own", "synonyms", questions, validation=items([["lake", "sea"]]))
    assert evaluation.words_of({"own": asked}) == ["Sea", "lake", "salt water", "sea"]
    rated = [Benchmark("own", "pairs", RATED)]
    cut = TOY.subset(evaluation.words_of(rated))
    assert evaluation.evaluate({"v": cut}, rated).equals(evaluation.evaluate({"v": TOY}, rated))


def test_a_pair_is_for_development_whatever_its_case_and_order():
    rows = [[f"a{number}", f"B{number}"] for number in range(60)]
    whole = Benchmark("own", "pairs", items(rows + [row[::-1] for row in rows]))
    dev, test = (catalogue.part_of(whole, part) for part in ("dev", "test"))
    expected = [a for a, b in rows if crc32(f"{a}\t{b.lower()}".encode()) % 3 == 0]
    assert dev.items["word1"].tolist() == expected + [a.replace("a", "B") for a in expected]
    assert (test.name, len(dev) + len(test)) == ("own-test", 120)
    assert not set(dev.keys) & set(test.keys)


@pytest.mark.parametrize(
    ("name", "count", "first"),
    [
        ("umnsrs-sim", 566, ["glaucoma", "fibrillation", 279]),
        ("ehr-relb", 3630, ["Chronic obstructive lung disease", "Chronic cor pulmonale", 2]),
        ("gur350", 350, ["Absage", "ablehnen", 3.5]),
        ("simlex999-de", 999, ["alt", "neu", 0.076923077]),
    ],
)
def test_medical_and_german_pairs_are_read_whole(name, count, first):
    rated = fetched(evaluation.pairs, name)
    assert len(rated) == count
    assert rated.loc[0, ["word1", "word2", "rating"]].tolist() == first
