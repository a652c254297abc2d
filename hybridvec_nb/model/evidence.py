"""What a build changed, and whether it helped, shown on the field's own material."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from hybridvec_nb import evaluation
from hybridvec_nb.core.corpus import Corpus
from hybridvec_nb.core.linalg import row_batches, unit_rows
from hybridvec_nb.core.text import fold
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.evaluation import Benchmark
from hybridvec_nb.evaluation.bootstrap import mean_estimate
from hybridvec_nb.model.model import Model
from hybridvec_nb.model.neighbours import list_general_neighbours

GENERAL_BENCHMARKS = ("men-test", "mturk771", "ws353", "rw", "simlex999", "simverb-test")
TABLES = ("watched", "common", "moved", "gained", "held-out", "benchmarks")
OURS = "this build"
NEIGHBOURS = 6
SHOWN_WORDS = 25
DESCRIBED_NEW_WORDS = 200
FEWEST_HIDDEN = 10


def _nearest_general_words(vectors: Vectors, words: Sequence[str]) -> list[str]:
    """As `_nearest` for a general model, in one pass over its table for each batch of `words`."""
    known_words, neighbours = [word for word in words if word in vectors], {}
    for batch in row_batches(len(known_words), 64):
        batch_words = known_words[batch]
        for word, cosines in zip(batch_words, vectors.cosines(vectors[batch_words]), strict=True):
            neighbours[word] = list_general_neighbours(vectors, cosines, [word], NEIGHBOURS)
    return [", ".join(neighbours.get(word, ())) for word in words]


def _nearest(model: Model, words: Iterable[str]) -> list[str]:
    if model.field is None:
        return _nearest_general_words(model.vectors, list(words))
    return [
        ", ".join(model.neighbours(word, NEIGHBOURS)["word"]) if word in model.vectors else ""
        for word in words
    ]


def _uses(model: Model) -> pd.Series:
    """Of each of the field's words; a term's include its variants and its uses in longer terms."""
    assert model.field
    tokens = pd.Series(model.field.uses, model.own_words, dtype=int)
    terms = model.terms.drop_duplicates("term").set_index("term")["count"]
    return pd.concat([tokens, terms.reindex(tokens.index)], axis=1).max(axis=1).astype(int)


def before_and_after(start: Model, model: Model, words: Sequence[str]) -> pd.DataFrame:
    keys = [model.vectors.words[row] if row >= 0 else "" for row in model.vectors.rows(words)]
    return pd.DataFrame(
        {
            "word": list(words),
            "uses": _uses(model).groupby(level=0).max().reindex(keys, fill_value=0).to_numpy(),
            "neighbours before": _nearest(start, words),
            "neighbours after": _nearest(model, words),
        }
    )


def _count_other_uses(table: pd.DataFrame, corpus: Corpus) -> pd.DataFrame:
    """`table`, with the uses of words outside the domain's vocabulary counted in `corpus`."""
    keys = table["word"][table["uses"] == 0].map(fold)
    if len(keys):
        counts = replace(corpus, phrases=tuple(keys)).word_counts()
        table.loc[keys.index, "uses"] = [counts.get(key, 0) for key in keys]
    return table


def compare_neighbours(
    start: Model, model: Model, corpus: Corpus, watched_words: Sequence[str]
) -> dict[str, pd.DataFrame]:
    """The tables `watched`, `common` and `moved` of `before_and_after`, from one search."""
    words_by_table = {
        "watched": watched_words,
        "common": commonest_terms(model),
        "moved": moved_most(start, model),
    }
    combined = before_and_after(start, model, list(chain(*words_by_table.values())))
    names = np.repeat(list(words_by_table), [len(words) for words in words_by_table.values()])
    tables = {name: combined[names == name].reset_index(drop=True) for name in words_by_table}
    return tables | {"watched": _count_other_uses(tables["watched"], corpus)}


def commonest_terms(model: Model, count: int = SHOWN_WORDS) -> list[str]:
    terms = model.terms.sort_values("count", ascending=False, kind="stable")["term"].tolist()
    listed = terms or (model.field.glossary["word"].tolist() if model.field else [])
    return [term for term in dict.fromkeys(listed) if term in model.vectors][:count]


def moved_most(start: Model, model: Model) -> list[str]:
    """The common words whose cosines with the field's other common words changed most."""
    words = [word for word in model.own_words[:3000] if word in start.vectors]
    if len(words) < 3:
        return []
    before, after = (unit_rows(found.vectors[words]) for found in (start, model))
    then, now = (rows @ (rows - rows.mean(axis=0)).T for rows in (before, after))
    agreement = pd.Series((unit_rows(then) * unit_rows(now)).sum(axis=1), words)
    return agreement.nsmallest(SHOWN_WORDS).index.tolist()


