"""Our scores beside the tables of the HybridVec paper (Iyer and Mei)."""

import pandas as pd

from experiments.published import figures

TABLE_1, TABLE_2, TABLE_3 = (figures(f"hybridvec-table-{number}") for number in (1, 2, 3))
ROUNDING = 1e-6  # a tie with a purity that the paper rounded down is no win


def beside(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    """Each of our rows, with the paper's row of the same name under it."""
    both = pd.concat({"ours": ours, "paper": theirs}, names=["figures", "vectors"]).swaplevel()
    return both.loc[ours.index]


def columns_won(ours: pd.DataFrame) -> pd.Series:
    """For each row of Table 1, the number of columns in which ours is higher."""
    return (ours.reindex_like(TABLE_1) > TABLE_1 + ROUNDING).sum(axis=1)
