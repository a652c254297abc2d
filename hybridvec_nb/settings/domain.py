"""Your own material, and how it is joined with the general vectors."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, PositiveInt

from hybridvec_nb.settings import Section
from hybridvec_nb.settings.terms import Settings as Finding
from hybridvec_nb.settings.tuning import Tuning

OneOrMore = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]
Columns = list[str | int] | str | None
TestKind = Literal["pairs", "categories", "synonyms", "analogy-choices", "analogies"]


class Settings(Section):
    corpus: OneOrMore = Field([], description="Your corpus: files, folders or globs.")
    column: str | None = Field(None, description="The text column, if the corpus is a table.")
    dictionary: OneOrMore = Field([], description="Your glossaries: tables or ontologies.")
    dictionary_columns: Columns = Field(
        None, description="Their columns, by heading or number: term, definition, synonyms, id."
    )
    terms: OneOrMore = Field([], description="Files that list terms with no definitions.")
    vectors: str | None = Field(
        None,
        description="What to start from: vectors, a catalogue name, a spaCy folder, or a model.",
    )
    graph: str | None = Field(None, description="An edge list of related words.")
    graph_columns: Columns = Field(None, description="Its columns: source, target, weight.")
    sheet: str | None = Field(None, description="The one sheet of the glossaries to read.")
    encoding: str | None = Field(
        None, description="Of text files that are not Unicode or Windows-1252, such as `cp1250`."
    )
    language: str = Field(
        "auto",
        pattern=r"^[A-Za-z]{2,}([-_][A-Za-z0-9]+)*$",
        description="A code such as `en` or `de`. `auto` goes by your material's stop words.",
    )
    test_sets: dict[TestKind, OneOrMore] = Field(
        {},
        description="Your own test files, scored before and after, by kind: `pairs`, "
        "`categories`, `synonyms`, `analogy-choices` or `analogies`.",
    )
    watch: OneOrMore = Field([], description="Words whose neighbours the evidence always shows.")
    finding: Finding = Field(Finding(), description="How the corpus's terms are found.")
    min_count: PositiveInt = Field(2, description="Rarer words learn nothing from the corpus.")
    max_words: PositiveInt = Field(100_000, description="The most corpus words that learn.")
    window: PositiveInt = Field(10, le=10_000, description="Context words on each side.")
    own_window: PositiveInt = Field(
        5, le=10_000, description="The same, when the corpus is the only source of vectors."
    )
    passes: PositiveInt = Field(5, description="The most passes of skip-gram over the corpus.")
    encoder: str = Field(
        "auto",
        description="The sentence encoder that learns the glossary: a folder or a Hugging Face "
        'name[@commit]; "" for none. `auto` is a MiniLM for the language.',
    )
    tuning: Tuning = Field(Tuning(), description="How the encoder learns the glossary.")
    dim: int = Field(300, ge=2, le=4096, description="The most dimensions that the vectors get.")
    encoder_weight: float = Field(
        3.0, ge=0, description="The encoder's weight, beside 4 for the general vectors."
    )
    corpus_weight: float = Field(3.0, ge=0, description="The corpus vectors' weight, likewise.")
    thesaurus_weight: float = Field(
        0.25, ge=0, description="The embedded thesaurus's weight, likewise; 0 builds no thesaurus."
    )
    glossary_weight: float = Field(
        1.0, ge=0, description="How far a name follows its definitions and the names tied to it."
    )
    example_share: float = Field(
        1.0, gt=0, le=1, description="Notebook 10's examples: the share of their material to use."
    )
    example_pairs: PositiveInt | None = Field(
        None, description="Notebook 10's examples: the most rated pairs to score in each set."
    )
    fasttext_epochs: PositiveInt = Field(
        10, description="Notebook 10's examples: epochs of the fastText baseline."
    )
