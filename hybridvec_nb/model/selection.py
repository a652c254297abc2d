"""A model with a subset of its table's rows, and which rows are general or the domain's."""

from dataclasses import replace
from numbers import Integral

import numpy as np

from hybridvec_nb.core.text import fold, tokenize
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.errors import InputError
from hybridvec_nb.model.data import Field, ModelData

_MIN_DOMAIN_WORD_USES = 5  # a build lists a new word in `Field.rows` from this many uses
_MIN_SELF_TRAINED_FRACTION = 0.9


def collect_glossary_words(field: Field) -> set[str]:
    """Return the glossary's folded names, and the tokens of its names and definitions."""
    names = field.list_glossary_names()
    words = set(map(fold, names))
    for text in (*names, *field.glossary["definition"]):
        words.update(tokenize(text))
    return words


def list_term_spellings(field: Field) -> list[str]:
    """Return every term that was found in the corpus, and every variant of one."""
    variants = [name for names in field.terms["variants"] for name in names]
    return [*field.terms["term"], *variants]


def get_domain_rows(vectors: Vectors, field: Field | None) -> np.ndarray:
    """Return the rows of the domain's words; for a general model, those of any added terms."""
    if field is None:
        return np.empty(0, int)
    if field.is_adapted:
        return field.rows
    return vectors.rows(field.list_glossary_names())


def _can_be_corpus_token(word: str) -> bool:
    has_separator = " " in word or "-" in word
    return word == word.lower() and not has_separator and sum(map(str.isalpha, word)) > 1


def count_general_words(model: ModelData) -> int:
    """Return the number of leading rows whose words come from pretrained vectors.

    Where the model does not record it, the result is a lower bound. A build appends its new words
    in order of frequency, so the table is read backwards up to a word that can't be one of them.
    """
    field, words = model.field, model.vectors.words
    if field is None:
        return len(words)
    if field.general_word_count is not None:
        return field.general_word_count
    uses_by_row = dict(zip(field.rows.tolist(), field.uses.tolist(), strict=True))
    names = [*field.list_glossary_names(), *list_term_spellings(field), *field.names]
    folded_names = set(map(fold, names))
    new_words = set(model.evidence["gained"]["word"]) if "gained" in model.evidence else set()
    has_new_word_list = bool(model.evidence.keys() & {"gained", "moved", "common"})
    added_names = set(field.list_glossary_names())

    count = len(words)
    passed_frequent_word = False
    while count:
        row, word = count - 1, words[count - 1]
        if row in uses_by_row:
            can_be_new = not has_new_word_list or word in new_words or word in added_names
            passed_frequent_word |= word in new_words and uses_by_row[row] >= _MIN_DOMAIN_WORD_USES
        else:
            can_be_new = _can_be_corpus_token(word) or fold(word) in folded_names
            can_be_new &= not passed_frequent_word
        if not can_be_new:
            break
        count -= 1
    # Where a corpus uses nearly all of the starting vectors, those were trained on it.
    used_count = np.count_nonzero(field.uses[field.rows < count])
    return 0 if used_count >= _MIN_SELF_TRAINED_FRACTION * count else count


def select_rows[M: ModelData](model: M, is_selected: np.ndarray) -> M:
    """Return `model` with only the selected rows, which keep their order and their ranks."""
    vectors = model.vectors.select_rows(np.flatnonzero(is_selected))
    field = model.field
    if field is None:
        return replace(model, vectors=vectors)
    new_rows = np.cumsum(is_selected) - 1
    is_domain_selected = is_selected[field.rows]
    field = replace(
        field,
        rows=new_rows[field.rows[is_domain_selected]],
        uses=field.uses[is_domain_selected],
        anchors=new_rows[field.anchors[is_selected[field.anchors]]],
        weights=field.weights[is_selected],
        general_word_count=int(is_selected[: count_general_words(model)].sum()),
    )
    return replace(model, vectors=vectors, field=field)


def check_general_words(general_words: object) -> None:
    is_integer = isinstance(general_words, Integral) and not isinstance(general_words, bool)
    if general_words is not None and not (is_integer and general_words >= 0):  # type: ignore[operator]
        raise InputError(f"general_words must be an integer >= 0, got {general_words!r}.")


def limit_general_words[M: ModelData](model: M, general_words: int) -> M:
    """Return `model` with the first `general_words` rows and the domain's, rounded to float16."""
    check_general_words(general_words)
    is_selected = np.arange(len(model.vectors)) < general_words
    if model.field is not None:
        glossary_rows = model.vectors.rows(collect_glossary_words(model.field))
        is_selected[glossary_rows[glossary_rows >= 0]] = True
        is_selected[get_domain_rows(model.vectors, model.field)] = True
        is_selected[model.field.anchors] = True
        is_selected[count_general_words(model) :] = True
    if not is_selected.any():
        raise InputError(f"general_words={general_words} leaves no word in a general model.")
    small_model = select_rows(model, is_selected)
    return replace(small_model, vectors=small_model.vectors.to_float16())
