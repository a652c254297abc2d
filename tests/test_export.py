"""The exported folder in model2vec and sentence-transformers, and `encode` with no encoder."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from model2vec import StaticModel
from planted import GLOSSARY, build, texts
from safetensors import SafetensorError

from hybridvec_nb import Vectors
from hybridvec_nb.core.linalg import unit_rows
from hybridvec_nb.core.text import BOUNDARY
from hybridvec_nb.errors import InputError
from hybridvec_nb.model import static, static_export
from hybridvec_nb.model.model import Model

TERMS = ["c++", ".net", "o'brien's sign", "type 2 gas", "gas-oil ratio", "café crème", "THE"]
SENTENCES = [
    "The SOUR-gas of oil1, and (contango)!",
    "c++ and .NET; O’Brien’s sign",
    "café  crème\tof type 2 gas",
    "oil1s 日本語 farm2's",
    "farm1 " * 600 + "bank1 " * 900,  # past model2vec's default limit
    "oil3",
    "",
]


@pytest.fixture(scope="module")
def model():
    more = pd.DataFrame({"term": TERMS, "definition": [f"oil{i} farm{i}" for i in range(7)]})
    return build(texts(), pd.concat([GLOSSARY, more]).fillna(""))


@pytest.fixture(scope="module")
def folder(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "mine"
    model.export(path)
    return path


def plain(*words):
    return Model(Vectors(words, np.eye(len(words))))


def tokens(folder, text):
    loaded = StaticModel.from_pretrained(folder)
    return [loaded.tokens[at].strip() for at in loaded.tokenize([text])[0] if at]


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("library", ["model2vec", "sentence-transformers"])
def test_both_libraries_compute_what_encode_does(model, folder, library):
    if library == "model2vec":
        loaded = StaticModel.from_pretrained(folder)
    else:
        from sentence_transformers import SentenceTransformer

        loaded = SentenceTransformer(str(folder), device="cpu")
    expected = model.without_encoders().encode(SENTENCES)
    np.testing.assert_allclose(loaded.encode(SENTENCES), expected, atol=1e-4)
    assert expected[:-1].any(axis=1).all()
    terms = ["sour gas", *TERMS[:-1]]
    found = loaded.encode([f"({term.title()})," for term in terms])
    np.testing.assert_allclose(found, model.vectors.unit()[terms], atol=1e-5)


def test_a_phrase_is_one_token_but_not_across_punctuation(folder):
    assert tokens(folder, "the Sour_Gas of gas oil ratio") == [
        "the",
        "sour gas",
        "of",
        "gas oil ratio",
    ]
    assert "sour gas" not in tokens(folder, "sour, gas")
    assert ". net" not in tokens(folder, "oil1. Net oil2")


def test_the_shortcut_for_ascii_normalises_as_the_export_does():
    random = np.random.default_rng(0)
    pieces = [*map(chr, range(128)), *["'s", "'re", "n't", " ", "ab", "1"] * 15]
    for _ in range(3000):
        text = "".join(pieces[at] for at in random.integers(len(pieces), size=random.integers(9)))
        assert static.normalised(text) == static.NORMALIZER.normalize_str(text), repr(text)


def test_the_shortcut_past_the_tokenizer_finds_the_same_tokens():
    random = np.random.default_rng(0)

    def text(words):
        return " ".join(
            "".join(random.choice([*"aab."], random.integers(1, 6))) for _ in range(words)
        )

    words = list(dict.fromkeys(text(random.integers(1, 4)) for _ in range(300)))
    made = static.Static(Vectors(words, np.ones((len(words), 2))), range(len(words)))
    keys = [static.normalised(text(random.integers(12))) for _ in range(2000)]
    expected = [token for key in keys for token in (*made.tokenizer.encode(key).ids, BOUNDARY)]
    assert [*filter(None, made.tokens(keys))] == [*filter(None, expected)]


def test_a_text_is_the_weighted_sum_of_its_words():
    found = plain("the", "cat", "s", "cat.").encode("The cat's cat.")
    np.testing.assert_allclose(found, unit_rows(np.log([1.1, 1.2**2, 1, 1])), atol=1e-6)


def test_numbers_that_the_table_confuses_are_told_apart():
    random = np.random.default_rng(0)
    rows = unit_rows(random.normal(size=300) + 0.2 * random.normal(size=(4, 300)))
    found = Model(Vectors(["12", "1.5", "b12", "b6"], rows)).encode(["12", "1.5", "b12", "b6"])
    assert rows[0] @ rows[1] > 0.9 and found[0] @ found[1] < 0.5 and found[0] @ rows[0] > 0.4
    np.testing.assert_allclose(found[2:], rows[2:], atol=1e-6)


def test_where_encode_and_the_export_differ(tmp_path, heard):
    model = plain("who", "WHO", "hot", "dog", "hot dog", "turbine", "turb")
    model.export(tmp_path)
    assert "1 acronym as ordinary words, such as WHO" in heard[-1]
    asked = ["WHO", "hot dog", "turbinne"]
    assert model.encode(asked).argmax(axis=1).tolist() == [1, 4, 5]
    np.testing.assert_array_equal(model.encode(asked)[2], model.lookup("turbinne").vector)
    assert [tokens(tmp_path, text) for text in asked] == [["who"], ["hot", "dog"], ["turb"]]


def test_encode_takes_any_cell_in_any_batch(heard):
    cells = ["cat dog"] * 9000 + ["cats", "dog \ud800", 7, pd.NA, "?!"]
    rows = plain("cat", "dog", "7").encode(pd.Series(cells))
    np.testing.assert_allclose(rows[9000:], np.eye(5, 3), atol=1e-6)
    assert "2 of 9,005 texts are empty or unknown" in heard[-1]


def test_a_small_export_keeps_the_field_and_the_same_rows(model, folder, tmp_path):
    model.export(tmp_path, general_words=100)
    small, full = map(StaticModel.from_pretrained, (tmp_path, folder))
    assert " manner0" in small.tokens and " x299" in set(full.tokens) - set(small.tokens)
    np.testing.assert_allclose(small.encode(SENTENCES), full.encode(SENTENCES), atol=1e-6)


@pytest.mark.parametrize("count", [0, -1, 0.5, "many"])
def test_an_export_of_no_words_is_refused(tmp_path, count):
    with pytest.raises(InputError, match="general.words"):
        plain("cat").export(tmp_path / "out", count)
    assert not (tmp_path / "out").exists()


def test_a_failed_export_leaves_the_earlier_one(model, tmp_path, monkeypatch):
    def full_disk(tensors, path):
        path.write_text("half")
        raise SafetensorError("No space left on device")

    plain("cat").export(tmp_path)
    before = contents(tmp_path)
    monkeypatch.setattr(static_export, "save_file", full_disk)
    with pytest.raises(InputError, match="No space left"):
        model.export(tmp_path)
    assert contents(tmp_path) == before


def test_the_command_replaces_only_its_own_files(model, hybridvec, tmp_path):
    model.save("mine.hv")
    command, out = "export mine.hv -o out --format model2vec", tmp_path / "out"
    assert hybridvec(command) == hybridvec(f"{command} --general-words 5") == ""
    assert tokens(out, "sour gas x299")[0] == "sour gas" and "x299" not in tokens(out, "x299")
    for name in ("config.json", "README.md"):
        (out / name).write_text("mine")
    before = contents(out)
    assert "config.json is in the way" in hybridvec(command) and contents(out) == before
    assert hybridvec(f"{command} --force") == "" and (out / "README.md").read_text() == "mine"


def test_the_command_with_other_inputs_and_outputs(model, hybridvec, tmp_path):
    replace(model, field=None).save("mine.hv")
    model.vectors.save("table.hv")
    assert hybridvec("export table.hv -o out --format model2vec") == ""
    assert tokens(tmp_path / "out", "oil1 crude") == ["oil1", "crude"]
    assert hybridvec("export mine.hv -o mine.npz") == ""
    assert Vectors.load("mine.npz").words == model.vectors.words
    assert "Add --format model2vec" in hybridvec("export mine.hv -o folder")
    assert "also an input" in hybridvec("export mine.hv -o mine.hv --force")
    assert "not a writable folder" in hybridvec("export mine.hv -o mine.hv --format model2vec")
    assert "absent.hv" in hybridvec("export absent.hv -o new --format model2vec")
