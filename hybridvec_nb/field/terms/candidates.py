"""The runs of words that might be terms."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd
import regex

from hybridvec_nb.field.terms.acronyms import find_definitions
from hybridvec_nb.field.terms.words import ADJECTIVE, LETTERS, NOUN, NUMBER, Words

LONGEST = 4
# left ventricular function; type 2 diabetes
_HEAD_LAST = regex.compile("[NA]|[NAP][NA]*N|NLN|N#[NA]?N")
_HEAD_FIRST = regex.compile("[NA]|A?NN?A*P?|NA?LNA?")  # fonction ventriculaire gauche


def _starts(words: Words) -> Iterator[np.ndarray]:
    """For each size in turn, the places where the classes fit the pattern."""
    pattern = _HEAD_LAST if words.head_last else _HEAD_FIRST
    codes = np.zeros(len(words.ids) + 1, np.int32)
    for size in range(1, LONGEST + 1):
        codes = codes[:-1] * len(LETTERS) + words.classes[size - 1 :]
        runs = map("".join, product(LETTERS, repeat=size))
        yield np.flatnonzero(np.array([bool(pattern.fullmatch(run)) for run in runs])[codes])


def find_candidates(words: Words, least_contexts: int) -> pd.DataFrame:
    """One row for each distinct run: its `ids`, its `acronyms` and how the text uses it."""
    defined = find_definitions(words.typed)
    starts = dict(enumerate(_starts(words), 1))
    for size, group in defined.groupby("size")["start"]:
        starts[size] = np.union1d(starts.get(size, group), group)
    tables = []
    for size, at in starts.items():
        runs = np.zeros(len(at), int)
        for offset in range(size):
            runs = pd.factorize(runs * len(words.ids) + words.ids[at + offset])[0]
        uses = _uses(words, at, size).assign(run=runs)
        # Repeats between the same two words count once, which discounts stock wording.
        groups = uses.drop_duplicates(["run", "before", "after"]).groupby("run")
        table = groups[["named", "nested", "no_noun"]].mean()
        table = table.assign(contexts=groups.size(), free=groups["free"].sum())
        table["start"] = groups["start"].first()
        acronyms = defined[defined["size"] == size]
        by_run = acronyms["acronym"].groupby(runs[np.searchsorted(at, acronyms["start"])])
        short = {run: tuple(group) for run, group in by_run}
        table = table[(table["contexts"] >= least_contexts) | table.index.isin(short)]
        table["acronyms"] = pd.Series(
            [short.get(run, ()) for run in table.index], table.index, object
        )
        ids = words.ids[table["start"].to_numpy()[:, None] + np.arange(size)]
        tables.append(table.assign(ids=pd.Series([*map(tuple, ids.tolist())], table.index, object)))
    return pd.concat(tables, ignore_index=True)


def _uses(words: Words, at: np.ndarray, size: int) -> pd.DataFrame:
    classes = words.classes[at[:, None] + np.arange(size)]
    before, after = words.classes[at - 1], words.classes[at + size]
    edge = classes[:, 0 if words.head_last else -1]
    # A lone adjective is a weaker term than a noun, and a phrase with a verb or link weaker still.
    has_verb_or_link = ((classes > ADJECTIVE) & (classes != NUMBER)).any(axis=1)
    no_noun = np.where(has_verb_or_link, 1, (edge == ADJECTIVE) * (size == 1) / 2)
    return pd.DataFrame(
        {
            "start": at,
            "before": words.ids[at - 1],
            "after": words.ids[at + size],
            "named": words.named[at + size - 1],
            "nested": ((before == NOUN) / 2 + (after == NOUN)) * (size > 1),
            "free": ~np.isin(before, (NOUN, ADJECTIVE)) & ~np.isin(after, (NOUN, ADJECTIVE)),
            "no_noun": no_noun,
        }
    )
