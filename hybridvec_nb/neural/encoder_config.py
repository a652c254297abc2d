"""What an encoder's directory declares, read without importing the library that wrote it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MAX_TOKENS = 64
WEIGHTS_FILE, TOKENIZER_FILE = "model.safetensors", "tokenizer.json"
_POOLING_FLAGS = {"pooling_mode_mean_tokens": "mean", "pooling_mode_cls_token": "cls"}


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else {}


def _read_pooling_mode(path: Path) -> str:
    """`mean` or `cls`; any other value stands for a mode that needs sentence-transformers."""
    config = _read_json(path)
    if "pooling_mode" in config:
        return str(config["pooling_mode"])
    flags = [name for name, value in config.items() if name.startswith("pooling_mode_") and value]
    return "+".join(_POOLING_FLAGS.get(flag, flag) for flag in flags)


@dataclass(frozen=True)
class EncoderConfig:
    module_types: list[str]  # sentence-transformers' class names, without `Normalize`
    model_directory: Path  # of the first module, which holds the tokenizer and the weights
    model: dict[str, Any]  # its config.json
    pooling_mode: str
    max_tokens: int
    rewrites_input: bool  # a default prompt or lower-casing is applied before tokenization

    @classmethod
    def from_directory(cls, directory: Path) -> EncoderConfig:
        modules = _read_json(directory / "modules.json")
        paths = {module["type"].rpartition(".")[2]: module["path"] for module in modules}
        paths.pop("Normalize", None)
        model_directory = directory / next(iter(paths.values()), "")
        transformer = _read_json(model_directory / "sentence_bert_config.json")
        tokenizer = _read_json(model_directory / "tokenizer_config.json")
        prompts = _read_json(directory / "config_sentence_transformers.json")
        pooling_mode = "mean"
        if "Pooling" in paths:
            pooling_mode = _read_pooling_mode(directory / paths["Pooling"] / "config.json")
        max_tokens = transformer.get("max_seq_length") or tokenizer.get("model_max_length")
        model = _read_json(model_directory / "config.json")
        position_count = model.get("max_position_embeddings", MAX_TOKENS)
        return cls(
            module_types=list(paths),
            model_directory=model_directory,
            model=model,
            pooling_mode=pooling_mode,
            max_tokens=min(max_tokens or MAX_TOKENS, position_count, MAX_TOKENS),
            rewrites_input=bool(
                prompts.get("default_prompt_name") or transformer.get("do_lower_case")
            ),
        )

    @property
    def is_static(self) -> bool:
        """Whether a text's embedding is a mean of token vectors, with no transformer."""
        is_model2vec = self.model.get("model_type") == "model2vec"
        return is_model2vec or self.module_types[:1] == ["StaticEmbedding"]

    @property
    def has_ordered_axes(self) -> bool:
        """Whether the dimensions are principal components, so that the leading ones suffice."""
        return self.is_plain_static and bool(self.model.get("apply_pca"))

    @property
    def _has_plain_input(self) -> bool:
        files = (self.model_directory / name for name in (WEIGHTS_FILE, TOKENIZER_FILE))
        return not self.rewrites_input and all(file.exists() for file in files)

    @property
    def is_plain_static(self) -> bool:
        """Whether `StaticEncoder` computes all that the directory declares."""
        return self.is_static and len(self.module_types) <= 1 and self._has_plain_input

    @property
    def is_plain_bert(self) -> bool:
        """Whether `OnnxEncoder` computes all that the directory declares."""
        return (
            self.module_types in ([], ["Transformer", "Pooling"])
            and self.pooling_mode in _POOLING_FLAGS.values()
            and self._has_plain_input
            and self.model.get("model_type") == "bert"
            and self.model.get("hidden_act") == "gelu"
            and self.model.get("position_embedding_type", "absolute") == "absolute"
            and self.model.get("dtype", self.model.get("torch_dtype")) != "bfloat16"
            and not self.model.get("is_decoder")
        )
