"""The hybrid's stages against plain formulas, and whole builds on a small planted language."""

import os
import subprocess
import sys
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import hybridvec_nb as hv
from experiments import ablation, hiding
from experiments.exposure import directly_related
from hybridvec_nb import Model, Vectors
from hybridvec_nb.core.linalg import RIDGE, ridge, unit_rows
from hybridvec_nb.core.sparse_rows import strongest
from hybridvec_nb.errors import InputError, Unavailable, UnknownWord
from hybridvec_nb.fusion import ingredients, links
from hybridvec_nb.fusion.hybrid import dictionary_views, fuse, settle
from hybridvec_nb.fusion.joining import Block, Join
from hybridvec_nb.fusion.lexicon import read_lexicon, spread
from hybridvec_nb.fusion.morphology import lemma_candidates, stress_inflections
from hybridvec_nb.fusion.specialise import specialise
from hybridvec_nb.model import encoding, recipe
from hybridvec_nb.settings.fusion import Settings, Weights
from hybridvec_nb.sources import encoders

PLAIN = Settings(dim=24, weights=Weights(thesaurus=0.1)).without_encoders()
TOPICS, SIZE = 12, 20


def build_hybrid(pretrained, dictionary=None, *, settings, **sources):
    gathered = ingredients.gather(pretrained, dictionary, **sources)
    return Model.of(fuse(recipe.read_with_encoders(gathered, settings), settings))


def name(topic, number):
    return f"t{topic}w{number}x"


def topic_of(word):
    return int(word[1 : word.index("w")])


