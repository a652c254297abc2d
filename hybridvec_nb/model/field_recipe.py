"""The recipe of a field's model. `hv.build` and notebook 10 call these steps. See docs/own-data.md.

They fetch and cache what the methods in `field` need.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from hybridvec_nb import notes, sources
from hybridvec_nb.cache import cached
from hybridvec_nb.core.centroid import rank_weights
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.errors import InputError
from hybridvec_nb.field import joining, terms, usage, views, vocabulary
from hybridvec_nb.field.cases import lower_case_first
from hybridvec_nb.field.footing import Footing, find_footing
from hybridvec_nb.field.language import stop_words
from hybridvec_nb.field.views import Readings, Views
from hybridvec_nb.field.vocabulary import Vocabulary
from hybridvec_nb.fusion import hybrid, ingredients
from hybridvec_nb.fusion.glosses import sense_text
from hybridvec_nb.fusion.result import TextMap
from hybridvec_nb.model import encoding, recipe, tuning
from hybridvec_nb.model.material import Material
from hybridvec_nb.model.model import Field, Model
from hybridvec_nb.model.selection import count_general_words
from hybridvec_nb.model.terms import find_terms_cached, resources
from hybridvec_nb.runtime.default_encoders import ENGLISH_ENCODER, MULTILINGUAL_ENCODER
from hybridvec_nb.settings.domain import Settings
from hybridvec_nb.settings.tuning import Tuning
from hybridvec_nb.sources import encoders
from hybridvec_nb.study import Study

MIN_WORDS_FOR_WORDNET = 2000  # fewer can't anchor its vocabulary in their space
MIN_WORDS = 10
ORDINARY_WORDS = 20_000
_TRAINED_ON_CORPUS = "trained_on_corpus"  # in the starting vectors' provenance
_SPELLING_ALONE = 0.3  # how sure a vector is that rests on a likeness of spelling
_HALF_WEIGHT_SHARE = 3e-4  # a word with this share of the field's text counts half in a mean
_LEAST_TEXT = 100_000  # fewer tokens say little of what is common


@dataclass(frozen=True, repr=False)
class Learnt:
    """What the slow steps leave."""

    material: Material
    start: Model
    terms: pd.DataFrame
    vocabulary: Vocabulary
    footing: Footing
    readings: Readings
    tuned: dict[str, Any]


def starting_model(study: Study, material: Material) -> Model:
    """The general model of the material's language, or of the user's own vectors."""
    start = material.start
    if isinstance(start, Model):
        material.check_overlap(start.vectors)
        return start
    is_english = material.language == "en"
    if start is None and is_english and recipe.is_default_source(study):
        general = Model.of(recipe.build_default_hybrid(study))
        material.check_overlap(general.vectors)
        return general
    if start is None and is_english:
        start = sources.vectors(study.data.pretrained, study.data.vocabulary)
    elif start is None:
        published, _ = resources(material.language, vectors_only=not material.has_corpus)
        start = published.head(study.data.vocabulary) if published else None
    is_trained_on_corpus = start is None
    if start is None:
        start = _from_corpus_alone(study, material)
    elif len(start) == study.data.vocabulary:
        notes.say(
            f"The {study.profile} profile keeps only the {len(start):,} commonest general words. "
            "Use `full` for vectors to work with.",
            warning=True,
        )
    material.check_overlap(start)
    start = start if material.is_empty else lower_case_first(start)
    if is_english and len(start) >= MIN_WORDS_FOR_WORDNET:
        return Model.of(recipe.general(study, start))
    notes.say("WordNet and the other English resources were left out.")
    fused = cached(hybrid.fuse, ingredients.gather(start), study.fusion.without_english())
    table = fused.vectors.with_provenance({_TRAINED_ON_CORPUS: is_trained_on_corpus})
    return Model.of(replace(fused, vectors=table))


def _from_corpus_alone(study: Study, material: Material) -> Vectors:
    no_terms = pd.DataFrame(columns=terms.COLUMNS)
    counted = _count(study, material, no_terms, Vectors([], np.empty((0, 0))))
    if np.count_nonzero(counted.uses >= max(2, study.domain.min_count)) < MIN_WORDS:
        raise InputError(
            "There are no vectors to start from in the material's language, and too little text "
            "to train some on. Give more text or `vectors`, or set `language`."
        )
    # With no general space to hold on to, only the same random choices give the same space.
    return cached(usage.corpus_vectors, counted, study.domain)


def find_terms(study: Study, material: Material) -> pd.DataFrame:
    """The terms that the corpus uses, the glossary's among them."""
    if not material.has_corpus:
        return pd.DataFrame(columns=terms.COLUMNS)
    known = material.glossary["word"].unique().tolist()
    return find_terms_cached(material.corpus, known, material.language, study.domain.finding)


