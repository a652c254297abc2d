"""Measure how often `match` accepts a term that contradicts the query.

Usage: python benchmarks/matching_conflicts.py MODEL.hv [--without-encoders]

Each query of contrast_pairs.csv is matched to its term and to two unrelated ones. The pairs are
model-written and model-labelled. Those with the conflict `none` mean the same, and should match.
The check was not tuned on the pairs whose split is `held-out`.
"""

import argparse
from pathlib import Path

import pandas as pd

import hybridvec_nb as hv
from hybridvec_nb import notes

DISTRACTORS = ["garden gnome", "violin lesson"]


def match_pairs(model):
    """Return the pairs, with whether `match` accepts each term and the score that it gives."""
    pairs = pd.read_csv(Path(__file__).with_name("contrast_pairs.csv"), keep_default_na=False)
    scores = []
    with notes.muted():
        for query, term in pairs[["query", "term"]].to_numpy():
            best = model.match(query, 1, [term, *DISTRACTORS]).iloc[0]
            scores.append(best["score"] if best["term"] == term else 0.0)
    return pairs.assign(score=scores)


def summarize_pairs(pairs):
    """Count the accepted pairs, by split and by whether they conflict."""
    pairs = pairs.assign(
        conflicting=pairs["conflict"] != "none",
        accepted=pairs["score"] > 0,
        confident=pairs["score"] >= 0.9,
    )
    return pairs.groupby(["conflicting", "split"]).agg(
        pairs=("score", "size"), accepted=("accepted", "sum"), at_least_90=("confident", "sum")
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--without-encoders", action="store_true")
    arguments = parser.parse_args()
    model = hv.load(arguments.model)
    print(
        summarize_pairs(
            match_pairs(model.without_encoders() if arguments.without_encoders else model)
        )
    )
