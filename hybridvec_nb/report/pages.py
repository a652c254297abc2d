"""Writing the pages."""

import json
import os
import re
import sys
import tempfile
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from hybridvec_nb.errors import InputError
from hybridvec_nb.files import PathLike, as_csv
from hybridvec_nb.outputs import OwnedFolder
from hybridvec_nb.plots import templating
from hybridvec_nb.report import notebooks, overview
from hybridvec_nb.workbook.folder import owned
from hybridvec_nb.workbook.page import cell_text, rows_text
from hybridvec_nb.workbook.results import NOTEBOOKS, Record, Results, rerun_advice, summary


def _assets() -> dict[str, Any]:
    own = (files("hybridvec_nb.report") / "assets").iterdir()
    plotly = files("plotly") / "package_data" / "plotly.min.js"
    shared = (files("hybridvec_nb.plots") / name for name in ("maps.js", "report.css"))
    return {f"assets/{asset.name}": asset for asset in (plotly, *shared, *own)}


def file_names(folder: Path, executed: Iterable[str] = ()) -> list[str]:
    """What `write` will write, once the notebooks of these numbers are `executed` too."""
    pages = [
        f"{name}.html"
        for number, (name, _, _) in NOTEBOOKS.items()
        if number in executed or (folder / f"{name}.ipynb").is_file()
    ]
    return ["index.html", "results.csv", *_assets(), *pages]


def _chapter(number: str, results: Results) -> dict[str, Any]:
    name, record = NOTEBOOKS[number][0], results.records().get(number)
    file = results.folder / f"{name}.ipynb"
    notebook = notebooks.Notebook(file) if file.is_file() else None
    shows = notebook and notebook.results
    return {
        "number": number,
        "name": name,
        "topic": name[3:].replace("_", " ").capitalize(),
        "notebook": notebook,
        "record": results.current().get(number),
        "stale": number in results.to_rerun(),
        "superseded": bool(record and shows and shows != summary(record)),
    }


def _update_tables(output: OwnedFolder, records: dict[str, Record], results: Results) -> None:
    """Withdraw the files of stale tables, and bring back those that are current again."""
    tables = {
        name: table for record in records.values() for name, table in record["tables"].items()
    }
    recorded = {name for record in results.records().values() for name in record["tables"]}
    if records.keys() == NOTEBOOKS.keys():  # then no notebook is left to claim any other
        recorded |= {file.stem for file in output.folder.glob("tables/*.csv")}
    for name in recorded - tables.keys():
        output.discard(f"tables/{name}.csv")
    for name, table in tables.items():
        if not (output.folder / "tables" / f"{name}.csv").exists():
            frame = pd.DataFrame(table["rows"], columns=table["columns"])
            output.write(f"tables/{name}.csv", as_csv(frame))


def write(folder: PathLike, overwrite: bool = False) -> Path:
    """Write `index.html`, `results.csv` and a page for each executed notebook in a run's folder.

    The run may be partial, and what is stale is left out. Returns the path of `index.html`.
    """
    folder = Path(folder).expanduser().absolute()
    results = Results(folder)
    records, stale = results.current(), results.to_rerun()
    chapters = [_chapter(number, results) for number in NOTEBOOKS]
    if not any(chapter["record"] or chapter["notebook"] for chapter in chapters):
        raise InputError(f"{folder} holds no run. Make one with `hybridvec run --out {folder}`.")
    output = owned(folder, overwrite)
    output.check(file_names(folder))
    environment, machine_paths = _environment(), _machine_paths(folder)
    environment.globals |= {
        "chapters": chapters,
        "profiles": list(dict.fromkeys(record["profile"] for record in records.values())),
        "rerun": rerun_advice(stale).replace("`", "") if stale else "",
    }

    def page(template: str, file: str, **values: Any) -> None:
        text = environment.get_template(template).render(**values)
        output.write(file, machine_paths.sub("…/", text))

    for name, asset in _assets().items():
        output.write(name, asset.read_text(encoding="utf-8"))
    for chapter in chapters:
        if chapter["notebook"]:
            page("notebook.html", f"{chapter['name']}.html", current=chapter)
        else:
            output.discard(f"{chapter['name']}.html")
    _update_tables(output, records, results)
    scores = results.scores()
    output.write("results.csv", as_csv(scores))
    main = overview.main_scores(scores)
    page(
        "index.html",
        "index.html",
        headlines=overview.headlines(records),
        main_figure=overview.main_figure(main),
        leaderboard=overview.leaderboard(main),
        score_count=len(scores),
        unavailable=overview.unavailable(records),
        credits=overview.credits(),
        versions=overview.versions(records),
    )
    return folder / "index.html"


def _environment() -> jinja2.Environment:
    environment = templating.environment("hybridvec_nb.report")
    environment.filters |= {
        "cell": cell_text,
        "formatted": rows_text,
        "fromjson": json.loads,
        "duration": _duration,
    }
    environment.tests["unavailable_list"] = overview.is_unavailable_list
    return environment


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"


def _machine_paths(folder: Path) -> re.Pattern[str]:
    """The folders of any path on this machine that a notebook may have printed."""
    chosen = [os.environ.get(name) for name in ("HYBRIDVEC_DATA", "HYBRIDVEC_MIRROR")]
    places = [folder, Path.cwd(), Path.home(), sys.prefix, tempfile.gettempdir(), __file__, *chosen]
    parts = (Path(place).absolute().parts for place in places if place)
    tops = "|".join(sorted({re.escape(str(Path(*part[:2]))) for part in parts if len(part) > 1}))
    # Looking behind keeps URLs, closing tags and base64 out of it.
    return re.compile(rf"(?<![\w/+.<])(?:{tops})/(?:[^\s/\\<>\"']+/)*")
