"""Each encoder backend against the library that wrote the encoder's files."""

import json
import os
import subprocess
import sys

import numpy as np
import planted
import pytest

from hybridvec_nb.core.linalg import unit_rows
from hybridvec_nb.model import encoding, tuning
from hybridvec_nb.neural import encoder as encoder_module
from hybridvec_nb.neural.torch_encoder import load_sentence_transformer
from hybridvec_nb.sources import encoders

TEXTS = ["t1w2x t3w4x", "", "  T5w1x, t2w2x: t9  ", "t7 日本 t8", "t1 " * 200, "t2w3x t4w5x"]


def encode_with_library(directory, texts=TEXTS):
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(str(directory), device="cpu")
    if hasattr(model[0], "auto_model"):
        model.max_seq_length = 64
    return unit_rows(model.encode(texts))


def assert_matches_library(directory, expected_backend, texts=TEXTS):
    name = encoders.pinned(str(directory))
    backend = type(encoding.load(name)).__name__
    if expected_backend == "OnnxEncoder":
        pytest.importorskip("onnxruntime")
    assert backend == expected_backend
    tolerance = 0.02 if backend == "TorchEncoder" else 1e-3  # PyTorch may use bfloat16
    expected = encode_with_library(directory, texts)
    np.testing.assert_allclose(encoding.read(texts, name), expected, atol=tolerance)


def save_with_pooling(tiny_encoder, directory, pooling_mode, **options):
    model = load_sentence_transformer(encoders.folder(tiny_encoder))
    pooling = type(model[1])(32, pooling_mode=pooling_mode)
    type(model)(modules=[model[0], pooling], **options).save(str(directory))
    return directory


def load_tokenizer(tiny_encoder):
    from tokenizers import Tokenizer

    return Tokenizer.from_file(f"{tiny_encoder}/tokenizer.json")


def test_bare_bert_is_mean_pooled(tiny_encoder):
    assert_matches_library(tiny_encoder, "OnnxEncoder")


@pytest.mark.parametrize(
    ("pooling_mode", "backend"),
    [("cls", "OnnxEncoder"), ("mean", "OnnxEncoder"), ("max", "TorchEncoder")],
)
def test_configured_pooling_is_used(tiny_encoder, tmp_path, pooling_mode, backend):
    assert_matches_library(save_with_pooling(tiny_encoder, tmp_path, pooling_mode), backend)


def test_pooling_flags_of_older_releases_are_read(tiny_encoder, tmp_path):
    save_with_pooling(tiny_encoder, tmp_path, "mean")
    flags = {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}
    config = {"word_embedding_dimension": 32} | flags
    (tmp_path / "1_Pooling" / "config.json").write_text(json.dumps(config))
    assert_matches_library(tmp_path, "OnnxEncoder")


def test_default_prompt_is_applied(tiny_encoder, tmp_path):
    prompt = {"prompts": {"query": "t30 t31 t32: "}, "default_prompt_name": "query"}
    save_with_pooling(tiny_encoder, tmp_path, "mean", **prompt)
    assert_matches_library(tmp_path, "TorchEncoder")
    assert not np.allclose(encode_with_library(tmp_path), encode_with_library(tiny_encoder), 0, 0.1)


def test_encoder_without_revision_is_mean_pooled(tiny_encoder, tmp_path):
    save_with_pooling(tiny_encoder, tmp_path, "cls")
    expected = encode_with_library(tiny_encoder)
    np.testing.assert_allclose(encoding.read(TEXTS, str(tmp_path)), expected, atol=0.02)


def test_static_sentence_transformer(tiny_encoder, tmp_path):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding

    module = StaticEmbedding(load_tokenizer(tiny_encoder), embedding_dim=8)
    SentenceTransformer(modules=[module], device="cpu").save(str(tmp_path))
    known_texts = [text for text in TEXTS if text.isascii()]  # model2vec drops unknown tokens
    assert_matches_library(tmp_path, "StaticEncoder", known_texts)


