"""Counting each term's uses in the whole corpus, and choosing an example."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate

import regex

from hybridvec_nb.core.text import Tokenizer, fold, spaced

EXAMPLE_CHARACTERS = 120
_HYPHEN = regex.compile(r"(?<=\w)[-\u2013](?=\w)")
# By folded pieces: the terms that end there, by number. A mere beginning has none. A spelling is
# given where capitals or symbols make it a case for the tokenizer.
Paths = dict[str, dict[int, str | None]]


def count_uses(
    sentences: Iterable[str], terms: Sequence[Sequence[str]]
) -> tuple[list[int], list[str]]:
    """For each list of spellings, the uses that the tokenizer finds, even in a longer term."""
    paths, tokenizer_of = _paths(terms), cache(lambda spelling: Tokenizer([spelling]))
    counts, examples, misfits = [0] * len(terms), [""] * len(terms), [float("inf")] * len(terms)
    for sentence in sentences:
        pieces = _pieces(sentence)
        # Prose of a middling length, rather than a heading or a row of a table.
        misfit = abs(len(sentence) - EXAMPLE_CHARACTERS) + 50 * (sentence[-1] != ".")
        misfit += 10 * (len(pieces) - sum(map(str.isalpha, pieces)))
        for number, strict in _matches(pieces, paths):
            if strict and strict.isalpha() and sentence.isascii() and strict not in sentence:
                continue  # spares the tokenizer every `who` when the term is WHO
            uses = tokenizer_of(strict)(sentence).count(strict) if strict else 1
            counts[number] += uses
            if uses and misfit < misfits[number]:
                examples[number], misfits[number] = sentence, misfit
    return counts, examples


def _pieces(text: str) -> list[str]:
    pieces = _HYPHEN.sub(" ", spaced(text)).split()
    return [*map(fold, pieces)] if "_" in text else pieces


def _paths(terms: Sequence[Sequence[str]]) -> Paths:
    paths: Paths = {}
    for number, spellings in enumerate(terms):
        for spelling in spellings:
            pieces = _pieces(spelling)
            for path in accumulate(pieces, "{} {}".format):
                ending = paths.setdefault(path, {})
            is_plain = spelling == spelling.lower() and all(map(str.isalnum, pieces))
            if pieces and ending.get(number, spelling):
                ending[number] = None if is_plain else spelling
    return paths


def _matches(pieces: list[str], paths: Paths) -> Iterator[tuple[int, str | None]]:
    """Each use that overlaps no other of its term. A strict spelling comes only once."""
    free: dict[int | str, int] = {}
    for start, path in enumerate(pieces):
        stop = start + 1
        while (ending := paths.get(path)) is not None:
            for number, strict in ending.items():
                if start >= free.get(strict or number, 0):
                    free[strict or number] = len(pieces) if strict else stop
                    yield number, strict
            if stop == len(pieces):
                break
            path, stop = f"{path} {pieces[stop]}", stop + 1
