"""Translators that differ only in their source embeddings: scores and paired tests."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypedDict

import numpy as np
import pandas as pd
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.significance import PairedTest
from scipy import stats

from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.settings.translation import Translator
from hybridvec_nb.translation import split, train, translate

MEASURES = ["train perplexity", "train accuracy", "valid perplexity", "valid accuracy"]


class Trial(TypedDict):
    """What is kept of one trained translator."""

    history: pd.DataFrame
    translations: list[str]


Trials = Mapping[tuple[str, int], Trial]  # by embeddings and seed


def shuffled_beyond(joined: Vectors, width: int, seed: int = 0) -> Vectors:
    """The control: each word keeps its first `width` columns, and gets another word's others."""
    dealt = joined.matrix[np.random.default_rng(seed).permutation(len(joined)), width:]
    return Vectors(joined.words, np.hstack([joined.matrix[:, :width], dealt]))


def trial(
    corpus: pd.DataFrame,
    settings: Translator,
    embeddings: Vectors | None = None,
    seed: int = 0,
    checkpoint: Path | None = None,
) -> Trial:
    """Train a translator, and translate the test split with it."""
    sentences = split(corpus, "test", settings)["source"].tolist()
    model = train(corpus, settings, embeddings, seed, checkpoint)
    return Trial(history=model.history, translations=translate(model, sentences))


def curves(trials: Trials) -> pd.DataFrame:
    histories = {key: found["history"] for key, found in trials.items()}
    return pd.concat(histories, names=["embeddings", "seed"]).reset_index(level=[0, 1])


def score(
    translations: Mapping[str, list[str]], references: list[str], baseline: str
) -> pd.DataFrame:
    """sacreBLEU and chrF of each system, and the paired bootstrap's p against `baseline`."""
    names = sorted(translations, key=lambda name: name != baseline)
    # The text is tokenised already, and is scored as it stands.
    metrics = {
        "BLEU": BLEU(tokenize="none", force=True, references=[references]),
        "chrF": CHRF(references=[references]),
    }
    test = PairedTest([(name, translations[name]) for name in names], metrics, None, "bs")
    _, results = test()
    table = pd.DataFrame(index=pd.Index(results.pop("System"), name="embeddings"))
    for metric, column in zip(metrics, results.values(), strict=True):
        table[metric] = [result.score for result in column]  # type: ignore[union-attr]
        table[f"{metric} p"] = [result.p_value for result in column]  # type: ignore[union-attr]
    return table.astype(float).loc[list(translations)]


def results(trials: Trials, references: list[str], baseline: str) -> pd.DataFrame:
    """A row for each trial, at its best epoch. Tests pair it with the baseline of its own seed."""
    tables = []
    for seed in dict.fromkeys(seed for _, seed in trials):
        same = {name: found for (name, number), found in trials.items() if number == seed}
        best = [
            found["history"].query("best")[["perplexity", "accuracy"]].to_numpy().ravel()
            for found in same.values()
        ]
        measures = pd.DataFrame(best, pd.Index(same, name="embeddings"), MEASURES)
        scores = score({name: same[name]["translations"] for name in same}, references, baseline)
        tables.append(pd.concat([measures, scores], axis=1).assign(seed=seed))
    return pd.concat(tables).set_index("seed", append=True).reset_index()


def verdict(table: pd.DataFrame, name: str, other: str, metric: str = "BLEU") -> str:
    """The gain over `other`, seed by seed: a bootstrap alone would ignore the luck of training."""
    by_seed = table.pivot(index="seed", columns="embeddings", values=metric)
    gains = (by_seed[name] - by_seed[other]).dropna()
    opening = f"{gains.mean():+.2f} {metric}"
    if len(gains) < 2:
        return f"{opening} on one seed, which is too few for a verdict"
    margin = stats.t.ppf(0.975, len(gains) - 1) * gains.sem()
    low, high = gains.mean() - margin, gains.mean() + margin
    outcome = "a gain" if low > 0 else "a loss" if high < 0 else "no clear difference"
    return f"{opening} (95% interval {low:+.2f} to {high:+.2f} over {len(gains)} seeds): {outcome}"
