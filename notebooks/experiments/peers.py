"""What an analyst could use in place of a field build, and the build with parts left out."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from hybridvec_nb import Vectors, evaluation
from hybridvec_nb.core.centroid import centroids, rank_weights
from hybridvec_nb.core.linalg import unit_rows
from hybridvec_nb.core.text import tokenize
from hybridvec_nb.evaluation.bootstrap import average
from hybridvec_nb.model import building, encoding, field_recipe
from hybridvec_nb.model.field_recipe import Learnt
from hybridvec_nb.progress import progress
from hybridvec_nb.settings.domain import Settings
from hybridvec_nb.study import Study


def by_table(table: Vectors, texts: list[str]) -> Vectors:
    """A text's own row, or else the mean of its words', as a plain file of vectors allows."""
    known = (table.rows(texts) >= 0)[:, None]
    means = centroids([tokenize(text) for text in texts], table, rank_weights(table))
    return Vectors(texts, np.where(known, unit_rows(table.embed(texts)), means))


def by_encoder(encoder: str, texts: list[str]) -> Vectors:
    return Vectors(texts, encoding.read(texts, encoder))


def by_fasttext(corpus: list[str], texts: list[str], epochs: int, seed: int = 0) -> Vectors:
    """Skip-gram fastText with a window of 20, centred. One worker, so that a seed repeats."""
    from gensim.models import FastText

    model = FastText(
        [tokenize(passage) for passage in corpus],
        sg=1,
        vector_size=100,
        window=20,
        alpha=0.05,
        sample=1e-4,
        min_count=3,
        bucket=200_000,
        epochs=epochs,
        workers=1,
        seed=seed,
    ).wv
    centre = unit_rows(model.vectors).mean(axis=0)
    means = [(unit_rows(model[tokenize(t) or [t]]) - centre).mean(axis=0) for t in texts]
    return Vectors(texts, np.array(means))


def side_by_side(texts: list[str], *parts: Vectors) -> Vectors:
    return Vectors(texts, np.hstack([unit_rows(part.embed(texts)) for part in parts]))


def without(part: str, study: Study, learnt: Learnt, texts: list[str]) -> Vectors:
    """`texts` as the build encodes them when it lacks one of PARTS."""
    changed = Settings.of(study.domain, **PARTS[part])
    study = study.model_copy(update={"domain": changed})
    if part == "the encoder's training":
        readings = field_recipe.read_with_encoder(
            study, learnt.material, learnt.footing, learnt.readings, {}
        )
        learnt = replace(learnt, readings=readings, tuned={})
    return building.assemble(study, learnt).with_backoff(texts)


PARTS: dict[str, dict[str, float]] = {
    "the corpus vectors": {"corpus_weight": 0},
    "the thesaurus": {"thesaurus_weight": 0},
    "the definitions and ties": {"glossary_weight": 0},
    "the encoder's training": {},
    "the encoder": {"encoder_weight": 0},
}


def compare(
    candidates: Mapping[str, Vectors], sets: Mapping[str, evaluation.Benchmark], seed: int = 0
) -> pd.DataFrame:
    """Each score, their mean, and the first candidate's lead in it with a paired 95% interval."""
    scores, rows = evaluation.measure(candidates, sets, "all", seed), {}
    means = {name: average([scores[s][name].estimate for s in scores]) for name in candidates}
    for name, mean in progress(means.items(), desc="Comparing"):
        lead = next(iter(means.values())) - mean
        rows[name] = {s: scores[s][name].estimate.value for s in scores} | {"mean": mean.value}
        rows[name] |= dict(zip(("lead", "low", "high"), (lead.value, *lead.interval), strict=True))
    return pd.DataFrame(rows).T.rename_axis("vectors")
