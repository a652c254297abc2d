"""The prose of any XML, such as JATS, DocBook, TEI or a feed, as paragraphs."""

import re
from collections import Counter
from collections.abc import Iterator
from html.entities import html5

from lxml import etree

from hybridvec_nb.formats.documents_html import HIDDEN_TEXT, contains_html, read_html
from hybridvec_nb.formats.documents_tree import PARAGRAPH_BREAK, flatten_trees

# An element is inline if its parent has text of its own, or if it is listed here. In a record of
# data, <code> or <time> is a field, so those names are left to the first rule.
_INLINE_TAGS = {
    *("b", "bold", "em", "emph", "emphasis", "hi", "i", "italic", "monospace", "named-content"),
    *("sc", "span", "strong", "styled-content", "sub", "subscript", "sup", "superscript", "u"),
    *("underline", "xref"),
}
_BLOCK_TAGS = {"div", "entry", "item", "li", "list", "p", "para", "table", "td", "th", "title"}
_NOTE_TAGS = {"fig", "fn", "footnote", "indexterm", "note", "table-wrap"}
_NON_PROSE_TAGS = {"math", "pre", "preformat", "programlisting", "svg", "tex-math"}
_UNPUBLISHED_TAGS = {"del", "draft-comment", "required-cleanup"}  # TEI and DITA
_NAMED_ENTITY = re.compile(r"&(\w+;)")

type _Node = tuple[etree._Element, bool]  # with whether it is inline


def _replace_entity(match: re.Match[str]) -> str:
    """Resolve an entity of the standard sets, which an external DTD would declare."""
    return "".join(f"&#{ord(character)};" for character in html5.get(match[1], "")) or match[0]


def _resolve_entities(text: str) -> str:
    sections = re.split(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))", text, flags=re.DOTALL)
    sections[::2] = [_NAMED_ENTITY.sub(_replace_entity, section) for section in sections[::2]]
    return "".join(sections)


def _get_local_name(element: etree._Element) -> str:
    return element.tag.rpartition("}")[2].lower()


def _has_direct_text(element: etree._Element) -> bool:
    return any(text and not text.isspace() for text in [element.text, *(e.tail for e in element)])


def _is_citation_mark(element: etree._Element) -> bool:
    """Whether it is a reference number, which would be glued to the word before it."""
    is_reference = element.get("ref-type") in ("bibr", "fn", "aff", "table-fn")
    return is_reference and len(text := "".join(element.itertext())) < 10 and " " not in text


def _read_tree(root: etree._Element, skipped_counts: Counter[str]) -> Iterator[str]:
    # A note or figure inside a sentence is read after the main text, so as not to split it.
    pending_roots = [root]

    def expand_element(node: _Node) -> Iterator[_Node | str | None]:
        element, is_inline = node
        is_mixed = is_inline or _has_direct_text(element)
        yield element.text or ""
        for child in element:
            name = _get_local_name(child)
            if name in _UNPUBLISHED_TAGS:
                skipped_counts[HIDDEN_TEXT] += 1
            elif name in _NON_PROSE_TAGS or _is_citation_mark(child):
                pass
            elif name in _NOTE_TAGS and is_mixed:
                pending_roots.append(child)
            elif name in _INLINE_TAGS:
                yield child, True
            elif is_mixed and name not in _BLOCK_TAGS:
                yield child, True
                is_empty = not child.text and not len(child)  # a line break, as a rule
                touches_sibling = not child.tail and child.getnext() is not None
                if is_empty or touches_sibling:
                    yield " "
            else:
                yield from (PARAGRAPH_BREAK, (child, False), PARAGRAPH_BREAK)
            yield child.tail or ""

    for subtree in pending_roots:
        for paragraph in flatten_trees([(subtree, False)], expand_element):
            if contains_html(paragraph):  # escaped, as in a feed
                yield from read_html(paragraph, skipped_counts)
            else:
                yield paragraph


def read_xml(text: str, skipped_counts: Counter[str]) -> Iterator[str]:
    """Yield the paragraphs. XHTML, and markup that is not well-formed, are read as HTML."""
    parser = etree.XMLParser(
        encoding="utf-8",
        resolve_entities="internal",
        remove_comments=True,
        remove_pis=True,
        huge_tree=True,
    )
    try:
        root = etree.fromstring(_resolve_entities(text.lstrip()).encode(), parser)
    except etree.XMLSyntaxError:
        return read_html(text, skipped_counts)
    if _get_local_name(root) == "html":
        return read_html(text, skipped_counts)
    return _read_tree(root, skipped_counts)
