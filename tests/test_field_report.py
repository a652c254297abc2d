"""The report on a field."""

import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from planted import GLOSSARY, build, pretrained, texts

import hybridvec_nb as hv
from hybridvec_nb.errors import InputError
from hybridvec_nb.model import evidence
from hybridvec_nb.model.page import verdict

MARKUP = "</script><img src=x>{{1}}&amp;"


def glossary(size):
    names = [f"oil{i % 24} farm{i // 24}" for i in range(size)]
    return pd.DataFrame({"term": names, "definition": [f"bank{i % 24} x{i}" for i in range(size)]})


def text_of(model, file):
    model.report(file)
    return " ".join(re.sub(r"<[^>]+>", " ", file.read_text()).split())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A model saved from files that were named by their full paths, and its report."""
    folder = tmp_path_factory.mktemp("field")
    (folder / "my notes" / "2024").mkdir(parents=True)
    (folder / "my notes" / "2024" / "a.txt").write_text("\n\n".join(texts()))
    more = pd.DataFrame({"term": [MARKUP, "/etc/hosts", ""], "definition": "oil1 oil2"})
    pd.concat([GLOSSARY, more, glossary(40)]).to_csv(folder / "glossary.csv", index=False)
    (folder / "rated.csv").write_text(
        "".join(f"crude,{w}{i},{r}\n" for w, r in (("oil", 9), ("manner", 1)) for i in range(20))
    )
    more = {"watch": ["crude", MARKUP], "test_sets": {"pairs": str(folder / "rated.csv")}}
    build(folder / "my notes", folder / "glossary.csv", **more).save(folder / "mine.hv")
    hv.load(folder / "mine.hv").report(folder / "mine.html")
    return folder


@pytest.mark.parametrize(
    ("general", "encoder", "word", "reason"),
    [
        (3, 3, "Yes.", "It beat the general vectors and the plain encoder."),
        (3, 1, "In part.", "It beat the general vectors. It did worse than the plain encoder."),
        (3, 2, "In part.", "It could not be told from the plain encoder."),
        (2, 2, "Not measurably.", "not be told from the general vectors or the plain encoder."),
        (1, 2, "No.", "It did worse than the general vectors."),
    ],
)
def test_the_answer_follows_the_ranks_as_the_summary_does(general, encoder, word, reason):
    ranks = {evidence.OURS: 2, "general vectors": general, "plain encoder": encoder}
    table = pd.DataFrame({"term": range(20), **ranks, "among": 50})
    contests = verdict.on_own_material({"held-out": table})
    answer = verdict.answer(contests)
    assert answer[0] == word and reason in answer[1]
    said = {"better": "beats", "worse": "is worse than", verdict.LEVEL: "can't be told from"}
    assert all(
        f"{said[c.result]} the {c.rival}" in evidence.describe_held_out(table) for c in contests
    )


def test_a_loss_is_not_hidden_by_a_win_and_general_english_does_not_count():
    rows = [("own pairs: a", 0.1, 0.2), ("own pairs: b", -0.2, -0.1), ("rw", 0.1, 0.2)]
    rows += [("own pairs: c", np.nan, np.nan)]
    table = pd.DataFrame(rows, columns=["benchmark", "low", "high"])
    table = table.assign(items=9, before=0.5, after=0.5)
    assert verdict.answer(verdict.on_own_material({"benchmarks": table})) == (
        "In part.",
        "Against the general vectors, of 2 tests: better in 1, worse in 1. "
        "It was not tested against the plain encoder.",
    )
    word, reason = verdict.answer(verdict.on_own_material({"benchmarks": table[2:]}))
    assert word == "Not tested." and "could not be scored" in reason


def test_the_advice_on_getting_a_test_is_true(tmp_path):
    few, enough = (build(dictionary=glossary(verdict.FEWEST_DEFINED - less)) for less in (1, 0))
    text = text_of(few, tmp_path / "few.html")
    assert "Not tested." in text and "at least 40 terms (this build had 39 terms defined)" in text
    text = text_of(enough, tmp_path / "enough.html")
    assert "Not tested." not in text and "The definitions of 10 glossary terms" in text


def test_it_tells_what_was_read_once_and_names_no_folder(folder):
    page, model = (folder / "mine.html").read_text(), hv.load(folder / "mine.hv")
    assert "Read my notes: " in page and re.search("Read glossary.csv: .*<mark>Left out:", page)
    assert folder.name not in page and "/etc/hosts" in page
    assert "have vectors of" in page
    for name, describe in evidence.DESCRIBERS.items():
        assert describe(model.evidence[name])[:30] not in page


def test_report_keeps_plotly_defaults_and_imports_no_manifold_library(folder, tmp_path):
    program = f"""
