"""A BERT encoder's parameters as arrays, read without PyTorch."""

import re
from collections.abc import Mapping

import numpy as np
from safetensors.numpy import load_file

from hybridvec_nb.neural.encoder_config import WEIGHTS_FILE, EncoderConfig

_WRAPPER_PREFIX = re.compile(r"^.*?(?=\b(?:embeddings|encoder|pooler)\.)")


def strip_wrapper_prefix(name: str) -> str:
    """A parameter's name in `BertModel`, from its name in a model that wraps one."""
    return _WRAPPER_PREFIX.sub("", name)


def read_bert_weights(
    config: EncoderConfig, overrides: Mapping[str, np.ndarray]
) -> dict[str, np.ndarray]:
    """The pretrained parameters by their names in `BertModel`, with `overrides` applied."""
    pretrained = load_file(config.model_directory / WEIGHTS_FILE)
    return {
        strip_wrapper_prefix(name): value
        for weights in (pretrained, overrides)
        for name, value in weights.items()
    }
