"""What the front page says about a run."""

import json
from typing import Any

import pandas as pd

from hybridvec_nb import evaluation, plots
from hybridvec_nb.sources.catalogue import SOURCES

MAIN_BENCHMARKS = list(evaluation.MAIN)
MAIN_VECTORS = ["glove", "glove-clean", "hybrid"]


def main_scores(scores: pd.DataFrame) -> pd.DataFrame:
    """The headline protocol on the main benchmarks, in their order."""
    main = scores[(scores["protocol"] == "all") & scores["benchmark"].isin(MAIN_BENCHMARKS)]
    main = main.dropna(subset="score").drop_duplicates(["vectors", "benchmark"], keep="last")
    return main.sort_values("benchmark", key=lambda c: c.map(MAIN_BENCHMARKS.index), kind="stable")


def main_figure(main: pd.DataFrame) -> dict[str, Any] | None:
    shown = [name for name in MAIN_VECTORS if name in set(main["vectors"])]
    return json.loads(plots.comparison(main, shown).to_json()) if shown else None


def leaderboard(main: pd.DataFrame) -> dict[str, Any]:
    """One row of scores for each set of vectors, best mean first. A mean needs every benchmark."""
    benchmarks = list(main["benchmark"].unique())
    grid = main.pivot(index="vectors", columns="benchmark", values="score")
    means = grid.mean(axis=1, skipna=False).sort_values(ascending=False, kind="stable")
    marked = main.assign(best=main["score"] == main["benchmark"].map(grid.max()))
    cells = {(row["vectors"], row["benchmark"]): row for row in marked.to_dict("records")}
    rows = [
        {"name": name, "mean": mean, "cells": [cells.get((name, b)) for b in benchmarks]}
        for name, mean in means.items()
    ]
    return {"benchmarks": benchmarks, "rows": rows}


def headlines(records: dict[str, dict[str, Any]]) -> list[dict[str, str]]:
    """The findings marked as headlines, the page's answer first; without any, each one's first."""
    by_notebook = [
        [finding | {"number": number, "question": ""} for finding in records[number]["findings"]]
        for number in sorted(records, key=lambda number: (number != "05", number < "10", number))
    ]
    marked = [finding for found in by_notebook for finding in found if finding["headline"]]
    if len(marked) > 1 and marked[1]["number"] == "05":  # which parts the gain comes from
        marked.insert(0, marked.pop(1) | {"question": "What each part adds to the score"})
    return marked or [found[0] for found in by_notebook if found]


def is_unavailable_list(table_name: str) -> bool:
    """A notebook lists what it could not get in a table whose name starts with `unavailable`."""
    return table_name.startswith("unavailable")


def unavailable(records: dict[str, dict[str, Any]]) -> dict[str, str]:
    """Each missing source, and how to get it."""
    return {
        row[0]: row[-1]
        for record in records.values()
        for name, table in record["tables"].items()
        if is_unavailable_list(name)
        for row in table["rows"]
    }


def credits() -> list[tuple[str, str, str]]:
    """Sources, credit and terms, with the files of one data set on one row."""
    names: dict[tuple[str, str], list[str]] = {}
    for source in SOURCES.values():
        names.setdefault((source.credit, source.terms), []).append(source.name)
    return [(", ".join(files), credit, terms) for (credit, terms), files in names.items()]


def versions(records: dict[str, dict[str, Any]]) -> dict[str, str]:
    """Each library's version; all of them, if the notebooks ran under different ones."""
    used = pd.DataFrame([record["provenance"]["versions"] for record in records.values()])
    return {str(name): " and ".join(column.dropna().unique()) for name, column in used.items()}
