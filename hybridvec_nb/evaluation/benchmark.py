"""A test set: one row for each item, whatever the task."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath
from typing import Literal

import numpy as np
import pandas as pd

Kind = Literal["pairs", "categories", "synonyms", "analogy-choices", "analogies"]


def item_words(items: pd.DataFrame) -> np.ndarray:
    """The columns word1, word2, ... as an array; "" pads a question with fewer choices."""
    columns = [name for name in items.columns.tolist() if re.fullmatch(r"word\d+", str(name))]
    return np.column_stack([np.asarray(items[name].array, object) for name in columns])


@dataclass(frozen=True)
class Benchmark:
    """`items` holds the words in columns word1, word2, ..., and beside them:

    pairs            rating, pos
    categories       category
    synonyms         answer (from 0), pos; word1 is the question, the rest are the choices
    analogy-choices  answer, pos; word1 and word2 are the stem, the rest are pairs to choose from
    analogies        section; word1 is to word2 as word3 is to word4
    """

    name: str
    kind: Kind
    items: pd.DataFrame
    note: str = ""
    validation: pd.DataFrame | None = None  # questions on which w1 and w2 are searched
    source: str = ""  # the path of a user's file, to tell test sets of one name apart

    def __len__(self) -> int:
        return len(self.items)

    @cached_property
    def keys(self) -> np.ndarray:
        """A hash of each item's words, whatever their case or, in a pair, their order."""
        words = item_words(self.items)
        lowered = np.array([word.lower() for word in words.ravel()], object)
        hashes = pd.util.hash_array(lowered).reshape(words.shape)
        if self.kind != "pairs":
            hashes *= 2 * np.arange(words.shape[1], dtype=np.uint64) + np.uint64(1)
        return hashes.sum(axis=1)

    def where(self, keep: np.ndarray | pd.Series) -> Benchmark:
        return replace(self, items=self.items[keep].reset_index(drop=True))

    def nouns(self) -> Benchmark:
        """The items marked as nouns; empty where the file gives no parts of speech."""
        return replace(self.where(self.items["pos"] == "n"), name=f"{self.name}-n")


Benchmarks = Mapping[str, Benchmark] | Iterable[Benchmark]


def _qualify_name(benchmark: Benchmark, namesakes: list[Benchmark]) -> str:
    """Append the shortest end of its file's path that no other file among `namesakes` has."""
    if not benchmark.source:
        return benchmark.name
    parts = PurePath(benchmark.source).parts
    other_paths = {PurePath(other.source).parts for other in namesakes} - {parts}
    length = 1
    while any(other[-length:] == parts[-length:] for other in other_paths):
        length += 1
    return f"{benchmark.name} ({PurePath(*parts[-length:]).as_posix()})"


def listed(benchmarks: Benchmarks) -> list[Benchmark]:
    """Return the test sets under distinct names, since scores are kept by name."""
    test_sets = list(benchmarks.values() if isinstance(benchmarks, Mapping) else benchmarks)
    name_counts: Counter[str] = Counter()
    renamed = []
    for test_set in test_sets:
        namesakes = [other for other in test_sets if other.name == test_set.name]
        name = _qualify_name(test_set, namesakes) if len(namesakes) > 1 else test_set.name
        name_counts[name] += 1
        if name_counts[name] > 1:
            name = f"{name} ({name_counts[name]})"
        renamed.append(test_set if name == test_set.name else replace(test_set, name=name))
    return renamed


def words_of(benchmarks: Benchmarks) -> list[str]:
    """Every word and phrase that scoring looks up: lower-cased, and as written for `web`."""
    parts = [part for found in listed(benchmarks) for part in (found.items, found.validation)]
    written = {word for part in parts if part is not None for word in item_words(part).ravel()}
    return sorted((written | set(map(str.lower, written))) - {""})
