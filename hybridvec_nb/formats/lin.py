"""Dekang Lin's thesaurus: a Lisp-like file for each part of speech."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from hybridvec_nb.errors import InputError
from hybridvec_nb.formats.decoding import open_text
from hybridvec_nb.formats.edges import Edges
from hybridvec_nb.progress import progress


def read_lin(files: Iterable[Path], top: int | None = None, phrases: bool = False) -> Edges:
    """Each entry's `top` neighbours in each part of speech, in lower case."""
    index: dict[str, int] = {}
    sources: list[np.ndarray] = []
    targets: list[np.ndarray] = []
    weights: list[np.ndarray] = []
    for file in progress(files, desc="Reading Lin's thesaurus", unit="file"):
        with open_text(file) as stream:
            entries = stream.read().lower().split("\n))")
        if entries.pop().strip() or not entries:
            raise InputError(f"{file} ends inside an entry. Fetch the whole file again.")
        for entry in entries:
            head, *lines = entry.strip().split("\n")
            word = head[1:].rpartition(" (desc")[0].strip('"')
            if " " in word and not phrases:
                continue
            kept = [line for line in lines if phrases or " " not in line][:top]
            fields = "\t".join(kept).replace('"', "").split("\t") if kept else []
            source = index.setdefault(word, len(index))
            try:
                weights.append(np.array(fields[1::2], np.float32).reshape(len(kept)))
            except ValueError as error:
                raise InputError(
                    f"{file}: the entry {word!r} has a line that is not `word TAB weight`. "
                    "Correct it."
                ) from error
            targets.append(np.array([index.setdefault(w, len(index)) for w in fields[::2]], "i4"))
            sources.append(np.full(len(kept), source, np.int32))
    return Edges(list(index), *map(np.concatenate, (sources, targets, weights)))