def _count(study: Study, material: Material, found: pd.DataFrame, general: Vectors) -> Vocabulary:
    stops = stop_words().get(material.language or "", frozenset())
    parts = (material.corpus, material.glossary, material.hidden, found, material.graph)
    return vocabulary.count(*parts, set(general.words[:ORDINARY_WORDS]), stops, study.domain)


def count_words(study: Study, material: Material, start: Model, found: pd.DataFrame) -> Vocabulary:
    """The field's words and terms, with their uses and the glossary's ties between them."""
    return _count(study, material, found, start.vectors)


def guess(start: Model, words: list[str]) -> Vectors:
    """Each word in the general space, as long as it is sure."""
    # An acronym in capitals is not the word that it spells.
    asked = [word for word in words if word == word.lower() or word in start.vectors.index]
    found = start.without_encoders().lookup_all(asked)
    rows = [f.vector * (_SPELLING_ALONE if f.method == "n-grams" else 1) for f in found.values()]
    return Vectors(found, np.reshape(rows, (len(rows), start.vectors.dim)), check=False)


def place_in_general(start: Model, counted: Vocabulary) -> Footing:
    """Centre and whiten the general vectors on the field, and find each word's share in it."""
    return find_footing(start.vectors, counted, cached(guess, start, counted.words))


def learn_from_corpus(
    study: Study, material: Material, start: Model, counted: Vocabulary, footing: Footing
) -> Readings:
    """Skip-gram from the general vectors on, and each definition as the general model reads it."""
    chosen = Settings.of(None, **study.domain.model_dump(include=usage.OPTIONS))
    learnt = cached(
        usage.corpus_vectors, counted, chosen, footing.vectors, study.threads, study.seed
    )
    return Readings(
        learnt, start.without_encoders().define_all(material.glossary["definition"].tolist())
    )


def encoder_for(study: Study, material: Material) -> str:
    """As `name@revision`; "" for none."""
    name = study.domain.encoder
    if name == "auto":
        known = {None: "", "en": ENGLISH_ENCODER}
        name = known.get(material.language, MULTILINGUAL_ENCODER)
    return encoders.pinned(name) if name and study.domain.encoder_weight else ""


def check_encoder(study: Study, material: Material) -> None:
    """Raise `Unavailable` before the long work if the encoder or the chosen GPU is unusable."""
    if study.device not in ("auto", "cpu"):
        from hybridvec_nb.neural.device import select_device

        select_device()
    if not material.is_empty and (encoder := encoder_for(study, material)):
        encoders.folder(encoder)


def teach_encoder(study: Study, material: Material) -> dict[str, np.ndarray]:
    """The encoder's weights, once it has learnt to tell the glossary's terms apart."""
    encoder, glossary = encoder_for(study, material), material.glossary
    seen = glossary.assign(definition=glossary["definition"].mask(material.hidden, ""))
    seen = seen[["word", "synonyms", "definition"]]
    settings = study.domain.tuning
    if not (encoder and tuning.can_fine_tune(encoder, seen, settings)):
        return {}
    training_settings = Tuning.of(settings, kept_share=1)
    trained = cached(tuning.fine_tune_encoder, encoder, seen, training_settings, study.seed)
    return tuning.interpolate_weights(encoder, trained, settings.kept_share)


