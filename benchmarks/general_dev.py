"""The general hybrid on the sets that its defaults are chosen by. No test set is read.

    python benchmarks/general_dev.py [--model general.hv]

`rare_words_dev.csv`, `derived_words_dev.csv` and `analogies_dev.csv` are model-labelled. The second
pairs rare affixed words with WordNet relatives, as `rw` does, and none of its first words is in
`rw` or `card660`. No word of the third is in Google's analogies. Its questions are scored among all
words, and among GloVe's alone.
"""

import argparse
from pathlib import Path

import pandas as pd

import hybridvec_nb as hv
from hybridvec_nb import evaluation, sources
from hybridvec_nb.evaluation.catalogue import DEV_SETS

HERE = Path(__file__).parent


def analogy_questions() -> pd.DataFrame:
    """Each pair with every other pair of its relation."""
    pairs = pd.read_csv(HERE / "analogies_dev.csv")
    both = pairs.merge(pairs.rename(columns={"word1": "word3", "word2": "word4"}), on="relation")
    return both[both["word1"] != both["word3"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="a saved model, in place of the default build")
    path = parser.parse_args().model
    model, glove = hv.load(path) if path else hv.build(), sources.vectors("glove")
    names = [*DEV_SETS, *(f"{name}-dev" for name in evaluation.MEDICAL)]
    sets = evaluation.load_benchmarks(names)[0]
    for name in ("rare_words", "derived_words"):
        sets[name] = evaluation.read_benchmark(HERE / f"{name}_dev.csv", name=name)
    compared = {"glove": glove, "hybrid": model.with_backoff(evaluation.words_of(sets))}
    table = evaluation.wide(evaluation.evaluate(compared, sets)).T

    questions = analogy_questions()
    for name, candidates in {"analogies": None, "analogies, GloVe's words": len(glove)}.items():
        answers = (
            evaluation.answer_analogies(vectors, questions, candidates)["3CosAdd"]
            for vectors in (glove, model.vectors)
        )
        table.loc[name] = [(found.str.lower() == questions["word4"]).mean() for found in answers]
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
