"""The definition models of notebook 04."""

from typing import Any, Literal

from pydantic import Field, NonNegativeFloat

from hybridvec_nb.settings.training import Presets, Training


class Autoencoder(Training):
    decoder: Literal["bag", "sequence", "variational"] = Field(
        default="bag",
        description="Rebuild a bag of words, the sentence, or the sentence from a sample.",
    )
    senses: Literal["separate", "joined"] = Field(
        default="separate", description="Encode each sense alone, or a word's senses as one text."
    )
    pooling: Literal["last", "mean"] = Field(
        default="mean", description="Read the encoder's final state, or the mean of its outputs."
    )
    weigh_senses: bool = Field(
        default=True, description="Let a word's common senses count for more."
    )
    centre: bool = Field(
        default=True, description="Subtract the training words' mean from every vector."
    )
    dim: int = Field(
        default=300, gt=0, description="Width of the word embeddings, unless pretrained."
    )
    hidden: int = Field(default=128, gt=0, description="Width of the LSTM.")
    layers: int = Field(
        default=1, gt=0, description="LSTM layers in the encoder, and in the decoder."
    )
    penalty: float = Field(
        default=8.0, ge=0, description="Lambda, the weight of the consistency penalty."
    )
    tied: bool = Field(
        default=True, description="One matrix for the input and the output embeddings."
    )
    freeze: bool = Field(default=True, description="Keep pretrained input embeddings as they are.")
    input_words: int = Field(
        default=20_000, gt=0, description="Size of an input vocabulary that is learnt."
    )
    output_words: int = Field(default=10_000, gt=0, description="Size of the decoder's softmax.")
    max_tokens: int = Field(
        default=100, gt=0, description="A longer text is cut to this many tokens."
    )
    train_words: int | None = Field(
        default=None, gt=0, description="Train on this many of the commonest headwords; encode all."
    )
    held_out: float = Field(default=0.02, gt=0, le=0.5, description="Share of headwords held out.")
    latent: int = Field(default=64, gt=0, description="Width of the VAE's latent code.")
    word_dropout: float = Field(
        default=0.0, ge=0, le=1, description="Share of the words hidden from a sentence decoder."
    )
    annealing: float = Field(
        default=0.5,
        gt=0,
        le=1,
        description="Share of training over which the VAE's KL weight rises to 1.",
    )
    free_bits: float = Field(
        default=0.0, ge=0, description="Nats of KL that each latent unit has free."
    )
    bag_weight: float = Field(
        default=0.0, ge=0, description="Weight of a bag-of-words loss beside a sentence decoder's."
    )


_SENTENCE: dict[str, Any] = {
    "train_words": 20_000,
    "output_words": 3000,
    "max_tokens": 30,
    "epochs": 4,
    "batch_tokens": 1024,
}


class Settings(Presets):
    headwords: int | None = Field(
        default=None,
        gt=0,
        description="Define only words among this many of GloVe's most frequent.",
    )
    lstm_glove: Autoencoder = Field(
        default=Autoencoder(hidden=256, train_words=20_000, epochs=3),
        description="The LSTM baseline, initialised from GloVe.",
    )
    lstm_random: Autoencoder = Field(
        default=Autoencoder(penalty=3, dropout=0.1, batch_tokens=4096, epochs=6),
        description="The LSTM baseline, from the dictionary alone.",
    )
    cpae: Autoencoder = Field(
        default=Autoencoder(senses="joined", hidden=256, dropout=0.1, train_words=30_000, epochs=6),
        description="The consistency-penalised autoencoder, with pretrained inputs.",
    )
    seq2seq: Autoencoder = Field(
        default=Autoencoder(
            decoder="sequence", layers=2, word_dropout=0.3, bag_weight=1, **_SENTENCE
        ),
        description="The sequence-to-sequence autoencoder.",
    )
    vae: Autoencoder = Field(
        default=Autoencoder(
            decoder="variational", word_dropout=0.4, free_bits=0.75, bag_weight=2, **_SENTENCE
        ),
        description="The sentence VAE.",
    )
    pretrained_sentences: bool = Field(
        default=True,
        description="Give `seq2seq` and `vae` pretrained inputs; the paper's have none.",
    )
    penalties: list[NonNegativeFloat] = Field(
        default=[0, 2, 8, 32, 64],
        min_length=1,
        description="The values of lambda in the CPAE sweep.",
    )
    sweep_words: int | None = Field(
        default=10_000,
        gt=0,
        description="`train_words` of the sweep and the variants, if it is to differ.",
    )
    sweep_epochs: int | None = Field(
        default=2, gt=0, description="`epochs` of the sweep and the variants, if it is to differ."
    )
    map_words: int = Field(default=2000, ge=50, description="Words on each t-SNE map.")

    def variant(self, base: Autoencoder, **changes: Any) -> Autoencoder:
        """A shortened run of `base`, with `changes`."""
        shortened = {
            "train_words": self.sweep_words or base.train_words,
            "epochs": self.sweep_epochs or base.epochs,
        }
        return Autoencoder(**base.model_dump() | shortened | changes)
