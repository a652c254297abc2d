"""How the distributional thesaurus is built, and from what."""

from typing import Literal

from pydantic import Field

from hybridvec_nb.settings import Section


class Settings(Section):
    corpus: list[str] = Field(
        [], description="Your corpus: files, folders or globs. Empty means the reference corpus."
    )
    column: str | None = Field(None, description="The column of text, if the corpus is a table.")
    encoding: str | None = Field(
        None, description="Of text that is not Unicode or Windows-1252, such as `cp1250`."
    )
    counts: list[str] = Field(
        [], description="Files of word, feature and count, in place of a corpus."
    )
    ngrams: list[str] = Field(
        [], description="Google syntactic n-gram files, in place of a corpus."
    )
    published: str | None = Field(
        None, description="A JoBimText or Lin thesaurus, or an edge list, in place of Lin's."
    )
    features: Literal["bigram", "window", "dependency"] = Field(
        "window", description="What counts as a word's context."
    )
    window: int = Field(3, gt=0, le=100, description="Words on each side, for window features.")
    parser: str | None = Field(
        None, description="A spaCy pipeline's name or folder. None means `en_core_web_lg`."
    )
    min_count: int = Field(1, gt=0, description="Drop word-feature pairs that are seen less often.")
    max_words_per_feature: int = Field(
        1000, gt=0, description="Drop features that are seen with more words."
    )
    top_features: int = Field(200, gt=0, le=65_535, description="Features kept for each word.")
    top_neighbours: int = Field(200, gt=0, description="Neighbours kept for each word.")
    min_overlap: int | None = Field(
        None,
        gt=0,
        description="Shared features that an edge needs. None means the highest number that "
        "leaves 99% of the words a neighbour.",
    )
    max_words: int | None = Field(
        None, gt=0, description="Keep only this many of the most frequent words."
    )
    comparison_tokens: int = Field(
        1_500_000,
        ge=0,
        description="Size of the slice on which the kinds of feature are compared. 0 skips that.",
    )
    scheduler: str | None = Field(
        None, description="Address of a Dask scheduler. None means this machine."
    )


DEFAULT = Settings.of(None)
