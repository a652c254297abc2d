"""The test sets by name, and users' own."""

import os
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hybridvec_nb import notes, sources
from hybridvec_nb.errors import InputError, Unavailable, suggestion
from hybridvec_nb.evaluation.benchmark import Benchmark, Kind, item_words
from hybridvec_nb.evaluation.stand_ins import wordnet_synonyms
from hybridvec_nb.files import PathLike, is_compressed
from hybridvec_nb.sources import benchmarks as readers

SIMILARITY = ("ws353-sim", "simlex999-n", "rg65", "mc30")
RELATEDNESS = ("ws353-rel", "mturk771", "mturk287", "men-n", "ws353")
NINE_SETS = SIMILARITY + RELATEDNESS
DEV_SETS = ("men-dev", "simverb-dev")
TEST_PAIRS = (
    *("ws353", "ws353-sim", "ws353-rel", "simlex999", "rg65", "mc30", "mturk771", "mturk287"),
    *("men-test", "simverb-test", "rw", "card660"),
)
PAIRS = (*TEST_PAIRS, "simlex999-n", "men", "men-n")
# What vectors are ranked by. All are held out: relatedness, then similarity, then rare words.
MAIN = ("men-test", "mturk771", "ws353", "simlex999", "simverb-test", "rw", "card660")
MEDICAL = ("umnsrs-sim", "umnsrs-rel", "bio-simlex", "bio-simverb", "ehr-relb")
GERMAN = ("gur350", "simlex999-de", "ws353-de")
CATEGORIES = ("bless", "ap", "esslli-1a", "esslli-2c")
SYNONYMS = ("toefl", "toefl-n", "esl", "esl-n", "wordnet-synonyms", "wordnet-synonyms-n")
ANALOGY_CHOICES = ("sat", "sat-n", "u2-test", "u4-test")
ANALOGIES = ("google-analogies",)
DEFAULT = (*PAIRS, *CATEGORIES, *SYNONYMS, *ANALOGY_CHOICES, *ANALOGIES)
# The test sets that are a part of another: by name, the whole and which part.
PARTS = {f"{name}-{part}": (name, part) for name in MEDICAL for part in ("dev", "test")} | {
    name: (name.removesuffix("-n"), "n") for name in DEFAULT if name.endswith("-n")
}
KINDS: dict[str, Kind] = {
    **dict.fromkeys((*PAIRS, *DEV_SETS, *MEDICAL, *GERMAN, *PARTS), "pairs"),
    **dict.fromkeys(CATEGORIES, "categories"),
    **dict.fromkeys(SYNONYMS, "synonyms"),
    **dict.fromkeys(ANALOGY_CHOICES, "analogy-choices"),
    **dict.fromkeys(ANALOGIES, "analogies"),
}

NOTES = {
    "men": "Contains men-dev, on which defaults were chosen: draw conclusions from men-test.",
    "men-dev": "A dev set, less the pairs of every test set.",
    "simverb-dev": "A dev set, less the pairs of every test set.",
    "wordnet-synonyms": "A stand-in for TOEFL and ESL. "
    "Vectors built from WordNet have seen its answers.",
    "u2-test": "A stand-in for SAT.",
    "u4-test": "A stand-in for SAT.",
}

READING = {"ehr-relb": {"columns": ["snomed_label_1", "snomed_label_2", "mean_rating"]}}
READERS: dict[Kind, Callable[..., pd.DataFrame]] = {
    "pairs": readers.read_pairs,
    "categories": readers.read_categories,
    "synonyms": readers.read_synonyms,
    "analogy-choices": readers.read_analogy_choices,
    "analogies": readers.read_analogies,
}


def read_published(kind: Kind, name: str) -> pd.DataFrame:
    path = sources.path(name)
    with notes.muted():
        return READERS[kind](path, **READING.get(name, {}))


def read_available(kind: Kind, names: Iterable[str]) -> list[pd.DataFrame]:
    found = []
    for name in names:
        with suppress(Unavailable):
            found.append(read_published(kind, name))
    return found


def item_keys(items: pd.DataFrame) -> list[frozenset[str]]:
    """A pair, or the stem of an analogy, whatever its order and case."""
    return [frozenset(map(str.lower, words)) for words in item_words(items)[:, :2]]


