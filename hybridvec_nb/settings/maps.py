"""Notebook 07: maps and the explorer."""

from pydantic import Field

from hybridvec_nb.settings import Section


class Settings(Section):
    views: list[str] = Field(
        ["hybrid", "glove", "d2v-n", "lstm-glove", "cpae"],
        min_length=1,
        description="Published vectors that the explorer shows side by side. The first is the "
        "large map, and the first four get t-SNE maps.",
    )
    map_words: int = Field(
        20_000, ge=5, le=50_000, description="The most frequent words on the large UMAP map."
    )
    compared_words: int = Field(
        2_000, ge=5, le=50_000, description="Words on the smaller maps that compare views."
    )
    perplexity: float = Field(
        30.0, gt=0, description="Roughly how many neighbours t-SNE attends to."
    )
    umap_neighbours: int = Field(15, ge=3, description="Neighbours of each word in UMAP's graph.")
    min_dist: float = Field(
        0.1, ge=0, le=1, description="How tightly UMAP may pack points; 0 is tightest."
    )
    word: str = Field("bank", min_length=1, description="The word that the explorer opens on.")
    neighbours: int = Field(10, gt=0, le=50, description="Neighbours listed for each view.")
