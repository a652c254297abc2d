"""The general hybrid from its sources, as one cached step, so that a later build skips it all."""

from dataclasses import replace

import pandas as pd

from hybridvec_nb.cache import cached
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.fusion import hybrid, ingredients
from hybridvec_nb.fusion.ingredients import Ingredients
from hybridvec_nb.fusion.result import Hybrid
from hybridvec_nb.matching.wordnet_antonyms import extract_antonyms
from hybridvec_nb.model import encoding
from hybridvec_nb.settings.fusion import Settings
from hybridvec_nb.sources import encoders, named


def pin_encoders(settings: Settings) -> dict[str, str]:
    """`name@revision` for each encoder view that has a weight, downloaded if need be."""
    names = {"glosses": settings.gloss_encoder, "spelling": settings.word_encoder}
    pinned_encoders = {
        view: encoders.pinned(name)
        for view, name in names.items()
        if name and settings.weights.for_view(view)
    }
    for encoder in pinned_encoders.values():
        encoders.folder(encoder)  # so that a missing one fails before the long work
    return pinned_encoders


def _encode_texts(texts: list[str], encoder: str | None, settings: Settings) -> Vectors | None:
    if not (encoder and texts):
        return None
    config = encoding.read_config(encoder)
    if not config.is_static:
        return Vectors(texts, cached(encoding.read, texts, encoder), check=False)
    # These take seconds to compute, and hundreds of megabytes to cache.
    dim = settings.static_dim if config.has_ordered_axes else None
    return Vectors(texts, encoding.read(texts, encoder)[:, :dim], check=False)


def add_encoder_views(
    inputs: Ingredients, settings: Settings, pinned_encoders: dict[str, str]
) -> Ingredients:
    """`inputs` with the `glosses` and `spelling` embeddings of those views' encoders."""
    sense_texts = inputs.sense_texts(settings.encoded_senses)
    glosses = _encode_texts(sense_texts, pinned_encoders.get("glosses"), settings)
    spelling = _encode_texts(inputs.words, pinned_encoders.get("spelling"), settings)
    encoding.unload_encoders()  # before the build's peak memory
    return replace(inputs, glosses=glosses, spelling=spelling, encoders=pinned_encoders)


def gather_with_wordnet(
    pretrained: Vectors | None, senses: pd.DataFrame | None, views: dict[str, Vectors]
) -> Ingredients:
    """`ingredients.gather` with WordNet's relations. None stands for all of GloVe or of WordNet."""
    wordnet = named.wordnet()
    return ingredients.gather(
        named.glove() if pretrained is None else pretrained,
        wordnet.senses if senses is None else senses,
        wordnet.relations,
        wordnet.exceptions,
        views,
    )


def add_antonyms(fused: Hybrid) -> Hybrid:
    """`fused` with WordNet's antonyms, so that `match` needs no WordNet."""
    wordnet = named.wordnet()
    return replace(fused, antonyms=extract_antonyms(wordnet.senses, wordnet.relations))


def build_hybrid(
    pretrained: Vectors | None,
    senses: pd.DataFrame | None,
    views: dict[str, Vectors],
    settings: Settings,
    pinned_encoders: dict[str, str],
    source_hashes: list[str],
) -> Hybrid:
    """Gather, encode and fuse. `source_hashes` put the published sources in the cache key."""
    # No variable holds the inputs, so `fuse` can free them early.
    fused = hybrid.fuse(
        add_encoder_views(
            gather_with_wordnet(pretrained, senses, views), settings, pinned_encoders
        ),
        settings,
    )
    return add_antonyms(fused)
