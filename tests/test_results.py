"""A run's results: passing between notebooks, going stale, and lying among other files."""

import json
import sys

import nbformat
import pandas as pd
import pytest

from hybridvec_nb import Vectors, cli, report, store
from hybridvec_nb.errors import InputError
from hybridvec_nb.outputs import MANIFEST
from hybridvec_nb.study import load_study
from hybridvec_nb.workbook import Run, runner
from hybridvec_nb.workbook.results import Results

STUDY = load_study("quick")


def vectors(value):
    return Vectors(["a"], [[value]])


def network(folder, value=1):
    run = Run("03", STUDY, folder)
    run.publish("d2v-n", vectors(value))
    run.finish()


def fusion(folder):
    run = Run("05", STUDY, folder)
    run.publish("early", vectors(5))
    run.finding("Before the read.")
    run.publish("hybrid", run.read("d2v-n"))
    run.finding("After the read.")
    run.finish()


def evaluation(folder):
    run = Run("06", STUDY, folder)
    score = {"vectors": "hybrid", "benchmark": "b", "protocol": "all"}
    frame = pd.DataFrame([score | {"score": run.read("hybrid")["a"][0]}])
    run.publish("pca(hybrid)", vectors(0))
    run.scores(frame)
    run.table("scored", frame)
    run.finish()


@pytest.fixture
def out(tmp_path):
    for notebook in (network, fusion, evaluation):
        notebook(tmp_path / "out")
    return tmp_path / "out"


@pytest.fixture
def hybridvec(tmp_path, monkeypatch):
    """Runs a command, with notebooks that do nothing. Gives the message that it fails with."""
    (tmp_path / "notebooks").mkdir()
    cells = [nbformat.v4.new_code_cell("run.table('sources', frame)")]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "notebooks/07_maps.ipynb")
    monkeypatch.chdir(tmp_path)

    async def execute(*args):
        call.started.append(args)

    monkeypatch.setattr(runner, "execute", execute)

    def call(command):
        monkeypatch.setattr(sys, "argv", ["hybridvec", *command.split()])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code or ""

    call.started = []
    return call


@pytest.mark.parametrize(
    ("name", "maker"),
    [("d2v-n", "03"), ("hybrid-ingredients", "05"), ("hybrid-domain", "10"), ("pca(a,b)", "06")],
)
def test_a_missing_result_names_its_notebook(tmp_path, name, maker):
    with pytest.raises(InputError, match=f"Run notebook {maker}_"):
        Run("07", STUDY, tmp_path).read(name)


def test_results_stay_until_a_run_finishes_without_them(out):
    again = Run("03", STUDY, out)
    assert Run("05", STUDY, out).read("d2v-n").provenance["seed"] == 0
    again.publish("wn2v", vectors(2))
    assert again.has("d2v-n") and list(again.vectors()) == ["wn2v"]
    again.finish()
    assert not again.has("d2v-n") and Results(out).to_rerun() == ["05", "06"]


def test_an_unchanged_run_makes_nothing_stale(out):
    network(out)
    fusion(out)
    assert Results(out).to_rerun() == []
    assert len(Results(out).records()["05"]["findings"]) == 2


def test_what_followed_a_changed_input_is_stale(out, hybridvec):
    network(out, 2)
    reader = Run("07", STUDY, out)
    assert reader.read("early")["a"] == [5]
    with pytest.raises(InputError, match="earlier d2v-n. Re-run 05_fusion \\("):
        reader.read("hybrid")
    with pytest.raises(InputError, match="Re-run 05_fusion, then 06_evaluation"):
        reader.vectors()
    assert "--only 05,06" in hybridvec("export pca(hybrid) -o v.txt --out out")

    page = report.write(out).read_text(encoding="utf-8")
    assert "Before the read." in page and "After the read." not in page
    assert "Re-run 05_fusion, then 06_evaluation" in page
    assert pd.read_csv(out / "results.csv").empty and not (out / "tables/scored.csv").exists()

    network(out, 1)
    assert "After the read." in report.write(out).read_text(encoding="utf-8")
    assert pd.read_csv(out / "tables/scored.csv")["score"].tolist() == [1]


def test_a_stale_notebooks_page_shows_no_outputs(out):
    printed = nbformat.v4.new_output("stream", text="Scored 0.9")
    cells = [nbformat.v4.new_code_cell("evaluate()", outputs=[printed])]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), out / "06_evaluation.ipynb")
    for value, shown in ((1, True), (2, False)):
        network(out, value)
        report.write(out)
        assert ("Scored 0.9" in (out / "06_evaluation.html").read_text(encoding="utf-8")) == shown


