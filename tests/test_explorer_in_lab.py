"""The explorer in a real JupyterLab, on a slow and busy page."""

import json
import os
import secrets
import subprocess
import sys
import time

import nbformat
import pytest
from playwright.sync_api import expect

CELL = """
import numpy as np, pandas as pd
from hybridvec_nb import Graph, Vectors
from hybridvec_nb.plots.explorer import Explorer

words = ["bullshit", *(f"w{n}" for n in range(1, 100))]
vectors = Vectors(words, np.random.default_rng(0).normal(size=(100, 4)))
frame = pd.DataFrame({"word": words, "x": np.arange(100) % 10, "y": np.arange(100) // 10})
Explorer(vectors, frame, thesaurus=Graph.from_edges(["w1", "w1", "w2"], ["w2", "w3", "w4"]))
"""
# As another notebook's large figure does, this holds the page up just as a widget loads its code.
BUSY = """
const create = URL.createObjectURL;
URL.createObjectURL = (blob) => {
  if (blob.type === "text/javascript") for (const end = Date.now() + 2100; Date.now() < end; );
  return create(blob);
};
"""
WAIT = 60_000


@pytest.fixture
def notebook_address(tmp_path):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELL)])
    notebook.metadata["kernelspec"] = {"name": "python3", "display_name": "Python"}
    nbformat.write(notebook, tmp_path / "a.ipynb")
    homes = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"),
        f"--IdentityProvider.token={secrets.token_hex()}",
        # Each of these would ask a host outside.
        *("--LabApp.news_url=None", "--LabApp.extension_manager=readonly"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--ServerApp.jpserver_extensions=jupyter_lsp=False",
    ]
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | homes) as server:
        try:
            while not list(tmp_path.glob("RUNTIME/jpserver-*.html")):
                assert server.poll() is None
                time.sleep(0.1)
            started = json.loads(next(tmp_path.glob("RUNTIME/jpserver-*.json")).read_text())
            yield f"{started['url']}lab/tree/a.ipynb?token={started['token']}"
        finally:
            server.terminate()


def test_the_explorer_draws_and_answers_clicks_and_does_so_after_a_reload(
    browser, notebook_address
):
    page = browser.new_page(viewport={"width": 1500, "height": 1500})
    page.set_default_timeout(WAIT)
    page.add_init_script(BUSY)
    labels, nodes = page.locator(".map .annotation-text"), page.locator(".graph .textpoint text")

    def command(name):
        page.evaluate("async (name) => { await jupyterapp.commands.execute(name) }", name)

    def shows(word, neighbours):
        expect(labels.last).to_have_text(word, timeout=WAIT)
        expect(page.locator(".map .point")).to_have_count(100, timeout=WAIT)
        expect(nodes).to_have_text(neighbours, timeout=WAIT)

    page.goto(notebook_address)
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'"
    )
    command("notebook:run-all-cells")
    shows("w1", ["w2", "w3"])
    nodes.first.click()
    shows("w2", ["w1", "w4"])
    expect(page.locator(".script-wanted input")).to_have_value("")
    command("docmanager:save")

    page.reload()
    page.wait_for_selector(".jp-Notebook", state="attached")
    throttle = page.context.new_cdp_session(page)
    throttle.send("Emulation.setCPUThrottlingRate", {"rate": 4})
    shows("w2", ["w1", "w4"])
    throttle.send("Emulation.setCPUThrottlingRate", {"rate": 1})

    view = {"xaxis.range": [-0.5, 1.5], "yaxis.range": [-0.5, 0.5]}
    page.evaluate("(view) => { Plotly.relayout(document.querySelector('.map'), view) }", view)
    expect(labels.filter(has_text="w").filter(has_not_text="w2")).to_have_text(["w1"], timeout=WAIT)
    assert "bullshit" not in labels.all_text_contents()
    labels.get_by_text("w1", exact=True).click(force=True)
    shows("w1", ["w2", "w3"])
    cell = page.locator(".hybridvec-explorer td").first
    word = cell.inner_text()
    cell.click()
    expect(labels.last).to_have_text(word, timeout=WAIT)
    page.close()
