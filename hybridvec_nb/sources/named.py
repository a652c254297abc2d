"""The catalogue's large sources in the project's own types, each converted once."""

from pathlib import Path

from hybridvec_nb import notes
from hybridvec_nb.cache import cached
from hybridvec_nb.core.graph import Graph
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.formats import spacy_vectors
from hybridvec_nb.formats.lin import read_lin
from hybridvec_nb.sources import fetch
from hybridvec_nb.sources.wordnet_files import WordNet, read_wordnet


def _read(path: Path) -> Vectors:
    with notes.muted():
        return Vectors.load(path)


# Each converter takes its source's hash only for the cache key, which spares hashing it again.
def _glove(sha256: str) -> Vectors:
    return _read(fetch.path("en_core_web_lg"))


def glove() -> Vectors:
    return cached(_glove, fetch.sha256("en_core_web_lg"))


def _glove_spellings(sha256: str) -> list[str]:
    found = fetch.path("en_core_web_lg")
    return list(spacy_vectors.read_keys(found)) if found.is_dir() else glove().words


def glove_spellings() -> frozenset[str]:
    """GloVe's keys with their case, of which `vectors("glove")` keeps the lower-case form."""
    return frozenset(cached(_glove_spellings, fetch.sha256("en_core_web_lg")))


def _word2vec(sha256: str, glove_sha256: str) -> Vectors:
    found = fetch.path("word2vec_sample")
    if not found.is_dir():
        return _read(found)
    # NLTK's sample is in no order, so GloVe's order of frequency stands in.
    sample, ranks = _read(found / "pruned.word2vec.txt"), glove().index
    return sample.subset(
        sorted(
            sample, key=lambda w: (ranks.get(w.lower(), len(ranks)), w != w.lower(), w.isupper())
        )
    )


def word2vec() -> Vectors:
    return cached(_word2vec, fetch.sha256("word2vec_sample"), fetch.sha256("en_core_web_lg"))


def _lin(sha256: str, top: int | None, phrases: bool) -> Graph:
    found = fetch.path("lin_thesaurus")
    files: list[Path] = sorted(found.glob("*.lsp")) if found.is_dir() else [found]
    return Graph.from_indices(*read_lin(files, top, phrases), directed=True)


def lin_thesaurus(top: int | None = None, phrases: bool = False) -> Graph:
    """The directed graph of each word's `top` neighbours in each part of speech."""
    return cached(_lin, fetch.sha256("lin_thesaurus"), top, phrases)


def _wordnet(sha256: str) -> WordNet:
    return read_wordnet(fetch.path("wordnet"))


def wordnet() -> WordNet:
    return cached(_wordnet, fetch.sha256("wordnet"))
