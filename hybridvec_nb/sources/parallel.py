"""Parallel corpora: a DataFrame of `split` ("train", "valid", "test"), `source` and `target`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from hybridvec_nb import notes
from hybridvec_nb.core.text import spaced
from hybridvec_nb.errors import InputError, Unavailable, suggestion
from hybridvec_nb.files import PathLike
from hybridvec_nb.formats.decoding import read_text
from hybridvec_nb.sources import fetch

SPLITS = ("train", "valid", "test")
HELD_OUT_PAIRS, FEWEST_PAIRS = 1000, 10
_FILES = {
    "multi30k": [
        f"multi30k-{part}-{side}" for part in ("train", "val", "test") for side in ("en", "de")
    ],
    "opennmt-demo": [
        f"opennmt-demo-{side}-{part}"
        for part in ("train", "val", "test")
        for side in ("src", "tgt")
    ],
    "comtrans": ["comtrans"],
}


def _pairs(sources: list[str], targets: list[str], split: str) -> pd.DataFrame:
    both = zip(map(spaced, sources), map(spaced, targets), strict=True)
    return pd.DataFrame(
        [(split, *pair) for pair in both if all(pair)], columns=["split", "source", "target"]
    )


def _read_split(
    source: PathLike, target: PathLike, split: str, encoding: str | None
) -> pd.DataFrame:
    encodings: list[str] = []
    # Only "\n" ends a line: splitlines would also cut at the separators that crawled text holds.
    sides = [read_text(file, encoding, encodings).split("\n") for file in (source, target)]
    filled = [
        max((n for n, line in enumerate(side, 1) if line.strip()), default=0) for side in sides
    ]
    ended = [len(lines) - (not lines[-1]) for lines in sides]
    if filled[0] != filled[1] and ended[0] != ended[1]:  # blank lines at the end may differ
        raise InputError(
            f"{source} has {filled[0]:,} lines and {target} has {filled[1]:,}. "
            "Each line of one must translate the same line of the other."
        )
    pairs = _pairs(sides[0][: min(filled)], sides[1][: min(filled)], split)
    if pairs.empty:
        raise InputError(
            f"{source} and {target} hold no sentence pair. Put a sentence on each line."
        )
    notes.read(
        f"{source} and {target}",
        f"{notes.counted(len(pairs), 'sentence pair')} ({'; '.join(dict.fromkeys(encodings))})",
        {"pairs with an empty side": max(filled) - len(pairs)},
    )
    return pairs


def _completed(corpus: pd.DataFrame, origin: PathLike) -> pd.DataFrame:
    """Draw each missing split from training, with every copy of a source sentence on one side."""
    missing = [split for split in SPLITS if not (corpus["split"] == split).any()]
    training = corpus["split"] == "train"
    sentences = corpus.loc[training, "source"].unique()
    if missing and len(sentences) < FEWEST_PAIRS:
        raise InputError(
            f"{origin} has {len(sentences)} different sentences, too few to hold some out. "
            f"Give at least {FEWEST_PAIRS}."
        )
    size = min(HELD_OUT_PAIRS, len(sentences) // FEWEST_PAIRS)
    order = np.random.default_rng(0).permutation(len(sentences))  # the same for every study
    for number, split in enumerate(missing):
        drawn = sentences[order[number * size : (number + 1) * size]]
        corpus.loc[training & corpus["source"].isin(drawn), "split"] = split
    return corpus


def read_parallel(files: Sequence[PathLike], encoding: str | None = None) -> pd.DataFrame:
    """Source and target files for training, then optionally for validation and for testing."""
    if len(files) not in (2, 4, 6):
        raise InputError(
            f"A parallel corpus takes 2, 4 or 6 files, not {len(files)}: a source and a target "
            "for training, then optionally for validation and for testing."
        )
    parts = [
        _read_split(*part, encoding) for part in zip(files[::2], files[1::2], SPLITS, strict=False)
    ]
    return _completed(pd.concat(parts, ignore_index=True), files[0])


def read_comtrans(file: Path) -> pd.DataFrame:
    """Blocks of three lines: German, English, and a word alignment."""
    lines = file.read_text("latin-1").split("\n")
    english = lines[1::3]
    return _completed(_pairs(english, lines[::3][: len(english)], "train"), file)


def corpus_files(name: str) -> list[Path]:
    """Raises Unavailable, saying how to get the corpus."""
    if name not in _FILES:
        raise InputError(f"There is no parallel corpus {name!r}. {suggestion(name, _FILES)}")
    paths = [fetch.path(source) for source in _FILES[name]]
    return [path / "alignment-de-en.txt" if path.is_dir() else path for path in paths]


def default_corpus() -> str:
    try:
        corpus_files("multi30k")
    except Unavailable:
        return "comtrans"
    return "multi30k"


def read_corpus(name: str, files: list[Path]) -> pd.DataFrame:
    """English to German, from `corpus_files(name)`."""
    with notes.muted():
        return read_comtrans(*files) if name == "comtrans" else read_parallel(files)
