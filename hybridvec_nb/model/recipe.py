"""The recipe of the general English hybrid. `hv.build` and notebooks 02 to 05 call these steps.

They fetch and cache what the methods need. From the ingredients on, `fusion.hybrid` has the rest.
"""

from collections.abc import Mapping

import pandas as pd

from hybridvec_nb import sources
from hybridvec_nb.cache import cached
from hybridvec_nb.core.graph import Graph
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.fusion.clean import clean
from hybridvec_nb.fusion.ingredients import Ingredients
from hybridvec_nb.fusion.result import Hybrid
from hybridvec_nb.model.general_build import (
    add_encoder_views,
    build_hybrid,
    gather_with_wordnet,
    pin_encoders,
)
from hybridvec_nb.settings.fusion import Settings
from hybridvec_nb.sources import fetch
from hybridvec_nb.study import Study

# The name of each view in the hybrid, and the name under which its notebook publishes it.
PUBLISHED_VIEWS = {"thesaurus": "d2v-n", "walks": "wn2v", "autoencoder": "cpae"}


def is_default_source(study: Study) -> bool:
    """Whether the hybrid is made from all of the published GloVe, and from no trained view."""
    has_trained_views = any(map(study.fusion.weights.for_view, PUBLISHED_VIEWS))
    is_published = study.data.pretrained == "glove" and "en_core_web_lg" not in study.data.files
    return is_published and study.data.vocabulary is None and not has_trained_views


def build_default_hybrid(study: Study) -> Hybrid:
    """`general`, where `is_default_source`. A cache hit reads neither GloVe nor WordNet."""
    pinned_encoders = pin_encoders(study.fusion)
    source_hashes = [fetch.sha256("en_core_web_lg"), fetch.sha256("wordnet")]
    return cached(build_hybrid, None, None, {}, study.fusion, pinned_encoders, source_hashes)


def general(study: Study, pretrained: Vectors) -> Hybrid:
    """All the steps in turn. A view of weight 0 is never computed."""
    pinned_encoders = pin_encoders(study.fusion)
    makers = {"thesaurus": _thesaurus, "walks": _walks, "autoencoder": _autoencoder}
    weights = study.fusion.weights
    views = {
        name: make(study, pretrained) for name, make in makers.items() if weights.for_view(name)
    }
    inputs = pretrained, dictionary(study, pretrained, study.fusion.headwords), views
    return cached(build_hybrid, *inputs, study.fusion, pinned_encoders, [fetch.sha256("wordnet")])


def dictionary(study: Study, pretrained: Vectors, headwords: int | None = None) -> pd.DataFrame:
    """WordNet's senses; where the study cuts the vocabulary, those of the words that it keeps.

    `headwords` then also keeps those among that many of the uncut pretrained words.
    """
    senses = sources.wordnet().senses
    if study.data.vocabulary is None:
        return senses
    words = senses["word"].tolist()
    kept = pretrained.rows(words) >= 0
    if headwords:
        kept |= sources.vectors(study.data.pretrained, headwords).rows(words) >= 0
    return senses[kept]


def thesaurus_graph(study: Study, pretrained: Vectors) -> Graph:
    """Lin's thesaurus or the study's own, cut as the vocabulary is."""
    if published := study.thesaurus.published:
        graph = sources.read_edges(published).top_neighbours(study.thesaurus.top_neighbours)
    else:
        graph = sources.lin_thesaurus(top=50)
    if study.data.vocabulary is None:
        return graph
    return graph.subgraph(pretrained.words).without_isolated()


def _thesaurus(study: Study, pretrained: Vectors) -> Vectors:
    from hybridvec_nb import network

    graph, run = thesaurus_graph(study, pretrained), {"threads": study.threads, "seed": study.seed}
    return cached(network.embed, graph, "node2vec", study.network, **run)


def _walks(study: Study, pretrained: Vectors) -> Vectors:
    from hybridvec_nb import network

    senses, run = dictionary(study, pretrained), {"threads": study.threads, "seed": study.seed}
    return cached(network.wn2v, senses, sources.wordnet().relations, study.network, **run)


def _autoencoder(study: Study, pretrained: Vectors) -> Vectors:
    from hybridvec_nb import definitions

    settings = study.definitions
    entries = definitions.frequent_first(sources.wordnet().senses, pretrained, settings.headwords)
    model = cached(definitions.train, entries, settings.cpae, clean(pretrained), study.seed)
    return cached(definitions.word_vectors, model, entries)


def gather(study: Study, pretrained: Vectors, views: Mapping[str, Vectors]) -> Ingredients:
    """The pretrained vectors, WordNet, and those of `views` that have a weight."""
    senses = dictionary(study, pretrained, study.fusion.headwords)
    weighted = {name: view for name, view in views.items() if study.fusion.weights.for_view(name)}
    return gather_with_wordnet(pretrained, senses, weighted)


def read_with_encoders(inputs: Ingredients, settings: Settings) -> Ingredients:
    """Add each sense's embedding by the gloss encoder, and each word's by the word encoder."""
    return add_encoder_views(inputs, settings, pin_encoders(settings))
