"""The front door to a new model: the recipe's steps in turn, then the evidence."""

from dataclasses import replace
from typing import Any

import pandas as pd

from hybridvec_nb import notes, provenance
from hybridvec_nb.cache import cached
from hybridvec_nb.files import PathLike
from hybridvec_nb.model import encoding, evidence, field_recipe
from hybridvec_nb.model.field_recipe import Learnt
from hybridvec_nb.model.material import Material, read_material
from hybridvec_nb.model.model import Model
from hybridvec_nb.sources import fetch
from hybridvec_nb.study import Study, load_study

RIVAL_TERMS = 3000
_BLIND_WORDS = 20_000


def build(
    corpus: Any = None,
    dictionary: Any = None,
    *,
    terms: Any = None,
    vectors: Any = None,
    graph: Any = None,
    profile: str | None = None,
    study: PathLike | None = None,
    **settings: Any,
) -> Model:
    """A model of your field; with no material, the general English hybrid. Its steps are cached.

    `vectors` may also be a general model. `study` is a study file. `settings` are those of its
    `[domain]` section, such as `column` and `language`, or `seed`, `threads`, `device` and whole
    sections, such as `fusion={"dim": 200}`. The profile is `full` unless something else names one.
    """
    own = {name: settings.pop(name) for name in [*settings] if name not in Study.model_fields}
    settings["domain"] = settings.get("domain", {}) | own
    chosen = load_study(profile, study, "full", **settings)
    fetch.use_files(chosen.data.files)
    return build_from(chosen, read_material(chosen, corpus, dictionary, terms, vectors, graph))


def build_from(study: Study, material: Material) -> Model:
    said = list(material.said)
    with study.apply_runtime_settings(), notes.kept(said):
        field_recipe.check_encoder(study, material)
        start = field_recipe.starting_model(study, material)
        if material.is_empty:
            return finish(study, material, start, start, {}, said)
        learnt = learn(study, material, start)
        model = assemble(study, learnt)
        return finish(study, material, start, model, {"held-out": held_out(study, learnt)}, said)


def learn(study: Study, material: Material, start: Model) -> Learnt:
    terms = field_recipe.find_terms(study, material)
    vocabulary = field_recipe.count_words(study, material, start, terms)
    footing = field_recipe.place_in_general(start, vocabulary)
    readings = field_recipe.learn_from_corpus(study, material, start, vocabulary, footing)
    tuned = field_recipe.teach_encoder(study, material)
    readings = field_recipe.read_with_encoder(study, material, footing, readings, tuned)
    return Learnt(material, start, terms, vocabulary, footing, readings, tuned)


def assemble(study: Study, learnt: Learnt) -> Model:
    views = field_recipe.embed_thesaurus(study, learnt, field_recipe.make_views(study, learnt))
    return field_recipe.join(study, learnt, views)


def held_out(study: Study, learnt: Learnt) -> pd.DataFrame:
    """How well each hidden definition finds its term, in a model that is joined without them."""
    material, readings = learnt.material, learnt.readings
    glossary, shown = material.glossary, ~material.hidden[:, None]
    hidden = glossary[material.hidden]
    if hidden["word"].nunique() < evidence.FEWEST_HIDDEN:
        return pd.DataFrame()
    senses = None if readings.senses is None else readings.senses * shown
    size = len(learnt.vocabulary.words)  # the test needs no word from outside the field
    encoded = readings.encoded and readings.encoded.head(size)
    readings = replace(readings, defined=readings.defined * shown, encoded=encoded, senses=senses)
    small = replace(learnt.start, vectors=learnt.start.vectors.head(_BLIND_WORDS))
    footing = learnt.footing.head(size)
    blind = assemble(study, replace(learnt, start=small, footing=footing, readings=readings))

    others = glossary["word"][:: 1 + len(glossary) // RIVAL_TERMS]
    rivals, definitions = (
        list(dict.fromkeys([*hidden["word"], *others])),
        hidden["definition"].tolist(),
    )
    general = learnt.start.without_encoders()
    placed = {
        evidence.OURS: (blind.define_all(definitions), blind.vectors.embed(rivals)),
        "general vectors": (
            general.define_all(definitions),
            general.with_backoff(rivals).embed(rivals),
        ),
    }
    if encoder := field_recipe.encoder_for(study, material):
        placed["plain encoder"] = (
            cached(encoding.read, definitions, encoder),
            cached(encoding.read, rivals, encoder),
        )
    return evidence.definition_ranks(hidden, rivals, placed)


def finish(
    study: Study,
    material: Material,
    start: Model,
    model: Model,
    tables: dict[str, pd.DataFrame],
    said: list[str],
) -> Model:
    """With its provenance, and with the rest of its evidence beside `tables`."""
    is_english = material.language == "en" and model is not start
    scores = evidence.benchmarks(start, model, material.test_sets, is_english, study.seed)
    tables = tables | {"benchmarks": scores}
    if model is not start:
        tables |= evidence.compare_neighbours(start, model, material.corpus, study.domain.watch)
        tables["gained"] = evidence.gained(start, model)
        given = pd.unique(material.glossary["word"])
        if unplaced := [word for word in given if word not in model.vectors]:
            lacking = f"{len(unplaced):,}, such as {unplaced[0]!r}"
            said = [*said, f"Terms with no vector, as nothing of them is known: {lacking}."]
    tables = {name: tables[name] for name in evidence.TABLES if len(tables.get(name, ()))}
    size = f"{len(model.vectors):,} words and terms have vectors of {model.vectors.dim} dimensions."
    verdicts = [say(tables[name]) for name, say in evidence.DESCRIBERS.items() if name in tables]

    used = study.model_dump(exclude={"threads", "device"}) | {"language": material.language}
    record = provenance.describe(used, study.seed, fetch.hashes_used() | material.hashes())
    encoders = {m.encoder for found in (start, model) for m in found.maps.values() if m.encoder}
    record["encoders"] = provenance.without_folders(sorted(encoders))
    table = model.vectors.with_provenance(record)
    summary = [*(provenance.unplaced(text, material.files) for text in said), size, *verdicts]
    return replace(model, vectors=table, evidence=tables, summary=summary)