import sys, plotly.io as pio, hybridvec_nb as hv
pio.templates.default = "ggplot2"
template_names = list(pio.templates)
hv.load({str(folder / "mine.hv")!r}).report({str(tmp_path / "page.html")!r})
assert (pio.templates.default, list(pio.templates)) == ("ggplot2", template_names)
assert not {{"sklearn", "umap"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], check=True)
    assert "map-data" in (tmp_path / "page.html").read_text()


def test_only_our_own_page_is_replaced(folder, tmp_path):
    model = hv.load(folder / "mine.hv")
    with pytest.raises(InputError, match=r"extension \.html"):
        model.report(folder / "mine.hv", overwrite=True)
    (file := tmp_path / "theirs.html").write_text("theirs")
    with pytest.raises(InputError, match="in the way"):
        model.report(file)
    assert file.read_text() == "theirs"
    with pytest.raises(InputError, match="no field"):
        replace(model, field=None).report(tmp_path / "general.html")


def test_a_field_too_small_for_a_map_still_gets_a_page(tmp_path):
    text = text_of(build(terms=["oil1 oil2"]), tmp_path / "small.html")
    assert "Not tested." in text and "A map of" not in text


def test_build_writes_it_and_never_reads_it(hybridvec, tmp_path):
    (tmp_path / "notes.txt").write_text("\n\n".join(texts()))
    pretrained().save(tmp_path / "start.hv")
    (tmp_path / ".study.toml").write_text('[domain]\nlanguage = "xx"\nencoder = ""')
    command = "build --vectors start.hv --study .study.toml --threads 1 -o mine.hv --corpus"
    (page := tmp_path / "mine.html").write_text("<p>oil1 oil2 theirs</p>")
    assert "--force" in hybridvec(f"{command} notes.txt")
    assert "also an input" in hybridvec(f"{command} . --force")
    assert "theirs" in page.read_text() and not (tmp_path / "mine.hv").exists()

    page.unlink()
    read = []
    for corpus in (".", ".", "*"):
        said = hybridvec(f"{command} {corpus}").splitlines()
        assert len(said) == len(set(said)) and "To get a test" in said[-1]
        read.append(hv.load("mine.hv").vectors.provenance["inputs"]["corpus"])
    assert len(set(read)) == 1 and "files that HybridVec wrote" in page.read_text()


@pytest.mark.parametrize("width", [1280, 390])
def test_in_a_browser(folder, browser, width):
    page, trouble = browser.new_page(viewport={"width": width, "height": 800}), []
    page.on("pageerror", trouble.append)
    page.on("request", lambda sent: sent.url.endswith("mine.html") or trouble.append(sent.url))
    page.goto((folder / "mine.html").as_uri())
    card = page.locator(".cards li")
    assert "general vectors" in card.inner_text()
    assert card.bounding_box()["y"] + card.bounding_box()["height"] < 800
    model = hv.load(folder / "mine.hv")
    scores = model.evidence["benchmarks"].iloc[0]
    shown = page.locator("#tests tr", has_text="rated.csv").locator("td").all_inner_texts()
    assert shown[:4] == ["40", "general vectors", f"{scores.after:.3f}", f"{scores.before:.3f}"]
    crude = page.locator("#terms tbody tr").first
    assert crude.locator(".before").inner_text().startswith("manner")
    assert "oil" in crude.locator("td").last.inner_text()
    assert page.locator("#terms tbody th").nth(1).inner_text() == MARKUP

    page.fill("#map input", "FARM3")
    assert page.text_content("text.found") == "farm3"
    nearest = model.vectors.subset(model.own_words).neighbours("farm3", 3)["word"].tolist()
    assert page.locator("output button").all_inner_texts()[:3] == nearest
    label = page.locator("text:not(.found)").last
    word = label.text_content()
    label.click()
    assert page.input_value("#map input") == word
    page.click("[data-zoom='0']")
    whole = page.locator("circle").count()
    page.click("[data-zoom='2']")
    assert page.locator("circle").count() < whole
    page.fill("#map input", "<img")
    page.click("output button")
    assert page.text_content("text.found") == MARKUP
    page.fill("#map input", "zzz")
    assert "Not among" in page.inner_text("output")

    page.evaluate("document.querySelectorAll('details').forEach((part) => (part.open = true))")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert not page.locator("img").count() and not trouble
    page.close()
