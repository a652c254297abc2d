"""Any sentence-transformers model, with its own prompts and pooling, run by PyTorch."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from hybridvec_nb.neural.device import has_bfloat16, select_device
from hybridvec_nb.neural.encoder_config import EncoderConfig

_CPU_BATCH_SIZE, _GPU_BATCH_SIZE = 64, 512


def load_sentence_transformer(directory: Path, mean_pooled: bool = False) -> Any:
    """The model in float32. `mean_pooled` replaces its modules after the first by mean pooling."""
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    logging.disable_progress_bar()
    logging.set_verbosity_error()
    device = str(select_device())
    model = SentenceTransformer(
        str(directory), device=device, model_kwargs={"use_safetensors": True}
    )
    config = EncoderConfig.from_directory(directory)
    if not config.is_static:
        if mean_pooled:
            pooling = type(model[1])(model[0].auto_model.config.hidden_size, pooling_mode="mean")
            model = SentenceTransformer(modules=[model[0], pooling], device=device)
        model.max_seq_length = min(config.max_tokens, model.max_seq_length)
    return model.eval().float()


def read_torch_weights(directory: Path, names: Sequence[str]) -> dict[str, np.ndarray]:
    """The pretrained values of the parameters called `names`."""
    state = load_sentence_transformer(directory).state_dict()
    return {name: state[name].cpu().numpy() for name in names}


class TorchEncoder:
    chunk_size = 2048

    def __init__(
        self, directory: Path, mean_pooled: bool, tuned_weights: Mapping[str, np.ndarray]
    ) -> None:
        model = load_sentence_transformer(directory, mean_pooled)
        tensors = {name: torch.tensor(value) for name, value in tuned_weights.items()}
        model.load_state_dict(tensors, strict=False)
        self._model = model.to(torch.bfloat16 if has_bfloat16() else torch.float32)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        batch_size = _CPU_BATCH_SIZE if self._model.device.type == "cpu" else _GPU_BATCH_SIZE
        return self._model.encode(list(texts), batch_size=batch_size, show_progress_bar=False)
