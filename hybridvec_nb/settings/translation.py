"""The translators of notebook 09."""

from typing import Any, Literal

from pydantic import Field

from hybridvec_nb.settings.training import Presets, Training


class Translator(Training):
    dim: int = Field(
        default=300, gt=0, description="Width of source embeddings that are not pretrained."
    )
    hidden: int = Field(
        default=128,
        gt=0,
        multiple_of=2,
        description="Width of the LSTMs and of the target embeddings.",
    )
    layers: int = Field(
        default=1, gt=0, description="LSTM layers in the encoder, and in the decoder."
    )
    bidirectional: bool = Field(default=True, description="Read the source in both directions.")
    input_feeding: bool = Field(
        default=False,
        description="Feed each attention output to the next step, as OpenNMT does. Slow.",
    )
    freeze: bool = Field(default=False, description="Keep the source embeddings as they start.")
    source_words: int = Field(default=10_000, gt=0, description="Size of the source vocabulary.")
    target_words: int = Field(default=5000, gt=0, description="Size of the target vocabulary.")
    max_tokens: int = Field(default=50, gt=0, description="Longer pairs are left out of training.")
    train_pairs: int | None = Field(
        default=None, gt=0, description="Train on only the first so many pairs."
    )
    test_pairs: int | None = Field(
        default=None, gt=0, description="Validate and test on only the first so many pairs of each."
    )
    beam: int = Field(
        default=4, gt=0, le=64, description="Hypotheses kept in decoding; 1 is greedy."
    )


_SHARED: dict[str, Any] = {"batch_tokens": 1024, "dropout": 0.1, "clip": 1.0}


class Settings(Presets):
    corpus: Literal["multi30k", "opennmt-demo", "comtrans"] | None = Field(
        default=None,
        description="The main corpus. By default Multi30k, or comtrans if that can't be had.",
    )
    files: list[str] = Field(
        default=[],
        description="Your own main corpus, a sentence to a line: the source and target files for "
        "training, then optionally a pair for validation and a pair for testing.",
    )
    encoding: str | None = Field(
        default=None, description="Of `files` that are not Unicode or Windows-1252."
    )
    translator: Translator = Field(
        default=Translator(epochs=3, **_SHARED),
        description="The translator for the main corpus.",
    )
    demo: Translator = Field(
        default=Translator(epochs=2, target_words=4000, test_pairs=500, beam=1, **_SHARED),
        description="The translator for OpenNMT's demo corpus.",
    )
    seeds: int = Field(
        default=3, gt=0, description="Runs each of GloVe, the concatenation and the control."
    )
