"""Corpora that come counted: word-feature counts and Google's syntactic n-grams."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from hybridvec_nb.core.corpus import BLOCK_CHARACTERS, describe_files, in_blocks
from hybridvec_nb.errors import InputError
from hybridvec_nb.formats.columns import Role
from hybridvec_nb.formats.decoding import open_text
from hybridvec_nb.formats.tables import Table

_ROLES = {
    "word": Role("word term target"),
    "feature": Role("feature context"),
    "count": Role("count frequency freq", number=True),
}


@dataclass(frozen=True)
class _Files:
    files: tuple[Path, ...]
    encoding: str | None = None

    @property
    def name(self) -> str:
        return describe_files(self.files)


class CountFiles(_Files):
    """Rows of `word TAB feature TAB count`. Words keep their spelling, and repeats add up."""

    def blocks(self) -> Iterator[pd.DataFrame]:
        for file in self.files:
            table, rows = Table(file, _ROLES, encoding=self.encoding), 0
            for block in table.blocks():
                counts = block["count"]
                faulty = block.index[~counts.between(0, 2**53) | (counts != counts.round())]
                if len(faulty):
                    raise InputError(
                        f"{file}, line {faulty[0]}: {counts[faulty[0]]} is not a count. "
                        "Write a whole number, with no grouping of digits."
                    )
                rows += len(block)
                yield block
            table.note(f"{rows:,} counts")


class NgramFiles(_Files):
    def blocks(self) -> Iterator[tuple[list[str], Path, int]]:
        """Lines, with their file and the number of the first."""
        for file in self.files:
            with open_text(file, self.encoding) as stream:
                first = 1
                for lines in in_blocks(stream, BLOCK_CHARACTERS):
                    yield lines, file, first
                    first += len(lines)
