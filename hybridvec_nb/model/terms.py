"""A corpus's terms, found with the general vectors and the tagger of its language."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from hybridvec_nb import notes, sources
from hybridvec_nb.cache import cached
from hybridvec_nb.core.corpus import Corpus
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.errors import Unavailable
from hybridvec_nb.field.language import detect, language_code
from hybridvec_nb.field.terms import find_terms
from hybridvec_nb.field.terms.words import make_tagger
from hybridvec_nb.settings.terms import Settings
from hybridvec_nb.sources import fetch
from hybridvec_nb.sources.catalogue import pipeline_for
from hybridvec_nb.sources.pipelines import MissingPackage, fetch_pipeline


class _Pipeline(NamedTuple):
    name: str
    path: Path


def corpus_terms(
    corpus: Corpus,
    known: Iterable[str] = (),
    language: str = "auto",
    settings: Settings | None = None,
) -> pd.DataFrame:
    """`find_terms`, with spaCy's pipeline for the language if there is one."""
    code = detect(chain.from_iterable(corpus)) if language == "auto" else language_code(language)
    if language == "auto" and code:
        notes.say(f"Took the corpus's language to be {code!r}.")
    general, tagger = resources(code)
    return find_terms(corpus, general, known, tagger, settings)


def find_terms_cached(
    corpus: Corpus, known: Iterable[str], code: str | None, settings: Settings
) -> pd.DataFrame:
    """Return `find_terms`'s table for the language `code`, from the cache if possible.

    The tags are cached separately, so a change to `known` or `settings.cut` does not tag again.
    The key has the pipeline's SHA-256 instead of its vectors, which a cache hit never loads.
    """
    pipeline = _locate_pipeline(code, vectors_only=False)
    if pipeline is None:
        table = cached(find_terms, corpus, None, list(known), None, settings)
    else:
        pipeline_sha256 = fetch.sha256(pipeline.name)
        table = cached(_find_terms, corpus, list(known), pipeline.name, pipeline_sha256, settings)
    return table.assign(variants=table["variants"].map(list))


def _find_terms(
    corpus: Corpus, known: list[str], pipeline_name: str, pipeline_sha256: str, settings: Settings
) -> pd.DataFrame:
    def tag_cached(sentences: list[list[str]]) -> tuple[list[str], dict[str, str]]:
        return cached(_tag_sentences, sentences, pipeline_name, pipeline_sha256)

    general, directory = _load_resources(_Pipeline(pipeline_name, fetch.path(pipeline_name)))
    return find_terms(corpus, general, known, tag_cached if directory else None, settings)


def _tag_sentences(
    sentences: list[list[str]], pipeline_name: str, pipeline_sha256: str
) -> tuple[list[str], dict[str, str]]:
    """`pipeline_sha256` only enters the cache key."""
    return make_tagger(fetch.path(pipeline_name))(sentences)


def resources(
    code: str | None, *, vectors_only: bool = False
) -> tuple[Vectors | None, Path | None]:
    """Return the general vectors and the tagger's directory for the language `code`.

    Each is None where spaCy has none. Unless `vectors_only`, raises `Unavailable` before any
    download if the tagger needs a package that is not installed.
    """
    pipeline = _locate_pipeline(code, vectors_only)
    return _load_resources(pipeline) if pipeline else (None, None)


def _load_resources(pipeline: _Pipeline) -> tuple[Vectors, Path | None]:
    with notes.muted():
        if pipeline.name == pipeline_for("en"):
            general = sources.vectors("glove")
        else:
            general = cached(Vectors.load, pipeline.path)
    # A user may have put a plain file of vectors in the pipeline's place.
    return general, pipeline.path if pipeline.path.is_dir() else None


def _locate_pipeline(code: str | None, vectors_only: bool) -> _Pipeline | None:
    """Fetch the language's pipeline, or warn that there is none."""
    cause = "The corpus's language was not recognised; --language sets it."
    if code and (name := pipeline_for(code)):
        try:
            return _Pipeline(name, fetch_pipeline(name, vectors_only=vectors_only))
        except MissingPackage:
            raise
        except Unavailable as error:
            cause = str(error)
    elif code:
        cause = f"spaCy has no word vectors for the language {code!r}."
    notes.say(f"{cause} The corpus alone has to serve, and does so less well.", warning=True)
    return None
