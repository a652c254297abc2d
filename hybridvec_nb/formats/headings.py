"""Recognise column headings by their words and their form."""

import re
from collections.abc import Sequence

_MAX_HEADING_WORDS, _MAX_HEADING_CHARACTERS = 4, 200
_MIN_SORTED_CELLS = 5  # fewer are often in alphabetical order by chance
# The word lists are model-written. Such a word alone at the top of a column is its heading.
_COMMON_HEADINGS = """answer category code comment complaint concept definition desc description
    details diagnosis entry explanation feedback glossary id input issue item keyword label meaning
    message name note phrase problem product query question remark response subject summary tag
    term terminology text ticket title topic type value vocabulary word bezeichnung beschreibung
    kategorie libellé catégorie nom categoría descripción nombre"""
# These name what a column lists. A glossary may define them, but they are rarely queries.
_ENTITY_HEADINGS = """attribute classification department discipline disease field genre habitat
    industry ingredient intent job location occupation profession reason sector sentence skill
    species specialty symptom theme utterance variable verbatim abteilung beruf thema métier
    ocupación"""
# These are as likely to be an entry or a query as a heading.
_AMBIGUOUS_HEADINGS = """account activity area article brand center centre city class column company
    component condition country customer division drug element entity equipment expense fault
    feature food function group language list material medication metric model part position
    procedure queue region request review role search segment service status supplier task team
    technique test tool treatment unit vendor artikel produkt produit producto"""
_QUALIFIERS = (
    """business cost free full long main original preferred raw short standard user your"""
)
_HEADING_WORDS = frozenset(_COMMON_HEADINGS.split())
_DESCRIPTIVE_WORDS = _HEADING_WORDS | frozenset(_ENTITY_HEADINGS.split())
_HEAD_NOUNS = _DESCRIPTIVE_WORDS | frozenset(_AMBIGUOUS_HEADINGS.split())
_QUALIFIER_WORDS = _HEAD_NOUNS | frozenset(_QUALIFIERS.split())
_QUERY_ENDINGS = ("issue", "problem", "question")  # as in `account problem`
_ARTICLES = ("a", "an", "the")
_GENERATED_HEADING = re.compile(r"(?i:col(umn)?|field|var|unnamed:)[ _]?\d+|[x0]|[QVX]\d{1,2}")


def split_heading(heading: str) -> list[str]:
    """Return the lower-case words of `Product Name`, `product_name` or `productName (en)`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|\([^()]*\)", " ", heading[:_MAX_HEADING_CHARACTERS])
    return re.findall(r"[^\W_]+", spaced.lower())


def starts_with_article(cell: str) -> bool:
    """Return whether `cell` starts as an English definition does."""
    words = split_heading(cell)
    return len(words) > 1 and words[0] in _ARTICLES


def is_heading_length(cell: str) -> bool:
    """Return whether `cell` is a few words, which do not start as a definition does."""
    return len(split_heading(cell)) <= _MAX_HEADING_WORDS and not starts_with_article(cell)


def _is_listed(word: str, vocabulary: frozenset[str]) -> bool:
    return bool({word, word.removesuffix("s"), re.sub("ies$", "y", word)} & vocabulary)


def is_common_heading(cell: str) -> bool:
    """Return whether `cell` is one word that commonly heads a column, such as `Category`."""
    return _is_listed(cell.lower().removesuffix(":"), _HEADING_WORDS)


def is_descriptive_heading(cell: str) -> bool:
    """Return whether `cell` says only what a column holds: `Occupation`, `Ticket text`."""
    words = split_heading(cell)
    if len(words) == 1:
        return _is_listed(words[0], _DESCRIPTIVE_WORDS)
    if not 0 < len(words) <= _MAX_HEADING_WORDS or words[-1] in _QUERY_ENDINGS:
        return False
    return _is_listed(words[-1], _HEADING_WORDS) and _QUALIFIER_WORDS.issuperset(words[:-1])


def _has_heading_word(cell: str, column: Sequence[str]) -> bool:
    """Return whether the head noun of `cell` is that of a heading over `column`."""
    words = split_heading(cell)
    if not words or not is_heading_length(cell):
        return False
    if words[1:2] in (["for"], ["of"]):  # reason for visit
        return _is_listed(words[0], _DESCRIPTIVE_WORDS)
    if _is_listed(words[-1], _HEADING_WORDS):
        return True
    # `cost centre` is a heading, but `blood test` is an entry unless it alone is capitalised.
    is_only_capitalised = cell[0].isupper() and not any(other[:1].isupper() for other in column)
    is_qualified = is_only_capitalised or _QUALIFIER_WORDS.issuperset(words[:-1])
    return is_qualified and _is_listed(words[-1], _HEAD_NOUNS)


def has_heading_form(cell: str, column: Sequence[str]) -> bool:
    """Return whether `cell` is typed as a heading over the other cells, `column`, would be."""
    if not is_heading_length(cell) or not re.fullmatch(r"[^\W\d][\w ]+:?", cell):
        return False
    if _has_heading_word(cell, column) and not any("_" in other for other in column):
        return True
    if cell.isupper():
        return len(cell) > 4 and not any(other.isupper() for other in column)
    if "_" in cell:
        return not any("_" in other for other in column)
    return cell.istitle() and len(cell) > 2 and not any(map(str.isdigit, cell))


def _breaks_sort_order(cell: str, column: Sequence[str]) -> bool:
    keys = [other.casefold() for other in column]
    return len(keys) >= _MIN_SORTED_CELLS and keys == sorted(keys) and cell.casefold() > keys[0]


def may_be_heading(cell: str, column: Sequence[str]) -> bool:
    """Return whether `cell` has the words of a heading, or its form and differs from `column`."""
    if _GENERATED_HEADING.fullmatch(cell):
        return not any(re.fullmatch(r"\w|\w?\d+", other) for other in column)
    if cell.endswith(("?", ":")):  # as a form's export has
        return not any(other.endswith(cell[-1]) for other in column)
    if _has_heading_word(cell, column):
        return "_" not in cell or not any("_" in other for other in column)
    if not has_heading_form(cell, column):
        return False
    if not cell.istitle() or "_" in cell or _breaks_sort_order(cell, column):
        return True
    capitalised = [other for other in column if other[:1].isupper() and not other.isupper()]
    is_only_plural = re.search("[^siu]s$", cell) and not any(c.endswith("s") for c in column)
    is_only_short = all(len(other.split()) > len(cell.split()) + 1 for other in column)
    return 2 * len(capitalised) < len(column) or bool(is_only_plural) or is_only_short
