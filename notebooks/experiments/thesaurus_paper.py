"""Tables 1 to 7 of Jana and Goyal (2018), made again under protocol `shared`, with controls."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import product
from string import ascii_uppercase
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from experiments import fusions
from experiments.published import figures
from hybridvec_nb.core.graph import Graph
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.evaluation import NINE_SETS, Benchmark, measure, words_of
from hybridvec_nb.evaluation.bootstrap import Estimate, average
from hybridvec_nb.evaluation.scoring import Scores, tabulate
from hybridvec_nb.fusion.combine import concat
from hybridvec_nb.progress import progress
from hybridvec_nb.settings.evaluation import Fusion, Settings

Column = str | Fusion  # a result's name, or what to make from results
Measured = dict[str, dict[str, Scores]]  # by thesaurus, then by table

THESAURI = ("lin", "corpus")
FORMS = {True: "the paper's recipe", False: "our recipe"}  # by `raw`
EMBEDDINGS = {"d2v-d": "deepwalk", "d2v-l": "line", "d2v-n": "node2vec"}
# men-n contains men-dev, on which our recipe was chosen, so no mean or verdict counts it.
HELD_OUT = tuple(name for name in NINE_SETS if name != "men-n")
QUESTION_SETS = ("toefl-n", "esl-n", "sat-n")
# Shown where they can be had: the stand-ins, and files that mark no nouns.
OTHER_QUESTION_SETS = ("toefl", "esl", "sat", "wordnet-synonyms-n", "u2-test", "u4-test")
MIN_ITEMS = 10  # resampling fewer says nothing of their uncertainty


def fused(method: Any, *sources: str, **options: Any) -> Fusion:
    return Fusion(method=method, sources=sources, **options)


FUSION = fused("pca", "glove", "d2v-n")
CONCAT = fused("concat", "glove", "d2v-n")
SVD = fused("svd", "glove", "d2v-n")
ALONE = fused("pca", "glove")
SHUFFLED = fused("pca", "glove", "d2v-n", shuffled=["d2v-n"])
WITH_WORD2VEC = fused("pca", "glove", "word2vec")
WITH_WORDNET = fused("pca", "glove", "wn2v")
WITH_BOTH = fused("pca", "glove", "wn2v", "d2v-n")
RETROFIT = fused("retrofit", "glove", "thesaurus", raw=True)


class Table(NamedTuple):
    title: str
    columns: tuple[Column, ...]  # the first is the baseline
    rows: tuple[str, ...] = NINE_SETS


def _joined_with(first: str) -> tuple[Column, ...]:
    choices = product(("d2v-d", "d2v-n"), ("concat", "pca"))
    return (first, *(fused(method, first, second) for second, method in choices))


TABLES = {
    "table-1": Table("Each set of vectors alone", ("glove", "word2vec", *EMBEDDINGS)),
    "table-2": Table("glove joined with the thesaurus", _joined_with("glove")),
    "table-3": Table("word2vec joined with the thesaurus", _joined_with("word2vec")),
    "table-4": Table("The thesaurus against word2vec as a partner", (WITH_WORD2VEC, FUSION)),
    "table-5": Table("The thesaurus against WordNet", (FUSION, WITH_WORDNET, WITH_BOTH)),
    "table-6": Table("Retrofitting", ("glove", RETROFIT, FUSION)),
    "table-7": Table(
        "Synonym and analogy questions",
        ("glove", "d2v-n", FUSION),
        QUESTION_SETS + OTHER_QUESTION_SETS,
    ),
    "controls": Table(
        "The fusion against controls",
        (
            *("glove", "glove-clean", ALONE, SHUFFLED),
            *(fused("retrofit", "glove-clean", "thesaurus"), FUSION),
        ),
    ),
    "reductions": Table("Ways to reduce the concatenation", (CONCAT, SVD, FUSION)),
}


def name_of(column: Column) -> str:
    return column if isinstance(column, str) else column.name


def variant(column: Column, thesaurus: str = "lin", raw: bool = False) -> Column:
    """What a column stands for, with this thesaurus and under this recipe."""
    if column == "thesaurus":
        return f"thesaurus-{thesaurus}"
    if isinstance(column, str):
        suffix = "-corpus" * (thesaurus == "corpus") + "-plain" * raw
        return column + suffix if column in EMBEDDINGS else column
    renamed = {
        field: [variant(source, thesaurus, raw) for source in getattr(column, field)]
        for field in ("sources", "shuffled")
    }
    return Fusion.of(column, raw=column.raw if column.method == "retrofit" else raw, **renamed)


def unweighted(graph: Graph) -> Graph:
    return Graph(graph.words, graph.adjacency.sign())


def measure_tables(
    inputs: fusions.Inputs, benchmarks: Mapping[str, Benchmark], settings: Settings, seed: int = 0
) -> Measured:
    """Every table, for both thesauri, with both recipes on the items that all its sources cover.

    The fusions are fitted as usual, but only the rows of the test sets' words are worked out.
    """
    rows = {row for table in TABLES.values() for row in table.rows}
    words = words_of(found for name, found in benchmarks.items() if name in rows)

    @cache
    def vectors(column: Column) -> Vectors:
        if isinstance(column, Fusion):
            return fusions.make(column, inputs, settings, seed, words).subset(words)
        return inputs[column].subset(words)  # type: ignore[union-attr]

    def scores(table: Table, thesaurus: str) -> Scores:
        test_sets = [benchmarks[row] for row in table.rows if row in benchmarks]
        if not test_sets:
            return {}
        columns = [variant(column, thesaurus, raw) for raw in FORMS for column in table.columns]
        compared = {name_of(column): vectors(column) for column in columns}
        return measure(compared, test_sets, "shared", seed, settings.resamples)

    return {
        thesaurus: {
            key: scores(table, thesaurus)
            for key, table in progress(TABLES.items(), desc=f"Tables, {thesaurus}", unit="table")
        }
        for thesaurus in THESAURI
    }


def table_scores(measured: Measured) -> pd.DataFrame:
    """The tables' scores as rows for results.csv."""
    every = [scores for tables in measured.values() for scores in tables.values() if scores]
    return pd.concat([tabulate(scores, "shared") for scores in every], ignore_index=True)