@pytest.fixture(scope="module")
def language():
    """Topics of 20 words. Words 2n and 2n + 1 share a sense; senses 0 and 1 are antonyms."""
    random = np.random.default_rng(0)
    words = [name(t, n) for n, t in product(range(SIZE), range(TOPICS))]
    topics = [topic_of(word) for word in words]

    def view(dim):
        return random.normal(size=(TOPICS, dim))[topics] + 0.25 * random.normal(
            size=(len(words), dim)
        )

    matrix = view(32)
    plural = matrix[:1] + 0.2 * random.normal(size=(1, 32))
    entries = [
        (
            name(t, n),
            f"{t}.{n // 2}",
            " ".join(name(t, (n // 2 * 2 + k) % SIZE) for k in (5, 8, 13)),
        )
        for t, n in product(range(TOPICS), range(SIZE))
    ]
    entries.append(("New Phrase", "3.new", f"{name(3, 4)} {name(3, 9)}"))
    relations = [(f"{t}.{a}", f"{t}.{1 - a}", "antonym") for t in range(TOPICS) for a in (0, 1)]
    relations += [(f"{t}.{s}", f"{t}.9", "hypernym") for t in range(TOPICS) for s in (7, 8)]
    other = view(8)
    return {
        "pretrained": Vectors([*words, words[0] + "s"], np.vstack([matrix, plural])),
        "dictionary": pd.DataFrame(entries, columns=["word", "sense", "definition"]).assign(
            pos="a"
        ),
        "relations": pd.DataFrame(relations, columns=["source", "target", "relation"]),
        "views": {"thesaurus": Vectors([*words[:150], "Only_Here"], other[[*range(150), 5]])},
    }


@pytest.fixture(scope="module")
def model(language):
    return build_hybrid(**language, settings=PLAIN)


def nearest_topics(vectors, vector, exclude=()):
    return {
        topic_of(word) for word in vectors.neighbours(vector, 3, exclude)["word"] if word[0] == "t"
    }


def test_ridge_agrees_with_scikit_learn():
    from sklearn.linear_model import Ridge

    inputs, outputs = np.random.default_rng(1).normal(size=(2, 50, 6))
    alpha = (RIDGE + 6 / 50) * (inputs**2).sum(axis=0).mean()
    expected = Ridge(alpha, fit_intercept=False).fit(inputs, outputs).coef_.T
    np.testing.assert_allclose(ridge(inputs, outputs), expected, atol=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_join_is_the_svd_of_the_filled_and_weighted_concatenation(seed):
    random = np.random.default_rng(seed)
    base, known = random.normal(size=(80, 6)), random.normal(size=(50, 4))
    rows = np.sort(random.choice(80, 50, replace=False))
    filled = base @ ridge(base[rows], known)
    filled[rows] = known
    left, values, _ = np.linalg.svd(np.hstack([base, 0.5 * filled]), full_matrices=False)
    expected = (left * values)[:, :7]
    words = [f"w{row}" for row in range(80)]
    blocks = [Block(Vectors(words, base), 1), Block(Vectors([words[r] for r in rows], known), 0.5)]
    join = Join(blocks, 1000)
    found, predicted = join.project(words, join.axes(words, 7, centred=False)[0])
    differs = found.astype(predicted.dtype) != predicted
    assert np.array_equal(differs.any(axis=1).nonzero()[0], rows)
    np.testing.assert_allclose(found @ found.T, expected @ expected.T, atol=1e-3)


def test_spread_by_hand():
    chain = sparse.csr_matrix([[0, 3, 0], [1, 0, 1], [0, 1, 0]])
    reach = spread(sparse.csr_matrix([[1.0, 0, 0]]), chain).toarray()
    np.testing.assert_allclose(reach, [[1 + 0.32, 0.8, 0.32]], atol=1e-6)


def test_strongest_ranks_by_priority_and_keeps_the_values():
    matrix = sparse.csr_matrix([[1.0, 2, 3], [0, 0, 5]])
    assert strongest(matrix, 2, np.array([9, 1, 1])).toarray().tolist() == [[1, 0, 3], [0, 0, 5]]


def test_closeness_is_one_for_synonyms_less_for_siblings_and_zero_for_antonyms(language):
    found = ingredients.gather(**language)
    close = links.closeness(read_lexicon(found, PLAIN), "others", 10)
    rows = found.pretrained.rows(name(2, n) for n in (14, 15, 16, 0, 2))
    assert close[rows[0], rows[1]] == pytest.approx(1)
    assert close[rows[0], rows[2]] == pytest.approx((0.8 / 1.8) ** 0.5)
    assert close[rows[3], rows[4]] == 0


def test_a_words_noun_senses_do_not_hide_how_close_its_verb_is():
    words = ["book", "reserve", "volume"]
    senses = [("book", "tome", "n", 90), ("volume", "tome", "n", 1)]
    senses += [("book", "hold", "v", 0), ("reserve", "hold", "v", 1)]
    entries = pd.DataFrame(senses, columns=["word", "sense", "pos", "count"]).assign(definition="x")
    lexicon = read_lexicon(ingredients.gather(Vectors(words, np.eye(3)), entries), PLAIN)
    assert links.closeness(lexicon, "verbs", 5).toarray()[0] == pytest.approx([1, 1, 0])
    assert links.closeness(lexicon, "nouns", 5).toarray()[0] == pytest.approx([1, 0, 1])
    assert lexicon.share("verbs") == pytest.approx([1 / (1 + 91**0.5), 1, 0])


def test_settling_removes_what_all_words_share_and_moves_only_the_undefined(language):
    found = ingredients.gather(**language)
    lexicon, random = read_lexicon(found, PLAIN), np.random.default_rng(0)
    table = Vectors(found.words, 1 + random.normal(size=(len(found.words), 20)))
    centred = settle(table, lexicon, Settings.of(PLAIN, attract_undefined=0))
    assert np.linalg.norm(centred.matrix.mean(axis=0)) < 0.05
    settled = settle(table, lexicon, PLAIN)
    assert np.array(found.words)[(settled.matrix != centred.matrix).any(axis=1)] == ["only here"]
    before, after = (v.neighbours("only here", 5)["cosine"].mean() for v in (centred, settled))
    assert after > before + 0.05


def test_a_gloss_of_stock_words_alone_says_nothing(language):
    stock = name(7, 7)
    dictionary = language["dictionary"].assign(definition=stock + " zzz")
    found = ingredients.gather(language["pretrained"], dictionary)
    lexicon = replace(read_lexicon(found, PLAIN), common={stock: 0.5})
    assert not dictionary_views(found, lexicon, PLAIN)["senses"]["new phrase"].any()


def test_specialise_nears_its_targets_and_leaves_unlinked_words():
    start = np.linalg.cholesky(0.6 + 0.4 * np.eye(5)).astype(np.float32)
    pull = sparse.csr_matrix(([0.5, 0.5], ([0, 1], [1, 0])), (5, 5))
    push = sparse.csr_matrix(([2.0, 2.0], ([2, 3], [3, 2])), (5, 5))
    moved = specialise(start, pull, push, 20, 0.5)
    assert moved[0] @ moved[1] == pytest.approx(0.8, abs=0.1)
    assert moved[2] @ moved[3] == pytest.approx(0, abs=0.05)
    np.testing.assert_array_equal(moved[4], start[4])
    np.testing.assert_allclose(np.linalg.norm(moved, axis=1), 1, atol=1e-5)


def test_the_vocabulary_is_the_union_and_added_words_land_in_their_topic(language, model):
    vectors = model.vectors
    assert vectors.words == [*language["pretrained"].words, "new phrase", "only here"]
    assert vectors.dim == 24
    np.testing.assert_allclose(vectors.norms, 1, atol=2**-11)  # float16's rounding error
    assert nearest_topics(vectors, "new phrase") == {3}
    assert nearest_topics(vectors, "only here") == {5}


def test_antonyms_part_synonyms_join_and_inflections_follow(language, model):
    joined = build_hybrid(**language, settings=PLAIN.model_copy(update={"sweeps": 0})).vectors
    moved, lemma, antonym = model.vectors, name(0, 0), name(0, 2)
    assert moved.similarity(lemma, antonym) < 0.2 < 0.5 < joined.similarity(lemma, antonym)
    assert moved.similarity(lemma + "s", antonym) < 0.3
    synonyms = [(name(t, 10), name(t, 11)) for t in range(TOPICS)]
    assert np.mean([moved.similarity(*s) - joined.similarity(*s) for s in synonyms]) > 0.02


@pytest.mark.parametrize(
    "absent",
    [("views",), ("relations",), ("dictionary", "relations"), ("dictionary", "relations", "views")],
)
def test_any_source_may_be_absent(language, absent):
    vectors = build_hybrid(**{k: v for k, v in language.items() if k not in absent}, settings=PLAIN)
    assert nearest_topics(vectors.vectors, name(7, 12)) == {7}
    assert nearest_topics(vectors.vectors, vectors.define(None, f"{name(4, 6)}, {name(4, 9)}")) == {
        4
    }


def test_a_handful_of_cased_german_words_of_width_five():
    matrix = np.random.default_rng(0).normal(size=(4, 5)) * [[1], [1], [1], [0]]
    pretrained = Vectors(["Hund", "hund", "Straße", "leer"], matrix)
    glossary = pd.DataFrame(
        {"word": ["Köter", "STRASSE", None], "definition": ["ein Hund", "?", "x"]}
    )
    built = build_hybrid(pretrained, glossary, settings=Settings().without_english())
    assert built.vectors.words == ["Hund", "hund", "Straße", "leer", "köter", "strasse"]
    assert built.vectors.neighbours("köter", 1)["word"][0] == "hund"
    assert built.lookup("Straßes").method == "n-grams"


def test_a_frequent_word_ignores_an_entry_that_is_never_used(language):
    counted = language["dictionary"].assign(count=5000)
    counted.loc[counted["word"] == name(0, 0), ["sense", "definition", "count"]] = (
        "9.4",
        name(9, 3),
        0,
    )
    built = build_hybrid(language["pretrained"], counted, settings=PLAIN).vectors
    trusting = build_hybrid(language["pretrained"], counted.drop(columns="count"), settings=PLAIN)
    pair = name(0, 0), name(9, 8)
    assert built.similarity(*pair) < trusting.vectors.similarity(*pair) - 0.3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"dictionary": pd.DataFrame({"term": ["a"]})}, "no column 'word'"),
        ({"dictionary": None}, "need a dictionary"),
        ({"views": {"mine": Vectors(["/c/en/a", "/c/en/b"], np.eye(2))}}, "/c/en/a"),
        ({"views": {"senses": Vectors(["a", "b"], np.eye(2))}}, "Rename"),
        ({"pretrained": Vectors(["a"], np.ones((1, 3)))}, "2 or more"),
    ],
)
def test_bad_sources_are_refused(language, change, message):
    with pytest.raises(InputError, match=message):
        build_hybrid(**language | change, settings=PLAIN)


