import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import planted
import pytest
from safetensors.numpy import load_file

import hybridvec_nb as hv
from hybridvec_nb.errors import InputError
from hybridvec_nb.model import matching
from hybridvec_nb.model.matching_input import read_candidates, read_queries
from hybridvec_nb.model.matching_scores import chances

PYTHON = ["Decorator", "generator", "context manager", "C++", "C#", "list comprehension"]


@pytest.fixture(scope="module")
def model():
    glossary = planted.GLOSSARY.assign(id=["G1", "G2", "G3", "G4"])
    return planted.build(planted.texts(), glossary)


@pytest.fixture(scope="module")
def general(model):
    return replace(model, field=None)


def firsts(model, texts, **more):
    return model.match(texts, 1, **more)["term"].fillna("-").tolist()


def test_a_name_a_synonym_a_slip_and_a_definition_each_find_the_term(model):
    texts = ["SOUR  gas", "acid gas", "contnago", "bank2 and bank1"]
    found = model.match(texts, k=2)
    assert list(found) == ["query", "rank", "term", "id", "score"]
    assert found["rank"].tolist() == [1, 2] * 4
    best = found[found["rank"] == 1]
    assert best["query"].tolist() == texts
    assert best["term"].tolist() == ["sour gas", "sour gas", "contango", "contango"]
    assert best["id"].tolist() == ["G1", "G1", "G2", "G2"]
    assert best["score"].iloc[:2].min() > 0.95


def test_what_fits_nothing_is_kept_as_no_match(model, heard):
    texts = pd.Series(["x7 x9", None, "", np.nan, "?!", "zzqqj", "漢字", "farm0"], list("abcdefgh"))
    found = model.match(texts, k=3)
    assert found.index.tolist() == [*"abcdefg", *"hhh"]
    assert found["term"].isna().tolist() == [True] * 7 + [False] * 3
    assert heard[-1] == "Matched 1 of 8 texts. Empty or without a word: 4."
    assert firsts(model, ["x7 x9", ""], min_score=0).count("-") == 1
    assert list(model.match([])) == matching.COLUMNS


def test_scores_are_chances_that_depend_on_no_other_text_and_not_on_k(model):
    random, words = np.random.default_rng(0), model.vectors.words
    terms = list(dict.fromkeys(" ".join(random.choice(words, 2)) for _ in range(200)))
    texts = [" ".join(random.choice(words, random.integers(1, 5))) for _ in range(300)]
    found = model.match(texts, 5, terms, 0)
    by_text = found.groupby(level=0)
    assert by_text["score"].sum().between(0, 1 + 1e-9).all()
    assert by_text["score"].is_monotonic_decreasing.all() and (by_text["term"].nunique() == 5).all()
    alone = model.match(texts[-1], 1, terms, 0)
    assert alone["score"].item() == pytest.approx(found["score"].iloc[-5], rel=1e-3)
    assert len(model.match(texts[0], 1000, terms, 0)) == len(terms)


def test_chances_are_a_softmax_beside_none_and_survive_huge_sums():
    assert chances(np.log([6, 3])) == pytest.approx([0.6, 0.3])
    assert chances(np.array([1000.0, 1000, -1000])) == pytest.approx([0.5, 0.5, 0])


@pytest.mark.parametrize("size", [1, 2, 30, 3000])
def test_a_name_is_sure_in_a_list_of_any_size(general, size):
    terms = [f"oil{n % 24} bank{n // 24 % 24} x{n}" for n in range(size)]
    found = general.match(terms[:20], 1, terms)
    assert found["term"].tolist() == terms[:20] and found["score"].min() > 0.9


@pytest.mark.parametrize("size", [1, 2])
def test_a_tiny_glossary_takes_its_own_wording_and_no_other(size):
    terms = {"coupon": "the interest that a bond pays", "merger": "two companies becoming one"}
    glossary = pd.DataFrame(terms.items(), columns=["word", "definition"]).head(size)
    texts = ["interest paid on a bond", "the weather in Lisbon", "my cat is asleep", "broken wrist"]
    assert firsts(hv.build(profile="quick"), texts, against=glossary) == ["coupon", "-", "-", "-"]


def test_a_general_model_matches_a_list_as_it_is_spelt(general):
    texts = ["decorater", "c++", "c#", "list-comprehensions", "manager context"]
    wanted = ["Decorator", "C++", "C#", "list comprehension", "context manager"]
    assert firsts(general, texts, against=PYTHON) == wanted
    with pytest.raises(InputError, match="against"):
        general.match("decorater")


