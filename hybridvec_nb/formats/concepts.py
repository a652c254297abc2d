"""What the readers of glossary formats share: their result, and the choice of a language."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from hybridvec_nb.errors import InputError

_DISCOURAGED = re.compile(
    r"obsolete|deprecated|discard|discouraged|superseded|not ?recommended|dubious|\bambiguous",
    re.IGNORECASE,
)
_MIN_LANGUAGE_FRACTION = 0.25  # of the concepts; a language that labels fewer is incidental


class Concept(NamedTuple):
    """A glossary entry as it is typed. The first of `names` is the term, the others synonyms."""

    names: list[str]
    definitions: list[str]
    id: str
    broader: list[str]


class LanguageChoice(NamedTuple):
    """The requested language code, if any, and the option that sets it, for error messages."""

    code: str | None
    option: str


def is_discouraged_synonym_type(description: str) -> bool:
    """Return whether a synonym's type or status marks it as obsolete or ambiguous."""
    return bool(_DISCOURAGED.search(description))


def get_primary_language(tag: str | None) -> str:
    """Return `en` for `en-GB`, and "" for an untagged text."""
    return re.split("[-_]", (tag or "").lower())[0]


def select_language(
    concept_languages: Sequence[set[str]], choice: LanguageChoice, name: object
) -> str:
    """Return the language to read, from the primary languages of each concept's labels.

    It is the requested one if the file has it, or else the only one that is not incidental.
    It is "" if no label has a language.
    Raises `InputError`, naming the file `name`, if several languages remain possible.
    """
    counts = Counter(language for languages in concept_languages for language in languages)
    untagged_count = counts.pop("", 0)
    requested = get_primary_language(choice.code)
    if requested in counts:
        return requested
    min_count = _MIN_LANGUAGE_FRACTION * len(concept_languages)
    main_languages = [language for language, count in counts.items() if count >= min_count]
    is_mostly_untagged = 2 * untagged_count > len(concept_languages)
    if not counts or (is_mostly_untagged and requested):
        return requested if counts else ""
    if len(main_languages) == 1 or len(counts) == 1 or (is_mostly_untagged and not main_languages):
        return max(sorted(counts), key=counts.__getitem__)
    languages = ", ".join(sorted(counts))
    raise InputError(f"{name} has labels in {languages}. Select one with {choice.option}.")
