"""Saving a model: privacy, small models, added terms, and use from threads and processes."""

import os
import pickle
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import planted
import pytest

import hybridvec_nb as hv
from hybridvec_nb import store
from hybridvec_nb.cli.adding import add
from hybridvec_nb.errors import InputError
from hybridvec_nb.fusion.result import TextMap
from hybridvec_nb.model import backoff, building, selection
from hybridvec_nb.workbook.results import Results

RELEASED_MODEL = Path(__file__).parents[1] / "released" / "0.2.0" / "model.hv"
PRIVATE_TEXTS = [
    "Ledger kv5581x has sour gas of oil1 and oil2 under pin tr0ub4.",
    "The oil3 of ledger kv5581x and the contango of bank1.",
    *(f"oil{i} mrsquill oil{i + 1} and farm{i} of manner{i}" for i in range(7)),
]
SECRETS = [b"kv5581x", b"tr0ub4", b"mrsquill", b"ledger", b"contango of bank1"]
SETTINGS = {"dim": 24, "finding": {"cut": 1.0}, "watch": ["kv5581x", "tr0ub4", "crude"]}
CORPUS = pd.concat([pd.Series(PRIVATE_TEXTS), planted.texts()[:150]], ignore_index=True)


@pytest.fixture(scope="module")
def model():
    return planted.build(CORPUS, planted.GLOSSARY, **SETTINGS)


def find_secrets(*paths):
    content = b"".join(path.read_bytes() for path in paths).lower()
    return [secret for secret in SECRETS if secret in content]


def load_shared_copy(path):
    """Open the model as a recipient does, without its private file."""
    copy = path.with_name("received.hv")
    copy.write_bytes(path.read_bytes())
    return hv.load(copy)


def assert_models_equal(actual, expected):
    assert actual.vectors.words == expected.vectors.words
    assert actual.vectors.provenance == expected.vectors.provenance
    np.testing.assert_array_equal(actual.vectors.matrix, expected.vectors.matrix)
    np.testing.assert_array_equal(actual.vectors.ranks, expected.vectors.ranks)
    for name in ("rows", "uses", "anchors", "weights", "names"):
        np.testing.assert_array_equal(getattr(actual.field, name), getattr(expected.field, name))
    assert actual.terms.to_json() == expected.terms.to_json()
    assert actual.summary == expected.summary
    for name, table in expected.evidence.items():
        assert actual.evidence[name].to_json() == table.to_json()


def test_saved_model_has_no_corpus_sentence_or_rare_word(model, tmp_path, heard):
    model.save(tmp_path / "all.hv", include_private=True)
    assert find_secrets(tmp_path / "all.hv") == SECRETS
    assert heard == [] and not (tmp_path / "all.hv.private").exists()

    model.save(tmp_path / "m.hv")
    assert "rare words" in heard[-1] and "m.hv.private" in heard[-1]
    assert find_secrets(tmp_path / "m.hv") == []
    content = (tmp_path / "m.hv").read_bytes()
    assert [text for text in model.terms["example"] if text.encode() in content] == []

    shared = load_shared_copy(tmp_path / "m.hv")
    assert set(shared.terms["example"]) == {""}
    assert shared.evidence["watched"]["word"].tolist() == ["crude"]
    public_words = ["bpd", "sour gas", "acid gas", "contango", *planted.pretrained().words]
    np.testing.assert_array_equal(shared.vectors[public_words], model.vectors[public_words])
    assert shared.match("acid gas", 1)["term"].item() == "sour gas"
    shared.save(tmp_path / "again.hv")
    assert not (tmp_path / "again.hv.private").exists()


def test_private_file_restores_the_whole_model_for_its_owner_only(model, tmp_path):
    extended = model.add("rig", "oil3 of oil4")  # a public row after the private ones
    (tmp_path / "link.hv").symlink_to("m.hv")
    extended.save(tmp_path / "link.hv")
    assert stat.S_IMODE((tmp_path / "m.hv.private").stat().st_mode) == 0o600
    for name in ("m.hv", "link.hv"):
        assert_models_equal(hv.load(tmp_path / name), extended)
    table = hv.Vectors.load(tmp_path / "m.hv")
    assert table.words == extended.vectors.words
    table.save(tmp_path / "table.hv")
    assert find_secrets(tmp_path / "table.hv") == []


