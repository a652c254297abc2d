"""Removing a corpus's sentences and rare words from a model. See docs/model-files.md."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from hybridvec_nb import notes
from hybridvec_nb.core.text import fold, tokenize
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.model import selection
from hybridvec_nb.model.data import Field, ModelData

if TYPE_CHECKING:
    import pandas as pd

MIN_PUBLIC_USES = 10
_OMITTED_NOTE = "A note that quotes the input or names a file was left out."
_QUOTATION_OR_FILE_NAME = re.compile(r"""(?<!\w)['"]|\w\.[^\W\d]\w|[/\\]""")
_LIST_SEPARATOR = ", "


class _Classifier:
    """Decides which of a domain model's words, terms and texts may be passed on."""

    def __init__(self, model: ModelData, field: Field) -> None:
        self._vectors = model.vectors
        self._general_count = selection.count_general_words(model)
        spellings = set(map(fold, selection.list_term_spellings(field)))
        graph_names = set(map(fold, field.names)) - spellings
        frequent_rows = field.rows[field.uses >= MIN_PUBLIC_USES].tolist()
        unused_rows = field.rows[field.uses == 0].tolist()  # so they came from another input
        self._public_keys = selection.collect_glossary_words(field) | graph_names
        self._public_keys.update(fold(model.vectors.words[row]) for row in frequent_rows)
        self._public_keys.update(fold(model.vectors.words[row]) for row in unused_rows)

        # A rare spelling of a public term is public too, unless it has a word that is not.
        families = field.terms[["term", "variants", "count", "in_glossary"]].to_numpy()
        public_spellings: list[str] = []
        for term, variants, count, in_glossary in families:
            if in_glossary or count >= MIN_PUBLIC_USES or self._is_public_key(term):
                public_spellings += filter(self.has_only_public_words, [term, *variants])
        self._public_keys.update(map(fold, public_spellings))

        new_words = model.vectors.words[self._general_count :]
        self.is_public_row = np.ones(len(model.vectors), bool)
        self.is_public_row[self._general_count :] = [
            fold(w) in self._public_keys for w in new_words
        ]
        candidates = {*new_words, *selection.list_term_spellings(field)}
        self._private_keys = {fold(word) for word in candidates if not self._is_public_key(word)}

    def _is_public_key(self, word: str) -> bool:
        if fold(word) in self._public_keys:
            return True
        return 0 <= self._vectors.rows([fold(word)])[0] < self._general_count

    def has_only_public_words(self, text: str) -> bool:
        return self._is_public_key(text) or all(map(self._is_public_key, tokenize(text)))

    def is_private_name(self, name: str) -> bool:
        return fold(name) in self._private_keys

    def has_private_word(self, text: str) -> bool:
        return not self._private_keys.isdisjoint([fold(text), *tokenize(text)])

    def filter_names(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if not self.is_private_name(name)]


def _redact_terms(terms: pd.DataFrame, classifier: _Classifier) -> pd.DataFrame:
    if terms.empty:
        return terms
    terms = terms[~terms["term"].map(classifier.is_private_name)].reset_index(drop=True)
    variants = terms["variants"].map(classifier.filter_names)
    return terms.assign(variants=variants, example="")


def _redact_evidence(name: str, table: pd.DataFrame, classifier: _Classifier) -> pd.DataFrame:
    """Drop the rows of private words, and those words from each list of neighbours."""
    if "word" in table:
        is_public = ~table["word"].map(classifier.is_private_name).astype(bool)
        if name == "watched":  # such a word need not be in the model
            is_public &= table["word"].map(classifier.has_only_public_words).astype(bool)
        table = table[is_public].reset_index(drop=True)

    def redact_list(cell: str) -> str:
        return _LIST_SEPARATOR.join(classifier.filter_names(cell.split(_LIST_SEPARATOR)))

    list_columns = [column for column in table if str(column).startswith("neighbours")]
    return table.assign(**{column: table[column].map(redact_list) for column in list_columns})


def _redact_note(note: str, classifier: _Classifier) -> str:
    is_private = _QUOTATION_OR_FILE_NAME.search(note) or classifier.has_private_word(note)
    return _OMITTED_NOTE if is_private else note


def _redact_settings(value: Any, classifier: _Classifier, key: str = "") -> Any:
    """Drop private items from lists, which hold the user's file names and words."""
    if isinstance(value, dict):
        return {name: _redact_settings(item, classifier, name) for name, item in value.items()}
    if not isinstance(value, list):
        return value
    if key == "watch":
        return list(filter(classifier.has_only_public_words, value))
    return [v for v in value if not (isinstance(v, str) and classifier.has_private_word(v))]


def remove_private_data[M: ModelData](model: M) -> M:
    """Return `model` without its corpus's sentences and rare words; itself, if it has none."""
    field = model.field
    if field is None or (field.terms.empty and not field.uses.any()):
        return model
    classifier = _Classifier(model, field)
    provenance = dict(model.vectors.provenance)
    if "settings" in provenance:
        provenance["settings"] = _redact_settings(provenance["settings"], classifier)
    terms = _redact_terms(field.terms, classifier)
    names = classifier.filter_names(field.names)
    evidence = {
        name: _redact_evidence(name, table, classifier) for name, table in model.evidence.items()
    }
    summary = [
        note if note == _OMITTED_NOTE else _redact_note(note, classifier) for note in model.summary
    ]
    is_unchanged = (
        classifier.is_public_row.all()
        and not any(field.terms["example"])
        and len(selection.list_term_spellings(field))
        == len(terms) + sum(map(len, terms["variants"]))
        and all(table.equals(model.evidence[name]) for name, table in evidence.items())
        and (provenance, summary) == (model.vectors.provenance, model.summary)
    )
    if is_unchanged:
        return model
    public = selection.select_rows(model, classifier.is_public_row)
    assert public.field is not None
    return replace(
        public,
        vectors=public.vectors.with_provenance(provenance),
        field=replace(public.field, terms=terms, names=names),
        evidence=evidence,
        summary=summary,
    )


def remove_private_words(
    vectors: Vectors, field: Field, evidence: dict[str, pd.DataFrame]
) -> Vectors:
    """Return the table of `remove_private_data`, given these parts of a model."""
    return remove_private_data(ModelData(vectors, field=field, evidence=evidence)).vectors


def describe_private_data(model: ModelData, public: ModelData) -> str:
    """Describe what `remove_private_data(model)`, given as `public`, lacks."""
    assert model.field is not None and public.field is not None
    sentence_count = len(set(model.field.terms["example"]) - {""})
    word_count = len(model.vectors) - len(public.vectors)
    term_count = len(model.field.terms) - len(public.field.terms)
    return (
        f"{notes.counted(sentence_count, 'corpus sentence')}, "
        f"{notes.counted(word_count, 'rare word')} and {notes.counted(term_count, 'rare term')}"
    )
