"""The manual's examples run, its commands and settings exist, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin
from typer.main import get_command

from hybridvec_nb import cli
from hybridvec_nb.errors import Unavailable
from hybridvec_nb.study import load_study

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), ROOT / "data/README.md"]
SHELLS = ("sh", "bash", "shell")
MARKDOWN = MarkdownIt().enable("table").use(anchors_plugin, max_level=6)


def tokens(page):
    return MARKDOWN.parse(page.read_text(encoding="utf-8"))


def blocks(page, *languages):
    """Each one after as many blank lines as keep the page's line numbers in an error."""
    fences = (t for t in tokens(page) if t.type == "fence" and t.info.strip() in languages)
    return ["\n" * (fence.map[0] + 1) + fence.content for fence in fences]


def each_page(*languages):
    pages = [page for page in PAGES if not languages or blocks(page, *languages)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def command_errors(script):
    """Parses each `hybridvec` command, and runs none."""
    group, errors = get_command(cli.app), []
    for line in re.findall(
        r"(?m)(?:^|&&|;) *(?:\w+=\S* +)*(?:\S*/)?hybridvec +([^&|;>\n]*)", script
    ):
        name, *arguments = shlex.split(line, comments=True)
        if "--help" in (name, *arguments):
            continue
        try:
            group.commands[name].make_context(name, arguments)
        except Exception as error:  # typer's usage errors have no public class
            errors.append(f"hybridvec {line.strip()}: {error!r}")
    return errors


def broken_links(page):
    inline = [child for token in tokens(page) for child in token.children or ()]
    links = filter(None, (child.attrs.get("href") or child.attrs.get("src") for child in inline))
    return [link for link in links if not urlsplit(link).scheme and not resolves(page, link)]


def resolves(page, link):
    path, _, anchor = unquote(link).partition("#")
    target = page.parent / path if path else page
    if anchor and target.suffix == ".md" and target.exists():
        return anchor in (token.attrs.get("id") for token in tokens(target))
    return target.exists()


@each_page("python")
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "data/examples", tmp_path / "scratch"))
    monkeypatch.setenv("HYBRIDVEC_PROFILE", "quick")
    for name in ("HYBRIDVEC_STUDY", "HYBRIDVEC_OUT"):
        monkeypatch.delenv(name, raising=False)
    namespace = {"__name__": "__main__"}
    try:
        for block in blocks(page, "python"):
            exec(compile(block, page, "exec"), namespace)
    except Unavailable as error:
        pytest.skip(str(error))


@each_page(*SHELLS)
def test_commands_parse(page):
    assert command_errors("".join(blocks(page, *SHELLS)).replace("\\\n", " ")) == []


@each_page("toml")
def test_study_files_load_with_no_retired_setting(page, tmp_path, heard):
    for block in blocks(page, "toml"):
        (tmp_path / "study.toml").write_text(block, encoding="utf-8")
        load_study(None, tmp_path / "study.toml")
    assert heard == []


@each_page()
def test_links_resolve(page):
    assert broken_links(page) == []


def test_the_code_names_only_pages_that_exist():
    files = [*ROOT.glob("hybridvec_nb/**/*.py"), *ROOT.glob("notebooks/*.ipynb")]
    named = {name for f in files for name in re.findall(r"docs/[\w-]+\.md", f.read_text("utf-8"))}
    assert named and [name for name in named if not (ROOT / name).exists()] == []


@pytest.mark.parametrize(
    "script",
    [
        "hybridvec bild -o a.hv",
        "cd a && .venv/bin/hybridvec build -o a.hv --corpse notes",
        "HYBRIDVEC_THREADS=1 hybridvec embed edges.tsv  # -o is missing",
        "hybridvec embed edges.tsv -o a.txt --dim many",
    ],
)
def test_a_wrong_command_is_caught(script):
    assert len(command_errors(script)) == 1


def test_a_wrong_link_is_caught(tmp_path):
    page = tmp_path / "a.md"
    page.write_text("# `.hv` files\n[1](#hv-files) [2](a.md#hv) ![3](b.png) [4](https://a.test/)")
    assert broken_links(page) == ["a.md#hv", "b.png"]