def test_model2vec_with_token_weights_and_mapping(tiny_encoder, tmp_path):
    from model2vec import StaticModel

    tokenizer, random = load_tokenizer(tiny_encoder), np.random.default_rng(0)
    token_count = tokenizer.get_vocab_size()
    model = StaticModel(
        random.normal(size=(20, 8)).astype(np.float32),
        tokenizer,
        weights=random.random(token_count),
        token_mapping=random.integers(20, size=token_count),
    )
    model.save_pretrained(tmp_path)
    embeddings = encoding.read(TEXTS, encoders.pinned(str(tmp_path)))
    np.testing.assert_allclose(embeddings, unit_rows(model.encode(TEXTS)), atol=1e-3)


def test_tuned_weights_replace_pretrained_ones(tiny_encoder, tmp_path):
    model = load_sentence_transformer(encoders.folder(tiny_encoder))
    random, tuned = np.random.default_rng(0), {}
    for name, parameter in model.named_parameters():
        if ".layer." in name:
            tuned[name] = random.normal(0, 0.3, parameter.shape).astype(np.float16)
            parameter.detach().numpy()[:] = tuned[name]
    embeddings = encoding.read(TEXTS, encoders.pinned(tiny_encoder), tuned)
    np.testing.assert_allclose(embeddings, unit_rows(model.encode(TEXTS)), atol=0.02)
    pretrained = tuning.interpolate_weights(encoders.pinned(tiny_encoder), tuned, 0)
    embeddings = encoding.read(TEXTS, encoders.pinned(tiny_encoder), pretrained)
    np.testing.assert_allclose(embeddings, encode_with_library(tiny_encoder), atol=0.02)


def test_embedding_does_not_depend_on_batch(tiny_encoder):
    name = encoders.pinned(tiny_encoder)
    alone = np.vstack([encoding.read([text], name) for text in TEXTS])
    np.testing.assert_allclose(encoding.read(TEXTS, name), alone, atol=1e-3)


class CountingEncoder:
    chunk_size = 3

    def __init__(self, max_texts):
        self.max_texts, self.texts = max_texts, []

    def embed(self, texts):
        self.texts += filter(None, texts)
        if len(self.texts) > self.max_texts:
            raise KeyboardInterrupt
        return np.array([[len(text), 1] for text in texts], np.float32)


def test_interrupted_encoding_resumes_from_checkpoint(tmp_path, monkeypatch):
    monkeypatch.setattr(encoder_module, "CHECKPOINT_SECONDS", 0)
    lengths = np.random.default_rng(0).permutation(10) + 1
    texts = ["x" * length for length in lengths]
    with pytest.raises(KeyboardInterrupt):
        encoder_module.encode(CountingEncoder(7), texts, tmp_path)
    resumed = CountingEncoder(10)
    embeddings = encoder_module.encode(resumed, texts, tmp_path)
    assert len(resumed.texts) == 4
    np.testing.assert_allclose(embeddings, unit_rows(np.c_[lengths, np.ones(10)]), atol=1e-3)


def test_build_and_inference_use_no_torch_or_telemetry(tiny_encoder, tmp_path):
    pytest.importorskip("onnxruntime")
    planted.pretrained().save(tmp_path / "vectors.hv")
    planted.GLOSSARY.to_csv(tmp_path / "glossary.csv", index=False)
    program = f"""
import sys
import hybridvec_nb as hv

settings = {planted.PLAIN | {"encoder": tiny_encoder}}
hv.build(None, "glossary.csv", vectors="vectors.hv", **settings).save("model.hv")
model = hv.load("model.hv")
model.neighbours("crude")
model.encode(["new oil1 words"])
model.match(["oil1 of oil2"])
print(model.lookup("oil1 oil2").encoder, "torch" in sys.modules)
"""
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    del environment["ORT_DISABLE_TELEMETRY"]  # the program must set it by itself
    output = subprocess.check_output(
        [sys.executable, "-c", program], cwd=tmp_path, env=environment, text=True
    )
    assert not list(tmp_path.rglob(".onnxruntime"))  # where it would keep its device id
    assert output.split() == ["True", "False"]
