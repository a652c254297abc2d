"""Read the concepts of a glossary in any supported format. Each library is imported on demand."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from hybridvec_nb.errors import InputError, blaming
from hybridvec_nb.files import PathLike, open_binary
from hybridvec_nb.formats import detection
from hybridvec_nb.formats.columns import Columns
from hybridvec_nb.formats.concepts import Concept, LanguageChoice
from hybridvec_nb.formats.decoding import read_text
from hybridvec_nb.formats.glossary_columns import ROLES
from hybridvec_nb.formats.glossary_tables import GlossaryTable
from hybridvec_nb.formats.limits import check_file_size
from hybridvec_nb.formats.obo import read_obo


class OptionNames(NamedTuple):
    """The caller's options, as error messages name them. An option that it lacks is ""."""

    columns: str = "`columns=`"
    sheet: str = "`sheet=`"
    language: str = "`language=`"


@dataclass(frozen=True)
class ReadOptions:
    """The parameters of `sources.read_glossary`, and `expects_definitions` of `GlossaryColumns`."""

    columns: Columns
    sheet: str | None
    encoding: str | None
    language: str | None
    names: OptionNames
    expects_definitions: bool


@dataclass
class ParsedGlossary:
    """The concepts of one source, with how it was read and what was omitted, for its note."""

    name: str
    concepts: list[Concept] = field(default_factory=list)
    details: list[str] = field(default_factory=list)
    skipped_counts: Counter[str] = field(default_factory=Counter)


def _add_table(
    parsed: ParsedGlossary,
    source: PathLike | pd.DataFrame,
    options: ReadOptions,
    is_plain_text: bool = False,
) -> None:
    table = GlossaryTable(
        source,
        ROLES,
        options.columns,
        options.sheet,
        options.encoding,
        options.names.columns,
        options.names.sheet,
        is_plain_text,
        options.expects_definitions,
    )
    table.name = parsed.name
    parsed.concepts += table.read_concepts()
    is_list = is_plain_text and not any(concept.definitions for concept in parsed.concepts)
    details = table.details[:1] if is_list and not table.headings else table.details
    parsed.details += [detail for detail in details if detail not in parsed.details]
    parsed.skipped_counts.update(table.left_out)


def _add_multilingual(
    parsed: ParsedGlossary, path: PathLike, file_format: str, options: ReadOptions
) -> None:
    choice = LanguageChoice(options.language, options.names.language)
    counts = parsed.skipped_counts
    content: bytes | str
    if file_format in (detection.TBX, "RDF/XML"):  # XML declares its own encoding
        with open_binary(path) as file:
            content = file.read()
    else:
        content = read_text(path, options.encoding)
    if file_format == detection.TBX and isinstance(content, bytes):
        from hybridvec_nb.formats.tbx import read_tbx

        parsed.concepts, language = read_tbx(content, path, choice, counts)
    else:
        from hybridvec_nb.formats.rdf import read_rdf

        syntax = detection.RDF_SYNTAXES[file_format]
        parsed.concepts, language = read_rdf(content, syntax, path, choice, counts)
    parsed.details.append(f"{file_format}, language {language}" if language else file_format)


def parse_glossary(source: PathLike | pd.DataFrame, options: ReadOptions) -> ParsedGlossary:
    """Parse a file or a DataFrame. Raises `InputError`, by name for an unsupported format."""
    if isinstance(source, pd.DataFrame):
        parsed = ParsedGlossary("the DataFrame")
        _add_table(parsed, source, options)
        return parsed
    check_file_size(source)
    file_format = detection.detect_format(source)
    parsed = ParsedGlossary(str(source))
    with blaming(source, f"{file_format} file"):
        if file_format in (detection.TABLE, detection.TEXT, detection.YAML):
            _add_table(parsed, source, options, is_plain_text=file_format == detection.TEXT)
        elif file_format == detection.MARKDOWN:
            from hybridvec_nb.formats.markdown_glossary import read_markdown_tables

            text = read_text(source, options.encoding, parsed.details)
            for frame in read_markdown_tables(text, source, parsed.skipped_counts):
                _add_table(parsed, frame, options)
        elif file_format == detection.OBO:
            text = read_text(source, options.encoding, parsed.details)
            parsed.concepts = read_obo(text, parsed.skipped_counts)
        elif file_format in (detection.TBX, *detection.RDF_SYNTAXES):
            _add_multilingual(parsed, source, file_format, options)
        else:
            raise InputError(
                f"{source} is {file_format}, from which glossaries are not read. Save it as a "
                "table (.csv, .xlsx, .json, .yaml, .md), as plain text (.txt), as OBO or TBX, or "
                "as SKOS or OWL in RDF/XML or Turtle."
            )
    return parsed
