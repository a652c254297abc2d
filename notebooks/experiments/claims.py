"""The thesaurus paper's claims, judged from its tables as we made them again."""

from collections.abc import Collection, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from experiments import thesaurus_paper as paper
from experiments.thesaurus_paper import FORMS, FUSION, HELD_OUT, Column, Measured, name_of
from hybridvec_nb.evaluation import RELATEDNESS, SIMILARITY
from hybridvec_nb.evaluation.bootstrap import Estimate
from hybridvec_nb.settings.evaluation import Fusion

HOLDS, FAILS, UNDECIDED, NO_DATA = "holds", "fails", "can't be told", "no data"
COMPARABLE = 0.03  # our reading of "comparable": no more than this much worse
NEGLIGIBLE = 0.01  # and of "negligible": a gain below this much
HELD_OUT_RELATEDNESS = tuple(name for name in RELATEDNESS if name in HELD_OUT)


class Claim(NamedTuple):
    """That `column` minus `baseline`, averaged over `sets`, is above `margin`, or else `below`.

    The baseline is the earlier column of the table, so the sign is the one that the table shows.
    """

    text: str
    table: str
    column: Column
    baseline: Column | None
    margin: float = 0.0
    below: bool = False
    sets: tuple[str, ...] = HELD_OUT

    @property
    def test(self) -> str:
        measured = " minus ".join(name_of(c) for c in (self.column, self.baseline) if c)
        margin = f"{self.margin:g}".replace("-", "\N{MINUS SIGN}")
        where = "" if self.sets == HELD_OUT else f" on {', '.join(self.sets)}"
        return f"{measured} is {'below' if self.below else 'above'} {margin}{where}"


PAPER_CLAIMS = (
    Claim("GloVe beats word2vec", "table-1", "word2vec", "glove", below=True),
    Claim(
        "On similarity, node2vec is comparable to GloVe",
        *("table-1", "d2v-n", "glove", -COMPARABLE),
        sets=SIMILARITY,
    ),
    Claim("node2vec beats DeepWalk", "table-1", "d2v-n", "d2v-d"),
    Claim("node2vec beats LINE", "table-1", "d2v-n", "d2v-l"),
    Claim("LINE scores near zero", "table-1", "d2v-l", None, 0.1, below=True),
    Claim("Concatenating the thesaurus improves GloVe", "table-2", paper.CONCAT, "glove"),
    Claim("PCA with the thesaurus improves GloVe", "table-2", FUSION, "glove"),
    Claim("PCA beats concatenation", "table-2", FUSION, paper.CONCAT),
    Claim(
        "Truncated SVD gains little or nothing over concatenation",
        *("reductions", paper.SVD, paper.CONCAT, NEGLIGIBLE),
        below=True,
    ),
    Claim(
        "The thesaurus improves word2vec",
        *("table-3", paper.fused("pca", "word2vec", "d2v-n"), "word2vec"),
    ),
    Claim(
        "The thesaurus helps GloVe more than word2vec does", "table-4", FUSION, paper.WITH_WORD2VEC
    ),
    Claim(
        "The thesaurus is comparable to WordNet",
        *("table-5", paper.WITH_WORDNET, FUSION, COMPARABLE),
        below=True,
    ),
    Claim("The thesaurus adds to WordNet", "table-5", paper.WITH_BOTH, paper.WITH_WORDNET),
    Claim(
        "Retrofitting gains little or nothing",
        *("table-6", paper.RETROFIT, "glove", NEGLIGIBLE),
        below=True,
    ),
    Claim("PCA beats retrofitting", "table-6", FUSION, paper.RETROFIT),
    *(
        Claim(text, "table-7", FUSION, "glove", sets=sets)
        for text, sets in (
            ("The fusion finds more synonyms", ("toefl-n", "esl-n")),
            ("The fusion solves more analogies", ("sat-n",)),
            ("More synonyms, on the stand-in", ("wordnet-synonyms-n",)),
            ("More analogies, on the stand-ins", ("u2-test", "u4-test")),
        )
    ),
)
CONTROL_CLAIMS = tuple(
    Claim(f"The fusion beats {control} on {task}", "controls", FUSION, column, sets=sets)
    for task, sets in (("similarity", SIMILARITY), ("both tasks", HELD_OUT))
    for control, column in (
        ("GloVe under the same PCA", paper.ALONE),
        ("GloVe with shuffled rows", paper.SHUFFLED),
        ("glove-clean", "glove-clean"),
    )
)


