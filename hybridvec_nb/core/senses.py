"""How much of a word's meaning each of its senses carries."""

import numpy as np
import pandas as pd


def sense_weights(dictionary: pd.DataFrame) -> np.ndarray:
    """Grows with a sense's tag count and falls with its rank; 1 without those columns."""
    known = dictionary.reindex(columns=["count", "rank"]).fillna(0).to_numpy(float)
    return np.sqrt((1 + known[:, 0]) / (1 + known[:, 1]))
