"""Which rated pairs the dictionary itself joins."""

import numpy as np
import pandas as pd

from hybridvec_nb.core.text import fold


def directly_related(
    pairs: pd.DataFrame, dictionary: pd.DataFrame, relations: pd.DataFrame
) -> np.ndarray:
    """True where the two words share a sense, or any one relation joins senses of theirs."""
    senses = pd.DataFrame({"word": dictionary["word"].map(fold), "sense": dictionary["sense"]})
    first, second = (
        pd.DataFrame({"pair": range(len(pairs)), "word": pairs[side].map(fold).to_numpy()}).merge(
            senses, on="word"
        )[["pair", "sense"]]
        for side in ("word1", "word2")
    )
    joined = first.merge(second, on="pair", suffixes=("1", "2"))
    related = [joined[joined["sense1"] == joined["sense2"]]]
    for ends in (["source", "target"], ["target", "source"]):
        related.append(joined.merge(relations, left_on=["sense1", "sense2"], right_on=ends))
    return np.isin(np.arange(len(pairs)), pd.concat(related)["pair"])
