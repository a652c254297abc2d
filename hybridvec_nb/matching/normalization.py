"""Canonical spellings of Roman numerals, Greek letters, camel case and word endings."""

import re
import unicodedata
from collections.abc import Container
from functools import lru_cache

import regex

from hybridvec_nb.core.text import fold

_GREEK_NAMES = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron
    pi rho sigma tau upsilon phi chi psi omega"""
GREEK_LETTERS = dict(zip("αβγδεζηθικλμνξοπρστυφχψω", _GREEK_NAMES.split(), strict=True))
_GREEK_WORD = regex.compile(r"\p{Greek}{3}")
# The micro prefix of a unit symbol, and the ohm symbol after a number, are not letter names.
_GREEK_LETTER = regex.compile(r"(?!μ(?:[glmsLMFAVW]|mol)\b)(?!(?<=\d ?[kM]?)Ω)\p{Greek}")

_ROMAN_DIGITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ROMAN_VALUES = {"x" * (value // 10) + _ROMAN_DIGITS[value % 10]: value for value in range(1, 20)}
_ROMAN_NUMERAL = re.compile(r"\b(?P<numeral>[ivx]+)(?P<suffix>[a-d]?)\b(?!['’])", re.IGNORECASE)
_NUMBERED_NOUN = re.compile(
    r"\b(?:type|phase|stage|grade|class|level|part|group|factor|tier|category|chapter|schedule"
    r"|section|article|annex|appendix|title|volume|book|act|war|complex|division|zone|mark|nerve"
    r"|generation|typ|stufe|klasse)s?[ -]$",
    re.IGNORECASE,
)
_LAST_WORD = re.compile(r"[^\W\d][ (-]+$")
_CLAUSE_END = re.compile(r"\s*(?:$|[,;:)])")

_CAMEL_WORD = regex.compile(r"\b[\p{L}\d]*\p{Ll}\d*\p{Lu}[\p{L}\d]*|\b\p{Lu}{3,}\p{Ll}{3}\w*")
_CAMEL_BOUNDARY = regex.compile(
    r"(?<=\p{Ll}{2}\d*|\p{Lu}\p{Ll}(?=\p{Lu}\p{Ll}{2}))(?=\p{Lu})|(?<=\p{Lu}{2})(?=\p{Lu}\p{Ll}{2})"
)
_SEPARATOR = re.compile(r"(?<=[^\W\d]) (?=\w)|(?<=\d) (?=[^\W\d])")

type Rule = tuple[re.Pattern[str], str]


def compile_rules(text: str) -> list[Rule]:
    """Compile whitespace-separated `pattern>replacement` rules."""
    pairs = (rule.split(">") for rule in text.split())
    return [(re.compile(pattern), replacement) for pattern, replacement in pairs]


BRITISH_SPELLING_RULES = compile_rules(
    r"[ao]e(?=..)>e (?<=..)our>or (?<=...[iy])s(?=e|ing|ation)>z (?<=.[tb])re(?=s?$)>er "
    r"(?<=...)ll(?=ed|ing|er|or)>l (?<=...)ence>ense ogue>og amme>am sulph>sulf grey>gray"
)
_STEM_RULES = compile_rules(
    r"k>c ph>f ^e(?=[mn])>i ies$>y (?<=..[^siu])s$> men$>man "
    r"(?<=...)(?:ations?|at[eo]r|at(?:ed|ing)|able|e?ful|[ei]?ness|e?ment|ity|ing|ion|ive|[ae]n(?:t|ce|cy)"
    r"|i?(?:ed|er|ous|al|an|um|us)|eal|ery|or|ical|ic|ar|ly|ism|ist|is|on|[aeiy]{1,2}(?<!ee))$> "
    r"(?<=...)at$> (?<=.(.))\1$> y>i"
)


@lru_cache(2**16)
def stem_word(word: str) -> str:
    """Reduce a lower-case word to a stem that its inflections and spellings share."""
    for pattern, replacement in (*BRITISH_SPELLING_RULES, *_STEM_RULES):
        word = pattern.sub(replacement, word)
    return word


def _replace_greek_letter(match: regex.Match[str]) -> str:
    name = GREEK_LETTERS.get(match[0].lower())
    if name is None:
        return match[0]
    start, end = match.span()
    prefix = " " if match.string[:start][-1:].isalnum() else ""
    suffix = " " if match.string[end : end + 1].isalnum() else ""
    return prefix + name + suffix


def _replace_roman_numeral(match: re.Match[str]) -> str:
    numeral = match["numeral"].lower()
    if numeral not in _ROMAN_VALUES:
        return match[0]
    before = match.string[max(match.start() - 16, 0) : match.start()]
    if _NUMBERED_NOUN.search(before):
        is_numeral = match[0].lower() != "via"
    elif match["suffix"] or numeral in ("v", "x"):
        is_numeral = False
    elif numeral in ("i", "iv", "vi", "xi"):  # also a pronoun, `intravenous` and two names
        is_numeral = bool(
            _LAST_WORD.search(before) and _CLAUSE_END.match(match.string, match.end())
        )
    else:
        is_numeral = True
    return f"{_ROMAN_VALUES[numeral]}{match['suffix']}" if is_numeral else match[0]


def normalize_spelling(text: str, vocabulary: Container[str] = ()) -> str:
    """Rewrite `κ-casein`, `phase II` and `taxNumber` as `kappa-casein`, `phase 2`, `tax Number`.

    Case is otherwise kept. A capitalised word in `vocabulary`, such as `PowerShell`, is not split.
    """

    def split_camel_case(match: regex.Match[str]) -> str:
        word = match[0]
        if word[0].isupper() and word.lower() in vocabulary:
            return word
        return _CAMEL_BOUNDARY.sub(" ", word)

    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.replace("™", ""))
        if not _GREEK_WORD.search(text):
            text = _GREEK_LETTER.sub(_replace_greek_letter, text)
    if not text.islower():
        text = _CAMEL_WORD.sub(split_camel_case, text)
    return _ROMAN_NUMERAL.sub(_replace_roman_numeral, text)


def make_match_key(text: str) -> str:
    """Return `fold(text)`, with a space in place of each hyphen between two words."""
    return re.sub(r"(?<=\w)-(?=\w)", " ", fold(text))


def remove_word_separators(key: str) -> str:
    """Join the words of a match key, so that `due date` equals `duedate` but `1 2` is not `12`."""
    return _SEPARATOR.sub("", key)
