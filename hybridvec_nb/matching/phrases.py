"""A tokenizer that keeps what the general one drops: signs, comparisons, case and clause breaks."""

import re
from dataclasses import dataclass
from itertools import pairwise

import regex

from hybridvec_nb.matching.normalization import normalize_spelling, stem_word

CLAUSE_BREAK = ","
SIGN_SYMBOLS = ("+", "-", "++", "#")
_FUNCTION_WORDS = """a an the any some of to in on at by for from with within into as and or but
    is are was were be been being am has have had having do does did it its this that these those
    there my your his her their our i we you he she they than then when while if which who very too
    per no not non never without cannot nor neither"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())

_NUMBER_FOLLOWS = r"(?= ?[$€£]?-?\d)"
_REWRITES = {
    r"['’]s\b|\b(?:e\.g|i\.e)\.|\bnot (?:only|elsewhere \w+|otherwise \w+)\b": "",
    r"\bwith (?:or|and) without\b": "with",
    r"\bwhether or not\b": "whether",
    r"\b(?:can['’]?t|can not|could ?n['’o]t)\b": "cannot",
    r"\b(?:\w+n['’]t|(?:do|does|did|is|was|are|has|have|wo)nt)\b": "not",
    r"\bw/o\b": "without",
    r"\b(in|ex)cl\b\.?": r"\1cluding",
    r"\(\+\)": " positive ",
    r"\([-−–]\)": " negative ",
    r"\bkm/h\b": "kph",
    r"/(?=(?:l|m|s|h|g)\b)": " per ",
    r"\bno\.? ?(?=\d+\b(?!%))": "number ",
    r"(?<=\w)-free\b": " free",
    r"\b(?<=(?:un|anti|pre|post|hyper|hypo|sub|intra|inter|extra|de|dis))-(?=\p{L})": "",
    r"(?<=\b(?:utc|gmt))(?=[-+−])": " ",
    r"(?<![\w-])(?=[-+]ve\b)\+ve|(?<=\w)\+ve\b": " positive",
    r"(?<![\w-])-ve\b|(?<=\b\w{1,3})-ve\b": " negative",
    r"\bminus (?=\d)": "-",
    r"[−–]": "-",
    r"(?<=\d)-(?=\d)": " to ",
    r"\bbetween (\d[\d.]*) and (?=\d)": r"\1 to ",
    r"(?<![\w.,])(\d[\d.,]*)(?:\+(?!\w)| (?:or|and) (?:more|over|above|older)\b)": r"> \1",
    r"(?<![\w.,])(\d[\d.,]*) (?:or|and) (?:less|fewer|under|below|younger)\b": r"< \1",
    rf"≤|<=|\b(?:(?:no|not) (?:more|greater) than|at most|up to){_NUMBER_FOLLOWS}": "<",
    rf"≥|>=|\b(?:(?:no|not) (?:less|fewer) than|at least){_NUMBER_FOLLOWS}": ">",
    rf"\b(?:under|below|(?:less|fewer|lower|smaller|younger|shorter) than){_NUMBER_FOLLOWS}": "<",
    rf"\b(?:over|above|(?:more|greater|higher|larger|older|longer) than){_NUMBER_FOLLOWS}": ">",
}
_REWRITE_RULES = [(regex.compile(old, regex.IGNORECASE), new) for old, new in _REWRITES.items()]
_NEEDS_REWRITE = re.compile(r"[^a-z ]|\b(?:not|with|whether|cant|incl|excl|\w+nt)\b", re.IGNORECASE)
_TOKEN = regex.compile(
    r"""
      (?:(?<![\w)%-])-)? (?: \d+/\d+ | \d+(?:[.,]\d+)* | (?<![\w.])\.\d+ )   # a number
    | (?<=\d)(?:st|nd|rd|th)\b (*SKIP)(*FAIL)                                # an ordinal's ending
    | \p{L}[\p{L}\p{M}]*
    | (?<=\w)(?:\+\+|[-+\#])(?![\w+-])                                       # a trailing sign
    | [<>%$€£,;:()!?] | \.(?=\s+\p{Lu})
    """,
    regex.VERBOSE,
)
_PUNCTUATION = frozenset(";:()!?.")


@dataclass(frozen=True)
class Phrase:
    """A tokenized text. `tokens`, `cased_tokens` and `stems` are parallel."""

    tokens: tuple[str, ...]
    cased_tokens: tuple[str, ...]
    stems: tuple[str, ...]  # "" for a function word, a number or a symbol
    content_words: frozenset[str]
    content_stems: frozenset[str]

    def get_token(self, index: int) -> str:
        """Return the token at `index`, or CLAUSE_BREAK beyond either end."""
        return self.tokens[index] if 0 <= index < len(self.tokens) else CLAUSE_BREAK

    def get_stem(self, index: int) -> str:
        """Return the stem at `index`, or "" beyond either end."""
        return self.stems[index] if 0 <= index < len(self.stems) else ""


def list_unshared_words(phrase: Phrase, other: Phrase) -> frozenset[str]:
    """Return the content words that `other` lacks, even as two tokens such as `e-mail`."""
    joined_pairs = {first + second for first, second in pairwise(other.tokens)}
    return phrase.content_words - other.content_words - joined_pairs


def parse_phrase(text: str) -> Phrase:
    """Normalize and tokenize `text`."""
    text = normalize_spelling(text.replace("_", " "))
    if _NEEDS_REWRITE.search(text):
        for pattern, replacement in _REWRITE_RULES:
            text = pattern.sub(replacement, text)
    cased_tokens = [CLAUSE_BREAK if t in _PUNCTUATION else t for t in _TOKEN.findall(text)]
    tokens = [token.lower() for token in cased_tokens]
    stems = [stem_word(t) if t[0].isalpha() and t not in FUNCTION_WORDS else "" for t in tokens]
    content_words = frozenset(token for token, stem in zip(tokens, stems, strict=True) if stem)
    content_stems = frozenset(stems) - {""}
    return Phrase(tuple(tokens), tuple(cased_tokens), tuple(stems), content_words, content_stems)
