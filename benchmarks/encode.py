"""`encode` with no encoder, against model2vec on the exported folder and against MiniLM."""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from harness import measure
from scipy.stats import spearmanr

import hybridvec_nb as hv
from hybridvec_nb import sources

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
ROUNDS = 5


def encoder(side, source):
    if side == "HybridVec":
        return hv.load(source).without_encoders().encode
    if side == "model2vec":
        from model2vec import StaticModel

        return StaticModel.from_pretrained(source).encode
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(source, device="cpu").encode


def run_side(side, source, texts_file):
    """By CPU time. No text is read twice, since tokenizers remember what they have seen."""
    texts, start = json.loads(Path(texts_file).read_text()), time.process_time()
    encode = encoder(side, source)
    encode(["a first text"])
    found, rates = {"ready in s": time.process_time() - start}, []
    for turn in range(ROUNDS):
        batch, start = texts[turn::ROUNDS][: 256 if side == "MiniLM" else None], time.process_time()
        encode(batch)
        rates.append(len(batch) / (time.process_time() - start))
    found["texts a second"] = sorted(rates)[ROUNDS // 2]
    for name in ("stsb-dev", "stsb-test"):
        pairs = pd.read_csv(sources.path(name), header=None)
        cosines = (encode(pairs[0].tolist()) * encode(pairs[1].tolist())).sum(axis=1)
        found[name] = spearmanr(cosines, pairs[2]).statistic
    print(json.dumps(found))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="A saved model; by default the general one is built.")
    parser.add_argument("--side", nargs=3, help=argparse.SUPPRESS)
    arguments, rows = parser.parse_args(), {}
    if arguments.side:
        return run_side(*arguments.side)
    with tempfile.TemporaryDirectory() as folder:
        saved, exported, texts = (Path(folder, name) for name in ("m.hv", "export", "texts.json"))
        if not arguments.model:
            hv.build().save(saved)
        saved = arguments.model or saved
        hv.load(saved).export(exported)
        definitions = sources.wordnet().senses["definition"].drop_duplicates()
        texts.write_text(json.dumps(definitions.sample(50_000, random_state=0).tolist()))
        for side, source in {"HybridVec": saved, "model2vec": exported, "MiniLM": MINILM}.items():
            result = measure([sys.executable, __file__, "--side", side, source, texts], threads=1)
            rows[side] = json.loads(result.output) | {"peak MB": result.peak_mb}
    table = pd.DataFrame(rows).T
    table["ours is faster by"] = table["texts a second"].iloc[0] / table["texts a second"]
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
