"""Scoring, and the thesaurus paper's fusions."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from hybridvec_nb.settings import Section


class Fusion(Section):
    """Vectors to make from a run's results. Retrofitting's sources are vectors, then a graph."""

    method: Literal["concat", "pca", "svd", "retrofit"]
    sources: tuple[str, ...] = Field(min_length=1)
    raw: bool = False  # as published: blocks as they are, or retrofitting from unit vectors
    shuffled: tuple[str, ...] = ()  # the sources whose rows are dealt out to the wrong words

    @property
    def name(self) -> str:
        sources = ("shuffled-" * (source in self.shuffled) + source for source in self.sources)
        return f"{self.method}{'-raw' * self.raw}({','.join(sources)})"

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        """A study file may give the name, such as "pca-raw(glove,shuffled-d2v-n)"."""
        if not isinstance(value, str):
            return value
        method, _, listed = value.partition("(")
        if not listed.endswith(")") or "(" in listed:
            raise ValueError('write a fusion as {method = "pca", sources = ["glove", "d2v-n"]}')
        names = [name.strip() for name in listed[:-1].split(",")]
        return {
            "method": method.removesuffix("-raw"),
            "sources": [name.removeprefix("shuffled-") for name in names],
            "raw": method.endswith("-raw"),
            "shuffled": [n.removeprefix("shuffled-") for n in names if n.startswith("shuffled-")],
        }

    @model_validator(mode="after")
    def _check_sources(self) -> Self:
        if self.method == "retrofit" and len(self.sources) != 2:
            raise ValueError("retrofit takes two sources: vectors, then a graph")
        if not set(self.shuffled) <= set(self.sources):
            raise ValueError("`shuffled` must name some of the sources")
        return self


class Settings(Section):
    resamples: int = Field(1000, ge=100, le=10_000, description="Resamples behind each interval.")
    dim: int = Field(300, gt=0, description="Dimensions that PCA and truncated SVD keep.")
    weight: float = Field(
        0.6, gt=0, description="Weight of each block after the first, which has weight 1."
    )
    published: tuple[Fusion, ...] = Field(
        (
            Fusion(method="pca", sources=("glove", "d2v-n-corpus")),
            Fusion(method="pca", sources=("glove",)),
            Fusion(method="pca", sources=("glove", "d2v-n"), shuffled=("d2v-n",)),
        ),
        description="Fusions to publish and score on every task, besides `pca(glove,d2v-n)`.",
    )
    plain_walks: int = Field(
        10, gt=0, description="Walks from each word, for the paper's plain embeddings."
    )
    plain_length: int = Field(80, gt=1, description="Words in each of those walks.")
    retrofit_threshold_lin: float | None = Field(
        None, ge=0, description="Least similarity of an edge of Lin's thesaurus, for retrofitting."
    )
    retrofit_threshold_corpus: float | None = Field(
        None, ge=0, description="Least overlap of an edge of our thesaurus, for retrofitting."
    )
    retrofit_edges_per_word: float = Field(
        16,
        gt=0,
        description="Where a threshold is None, it is set to leave about this many edges a word.",
    )