def gained(start: Model, model: Model) -> pd.DataFrame:
    """The words that had no vector, the most used first. The first few get neighbours."""
    assert model.field
    new = _uses(model)[model.field.rows >= len(start.vectors)].sort_values(
        ascending=False, kind="stable"
    )
    table = pd.DataFrame({"word": pd.Series(new.index, dtype=str), "uses": new.to_numpy()})
    table["in glossary"] = (
        table["word"].str.lower().isin(model.field.glossary["word"].map(str.lower))
    )
    found = _nearest(model, table["word"].head(DESCRIBED_NEW_WORDS))
    return table.assign(neighbours=found + [""] * (len(table) - len(found)))


def definition_ranks(
    hidden: pd.DataFrame, rivals: list[str], placed: Mapping[str, tuple[np.ndarray, np.ndarray]]
) -> pd.DataFrame:
    """Each hidden term's rank among `rivals`, by cosine to the best placed of its definitions.

    `placed` has, for each method, a row for each definition and a row for each rival.
    """
    own, ranks = pd.Index(rivals).get_indexer(hidden["word"]), {}
    for method, (definitions, terms) in placed.items():
        cosines = unit_rows(definitions.astype(np.float32)) @ unit_rows(terms.astype(np.float32)).T
        # Ties count against the term, so a definition with no known word ranks last.
        ranks[method] = (cosines >= cosines[np.arange(len(own)), own, None]).sum(axis=1)
    table = pd.DataFrame(ranks, pd.Index(hidden["word"], name="term", dtype=str))
    return table.groupby(level=0, sort=False).min().assign(among=len(rivals)).reset_index()


def benchmarks(
    start: Model, model: Model, own: Sequence[Benchmark], english: bool, seed: int = 0
) -> pd.DataFrame:
    """Scores before and after, with a paired 95% interval on the change.

    The user's sets are scored through `encode`, and the general ones by the tables.
    """
    general = list(evaluation.load_benchmarks(GENERAL_BENCHMARKS)[0].values()) if english else []
    stages, words = {"before": start, "after": model}, evaluation.words_of(own)
    parts = [
        evaluation.evaluate(
            {name: read(m) for name, m in stages.items()}, sets, "all", seed, baseline="before"
        )
        for sets, read in ((own, lambda m: m.through_encode(words)), (general, lambda m: m.vectors))
        if sets
    ]
    if not parts:
        return pd.DataFrame()
    scores = pd.concat(parts)
    before, after = (scores[scores["vectors"] == name].set_index("benchmark") for name in stages)
    columns = {
        "before": before["score"],
        "after": after["score"],
        "change": after["difference"],
        "low": after["difference_low"],
        "high": after["difference_high"],
        "items": after["items"],
        "coverage before": before["coverage"],
        "coverage after": after["coverage"],
    }
    return pd.DataFrame(columns).reset_index()


def describe_gained(table: pd.DataFrame) -> str:
    return (
        f"Words and terms that gained a vector: {len(table):,}. Glossary terms among them: "
        f"{int(table['in glossary'].sum()):,}."
    )


def describe_held_out(table: pd.DataFrame) -> str:
    ranks = table.drop(columns=["term", "among"])
    sentences = [
        f"{len(table):,} glossary terms had their definitions hidden from the build. From the "
        f"definition alone, it picks the right one of {table['among'].iloc[0]:,} terms in "
        f"{(ranks[OURS] == 1).mean():.0%} of cases."
    ]
    for method in ranks.columns.drop(OURS):
        low, high = mean_estimate((1 / ranks[OURS] - 1 / ranks[method]).to_numpy(float)).interval
        verdict = "beats" if low > 0 else "is worse than" if high < 0 else "can't be told from"
        sentences.append(f"That {verdict} the {method} ({(ranks[method] == 1).mean():.0%}).")
    return " ".join(sentences)


def describe_benchmarks(table: pd.DataFrame) -> str:
    scored = table.dropna(subset="change")
    if len(scored) and (scored["after"] == scored["before"]).all():
        return f"The mean score on the test sets is {scored['after'].mean():.3f}, as before."
    sentences = []
    for is_general, part in scored.groupby(scored["benchmark"].isin(GENERAL_BENCHMARKS)):
        fell, rose = (", ".join(part["benchmark"][s]) for s in (part["high"] < 0, part["low"] > 0))
        sentences.append(
            f"Adapting changed the score on {'the general' if is_general else 'your'} test sets by "
            f"{part['change'].mean():+.3f} on average. Beyond chance, it fell on {fell or 'none'} "
            f"and rose on {rose or 'none'}."
        )
    return " ".join(sentences) or "The vectors know too few of the test words to be compared."


DESCRIBERS = {
    "gained": describe_gained,
    "held-out": describe_held_out,
    "benchmarks": describe_benchmarks,
}
