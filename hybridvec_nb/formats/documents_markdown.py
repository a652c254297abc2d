"""The prose of Markdown and reStructuredText, as paragraphs."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from hybridvec_nb.formats.documents_html import mask_unclosed_tags, read_html

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_CODE_BLOCKS = "code blocks"
_MAX_FENCE_DEPTH = 10
# Sphinx's own roles and directives are unknown to docutils, which would drop their text.
_ROLE = re.compile(r"(?<![\w`]):[\w:-]{1,40}:`[~!]?([^`<]+)(?:<[^`>]*>)?`")
_DIRECTIVE = re.compile(r"^( *)\.\. ([\w:-]+)::(.*)(?:\n\1 +:[\w-]+:(?: .*)?$)*", re.MULTILINE)
_NO_PROSE_DIRECTIVE = re.compile(
    r"auto.*|.*code.*|.*include|.*module|test.*|doctest|toctree|index|highlight|raw|math|image"
    r"|contents|meta|role|default-.*|graphviz|plot|ipython|parsed-literal"
)
# MyST's ```{note}. R Markdown writes a chunk of code in the same way, as ```{r}.
_PROSE_FENCE = re.compile(
    r"\{(admonition|attention|caution|danger|dropdown|error|glossary|hint|important|note|seealso"
    r"|sidebar|tip|topic|warning)\}"
)
_COLON_FENCE = re.compile(r"^ *:{3,} ?(\{[^{}\n]*\}|\w+)?", re.MULTILINE)
_CONTENT_TAB = re.compile(r'^( *)=== (?=")', re.MULTILINE)  # MkDocs indents a tab's prose


@cache
def _create_markdown_parser() -> MarkdownIt:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.admon import admon_plugin
    from mdit_py_plugins.deflist import deflist_plugin
    from mdit_py_plugins.footnote import footnote_plugin
    from mdit_py_plugins.front_matter import front_matter_plugin

    parser = MarkdownIt(options_update={"maxNesting": 100}).enable(["table", "strikethrough"])
    parser.use(front_matter_plugin).use(admon_plugin).use(deflist_plugin)
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    for rule in ("footnote_reference_open", "footnote_reference_close"):
        parser.add_render_rule(rule, lambda *_: "")
    return parser


def _is_prose_fence(token: Token) -> bool:
    """Whether a fence is an admonition, or was never closed and so holds the rest of the file."""
    first_line, end_line = token.map or (0, 0)
    content_line_count = token.content.count("\n")
    is_closed = end_line - first_line == content_line_count + 2
    return not is_closed or _PROSE_FENCE.match(token.info.strip()) is not None


def _render_markdown(text: str, skipped_counts: Counter[str], depth: int = 0) -> str:
    parser = _create_markdown_parser()
    environment: dict[str, object] = {}
    tokens = parser.parse(text, environment)
    for token in tokens:
        if token.type == "fence" and depth < _MAX_FENCE_DEPTH and _is_prose_fence(token):
            token.type = "html_block"
            token.content = _render_markdown(token.content, skipped_counts, depth + 1)
        elif token.type in ("fence", "code_block"):
            skipped_counts[_CODE_BLOCKS] += 1
    return parser.renderer.render(tokens, parser.options, environment)


def read_markdown(text: str, skipped_counts: Counter[str]) -> Iterator[str]:
    """Yield the paragraphs. Code blocks and hidden text are counted in `skipped_counts`."""
    text = _COLON_FENCE.sub("\n", text + "\n")
    text = _CONTENT_TAB.sub(r"\1!!! note ", text)
    markup = _render_markdown(mask_unclosed_tags(text, is_prose=True), skipped_counts)
    # Again, as an end tag in the source may have been inside a code span.
    return read_html(mask_unclosed_tags(markup, is_prose=True), skipped_counts)


def _plain_directive(found: re.Match[str]) -> str:
    indent, name, argument = found.groups()
    if _NO_PROSE_DIRECTIVE.fullmatch(name):
        return f"{indent}.. a comment"
    return f"{indent}.. note::" + argument * (name != "figure")


def read_rst(text: str, skipped_counts: Counter[str]) -> Iterator[str]:
    from docutils import core, nodes

    text = _ROLE.sub(lambda found: f"``{found[1].strip() or '.'}``", text)
    # A document may not read other files, nor stop or clutter the run with its mistakes.
    settings = {"file_insertion_enabled": 0, "raw_enabled": 0, "_disable_config": 1}
    settings |= {"report_level": 5, "halt_level": 5, "line_length_limit": len(text) + 100}
    tree = core.publish_doctree(_DIRECTIVE.sub(_plain_directive, text), settings_overrides=settings)
    noise = (nodes.system_message, nodes.footnote_reference, nodes.image, nodes.math)
    for node in list(tree.findall(lambda node: isinstance(node, noise))):
        node.parent.remove(node)
    prose = (nodes.paragraph, nodes.title, nodes.subtitle, nodes.term, nodes.line)
    return (node.astext() for node in tree.findall(lambda node: isinstance(node, prose)))