def test_encoding_agrees_with_a_padded_float32_batch(tiny_encoder):
    from transformers import AutoModel, AutoTokenizer

    texts = [" ".join(name(t, n) for n in range(t % 4 + 1)) for t in range(TOPICS)]
    batch = AutoTokenizer.from_pretrained(tiny_encoder)(texts, padding=True, return_tensors="pt")
    states = AutoModel.from_pretrained(tiny_encoder)(**batch).last_hidden_state
    expected = unit_rows((states * batch["attention_mask"][..., None]).sum(1).detach().numpy())
    np.testing.assert_allclose(
        encoding.read(texts, encoders.pinned(tiny_encoder)), expected, atol=0.01
    )


def test_a_model_with_encoders_is_saved_loaded_and_asked(language, tiny_encoder, tmp_path):
    settings = Settings(dim=24, gloss_encoder=tiny_encoder, word_encoder=tiny_encoder)
    built = build_hybrid(**language, settings=settings)
    assert built.views == ["pretrained", "spelling", "senses", "glosses"]
    built.save(tmp_path / "model.hv")
    loaded = hv.load(tmp_path / "model.hv")
    senses = [f"{name(6, 4)} {name(6, 9)}", name(6, 12)]
    np.testing.assert_array_equal(loaded.define("t6x", senses), built.define("t6x", senses))
    assert nearest_topics(loaded.vectors, loaded.define("t6x", senses)) == {6}
    assert loaded.lookup(name(2, 5) + "s").encoder
    assert not loaded.without_encoders().lookup(name(2, 5) + "s").encoder
    assert Vectors.load(tmp_path / "model.hv").words == built.vectors.words


