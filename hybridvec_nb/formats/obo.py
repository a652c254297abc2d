"""Read the terms of an OBO ontology."""

import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from hybridvec_nb.errors import BadLine
from hybridvec_nb.formats.concepts import Concept, is_discouraged_synonym_type
from hybridvec_nb.formats.limits import MAX_LINE_CHARACTERS

_QUOTED_TAGS = {"def", "synonym"}
_QUOTED_TAGS |= {f"{scope}_synonym" for scope in ("exact", "related", "narrow", "broad")}
_UNQUOTED_TAGS = {"id", "name", "is_a", "is_obsolete", "import", "synonymtypedef"}
_QUOTED_VALUE = re.compile(r'\s*"((?:[^"\\]|\\.)*+)"([^\[{!]*)')
_ESCAPED_WHITESPACE = {"n": " ", "t": " ", "W": " "}


def _unescape(value: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPED_WHITESPACE.get(match[1], match[1]), value)


def _select_lines(text: str) -> Iterator[str]:
    """Yield the clauses in use, without cross-references, and a blank line before each stanza."""
    for line_number, line in enumerate(map(str.strip, io.StringIO(text)), 1):
        if len(line) > MAX_LINE_CHARACTERS:
            raise BadLine(
                line_number, f"it is over the limit of {MAX_LINE_CHARACTERS:,} characters"
            )
        tag, _, value = line.partition(":")
        if line.startswith("["):
            yield from ("", line)
        elif tag in _QUOTED_TAGS:
            if not (match := _QUOTED_VALUE.match(value)):
                raise BadLine(line_number, f"not OBO: the text of `{tag}` must be in double quotes")
            quoted = re.sub(r"(?<!\\)[!{]", r"\\\g<0>", match[1])
            yield " ".join(f'{tag}: "{quoted}" {match[2]}'.split())
        elif tag in _UNQUOTED_TAGS:
            yield " ".join(line.split())


def _split_quoted(value: str) -> tuple[str, list[str]]:
    """Return the quoted text, and the scope and type that follow it."""
    quoted, _, qualifiers = value.rpartition('"')
    return _unescape(quoted[1:]), qualifiers.split()


def _select_synonyms(
    clauses: dict[str, list[str]], discouraged_types: set[str], skipped_counts: Counter[str]
) -> list[str]:
    for scope in ("related", "narrow", "broad"):
        skipped_counts["synonyms that are not EXACT"] += len(clauses[f"{scope}_synonym"])
    synonyms = []
    for tag in ("synonym", "exact_synonym"):
        for text, qualifiers in map(_split_quoted, clauses[tag]):
            if tag == "synonym" and qualifiers[:1] != ["EXACT"]:  # the default scope is RELATED
                skipped_counts["synonyms that are not EXACT"] += 1
            elif any(q in discouraged_types or is_discouraged_synonym_type(q) for q in qualifiers):
                skipped_counts["obsolete or ambiguous synonyms"] += 1
            else:
                synonyms.append(text)
    return synonyms


def read_obo(text: str, skipped_counts: Counter[str]) -> list[Concept]:
    """Return the terms of the OBO document `text`, with stanzas of one id merged.

    Whatever is omitted is added to `skipped_counts`. Raises `BadLine` for an unquoted definition.
    """
    from obonet.read import get_sections

    lines = iter(["format-version: 1.4", *_select_lines(text)])  # the header is optional
    _, stanzas, instances, header = get_sections(lines, include_clauses=True)
    skipped_counts["imported ontologies, which must be given as files"] += len(
        header.get("import", [])
    )
    skipped_counts["instances"] += len(instances)
    discouraged_types = {
        declaration.split()[0]
        for declaration in header.get("synonymtypedef", [])
        if is_discouraged_synonym_type(declaration)
    }
    clauses_by_id: dict[str | int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for index, stanza in enumerate(stanzas):
        for tag, clauses in stanza["_clauses"].items():
            clauses_by_id[stanza.get("id", index)][tag] += [clause["value"] for clause in clauses]
    concepts = []
    for clauses in clauses_by_id.values():
        names = [_unescape(name) for name in clauses["name"] if name]
        if "true" in map(str.lower, clauses["is_obsolete"]):
            skipped_counts["obsolete terms"] += 1
        elif not names:
            skipped_counts["terms with no name"] += 1
        else:
            names += _select_synonyms(clauses, discouraged_types, skipped_counts)
            # Some definitions spell a relation as derives_from.
            definitions = [
                re.sub(r"(?<=[a-z])_(?=[a-z])", " ", _split_quoted(value)[0])
                for value in clauses["def"]
            ]
            concept_id = _unescape(clauses["id"][0]) if clauses["id"] else ""
            broader = list(dict.fromkeys(map(_unescape, clauses["is_a"])))
            concepts.append(Concept(names, definitions, concept_id, broader))
    return concepts
