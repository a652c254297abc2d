"""Identify the format of a glossary or of a file of queries, from its extension and its start."""

import re
from pathlib import Path

from hybridvec_nb.files import PathLike, format_suffix, open_binary

# Each format's name completes the sentence "The file is ...".
TABLE, TEXT, YAML, MARKDOWN, OBO, TBX = "a table", "plain text", "YAML", "Markdown", "OBO", "TBX"
RDF_SYNTAXES = {"RDF/XML": "xml", "Turtle": "turtle", "N-Triples": "nt", "JSON-LD": "json-ld"}
_SUFFIXES = {
    TABLE: ".csv .tsv .xlsx .xlsm .json .jsonl .ndjson .parquet",
    TEXT: ".txt .text .tab .psv .dat .lst .list .dic .dict .log",
    YAML: ".yaml .yml",
    MARKDOWN: ".md .markdown",
    OBO: ".obo",
    TBX: ".tbx",
    "Turtle": ".ttl .n3 .owl .rdf .skos .rdfs",  # unless the content is XML
    "N-Triples": ".nt",
    "JSON-LD": ".jsonld",
    "XML": ".xml",
    "HTML": ".html .htm .xhtml",
    "reStructuredText": ".rst",
    "LaTeX": ".tex",
    "a PDF document": ".pdf",
    "a word processor's document": ".doc .docx .odt .rtf",
    "an Excel 97-2003 workbook": ".xls",
    "a binary Excel workbook": ".xlsb",
    "an OpenDocument spreadsheet": ".ods",
}
_FORMATS = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_BINARY_SUFFIXES = (".xlsx", ".xlsm", ".parquet", ".docx", ".odt", ".ods", ".xlsb", ".doc", ".xls")
_PROLOG = r"(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>\s*)*+"
_COMMENTS = r"(?:\s*[#!][^\n]*\n)*+\s*"
_SIGNATURES = {
    "RDF/XML": rf"{_PROLOG}<(\w+:)?RDF\s",
    TBX: rf"{_PROLOG}<(tbx|martif)[\s>]",
    "OWL/XML": rf"{_PROLOG}<(owl:)?Ontology\s",
    "HTML": rf"(?i:<!doctype html|{_PROLOG}<html[\s>]|<(dl|table|body|ul)[\s>].*</)",
    "XML": r"<\?xml\s|<(\w+)[^<>]*>\s*<\w.*</\w+>",
    "reStructuredText": r"(?:[^\n]*\n){0,20}?\.\. glossary::",
    "OWL functional syntax": rf"{_COMMENTS}(Prefix\(\w*:\s*=|Ontology\(\s*<)",
    "OWL Manchester syntax": rf"{_COMMENTS}(Prefix: \w*: <|Ontology: <)",
    "Turtle": rf"{_COMMENTS}((@prefix|PREFIX) \w*: *<|@base <|<\S+> <\S+> [^\n]* \.\s)",
    OBO: rf"{_COMMENTS}(format-version: *1\.|\[Term\]\s+id:)",
    "OBO Graphs JSON": r'\{\s*"graphs"\s*:\s*\[',
    "JSON-LD": r'(\[\s*)?\{\s*"@(context|graph|id)"\s*:',
    "a PDF document": r"%PDF-",
    "a word processor's document": r"\{\\rtf",
}
_HEAD_BYTES = 2**16


def get_content_suffix(path: PathLike) -> str:
    """Return `format_suffix` of `path`, or of its one member if it is a .zip file."""
    if Path(path).suffix.lower() != ".zip":
        return format_suffix(path)
    with open_binary(path) as file:
        return format_suffix(file.name)


def has_known_suffix(path: PathLike) -> bool:
    """Return whether the extension of `path` is that of a format that has a name here."""
    return format_suffix(path) in _FORMATS or Path(path).suffix.lower() == ".zip"


def detect_format(path: PathLike) -> str:
    """Return the name of the file's format. A signature in the content overrides the extension."""
    suffix = get_content_suffix(path)
    if suffix in _BINARY_SUFFIXES:
        return _FORMATS[suffix]
    with open_binary(path) as file:
        # Signatures are ASCII, which this keeps in UTF-8, UTF-16 and the 8-bit encodings alike.
        head = file.read(_HEAD_BYTES).replace(b"\0", b"").decode("ascii", "ignore").lstrip()
    for name, signature in _SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return _FORMATS[suffix] if name == "XML" and suffix == ".tbx" else name
    if not suffix:
        return TEXT
    if suffix in (".txt", ".text") and re.match(r'[\[{]\s*[{"].*"\s*[:,]\s', head, re.DOTALL):
        return "JSON without the extension .json"
    return _FORMATS.get(suffix, f"in the unknown format {suffix}")
