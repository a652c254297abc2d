"""Files that each release wrote, with what it computed from them in `expected.json`."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import hybridvec_nb as hv
from hybridvec_nb import sources
from hybridvec_nb.study import load_study

RELEASED = Path(__file__).parent / "released" / "0.1.0"
EXPECTED = json.loads((RELEASED / "expected.json").read_text())


def test_vectors():
    np.testing.assert_array_equal(hv.Vectors.load(RELEASED / "vectors.hv")["cat"], EXPECTED["cat"])


def test_a_graph():
    graph = sources.read_edges(RELEASED / "graph.hv")
    assert graph.to_frame().to_numpy().tolist() == [["sea", "ocean", 3], ["sea", "lake", 1.5]]


def check_model(model):
    plain = model.without_encoders()
    np.testing.assert_allclose(model.vectors["kitten"], EXPECTED["kitten"], atol=1e-6)
    defined = plain.define("ferry", "the sea boat")
    np.testing.assert_allclose(defined, EXPECTED["defined"], atol=1e-5)
    np.testing.assert_allclose(plain.lookup("geese").vector, EXPECTED["geese"], atol=1e-5)


def test_a_model_opens_whole_and_can_be_saved_again(tmp_path):
    model = hv.load(RELEASED / "model.hv")
    check_model(model)
    model.save(tmp_path / "again.hv")
    check_model(hv.load(tmp_path / "again.hv"))
    assert hv.load(tmp_path / "again.hv").maps.keys() == model.maps.keys()


def test_a_runs_results_export(hybridvec, tmp_path):
    shutil.copytree(RELEASED / "run", tmp_path / "old")
    hybridvec("export hybrid-model -o model.hv --out old")
    check_model(hv.load(tmp_path / "model.hv"))
    hybridvec("export hybrid -o table.txt --out old")
    table = hv.Vectors.load(tmp_path / "table.txt")
    assert table["kitten"] == pytest.approx(EXPECTED["kitten"], abs=1e-5)


def test_a_study_file_with_every_setting(heard):
    study = load_study(None, RELEASED / "study.toml")
    assert (study.profile, study.domain.window, study.network.q) == ("quick", 20, 2)
    assert any("contexts" in note for note in heard)


DOMAIN_MODEL = RELEASED.with_name("0.2.0") / "model.hv"


def check_domain_model(model):
    expected = json.loads(DOMAIN_MODEL.with_name("expected.json").read_text())
    assert (len(model.vectors), len(model.own_words)) == (expected["words"], expected["own_words"])
    assert model.vectors.provenance["added"] == expected["added"]
    for word, vector in expected["vectors"].items():
        np.testing.assert_allclose(model.vectors[word], vector, atol=1e-6)
    np.testing.assert_allclose(model.encode("sour gas and oil1"), expected["encoded"], atol=1e-5)
    np.testing.assert_allclose(model.define("x", "farm1 and farm2"), expected["defined"], atol=1e-5)
    np.testing.assert_allclose(model.lookup("contangoo").vector, expected["lookup"], atol=1e-5)
    assert model.neighbours("crude", 5)["word"].tolist() == expected["neighbours"]
    assert model.match("rigs", k=1)[["term", "id"]].iloc[0].tolist() == expected["match"]
    assert model.terms.set_index("term")["example"].to_dict() == expected["examples"]
    assert model.field.glossary["word"].tolist() == expected["glossary"]
    assert {name: len(table) for name, table in model.evidence.items()} == expected["evidence_rows"]
    assert model.summary == expected["summary"]


def test_version_2_domain_model_opens_whole_and_can_be_saved_again(tmp_path):
    model = hv.load(DOMAIN_MODEL)
    check_domain_model(model)
    model.save(tmp_path / "again.hv")
    check_domain_model(hv.load(tmp_path / "again.hv"))
