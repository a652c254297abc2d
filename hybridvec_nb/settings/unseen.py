"""The test of notebook 08: words hidden from a build, then placed without their vectors."""

from pydantic import Field

from hybridvec_nb.settings import Section


class Settings(Section):
    hidden_words: int = Field(2000, ge=10, description="About this many headwords are hidden.")
    vocabulary: int = Field(
        60_000, ge=100, description="The build without them keeps this many frequent words."
    )
    neighbours: int = Field(10, gt=0, description="Neighbours compared with the reference's.")