def test_an_encoder_that_cannot_be_loaded_is_an_error_with_its_remedy(language, tmp_path):
    with pytest.raises(Unavailable, match="can.t be loaded.*fusion.word_encoder"):
        build_hybrid(**language, settings=Settings(dim=24, gloss_encoder=str(tmp_path)))


def test_an_encoder_whose_files_changed_is_not_taken_for_the_one_that_was_used(tmp_path):
    (tmp_path / "config.json").write_text("1")
    before = encoders.pinned(str(tmp_path))
    (tmp_path / "config.json").write_text("2")
    assert encoders.pinned(str(tmp_path)) != before
    with pytest.raises(Unavailable, match="have changed"):
        encoders.folder(before)


def test_a_cached_encoder_is_found_without_the_network(tmp_path, monkeypatch):
    import huggingface_hub

    name, revision = next(iter(encoders.REVISIONS.items()))
    snapshot = tmp_path / f"models--{name.replace('/', '--')}" / "snapshots" / revision
    snapshot.mkdir(parents=True)
    (snapshot / "model.safetensors").touch()
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub, "snapshot_download", None)
    assert encoders.pinned(name) == f"{name}@{revision}"
    assert encoders.folder(encoders.pinned(name)) == snapshot


def test_only_an_hv_file_holds_the_whole_model(model, tmp_path):
    model.vectors.save(tmp_path / "vectors.hv")
    with pytest.raises(InputError, match="holds no model"):
        hv.load(tmp_path / "vectors.hv")
    model.save(tmp_path / "table.txt")
    np.testing.assert_array_equal(Vectors.load(tmp_path / "table.txt").matrix, model.vectors.matrix)


