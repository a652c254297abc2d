"""The README's example from empty caches: time, memory, model size and the general test sets.

Usage: python benchmarks/first_result.py [--baseline CHECKOUT]

The published data and the encoders are fetched first, and are not timed. The result cache and
numba's cache start empty. `--baseline` also times the package in another checkout.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

import pandas as pd
from harness import measure

import hybridvec_nb as hv
from hybridvec_nb import evaluation, sources
from hybridvec_nb.model.evidence import GENERAL_BENCHMARKS
from hybridvec_nb.runtime.default_encoders import ENGLISH_ENCODER, STATIC_ENCODER
from hybridvec_nb.runtime.directories import get_data_directory
from hybridvec_nb.sources import encoders

ROOT = Path(__file__).parents[1]
HYBRIDVEC = [sys.executable, "-P", "-c", "from hybridvec_nb.cli import main; main()"]
QUERIES = ["the wire that holds up the mast", "halyrad"]
PEER_MATCH = """
import csv, sys
from sentence_transformers import SentenceTransformer

encoder = SentenceTransformer(sys.argv[1], device="cpu")
texts = [f"{row['term']}: {row['definition']}" for row in csv.DictReader(open(sys.argv[2]))]
print(encoder.similarity(encoder.encode(sys.argv[3:]), encoder.encode(texts)).argmax(1))
"""


def fetch_inputs():
    for name in ("en_core_web_lg", "wordnet", *GENERAL_BENCHMARKS):
        sources.path(name)
    for name in (STATIC_ENCODER, ENGLISH_ENCODER):
        encoders.folder(encoders.pinned(name))


def create_work_directory(directory, checkout):
    """Fill `directory` with the inputs, and return the environment that runs `checkout` in it."""
    shutil.copytree(ROOT / "data/examples", directory)
    (directory / "data").mkdir()
    (directory / "data/sources").symlink_to(get_data_directory() / "sources")
    glossary = pd.read_csv(ROOT / "data/examples/finance_glossary.csv").head(26)
    glossary.to_csv(directory / "other_glossary.csv", index=False)
    pd.DataFrame({"Subject": QUERIES}).to_csv(directory / "queries.csv", index=False)
    return {
        "PYTHONPATH": str(checkout),
        "HYBRIDVEC_DATA": str(directory / "data"),
        "NUMBA_CACHE_DIR": str(directory / "numba"),
    }


def make_build_arguments(directory, output, glossary):
    inputs = ["--corpus", directory / "notes", "--dictionary", directory / glossary]
    return ["build", "-o", directory / output, *inputs]


def measure_median(command, environment=None):
    """The median of three runs, by CPU time."""
    results = [measure(command, env=environment) for _ in range(3)]
    return sorted(results, key=lambda result: result.cpu_seconds)[1]


def measure_commands(directory, environment):
    match_files = [directory / "boats.hv", directory / "queries.csv"]
    builds = {
        "first build": make_build_arguments(directory, "boats.hv", "glossary.csv"),
        "another glossary": make_build_arguments(directory, "other.hv", "other_glossary.csv"),
    }
    results = {job: measure([*HYBRIDVEC, *args], env=environment) for job, args in builds.items()}
    match = [*HYBRIDVEC, "match", *match_files, "-o", directory / "matched.csv"]
    return results | {"match two rows": measure_median(match, environment)}


def print_sizes_and_scores(directory, environment):
    hv.load(directory / "boats.hv").save(directory / "small.hv", general_words=30_000)
    for name in ("boats.hv", "small.hv"):
        print(f"{name}: {(directory / name).stat().st_size / 1e6:.1f} MB")
    measure([*HYBRIDVEC, "build", "-o", directory / "general.hv"], env=environment)
    scores = hv.evaluate({"general": directory / "general.hv"}, evaluation.MAIN)
    table = scores.pivot_table("score", "vectors", "benchmark", sort=False)
    print(table.assign(mean=table.mean(axis=1)).round(3).to_string())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", type=Path, help="another checkout, to time in the same run")
    baseline = parser.parse_args().baseline
    fetch_inputs()
    results = {}
    with tempfile.TemporaryDirectory() as temporary:
        directory = Path(temporary, "current")
        environment = create_work_directory(directory, ROOT)
        results["HybridVec"] = measure_commands(directory, environment)
        encoder = encoders.folder(encoders.pinned(ENGLISH_ENCODER))
        peer = [sys.executable, "-c", PEER_MATCH, encoder, directory / "glossary.csv", *QUERIES]
        results["sentence-transformers"] = {"match two rows": measure_median(peer)}
        print_sizes_and_scores(directory, environment)
        if baseline:
            directory = Path(temporary, "baseline")
            environment = create_work_directory(directory, baseline.resolve())
            results["baseline"] = measure_commands(directory, environment)
    rows = [
        (job, side, result.cpu_seconds, result.seconds, result.peak_mb)
        for side, results_by_job in results.items()
        for job, result in results_by_job.items()
    ]
    table = pd.DataFrame(rows, columns=["job", "side", "CPU-seconds", "seconds", "peak MB"])
    own_seconds = table.groupby("job")["CPU-seconds"].transform("first")
    print(table.assign(ratio=table["CPU-seconds"] / own_seconds).round(1).to_string(index=False))


if __name__ == "__main__":
    main()
