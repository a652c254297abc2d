"""The visible prose of HTML, as paragraphs."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

import turbohtml

from hybridvec_nb.formats.documents_css import HIDDEN_SELECTOR, ElementStyle, prepare_styles
from hybridvec_nb.formats.documents_tree import PARAGRAPH_BREAK, flatten_trees

HIDDEN_TEXT = "hidden or deleted passages"
_NON_PROSE_TAGS = (
    *("script", "style", "noscript", "template", "svg", "math", "pre", "nav", "select"),
    *("datalist", "iframe", "noembed", "noframes", "audio", "video", "canvas"),
)
_NON_PROSE_SELECTOR = ", ".join(
    [
        *_NON_PROSE_TAGS,
        "rp",
        "[role=navigation]",
        "a.headerlink",
        "sup:has(> a)",
    ]  # a footnote's mark
)
_BLOCK_TAGS = {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details"),
    *("dialog", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1"),
    *("h2", "h3", "h4", "h5", "h6", "header", "hgroup", "hr", "legend", "li", "main", "menu"),
    *("ol", "option", "p", "section", "summary", "table", "td", "textarea", "th", "title", "tr"),
    "ul",
}
# An element in neither set, such as <label> or <my-card>, is inline only within running text.
INLINE_TAGS = {
    *("a", "abbr", "acronym", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em"),
    *("font", "i", "img", "ins", "kbd", "mark", "nobr", "q", "s", "samp", "small", "span"),
    *("strike", "strong", "sub", "sup", "time", "tt", "u", "var", "wbr"),
}
_HTML_MARKUP = re.compile(r"</(p|div|span|li|td|a|b|i|em|strong)>|<br ?/?>", re.IGNORECASE)
# Without its end tag, one of these would take the rest of the document with it.
_CONSUMING_TAGS = "|".join(
    [*_NON_PROSE_TAGS, "title", "textarea", "xmp", "plaintext", "del", "dialog"]
)
_CONSUMING_TAG = re.compile(rf"<(/?)({_CONSUMING_TAGS})(?=[\s>])|<!--|-->", re.IGNORECASE)
_INSTRUCTION_START = re.compile(r"<\?")
_SELF_CLOSING_TAG = re.compile(rf"<({_CONSUMING_TAGS})(?:\s[^<>]*)?/>", re.IGNORECASE)
_ANY_TAG = re.compile(r"<(/?)([a-z][\w-]*)", re.IGNORECASE)
_MAX_DEPTH = 500  # past 512 levels, the parser moves text out of its element
_CELL_TAG = re.compile(r"(?=<t[dh][\s>])", re.IGNORECASE)
_CDATA_MARKER = re.compile(r"<!\[CDATA\[|\]\]>")
_STYLING = re.compile(r"style|color", re.IGNORECASE)
_MASKED_BRACKET = "\ufdd0"  # a Unicode noncharacter, which stands for a literal "<"

# An element, the background colour behind it, and whether it is inside running text.
type _Node = tuple[turbohtml.Element, str | None, bool]


def contains_html(text: str) -> bool:
    """Whether `text` has tags that plain prose, such as "a<b or c>d", would not."""
    return _HTML_MARKUP.search(text) is not None


def _find_unclosed_tags(
    markup: str, tag_pattern: re.Pattern[str], closes_nearest: bool
) -> dict[int, str]:
    """Map the offset of each start tag that has no end tag to its name."""
    open_offsets: dict[str, list[int]] = defaultdict(list)
    for match in tag_pattern.finditer(markup):
        offsets = open_offsets[(match[2] or "comment").lower()]
        if match[1] or match[0] == "-->":
            del offsets[-1 if closes_nearest else 0 :]
        else:
            offsets.append(match.start())
    return {offset: name for name, offsets in open_offsets.items() for offset in offsets}


def mask_unclosed_tags(markup: str, *, is_prose: bool) -> str:
    """Make each <style>, <script>, <!-- or the like that has no end tag read as literal text.

    In prose, an end tag closes only the nearest start tag. In a web page it closes all earlier
    ones, as a script may quote a tag.
    """
    unclosed = _find_unclosed_tags(markup, _CONSUMING_TAG, closes_nearest=is_prose)
    if is_prose:  # Markdown reads on from `<?` to the next `?>`
        start = markup.rfind("?>") + 1
        unclosed |= {match.start(): "?" for match in _INSTRUCTION_START.finditer(markup, start)}
    if not unclosed:
        return markup
    return re.sub("<", lambda match: _MASKED_BRACKET if match.start() in unclosed else "<", markup)


def _close_unclosed_tags(markup: str) -> str:
    """End each unclosed element where the next one of its name starts."""
    unclosed = _find_unclosed_tags(markup, _ANY_TAG, closes_nearest=True)

    def insert_end_tag(match: re.Match[str]) -> str:
        name = unclosed.get(match.start())
        return f"</{name}><" if name else "<"

    return re.sub("<", insert_end_tag, markup)


def _parse_html(markup: str) -> turbohtml.Document:
    markup = _CDATA_MARKER.sub("", markup)
    markup = _SELF_CLOSING_TAG.sub("", markup)  # XHTML's <script/>, which HTML leaves open
    markup = _CELL_TAG.sub(" ", markup)  # outside a table, the parser ignores these tags
    markup = mask_unclosed_tags(markup, is_prose=False)
    document = turbohtml.parse(markup, positions=False)
    if markup.count("<") >= _MAX_DEPTH and document.xpath("/*" * _MAX_DEPTH):
        return turbohtml.parse(_close_unclosed_tags(markup), positions=False)
    return document


def _choose_separator(element: turbohtml.Element, is_in_sentence: bool) -> str | None:
    """Return what sets `element` off from its neighbours."""
    if element.tag in INLINE_TAGS:
        return ""
    if element.tag == "br":
        return " "
    if element.tag in _BLOCK_TAGS or not is_in_sentence:
        return PARAGRAPH_BREAK
    return " " if isinstance(element.next_sibling, turbohtml.Element) else ""


def read_html(markup: str, skipped_counts: Counter[str]) -> Iterator[str]:
    """Yield the paragraphs of a page or fragment. Hidden text is counted in `skipped_counts`."""
    document = _parse_html(markup)
    has_styles = _STYLING.search(markup) is not None
    page_background = prepare_styles(document) if has_styles else None
    non_prose = set(document.select(_NON_PROSE_SELECTOR))
    hidden = set(document.select(f"del, body :is({HIDDEN_SELECTOR})"))

    def expand_element(node: _Node) -> Iterator[_Node | str | None]:
        element, background, is_in_sentence = node
        separator = _choose_separator(element, is_in_sentence)
        yield separator
        if element in non_prose:
            return
        style = ElementStyle(element, background) if has_styles else None
        if element in hidden or (style and style.hides_subtree):
            skipped_counts[HIDDEN_TEXT] += bool(element.text.strip())
            return
        children = element.children
        has_direct_text = any(isinstance(c, turbohtml.Text) and c.text.strip() for c in children)
        is_in_sentence = has_direct_text or (is_in_sentence and separator is not PARAGRAPH_BREAK)
        for child in children:
            if isinstance(child, turbohtml.Element):
                yield child, style.background if style else None, is_in_sentence
            elif isinstance(child, turbohtml.Text):
                if style and style.hides_direct_text and child.text.strip():
                    skipped_counts[HIDDEN_TEXT] += 1
                else:
                    yield child.text
        yield separator

    roots = [(root, page_background, False) for root in document.select(":root")]
    for paragraph in flatten_trees(roots, expand_element):
        yield paragraph.replace(_MASKED_BRACKET, "<")
