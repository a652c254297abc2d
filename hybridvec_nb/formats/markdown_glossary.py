"""Extract the tables or the entries of a glossary that is written in Markdown."""

import re
from collections import Counter
from collections.abc import Iterator

import pandas as pd
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from hybridvec_nb.errors import InputError
from hybridvec_nb.formats.columns import PROSE_SEPARATOR

_MAX_TERM_WORDS = 6
_BREAKS = ("softbreak", "hardbreak")
_PUNCTUATION = " :-–—="


def _get_text(*nodes: SyntaxTreeNode) -> str:
    parts = []
    for child in (child for node in nodes for child in node.walk()):
        if child.type in ("text", "code_inline"):
            parts.append(child.content)
        elif child.type in (*_BREAKS, "paragraph"):
            parts.append(" ")
    return "".join(parts).strip()


def _split_lines(paragraph: SyntaxTreeNode) -> Iterator[list[SyntaxTreeNode]]:
    line: list[SyntaxTreeNode] = []
    for node in paragraph.children[0].children:
        if node.type in _BREAKS:
            yield line
            line = []
        elif node.type != "text" or node.content:
            line.append(node)
    yield line


def _parse_entry(line: list[SyntaxTreeNode]) -> list[str] | None:
    """Return the term and the definition of `**term** definition` or `term: definition`."""
    if line and line[0].type == "strong":
        return [_get_text(line[0]).rstrip(": "), _get_text(*line[1:]).lstrip(_PUNCTUATION)]
    parts = re.split(PROSE_SEPARATOR, _get_text(*line), maxsplit=1)
    return parts if len(parts) == 2 and len(parts[0].split()) <= _MAX_TERM_WORDS else None


def _parse_paragraph(paragraph: SyntaxTreeNode) -> list[list[str]]:
    """Return its entries. A line that starts no entry continues the definition above it."""
    lines = list(_split_lines(paragraph))
    if not _parse_entry(lines[0]):
        text = _get_text(paragraph)
        is_item = paragraph.parent is not None and paragraph.parent.type == "list_item"
        return [[text, ""]] if is_item and len(text.split()) <= _MAX_TERM_WORDS else []
    entries: list[list[str]] = []
    is_bold = lines[0][0].type == "strong"
    for line in lines:
        entry = _parse_entry(line)
        if entry and (line[0].type == "strong" or not is_bold):
            entries.append(entry)
        else:
            entries[-1].append(_get_text(*line))
    return [[term, " ".join(parts).strip()] for term, *parts in entries]


def _parse_definition_list(node: SyntaxTreeNode) -> Iterator[list[str]]:
    term = ""
    for child in node.children:
        if child.type == "dt":
            term = _get_text(child)
        else:
            yield [term, _get_text(child)]


def _continues_entry(paragraph: SyntaxTreeNode, term_paragraph: SyntaxTreeNode | None) -> bool:
    """Return whether `paragraph` defines the bare term in `term_paragraph`, which precedes it."""
    if term_paragraph is None or _starts_bold(paragraph) or not _starts_bold(term_paragraph):
        return False
    if paragraph.parent is term_paragraph.parent:
        return True
    following = term_paragraph.next_sibling  # a list whose only item is the definition
    return following is not None and len(following.children) == 1 and paragraph in following.walk()


def _starts_bold(paragraph: SyntaxTreeNode) -> bool:
    first_line = next(_split_lines(paragraph))
    return bool(first_line) and first_line[0].type == "strong"


def read_markdown_tables(
    text: str, name: object, skipped_counts: Counter[str]
) -> list[pd.DataFrame]:
    """Return the tables in `text` or, if it has none, one table of its terms and definitions.

    Other paragraphs are added to `skipped_counts`. Raises `InputError`, naming the file `name`,
    unless entries make up most of the document.
    """
    parser = MarkdownIt().enable("table").use(deflist_plugin).use(front_matter_plugin)
    tables, entries, paragraph_count, heading_count = [], list[list[str]](), 0, 0
    term_paragraph = None
    for block in SyntaxTreeNode(parser.parse(text)).children:
        if block.type in ("table", "dl", "heading"):
            term_paragraph = None
        if block.type == "table":
            rows = [row.children for section in block.children for row in section.children]
            header, *cells = ([_get_text(cell) for cell in row] for row in rows)
            tables.append(pd.DataFrame(cells, columns=header))
        elif block.type == "dl":
            entries += _parse_definition_list(block)
        elif block.type == "heading":
            heading_count += block.tag != "h1" and len(_get_text(block)) > 1
        else:
            for paragraph in (node for node in block.walk() if node.type == "paragraph"):
                if _continues_entry(paragraph, term_paragraph):
                    entries[-1][1] = _get_text(paragraph)
                    term_paragraph = None
                    continue
                paragraph_entries = _parse_paragraph(paragraph)
                is_bare_term = paragraph_entries and not paragraph_entries[-1][1]
                term_paragraph = paragraph if is_bare_term else None
                entries += paragraph_entries
                paragraph_count += not paragraph_entries
    skipped_counts["paragraphs that are not entries"] += paragraph_count
    if tables and len(entries) <= sum(map(len, tables)) + 1:
        skipped_counts["lines outside the tables"] += len(entries)
        return tables
    # Under a heading for each term, `Definition:` and `Owner:` repeat as the names of fields.
    has_fields = heading_count > 1 and 2 * len({term for term, _ in entries}) <= len(entries)
    if tables or has_fields or len(entries) <= paragraph_count + heading_count:
        raise InputError(
            f"{name} is Markdown that is not mostly a glossary. Write it as a table, a list of "
            "terms or lines of `**term**: definition`, or save it as CSV."
        )
    return [pd.DataFrame(entries, columns=["term", "definition"])]
