"""How a sentence encoder learns a glossary."""

from pydantic import Field, PositiveInt

from hybridvec_nb.settings import Section
from hybridvec_nb.settings.training import Training


class Tuning(Section):
    passes: int = Field(
        1, ge=0, description="Passes over the glossary; 0 leaves the encoder as it is."
    )
    max_batches: PositiveInt = Field(1000, description="Training stops after this many batches.")
    batch_terms: int = Field(96, ge=4, description="The most terms that are told apart at once.")
    max_tokens: PositiveInt = Field(40, description="A longer definition is cut in training.")
    learning_rate: float = Field(1e-4, gt=0, description="Adam's highest learning rate.")
    kept_share: float = Field(
        0.35,
        gt=0,
        le=1,
        description="How far the weights go from the plain encoder's to the trained ones. All the "
        "way, it finds definitions best, and loses its sense of what is merely related.",
    )

    def loop(self) -> Training:
        return Training(epochs=1, batch_size=1, learning_rate=self.learning_rate, clip=1)
