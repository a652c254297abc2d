"""Readers of parsed text: CoNLL-U and Google's syntactic n-grams."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from hybridvec_nb.errors import InputError

ROOT = -1


class Token(NamedTuple):
    word: str
    relation: str
    head: int  # position in the sentence from 0, or ROOT


def packed(sentence: list[Token]) -> str:
    """One line of text."""
    return "\t".join(f"{word}\t{relation}\t{head}" for word, relation, head in sentence)


def unpacked(line: str) -> list[Token]:
    fields = line.split("\t")
    return list(map(Token, fields[::3], fields[1::3], map(int, fields[2::3]), strict=False))


def words_of(line: str) -> str:
    return " ".join(line.split("\t")[::3])


def conllu_sentences(lines: Iterable[str], path: Path) -> Iterator[list[Token]]:
    sentence: list[Token] = []
    number = 0
    for number, line in enumerate(lines, 1):
        fields = [field.strip() for field in line.split("\t")]
        if fields[0].startswith("#"):
            continue
        if sentence and (line.isspace() or fields[0] == "1" or fields[0].startswith("1-")):
            yield _checked(sentence, path, number - 1)
            sentence = []
        if line.isspace() or (len(fields) > 7 and any(mark in fields[0] for mark in "-.")):
            continue  # a multiword range or an empty node is not part of the tree
        if len(fields) < 8 or fields[0] != str(len(sentence) + 1) or not _is_head(fields[6]):
            raise InputError(
                f"{path}, line {number}: not token {len(sentence) + 1} of a CoNLL-U sentence. "
                "It needs ten fields between tabs, with the head's number in the seventh."
            )
        sentence.append(
            Token(fields[1], fields[7], ROOT if fields[6] == "_" else int(fields[6]) - 1)
        )
    if sentence:
        yield _checked(sentence, path, number)


def syntactic_ngrams(
    lines: Iterable[str], path: Path, first_line: int
) -> Iterator[tuple[list[Token], int]]:
    """Each line's tokens and its total count."""
    for number, line in enumerate(lines, first_line):
        if line.isspace():
            continue
        try:
            _, tokens, total = line.split("\t", 3)[:3]
            fields = (
                token.rsplit("/", 3) for token in tokens.strip().split(" ")
            )  # a word may hold a slash
            ngram = [Token(word, relation, int(head) - 1) for word, _, relation, head in fields]
            if int(total) < 0:
                raise ValueError(total)
        except ValueError:
            raise InputError(
                f"{path}, line {number}: not a syntactic n-gram. A line is head, tokens and a "
                "count between tabs, and a token is word/POS/relation/head-index."
            ) from None
        yield _checked(ngram, path, number), int(total)


def _is_head(field: str) -> bool:
    return field == "_" or field.isdecimal()


def _checked(sentence: list[Token], path: Path, line: int) -> list[Token]:
    for token in sentence:
        if not ROOT <= token.head < len(sentence):
            raise InputError(
                f"{path}, sentence ending at line {line}: the head of {token.word!r} is token "
                f"{token.head + 1}, but there are {len(sentence)}. Repair or remove the sentence."
            )
    return sentence
