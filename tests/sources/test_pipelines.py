"""Checks that precede the download of a spaCy pipeline."""

import pytest

from hybridvec_nb.errors import Unavailable
from hybridvec_nb.model.terms import resources
from hybridvec_nb.sources import fetch, pipelines
from hybridvec_nb.sources.catalogue import pipeline_for


@pytest.fixture
def events(heard, monkeypatch, tmp_path):
    """Log messages and downloads, in order. No optional package is installed."""

    def record_download(name):
        heard.append(f"download {name}")
        return tmp_path

    monkeypatch.setattr(fetch, "present", lambda name: None)
    monkeypatch.setattr(fetch, "path", record_download)
    monkeypatch.setattr(pipelines, "find_spec", lambda module: None)
    return heard


@pytest.mark.parametrize(
    ("language", "packages"),
    [("ru", "pymorphy3"), ("ja", "sudachipy sudachidict-core"), ("zh", "spacy-pkuseg")],
)
def test_missing_package_is_named_before_download(events, language, packages):
    with pytest.raises(Unavailable, match=f"`pip install {packages}`"):
        resources(language)
    assert events == []


def test_vectors_need_no_package(events, monkeypatch, tmp_path):
    pipelines.fetch_pipeline("ru_core_news_lg", vectors_only=True)
    (tmp_path / "own.vec").touch()
    monkeypatch.setattr(fetch, "present", lambda name: tmp_path / "own.vec")
    pipelines.fetch_pipeline("ru_core_news_lg")
    assert events == ["download ru_core_news_lg"] * 2


@pytest.mark.parametrize(
    ("languages", "licence"), [("it el", "forbids commercial use"), ("es ca pl fr", "GPL")]
)
def test_restrictive_licence_is_reported_before_download(events, languages, licence):
    for name in map(pipeline_for, languages.split()):
        events.clear()
        pipelines.fetch_pipeline(name)
        assert licence in events[0]
        assert events[1:] == [f"download {name}"]


def test_permissive_licence_is_not_reported(events):
    pipelines.fetch_pipeline("de_core_news_lg")
    assert events == ["download de_core_news_lg"]