def test_the_reverse_dictionary_leaves_out_the_description(model):
    words = model.reverse(f"{name(8, 5)} and {name(8, 8)}", 5)["word"].tolist()
    assert {topic_of(word) for word in words} == {8}
    assert not {name(8, 5), name(8, 8)} & set(words)
    with pytest.raises(InputError, match="no known word"):
        model.define("word", "nothing familiar")


@pytest.mark.parametrize(
    ("word", "method", "parts"),
    [
        ("Ice_Cream", "known", ["Ice_Cream"]),
        ("ice-cream", "variant", ["ice cream"]),
        ("geese", "inflection", ["goose"]),
        ("blogged", "inflection", ["blog"]),
        ("houseboat", "compound", ["house", "boat"]),
        ("goose boatt", "compound", ["goose", "boat"]),
        ("hospitl", "n-grams", ["hospital"]),
    ],
)
def test_back_off_says_what_it_used(word, method, parts):
    words = ["house", "boat", "goose", "blog", "ice cream", "hospital"]
    found = Model(Vectors(words, np.eye(6)), irregular={"geese": ["goose"]}).lookup(word)
    assert (found.method, found.parts[: len(parts)]) == (method, parts)
    assert np.linalg.norm(found.vector) == pytest.approx(1)


@pytest.mark.parametrize("word", ["", " ", "日本語", "-"])
def test_a_word_like_no_other_gets_no_vector(model, word):
    with pytest.raises(UnknownWord):
        model.lookup(word)
    assert len(model.with_backoff([word])) == 0


def test_an_irregular_form_is_stressed_like_the_regular_ones_of_its_kind():
    words = ["cat", "walk", "goose", "cats", "walked", "geese"]
    stems, plural, past = np.eye(5)[:3], np.eye(5)[3], np.eye(5)[4]
    matrix = np.vstack([stems, stems + [plural, past, 0.5 * plural]])
    stress_inflections(words, matrix, sparse.csr_matrix(np.eye(6, k=-3)), 0.5)
    np.testing.assert_allclose(matrix[5], unit_rows(stems[2] + plural))
    np.testing.assert_array_equal(matrix[:3], stems)


def test_an_added_word_is_a_function_of_its_sources_and_holds_no_noise(language):
    twins = pd.DataFrame({"word": ["aa bb", "cc dd"], "sense": "3.twin", "definition": name(3, 4)})
    dictionary = pd.concat([language["dictionary"], twins.assign(pos="a")])
    settings = Settings.of(PLAIN, sweeps=0)
    built = build_hybrid(language["pretrained"], dictionary, settings=settings)
    assert built.vectors.similarity("aa bb", "cc dd") == pytest.approx(1, abs=1e-5)


def test_a_view_that_was_trained_again_leaves_the_space_where_it_was(language, model):
    random, view = np.random.default_rng(5), language["views"]["thesaurus"]
    turned = view.matrix @ np.linalg.qr(random.normal(size=(8, 8)))[0]
    again = Vectors(view.words, turned + 0.2 * random.normal(size=turned.shape))
    other = build_hybrid(**language | {"views": {"thesaurus": again}}, settings=PLAIN)
    assert np.median((other.vectors.matrix * model.vectors.matrix).sum(axis=1)) > 0.95


def test_suffix_rules_can_be_switched_off():
    assert "city" in lemma_candidates("cities", {}, True)
    assert lemma_candidates("cities", {}, False) == []


