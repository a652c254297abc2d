"""Opening corpora that come counted."""

from pathlib import Path

from hybridvec_nb import notes
from hybridvec_nb.core.corpus import describe_files
from hybridvec_nb.core.corpus_counts import CountFiles, NgramFiles
from hybridvec_nb.sources.corpus_files import Inputs, find_files


def _parts(inputs: Inputs, kind: str) -> tuple[Path, ...]:
    found, ours = find_files(inputs)
    # Spark and Hadoop leave an empty marker, and perhaps empty parts, beside their output.
    files = tuple(file for file in found if file.stat().st_size) or tuple(found)
    notes.read(describe_files(files), f"{notes.counted(len(files), 'file')} of {kind}", ours)
    return files


def read_counts(inputs: Inputs, encoding: str | None = None) -> CountFiles:
    return CountFiles(_parts(inputs, "counts"), encoding)


def read_ngrams(inputs: Inputs, encoding: str | None = None) -> NgramFiles:
    return NgramFiles(_parts(inputs, "syntactic n-grams"), encoding)