def first_release_run(folder):
    for number, notebook, name, inputs in [
        ("03", "03_network_embedding", "d2v-n", {"wordnet": "00"}),
        ("05", "05_fusion", "hybrid", {"d2v-n": store.digest(vectors(1)), "rw": "00"}),
    ]:
        store.save(vectors(1), folder / "results" / number / f"{name}.hv")
        record = {
            **{"version": 1, "notebook": notebook, "profile": "quick", "threads": 2, "seconds": 1},
            "provenance": {"settings": {}, "seed": 0, "inputs": inputs, "versions": {}},
            "published": {name: {"scored": True, "sha256": store.digest(vectors(1))}},
            "tables": {name: {"caption": "", "report": True, "columns": ["n"], "rows": [[1]]}},
            **{"findings": [{"text": "Old.", "headline": False}], "figures": {}, "scores": []},
        }
        (folder / "results" / number / "record.json").write_text(json.dumps(record))
    report.write(folder)
    (folder / MANIFEST).unlink()


def test_a_run_of_the_first_release_is_ours_and_goes_stale(tmp_path, hybridvec):
    first_release_run(tmp_path / "old")
    assert hybridvec("export hybrid -o v.txt --out old") == ""
    assert hybridvec("run --only 7 --out old") == ""
    network(tmp_path / "old", 2)
    assert "hybrid is stale" in hybridvec("export hybrid -o v.txt --out old")


@pytest.mark.parametrize(
    "name",
    [
        *("index.html", "results.csv", "assets/report.css", "tables/sources.csv"),
        *("07_maps.ipynb", "07_maps.html", "results/07/record.json"),
    ],
)
def test_a_strangers_file_is_refused_before_the_work(tmp_path, hybridvec, name):
    file = tmp_path / "site" / name
    file.parent.mkdir(parents=True)
    file.write_text("mine")
    assert f"{file.name} is in the way" in hybridvec("run --only 7 --out site")
    assert (file.read_text(), hybridvec.started) == ("mine", [])
    assert hybridvec("run --only 7 --out site --force") == ""


def test_a_strangers_other_files_are_left_alone(tmp_path, hybridvec):
    names = ("results/07/notes.txt", "results/x/record.json", "tables/a.csv", "05_fusion.html")
    files = [tmp_path / "site" / name for name in names]
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("mine")
    assert hybridvec("run --only 7 --out site --force") == ""
    run = Run("07", STUDY, tmp_path / "site")
    with pytest.raises(InputError, match="a.csv is in the way"):
        run.table("a", pd.DataFrame({"n": [1]}))
    run.finish()
    assert {file.read_text() for file in files} == {"mine"}


def test_the_notebooks_folder_is_refused_even_by_force(tmp_path, hybridvec):
    assert "holds the notebooks themselves" in hybridvec("run --only 7 --out notebooks --force")
    assert [file.name for file in (tmp_path / "notebooks").iterdir()] == ["07_maps.ipynb"]


def test_export_replaces_a_users_file_only_by_force_and_a_runs_never(out, tmp_path, hybridvec):
    (tmp_path / "v.txt").write_text("mine")
    assert "v.txt is in the way" in hybridvec("export hybrid -o v.txt --out out")
    assert hybridvec("export hybrid -o v.txt --out out --force") == ""
    assert (tmp_path / "v.txt").read_text() == "1 1\na 1\n"
    for own in ("results/03/d2v-n.hv", "tables/scored.csv"):
        assert "a run's own files" in hybridvec(f"export hybrid -o out/{own} --out out --force")


def test_a_series_is_a_table_and_other_frames_are_not_scores(tmp_path):
    run = Run("07", STUDY, tmp_path)
    run.table("series", pd.Series({"sea": 1}, name="n").rename_axis("n"))
    assert (tmp_path / "tables/series.csv").read_text("utf-8-sig") == "n,n\nsea,1\n"
    with pytest.raises(InputError, match="lack benchmark, vectors"):
        run.scores(pd.DataFrame({"score": [1]}))


def test_a_finding_cites_the_last_table_shown_unless_it_names_one(tmp_path):
    run, frame = Run("07", STUDY, tmp_path), pd.DataFrame({"n": [1]})
    run.finding("None yet.")
    for name, show in (("a", True), ("b", True), ("c", False)):
        run.table(name, frame, show=show)
    run.finding("The last.")
    run.finding("Named.", table="a")
    assert [found["table"] for found in run.results.records()["07"]["findings"]] == ["", "b", "a"]
