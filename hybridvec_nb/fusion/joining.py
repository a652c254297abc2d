"""Sources that cover different words, set side by side: the one engine behind every fusion.

A word that lacks the first source gets it predicted from those that it has. Any other source that
it lacks is predicted from the base: the first source, or the first few if every word has them.
Rows are made on demand, so the wide matrix need never exist.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hybridvec_nb.core.cached_properties import locked_cached_property
from hybridvec_nb.core.linalg import principal_axes, ridge, row_batches, unit_rows
from hybridvec_nb.core.parallel_batches import map_row_batches
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.fusion.clean import Cleaner


def common_words(sources: Sequence[Vectors]) -> list[str]:
    """The words that every source has, in the order and spelling of the first."""
    words = min(sources, key=len).words
    rows = np.array([source.rows(words) for source in sources])
    return [sources[0].words[row] for row in np.unique(rows[0, (rows >= 0).all(axis=0)])]


@dataclass(frozen=True)
class Block:
    vectors: Vectors
    scale: float
    cleaner: Cleaner | None = None

    def read(self, words: Sequence[str]) -> np.ndarray:
        """Cleaned and scaled rows, and zeros for an unknown word."""
        rows = self.vectors.embed(words)
        if self.cleaner:
            known = rows.any(axis=1)
            rows[known] = self.cleaner(rows[known])
        return np.multiply(rows, np.float32(self.scale), out=rows)


@dataclass(frozen=True)
class Join:
    """With `fill` off, a block that a word lacks stays zero."""

    blocks: Sequence[Block]
    fit_words: int
    base: int = 1
    fill: bool = True

    @property
    def width(self) -> int:
        return sum(block.vectors.dim for block in self.blocks)

    @locked_cached_property
    def _examples(self) -> list[list[str]]:
        return [common_words([self.blocks[0].vectors, block.vectors]) for block in self.blocks[1:]]

    @locked_cached_property
    def _to_first(self) -> list[np.ndarray]:
        # The words to predict are rare ones, so the examples come from all frequencies.
        spread = (words[:: 1 + len(words) // self.fit_words] for words in self._examples)
        return [
            ridge(block.read(words), self.blocks[0].read(words))
            for block, words in zip(self.blocks[1:], spread, strict=True)
        ]

    @locked_cached_property
    def _from_base(self) -> list[np.ndarray]:
        frequent = (
            words[: self.fit_words * self.fill] for words in self._examples[self.base - 1 :]
        )
        return [
            ridge(self._base_rows(words), block.read(words))
            for block, words in zip(self.blocks[self.base :], frequent, strict=True)
        ]

    def first(self, words: Sequence[str]) -> np.ndarray:
        """The first block; where it is missing, the weighted mean of what the others predict."""
        rows = self.blocks[0].read(words)
        missing = np.flatnonzero(~rows.any(axis=1))
        if len(missing) and self.fill:
            total = np.full((len(missing), 1), 1e-12, np.float32)
            for block, mapping in zip(self.blocks[1:], self._to_first, strict=True):
                given = block.read([words[row] for row in missing.tolist()])
                rows[missing] += block.scale**2 * (given @ mapping)
                total += block.scale**2 * given.any(axis=1, keepdims=True)
            rows[missing] /= total
        return rows

    def _base_rows(self, words: Sequence[str]) -> np.ndarray:
        others = (block.read(words) for block in self.blocks[1 : self.base])
        return np.hstack([self.first(words), *others])

    def rows(self, words: Sequence[str]) -> np.ndarray:
        """The blocks side by side, with their gaps filled."""
        parts = [base := self._base_rows(words)]
        for block, mapping in zip(self.blocks[self.base :], self._from_base, strict=True):
            parts.append(rows := block.read(words))
            missing = ~rows.any(axis=1)
            rows[missing] = base[missing] @ mapping
        return np.hstack(parts)

    def project(
        self, words: Sequence[str], axes: np.ndarray, spare: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The joined rows times `axes`, and the part of that which the base alone predicts.

        `spare` is overwritten if it fits, and may be a block's own rows for these words.
        """
        ends = np.cumsum([block.vectors.dim for block in self.blocks])[self.base - 1 : -1]
        base_axes, *own_axes = np.split(axes.astype(np.float32), ends)
        through = [mapping @ own for mapping, own in zip(self._from_base, own_axes, strict=True)]
        predicted = np.empty(shape := (len(words), axes.shape[1]), np.float16)
        joined = spare if spare is not None and spare.shape == shape else np.empty(shape, "f4")
        combined_axes = sum(through, base_axes)

        def project_batch(batch: slice) -> None:
            base = self._base_rows(words[batch])
            joined[batch] = predicted[batch] = base @ combined_axes
            for block, own, guess in zip(self.blocks[self.base :], own_axes, through, strict=True):
                rows = block.read(words[batch])
                known = rows.any(axis=1)
                joined[batch][known] += rows[known] @ own - base[known] @ guess

        map_row_batches(project_batch, len(words), "Joining")
        return joined, predicted

    def axes(self, words: Sequence[str], dim: int, centred: bool) -> tuple[np.ndarray, np.ndarray]:
        """The `dim` leading axes of these words' rows, and the centre's place on them."""
        total, products = np.zeros(self.width), np.zeros((self.width, self.width))
        for batch in row_batches(len(words)):
            rows = self.rows(words[batch])
            total += rows.sum(axis=0, dtype=float)
            products += rows.T @ rows
        centre = total / len(words) * centred
        axes = principal_axes(products / len(words) - np.outer(centre, centre), dim)
        return axes, (centre @ axes).astype(np.float32)


def cleaned_block(vectors: Vectors, scale: float, whitening: float, fit_words: int) -> Block:
    sample = vectors.head(fit_words).matrix
    sample = sample[sample.any(axis=1)]
    if len(sample) > vectors.dim:
        return Block(vectors, scale, Cleaner.fit(sample, whitening))
    # These are too few words to tell the common axes from.
    return Block(Vectors(vectors.words, unit_rows(vectors.head(None).matrix), check=False), scale)