def usable(scores: Scores, sets: Sequence[str] = HELD_OUT) -> list[str]:
    """Those of `sets` on which every column has a score, from enough items."""
    return [
        name
        for name in sets
        if name in scores
        and all(
            s.items >= MIN_ITEMS and np.isfinite(s.estimate.value) for s in scores[name].values()
        )
    ]


def mean(scores: Scores, column: Column, sets: Sequence[str] = HELD_OUT) -> Estimate:
    """Over the usable ones of `sets`; NaN if there are none."""
    found = [scores[name][name_of(column)].estimate for name in usable(scores, sets)]
    return average(found) if found else Estimate(np.nan, np.full(1, np.nan))


def _printed(key: str, sets: Sequence[str]) -> pd.DataFrame:
    """The paper's figure for each column of a table on each of `sets`, where it has one."""
    names = [name_of(column) for column in TABLES[key].columns]
    return figures("thesaurus-tables").reindex(index=names, columns=sets)


def table(measured: Measured, key: str, raw: bool = False) -> pd.DataFrame:
    """One table for both thesauri: each score, the paper's, and the difference from column A.

    Where a test set is missing, its cells name the source that the user has to supply.
    """
    layout, records = TABLES[key], []
    printed = _printed(key, layout.rows)
    for thesaurus, tables in measured.items():
        scores = tables[key]
        columns = [variant(column, thesaurus, raw) for column in layout.columns]
        rows = {
            row: [row] for row in layout.rows if row in scores or row not in OTHER_QUESTION_SETS
        }
        if averaged := usable(scores):
            rows["mean, without men-n"] = averaged
        for row, sets in rows.items():
            cells = [[scores[s][name_of(c)] for s in sets if s in scores] for c in columns]
            found = [average([score.estimate for score in cell]) for cell in cells if cell]
            record: dict[str, object] = {"thesaurus": thesaurus, "benchmark": row}
            record["items"] = sum(score.items for score in cells[0])
            needs = f"needs {row.removesuffix('-n')}" + " with nouns marked" * row.endswith("-n")
            for place, name in enumerate(printed.index):
                letter, value = ascii_uppercase[place], found[place].value if found else needs
                record[f"{letter}: {name}"] = "too few items" if pd.isna(value) else value
                if key.startswith("table"):
                    record[f"{letter} paper"] = printed.loc[name, sets].mean()
                if place:
                    difference = str(found[place] - found[0]) if found else ""
                    record[f"{letter} \N{MINUS SIGN} A"] = difference
            records.append(record)
    return pd.DataFrame(records)


def overview(measured: Measured, keys: Sequence[str], thesaurus: str = "lin") -> pd.DataFrame:
    """A line for each column of those tables: its mean as printed, and under each recipe."""
    records = []
    for key in keys:
        scores = measured[thesaurus][key]
        printed = _printed(key, usable(scores)).mean(axis=1)
        for column, (name, figure) in zip(TABLES[key].columns, printed.items(), strict=True):
            means = [mean(scores, variant(column, thesaurus, raw)).value for raw in FORMS]
            records.append((key, name, figure, *means))
    return pd.DataFrame(records, columns=["table", "vectors", "as printed", *FORMS.values()])


def by_length(
    first: Vectors, second: Vectors, benchmarks: Mapping[str, Benchmark], seed: int = 0
) -> pd.DataFrame:
    """What raw concatenation gains over `first`, as `second` is scaled to a `ratio` of its length.

    The row marked `own` leaves `second` as it is. Lengths are medians over the test words.
    """
    test_sets = [benchmarks[name] for name in HELD_OUT if name in benchmarks]
    words = [word for word in words_of(test_sets) if word in first and word in second]
    first, second = first.subset(words), second.subset(words)
    own = float(np.median(second.norms) / np.median(first.norms))
    ratios = sorted({own, *np.geomspace(1 / 16, 2, 11).tolist()})
    joined = {str(r): concat(first, second, weights=[1, r / own], raw=True) for r in ratios}
    scores = measure({"first": first} | joined, test_sets, "shared", seed)
    gains = [mean(scores, name) - mean(scores, "first") for name in joined]
    rows = [(r, r == own, g.value, *g.interval) for r, g in zip(ratios, gains, strict=True)]
    return pd.DataFrame(rows, columns=["ratio", "own", "gain", "low", "high"])
