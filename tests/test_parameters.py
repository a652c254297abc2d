"""A notebook's parameters, with cells sent to a real kernel as JupyterLab and nbval send them."""

import os

import pytest
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpecManager

from hybridvec_nb import store, workbook
from hybridvec_nb.errors import InputError
from hybridvec_nb.study import load_study
from hybridvec_nb.workbook import Run
from hybridvec_nb.workbook.results import Results

START = 'from hybridvec_nb import workbook\nrun = workbook.start("{}", globals())'
CELL = "# My own remark\n# Parameters: None keeps the profile's.\nprofile = None\nq = None\n"


@pytest.fixture(scope="module")
def client():
    manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    settings = ("HYBRIDVEC_OUT", "HYBRIDVEC_STUDY", "HYBRIDVEC_PROFILE", "HYBRIDVEC_THREADS")
    manager.start_kernel(env={k: v for k, v in os.environ.items() if k not in settings})
    client = manager.client()
    client.start_channels()
    client.wait_for_ready(timeout=120)
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.fixture
def cell(client, tmp_path):
    """Runs a cell in `notebooks/` of a new project, and gives the text that stays under it."""

    def execute(code, cell_id=None, history=True):
        content = {"code": code, "silent": False, "store_history": history, "stop_on_error": False}
        request = client.session.msg("execute_request", content, metadata={"cellId": cell_id})
        client.shell_channel.send(request)
        outputs, execute.drawn = {}, []
        while True:
            message = client.get_iopub_msg(timeout=120)
            content = message["content"]
            if message["parent_header"].get("msg_id") != request["header"]["msg_id"]:
                continue
            if content.get("execution_state") == "idle":
                return "\n".join(filter(None, outputs.values()))
            place = content.get("transient", {}).get("display_id", len(outputs))
            text = content.get("data", {}).get("text/plain")
            outputs[place] = text or content.get("evalue") or content.get("text")
            execute.drawn.append(outputs[place])

    (tmp_path / "notebooks").mkdir()
    where = f"os.chdir({str(tmp_path / 'notebooks')!r})"
    data = f"os.environ['HYBRIDVEC_DATA'] = {str(tmp_path / 'data')!r}"
    unhook = "from hybridvec_nb.workbook import live; live._hooks.close()"
    execute(f"import os; {where}; {data}; {unhook}; get_ipython().reset()", history=False)
    return execute


@pytest.mark.parametrize("history", [True, False])
def test_a_cell_uses_what_the_parameters_hold_now(cell, history):
    cell(CELL + "dim = 8", history=history)
    shown = cell(START.format("03"), history=history)
    assert shown.startswith('Values in force: profile = "quick"') and "dim = 8" in shown
    assert "dim = 16" in cell(CELL + "dim = 2 * 8", history=history)
    assert cell("run.settings.dim", history=history) == "16"


@pytest.mark.parametrize("history", [True, False])
def test_an_unknown_parameter_is_an_error(cell, history):
    cell("profile = None\ndimm = 8", history=history)
    assert "no parameter 'dimm'. Did you mean 'dim'?" in cell(START.format("03"), history=history)


def test_parameters_can_be_corrected_added_and_taken_out(cell):
    cell(CELL + "dimm = 8")
    cell(START.format("03"))
    cell(CELL + "dim = 8")
    assert "dim = 8" in cell(START.format("03"))
    assert cell("seed = 7; other = 1; more = 2") == ""  # the analyst's own variables
    assert "seed = 5" in cell("seed = 5")
    cell(CELL + "dim = 8\nwalk = 3")
    assert "Did you mean 'walks'" in cell("run.settings")
    cell(CELL)
    assert cell("run.settings.dim != 8, run.seed") == "(True, 5)"


def test_a_bad_value_is_blamed_on_the_cell(cell, tmp_path):
    (tmp_path / "study.toml").write_text("seed = 3")
    cell(CELL + "dim = 'many'")
    assert cell(START.format("03")).startswith("In the parameters cell, dim = 'many' can't be")


