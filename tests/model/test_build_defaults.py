"""What a build inherits, counts and lists under default settings."""

import os
from dataclasses import replace

import numpy as np
import pandas as pd
import planted
import pytest

import hybridvec_nb as hv
from hybridvec_nb.errors import InputError
from hybridvec_nb.fusion.result import TextMap
from hybridvec_nb.runtime.default_encoders import ENGLISH_ENCODER, STATIC_ENCODER
from hybridvec_nb.runtime.device_setting import get_device_setting
from hybridvec_nb.sources import encoders
from hybridvec_nb.study import load_study


def test_watched_words_report_their_corpus_counts():
    lines = [f"oil{index} c2 oil{index + 1} and 7" for index in range(12)] + ["farm1 zq farm2"]
    corpus = pd.concat([planted.texts()[:300], pd.Series(lines)])
    watched = planted.build(corpus, watch=["C2", "7", "zq", "absent"]).evidence["watched"]
    assert watched["uses"].tolist() == [12, 12, 1, 0]
    assert "oil" in watched["neighbours after"][0]


def test_rebuild_without_encoder_drops_maps_of_fine_tuned_encoder(tiny_encoder):
    first = planted.build(None, planted.GLOSSARY, encoder=tiny_encoder)
    tuned_weights = {"0.model.embeddings.LayerNorm.bias": np.ones(32, np.float16)}
    first = replace(first, field=replace(first.field, tuned=tuned_weights))
    rebuilt = planted.build(None, planted.GLOSSARY, vectors=first, encoder="")
    assert [text_map.encoder for text_map in rebuilt.maps.values() if text_map.encoder] == []
    assert planted.nearest_group(rebuilt.vectors, rebuilt.encode("oil1 oil2")) == "oil"


def test_saving_strips_absolute_encoder_path_of_version_2(tiny_encoder, tmp_path):
    model = planted.build(None, planted.GLOSSARY, encoder=tiny_encoder)
    _, sha256 = encoders.split(model.maps["spelling"].encoder)
    maps = {name: replace(m, encoder=f"{tiny_encoder}@{sha256}") for name, m in model.maps.items()}
    replace(model, maps=maps).save(tmp_path / "model.hv")
    assert os.fsencode(tiny_encoder) not in (tmp_path / "model.hv").read_bytes()
    expected = model.encode("oil1 oil2")
    np.testing.assert_array_equal(hv.load(tmp_path / "model.hv").encode("oil1 oil2"), expected)


@pytest.mark.parametrize(
    ("domain_encoder", "expected"), [("", ENGLISH_ENCODER), (STATIC_ENCODER, STATIC_ENCODER)]
)
def test_match_uses_static_encoder_only_if_chosen(domain_encoder, expected):
    provenance = {"settings": {"domain": {"encoder": domain_encoder}}}
    text_map = TextMap(encoders.pinned(STATIC_ENCODER), np.zeros(2), np.eye(2))
    model = hv.Model(hv.Vectors(["a", "b"], np.eye(2), provenance), maps={"spelling": text_map})
    assert model._matcher.encoder == encoders.pinned(expected)


def test_general_neighbours_prefer_common_words():
    words = ["cheap", "inexpensive", "thrifty", "cheapish", "tattily"]
    cosines = np.array([1, 0.8, 0.6, 0.9, 0.85])
    ranks = np.array([1, 2, 3, 60_000, 300_000])
    model = hv.Model(hv.Vectors(words, np.c_[cosines, np.sqrt(1 - cosines**2)], ranks=ranks))
    assert model.neighbours("cheap", 1)["word"].tolist() == ["inexpensive"]
    assert model.neighbours("cheap", 2)["word"].tolist() == ["tattily", "inexpensive"]
    assert model.neighbours("cheap", 1, everywhere=True)["word"].tolist() == ["cheapish"]


def test_study_device_applies_while_it_runs(tmp_path, monkeypatch):
    monkeypatch.delenv("HYBRIDVEC_DEVICE", raising=False)
    (tmp_path / "study.toml").write_text('device = "cpu"')
    with load_study(file=tmp_path / "study.toml").apply_runtime_settings():
        assert get_device_setting() == "cpu"
    assert get_device_setting() == "auto"
    with pytest.raises(InputError, match="device = 'gpu'"):
        load_study(device="gpu")
