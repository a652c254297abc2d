"""From the clues to chances, by weights that `benchmarks/fit_matching.py` writes."""

import tomllib
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

import numpy as np

MIN_SCORE = 0.3
WEIGHTS_FILE = Path(__file__).with_name("matching_weights.toml")
# Set and not fitted, so that these hold in a field that is nothing like those of the fit.
SURE_CLUES = {"within a slip": 5.0, "same": 3.0}


def with_gaps(clues: Mapping[str, np.ndarray], names: list[str]) -> np.ndarray:
    """[entry, input]: each named clue, and then how far it falls short of the best entry's."""
    values = np.array([clues[name] for name in names], np.float32).T
    return np.hstack([values, values - values.max(axis=0)])


def sure_part(clues: Mapping[str, np.ndarray]) -> np.ndarray:
    return np.sum([weight * clues[name] for name, weight in SURE_CLUES.items()], axis=0)


@cache
def scorer(kind: str) -> Callable[[Mapping[str, np.ndarray]], np.ndarray]:
    """A weighted sum of the inputs, and of a few hidden units that see them all.

    `kind` is "trained" for an encoder that has learnt a large glossary, "encoder" or "table".
    """
    saved = tomllib.loads(WEIGHTS_FILE.read_text())[kind]
    first, offsets, second = (np.array(saved[part]) for part in ("first", "offsets", "second"))

    def weigh(clues: Mapping[str, np.ndarray]) -> np.ndarray:
        units = with_gaps(clues, saved["clues"]) @ first.T + offsets
        return sure_part(clues) + units[:, 0] + np.tanh(units[:, 1:]) @ second

    return weigh


def chances(sums: np.ndarray) -> np.ndarray:
    """That each entry is the one meant, beside the choice of none, whose sum is 0."""
    return np.exp(sums - np.logaddexp.reduce(sums, initial=0))