def test_later_notebooks_see_the_parameters_of_earlier_ones(cell):
    cell("vocabulary = 77\npretrained = 'word2vec'")
    cell(START.format("01") + "\nrun.publish('glove', 1)")
    cell("get_ipython().reset()", history=False)
    cell(CELL)
    assert "data.vocabulary = 77" in cell(START.format("03"))
    assert cell("run.study.data.vocabulary, run.study.data.pretrained") == "(77, 'word2vec')"


def test_threads_hold_the_kernels_pools(cell):
    pools = (
        "from threadpoolctl import threadpool_info as i; from hybridvec_nb import threads as t\n"
    )
    cell("threads = 3")
    cell(START.format("03"))
    cell("threads = 1")
    assert cell(pools + "{t.thread_count(), *(pool['num_threads'] for pool in i())}") == "{1}"


def test_a_cell_that_runs_again_replaces_what_it_made(cell, tmp_path):
    def record():
        return Results(tmp_path / "reports" / "quick").records()["03"]

    cell(START.format("03") + "\nimport pandas as pd")
    scores = "run.scores(pd.DataFrame([{{'vectors': 'v{0}', 'benchmark': 'b', 'score': {0}}}]))"
    making = "run.finding('Found {0}.'); run.table('t{0}', pd.DataFrame({{'n': [1]}})); " + scores
    cell(making.format(1), "first")
    cell("run.finding('Later.')", "second")
    cell(making.format(2), "first")
    assert [finding["text"] for finding in record()["findings"]] == ["Found 2.", "Later."]
    assert ([row["score"] for row in record()["scores"]], list(record()["tables"])) == ([2], ["t2"])

    cell(START.format("03"))
    cell("typo", "first")
    cell("run.finish()")
    assert len(record()["findings"]) == 2


def test_notes_show_and_progress_leaves_nothing(cell):
    cell(START.format("03"))
    cell(
        "import time\nfrom hybridvec_nb import notes\ndef slow(): notes.say('Hi'); time.sleep(1.6)"
    )
    assert cell("run.cached(slow)") == "Hi"
    assert any(text.startswith("slow: 00:0") for text in filter(None, cell.drawn))
    assert cell("run.cached(slow)") == "Hi"
    assert "variable `run`" in cell("run.cached(lambda: run.seed)")


def test_papermills_values_join_those_of_the_cell(tmp_path):
    values = {"profile": None, "q": 0.25, "dim": 9, "out": str(tmp_path)}
    history = [CELL + "dim = None", "# Parameters\nprofile = None\ndim = 9\nout = ''\n"]
    settings = workbook.start("03", values | {"In": history}).settings
    assert (settings.q, settings.dim) == (0.25, 9)


def test_a_relative_path_is_found_in_the_project_or_beside_the_notebook(tmp_path, monkeypatch):
    (tmp_path / "notebooks").mkdir()
    monkeypatch.chdir(tmp_path / "notebooks")
    monkeypatch.delenv("HYBRIDVEC_OUT", raising=False)
    for place in ("a.txt", "notebooks/b.txt", "both.txt", "notebooks/both.txt"):
        (tmp_path / place).touch()
    corpus = workbook.start("10", {"corpus": ["a*.txt", "b.txt"]}).settings.corpus
    assert list(corpus) == [str(tmp_path / "a*.txt"), str(tmp_path / "notebooks" / "b.txt")]
    with pytest.raises(InputError, match="'both.txt' could mean"):
        workbook.start("10", {"corpus": "both.txt"})


def test_a_kernel_keeps_what_another_run_published_meanwhile(cell, tmp_path):
    cell(START.format("03") + "\nrun.publish('wn2v', 1)")
    Run("03", load_study("quick"), tmp_path / "reports" / "quick").publish("wn2v", 2)
    cell("run.finding('Later.')")
    assert Results(tmp_path / "reports" / "quick").entry("wn2v")["sha256"] == store.digest(2)


def test_a_timed_parameters_cell_still_counts(cell):
    cell("%%time\n" + CELL + "dim = 8")
    assert "dim = 8" in cell(START.format("03"))