def test_private_file_of_another_model_is_not_used(model, tmp_path, heard):
    model.save(tmp_path / "a.hv")
    model.add("rig", "oil3").save(tmp_path / "b.hv")
    (tmp_path / "a.hv.private").replace(tmp_path / "b.hv.private")
    assert "kv5581x" not in hv.load(tmp_path / "b.hv").vectors
    assert "belongs to another model" in heard[-1]


def test_private_path_with_a_users_file_is_not_replaced(model, tmp_path):
    (tmp_path / "m.hv.private").write_text("mine")
    with pytest.raises(InputError, match="m.hv.private"):
        model.save(tmp_path / "m.hv")
    assert os.listdir(tmp_path) == ["m.hv.private"]


@pytest.mark.parametrize("include_private", [False, True])
def test_tables_and_exports_have_rare_words_only_on_request(model, tmp_path, include_private):
    writers = {
        "table.txt": model.save,
        "vectors.hv": model.vectors.save,
        "export": model.export,
    }
    for name, write in writers.items():
        directory = tmp_path / name
        write(directory / name, include_private=include_private)
        secrets = find_secrets(*filter(Path.is_file, directory.rglob("*")))
        assert (b"kv5581x" in secrets) if include_private else (secrets == []), name


def test_runs_table_is_exported_without_rare_words(model, hybridvec, tmp_path, monkeypatch):
    published = {"mine": model.vectors.head(None), "mine-model": model}
    monkeypatch.setattr(Results, "published", lambda self: published)
    monkeypatch.setattr(Results, "read", lambda self, name: published[name])
    hybridvec("export mine -o all.txt --include-private")
    hybridvec("export mine -o table.txt")
    hybridvec("export mine -o static --format model2vec")
    assert b"kv5581x" in find_secrets(tmp_path / "all.txt")
    assert find_secrets(tmp_path / "table.txt", tmp_path / "static" / "tokenizer.json") == []


def test_released_model_loses_its_rare_word_when_saved_again(tmp_path):
    hv.load(RELEASED_MODEL).save(tmp_path / "m.hv")
    assert b"zq9917x" in RELEASED_MODEL.read_bytes()
    assert b"zq9917x" not in (tmp_path / "m.hv").read_bytes()
    assert {"x299", "rigs", "bpd"} <= set(load_shared_copy(tmp_path / "m.hv").vectors)


def test_general_word_count_is_inferred_where_it_is_not_recorded(model):
    unrecorded = replace(model, field=replace(model.field, general_word_count=None))
    assert selection.count_general_words(unrecorded) == len(planted.pretrained())


def test_model_trained_on_the_corpus_alone_has_no_rare_word(tmp_path):
    model = planted.build(CORPUS, vectors=None, **SETTINGS)
    assert "kv5581x" in model.vectors
    model.save(tmp_path / "m.hv")
    assert find_secrets(tmp_path / "m.hv") == []
    assert_models_equal(hv.load(tmp_path / "m.hv"), model)


def test_build_from_a_small_model_does_not_pass_on_its_rare_words(model, tmp_path):
    model.save(tmp_path / "small.hv", general_words=20)
    rebuilt = planted.build(None, planted.GLOSSARY, vectors=tmp_path / "small.hv", dim=24)
    rebuilt.save(tmp_path / "m.hv")
    assert find_secrets(tmp_path / "m.hv") == []
    assert rebuilt.vectors.similarity("bpd", "oil9") > rebuilt.vectors.similarity("bpd", "farm9")


