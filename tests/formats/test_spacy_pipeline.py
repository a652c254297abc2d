"""The reduced pipeline and the child process, against spaCy's own `load`."""

import json
import subprocess
import sys

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example

from hybridvec_nb.errors import Unavailable
from hybridvec_nb.formats import spacy_pipeline, spacy_vectors
from hybridvec_nb.formats.spacy_process import call_without_torch

# "agent" is one of spaCy's reserved symbols, whose key is no hash.
WORDS = ["Die", "Häuser", "brannten", "agent"]
SENTENCES = [WORDS, ["unbekannte", "Häuser"]]


@pytest.fixture(scope="module")
def pipeline_directory(tmp_path_factory):
    """A trained pipeline with the components of the German one, and static vectors."""
    spacy.util.fix_random_seed(0)
    pipeline = spacy.blank("de")
    for word, vector in zip(WORDS, np.eye(4, dtype="f"), strict=True):
        pipeline.vocab.set_vector(word, vector)
    tok2vec = {"@architectures": "spacy.HashEmbedCNN.v2", "pretrained_vectors": True}
    tok2vec |= {"width": 16, "depth": 1, "embed_size": 50, "window_size": 1}
    tok2vec |= {"maxout_pieces": 2, "subword_features": False}
    model = {"@architectures": "spacy.Tagger.v2", "tok2vec": tok2vec}
    pipeline.add_pipe("morphologizer", config={"model": model})
    pipeline.add_pipe("trainable_lemmatizer", config={"model": model, "min_tree_freq": 1})
    annotations = {"pos": ["DET", "NOUN", "VERB", "NOUN"], "morphs": ["", "", "VerbForm=Part", ""]}
    annotations["lemmas"] = ["der", "Haus", "brennen", "agent"]
    examples = [Example.from_dict(Doc(pipeline.vocab, WORDS), annotations)]
    optimizer = pipeline.initialize(lambda: examples)
    optimizer.learn_rate = 0.05
    for _ in range(20):
        pipeline.update(examples, sgd=optimizer)
    directory = tmp_path_factory.mktemp("pipeline")
    pipeline.to_disk(directory)
    return directory


def test_tags_match_full_pipeline(pipeline_directory):
    pipeline = spacy.load(pipeline_directory)
    expected = [token.pos_ for words in SENTENCES for token in pipeline(Doc(pipeline.vocab, words))]
    pos_tags, lemmas = spacy_pipeline.tag_sentences(SENTENCES, str(pipeline_directory))
    assert pos_tags[:4] == ["DET", "NOUN", "PARTICIPLE", "NOUN"]
    assert [tag.replace("PARTICIPLE", "VERB") for tag in pos_tags] == expected
    assert lemmas["Häuser"] == "Haus"


def test_caller_imports_neither_spacy_nor_torch(pipeline_directory):
    program = f"""
import json, sys
from hybridvec_nb.formats.spacy_pipeline import tag_sentences
from hybridvec_nb.formats.spacy_process import call_without_torch
tags = call_without_torch(tag_sentences, {SENTENCES!a}, sys.argv[1])
print(json.dumps([tags, [name for name in ("spacy", "torch") if name in sys.modules]]))
"""
    output = subprocess.check_output([sys.executable, "-c", program, pipeline_directory])
    tags, imported = json.loads(output)
    assert imported == []
    assert tuple(tags) == spacy_pipeline.tag_sentences(SENTENCES, str(pipeline_directory))


def test_read_keys_includes_reserved_symbols(pipeline_directory):
    assert list(spacy_vectors.read_keys(pipeline_directory)) == WORDS


def test_failed_child_raises_error_in_caller(monkeypatch):
    monkeypatch.delitem(sys.modules, "spacy")
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: subprocess.CompletedProcess([], 1))
    with pytest.raises(ValueError, match="invalid literal"):
        call_without_torch(int, "x")


def test_missing_dependency_raises_unavailable(monkeypatch):
    def raise_import_error(name, exclude):
        raise ImportError("Install them with: pip install pymorphy3")

    monkeypatch.setattr(spacy, "load", raise_import_error)
    with pytest.raises(Unavailable, match="ru_core_news_sm.*pymorphy3"):
        spacy_pipeline.load_pipeline("ru_core_news_sm", [])
