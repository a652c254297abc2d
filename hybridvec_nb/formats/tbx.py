"""Read the concepts of a TermBase eXchange file, in version 2 or 3 and in either style."""

import io
from collections import Counter

from lxml import etree

from hybridvec_nb.formats.concepts import (
    Concept,
    LanguageChoice,
    get_primary_language,
    is_discouraged_synonym_type,
    select_language,
)

_LANGUAGE_SECTIONS = ("{*}langSec", "{*}langSet")
_TERM_SECTIONS = ("{*}termSec", "{*}tig", "{*}ntig")
_STATUS_CATEGORIES = ("administrativeStatus", "normativeAuthorization", "usageStatus")


def _get_language(section: etree._Element) -> str:
    return get_primary_language(section.get("{http://www.w3.org/XML/1998/namespace}lang"))


def _get_text(element: etree._Element) -> str:
    return "".join(element.itertext())


def _find_category(parent: etree._Element, *categories: str) -> list[etree._Element]:
    """A data category is a `type` attribute in the DCA style, and an element in the DCT style."""
    lowered = {category.lower() for category in categories}
    return [
        element
        for element in parent.iter(etree.Element)
        if element.get("type", etree.QName(element).localname).lower() in lowered
    ]


def _is_in_language(element: etree._Element, language: str) -> bool:
    sections = element.iterancestors(*_LANGUAGE_SECTIONS)
    return all(_get_language(section) in ("", language) for section in sections)


def _get_status(term: etree._Element) -> str:
    section = next(term.iterancestors(*_TERM_SECTIONS), term)
    return " ".join(map(_get_text, _find_category(section, *_STATUS_CATEGORIES)))


def read_tbx(
    content: bytes, name: object, choice: LanguageChoice, skipped_counts: Counter[str]
) -> tuple[list[Concept], str]:
    """Return the concepts of `content`, each with its preferred term first, and the language read.

    Whatever is omitted is added to `skipped_counts`. Raises `InputError`, naming the file `name`,
    if the language is ambiguous.
    """
    parser = etree.XMLParser(remove_comments=True, resolve_entities="internal")
    document = etree.parse(io.BytesIO(content), parser)
    entries = list(document.iter("{*}conceptEntry", "{*}termEntry"))
    languages = [set(map(_get_language, entry.iter(*_LANGUAGE_SECTIONS))) for entry in entries]
    language = select_language(languages, choice, name)
    concepts = []
    for entry in entries:
        terms = [term for term in entry.iter("{*}term") if _is_in_language(term, language)]
        if not terms:
            skipped_counts["concepts in other languages"] += 1
            continue
        statuses = {_get_text(term): _get_status(term) for term in terms}
        names = [text for text in statuses if not is_discouraged_synonym_type(statuses[text])]
        skipped_counts["obsolete terms"] += len(statuses) - len(names)
        if not names:
            continue
        names.sort(key=lambda text: "preferred" not in statuses[text])
        definitions = [
            _get_text(element)
            for element in _find_category(entry, "definition")
            if _is_in_language(element, language)
        ]
        parents = _find_category(entry, "broaderConceptGeneric", "superordinateConceptGeneric")
        broader = [parent.get("target") or _get_text(parent) for parent in parents]
        concepts.append(Concept(names, definitions, entry.get("id", ""), broader))
    return concepts, language
