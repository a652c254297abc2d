"""A corpus as running words, each with its word class."""

import os
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd
import regex

from hybridvec_nb.core.text import fold, term_key
from hybridvec_nb.field.language import SAMPLE_TOKENS, detect, stop_words
from hybridvec_nb.field.terms.digits import NUMBERED_NOUNS, find_digit_initial_words
from hybridvec_nb.files import PathLike
from hybridvec_nb.formats.spacy_pipeline import tag_sentences
from hybridvec_nb.formats.spacy_process import call_without_torch

# From tokenized sentences to the POS tag of each token, and lemmas by surface form.
type Tagger = Callable[[list[list[str]]], tuple[list[str], dict[str, str]]]

LETTERS = "xNAPVLD#"  # one for each class, in patterns
OTHER, NOUN, ADJECTIVE, PARTICIPLE, VERB, LINK, DETERMINER, NUMBER = range(len(LETTERS))
_CLASSES = {
    "NOUN": NOUN,
    "PROPN": NOUN,
    "X": NOUN,
    "ADJ": ADJECTIVE,
    "PARTICIPLE": PARTICIPLE,
    "VERB": VERB,
    "ADP": LINK,
    "DET": DETERMINER,
}

_SENTENCE_END = regex.compile(r"(?<=[.!?\u0964]) (?=[^\p{Ll}\d])")
_SENTENCE_PART = regex.compile(r"\S.{0,1000}(?= |$)|\S{1,1000}")
_PIECE = regex.compile(
    r"""
      </?\w[^<>]{0,200}> | &\#?\w+; | [\\@$]\w+ | (?:\w{2,9}://|www\.)\S+   # markup
    | :[\w:]{1,30}:(?=`) | \.\.\ [\w:-]{1,30}:: | `+[^`]{1,80}`+           # quoted code
    | (?<!\S)(?:[./]|--)\w[\w./-]*                                          # paths and flags
    | (?i:[cdjlmnst]|qu)'(?=\p{L}{2}) | (?<=\w)'s\b
    | \w+(?:(?:[-.@]|'(?!s\b))\w+)*
    | \S
    """,
    regex.VERBOSE,
)
# Not a measure (5mg, 45-year-old), and no digest or identifier.
_WORD = regex.compile(
    r"(?=.{2,60}$)(?!.*\d{4})(?!\d\d|\d\p{L}|\d-\p{L}{1,5}$)(?=.*\p{L})(?!.*_)\w+(?:-\w+|'\w{3,})*"
)
_ALPHANUMERIC = regex.compile(r"\p{L}+-?\d")


def sentences(passages: Iterable[str]) -> Iterator[str]:
    for passage in passages:
        for sentence in _SENTENCE_END.split(" ".join(passage.split())):
            yield from _SENTENCE_PART.findall(sentence)


@dataclass(frozen=True)
class Words:
    """One entry for each word or mark, with word 0 before and after each sentence."""

    typed: np.ndarray
    ids: np.ndarray  # into `vocabulary`
    classes: np.ndarray
    named: np.ndarray  # Capitalised, though it does not start a sentence
    vocabulary: pd.DataFrame  # word, count, its usual spelling, and lemma

    @cached_property
    def head_last(self) -> bool:
        """Whether adjectives come before their noun, as in English, or after it, as in French."""
        nouns, adjectives = self.classes == NOUN, self.classes == ADJECTIVE
        return bool((adjectives[:-1] & nouns[1:]).sum() >= (nouns[:-1] & adjectives[1:]).sum())

    def share(self, holds: np.ndarray) -> np.ndarray:
        """For each word of the vocabulary, the share of its uses where something holds."""
        return np.bincount(self.ids, holds) / self.vocabulary["count"].to_numpy()


def _mark_words(words: np.ndarray, members: Container[str]) -> np.ndarray:
    return np.array([word in members for word in words])


