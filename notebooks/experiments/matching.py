"""How well a medical model matches wording to HPO's terms, of which it may hold only some.

A third of the terms, by the checksum of their ids, are for development. `most` keeps an even
sample of the queries.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from string import ascii_lowercase
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

from experiments.fields import lay_wording, part_of
from hybridvec_nb import notes
from hybridvec_nb.cache import cached
from hybridvec_nb.core.linalg import row_batches, top_k
from hybridvec_nb.core.text import fold
from hybridvec_nb.field.vocabulary import names_of
from hybridvec_nb.model import encoding
from hybridvec_nb.model.model import Model

SHOWN = 5
_NAMES_RANKED = 100  # enough to hold five distinct terms


def hpo_terms(model: Model) -> pd.DataFrame:
    assert model.field, "The model must be the medical one."
    return model.field.glossary[model.field.glossary["id"].str.startswith("HP:")]


def _names(terms: pd.DataFrame) -> pd.DataFrame:
    return terms[["id"]].assign(text=names_of(terms)).explode("text", ignore_index=True)


def _part(rows: pd.DataFrame, part: str, most: int | None) -> pd.DataFrame:
    rows = rows[rows["id"].map(part_of) == part]
    return rows.sample(min(most or len(rows), len(rows)), random_state=0).reset_index(drop=True)


def lay_queries(terms: pd.DataFrame, part: str = "test", most: int | None = None) -> pd.DataFrame:
    """The `id` and `text` of each exact lay synonym that is no name in the glossary."""
    if terms.empty:
        return pd.DataFrame(columns=["id", "text"])
    lay = lay_wording().assign(text=lambda rows: rows["text"].str.lower())
    is_new = ~lay["text"].map(fold).isin(_names(terms)["text"].map(fold))
    lay = lay[is_new & (lay["scope"] == "EXACT") & lay["id"].isin(terms["id"])]
    return _part(lay[["id", "text"]].drop_duplicates(), part, most)


def mistyped(text: str, random: np.random.Generator) -> str:
    """With one letter dropped, added, replaced, or swapped with the next character."""
    at = random.choice([at for at, letter in enumerate(text) if letter.isalpha()])
    head, letter, tail = text[:at], text[at], text[at + 1 :]
    other = str(random.choice([new for new in ascii_lowercase if new != letter.lower()]))
    slips = [tail, other + letter + tail, other + tail, tail[:1] + letter + tail[1:]]
    return head + str(random.choice([slip for slip in slips if slip != letter + tail]))


def typo_queries(terms: pd.DataFrame, part: str = "test", most: int | None = 1000) -> pd.DataFrame:
    rows, random = _part(terms[["id", "word"]], part, most), np.random.default_rng(0)
    return rows[["id"]].assign(text=[mistyped(word, random) for word in rows["word"]])


def _by_best_name(owners: pd.Series, similarities: Callable[[slice], Any], size: int) -> list[Any]:
    ids = owners.to_numpy()
    best = (top_k(similarities(batch), _NAMES_RANKED) for batch in row_batches(size, 256))
    return [list(dict.fromkeys(ids[row]))[:SHOWN] for rows in best for row in rows]


def by_trigrams(terms: pd.DataFrame, texts: Sequence[str]) -> list[list[str]]:
    names, counter = _names(terms), TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3))
    known, asked = counter.fit_transform(names["text"]).T.tocsr(), counter.transform(texts)
    return _by_best_name(names["id"], lambda some: (asked[some] @ known).toarray(), len(texts))


def by_plain_encoder(encoder: str, terms: pd.DataFrame, texts: Sequence[str]) -> list[list[str]]:
    names = _names(terms)
    known, asked = (
        cached(encoding.read, [*part], encoder).astype(np.float32)
        for part in (names["text"], texts)
    )
    return _by_best_name(names["id"], lambda some: asked[some] @ known.T, len(texts))


def _matched(model: Model, texts: Sequence[str], terms: pd.DataFrame, **more: Any) -> pd.DataFrame:
    with notes.muted():
        return model.match(texts, against=terms, **more)


def compare(model: Model, queries: pd.DataFrame) -> pd.DataFrame:
    """For each method, the share of the queries whose term comes first, and in the first five."""
    terms, texts = hpo_terms(model), queries["text"].tolist()
    ranked = {"Tf-idf of trigrams": by_trigrams(terms, texts)}
    ours = {"Ours, without an encoder": model.without_encoders()}
    if "spelling" in model.maps:
        ranked["Plain encoder"] = by_plain_encoder(model.maps["spelling"].encoder, terms, texts)
        untrained = replace(model, field=model.field and replace(model.field, tuned={}))
        ours |= {"Ours, with the encoder untrained": untrained, "Ours": model}
    for name, each in ours.items():
        found = _matched(each, texts, terms, k=SHOWN, min_score=0)
        ranked[name] = found.groupby(level=0)["id"].agg(list).tolist()
    rows = [
        (name, key == ids[0], key in ids)
        for name, lists in ranked.items()
        for key, ids in zip(queries["id"], lists, strict=True)
    ]
    shares = pd.DataFrame(rows, columns=["method", "first", "in five"]).groupby(
        "method", sort=False
    )
    return shares.mean().assign(queries=len(queries)).reset_index()


def lay_matching(model: Model, part: str = "test", most: int | None = None) -> pd.DataFrame:
    return compare(model, lay_queries(hpo_terms(model), part, most))


def typing_errors(model: Model, part: str = "test", most: int | None = 1000) -> pd.DataFrame:
    return compare(model, typo_queries(hpo_terms(model), part, most))


def best_matches(model: Model, part: str = "test", most: int | None = None) -> pd.DataFrame:
    """Each lay query's best `score` and whether that is `right`, and its score once its term is
    `left out`. The terms go in two turns, so that most siblings stay. The build still saw them.
    """
    terms = hpo_terms(model)
    queries = lay_queries(terms, part, most)
    found = _matched(model, queries["text"], terms, k=1, min_score=0)
    turns = [
        _matched(model, some["text"], terms[~terms["id"].isin(some["id"])], k=1, min_score=0)
        for _, some in queries.groupby(queries["id"].factorize()[0] % 2)
    ]
    scores = {"score": found["score"], "left out": pd.concat(turns)["score"]}
    return queries.assign(term=found["term"], right=found["id"] == queries["id"], **scores)


def no_match(best: pd.DataFrame, min_scores: Sequence[float]) -> pd.DataFrame:
    """From `best_matches`: what each threshold refuses, and what it keeps."""
    rows = [
        {
            "min_score": least,
            "left-out terms refused": (best["left out"] < least).mean(),
            "right matches kept": (best["score"][best["right"]] >= least).mean(),
            "matches that are right": best["right"][best["score"] >= least].mean(),
        }
        for least in min_scores
    ]
    return pd.DataFrame(rows)


def calibration(best: pd.DataFrame) -> pd.DataFrame:
    """From `best_matches`: by band of scores, the mean score and the share that is right."""
    bands = best.groupby(pd.cut(best["score"], np.linspace(0, 1, 6)).rename("band"), observed=True)
    summary = bands.agg(queries=("score", "size"), score=("score", "mean"), right=("right", "mean"))
    return summary.reset_index().astype({"band": str})


def speed(model: Model, queries: int = 10_000, terms: int = 20_000) -> dict[str, float]:
    """The time to match distinct mistyped names to terms whose encoding is already cached."""
    assert model.field, "The model must have a glossary."
    chosen, random = model.field.glossary.head(terms), np.random.default_rng(0)
    names = random.choice([word for word in chosen["word"] if word.islower()], queries)
    texts = [mistyped(name, random) for name in names]
    _matched(model, texts[:1], chosen)
    clock, processor = time.perf_counter(), time.process_time()
    _matched(model, texts, chosen)
    spent = {"seconds": time.perf_counter() - clock, "CPU seconds": time.process_time() - processor}
    return {"queries": queries, "terms": len(chosen)} | spent
