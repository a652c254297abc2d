"""The hybrid of notebook 05 and `hybridvec build`."""

from pydantic import Field

from hybridvec_nb.runtime.default_encoders import STATIC_ENCODER
from hybridvec_nb.settings import Section


class Weights(Section):
    """Each view's share of the variance, beside the pretrained vectors' 1. Zero leaves it out."""

    senses: float = Field(
        default=0.4, ge=0, description="Pretrained vectors of synonyms and gloss words."
    )
    glosses: float = Field(
        default=0.8, ge=0, description="Definitions, as the gloss encoder reads them."
    )
    spelling: float = Field(
        default=0.7, ge=0, description="The bare word, as the word encoder reads it."
    )
    walks: float = Field(default=0, ge=0, description="Random walks over WordNet, `wn2v`.")
    thesaurus: float = Field(default=0, ge=0, description="The embedded thesaurus, `d2v-n`.")
    autoencoder: float = Field(default=0, ge=0, description="The definition autoencoder, `cpae`.")
    other: float = Field(default=0.3, ge=0, description="Any view that you add under another name.")

    def for_view(self, view: str) -> float:
        return {"pretrained": 1.0, **dict(self)}.get(view, self.other)


class Settings(Section):
    dim: int = Field(
        default=300, gt=0, description="Width of the hybrid, or less if its views have less."
    )
    weights: Weights = Field(default=Weights(), description="The weight of each view.")
    gloss_encoder: str = Field(
        default=STATIC_ENCODER,
        description='Reads definitions: a folder or a Hugging Face name[@commit]; "" for none.',
    )
    word_encoder: str = Field(
        default=STATIC_ENCODER,
        description='Reads bare words: a folder or a Hugging Face name[@commit]; "" for none.',
    )
    static_dim: int = Field(
        default=256,
        gt=0,
        description="Leading dimensions used of a static encoder whose axes are ordered by PCA.",
    )
    encoded_senses: int | None = Field(
        default=None, gt=0, description="Encode only this many senses, the most used first."
    )
    headwords: int | None = Field(
        default=None,
        gt=0,
        description="With `data.vocabulary` set, still define words up to this frequency rank.",
    )
    suffixes: bool = Field(
        default=True, description="Trace inflected forms by English suffix rules."
    )
    fit_words: int = Field(
        default=20_000,
        gt=1,
        description="The most frequent words, on which regressions and PCA are fitted.",
    )
    whitening: float = Field(default=0.6, ge=0, le=1, description="How far each view is whitened.")
    last_whitening: float = Field(
        default=0.2, ge=0, le=1, description="How far the finished table is whitened."
    )
    attract_nouns: float = Field(
        default=0.2, ge=0, le=1, description="Pull between nouns that are close in the relations."
    )
    attract_verbs: float = Field(default=1, ge=0, le=1, description="The same pull between verbs.")
    attract_others: float = Field(
        default=0.5, ge=0, le=1, description="The same pull between adjectives and adverbs."
    )
    attract_mentions: float = Field(
        default=0.35, ge=0, le=1, description="Pull between a word and the words that define it."
    )
    attract_undefined: float = Field(
        default=1.5, ge=0, description="Pull on a word with no entry, toward the nearest with one."
    )
    attract_bases: float = Field(
        default=0.6, ge=0, description="Pull on a rare word, toward the word that it derives from."
    )
    repel_nouns: float = Field(
        default=0.5, ge=0, description="Push between nouns that are antonyms."
    )
    repel_others: float = Field(
        default=2, ge=0, description="The same push between other antonyms."
    )
    links: int = Field(
        default=40, gt=0, description="Each word's strongest links of a kind that are kept."
    )
    sweeps: int = Field(
        default=4, ge=0, description="Passes over the links; 0 for no specialisation."
    )
    step: float = Field(
        default=0.15, gt=0, le=1, description="Share of a link's error that a pass corrects."
    )
    stress_inflections: float = Field(
        default=0.4, ge=0, description="Share of its kind's mean offset added to an inflected form."
    )
    ablation_words: int = Field(
        default=30_000,
        ge=100,
        description="The ablation rebuilds the hybrid on this many frequent words.",
    )

    def attractions(self) -> dict[str, float]:
        return {name: getattr(self, f"attract_{name}") for name in ("nouns", "verbs", "others")}

    def without_encoders(self) -> Settings:
        return self.model_copy(update={"gloss_encoder": "", "word_encoder": ""})

    def without_english(self) -> Settings:
        return self.without_encoders().model_copy(update={"suffixes": False})
