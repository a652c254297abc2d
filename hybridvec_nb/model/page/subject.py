"""What a page is about."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from hybridvec_nb.core.vectors import Vectors


@dataclass(frozen=True, repr=False)
class Subject:
    """These parts of a field's model, under the names that it gives them."""

    vectors: Vectors
    own_words: list[str]
    terms: pd.DataFrame
    glossary: pd.DataFrame
    evidence: dict[str, pd.DataFrame]
    summary: list[str]
    synonyms: Callable[..., pd.DataFrame]
