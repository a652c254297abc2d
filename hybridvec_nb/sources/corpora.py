"""The published corpora: the English reference corpus, Reuters with its topics, and Europarl."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from hybridvec_nb import notes, store
from hybridvec_nb.cache import cached
from hybridvec_nb.core.corpus import Corpus, Lines
from hybridvec_nb.errors import InputError
from hybridvec_nb.files import atomic_path
from hybridvec_nb.fingerprint import code_version
from hybridvec_nb.runtime.directories import get_cache_directory
from hybridvec_nb.sources import fetch
from hybridvec_nb.sources.corpus import ReadCorpus, read_corpus

REFERENCE_PARTS = {
    "brown": "c[a-r][0-9][0-9]",
    "reuters": "t*/*",
    "gutenberg": "*.txt",
    "movie_reviews": "*/*.txt",
    "abc": "*.txt",
    "webtext": "*.txt",
    "inaugural": "*.txt",
    "state_union": "*.txt",
    "europarl_raw": "english/*",
}
# Where a paragraph ends, in the parts whose lines are wrapped.
_PARAGRAPH_ENDS = {"gutenberg": r"\n\s*\n", "reuters": r"\n {4,}"}


def _read(path: Path) -> str:
    """A few of NLTK's files hold stray Latin-1 bytes."""
    return path.read_text("utf-8", errors="replace")


def _passages(name: str, folder: Path) -> Iterator[str]:
    for file in sorted(folder.glob(REFERENCE_PARTS[name])):
        text = _read(file)
        if name == "brown":
            text = re.sub(r"/[^\s/]+(?!\S)", "", text)  # part-of-speech tags
        elif name == "reuters":
            text = html.unescape(text).replace("\n", "\n    ", 1)  # the headline stands alone
        for passage in re.split(_PARAGRAPH_ENDS.get(name, "\n"), text):
            if words := passage.split():
                yield " ".join(words)


def reference_corpus() -> Corpus:
    """About 8 million words of English from nine NLTK corpora, converted once to plain text."""
    files = []
    version = code_version(reference_corpus)
    for name in REFERENCE_PARTS:
        folder = fetch.path(name)
        key = store.digest([version, str(folder), folder.stat().st_mtime_ns])[:16]
        files.append(get_cache_directory() / "reference-corpus" / key / f"{name}.txt")
        if not files[-1].exists():
            with atomic_path(files[-1]) as temporary:
                temporary.write_text(
                    "".join(f"{text}\n" for text in _passages(name, folder)), "utf-8", newline="\n"
                )
    return ReadCorpus(stored=tuple(map(Lines, files)), files=tuple(files))


def read_reuters(folder: str, labels: Path) -> pd.DataFrame:
    rows = [
        (name, name.split("/")[0], topics, html.unescape(_read(Path(folder, name))))
        for name, *topics in map(str.split, _read(labels).splitlines())
    ]
    return pd.DataFrame(rows, columns=["id", "split", "topics", "text"])


def reuters() -> pd.DataFrame:
    """The 10,788 stories of the ModApte split: id, split, a list of topics, and text."""
    folder = fetch.path("reuters")
    stories = cached(read_reuters, str(folder), folder / "cats.txt")
    return stories.assign(topics=stories["topics"].map(list))


def europarl(language: str) -> Corpus:
    """About half a million tokens of European Parliament debates, such as `europarl("german")`."""
    folder = fetch.path("europarl_raw")
    languages = sorted(path.name for path in folder.iterdir() if path.is_dir())
    if language.lower() not in languages:
        raise InputError(f"Europarl has no {language!r}. Choose one of {', '.join(languages)}.")
    with notes.muted():
        return read_corpus(folder / language.lower(), keep_repeats=True)
