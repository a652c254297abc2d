"""Texts to embeddings, by the cheapest backend that computes what an encoder's files declare."""

import time
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

import numpy as np

from hybridvec_nb import store
from hybridvec_nb.core.linalg import row_batches, unit_rows
from hybridvec_nb.neural.bert_weights import read_bert_weights, strip_wrapper_prefix
from hybridvec_nb.neural.encoder_config import EncoderConfig
from hybridvec_nb.progress import progress

CHECKPOINT_SECONDS = 30
_PASSAGE_WORDS = 40


class Encoder(Protocol):
    chunk_size: int  # texts for one call of `embed`

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """A float32 row of any length for each text."""


def load_encoder(
    directory: Path,
    tuned_weights: Mapping[str, np.ndarray],
    mean_pooled: bool = False,
    use_gpu: bool = False,
) -> Encoder:
    """Load the encoder in `directory`. PyTorch is imported only if no other backend can run it.

    `tuned_weights` replace the pretrained parameters of the same names. `mean_pooled` overrides a
    transformer's own pooling. `use_gpu` runs a transformer on PyTorch's selected device.
    """
    config = EncoderConfig.from_directory(directory)
    if config.is_plain_static:
        from hybridvec_nb.neural.static_encoder import StaticEncoder

        return StaticEncoder(config)
    if config.is_plain_bert and not use_gpu and find_spec("onnxruntime"):
        from hybridvec_nb.neural.onnx_encoder import OnnxEncoder

        return OnnxEncoder(config, "mean" if mean_pooled else config.pooling_mode, tuned_weights)
    from hybridvec_nb.neural.torch_encoder import TorchEncoder

    return TorchEncoder(directory, mean_pooled, tuned_weights)


def read_pretrained_weights(directory: Path, names: Sequence[str]) -> dict[str, np.ndarray]:
    """The values that the parameters called `names` have before fine-tuning."""
    config = EncoderConfig.from_directory(directory)
    if config.is_plain_bert:
        weights = read_bert_weights(config, {})
        # The file may lack the pooler, which no sentence embedding uses.
        keys = {name: strip_wrapper_prefix(name) for name in names}
        return {name: weights[key] for name, key in keys.items() if key in weights}
    from hybridvec_nb.neural.torch_encoder import read_torch_weights

    return read_torch_weights(directory, names)


def encode(encoder: Encoder, texts: Sequence[str], checkpoint: Path | None = None) -> np.ndarray:
    """A float16 unit row for each text. A transformer reads a text's first MAX_TOKENS tokens.

    Finished rows are saved in the directory `checkpoint` every CHECKPOINT_SECONDS, and a later
    call with the same arguments resumes after them.
    """
    embeddings = np.empty((len(texts), encoder.embed([""]).shape[1]), np.float16)
    # Texts of similar length share a chunk, so that a transformer's batches are full.
    order = np.argsort([len(text) for text in texts], kind="stable")
    saved_count = 0
    while checkpoint and (file := checkpoint / f"{saved_count}.hv").exists():
        saved = store.load(file)
        embeddings[order[saved_count : saved_count + len(saved)]] = saved
        saved_count += len(saved)

    saved_time = time.monotonic()
    with progress(total=len(texts), initial=saved_count, desc="Encoding", unit="text") as bar:
        for start in range(saved_count, len(texts), encoder.chunk_size):
            rows = order[start : start + encoder.chunk_size]
            embeddings[rows] = unit_rows(encoder.embed([texts[row] for row in rows.tolist()]))
            bar.update(len(rows))
            if checkpoint and time.monotonic() - saved_time >= CHECKPOINT_SECONDS:
                end = start + len(rows)
                store.save(embeddings[order[saved_count:end]], checkpoint / f"{saved_count}.hv")
                saved_count, saved_time = end, time.monotonic()
    return embeddings


def encode_whole(encoder: Encoder, texts: Sequence[str]) -> np.ndarray:
    """As `encode`, in float32, with a long text split into passages whose rows are averaged."""
    passages_by_text = [
        [" ".join(words[span]) for span in row_batches(max(len(words), 1), _PASSAGE_WORDS)]
        for words in map(str.split, texts)
    ]
    passages = [passage for passages in passages_by_text for passage in passages]
    starts = np.cumsum([0, *map(len, passages_by_text)])[:-1]
    return unit_rows(np.add.reduceat(encode(encoder, passages).astype(np.float32), starts))