def evidence(measured: Measured, claim: Claim, thesaurus: str, raw: bool) -> Estimate:
    def mean(column: Column) -> Estimate:
        scores = measured[thesaurus][claim.table]
        return paper.mean(scores, paper.variant(column, thesaurus, raw), claim.sets)

    return mean(claim.column) - mean(claim.baseline) if claim.baseline else mean(claim.column)


def verdict(found: Estimate, margin: float = 0.0, below: bool = False) -> str:
    low, high = found.interval
    if np.isnan(low):
        return NO_DATA
    if low <= margin <= high:
        return UNDECIDED
    return HOLDS if (high < margin) == below else FAILS


def judge(
    measured: Measured, claims: Sequence[Claim] = PAPER_CLAIMS, rescaled: Collection[str] = ()
) -> pd.DataFrame:
    """One row for each claim, thesaurus and recipe.

    The paper's recipe needs each block's own length, so it can't judge a fusion of the `rescaled`.
    """
    records = []
    for claim, thesaurus, raw in product(claims, measured, FORMS):
        found = evidence(measured, claim, thesaurus, raw)
        said, shown = verdict(found, claim.margin, claim.below), str(found)
        fusions = [c for c in (claim.column, claim.baseline) if isinstance(c, Fusion)]
        lost = [name for name in rescaled if any(name in fusion.sources for fusion in fusions)]
        if raw and lost and said != NO_DATA:
            said, shown = UNDECIDED, f"{shown}, but {' and '.join(lost)} came scaled to length 1"
        records.append((claim.text, claim.table, claim.test, thesaurus, FORMS[raw], said, shown))
    columns = ["claim", "table", "holds if", "thesaurus", "recipe", "verdict", "evidence"]
    return pd.DataFrame(records, columns=columns)


def side_by_side(verdicts: pd.DataFrame, thesaurus: str = "lin") -> pd.DataFrame:
    """`judge`'s rows for one thesaurus, with one line for each claim."""
    rows = verdicts[verdicts["thesaurus"] == thesaurus]
    rows = rows.assign(cell=(rows["verdict"] + ": " + rows["evidence"]).str.removesuffix(": "))
    cells = rows.pivot(index="claim", columns="recipe", values="cell")[list(FORMS.values())]
    return rows[["claim", "table", "holds if"]].drop_duplicates().join(cells, on="claim")


def _gain(
    measured: Measured, control: Column, sets: tuple[str, ...], thesaurus: str, raw: bool
) -> Estimate:
    return evidence(measured, Claim("", "controls", FUSION, control, sets=sets), thesaurus, raw)


def gains(
    measured: Measured, control: Column, thesaurus: str = "lin", raw: bool = False
) -> pd.DataFrame:
    """The fusion minus one of its controls, on each held-out test set."""
    sets = paper.usable(measured[thesaurus]["controls"])
    found = {name: _gain(measured, control, (name,), thesaurus, raw) for name in sets}
    records = [(thesaurus, name, gain.value, *gain.interval) for name, gain in found.items()]
    return pd.DataFrame(records, columns=["thesaurus", "benchmark", "gain", "low", "high"])


def summary(measured: Measured, pretrained: str) -> str:
    """What Lin's thesaurus adds under each recipe, and how much of ours is only cleaning."""
    parts = []
    for raw, recipe in FORMS.items():
        won = gains(measured, "glove", raw=raw)["gain"] > 0
        change = _gain(measured, "glove", HELD_OUT, "lin", raw)
        parts.append(f"by {change} under {recipe} (higher on {won.sum()} of {len(won)} test sets)")
    text = (
        f"Joining {pretrained} with Lin's thesaurus changes its mean score {', and '.join(parts)}."
    )
    own = [
        f"by {gain} on {task}"
        for task, sets in (("similarity", SIMILARITY), ("relatedness", HELD_OUT_RELATEDNESS))
        if str(gain := _gain(measured, paper.ALONE, sets, "lin", False))
    ]
    beyond = " Ours also cleans the vectors; beyond that, the thesaurus changes the score "
    return f"{text}{beyond}{' and '.join(own)}." if own else text
