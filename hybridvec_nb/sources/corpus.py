"""A corpus as people have it: files, folders, globs, a table's column or CoNLL-U."""

from __future__ import annotations

import os
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path

import pandas as pd

from hybridvec_nb import notes
from hybridvec_nb.core.corpus import Corpus, Lines, describe_files
from hybridvec_nb.core.corpus_arcs import words_of
from hybridvec_nb.core.text import is_word
from hybridvec_nb.errors import InputError
from hybridvec_nb.progress import progress
from hybridvec_nb.sources.corpus_files import Inputs, find_files
from hybridvec_nb.sources.corpus_reader import PARSED, Reader
from hybridvec_nb.sources.corpus_repeats import PARAGRAPH_END, Repeats
from hybridvec_nb.sources.pipelines import fetch_pipeline

SHOWN_PROBLEMS = 5
Sift = Callable[[Iterable[bytes]], Iterator[bytes]]


class ReadCorpus(Corpus):
    def default_parser(self) -> str:
        return str(fetch_pipeline("en_core_web_lg"))


def _stored(chunks: Iterable[bytes]) -> Lines:
    """A temporary file, which lasts as long as a corpus holds it."""
    with tempfile.NamedTemporaryFile(prefix="hybridvec-", delete=False) as file:
        lines = Lines(Path(file.name))
        weakref.finalize(lines, lines.path.unlink, missing_ok=True)
        file.writelines(chunks)
    return lines


def _with_repeats(chunks: Iterable[bytes]) -> Iterator[bytes]:
    return (chunk.replace(PARAGRAPH_END.encode(), b" ") for chunk in chunks)


def _from_files(inputs: Inputs, reader: Reader, sift: Sift) -> ReadCorpus:
    found, reader.left_out = find_files(inputs)
    read = []

    def chunks() -> Iterator[bytes]:
        for file, named in progress(found.items(), desc="Reading", unit="file"):
            before = reader.texts
            yield from reader.file(file, named)
            read.extend([file] * (reader.texts > before))

    with notes.muted():  # one note tells of all the files
        lines = _stored(sift(chunks()))
    is_parsed = set(reader.kinds) == {PARSED}
    if PARSED in reader.kinds and not is_parsed:
        lines = _stored(((words_of(x) if "\t" in x else x) + "\n").encode() for x in lines)
    return ReadCorpus(stored=(lines,), files=tuple(read or found), is_parsed=is_parsed)


def _tell(source: str, reader: Reader, repeats: Repeats, encoding: str | None) -> None:
    kinds = ", ".join(notes.counted(count, kind) for kind, count in reader.kinds.most_common())
    found = notes.counted(reader.texts - repeats.left_out["repeated texts"], "text")
    details = "; ".join(list(dict.fromkeys(reader.details))[:12])
    found += f" from {kinds}" * bool(kinds) + f" ({details})" * bool(details)
    notes.read(source, found, reader.left_out + repeats.left_out)
    for problem in reader.problems[:SHOWN_PROBLEMS]:
        notes.say(f"Skipped: {problem}", warning=True)
    if "cp1252" in reader.details and not encoding:
        notes.say(
            "Text that is not UTF-8 was taken as cp1252. If its letters come out wrong, name its "
            "encoding with --encoding (`encoding=`).",
            warning=True,
        )


def read_corpus(
    inputs: Inputs | pd.DataFrame | pd.Series | Corpus,
    column: str | None = None,
    phrases: Iterable[str] = (),
    encoding: str | None = None,
    *,
    keep_repeats: bool = False,
) -> Corpus:
    """Read a corpus once, into plain passages, and say what it held. See docs/corpus.md."""
    if isinstance(inputs, Corpus):
        return _with_words(inputs).with_phrases(phrases)
    if isinstance(inputs, pd.Series):
        inputs, column = inputs.to_frame("text"), None
    reader, repeats = Reader(column, encoding), Repeats()
    sift: Sift = _with_repeats if keep_repeats else repeats.removed_from
    if isinstance(inputs, pd.DataFrame):
        blocks = (chunk.decode().split("\n")[:-1] for chunk in sift(reader.table(inputs)))
        source, corpus = "the DataFrame", ReadCorpus(tuple(chain.from_iterable(blocks)))
    else:
        inputs = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
        corpus = _from_files(inputs, reader, sift)
        source = describe_files(tuple(map(Path, inputs)))
    if repeats.are_the_corpus:
        notes.say(f"There is little in {source} but repeats, so they are all kept.")
        return read_corpus(inputs, column, phrases, encoding, keep_repeats=True)
    if reader.problems and not reader.texts:
        raise InputError(reader.problems[0])
    _tell(source, reader, repeats, encoding)
    return _with_words(corpus).with_phrases(phrases)


def _with_words(corpus: Corpus) -> Corpus:
    if not any(map(is_word, corpus.passages())):
        raise InputError(f"The corpus ({corpus.name}) holds no words. Give files that have text.")
    return corpus
