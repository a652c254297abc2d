"""A user's glossary as a dictionary: one row for each sense."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import Any

import pandas as pd

from hybridvec_nb import notes
from hybridvec_nb.errors import InputError
from hybridvec_nb.formats.columns import Columns
from hybridvec_nb.formats.concepts import Concept
from hybridvec_nb.formats.detection import has_known_suffix
from hybridvec_nb.formats.glossary_files import (
    OptionNames,
    ParsedGlossary,
    ReadOptions,
    parse_glossary,
)
from hybridvec_nb.sources.names import entry_names, find_case_sensitive_names, is_all_capitals

COLUMNS = ["word", "definition", "synonyms", "id", "broader"]
MAX_NAME_CHARACTERS = 10_000  # systematic chemical names reach a few thousand
MAX_DEFINITION_CHARACTERS = 1_000_000
_NUMBERED = re.compile(r"^\d+[.)]\s+")
_PYTHON_OPTIONS = OptionNames()

Row = tuple[str, str, list[str], str, list[str]]  # the values of COLUMNS


def _check_lengths(parsed: ParsedGlossary) -> None:
    for concept in parsed.concepts:
        for kind, texts, max_characters in (
            ("term, synonym or id", [*concept.names, concept.id], MAX_NAME_CHARACTERS),
            ("definition", concept.definitions, MAX_DEFINITION_CHARACTERS),
        ):
            if len(text := max(texts, key=len, default="")) > max_characters:
                raise InputError(
                    f"{parsed.name}: the {kind} that starts {text[:40]!r} has {len(text):,} "
                    f"characters, over the limit of {max_characters:,}."
                )


def _normalise_concepts(concepts: list[Concept], skipped_counts: Counter[str]) -> list[Row]:
    """Return a row for each sense, with its names as keys."""
    if len(concepts) > 1 and all(_NUMBERED.match(concept.names[0]) for concept in concepts):
        for concept in concepts:
            concept.names[0] = _NUMBERED.sub("", concept.names[0])
    definitions = [" ".join(concept.definitions) for concept in concepts]
    pairs = list(zip(concepts, definitions, strict=True))
    all_capitals = is_all_capitals([(concept.names[0], text) for concept, text in pairs])
    case_sensitive = find_case_sensitive_names(
        (concept.names, concept.id or text) for concept, text in pairs
    )
    rows = []
    for concept, text in pairs:
        if not (names := entry_names(concept.names, text, all_capitals, case_sensitive)):
            skipped_counts["rows with no term"] += 1
            continue
        for sense in concept.definitions or [""]:
            definition = " ".join(unicodedata.normalize("NFKC", sense).split())
            rows.append((names[0], definition, names[1:], concept.id, concept.broader))
    return rows


def _merge_rows(rows: Iterable[Row], skipped_counts: Counter[str]) -> list[Row]:
    """Merge the rows that have one term, definition and id."""
    senses: dict[tuple[str, str, str], tuple[dict[str, None], dict[str, None]]] = {}
    for term, definition, synonyms, concept_id, broader in rows:
        is_repeated = (term, definition, concept_id) in senses
        all_synonyms, all_broader = senses.setdefault((term, definition, concept_id), ({}, {}))
        item_count = len(all_synonyms) + len(all_broader)
        all_synonyms.update(dict.fromkeys(synonyms))
        all_broader.update(dict.fromkeys(broader))
        if is_repeated and item_count == len(all_synonyms) + len(all_broader):
            skipped_counts["repeated rows"] += 1
    defined = {(term, concept_id) for term, definition, concept_id in senses if definition}
    merged = [
        (term, definition, list(synonyms), concept_id, list(broader))
        for (term, definition, concept_id), (synonyms, broader) in senses.items()
        if definition or synonyms or (term, concept_id) not in defined
    ]
    skipped_counts["rows with no definition, of a term that has one"] += len(senses) - len(merged)
    return merged


def _convert_to_rows(parsed: ParsedGlossary, keeps_definitions: bool) -> list[Row]:
    """Normalise one source, and report what it holds in a note."""
    _check_lengths(parsed)
    counts = parsed.skipped_counts
    if not (rows := _merge_rows(_normalise_concepts(parsed.concepts, counts), counts)):
        cause = f", only {', '.join(+counts)}" if +counts else ""
        raise InputError(f"{parsed.name} holds no terms{cause}. Check the file.")
    terms = {row[0] for row in rows}
    defined_terms = [row[0] for row in rows if row[1]]
    summary = notes.counted(len(terms), "term")
    if not keeps_definitions:
        counts["definitions, which a list of terms does not keep"] += len(defined_terms)
        rows = _merge_rows([(row[0], "", *row[2:]) for row in rows], Counter())
    elif undefined_terms := terms.difference(defined_terms):
        summary += f", {len(undefined_terms):,} of them with no definition"
    if parsed.details:
        summary += f" ({'; '.join(parsed.details)})"
    notes.read(parsed.name, summary, counts)
    return rows


def _parse_list(terms: list[str]) -> ParsedGlossary:
    return ParsedGlossary(
        "the list", [Concept([term], [], "", []) for term in terms if term.strip()]
    )


def read_sources(
    sources: list[Any], options: ReadOptions, keeps_definitions: bool = True
) -> pd.DataFrame:
    """Read and join `sources`, of which each is a path, a DataFrame or a list of terms."""
    if not sources:
        raise InputError("The list is empty. Give it a file or a term.")
    rows = []
    for source in sources:
        parsed = (
            _parse_list(source) if isinstance(source, list) else parse_glossary(source, options)
        )
        rows += _convert_to_rows(parsed, keeps_definitions)
    return pd.DataFrame(_merge_rows(rows, Counter()) if sources[1:] else rows, columns=COLUMNS)


def read_glossary(
    source: Any,
    columns: Columns = None,
    sheet: str | None = None,
    encoding: str | None = None,
    language: str | None = None,
    option_names: OptionNames = _PYTHON_OPTIONS,
) -> pd.DataFrame:
    """Read a glossary, and return a row for each sense with the columns `COLUMNS`.

    `source` is a file in a format of docs/formats.md, a DataFrame, or a list of those. `columns`
    selects a table's columns by heading or number from 1: by role, as in "term=Name,id=1", or in
    the order term, definition, synonyms, id, broader. `sheet` selects one sheet of a workbook, and
    `language` the labels of a multilingual RDF or TBX file. `option_names` are the names of these
    three in error messages. Raises `InputError` for a file that is unreadable or ambiguous.
    """
    sources = list(source) if isinstance(source, list | tuple) else [source]
    options = ReadOptions(
        columns, sheet, encoding, language, option_names, expects_definitions=True
    )
    return read_sources(sources, options)


def read_terms(
    source: Any,
    columns: Columns = None,
    sheet: str | None = None,
    encoding: str | None = None,
    language: str | None = None,
    option_names: OptionNames = _PYTHON_OPTIONS,
) -> pd.DataFrame:
    """`read_glossary` without the definitions.

    A list of strings holds terms, unless each is the name of a file.
    """
    sources = [source] if isinstance(source, str | os.PathLike | pd.DataFrame) else list(source)
    if all(isinstance(item, str) for item in sources) and not isinstance(source, str):
        are_files = all(has_known_suffix(item) or os.path.isfile(item) for item in sources)
        sources = sources if are_files else [sources]
    options = ReadOptions(
        columns, sheet, encoding, language, option_names, expects_definitions=False
    )
    return read_sources(sources, options, keeps_definitions=False)