def test_a_name_beats_its_near_twin_and_another_number_is_no_slip(general):
    twins = ["generator type 1", "generator type 2", "generators", "generator"]
    assert firsts(general, twins, against=twins) == twins
    typo, other = general.match(["generator tpye 1", "generator type 3"], 1, twins[:1], 0)["score"]
    assert other < typo


def test_entries_of_one_name_share_its_chance_and_still_match(general):
    banks = pd.DataFrame({"term": "bank1", "definition": planted.GROUPS["oil"][:6], "id": range(6)})
    found = general.match("bank1", 6, banks)
    assert sorted(found["id"]) == list("012345")
    assert found["score"].sum() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    "bad", [{"k": 0}, {"k": 1.5}, {"min_score": 30}, {"against": []}, {"texts": planted.GLOSSARY}]
)
def test_bad_arguments_are_refused(model, bad):
    with pytest.raises(InputError):
        model.match(**{"texts": "oil1"} | bad)


def test_a_long_text_is_cut_with_a_warning(model, caplog):
    with caplog.at_level(logging.WARNING):
        assert len(model.match("oil1 " * 100_000, 1)) == 1
    assert "first 500 characters" in caplog.text


def test_the_encoder_is_at_full_strength_and_reads_a_large_glossary_once(
    tiny_encoder, empty_data_folder, monkeypatch
):
    model = planted.build(None, planted.GLOSSARY, encoder=tiny_encoder, tuning={"kept_share": 0.25})
    name = "encoder.layer.0.output.dense.bias"
    plain = load_file(Path(tiny_encoder) / "model.safetensors")[name]
    model = replace(model, field=replace(model.field, tuned={name: plain + 0.25}))
    assert model._matcher._trained[name] == pytest.approx(plain + 1, abs=0.01)

    monkeypatch.setattr(matching, "_KEPT_TOGETHER", 500)
    terms = [f"oil{n % 24} x{n}" for n in range(1001)]
    assert firsts(model, "oil3 x27", against=terms) == ["oil3 x27"]
    kept = {file: file.stat().st_mtime_ns for file in empty_data_folder.rglob("*.read/*.hv")}
    assert firsts(model, "brent", against=[*terms, "brent"]) == ["brent"]
    assert kept == {
        file: file.stat().st_mtime_ns for file in empty_data_folder.rglob("*.read/*.hv")
    }
    assert firsts(model.without_encoders(), "contnago") == ["contango"]


@pytest.mark.parametrize(
    ("name", "text", "definitions"),
    [
        ("list.txt", "sour gas\nbrent crude\n", ["", ""]),
        ("list.csv", "term\nsour gas\nbrent crude\n", ["", ""]),
        ("bare.csv", "sour gas\nbrent crude\n", ["", ""]),
        ("ids.csv", "id,term\nA,sour gas\nB,brent crude\n", ["", ""]),
        ("both.csv", "term;definition\nsour gas;a gas\nbrent crude;an oil\n", ["a gas", "an oil"]),
        ("both.txt", "sour gas: a gas\nbrent crude: an oil\n", ["a gas", "an oil"]),
    ],
)
def test_a_file_to_match_against_is_a_glossary_or_a_list(tmp_path, name, text, definitions):
    (tmp_path / name).write_text(text)
    found = read_candidates(tmp_path / name)
    assert found["word"].tolist() == ["sour gas", "brent crude"]
    assert found["definition"].tolist() == definitions


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("lines.txt", "big head\r\n\r\nred, sore eye\r\n\r\n"),
        ("one.csv", 'complaint\nbig head\n\n"red, sore eye"\n\n'),
        ("two.tsv", "n\tText\n1\tbig head\n2\t\n3\tred, sore eye\n"),
        ("lines.jsonl", '{"query": "big head"}\n{"query": null}\n{"query": "red, sore eye"}\n'),
    ],
)
def test_every_row_of_queries_is_read(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode("utf-8-sig"))
    rows, texts = read_queries(tmp_path / name)
    assert texts.tolist() == ["big head", "", "red, sore eye"] and len(rows) == 3