def test_small_model_gives_the_full_models_results(model, tmp_path):
    model.save(tmp_path / "small.hv", general_words=5)
    small = hv.load(tmp_path / "small.hv")
    assert "x299" not in small.vectors and "manner20" not in small.vectors
    assert small.own_words == model.own_words
    assert store.load(tmp_path / "small.hv")["vectors"].compact_matrix.dtype == np.float16

    texts = ["the crude of bank7", "sour gas and farm20", "kv5581x"]
    np.testing.assert_allclose(small.encode(texts), model.encode(texts), atol=2e-3)
    np.testing.assert_allclose(small.define_all(texts), model.define_all(texts), atol=2e-3)
    np.testing.assert_allclose(*(m.lookup(texts[0]).vector for m in (small, model)), atol=2e-3)
    assert small.neighbours("crude", 3)["word"].equals(model.neighbours("crude", 3)["word"])
    assert small.match(texts[1], 1)["term"].equals(model.match(texts[1], 1)["term"])
    assert small.synonyms(5)["candidate"].equals(model.synonyms(5)["candidate"])
    extended = small.add("rig", "oil3 of oil4")
    np.testing.assert_allclose(
        extended.vectors["rig"], model.define("rig", "oil3 of oil4"), atol=2e-3
    )
    assert extended.vectors.ranks[-1] > small.vectors.ranks.max()
    extended.export(tmp_path / "export")
    assert '" rig"' in (tmp_path / "export" / "tokenizer.json").read_text()


def test_small_general_model_keeps_added_terms(tmp_path):
    general = hv.Model(planted.pretrained()).add("rig", "x250 of oil4")
    general.save(tmp_path / "m.hv", general_words=3)
    assert hv.load(tmp_path / "m.hv").vectors.words == ["the", "of", "and", "oil4", "x250", "rig"]


@pytest.mark.parametrize("count", [0, -1, 0.5, True])
def test_invalid_general_words_is_refused(tmp_path, count):
    with pytest.raises(InputError, match="general_words"):
        hv.Model(planted.pretrained()).save(tmp_path / "m.hv", general_words=count)


def test_file_takes_two_bytes_for_each_value_and_little_else(tmp_path):
    words = [f"w{row}" for row in range(20_000)]
    matrix = np.random.default_rng(0).normal(size=(len(words), 10)).astype(np.float16)
    hv.Model(hv.Vectors(words, matrix)).add("rig", "w1 w2").save(tmp_path / "m.hv")
    overhead = (tmp_path / "m.hv").stat().st_size - matrix.nbytes - len(" ".join(words))
    assert overhead < 2 * len(words)


def test_loaded_model_works_without_converting_its_table(model, tmp_path, monkeypatch):
    model.save(tmp_path / "m.hv", general_words=1000)
    monkeypatch.setattr(hv.Vectors, "matrix", property(lambda _: pytest.fail("converted")))
    loaded = hv.load(tmp_path / "m.hv").add("rig", "oil3 of oil4")
    assert loaded.encode(["sour gas of oil1", "contangoo", "kv5581x"]).any(axis=1).all()


@pytest.mark.parametrize("entry", [("rig", "oil3"), ("contango", "another sense of bank5")])
def test_added_terms_are_not_erased_without_overwrite(model, tmp_path, entry):
    path = tmp_path / "m.hv"
    model.add(*entry).save(path)
    content = path.read_bytes()
    for save in (model.save, model.add("swap", "bank3").save, model.vectors.save):
        with pytest.raises(InputError, match=f"erase.*'{entry[0]}'.*overwrite=True"):
            save(path)
    assert path.read_bytes() == content
    hv.load(path).add("swap", "bank3").save(path)
    model.save(path, overwrite=True)
    assert "swap" not in hv.load(path).vectors


def test_build_refuses_to_erase_added_terms_before_it_starts(hybridvec, tmp_path, monkeypatch):
    planted.pretrained().save("start.hv")
    (tmp_path / "study.toml").write_text('[domain]\nlanguage = "xx"\nencoder = ""\ndim = 24')
    (tmp_path / "g.csv").write_text("term,definition\nswap,bank1 bank2\nrig,oil3\n")
    hv.Model(planted.pretrained()).add("rig", "oil3").add("silo", "farm3").save("m.hv")
    monkeypatch.setattr(building, "build_from", lambda *_: pytest.fail("the build started"))
    message = hybridvec("build -o m.hv --vectors start.hv --dictionary g.csv")
    assert "'silo'" in message and "--force" in message and "'rig'" not in message


def test_commands_write_small_models(hybridvec, tmp_path):
    planted.pretrained().save("start.hv")
    (tmp_path / "study.toml").write_text('[domain]\nlanguage = "xx"\nencoder = ""')
    hybridvec("build -o small.hv --vectors start.hv --general-words 30")
    hybridvec("export small.hv -o smaller.hv --general-words 7")
    assert [len(hv.load(name).vectors) for name in ("small.hv", "smaller.hv")] == [30, 7]


