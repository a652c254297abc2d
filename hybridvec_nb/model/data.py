"""The data that a model holds, apart from its methods."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from hybridvec_nb.fusion.result import Hybrid

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Field:
    """What a model knows of the field that it was built for."""

    rows: np.ndarray  # of its own words and terms in the table, the commonest first
    uses: np.ndarray  # of each of those in the corpus
    anchors: np.ndarray  # the rows that a new text is drawn toward
    weights: np.ndarray  # of each word of the table in a text's mean
    names: list[str]  # the terms that a text's words are joined into
    tuned: dict[str, np.ndarray]  # the encoder's weights, after it learnt the glossary
    terms: pd.DataFrame
    glossary: pd.DataFrame
    # The number of leading rows whose words come from pretrained vectors, or None if unrecorded.
    general_word_count: int | None = None
    is_adapted: bool = True  # False for a general model with added terms: `rows` is every row

    def list_glossary_names(self) -> list[str]:
        """Return every term and synonym of the glossary."""
        synonyms = [name for names in self.glossary["synonyms"] for name in names]
        return [*self.glossary["word"], *synonyms]


@dataclass(frozen=True, repr=False)
class ModelData(Hybrid):
    field: Field | None = None
    evidence: dict[str, pd.DataFrame] = dataclasses.field(default_factory=dict)
    # What was read, and what the evidence says.
    summary: list[str] = dataclasses.field(default_factory=list)
