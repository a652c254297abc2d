"""A corpus: passages of text that can be read again and again, a block at a time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from hybridvec_nb.core.corpus_arcs import Token, unpacked, words_of
from hybridvec_nb.core.text import Tokenizer, term_key

BLOCK_CHARACTERS = 16_000_000
MAX_PASSAGE_TOKENS = 10_000  # gensim ignores the rest of a longer one


def in_blocks[Item: (bytes, str)](items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """Consecutive items, in lists whose lengths add up to about `size`."""
    block: list[Item] = []
    filled = 0
    for item in items:
        block.append(item)
        filled += len(item)
        if filled >= size:
            yield block
            block, filled = [], 0
    if block:
        yield block


def describe_files(files: tuple[Path, ...]) -> str:
    return f"{files[0]}" + (f" and {len(files) - 1:,} more" if len(files) > 1 else "")


@dataclass(frozen=True)
class Lines:
    """A UTF-8 file of our own, with one passage on each line."""

    path: Path

    def __iter__(self) -> Iterator[str]:
        with open(self.path, encoding="utf-8", newline="\n") as file:
            for line in file:
                yield line[:-1]


@dataclass(frozen=True, repr=False)
class Corpus:
    """Passages, which no context crosses. Iterating gives one list of tokens for each.

    They are `texts`, then those of `stored`. `files` says where they came from.
    """

    texts: tuple[str, ...] = ()
    stored: tuple[Lines, ...] = ()
    files: tuple[Path, ...] = ()
    is_parsed: bool = False  # each passage is a packed sentence
    phrases: tuple[str, ...] = ()
    step: int = 1

    def __repr__(self) -> str:
        return f"Corpus({self.name})"

    @property
    def name(self) -> str:
        return describe_files(self.files) if self.files else f"{len(self.texts):,} texts"

    def default_parser(self) -> str | None:
        """The spaCy pipeline to use if none is named. A corpus from `sources` has one."""
        return None

    def with_phrases(self, phrases: Iterable[str]) -> Self:
        return replace(self, phrases=tuple(sorted({*self.phrases, *map(term_key, phrases)})))

    def every(self, step: int) -> Self:
        """An even slice: one passage in `step`."""
        return replace(self, step=self.step * step)

    def _lines(self) -> Iterator[str]:
        return islice(chain(self.texts, *self.stored), 0, None, self.step)

    def sentences(self) -> Iterator[list[Token]]:
        """The parses, if `is_parsed`."""
        return map(unpacked, self._lines())

    def passages(self) -> Iterator[str]:
        return map(words_of, self._lines()) if self.is_parsed else self._lines()

    def blocks(self, characters: int = BLOCK_CHARACTERS) -> Iterator[list[str]]:
        return in_blocks(self.passages(), characters)

    def __iter__(self) -> Iterator[list[str]]:
        for tokens in map(Tokenizer(self.phrases), self.passages()):
            for start in range(0, len(tokens), MAX_PASSAGE_TOKENS):
                yield tokens[start : start + MAX_PASSAGE_TOKENS]

    def word_counts(self) -> pd.Series:
        return word_counts(self)


def word_counts(corpus: Corpus) -> pd.Series:
    """Occurrences of each word, from frequent to rare."""
    counts: Counter[str] = Counter()
    for block in map(Tokenizer(corpus.phrases).encode, corpus.blocks()):
        seen = np.bincount(block.ids[block.ids >= 0], minlength=len(block.vocabulary))
        counts.update(dict(zip(block.vocabulary, seen.tolist(), strict=True)))
    return (
        pd.Series(+counts, dtype=np.int64).sort_index().sort_values(ascending=False, kind="stable")
    )
