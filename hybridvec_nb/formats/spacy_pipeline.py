"""Load a spaCy pipeline and tag tokenized sentences.

A child process imports this module, so its top-level imports must stay light.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hybridvec_nb.errors import InputError, Unavailable

# The input is already tokenized, and spaCy interns each string when it first sees it.
_UNUSED_FOR_TAGGING = ("parser", "ner", "senter", "tokenizer", "strings", "vectors")


def load_pipeline(name: str | Path, exclude: Sequence[str]) -> Any:
    """Load an installed pipeline or a pipeline directory, without the parts in `exclude`.

    Raises `InputError` if `name` is no pipeline, and `Unavailable` if it needs a missing package.
    """
    import spacy

    try:
        return spacy.load(name, exclude=exclude)
    except OSError as error:
        raise InputError(
            f"{name} is not a spaCy pipeline. Name an installed pipeline or its directory "
            "(on a cluster, every worker needs it)."
        ) from error
    except ImportError as error:
        raise Unavailable(f"The spaCy pipeline {name} needs another package. {error}") from error


def _load_tagger(name: str) -> Any:
    """Load the tagging components, with the vectors memory-mapped: few of their rows are read."""
    import srsly
    from thinc.api import use_ops

    with use_ops("numpy", use_blis=False):  # NumPy's BLAS is nearly twice as fast as thinc's BLIS
        pipeline = load_pipeline(name, _UNUSED_FOR_TAGGING)
    vocab_directory = pipeline.path / "vocab"
    vectors = pipeline.vocab.vectors
    vectors.from_disk(vocab_directory, exclude=["strings", "vectors", "key2row"])
    if (vocab_directory / "key2row").exists():
        vectors.key2row = srsly.read_msgpack(vocab_directory / "key2row")
    if (vocab_directory / "vectors").exists():
        vectors.data = np.load(vocab_directory / "vectors", mmap_mode="r")
    return pipeline


def tag_sentences(
    sentences: list[list[str]], pipeline_name: str
) -> tuple[list[str], dict[str, str]]:
    """Return a tag for each token of `sentences`, and the lemmas of nouns and ungraded adjectives.

    A tag is a Universal POS tag, or "PARTICIPLE". The lemmas are keyed by surface form.
    """
    from spacy.tokens import Doc

    pipeline = _load_tagger(pipeline_name)
    pos_tags = []
    lemmas = {}
    documents = (Doc(pipeline.vocab, tokens) for tokens in sentences)
    for document in pipeline.pipe(documents, batch_size=64):
        for token in document:
            pos_tag = token.pos_
            if pos_tag == "VERB" and "VerbForm=Part" in token.morph:
                pos_tag = "PARTICIPLE"
            pos_tags.append(pos_tag)
            if pos_tag in ("NOUN", "ADJ") and token.lemma_ and "Degree" not in str(token.morph):
                lemmas[token.text] = token.lemma_
    return pos_tags, lemmas
