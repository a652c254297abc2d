"""The report in a real browser: one made here from awkward words, and the run in HYBRIDVEC_OUT."""

import json
import os
import re
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from playwright.sync_api import expect

from hybridvec_nb import evaluation, plots, report
from hybridvec_nb.core.graph import Graph
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.errors import InputError
from hybridvec_nb.study import load_study
from hybridvec_nb.workbook import Run

SCRIPT = "</script><script>window.ran=1</script>"
AWKWARD = [SCRIPT, "<img src=x onerror=window.ran=1>", "<b>bold</b>", "$x$", "%{x}", "=SUM(A1)"]


@contextmanager
def opened(browser, file, **device):
    """The page with its figures drawn. It must log no error and load only from its own folder."""
    problems = []
    with browser.new_context(offline=True, **device) as context:
        page = context.new_page()
        page.on("console", lambda log: log.type == "error" and problems.append(log.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        local = (file.parent.as_uri(), "data:", "blob:")
        page.on("request", lambda sent: sent.url.startswith(local) or problems.append(sent.url))
        page.goto(file.as_uri())
        page.wait_for_selector("body[data-ready]", timeout=120_000)
        yield page
        assert page.evaluate("window.ran") is None
    assert problems == []


def check_page(page, file):
    figures = page.evaluate("""() => [...document.querySelectorAll(".plot")].map((plot) => {
        const marks = plot.querySelectorAll(".trace path, .trace text, .hm image, .contour path");
        const canvas = plot.querySelector(".gl-canvas-context");
        const blank = canvas && Object.assign(document.createElement("canvas"),
                                              {width: canvas.width, height: canvas.height});
        return marks.length > 0 || Boolean(canvas && canvas.toDataURL() !== blank.toDataURL());
    })""")
    source = file.read_text(encoding="utf-8")
    assert figures == [True] * source.count('<div class="plot"')
    assert page.locator(".unrendered").all_inner_texts() == []
    assert "$$" not in "".join(page.locator(".prose").all_inner_texts())
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    links = page.evaluate("[...document.links].map((link) => link.href.split('#')[0])")
    present = {path.as_uri() for path in file.parent.rglob("*")}
    assert {link for link in links if link.startswith("file:")} <= present
    for debris in (str(file.parent), str(Path.cwd()), "it/s]", "jupyter.widget"):
        assert debris not in source


def shown(figure):
    data = {"application/vnd.plotly.v1+json": json.loads(figure.to_json())}
    return new_output("display_data", data)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    words = AWKWARD + [f"word{number}" for number in range(3000)]  # enough for WebGL
    vectors = Vectors(words, np.random.default_rng(0).normal(size=(len(words), 3)))
    frame = pd.DataFrame({"word": words, "x": vectors.matrix[:, 0], "y": vectors.matrix[:, 1]})
    word_map = plots.word_map(frame, {"$x$": SCRIPT}, neighbours=plots.nearest(vectors, 3))
    graph = Graph.from_edges([SCRIPT] * 5, AWKWARD[1:], [5, 4, 3, 2, 1])
    scores = pd.DataFrame(
        {"vectors": ["glove", "hybrid", SCRIPT], "score": [0.5, 0.7, 0.6], "benchmark": "ws353"}
    ).assign(protocol="all", low=0.4, high=0.8, items=353, coverage=1.0)

    run = Run("07", load_study("quick", seed=4242), folder)
    run.table("words", pd.DataFrame({"word": AWKWARD, "n": [9, 1200, -3, None, 10, 0.5]}), SCRIPT)
    run.finding(f"The word {SCRIPT} is near <b>bold</b>.", headline=True)
    run.table("unavailable", pd.DataFrame({"source": ["toefl"], "remedy": ["Ask for a copy."]}))
    run.figure("map", word_map, SCRIPT)
    run.figure("graph", plots.neighbourhood(graph, SCRIPT))
    run.scores(scores)

    widget = {"application/vnd.jupyter.widget-view+json": {"model_id": "1"}, "text/plain": "9it/s]"}
    outputs = [
        new_output("stream", name="stdout", text=f"{SCRIPT}\nwrote {folder}/deep/out.txt\n"),
        new_output("stream", name="stderr", text="\r 50%|##  | 1/2 [00:01, 1.0it/s]"),
        new_output("display_data", widget),
        shown(plots.scores(scores)),
        new_output("display_data", {"text/html": "<table></table>"}, metadata={"table": "words"}),
        new_output("display_data", {"text/html": pd.DataFrame({"w": ["=1", "null"]}).to_html()}),
        new_output("error", ename="InputError", evalue=f"No {SCRIPT}", traceback=[]),
    ]
    cells = [
        new_markdown_cell("# Is it *faithful*?\n\nWith $k_1$:\n\n$$\\frac{a}{b}$$"),
        new_markdown_cell("## One\n\n## Is it 100% *two*?\n\n## Three\n\n```\n## Code\n```"),
        new_code_cell(f"out = '{folder}'", metadata={"tags": ["injected-parameters"]}),
        new_code_cell(f"print({SCRIPT!r})", outputs=outputs),
    ]
    nbformat.write(new_notebook(cells=cells), folder / "07_maps.ipynb")
    report.write(folder)
    return folder


@pytest.fixture(scope="module")
def index(browser, folder):
    with opened(browser, folder / "index.html") as page:
        yield page


def test_the_front_page_leads_with_findings_and_owns_up_to_gaps(index, folder):
    check_page(index, folder / "index.html")
    assert index.locator(".plot").count() == 3
    assert index.locator(".leaderboard td:first-child").all_inner_texts() == [
        "hybrid",
        SCRIPT,
        "glove",
    ]
    assert "Not run: 01, 02" in index.inner_text("header")
    assert "Notebook 07 stopped" in index.inner_text("header")
    assert index.inner_text("#n07 h2") == "Is it faithful?"
    assert "Ask for a copy." in index.inner_text("#unavailable")
    assert "4242" in index.inner_text("#provenance")
    assert np.__version__ in index.inner_text("#provenance")


def test_awkward_words_stay_text(index, folder):
    assert index.inner_text(".cards p span") == f"The word {SCRIPT} is near <b>bold</b>."
    assert set(index.locator("#n07 td:first-child").all_inner_texts()) == set(AWKWARD)
    drawn = index.locator("#n07 .plot").last.locator("text").all_text_contents()
    assert set(AWKWARD) <= set(drawn)
    assert "'=SUM(A1)" in (folder / "tables" / "words.csv").read_text()


def test_tables_sort_by_value_with_blanks_last(index):
    heading, cells = index.locator("#n07 th").last, index.locator("#n07 td:last-child")
    heading.click()
    assert cells.all_inner_texts() == ["1,200", "10.000", "9.000", "0.500", "-3.000", ""]
    heading.press("Enter")
    assert cells.all_inner_texts() == ["-3.000", "0.500", "9.000", "10.000", "1,200", ""]


def test_the_map_finds_a_word_and_its_neighbours(index):
    matrix = np.random.default_rng(0).normal(size=(3006, 3))
    vectors = Vectors(AWKWARD + [f"word{number}" for number in range(3000)], matrix)
    for typed, word in [("WORD2999", "word2999"), (SCRIPT, SCRIPT)]:
        index.fill(".search input", typed)
        expect(index.locator(".search button")).to_have_text(list(vectors.neighbours(word, 3).word))
        pin = index.evaluate("document.querySelector('#n07 .plot').layout.annotations.at(-1)")
        assert (pin["text"], pin["x"]) == (plots.plain(word), pytest.approx(vectors[word][0]))
    index.fill(".search input", "wor")
    expect(index.locator(".search output")).to_contain_text("Not on this map. word0")


def test_zooming_in_names_the_words_in_view(index):
    plot = index.locator("#n07 .plot").first
    view = {"xaxis.range": [1, 1.2], "yaxis.range": [0, 0.2]}
    plot.evaluate("(plot, view) => Plotly.relayout(plot, view)", view)
    x, y, _ = np.random.default_rng(0).normal(size=(3006, 3))[6:].T
    first_in_view = np.flatnonzero((x > 1) & (x < 1.2) & (y > 0) & (y < 0.2))[0]
    expect(plot.locator(".annotation-text").nth(1)).to_have_text(f"word{first_in_view}")


def test_a_search_says_ringed_only_of_points_in_view(index):
    plot, status = index.locator("#n07 .plot").first, index.locator(".search output")
    view = {"xaxis.range": [1, 1.01], "yaxis.range": [0, 0.01]}
    plot.evaluate("(plot, view) => Plotly.relayout(plot, view)", view)
    index.fill(".search input", "word7")
    expect(status).to_contain_text("ringed")
    low, high = plot.evaluate("(plot) => plot.layout.xaxis.range")
    assert high - low > 5
    plot.evaluate("(plot, view) => Plotly.relayout(plot, view)", view)
    expect(status).to_contain_text("zoom out")


def test_the_score_table_fits_the_page(browser, tmp_path):
    rows = [("pca(glove,shuffled-d2v-n)", name, 0.5, 1.0) for name in evaluation.MAIN]
    scores = pd.DataFrame(rows, columns=["vectors", "benchmark", "score", "coverage"])
    Run("06", load_study("quick"), tmp_path).scores(scores.assign(protocol="all"))
    with opened(browser, report.write(tmp_path), viewport={"width": 1280, "height": 800}) as page:
        assert page.locator("#scores .scroll").evaluate("(e) => e.scrollWidth <= e.clientWidth")


def test_a_claim_links_to_its_table(index):
    for claim in (".cards", "#n07 .finding"):
        target = index.get_attribute(f"{claim} .evidence", "href")
        assert index.inner_text(f"{target} .file") == "words.csv"


def test_the_answer_to_the_pages_question_comes_first(tmp_path):
    for number, texts in {"05": ["Gain.", "Parts."], "06": ["Paper."], "10": ["Field."]}.items():
        run = Run(number, load_study("quick"), tmp_path)
        for text in texts:
            run.finding(text, headline=True)
    page = report.write(tmp_path).read_text(encoding="utf-8")
    assert re.findall(r"<p><span>(.*?)</span>", page) == ["Parts.", "Gain.", "Field.", "Paper."]


def test_on_a_phone_a_swipe_over_a_figure_scrolls_the_page(browser, folder):
    phone = {"viewport": {"width": 390, "height": 700}, "has_touch": True}
    with opened(browser, folder / "index.html", **phone) as page:
        check_page(page, folder / "index.html")
        mean = page.locator(".leaderboard [aria-sort]").bounding_box()
        assert mean["x"] + mean["width"] < 390
        page.locator("#n07 .plot").first.evaluate("(plot) => plot.scrollIntoView()")
        before, touch = page.evaluate("scrollY"), page.context.new_cdp_session(page)
        for kind, y in [("touchStart", 400), ("touchMove", 300), ("touchMove", 200)]:
            touch.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": 200, "y": y}]}
            )
        page.wait_for_function("(before) => scrollY > before + 50", arg=before)


def test_a_notebook_page_has_equations_and_no_debris(browser, folder):
    with opened(browser, folder / "07_maps.html") as page:
        check_page(page, folder / "07_maps.html")
        assert (page.locator("math msub").count(), page.locator("math mfrac").count()) == (1, 1)
        assert page.locator("pre.output").all_inner_texts() == [f"{SCRIPT}\nwrote …/out.txt"]
        assert page.locator("pre.code").all_inner_texts() == [f"print({SCRIPT!r})"]
        kept, shown_only = [link.get_attribute("href") for link in page.locator(".file").all()]
        assert kept == "tables/words.csv" and unquote(shown_only).endswith("0,'=1\n1,null\n")
        contents = page.locator("nav a[href^='#']")
        assert contents.all_inner_texts() == ["One", "Is it 100% two?", "Three"]
        contents.nth(1).click()
        assert page.inner_text(":target") == "Is it 100% two?"
        page.uncheck("#show-code")
        expect(page.locator("pre.code")).to_be_hidden()


def test_plotly_is_stored_once_and_scores_lie_beside_the_page(folder):
    large = [path.name for path in folder.rglob("*.*") if path.stat().st_size > 1_000_000]
    assert large == ["plotly.min.js"]
    assert pd.read_csv(folder / "results.csv")["score"].tolist() == [0.5, 0.7, 0.6]


def test_a_run_with_no_scores_or_notebooks_still_gets_a_page(tmp_path):
    Run("02", load_study("quick"), tmp_path).finding("Only this.")
    assert "Only this." in report.write(tmp_path).read_text(encoding="utf-8")


def test_a_folder_without_a_whole_run_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no run"):
        report.write(tmp_path)
    (tmp_path / "07_maps.ipynb").write_text('{"cells": [')
    with pytest.raises(InputError, match="07_maps.ipynb is not a whole notebook"):
        report.write(tmp_path)
    assert not (tmp_path / "index.html").exists()


def test_every_page_of_the_real_report(browser):
    out = os.environ.get("HYBRIDVEC_OUT")
    if not out or not any(Path(out).glob("*.ipynb")):
        pytest.skip("needs a run with executed notebooks in HYBRIDVEC_OUT")
    folder = Path(out).absolute()
    pages = [folder / "index.html", *(n.with_suffix(".html") for n in folder.glob("*.ipynb"))]
    for file in pages:
        with opened(browser, file) as page:
            check_page(page, file)
        assert file.stat().st_size < 6_000_000
