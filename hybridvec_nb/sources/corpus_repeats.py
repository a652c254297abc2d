"""Boilerplate: the paragraphs and sentences that a corpus repeats word for word."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, compress

import numpy as np
import pandas as pd

from hybridvec_nb.core.corpus import BLOCK_CHARACTERS, in_blocks

# Anything shorter is repeated by chance, or is an ordinary phrase.
FEWEST_PASSAGE_WORDS, FEWEST_SENTENCE_WORDS = 4, 6
REMEMBERED = 400_000  # different sentences
SAMPLE_BYTES = 200_000
PARAGRAPH_END = "\x01"  # inside a passage
_IS_STOP = bytes(byte in b".?!:-" for byte in range(256))  # a flattened list keeps its dashes


def _sentences(lines: bytes) -> tuple[list[bytes], np.ndarray, np.ndarray]:
    """The sentences, the line that each is on, and whether that line is a parse, which has tabs."""
    text = np.frombuffer(bytearray(lines), np.uint8)
    stops = np.flatnonzero(np.frombuffer(lines.translate(_IS_STOP), bool)) + 1
    controls = np.flatnonzero(text <= ord("\n"))
    ends, tabs, paragraphs = (controls[text[controls] == ord(c)] for c in f"\n\t{PARAGRAPH_END}")
    gaps = np.sort(np.concatenate([stops[text[stops] == ord(" ")], paragraphs, ends]))
    text[gaps] = ord("\n")
    line = np.searchsorted(ends, gaps)
    return text.tobytes().split(b"\n")[:-1], line, np.isin(line, np.searchsorted(ends, tabs))


class Repeats:
    """Passes each sentence once. One that stays away for long is forgotten, to bound memory."""

    def __init__(self) -> None:
        self.left_out = Counter[str]()
        self._recent, self._recurring = np.empty(0, np.int64), set[int]()
        self._kept = self._read = 0  # bytes

    def removed_from(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """Chunks hold whole lines, with a passage on each."""
        return map(self._without_repeats, map(b"".join, in_blocks(chunks, BLOCK_CHARACTERS)))

    def _without_repeats(self, lines: bytes) -> bytes:
        sentences, line, is_parse = _sentences(lines)
        keys = np.fromiter(map(hash, sentences), np.int64, len(sentences))
        history = pd.Index(np.concatenate([self._recent, keys]))
        seen = history.duplicated()[-len(keys) :] & ~is_parse
        self._recent = history.drop_duplicates(keep="last").to_numpy()[-REMEMBERED:]
        words = np.zeros(len(keys))
        words[seen] = [text.count(b" ") + 1 for text in compress(sentences, seen.tolist())]
        whole = (np.bincount(line, ~seen) == 0) & (np.bincount(line, words) >= FEWEST_PASSAGE_WORDS)
        alone = (words >= FEWEST_SENTENCE_WORDS) & ~whole[line]
        self.left_out["repeated sentences"] += int(alone.sum())
        self.left_out["repeated texts"] += int(whole.sum())
        kept = ~(alone | whole[line])
        gaps = np.where(np.diff(line[kept], append=-1), b"\n", b" ").tolist()
        pairs = zip(compress(sentences, kept.tolist()), gaps, strict=True)
        text = b"".join(chain.from_iterable(pairs))
        self._kept, self._read = self._kept + len(text), self._read + len(lines)
        if self._kept < SAMPLE_BYTES:
            self._recurring.update(keys[seen].tolist())
        return text

    @property
    def are_the_corpus(self) -> bool:
        """Whether it is a few sentences said over and over, as in a made-up sample."""
        mostly = 2 * len(self._recurring) > len(self._recent)
        return mostly and self._kept < min(SAMPLE_BYTES, self._read / 4)
