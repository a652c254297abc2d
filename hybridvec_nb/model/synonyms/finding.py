"""Pairs of a field's names, each with the kind of tie between them."""

from collections.abc import Iterator
from itertools import chain

import pandas as pd

from hybridvec_nb import notes
from hybridvec_nb.errors import InputError
from hybridvec_nb.matching.conflicts import find_conflict
from hybridvec_nb.matching.typos import is_dictionary_word
from hybridvec_nb.model.synonyms.forms import abbreviates, words_of
from hybridvec_nb.model.synonyms.judging import Judge
from hybridvec_nb.model.synonyms.lexicon import Lexicon
from hybridvec_nb.model.synonyms.names import Names

EQUIVALENT = ("spelling variant", "inflection", "acronym", "synonym")
KINDS = (*EQUIVALENT, "opposite", "related")
UNLIKE = 0.4
STATED_SCORE = 1.0  # of what the spelling, the glossary or the corpus states outright
MAX_INFERRED_SCORE = 0.999  # so that a cosine is never rounded to STATED_SCORE
_MAX_ACRONYM_LENGTH = 4
Row = tuple[str, str, str, float]


def _may_be_acronym(name: str, language: str) -> bool:
    is_short = len(name) <= _MAX_ACRONYM_LENGTH and name.isalpha()
    return is_short and not is_dictionary_word(name, language)


def _is_ambiguous_variant(names: Names, term: str, other: str) -> bool:
    """Return whether the spelling rules may have joined distinct abbreviations.

    `i.e.` is not the acronym `IE`, nor is `https` the plural of `http`.
    """
    if ("." in term) != ("." in other):
        return True
    if names.forms.spelling(term) == names.forms.spelling(other):
        return False
    differing_words = set(words_of(term)) ^ set(words_of(other))
    return _may_be_acronym(min(differing_words, key=len, default=""), names.language)


def _is_lexicalized_plural(lexicon: Lexicon, term: str, other: str) -> bool:
    """Return whether one name is a plural with a meaning of its own, such as `windows`."""
    longer_name = max(term, other, key=len).lower()
    return longer_name.endswith("s") and lexicon.has_entry(longer_name)


def _list_variants(names: Names, lexicon: Lexicon, term: str) -> Iterator[Row]:
    """Pair `term` with its other spellings and inflections."""
    for other in names.families[term][1:]:
        is_in_glossary = other in names.glossary_partners.get(term, ())
        has_vectors = term in names.own and other in names.own
        cosine = names.own.similarity(term, other) if has_vectors else UNLIKE
        is_same = names.forms.spelling(other) == names.forms.spelling(term)
        kind = "spelling variant" if is_same else "inflection"
        if is_in_glossary:
            yield term, other, kind, STATED_SCORE
        elif cosine < UNLIKE or find_conflict(term, other):  # `re-sign` is not `resign`
            yield term, other, "related", min(max(cosine, 0), MAX_INFERRED_SCORE)
        elif _is_ambiguous_variant(names, term, other) or (
            not is_same and _is_lexicalized_plural(lexicon, term, other)
        ):
            yield term, other, kind, min(cosine, MAX_INFERRED_SCORE)
        else:
            yield term, other, kind, STATED_SCORE


def _list_stated_pairs(names: Names, term: str) -> Iterator[Row]:
    """Pair the names in the family of `term` as the glossary and the corpus list them.

    What they state of one spelling does not pass to the family's other spellings.
    """
    for name in names.families[term]:
        synonyms = names.glossary_partners.get(name, {})
        for other in [*synonyms, *names.corpus_partners.get(name, ())]:
            short, long = sorted((name, other), key=len)
            if abbreviates(short, long, loosely=True):
                yield name, other, "acronym", STATED_SCORE
            elif other in synonyms and names.head[other] != term:
                yield name, other, "synonym", STATED_SCORE


def find(names: Names, limit: int | None) -> pd.DataFrame:
    """Each pair once, the commonest terms first."""
    if limit is not None and limit < 1:
        raise InputError(f"The limit is a number of terms, so it can't be {limit}. Give 1 or more.")
    preferred = {entry[0] for entry in names.entries}
    terms = [name for name in names.families if names.uses[name] or name in preferred]
    if limit is not None and limit < len(terms):
        notes.say(
            f"Synonyms were sought for the {limit:,} commonest of {len(terms):,} words and terms."
        )
    terms = terms[:limit]
    lexicon = Lexicon(names.has_wordnet)
    rows: dict[frozenset[str], Row] = {}
    stated = (
        row
        for term in terms
        for row in chain(_list_variants(names, lexicon, term), _list_stated_pairs(names, term))
    )
    # A name that the corpus never uses is still found, from the side of one that it does use.
    used = [term for term in terms if names.uses[term]] or terms
    judged = (
        (term, other, kind, min(cosine, MAX_INFERRED_SCORE))
        for term, other, kind, cosine in Judge(names, lexicon, used).pairs()
    )
    for term, other, kind, score in chain(stated, judged):
        folded = {term.lower(), other.lower()}
        if kind in EQUIVALENT and folded & names.stops:  # a search for `ALL` would find every `all`
            kind = "related"
        if len(folded) == 2:
            rows.setdefault(frozenset((term, other)), (term, other, kind, score))
    place = {term: at for at, term in enumerate(terms)}
    ordered = sorted(
        rows.values(), key=lambda r: (place[names.head[r[0]]], KINDS.index(r[2]), -r[3])
    )
    table = pd.DataFrame(ordered, columns=["term", "candidate", "kind", "score"])
    texts = names.examples({name for row in ordered for name in row[:2]})
    examples = [texts.get(other) or texts.get(term, "") for term, other, *_ in ordered]
    return table.assign(score=table["score"].astype(float).round(3), example=examples)
