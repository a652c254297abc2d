"""The report on a field: one offline page, made from the model alone."""

from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hybridvec_nb import notes, outputs
from hybridvec_nb.errors import InputError
from hybridvec_nb.files import PathLike, write_text
from hybridvec_nb.model.page import verdict
from hybridvec_nb.model.page.subject import Subject
from hybridvec_nb.model.page.word_map import word_map
from hybridvec_nb.model.synonyms.finding import EQUIVALENT
from hybridvec_nb.plots import templating
from hybridvec_nb.plots.obscenities import is_obscene

MOST_ROWS = 100  # of any one table
_SUMMARISED = {"gained", "held-out", "benchmarks"}  # a summary ends with a line on each of these
_SOUGHT = 2000  # terms whose synonyms are sought


def _notes(model: Subject) -> list[str]:
    """The summary, less what the page says in its own way."""
    retold = len(model.evidence.keys() & _SUMMARISED)
    return list(dict.fromkeys(model.summary[: len(model.summary) - retold]))


def _neighbours(model: Subject) -> dict[str, pd.DataFrame]:
    """The tables of before and after, with no obscenity that is not the field's own word."""
    own = set(model.own_words)

    def polite(words: str) -> str:
        return ", ".join(word for word in words.split(", ") if word in own or not is_obscene(word))

    tables = {
        name: model.evidence[name].head(MOST_ROWS)
        for name in ("watched", "moved", "common")
        if name in model.evidence
    }
    return {name: t.assign(before=t["neighbours before"].map(polite)) for name, t in tables.items()}


def _synonyms(model: Subject) -> list[tuple[str, pd.DataFrame]]:
    """By kind, terms before plain words. What the material states outright is no news: last."""
    with notes.muted():
        pairs = model.synonyms(_SOUGHT)
    is_plain = ~pairs["term"].isin([*model.terms["term"], *model.glossary["word"]])
    pairs = pairs.iloc[np.lexsort([pairs["score"] == 1, is_plain])]
    by_kind = dict(list(pairs.groupby("kind")))
    return [(kind, by_kind[kind]) for kind in reversed(EQUIVALENT) if kind in by_kind]


def _content(model: Subject) -> dict[str, Any]:
    contests, neighbours = verdict.on_own_material(model.evidence), _neighbours(model)
    shown = [word for table in neighbours.values() for word in table["word"]]
    record = model.vectors.provenance
    return {
        "answer": verdict.answer(contests),
        "how_to_test": verdict.how_to_test(model.evidence, model.glossary),
        "contests": contests,
        "general": verdict.on_test_sets(model.evidence, general=True),
        "ranks": verdict.hidden_ranks(model.evidence),
        "tables": model.evidence,
        "notes": _notes(model),
        "counts": {"own": len(model.own_words), "listed": model.glossary["word"].nunique()},
        "neighbours": neighbours,
        "new_terms": model.terms[~model.terms["in_glossary"].astype(bool)],
        "map": word_map(model, shown, record.get("seed", 0)),
        "synonyms": _synonyms(model),
        "sought": _SOUGHT,
        "record": record,
    }


def write(model: Subject, path: PathLike, overwrite: bool = False) -> None:
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path}: a report is a web page. Use the extension .html.")
    with outputs.writing(path, None, overwrite) as file:
        style = (files("hybridvec_nb.plots") / "report.css").read_text(encoding="utf-8")
        page = templating.environment(__name__).get_template("field.html")
        write_text(page.render(_content(model), name=file.stem, style=style, most=MOST_ROWS), file)
