import asyncio
import json
import signal
import subprocess
import sys
import time

import nbformat
import papermill
import pytest

from hybridvec_nb.workbook import runner
from hybridvec_nb.workbook.results import NOTEBOOKS, Results

START = 'from hybridvec_nb import workbook\nrun = workbook.start("01", globals())'


def write_notebook(folder, *cells, number="01"):
    parameters = nbformat.v4.new_code_cell(
        "# Parameters: none.\n" + ("vocabulary = None" if number == "01" else "seed = None")
    )
    parameters.metadata["tags"] = ["parameters"]
    notebook = nbformat.v4.new_notebook(cells=[parameters, *map(nbformat.v4.new_code_cell, cells)])
    notebook.metadata["kernelspec"] = {"name": "python3", "language": "python", "display_name": ""}
    (folder / "notebooks").mkdir(exist_ok=True)
    nbformat.write(notebook, path := folder / "notebooks" / f"{NOTEBOOKS[number][0]}.ipynb")
    return path


def hybridvec_run(folder, out="out", options=("--only", "1")):
    program = "from hybridvec_nb.cli import main; main()"
    command = [sys.executable, "-c", program, "run", *options, "--out", out]
    return subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True)


def test_a_failing_notebook_gives_a_short_message(tmp_path):
    write_notebook(tmp_path, "x = 1", "ratio = x / 0")
    process = hybridvec_run(tmp_path)
    message = process.communicate()[1]
    assert process.returncode == 1
    assert "01_data_and_baselines.ipynb failed in cell 3 (`ratio = x / 0`)" in message
    assert "ZeroDivisionError: division by zero" in message
    assert "Traceback" not in message and len(message.splitlines()) < 8


def test_notebooks_that_need_nothing_of_each_other_run_at_once(tmp_path):
    for number, other in (("07", "08"), ("08", "07")):
        meet = (
            f"open('{number}', 'w')\nfor _ in range(900):\n    if os.path.exists('{other}'): break"
        )
        write_notebook(
            tmp_path,
            "import os, time, pandas as pd\n" + START.replace("01", number),
            f"{meet}\n    time.sleep(0.1)",
            f"run.table('t{number}', pd.DataFrame({{'met': [os.path.exists('{other}')]}}))",
            number=number,
        )
    process = hybridvec_run(tmp_path, options=["--only", "7,8", "--jobs", "2"])
    assert "Error" not in process.communicate()[1] and process.returncode == 0
    tables = [file.read_text("utf-8-sig").split() for file in tmp_path.glob("out/tables/*.csv")]
    assert tables == [["met", "True"]] * 2


def test_a_dead_kernel_is_reported(tmp_path):
    dying = "import os, time; os.write(2, b'no libm'); time.sleep(0.3); os._exit(1)"
    source = write_notebook(tmp_path, dying)
    with pytest.raises(runner.NotebookFailed, match="(?s)cell 2.*kernel died.*no libm"):
        asyncio.run(runner.execute(runner.read_notebook(source), source))


def test_a_kernel_that_cannot_start_shows_its_own_error(tmp_path, monkeypatch):
    (tmp_path / "ipykernel_launcher.py").write_text("raise ImportError('zmq is broken')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    source = write_notebook(tmp_path)
    with pytest.raises(runner.NotebookFailed, match="(?s)did not start.*zmq is broken"):
        asyncio.run(runner.execute(runner.read_notebook(source), source))


def test_a_killed_run_resumes(tmp_path, empty_data_folder):
    import psutil

    write_notebook(
        tmp_path,
        START,
        "import time, pathlib, numpy as np\nfrom hybridvec_nb.core.linalg import unit_rows",
        "from hybridvec_nb import Vectors",
        "rows = run.cached(unit_rows, np.array([[3.0, 4.0]]))",
        "if not (mark := pathlib.Path('reached')).exists():\n    mark.touch()\n    time.sleep(99)",
        "run.publish('glove', Vectors(['a'], rows))",
    )
    first = hybridvec_run(tmp_path)
    while first.poll() is None and not (tmp_path / "notebooks" / "reached").exists():
        time.sleep(0.1)
    for process in [*psutil.Process(first.pid).children(recursive=True), first]:
        process.kill()
    first.communicate()
    (entry,) = empty_data_folder.rglob("*.hv")
    written = entry.stat().st_mtime_ns
    second = hybridvec_run(tmp_path)
    assert "Error" not in second.communicate()[1] and second.returncode == 0
    assert Results(tmp_path / "out").read("glove")["a"] == pytest.approx([0.6, 0.8])
    assert entry.stat().st_mtime_ns == written
    assert (tmp_path / "out" / "index.html").exists()


def test_papermill_fails_on_a_misspelt_parameter(tmp_path, monkeypatch):
    monkeypatch.setenv("HYBRIDVEC_OUT", str(tmp_path / "out"))
    with pytest.raises(papermill.PapermillExecutionError, match="Did you mean 'vocabulary'"):
        papermill.execute_notebook(
            write_notebook(tmp_path, START), tmp_path / "x.ipynb", {"vocabulry": 5}
        )


def test_a_run_uses_this_python_and_keeps_its_last_good_results(tmp_path, monkeypatch):
    spec = tmp_path / "jupyter" / "kernels" / "python3"
    spec.mkdir(parents=True)
    other = {"argv": ["false"], "display_name": "Another", "language": "python"}
    (spec / "kernel.json").write_text(json.dumps(other))
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(spec.parents[1]))
    monkeypatch.setenv("JUPYTER_PREFER_ENV_PATH", "0")
    (tmp_path / "notebooks" / "experiments").mkdir(parents=True)
    (tmp_path / "notebooks" / "experiments" / "__init__.py").write_text("ANSWER = 42")
    out = tmp_path / "a{b}"

    def published_after(*cells):
        write_notebook(tmp_path, START, "import sys\nfrom experiments import ANSWER", *cells)
        hybridvec_run(tmp_path, out.name).communicate()
        return {name: Results(out).read(name) for name in Results(out).published()}

    first = {"a": 42, "b": sys.prefix}
    assert published_after("run.publish('a', ANSWER)", "run.publish('b', sys.prefix)") == first
    assert published_after("run.publish('a', 1)", "typo") == first | {"a": 1}
    assert "NameError" in (out / "index.html").read_text(encoding="utf-8")
    assert published_after("run.publish('a', 2)") == {"a": 2}
    assert not Results(out).file("01", "b").exists()
    assert "Values in force" in (out / "01_data_and_baselines.html").read_text(encoding="utf-8")


def test_ctrl_c_leaves_the_notebook_and_no_kernel(tmp_path):
    import psutil

    source = write_notebook(tmp_path, "import time; open('reached', 'w'); time.sleep(99)")
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job passes on "ignore"
    before, process = source.read_bytes(), hybridvec_run(tmp_path)
    while process.poll() is None and not (tmp_path / "notebooks" / "reached").exists():
        time.sleep(0.1)
    kernels = psutil.Process(process.pid).children()
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode and source.read_bytes() == before
    assert kernels and not psutil.wait_procs(kernels, timeout=10)[1]
