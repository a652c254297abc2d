"""How often each word is seen with each feature, partition by partition."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
from scipy import sparse

from hybridvec_nb.core.corpus import BLOCK_CHARACTERS, Corpus
from hybridvec_nb.core.corpus_arcs import Token
from hybridvec_nb.core.corpus_counts import CountFiles, NgramFiles
from hybridvec_nb.core.text import Tokenizer
from hybridvec_nb.errors import InputError
from hybridvec_nb.settings.thesaurus import DEFAULT, Settings
from hybridvec_nb.thesaurus import dependencies
from hybridvec_nb.thesaurus.partitions import map_partitions
from hybridvec_nb.thesaurus.table import WordFeatures, add_up, tally

Source = Corpus | CountFiles | NgramFiles
FEATURES = ("bigram", "window", "dependency")
PARSED_CHARACTERS = 200_000  # some seconds of parsing
BLOCK_SENTENCES = 20_000


def count_features(
    source: Source,
    features: str = DEFAULT.features,
    window: int = DEFAULT.window,
    parser: str | Path | None = None,
    *,
    threads: int = 1,
    scheduler: str | None = None,
    block_characters: int = BLOCK_CHARACTERS,
) -> WordFeatures:
    """Count `features` in a corpus. Count files and n-gram files bring their own.

    `bigram` is the word before and the word after, told apart. `window` is any word up to
    `window` places away. `dependency` takes the parses of CoNLL-U files, or else those of a spaCy
    `parser`, which by default is the corpus's own.
    """
    job = counting_job(source, features, window, parser, block_characters)
    counts = add_up(map_partitions(*job, desc="Counting", threads=threads, scheduler=scheduler))
    check_pairs(counts.matrix.nnz, source)
    return counts


def check_pairs(pairs: int, source: Source) -> None:
    if not pairs:
        raise InputError(
            f"No word has a feature in {source.name}. Give lines of running text or parses."
        )


def counting_job(
    source: Source, features: str, window: int, parser: str | Path | None, block_characters: int
) -> tuple[Callable[[Any, Any], WordFeatures], Iterable[Any], Any]:
    """What counts a block, the blocks, and what it needs beside each."""
    window = Settings.of(None, features=features, window=window).window
    count: Callable[[Any, Any], WordFeatures]
    blocks: Iterable[Any]
    shared: Any = Tokenizer(source.phrases if isinstance(source, Corpus) else ())
    if isinstance(source, CountFiles):
        count, blocks = _count_rows, source.blocks()
    elif isinstance(source, NgramFiles):
        count, blocks = dependencies.count_ngrams, source.blocks()
    elif features != "dependency":
        count, blocks = _count_contexts, source.blocks(block_characters)
        shared = (shared, 1, True) if features == "bigram" else (shared, window, False)
    elif source.is_parsed:
        count, blocks = dependencies.count_sentences, _sentence_blocks(source)
    elif parser := parser or source.default_parser():
        count, blocks = dependencies.count_parsed, source.blocks(PARSED_CHARACTERS)
        shared = (shared, parser)
    else:
        raise InputError("Dependency features need CoNLL-U files or a spaCy `parser`.")
    return count, blocks, shared


def _sentence_blocks(corpus: Corpus) -> Iterator[list[list[Token]]]:
    sentences = corpus.sentences()
    return iter(lambda: list(islice(sentences, BLOCK_SENTENCES)), [])


def _count_rows(rows: pd.DataFrame, _: Tokenizer) -> WordFeatures:
    words, features = (rows[role].str.normalize("NFC").tolist() for role in ("word", "feature"))
    return tally(words, features, rows["count"].astype("int64").tolist())


def _count_contexts(passages: list[str], shared: tuple[Tokenizer, int, bool]) -> WordFeatures:
    from hybridvec_nb.thesaurus.kernels import count_contexts

    tokenizer, window, sided = shared
    text = tokenizer.encode(passages)
    words = text.vocabulary
    features = [f"{word} @" for word in words] + [f"@ {word}" for word in words] if sided else words
    arrays = count_contexts(text.ids, len(words), window, sided)
    return WordFeatures(words, features, sparse.csr_matrix(arrays, (len(words), len(features))))