@pytest.mark.parametrize("text", ['text\n"big\nhead"\neye\n', 'n,text\n1,"big\nhead"\n2,eye\n'])
def test_a_cell_of_two_lines_is_one_query(tmp_path, text):
    (tmp_path / "q.csv").write_text(text)
    assert read_queries(tmp_path / "q.csv")[1].tolist() == ["big\nhead", "eye"]


def test_the_command_keeps_rows_and_columns_and_writes_no_formula(model, hybridvec, tmp_path):
    model.save("m.hv")
    given = "id;said;change\n007;acid gas;-1.50\nNA;;=1+1\n9;=sum(a1);\n10;zzqqj;x\n"
    (tmp_path / "in.csv").write_text(given)
    assert "--column" in hybridvec("match m.hv in.csv -o out.csv")
    assert not hybridvec("match m.hv in.csv -o out.csv --column said")
    out = pd.read_csv("out.csv", dtype=str, keep_default_na=False)
    assert out.drop(columns="score").to_dict("list") == {
        "id": ["007", "NA", "9", "10"],
        "said": ["acid gas", "", "'=sum(a1)", "zzqqj"],
        "change": ["-1.50", "'=1+1", "", "x"],
        "rank": ["1"] * 4,
        "term": ["sour gas", "", "'=sum(a1)", ""],
        "match_id": ["G1", "", "G4", ""],
    }
    pd.read_csv("in.csv", sep=";", dtype=str).to_excel("in.xlsx", index=False)
    (tmp_path / "list.txt").write_text("acid gas\nbrent\n")
    assert not hybridvec("match m.hv in.xlsx -o out.csv --column 2 -k 2 --against list.txt")
    assert pd.read_csv("out.csv")["term"].fillna("").tolist() == ["acid gas", "brent", "", "", ""]

    (tmp_path / "mine.csv").write_text("mine")
    assert "in the way" in hybridvec("match m.hv list.txt -o mine.csv")
    assert "also an input" in hybridvec("match m.hv in.csv -o in.csv --force")
    assert (tmp_path / "in.csv").read_text() == given


@pytest.mark.parametrize("kind", ["model", "general"])
def test_an_added_term_is_everywhere_and_survives_saving(kind, request, tmp_path):
    before = request.getfixturevalue(kind)
    before.add("Reverse Repo (RRP)", "bank3 of bank4", "x5 y", "N1").save(tmp_path / "m.hv")
    after = hv.load(tmp_path / "m.hv")
    assert "reverse repo" not in before.vectors
    assert planted.nearest_group(after.vectors, "reverse repo") == "bank"
    assert {"reverse repo", "RRP", "x5 y"} <= set(after.own_words)
    assert "reverse repo" in after.lookup("the reverse repo of oil1").parts
    found = after.match(["revrese repo", "rrp"], 1)
    assert found[["term", "id"]].to_numpy().tolist() == [["reverse repo", "N1"]] * 2
    found = after.match(["bank4 of bank3", "manner4 of manner3"], 1, min_score=0)
    assert found["id"][0] == "N1" and found["score"][0] > 3 * found["score"][1]
    if kind == "model":  # in `general` it is the only entry, and scores just under min_score
        assert firsts(after, ["bank4 of bank3"]) == ["reverse repo"]
    assert np.array_equal(after.vectors.matrix[: len(before.vectors)], before.vectors.matrix)


def test_adding_a_known_word_changes_its_one_vector(model):
    once = model.add("manner3", "farm1 and farm2").add("contango", "the bank7")
    assert once.vectors.words == model.vectors.words
    assert planted.nearest_group(once.vectors, "manner3") == "farm"
    assert planted.nearest_group(model.vectors, "manner3") == "manner"
    glossary = once.add("Contango", "the bank7").field.glossary
    assert glossary["id"][glossary["word"] == "contango"].tolist() == ["G2", "G2"]


@pytest.mark.parametrize("entry", [("", "oil1"), ("repo", " "), (None, "oil1"), ("repo", "zzqqj")])
def test_an_entry_that_says_nothing_is_refused(model, entry):
    with pytest.raises(InputError):
        model.add(*entry)


def test_the_add_command_may_write_over_its_model(model, hybridvec):
    model.save("m.hv")
    assert ".hv" in hybridvec("add m.hv repo bank3 -o m.txt")
    assert not hybridvec("add m.hv repo bank3 -o m.hv --synonym buyback --id N1")
    assert hv.load("m.hv").match("buyback", 1)["id"].item() == "N1"
