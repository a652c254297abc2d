"""The figures that the papers print."""

import pandas as pd

from hybridvec_nb.shipped import shipped


def figures(name: str) -> pd.DataFrame:
    """`data/papers/NAME.csv`, with its first column as the index."""
    return pd.read_csv(shipped("data/papers") / f"{name}.csv", index_col=0)
