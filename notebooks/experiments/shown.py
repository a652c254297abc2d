"""The word that a page shows, and what it calls the study's sources."""

from collections.abc import Callable, Iterable
from pathlib import Path

from hybridvec_nb.core.text import fold
from hybridvec_nb.errors import UnknownWord
from hybridvec_nb.settings.data import Settings as Data
from hybridvec_nb.study import Study


def word(typed: str, known: Iterable[str], example: str, say: Callable[[str], None]) -> str:
    """The spelling of `typed` among `known`. Only the notebook's own `example` may be replaced."""
    words = list(known)
    if typed in words:
        return typed
    if twins := [other for other in words if fold(other) == fold(typed)]:
        return max(twins)  # the least capitalised
    if typed != example:
        raise UnknownWord(f"{typed!r} is not among these {len(words):,} words. Try another.")
    say(f"“{example}” is not among these words, so “{words[0]}” is shown in its place.")
    return words[0]


def pretrained(data: Data) -> str:
    """What notebook 01 published as `glove`."""
    return "GloVe" if data.pretrained == "glove" else Path(data.pretrained).name


def thesaurus(study: Study) -> str:
    """What notebook 02 published as `thesaurus-lin`."""
    name = study.thesaurus.published
    return Path(name).name if name else "Lin's thesaurus"
