"""Term extraction against ACTER's annotated lists, beside a plain ranking.

    python benchmarks/terms.py [en/corp fr/corp en/htfl]

`corp` is for development and `htfl` for testing. ACTER lists each inflection and acronym as a term
of its own, so our list is scored with its variants, and also without them.
"""

import argparse
import os
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd

from hybridvec_nb import Vectors, sources
from hybridvec_nb.core.corpus import Corpus
from hybridvec_nb.field.terms import find_terms
from hybridvec_nb.sources.catalogue import pipeline_for
from hybridvec_nb.sources.pipelines import fetch_pipeline

PLAIN_LENGTH, PLAIN_CUT = 4, 2_000


def plain_ranking(corpus: Corpus, general: Vectors, tagger: Path) -> list[str]:
    """Runs of nouns and adjectives, by frequency and by rarity in the general language."""
    import spacy  # not before our runs, which would then tag in this process

    counts: Counter[tuple[str, ...]] = Counter()
    for doc in spacy.load(tagger, exclude=["parser", "ner"]).pipe(corpus.passages(), batch_size=32):
        for fits, run in groupby(doc, lambda t: t.pos_ in ("NOUN", "PROPN", "ADJ") and t.is_alpha):
            words = tuple(token.lower_ for token in run) if fits else ()
            for size in range(1, PLAIN_LENGTH + 1):
                counts.update(words[at : at + size] for at in range(len(words) - size + 1))

    def score(run: tuple[str, ...]) -> float:
        ranks = np.where((rows := general.rows(run)) < 0, len(general), rows)
        return np.log1p(counts[run]) * np.log1p(ranks / 1000).mean()

    return [" ".join(run) for run in sorted(counts, key=score, reverse=True)[:PLAIN_CUT]]


def scored(terms: Iterable[str], gold: set[str]) -> dict[str, float]:
    listed = {term.lower() for term in terms}
    right = len(listed & gold)
    return {
        "listed": len(listed),
        "precision": right / len(listed),
        "recall": right / len(gold),
        "f1": 2 * right / (len(listed) + len(gold)),
    }


def get_cpu_seconds() -> float:
    """User and system time of this process and of its finished children."""
    return sum(os.times()[:4])


def compare(part: str) -> pd.DataFrame:
    language, domain = part.split("/")
    folder = sources.path("acter") / part / "annotated"
    lists = folder / "annotations" / "unique_annotation_lists"
    lines = (lists / f"{domain}_{language}_terms.tsv").read_text("utf-8").splitlines()
    gold = {line.split("\t")[0].lower() for line in lines if line}
    texts = (file.read_text("utf-8") for file in sorted((folder / "texts").glob("*.txt")))
    corpus = Corpus(tuple(line for text in texts for line in text.splitlines() if line.strip()))
    tagger = fetch_pipeline(pipeline_for(language) or language)
    general = sources.vectors(tagger)

    rows = {}
    variations = {
        "ours": (general, tagger),
        "ours, no tagger": (general, None),
        "ours, no tagger or vectors": (None, None),
    }
    for name, (vectors, folder_or_none) in variations.items():
        start = get_cpu_seconds()
        table = find_terms(corpus, vectors, tagger=folder_or_none)
        rows[name] = scored([*table["term"], *table["variants"].explode().dropna()], gold)
        rows[name]["cpu seconds"] = get_cpu_seconds() - start
        if name == "ours":
            rows["ours, without variants"] = scored(table["term"], gold)
    rows["plain ranking"] = scored(plain_ranking(corpus, general, tagger), gold)
    return pd.DataFrame.from_dict(rows, orient="index")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["en/corp", "en/htfl"])
    arguments = parser.parse_args()
    for part in arguments.parts:
        print(part, compare(part).round(3).to_string(na_rep=""), sep="\n")