def without(items: pd.DataFrame, test_sets: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """The items that no test set has."""
    tested = {key for test_set in test_sets for key in item_keys(test_set)}
    return items[np.array([key not in tested for key in item_keys(items)], bool)].reset_index(
        drop=True
    )


def analogy_validation(own_test: pd.DataFrame) -> pd.DataFrame | None:
    """The validation questions of u2 and u4 together, less those that any test split has."""
    splits = read_available("analogy-choices", ["u2-valid", "u4-valid"])
    if not splits:
        return None
    tests = [own_test, *read_available("analogy-choices", ["u2-test", "u4-test"])]
    joined = pd.concat(splits, ignore_index=True).fillna("")
    return without(joined.drop_duplicates(["word1", "word2"]), tests)


def _benchmark(name: str, kind: Kind, items: pd.DataFrame, note: str = "") -> Benchmark:
    validation = analogy_validation(items) if kind == "analogy-choices" else None
    return Benchmark(name, kind, items, note, validation)


def read_benchmark(
    path: PathLike, kind: Kind = "pairs", name: str | None = None, **reading: Any
) -> Benchmark:
    """A test set of the user's own, named after its file without the extension.

    `reading` goes to the table reader: `columns`, `sheet` and `encoding`.
    """
    if kind not in READERS:
        raise InputError(f"There is no kind of test set {kind!r}. Use {', '.join(READERS)}.")
    items = READERS[kind](path, **reading)
    if not isinstance(path, str | os.PathLike):
        return _benchmark(name or kind, kind, items)
    uncompressed = Path(path).with_suffix("") if is_compressed(path) else Path(path)
    return replace(_benchmark(name or uncompressed.stem, kind, items), source=str(path))


def for_development(pairs: pd.DataFrame) -> np.ndarray:
    """A third of the pairs, chosen by their words alone, so that every test set agrees."""
    keys = ("\t".join(sorted(map(str.lower, pair))) for pair in item_words(pairs))
    return np.array([zlib.crc32(key.encode()) % 3 == 0 for key in keys], bool)


def part_of(whole: Benchmark, part: str) -> Benchmark:
    name = f"{whole.name}-{part}"
    if part != "n":
        return replace(whole.where(for_development(whole.items) == (part == "dev")), name=name)
    if not len(nouns := whole.nouns()):
        raise Unavailable(
            f"{name}: this copy of {whole.name} marks no nouns. Point {whole.name} at a file "
            "with parts of speech, under [data.files] in the study file."
        )
    return nouns


def load_benchmark(name: str, loaded: dict[str, Benchmark] | None = None) -> Benchmark:
    """A test set of the catalogue, or a part of one `loaded`. Raises Unavailable, with a remedy."""
    if name not in KINDS:
        raise InputError(f"There is no test set {name!r}. {suggestion(name, KINDS)}")
    if name in PARTS:
        whole, part = PARTS[name]
        return part_of((loaded or {}).get(whole) or load_benchmark(whole), part)
    if name == "wordnet-synonyms":
        items = wordnet_synonyms(sources.wordnet().senses)
    else:
        items = read_published(KINDS[name], name)
    if name in DEV_SETS:
        items = without(items, read_available("pairs", TEST_PAIRS))
    return _benchmark(name, KINDS[name], items, NOTES.get(name, ""))


def load_benchmarks(
    names: Iterable[str] | None = None,
) -> tuple[dict[str, Benchmark], dict[str, str]]:
    """The test sets that can be had, and for each of the others, how to get it."""
    found: dict[str, Benchmark] = {}
    missing: dict[str, str] = {}
    for name in DEFAULT if names is None else names:
        try:
            found[name] = load_benchmark(name, found)
        except Unavailable as error:
            missing[name] = str(error)
    return found, missing


def pairs(name_or_path: PathLike, **reading: Any) -> pd.DataFrame:
    """Rated pairs (word1, word2, rating, pos), from the catalogue or from a file."""
    if isinstance(name_or_path, str) and KINDS.get(name_or_path) == "pairs":
        return load_benchmark(name_or_path).items
    return readers.read_pairs(name_or_path, **reading)


def dev_pairs() -> dict[str, pd.DataFrame]:
    """The sets to tune on, less the pairs of every test set. Empty if they can't be had."""
    return {name: found.items for name, found in load_benchmarks(DEV_SETS)[0].items()}