def read_words(texts: Iterable[str], tagger: Tagger | None, most_tagged: int) -> Words:
    index = {"": 0}
    pieces = (piece for text in texts for piece in ("", *_PIECE.findall(text.replace("’", "'"))))
    spelt = np.append(np.fromiter((index.setdefault(p, len(index)) for p in pieces), int), 0)
    typed = np.array(list(index), object)[spelt]
    folded, words = pd.factorize(np.array([*map(fold, index)], object))
    ids = folded[spelt]
    counts = np.bincount(ids)

    if language := detect(word for word in words[ids[:SAMPLE_TOKENS]] if word[:1].isalpha()):
        stops = stop_words()[language]
    else:
        stops = frozenset(w for w in words[np.argsort(-counts, kind="stable")[:30]] if len(w) < 4)
    is_stop = _mark_words(words, stops)[ids]
    is_digit_word = _mark_words(words, find_digit_initial_words(index))[ids]
    is_word = np.array([bool(_WORD.fullmatch(word)) for word in index])[spelt] | is_digit_word
    is_number = np.array([word[:1].isdigit() for word in words])[ids] & ~is_digit_word
    is_kind_number = _mark_words(words, set("123456789"))[ids]
    is_kind_number &= np.roll(_mark_words(words, NUMBERED_NOUNS)[ids], 1)
    after_number = np.roll(is_number & ~is_kind_number, 1)
    is_unit = np.bincount(ids, after_number | (np.roll(typed, 1) == "/")) > 0.8 * counts + 1
    is_word &= ~is_unit[ids]
    classes, lemmas = np.where(is_stop, OTHER, NOUN), dict[str, str]()
    if tagger is not None:
        classes, lemmas = _tag(typed, ids, tagger, most_tagged)
    # Taggers often take 3D or C2 for a numeral.
    is_alphanumeric = np.array([bool(_ALPHANUMERIC.match(word)) for word in words])[ids]
    classes[(is_digit_word | is_alphanumeric) & (classes == OTHER)] = NOUN
    classes[(classes <= VERB) & (~is_word | is_stop & (classes != NOUN))] = OTHER
    classes[is_kind_number] = NUMBER

    is_capitalised = np.array([word.istitle() and not word.isupper() for word in index])
    named = is_capitalised[spelt] & (np.roll(ids, 1) != 0)
    spellings = pd.Series(np.bincount(spelt), list(index)).groupby(folded)
    vocabulary = pd.DataFrame({"word": words, "count": counts, "usual": spellings.idxmax()})
    seen = set(words)
    plurals = {w: w[:-1] for w in words if len(w) > 3 and w[-1] == "s" != w[-2] and w[:-1] in seen}
    lemmas = plurals | lemmas
    vocabulary["lemma"] = [
        term_key(usual.removesuffix("s")) if usual[:2].isupper() else lemmas.get(word, word)
        for word, usual in zip(words, vocabulary["usual"], strict=True)
    ]
    return Words(typed, ids, classes.astype(np.int8), named, vocabulary)


def make_tagger(pipeline: PathLike) -> Tagger:
    """Return a tagger that runs the spaCy `pipeline`, without importing PyTorch."""
    return lambda sentences: call_without_torch(tag_sentences, sentences, os.fspath(pipeline))


def _tag(
    typed: np.ndarray, ids: np.ndarray, tagger: Tagger, most: int
) -> tuple[np.ndarray, dict[str, str]]:
    """Classes and lemmas. Past `most` words, a word gets the class that it mostly had in those."""
    breaks = np.flatnonzero(ids == 0)
    # First a sentence for each word, from frequent to rare, and then the rest.
    firsts = np.unique(ids, return_index=True)[1][np.argsort(-np.bincount(ids), kind="stable")]
    order = pd.unique(np.searchsorted(breaks, np.r_[firsts, breaks[:-1]], "right") - 1)
    chosen = order[np.cumsum(np.diff(breaks)[order]) <= most]
    spans = [range(breaks[number] + 1, breaks[number + 1]) for number in chosen]
    pos_tags, lemmas = tagger([typed[span.start : span.stop].tolist() for span in spans])
    classes = np.full(len(ids), -1)
    classes[list(chain.from_iterable(spans))] = [_CLASSES.get(tag, OTHER) for tag in pos_tags]
    lemmas = {fold(word): fold(lemma) for word, lemma in lemmas.items()}
    tagged = classes >= 0
    votes = np.zeros((ids.max() + 1, len(LETTERS)))
    votes[:, NOUN] = 0.5  # most rare words are nouns
    np.add.at(votes, (ids[tagged], classes[tagged]), 1)
    return np.where(tagged, classes, votes.argmax(axis=1)[ids]), lemmas