def test_hidden_words_leave_no_trace_in_the_build(language):
    whole = ingredients.gather(**language)
    remaining, entries = hiding.hide(whole, 30)
    hidden = entries["word"].unique().tolist()
    assert 25 <= len(hidden) <= 30
    assert not set(entries["definition"]) & set(remaining.entries["definition"])
    blind = Model.of(fuse(remaining, PLAIN))
    assert (blind.vectors.rows(hidden) < 0).all()

    scrambled = whole.pretrained.matrix.copy()
    scrambled[[row for row in whole.pretrained.rows(hidden) if row >= 0]] *= -3
    other = replace(whole, pretrained=Vectors(whole.pretrained.words, scrambled))
    np.testing.assert_array_equal(
        fuse(hiding.hide(other, 30)[0], PLAIN).vectors.matrix, blind.vectors.matrix
    )

    placed = {
        "oracle": (whole.pretrained, remaining.pretrained),
        "defined": (hiding.defined(blind, entries), blind.vectors),
        "nothing": (Vectors(["?"], np.ones((1, 24))), blind.vectors),
    }
    landed = hiding.landings(placed, whole.pretrained, hidden).groupby("method")
    assert landed["overlap"].mean()["oracle"] == landed["rank"].max()["oracle"] == 1
    assert landed["overlap"].mean()["nothing"] == 0
    assert landed["rank"].median()["defined"] < SIZE


def test_the_ablation_equals_builds_without_those_sources(language, model):
    variants = ablation.ablate(ingredients.gather(**language), language["views"], PLAIN)
    np.testing.assert_allclose(variants[ablation.WHOLE].matrix, model.vectors.matrix, atol=1e-5)
    unweighted = PLAIN.model_copy(update={"weights": Weights(thesaurus=0)})
    expected = build_hybrid(**language, settings=unweighted).vectors
    np.testing.assert_allclose(variants["no thesaurus"][expected.words], expected.matrix, atol=1e-3)
    assert len({variant.matrix.tobytes() for variant in variants.values()}) == len(variants)


def test_directly_related_pairs(language):
    numbers = [(0, 1), (0, 2), (18, 14), (14, 16), (0, 99)]
    pairs = pd.DataFrame([(name(1, a), name(1, b).upper()) for a, b in numbers])
    pairs.columns = ["word1", "word2"]
    related = directly_related(pairs, language["dictionary"], language["relations"])
    assert related.tolist() == [True, True, True, False, False]


BUILD = """
import sys
from hybridvec_nb.model import recipe
from hybridvec_nb import sources, store
from hybridvec_nb.sources import fetch
from hybridvec_nb.study import load_study

asked, locate = set(), fetch.path
if sys.argv[1] == "absent":
    sys.modules["hybridvec_nb.evaluation"] = sys.modules["gensim.test.utils"] = None

    def only_training_sources(name):
        assert name in ("en_core_web_lg", "wordnet", "lin_thesaurus"), name
        return locate(name)

    fetch.path = sources.path = only_training_sources
recipe.cached = lambda function, *args, **kwargs: function(*args, **kwargs)
every_view = dict.fromkeys(recipe.PUBLISHED_VIEWS, 0.1)
study = load_study(
    "quick",
    data={"vocabulary": 400},
    fusion={"gloss_encoder": "", "word_encoder": "", "dim": 50, "weights": every_view},
    definitions={"headwords": 400, "cpae": {"epochs": 1, "hidden": 16}},
)
model = recipe.general(study, sources.vectors("glove", 400))
print(model.views, store.digest(model.vectors))
"""


def test_the_real_recipe_gives_the_same_vectors_with_every_test_set_absent():
    from hybridvec_nb.sources import fetch

    if not all(fetch.present(source) for source in ("en_core_web_lg", "wordnet", "lin_thesaurus")):
        pytest.skip("Needs GloVe, WordNet and Lin's thesaurus: run `hybridvec data`.")
    printed = [
        subprocess.run(
            [sys.executable, "-c", BUILD, test_sets],
            env=os.environ | {"PYTHONHASHSEED": str(seed)},
            capture_output=True,
            text=True,
            check=True,
        ).stdout
        for seed, test_sets in enumerate(["present", "absent"])
    ]
    assert "'senses', 'thesaurus', 'walks', 'autoencoder'" in printed[0]
    assert printed[0] == printed[1]
