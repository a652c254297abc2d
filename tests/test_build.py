"""Whole builds on a small planted field, with good and bad material."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from planted import GLOSSARY, GROUPS, build, nearest_group, pretrained, texts

import hybridvec_nb as hv
from hybridvec_nb import Vectors, sources
from hybridvec_nb.errors import InputError, Unavailable, UnknownWord
from hybridvec_nb.shipped import shipped


@pytest.fixture(scope="module")
def model():
    return build(texts(), GLOSSARY, watch=["crude", "unknown"])


def test_words_move_toward_their_fields_sense_and_new_terms_land_in_place(model):
    before = pretrained()
    assert nearest_group(before, "crude") == "manner"
    assert model.vectors.similarity("crude", "oil1") > before.similarity("crude", "oil1") + 0.1
    expected = {"bpd": "oil", "sour gas": "oil", "acid gas": "oil", "contango": "bank"}
    assert {word: nearest_group(model.vectors, word) for word in expected} == expected


def test_no_word_is_lost_and_words_outside_the_field_keep_their_neighbours(model):
    assert model.vectors.words[: len(pretrained())] == pretrained().words
    assert {nearest_group(model.vectors, word) for word in GROUPS["manner"]} == {"manner"}


def test_neighbours_are_the_fields_own_unless_asked(model):
    assert not model.neighbours("manner1", 20)["word"].str.startswith("manner").any()
    assert model.neighbours("manner1", 3, everywhere=True)["word"].str.startswith("manner").all()
    mixed = ["farm1", "bank1"]
    assert model.neighbours(mixed, 5, unlike="bank2")["word"].str.startswith("farm").all()
    assert not set(model.neighbours(mixed)["word"]) & set(mixed)


def test_another_seed_or_other_threads_give_the_same_space(model):
    for change in ({"seed": 1}, {"threads": 2}):
        other = build(texts(), GLOSSARY, **change).vectors
        words = model.own_words
        assert np.median((other[words] * model.vectors[words]).sum(axis=1)) >= 0.95


def test_a_build_repeats_from_an_empty_cache_and_records_its_inputs(model, empty_data_folder):
    again = build(texts(), GLOSSARY).vectors
    assert again.words == model.vectors.words
    assert again.matrix.tobytes() == model.vectors.matrix.tobytes()
    assert {"corpus", "glossary", "vectors"} <= set(again.provenance["inputs"])


@pytest.mark.parametrize("parts", range(8))
def test_any_part_may_be_left_out(parts):
    offered = {"corpus": texts(), "dictionary": GLOSSARY, "terms": ["oil3 oil4"]}
    given = {name: offered[name] for bit, name in enumerate(offered) if parts >> bit & 1}
    vectors = build(**given).vectors
    assert ("bpd" in vectors) == ("corpus" in given)
    assert ("contango" in vectors) == ("dictionary" in given)
    assert "terms" not in given or nearest_group(vectors, "oil3 oil4") == "oil"


def test_a_saved_model_is_whole(model, tmp_path):
    model.save(tmp_path / "mine.hv")
    loaded = hv.load(tmp_path / "mine.hv")
    asked = ["oil3 and sour gas", "farm1s"]
    np.testing.assert_array_equal(loaded.encode(asked), model.encode(asked))
    assert nearest_group(loaded.vectors, loaded.define("gusher", "oil3 and oil4")) == "oil"
    assert loaded.terms["term"].tolist() == model.terms["term"].tolist()
    assert loaded.field.glossary["synonyms"].map(list)[0] == ["acid gas"]
    assert loaded.summary == model.summary and loaded.evidence.keys() == model.evidence.keys()
    assert Vectors.load(tmp_path / "mine.hv").words == model.vectors.words


def test_encode_gives_a_unit_row_or_counts_the_text_as_unknown(model, heard):
    rows = model.encode(["oil1 and oil2", None, "", float("nan"), "日本語", "Sour_Gas"])
    np.testing.assert_allclose(np.linalg.norm(rows, axis=1), [1, 0, 0, 0, 0, 1], atol=1e-5)
    np.testing.assert_allclose(rows[5], model.vectors.unit()["sour gas"], atol=1e-6)
    assert "4 of 6 texts are empty or unknown, such as '日本語'" in heard[-1]
    assert model.encode([]).shape == (0, model.vectors.dim)
    with pytest.raises(UnknownWord):
        model.neighbours("日本語")


def test_the_end_of_a_long_text_counts(tiny_encoder):
    built = build(texts(), GLOSSARY, encoder=tiny_encoder)
    start = "farm1 farm2 " * 100
    assert nearest_group(built.vectors, built.encode(start + "bank1 bank2 " * 2000)) == "bank"
    ends = [built._read("spelling", [start + end * 200])[0] for end in ("bank1 ", "oil7 ")]
    assert not np.allclose(*ends, atol=0.01)


def test_evidence(tmp_path):
    rated = tmp_path / "rated.csv"
    pairs = [("oil1", 9), ("oil2", 8), ("bpd", 7), ("farm1", 3), ("manner1", 2), ("manner2", 1)]
    rated.write_text("word1,word2,rating\n" + "".join(f"crude,{w},{r}\n" for w, r in pairs))
    found = build(texts(), GLOSSARY, watch=["crude"], test_sets={"pairs": str(rated)}).evidence
    assert "crude" in found["moved"]["word"].head(3).tolist()
    assert {"sour gas", "contango", "=sum(a1)", "bpd"} <= set(found["gained"]["word"])
    assert found["watched"]["neighbours before"][0].startswith("manner")
    scores = found["benchmarks"].iloc[0]
    assert scores["before"] < 0 < scores["change"]


def test_hidden_definitions_teach_nothing_before_they_are_tested():
    """These terms occur nowhere else, so only a leak could lead a definition to its term."""
    random = np.random.default_rng(0)
    names = ["".join(random.choice(list("bcdfghjk"), 9)) for _ in range(200)]
    glossary = pd.DataFrame({"term": names, "definition": [f"x{i} x{i + 1}" for i in range(200)]})
    built = build(texts(), glossary)
    ranks = built.evidence["held-out"]
    assert len(ranks) == 50 and (ranks["this build"] == 1).mean() < 0.1
    term = ranks["term"][0]
    assert f"x{names.index(term)}" in set(built.vectors.neighbours(term, 5)["word"])


def test_symbols_and_acronyms_are_found_as_typed():
    terms = ["C++", ".NET", "__init__", "CO₂", "tip-speed", "Crohn’s disease", "THE"]
    line = "oil{0} C++ and .NET of __init__ oil{0} CO2 the tip speed THE Crohn's disease"
    corpus = pd.concat([texts(), pd.Series([line.format(i) for i in range(7)])])
    built = build(corpus, pd.DataFrame({"term": terms, "definition": "oil1"}), watch=terms)
    assert built.evidence["watched"]["uses"].tolist() == [7] * len(terms)
    assert not np.allclose(built.vectors["THE"], built.vectors["the"])


def test_numbers_are_nobodys_neighbours():
    built = build(texts() + " 1987 3.5 <b>")
    assert not {"1987", "3.5", "3", "b"} & set(built.own_words)


def test_both_columns_of_an_edge_list_move_and_so_do_twins_in_case():
    vectors = pretrained()
    cased = Vectors([*vectors.words, "X7"], np.vstack([vectors.matrix, vectors["x7"]]))
    graph = nx.DiGraph([("derrick", "oil1"), ("oil2", "gusher"), ("oil3", "x7")])
    built = build(graph=graph, vectors=cased).vectors
    assert nearest_group(built, "derrick") == nearest_group(built, "gusher") == "oil"
    assert built.similarity("X7", "oil3") > cased.similarity("X7", "oil3") + 0.2
    assert built.similarity("X7", "x7") > 0.99


def test_with_no_vectors_for_the_language_the_corpus_serves(heard):
    built = build(texts(["der", "die", "und"]), vectors=None)
    assert "the" not in built.vectors
    assert built.neighbours("crude", 1)["word"][0].rstrip("0123456789") in {"oil", "bpd", "sour"}
    assert any("no word vectors for the language 'xx'" in note for note in built.summary)


def test_files_from_a_study_file(model, tmp_path):
    texts().to_frame("body").assign(title="t").to_csv(tmp_path / "news.csv.gz", index=False)
    GLOSSARY.to_csv(tmp_path / "terms.tsv", sep="\t", index=False)
    file = tmp_path / "study.toml"
    file.write_text('[domain]\ncorpus = "news.csv.gz"\ncolumn = "body"\ndictionary = "terms.tsv"')
    built = build(study=file)
    np.testing.assert_array_equal(built.vectors.matrix, model.vectors.matrix)
    assert str(tmp_path) not in str([built.summary, built.vectors.provenance])


def test_vectors_that_share_no_words_are_refused():
    prefixed = Vectors([f"/c/en/{word}" for word in pretrained()], pretrained().matrix)
    for material in ({"corpus": texts()}, {"dictionary": GLOSSARY}):
        with pytest.raises(InputError, match=r"barely overlap: the vectors have 0 .*/c/en/the"):
            build(vectors=prefixed, **material)


def test_a_missing_encoder_is_an_error_before_any_work(tmp_path):
    with pytest.raises(Unavailable, match="can.t be loaded"):
        build(texts(), encoder=str(tmp_path))


@pytest.mark.parametrize(
    ("material", "message"),
    [
        ({"corpus": pd.Series(["", "..."])}, "holds no words"),
        ({"corpus": pd.Series(["ein kurzer Satz"]), "vectors": None}, "Give more text"),
        ({"dictionary": GLOSSARY, "vectors": None}, "no vectors to start from"),
        ({"corpus": "no-such-folder/*.txt"}, "matches no file"),
        ({"corpus": texts(), "windw": 3}, "Did you mean 'window'"),
    ],
)
def test_bad_material(material, message):
    with pytest.raises(InputError, match=message):
        build(**material)


def test_a_term_that_nothing_places_is_reported():
    terms = pd.concat([GLOSSARY, pd.DataFrame({"term": ["語"], "definition": ["zzz"]})])
    built = build(dictionary=terms)
    assert "語" not in built.vectors
    assert any("no vector" in note and "'語'" in note for note in built.summary)


def test_the_finance_glossary_is_labelled_and_has_senses_and_phrases():
    file = shipped("data/examples") / "finance_glossary.csv"
    assert set(pd.read_csv(file)["source"]) == {"model-written"}
    terms = sources.read_glossary(file)["word"]
    assert terms.nunique() >= 150 and terms.duplicated().any() and terms.str.contains(" ").any()
