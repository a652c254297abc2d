"""The visible text of a Word document, with its tracked changes accepted, as paragraphs."""

import posixpath
import zipfile
from collections import Counter
from collections.abc import Iterator
from string import ascii_lowercase, ascii_uppercase
from typing import IO

from lxml import etree

from hybridvec_nb.formats.documents_html import HIDDEN_TEXT
from hybridvec_nb.formats.documents_tree import PARAGRAPH_BREAK, flatten_trees

_PARSER_OPTIONS = {"resolve_entities": "internal", "remove_comments": True, "remove_pis": True}
_CHARACTERS = {"tab": " ", "ptab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
# The Greek letters of the Symbol font, which Word stores by the code of a Latin letter.
_SYMBOL_LETTERS = "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖαβχδεφγηιϕκλμνοπθρστυϖωξψζ"
_SYMBOL_FONT = {
    f"{ord(latin):X}": greek
    for latin, greek in zip(ascii_uppercase + ascii_lowercase, _SYMBOL_LETTERS, strict=True)
}
# Properties, equations, ruby text, and the copy of a text box that Fallback repeats.
_SKIPPED_TAGS = {"pPr", "rPr", "sdtPr", "oMath", "rt", "Choice"}
_BLOCK_TAGS = ("p", "tbl", "sdt", "customXml", "ins", "moveTo", "AlternateContent")
_DELETED_TAGS = {"del", "moveFrom"}
_REMOVAL_MARKS = {"tr": ("trPr/del", "trPr/hidden"), "tc": ("tcPr/cellDel",)}
_FALSE_VALUES = ("0", "false", "off")
_UNREADABLE_SIZES = ("0", "1", "2")  # in half-points

type _Properties = dict[str, str]


def _get_local_name(name: str) -> str:
    """Drop the namespace, which differs between Transitional and Strict documents."""
    return name.rpartition("}")[2]


def _find_child(element: etree._Element, path: str) -> etree._Element | None:
    return element.find("{*}" + path.replace("/", "/{*}"))


def _get_attribute(element: etree._Element | None, name: str) -> str:
    attributes = {} if element is None else element.attrib
    return next((value for key, value in attributes.items() if _get_local_name(key) == name), "")


def _read_properties(element: etree._Element, path: str) -> _Properties:
    """Map each property at `path` to its value; shading to its fill colour."""
    container = _find_child(element, path)
    properties = {}
    for child in () if container is None else container:
        name = _get_local_name(child.tag)
        properties[name] = _get_attribute(child, "fill" if name == "shd" else "val")
    return properties


def _is_enabled(properties: _Properties, name: str) -> bool:
    return properties.get(name, "0") not in _FALSE_VALUES


def _is_removed(element: etree._Element, name: str) -> bool:
    """Whether it is a tracked deletion, or a deleted or hidden row or cell."""
    marks = (_find_child(element, path) for path in _REMOVAL_MARKS.get(name, ()))
    return name in _DELETED_TAGS or any(
        mark is not None and _get_attribute(mark, "val") not in _FALSE_VALUES for mark in marks
    )


class _Styles:
    """The run properties and paragraph shading that each style sets or inherits."""

    def __init__(self, root: etree._Element) -> None:
        self._elements = {_get_attribute(e, "styleId"): e for e in root.iterfind("{*}style")}
        self._resolved: dict[str, _Properties] = {}
        self.defaults = _read_properties(root, "docDefaults/rPrDefault/rPr")
        self.default_paragraph_id = ""
        for style_id, element in self._elements.items():
            is_default = _get_attribute(element, "default") in ("1", "true", "on")
            if is_default and _get_attribute(element, "type") == "paragraph":
                self.default_paragraph_id = style_id

    def resolve_style(self, style_id: str) -> _Properties:
        if style_id not in self._resolved:
            self._resolved[style_id] = {}  # ends a cycle of basedOn
            if (element := self._elements.get(style_id)) is not None:
                parent_id = _get_attribute(_find_child(element, "basedOn"), "val")
                direct = _read_properties(element, "pPr") | _read_properties(element, "rPr")
                self._resolved[style_id] = self.resolve_style(parent_id) | direct
        return self._resolved[style_id]


class _WordReader:
    def __init__(self, archive: zipfile.ZipFile, skipped_counts: Counter[str]) -> None:
        self.archive = archive
        self.skipped_counts = skipped_counts
        self.main_part = self._find_part("", "officeDocument", "word/document.xml")
        self.styles = _Styles(self._parse_part("styles"))
        self.visible_notes: set[tuple[str, str]] = set()  # ("footnote", id)
        self.has_page_colour = False

    def _parse_member(self, name: str) -> etree._Element:
        if name not in self.archive.namelist():
            return etree.Element("missing")
        return etree.fromstring(self.archive.read(name), etree.XMLParser(**_PARSER_OPTIONS))

    def _find_part(self, source_part: str, relationship: str, default: str) -> str:
        directory, name = posixpath.split(source_part)
        for link in self._parse_member(posixpath.join(directory, "_rels", f"{name}.rels")):
            if link.get("Type", "").endswith(f"/{relationship}"):
                return posixpath.normpath(posixpath.join(directory, link.get("Target"))).lstrip("/")
        return default

    def _parse_part(self, relationship: str) -> etree._Element:
        default = f"word/{relationship}.xml"
        return self._parse_member(self._find_part(self.main_part, relationship, default))

    def _matches_background(self, run: etree._Element, properties: _Properties) -> bool:
        colour = properties.get("color", "auto").upper()
        fill = properties.get("shd", "").upper()
        if colour == "AUTO" or properties.get("highlight", "none") != "none":
            return False
        if fill not in ("", "AUTO"):
            return colour == fill
        # A table's style or a shape may put another colour behind white text.
        is_on_page = next(run.iterancestors("{*}tc", "{*}txbxContent"), None) is None
        return colour == "FFFFFF" and is_on_page and not self.has_page_colour

    def _is_hidden(self, run: etree._Element, paragraph_properties: _Properties) -> bool:
        direct = _read_properties(run, "rPr")
        character_style = self.styles.resolve_style(direct.get("rStyle", ""))
        properties = paragraph_properties | character_style | direct
        return (
            _is_enabled(properties, "vanish")
            or _is_enabled(properties, "webHidden")
            or properties.get("sz") in _UNREADABLE_SIZES
            or self._matches_background(run, properties)
        )

    def _resolve_paragraph(self, paragraph: etree._Element) -> _Properties:
        direct = _read_properties(paragraph, "pPr")
        style = self.styles.resolve_style(direct.get("pStyle", self.styles.default_paragraph_id))
        return self.styles.defaults | style | direct

    def _expand_element(
        self, node: tuple[etree._Element, _Properties]
    ) -> Iterator[tuple[etree._Element, _Properties] | str | None]:
        element, paragraph_properties = node
        name = _get_local_name(element.tag)
        if name == "t":
            yield element.text or ""
        elif name in _CHARACTERS:
            yield _CHARACTERS[name]
        elif name == "sym":
            letters = _SYMBOL_FONT if _get_attribute(element, "font") == "Symbol" else {}
            yield letters.get(_get_attribute(element, "char")[-2:].upper(), " ")
        elif name in ("footnoteReference", "endnoteReference"):
            self.visible_notes.add((name.removesuffix("Reference"), _get_attribute(element, "id")))
        elif _is_removed(element, name) or (
            name == "r" and self._is_hidden(element, paragraph_properties)
        ):
            self.skipped_counts[HIDDEN_TEXT] += bool("".join(element.itertext()).strip())
        elif name == "p":
            paragraph_properties = self._resolve_paragraph(element)
            yield from ((child, paragraph_properties) for child in element)
            if _find_child(element, "pPr/rPr/del") is None:  # or else it runs on into the next
                yield PARAGRAPH_BREAK
        elif name not in _SKIPPED_TAGS:
            if name == "txbxContent":
                yield PARAGRAPH_BREAK
            yield from ((child, paragraph_properties) for child in element)

    def _stream_body(self) -> Iterator[etree._Element]:
        """Yield the body's paragraphs and tables, and free each after use."""
        tags = [f"{{*}}{name}" for name in (*_BLOCK_TAGS, "background")]
        with self.archive.open(self.main_part) as part:
            for _, element in etree.iterparse(part, tag=tags, **_PARSER_OPTIONS):
                parent = element.getparent()
                if _get_local_name(element.tag) == "background":
                    self.has_page_colour |= _get_attribute(element, "color").upper() != "FFFFFF"
                elif _get_local_name(parent.tag) == "body":
                    yield element
                    element.clear()
                    del parent[: parent.index(element)]

    def _iter_blocks(self) -> Iterator[etree._Element]:
        yield from self._stream_body()
        for kind in ("footnote", "endnote"):
            for note in self._parse_part(f"{kind}s"):
                if (kind, _get_attribute(note, "id")) in self.visible_notes:
                    yield note

    def read_paragraphs(self) -> Iterator[str]:
        blocks = ((block, self.styles.defaults) for block in self._iter_blocks())
        return flatten_trees(blocks, self._expand_element)


def read_word(file: IO[bytes], skipped_counts: Counter[str]) -> Iterator[str]:
    """Yield the paragraphs of the body, then of its notes, and count what is hidden or deleted."""
    with zipfile.ZipFile(file) as archive:
        yield from _WordReader(archive, skipped_counts).read_paragraphs()
