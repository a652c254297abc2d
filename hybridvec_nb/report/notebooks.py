"""An executed notebook as HTML that needs no network, through nbconvert."""

import re
from functools import cache
from io import StringIO
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd
from bs4 import BeautifulSoup
from latex2mathml.converter import convert
from markupsafe import Markup
from nbconvert import TemplateExporter
from nbconvert.filters import DataTypeFilter, strip_ansi
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from hybridvec_nb.files import as_csv
from hybridvec_nb.workbook.page import flat
from hybridvec_nb.workbook.runner import read_notebook

_SHOWN = [
    *("application/vnd.plotly.v1+json", "text/html", "image/png"),
    *("text/markdown", "text/latex", "text/plain"),
]


def _mathml(latex: str, display: str) -> str:
    # The converter leaves no space after a function's name, and stretches only one bar of a norm.
    latex = re.sub(r"(\\(?:log|exp|cos|tanh))(?![a-z])(?=\s*[\\a-zA-Z])", r"\1\\,", latex)
    latex = re.sub(r"(?<!\\left)(?<!\\right)\\[lr]Vert", r"\\|", latex)
    try:
        return f'<span class="math {display}">{convert(latex, display=display)}</span>'
    except Exception:  # the converter's errors share no base class; a typo must not cost the report
        return str(Markup('<code class="unrendered">{}</code>').format(latex))


class _Renderer(IPythonRenderer):
    """Equations as MathML, where nbconvert would load MathJax from the network."""

    def block_math(self, body: str) -> str:
        return _mathml(body, "block")

    def inline_math(self, body: str) -> str:
        return _mathml(body, "inline")

    def heading(self, text: str, level: int, **attrs: Any) -> str:
        """Named as JupyterLab names it, so that a notebook's contents link to it in both."""
        name = Markup(text).striptags().replace(" ", "-")
        return str(Markup('<h{0} id="{1}">{2}</h{0}>\n').format(level, name, Markup(text)))

    def link(self, text: str, url: str, title: str | None = None) -> str:
        if url.startswith("../"):  # the docs are not beside a report, which may be copied anywhere
            return text
        return super().link(text, re.sub(r"^(\d\d_\w+)\.ipynb", r"\1.html", url), title)


def _prose(text: str, attachments: Any = None, html: bool = False) -> str:
    """`html` is for an author's own cells; computed text may hold anybody's words."""
    renderer = _Renderer(not html, html, exclude_anchor_links=True, attachments=attachments or {})
    return MarkdownWithMath(renderer).render(text)


def _csv_links(output: Any) -> Markup:
    """A recorded table has its file. Any other, such as a cell's last value, is in the link."""
    if name := output.metadata.get("table"):
        return Markup('<a class="file" href="tables/{}.csv">{}.csv</a>').format(quote(name), name)
    try:
        frames = pd.read_html(
            StringIO(output.data["text/html"]), flavor="lxml", keep_default_na=False, thousands=None
        )
    except ValueError, SyntaxError:  # there is no table
        return Markup()
    link = Markup('<a class="file" download="table.csv" href="data:text/csv,{}">table.csv</a>')
    return Markup().join(link.format(quote(as_csv(flat(frame)), safe="")) for frame in frames)


@cache
def _exporter(outputs: bool) -> TemplateExporter:
    lexer, formatter = PythonLexer(), HtmlFormatter(nowrap=True)
    exporter = TemplateExporter(
        template_name="base",
        template_file="cells.html.j2",
        extra_template_paths=[str(Path(__file__).parent / "templates")],
        exclude_output=not outputs,
        exclude_raw=True,
    )
    exporter.register_filter("filter_data_type", DataTypeFilter(display_data_priority=_SHOWN))
    exporter.register_filter("prose", _prose)
    exporter.register_filter("csv_links", _csv_links)
    exporter.register_filter("python", lambda code: highlight(code, lexer, formatter).rstrip())
    exporter.environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return exporter


def _is_shown(output: Any) -> bool:
    if output.output_type == "stream":  # a line that was redrawn is a progress bar
        lines = output.text.replace("\r\n", "\n").split("\n")
        output.text = strip_ansi("\n".join(line for line in lines if "\r" not in line)).rstrip()
        return bool(output.text)
    if output.output_type == "error":
        return True
    kind = next((kind for kind in _SHOWN if kind in output.data), None)
    # Where plotly also renders for the classic notebook, it first emits a script-only loader.
    loader = kind == "text/html" and output.data[kind].lstrip().startswith("<script")
    widget = "application/vnd.jupyter.widget-view+json" in output.data
    return bool(kind) and not loader and not widget


class Notebook:
    def __init__(self, path: Path) -> None:
        self._notebook = notebook = read_notebook(path)
        # Papermill adds cells of its own, which hold paths and repeat the error.
        added = {"injected-parameters", "papermill-error-cell-tag"}
        cells = [cell for cell in notebook.cells if not added & set(cell.metadata.get("tags", ()))]
        notebook.cells = [cell for cell in cells if cell.source.strip()]
        self.error: str | None = None
        for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
            cell.outputs = list(filter(_is_shown, cell.outputs))
            for output in (output for output in cell.outputs if output.output_type == "error"):
                self.error = self.error or strip_ansi(f"{output.ename}: {output.evalue}")
        prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
        heading = re.search(r"^# +(?:\d\d\W+)?(.+)", prose, re.MULTILINE)
        self.title = Markup(_prose(heading[1])).striptags() if heading else path.stem
        headings = BeautifulSoup(_prose(prose, html=True), "lxml").select("h2[id]")
        self.sections = {heading["id"]: heading.get_text() for heading in headings}
        self.results: str | None = notebook.metadata.get("hybridvec", {}).get("results")

    def html(self, outputs: bool = True) -> Markup:
        return Markup(_exporter(outputs).from_notebook_node(self._notebook)[0])
