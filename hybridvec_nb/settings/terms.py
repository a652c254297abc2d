"""Finding a field's terms in its corpus."""

from pydantic import Field, PositiveInt

from hybridvec_nb.settings import Section


class Settings(Section):
    cut: float = Field(
        0.0, description="The least termhood that is listed: -1 gives more terms, 1 surer ones."
    )
    max_words: PositiveInt = Field(
        4_000_000, description="A larger corpus is searched by a sample, and counted in full."
    )
    tagged_words: PositiveInt = Field(
        100_000, description="The most words that the tagger reads. The others follow these."
    )