def test_simultaneous_add_commands_keep_every_term(model, tmp_path, monkeypatch):
    def add_slowly(*arguments):
        time.sleep(0.1)  # so that every unlocked command would have loaded the old model
        return original_add(*arguments)

    original_add, path, terms = hv.Model.add, tmp_path / "m.hv", ["rig", "swap", "silo"]
    monkeypatch.setattr(hv.Model, "add", add_slowly)
    model.save(path)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda term: add(path, term, "oil3 of bank1", path), terms))
    result = hv.load(path)
    assert sorted(result.vectors.provenance["added"]) == sorted(terms)
    assert "kv5581x" in result.vectors and find_secrets(path) == []


def test_adding_a_term_leaves_a_general_models_other_results(tmp_path, monkeypatch):
    monkeypatch.setattr(hv.Model, "_read", lambda self, view, texts: np.eye(len(texts), 24))
    spelling = TextMap("an encoder", np.zeros(2), np.zeros((2, 24)))
    general = hv.Model(planted.pretrained(), maps={"spelling": spelling})
    general.add("rig", "oil3").save(tmp_path / "m.hv")
    text = "farm1 bank2"
    np.testing.assert_array_equal(hv.load(tmp_path / "m.hv").encode(text), general.encode(text))

    stored = store.load(tmp_path / "m.hv") | {"model_version": 2}
    del stored["field"]["is_adapted"], stored["field"]["general_word_count"]
    store.save(stored, tmp_path / "old.hv")
    np.testing.assert_array_equal(hv.load(tmp_path / "old.hv").encode(text), general.encode(text))


def test_used_model_can_be_pickled(model, tmp_path):
    model.save(tmp_path / "m.hv")
    loaded = hv.load(tmp_path / "m.hv")
    unused_size = len(pickle.dumps(loaded))
    texts = ["sour gas of oil1", "contangoo"]
    expected = loaded.encode(texts), loaded.match(texts), loaded.lookup(texts[1]).parts
    restored = pickle.loads(content := pickle.dumps(loaded))
    assert len(content) < 1.1 * unused_size
    np.testing.assert_array_equal(restored.encode(texts), expected[0])
    pd.testing.assert_frame_equal(restored.match(texts), expected[1])
    assert restored.lookup(texts[1]).parts == expected[2]
    restored.vectors.save(tmp_path / "table.txt")
    assert find_secrets(tmp_path / "table.txt") == []


def test_threads_build_the_ngram_index_once(monkeypatch):
    def build_slowly(words):
        indexes.append(index_class(words))
        time.sleep(0.05)
        return indexes[-1]

    index_class, indexes = backoff.NgramIndex, []
    monkeypatch.setattr(backoff, "NgramIndex", build_slowly)
    general = hv.Model(planted.pretrained())
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(general.lookup, ["crudq", "mannr1", "baank2", "faarm3"]))
    assert len(indexes) == 1


TEXT_METHODS = {
    "encode": lambda model, texts: model.encode(texts),
    "match": lambda model, texts: model.match(texts)["query"],
    "neighbours": lambda model, texts: model.neighbours(texts)["word"],
    "lookup_all": lambda model, texts: list(model.lookup_all(texts)),
    "with_backoff": lambda model, texts: model.with_backoff(texts).words,
    "through_encode": lambda model, texts: model.through_encode(texts).words,
    "define_all": lambda model, texts: model.define_all(texts),
    "define": lambda model, texts: model.define("rig", texts),
    "add": lambda model, texts: model.add("rig", "oil3", texts).field.names,
    "embed": lambda model, texts: model.vectors.embed(texts),
    "subset": lambda model, texts: model.vectors.subset(texts).words,
}


@pytest.mark.parametrize("name", TEXT_METHODS)
def test_dataframe_stands_for_its_only_column(model, name):
    call, texts = TEXT_METHODS[name], ["oil1", "farm2 bank3"]
    frame = pd.DataFrame({"crude": texts})
    np.testing.assert_array_equal(call(model, frame), call(model, texts))
    with pytest.raises(InputError, match="column"):
        call(model, frame.assign(id=[1, 2]))
