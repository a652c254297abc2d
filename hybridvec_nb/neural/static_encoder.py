"""A static encoder, in model2vec's or sentence-transformers' layout, run by model2vec."""

from collections.abc import Sequence

import numpy as np
from model2vec import StaticModel
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from hybridvec_nb.neural.encoder_config import TOKENIZER_FILE, WEIGHTS_FILE, EncoderConfig


class StaticEncoder:
    chunk_size = 8192

    def __init__(self, config: EncoderConfig) -> None:
        # `StaticModel.from_pretrained` would take a second to import its model-card support.
        tensors = load_file(config.model_directory / WEIGHTS_FILE)
        self._model = StaticModel(
            tensors["embeddings" if "embeddings" in tensors else "embedding.weight"],
            Tokenizer.from_file(str(config.model_directory / TOKENIZER_FILE)),
            weights=tensors.get("weights"),
            token_mapping=tensors.get("mapping"),
            max_length=None,
        )

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        return self._model.encode(texts, normalize=False).astype(np.float32, copy=False)