def read_with_encoder(
    study: Study, material: Material, footing: Footing, readings: Readings, tuned: dict
) -> Readings:
    """Add each word, and each definition with its term, as that encoder reads them."""
    if not (encoder := encoder_for(study, material)):
        return readings
    words, entries = footing.vectors.words, material.glossary[["word", "definition"]].to_numpy()
    texts = [sense_text([word], definition) for word, definition in entries if definition]
    encoded = cached(encoding.read, words, encoder, tuned)
    senses = np.zeros((len(entries), encoded.shape[1]), np.float32)
    senses[entries[:, 1] != ""] = cached(encoding.read, texts, encoder, tuned)
    return replace(readings, encoded=Vectors(words, encoded, check=False), senses=senses)


def make_views(study: Study, learnt: Learnt) -> Views:
    """The general, encoder and corpus views, with the glossary's definitions and ties in them."""
    parts = learnt.footing, learnt.vocabulary, learnt.readings
    found = views.glossary_views(*parts, study.domain)
    return found | (
        {"corpus": views.corpus_view(*parts, found)} if study.domain.corpus_weight else {}
    )


def embed_thesaurus(study: Study, learnt: Learnt, found: Views) -> Views:
    """Join each word to its nearest common words in the field, and embed that graph."""
    anchors = views.anchors_of(learnt.footing, learnt.vocabulary)
    trust = views.trust_in_uses(learnt.footing, learnt.vocabulary, views.HALF_UNAIDED_COUNT)
    return views.through_thesaurus(found, anchors, trust, study.domain, study.threads, study.seed)


def join(study: Study, learnt: Learnt, found: Views) -> Model:
    """One table, and the maps that place new text in it."""
    material, start, counted = learnt.material, learnt.start, learnt.vocabulary
    footing, readings = learnt.footing, learnt.readings
    joined = joining.join(start.vectors, footing, found, study.domain)
    table = joined.vectors
    # The maps of a fine-tuned encoder are valid only with its weights, which are not inherited.
    inherited = (start.without_encoders() if start.field and start.field.tuned else start).maps
    maps = {name: replace(m, matrix=m.matrix @ joined.carried) for name, m in inherited.items()}
    if readings.encoded and "encoder" in found:
        read = readings.encoded.head(len(counted.words))
        fitted = TextMap.fit(encoder_for(study, material), read.matrix, table.embed(read.words))
        maps = {"spelling": fitted, "glosses": fitted}
    rows = table.rows(counted.words)
    # A rare word that no source knows is often a slip, and should be nobody's neighbour.
    fewest = np.where(rows < len(start.vectors), 1, vocabulary.FEWEST_TERM_USES)
    own = (rows >= 0) & (counted.named | (counted.counts >= fewest))
    weights = rank_weights(table)
    shares = counted.counts[own] / max(counted.counts.sum(), _LEAST_TEXT)
    weights[rows[own]] *= _HALF_WEIGHT_SHARE / (_HALF_WEIGHT_SHARE + shares)
    is_trained_on_corpus = start.vectors.provenance.get(_TRAINED_ON_CORPUS)
    field = Field(
        rows=rows[own],
        uses=counted.uses[own],
        anchors=rows[views.anchors_of(footing, counted)][: None if "thesaurus" in found else 0],
        weights=weights,
        names=[name for name in counted.names if " " not in name],
        tuned=learnt.tuned,
        terms=learnt.terms,
        glossary=material.glossary,
        general_word_count=0 if is_trained_on_corpus else count_general_words(start),
    )
    used = [*start.views, *(f"field {name}" for name in found if name != "general")]
    return Model(
        table,
        used,
        maps,
        start.common,
        start.irregular,
        start.suffixes,
        field,
        antonyms=start.antonyms,
    )
