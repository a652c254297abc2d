"""The steps of a field's build, against hand counts and plain NumPy."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from hybridvec_nb import Graph, Vectors, sources
from hybridvec_nb.core.corpus import Corpus
from hybridvec_nb.core.linalg import unit_rows
from hybridvec_nb.core.text import tokenize
from hybridvec_nb.field import footing, tuning, views, vocabulary
from hybridvec_nb.field.cases import lower_case_first
from hybridvec_nb.field.language import detect
from hybridvec_nb.field.terms import COLUMNS
from hybridvec_nb.model import encoding, evidence
from hybridvec_nb.model.neighbours import most_telling
from hybridvec_nb.model.tuning import can_fine_tune, fine_tune_encoder, interpolate_weights
from hybridvec_nb.settings.domain import Settings
from hybridvec_nb.settings.tuning import Tuning
from hybridvec_nb.sources.encoders import pinned


def count(passages, *rows, hidden=False, ordinary=()):
    table = pd.DataFrame(rows, columns=["term", "definition", "synonyms", "id", "broader"])
    glossary = sources.read_glossary(table)
    return vocabulary.count(
        Corpus(texts=tuple(passages)),
        glossary,
        np.full(len(glossary), hidden),
        pd.DataFrame(columns=COLUMNS),
        Graph([], (0, 0)),
        ordinary,
        (),
        Settings(min_count=1),
    )


@pytest.mark.parametrize("seed", range(5))
def test_a_phrase_is_counted_and_its_words_lose_no_uses(seed):
    random = np.random.default_rng(seed)
    words = ["wind", "turbine", "blade", "tower"]
    passages = [" ".join(random.choice(words, random.integers(1, 15))) for _ in range(30)]
    expected = Counter(" ".join(passages).split())
    expected["wind turbine"] = sum(text.count("wind turbine") for text in passages)
    counted = count(passages, ("Wind Turbine", "", "", "", ""))
    assert dict(zip(counted.words, counted.uses, strict=True)) == expected


def test_ties_by_hand():
    counted = count(
        ["some text"], ("jib", "", "headsail; foresail", "2", "1"), ("sail", "", "", "1", "")
    )
    links = pd.DataFrame(counted.links.toarray(), counted.words, counted.words)
    half = vocabulary.SYNONYMS / 2
    expected = {"headsail": half, "foresail": half, "sail": vocabulary.BROADER}
    assert links.loc["jib"][links.loc["jib"] > 0].to_dict() == pytest.approx(expected)
    assert links.loc["headsail", "jib"] == pytest.approx(vocabulary.SYNONYMS)
    assert not links.loc["sail"].any()


def test_a_hidden_definition_is_not_read():
    entry = ("jib", "small sail", "", "", "")
    assert "sail" in count(["some text"], entry).words
    assert "sail" not in count(["some text"], entry, hidden=True).words


def test_only_an_acronym_that_spells_a_word_keeps_its_capitals():
    entries = [(name, "", "", "", "") for name in ("WHO", "MRI")]
    counted = count(["The WHO asks who had an MRI, or an mri"], *entries, ordinary={"who"})
    uses = dict(zip(counted.words, counted.uses, strict=True))
    assert (uses["WHO"], uses["who"], uses["mri"]) == (1, 1, 2)


def test_typicality_follows_general_rank_only_when_rows_are_in_frequency_order():
    words = [f"w{i}" for i in range(2000)]
    used = [*words[:5], "w1999", *words[5:50]]
    counts = np.array([1000 // (rank + 1) for rank in range(len(used))])
    typical = footing.typicality(Vectors(words, np.ones((2000, 2))), used, counts)
    assert typical[5] > 0.9 > 0.8 > np.delete(typical, 5).max()
    assert set(footing.typicality(Vectors(words[::-1], np.ones((2000, 2))), used, counts)) == {0.5}


@pytest.mark.parametrize("seed", range(3))
def test_the_thesaurus_holds_each_words_nearest_anchors(seed):
    random = np.random.default_rng(seed)
    given = {name: unit_rows(random.normal(size=(90, 5)).astype("f4")) for name in ("a", "b")}
    anchors = np.arange(0, 90, 2)
    cosines = sum(view @ view[anchors].T for view in given.values()) / 2
    expected = np.sort(cosines, axis=1)[:, -views.NEIGHBOURS :].clip(0)
    found = np.sort(views.thesaurus(given, anchors).toarray(), axis=1)[:, -views.NEIGHBOURS :]
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_similar_terms_share_a_batch():
    random = np.random.default_rng(0)
    points = np.repeat([[0, 0], [10, 0], [100, 0], [110, 0]], 8, 0) + random.normal(size=(32, 2))
    groups = tuning.similar_together(points, 8, random)
    assert sorted(sorted(group) for group in groups) == np.arange(32).reshape(4, 8).tolist()


def test_an_encoder_learns_a_long_glossary_and_not_a_short_one(tiny_encoder):
    names = [f"t{i // 20}w{i % 20}" for i in range(400)]
    definitions = [f"t{20 + i // 20}w{20 + i % 20}" for i in range(400)]
    glossary = pd.DataFrame({"word": names, "synonyms": [[]] * 400, "definition": definitions})
    encoder, settings = pinned(tiny_encoder), Tuning(passes=30, learning_rate=0.005)

    def found_first(weights):
        rows = [encoding.read(t, encoder, weights).astype("f4") for t in (definitions, names)]
        return np.mean((rows[0] @ rows[1].T).argmax(axis=1) == np.arange(400))

    trained = fine_tune_encoder(encoder, glossary, settings, 0)
    assert found_first({}) < 0.05 and found_first(trained) > 0.3
    assert can_fine_tune(encoder, glossary, settings)
    assert not can_fine_tune(encoder, glossary[:100], settings)
    name = next(iter(trained))
    plain, half = (interpolate_weights(encoder, trained, share)[name] for share in (0, 0.5))
    np.testing.assert_allclose(half, (plain + trained[name]) / 2, atol=1e-3)


def test_definition_ranks_by_hand():
    def at(*degrees):
        return np.c_[np.cos(np.radians(degrees)), np.sin(np.radians(degrees))]

    hidden = pd.DataFrame({"word": ["cash", "loan", "loan", "tree"]})
    definitions = np.vstack([at(0, 0, 90), [0, 0]])
    placed = {"method": (definitions, at(10, 20, 90))}
    ranks = evidence.definition_ranks(hidden, ["cash", "loan", "tree"], placed)
    assert ranks.set_index("term")["method"].to_dict() == {"cash": 1, "loan": 2, "tree": 3}


@pytest.mark.parametrize(
    ("ours", "verdict"), [(1, "beats"), (2, "can't be told from"), (9, "is worse than")]
)
def test_the_verdict_says_so_when_the_build_lost(ours, verdict):
    ranks = pd.DataFrame({"term": range(20), evidence.OURS: ours, "plain encoder": 2, "among": 50})
    assert f"That {verdict} the plain encoder" in evidence.describe_held_out(ranks)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Prices of crude rose by 1.5 pct in the first quarter, and they fell after it", "en"),
        ("Die Preise für Rohöl sind im ersten Quartal in Europa gestiegen", "de"),
        ("Les prix du pétrole ont augmenté au premier trimestre", "fr"),
    ],
)
def test_the_language_is_told_by_its_stop_words(text, language):
    assert detect(tokenize(text)) == language


def test_neighbours_give_one_spelling_and_put_longer_and_unused_terms_back():
    cosines = {"tax": 1, "sales tax": 0.95, "levy": 0.85, "tithe": 0.84, "duty": 0.8}
    cosines |= {"vat rate": 0.79, "vat rates": 0.78, "toll": 0.77}
    table = Vectors(cosines, np.array([[c, (1 - c * c) ** 0.5] for c in cosines.values()]))
    uses = np.array([0 if word == "tithe" else 10_000 for word in cosines])
    found = most_telling(table, uses, table["tax"], ["Tax"], 10)
    assert found == ["levy", "duty", "vat rate", "toll", "sales tax", "tithe"]


def test_a_lower_case_key_stands_for_all_its_spellings():
    joined = lower_case_first(Vectors(["Auto", "und", "Rom", "auto"], np.eye(4)))
    assert joined.words == ["auto", "und", "Rom", "Auto"]
    np.testing.assert_allclose(joined["auto"], np.array([4, 0, 0, 1]) / 17**0.5, atol=1e-6)
    np.testing.assert_array_equal(joined[["Auto", "Rom"]], np.eye(4)[[0, 2]])
