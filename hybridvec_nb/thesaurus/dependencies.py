"""Dependency features, from spaCy's parser or from text that is parsed already."""

from __future__ import annotations

import functools
import os
import textwrap
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from hybridvec_nb.core.corpus_arcs import ROOT, Token, syntactic_ngrams
from hybridvec_nb.core.text import Tokenizer, fold, is_word
from hybridvec_nb.errors import InputError
from hybridvec_nb.formats.spacy_pipeline import load_pipeline
from hybridvec_nb.thesaurus.table import WordFeatures, tally

MAX_PARSED_CHARACTERS = 5_000  # the parser's memory grows with the length of a text
_UNUSED_PIPES = ["ner", "tagger", "morphologizer", "lemmatizer", "attribute_ruler", "senter"]
_PARSING = threading.Lock()  # threads share one pipeline, whose vocabulary grows as it reads


def arcs(sentence: list[Token], tokenizer: Tokenizer) -> Iterator[tuple[str, str, str]]:
    """(head, relation, dependent) between words. A preposition becomes part of its relation."""
    words = [fold(token.word) for token in sentence]
    unit = list(range(len(words)))
    unhyphenated = [at for at, word in enumerate(words) if word != "-"]
    for start, stop, phrase in tokenizer.phrase_spans([sentence[at].word for at in unhyphenated]):
        for at in unhyphenated[start:stop]:
            words[at], unit[at] = phrase, unhyphenated[start]
    cases = {token.head: words[at] for at, token in enumerate(sentence) if token.relation == "case"}
    for at, (_, relation, head) in enumerate(sentence):
        if head == ROOT or relation in ("prep", "case"):
            continue
        if relation == "pobj" and sentence[head].relation == "prep":  # spaCy's and Google's style
            relation, head = f"prep_{words[head]}", sentence[head].head
        elif at in cases and relation.startswith(("nmod", "obl")):  # Universal Dependencies
            relation = f"prep_{cases[at]}"
        if head != ROOT and unit[head] != unit[at] and is_word(words[head]) and is_word(words[at]):
            yield words[head], relation, words[at]


def _count_arcs(sentences: Iterable[tuple[list[Token], int]], tokenizer: Tokenizer) -> WordFeatures:
    counts: Counter[tuple[str, str, str]] = Counter()
    for sentence, weight in sentences:
        for arc in arcs(sentence, tokenizer):
            counts[arc] += weight
    words, features = [], []
    for head, relation, dependent in counts:
        words += [head, dependent]
        features += [f"{relation}(@, {dependent})", f"{relation}({head}, @)"]
    return tally(words, features, [count for count in counts.values() for _ in range(2)])


def count_sentences(sentences: list[list[Token]], tokenizer: Tokenizer) -> WordFeatures:
    return _count_arcs(((sentence, 1) for sentence in sentences), tokenizer)


def count_ngrams(block: tuple[list[str], Path, int], tokenizer: Tokenizer) -> WordFeatures:
    return _count_arcs(syntactic_ngrams(*block), tokenizer)


@functools.lru_cache(maxsize=1)
def _pipeline(parser: str) -> Any:
    pipeline = load_pipeline(parser, _UNUSED_PIPES)
    if "parser" not in pipeline.pipe_names:
        raise InputError(
            f"{parser} is not a spaCy pipeline with a parser. Name another, or give CoNLL-U files."
        )
    return pipeline


def count_parsed(passages: list[str], shared: tuple[Tokenizer, str | Path]) -> WordFeatures:
    tokenizer, parser = shared
    texts = [" ".join(passage.split()) for passage in passages]
    pieces = [
        piece
        for text in texts
        for piece in (
            [text]
            if len(text) <= MAX_PARSED_CHARACTERS
            else textwrap.wrap(text, MAX_PARSED_CHARACTERS)
        )
    ]
    with _PARSING:
        documents = _pipeline(os.fspath(parser)).pipe(sorted(pieces, key=len), batch_size=128)
        sentences = [
            [
                Token(token.text, token.dep_, ROOT if token.head.i == token.i else token.head.i)
                for token in document
            ]
            for document in documents
        ]
    return count_sentences(sentences, tokenizer)
