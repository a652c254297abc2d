"""What notebook 11 does with a field's model."""

from pydantic import Field, PositiveInt

from hybridvec_nb.settings import Section
from hybridvec_nb.settings.domain import OneOrMore


class Settings(Section):
    model: str | None = Field(None, description="A saved model, in place of notebook 10's.")
    queries: str | None = Field(None, description="A table or a text file of wording to match.")
    column: str | None = Field(None, description="Its column of wording.")
    against: str | None = Field(
        None, description="A glossary or a list to match to, in place of the model's own."
    )
    min_score: float | None = Field(
        None, ge=0, le=1, description="Below it there is no match. None keeps `match`'s default."
    )
    seeds: OneOrMore = Field([], description="Words to expand.")
    unlike: OneOrMore = Field([], description="Counter-examples to the seeds.")
    reviewed: str | None = Field(
        None, description="Your edited sheet of synonyms, to make the search engine's file from."
    )
    general_words: int = Field(
        30_000, ge=0, description="General words that the export keeps beside the field's."
    )
    example_queries: PositiveInt | None = Field(
        None, description="The medical example: the most queries in each test."
    )
