"""The settings of the training loop, which the definition models and the translator share."""

from typing import Any, Literal

from pydantic import Field, model_validator

from hybridvec_nb.settings import Section


class Training(Section):
    epochs: int = Field(default=4, gt=0, description="The most passes over the training data.")
    patience: int = Field(
        default=2, gt=0, description="Stop after this many epochs without a better held-out loss."
    )
    batch_tokens: int = Field(
        default=2048, gt=0, description="The most tokens in a batch, padding included."
    )
    batch_size: int = Field(default=512, gt=0, description="The most examples in a batch.")
    learning_rate: float = Field(default=0.004, gt=0, description="Adam's highest learning rate.")
    decay: bool = Field(
        default=True, description="Warm the rate up, hold it, then lower it to zero."
    )
    clip: float = Field(default=5.0, gt=0, description="The largest norm that a gradient keeps.")
    dropout: float = Field(
        default=0.0, ge=0, lt=1, description="The share of units dropped in training."
    )
    precision: Literal["auto", "float32"] = Field(
        default="auto", description="`auto` trains in bfloat16 where the processor has it."
    )


class Presets(Section):
    """A section in which changing one field of a nested model keeps that model's other defaults."""

    @model_validator(mode="before")
    @classmethod
    def _complete(cls, values: Any) -> Any:
        completed = dict(values)
        for name, field in cls.model_fields.items():
            if isinstance(field.default, Section) and isinstance(completed.get(name), dict):
                completed[name] = field.default.model_dump() | completed[name]
        return completed
