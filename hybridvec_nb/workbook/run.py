"""What a notebook works with: its settings, the cache, and the run's folder."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import pandas as pd
from IPython.display import display

from hybridvec_nb import cache, provenance, store
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.errors import InputError
from hybridvec_nb.files import as_csv
from hybridvec_nb.model.storage import to_stored
from hybridvec_nb.plots.theme import apply_theme
from hybridvec_nb.sources import fetch
from hybridvec_nb.study import Study
from hybridvec_nb.workbook.ledger import Ledger
from hybridvec_nb.workbook.page import flat, show_paragraph, show_table
from hybridvec_nb.workbook.results import NOTEBOOKS, SCORE_KEY, Item, Results, items, rerun_advice


def _json_rows(frame: pd.DataFrame, orient: str) -> Any:
    return json.loads(frame.to_json(orient=orient, double_precision=6, date_format="iso"))


class Run:
    """One notebook's part in a run. Its earlier results stay until new ones replace them."""

    def __init__(self, number: str, study: Study, folder: Path) -> None:
        self.number, self._study, self._ledger = number, study, Ledger(number, Path(folder))
        self._read: dict[str, str] = {}  # the hashes of earlier notebooks' results
        self._sources: dict[str, str] = {}
        fetch.use_files(study.data.files)

    def _refresh(self) -> None:
        """For a subclass whose study can change."""

    @property
    def study(self) -> Study:
        self._refresh()
        return self._study

    @property
    def settings(self) -> Any:
        return getattr(self.study, NOTEBOOKS[self.number][1])

    @property
    def profile(self) -> str:
        return self.study.profile

    @property
    def seed(self) -> int:
        return self.study.seed

    @property
    def threads(self) -> int:
        return self.study.threads

    @property
    def folder(self) -> Path:
        self._refresh()
        return self._ledger.folder

    @property
    def results(self) -> Results:
        return Results(self.folder)

    def _describe(self) -> dict[str, Any]:
        """Note in the record how this run makes its results."""
        self._sources |= fetch.hashes_used()
        made = provenance.describe(
            self.settings.model_dump(), self.seed, self._sources | self._read
        )
        self._ledger.record |= {
            "profile": self.profile,
            "threads": self.threads,
            "provenance": made,
        }
        return made

    def _step(self) -> Item:
        self._describe()
        return self._ledger.step(self._read)

    def _keep(self, kind: str, name: str, item: Item) -> None:
        item |= self._step()
        self._ledger.record[kind].pop(name, None)  # so that it comes after its cell's others
        self._ledger.record[kind][name] = item
        self._ledger.save()

    def cached[T](self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> T:
        self._refresh()
        return cache.cached(function, *args, **kwargs)

    def publish(self, name: str, value: Any, scored: bool = True) -> None:
        """Hand a result to later notebooks. Notebook 06 scores the `Vectors` that are `scored`."""
        made = self._describe() | {"profile": self.profile, "name": name}
        if is_table := isinstance(value, Vectors):
            made["inputs"] = value.provenance.get("inputs", {}) | made["inputs"]
            value = Vectors(value.words, value.matrix, value.provenance | made, check=False)
        stored = to_stored(value)
        try:
            sha256 = store.digest(stored)
        except TypeError as error:
            raise InputError(
                f"Can't publish {name}. {error} Publish Vectors, a Graph, a model, a frame, an "
                "array, or lists and dicts of plain values."
            ) from None
        self._ledger.store(name, stored)
        self._ledger.record["settings"] = self.settings.model_dump(mode="json")
        self._keep("published", name, {"scored": scored and is_table, "sha256": sha256})

    def has(self, name: str) -> bool:
        return name in self.results.published()

    def _made(self, name: str) -> bool:
        own = self._ledger.record["published"].get(name)
        return bool(own) and self._ledger.is_new(own)

    def _read_from(self, results: Results, name: str) -> Any:
        before = None if self._made(name) else self.number
        entry = results.entry(name, before)
        if entry["notebook"] < self.number:
            self._read[name] = entry["sha256"]
        elif entry["notebook"] == self.number:
            self._read |= results.records()[self.number]["steps"][entry["step"]]["inputs"]
        return results.read(name, before)

    def read(self, name: str) -> Any:
        return self._read_from(self.results, name)

    def vectors(self) -> dict[str, Vectors]:
        """All scored vectors from earlier notebooks and from this run of this one."""
        results = self.results
        own = {name: e for name, e in self._ledger.record["published"].items() if self._made(name)}
        entries = results.published(self.number) | own
        scored = [name for name, entry in entries.items() if entry["scored"]]
        stale = [
            results.outdated(entries[n]["notebook"], entries[n]) for n in scored if n not in own
        ]
        if numbers := set().union(*stale):
            raise InputError(f"Some of the run's vectors are stale. {rerun_advice(numbers)}")
        return {name: self._read_from(results, name) for name in scored}

    def say(self, text: str) -> None:
        show_paragraph(text)

    def finding(self, text: str, headline: bool = False, table: str | None = None) -> None:
        """The report links it to `table`, which by default is the last one shown above it."""
        finding = self._step() | {"text": text, "headline": headline}
        finding["table"] = self._ledger.last_table() if table is None else table
        self._ledger.extend("findings", [finding], ["text"])
        self._ledger.save()
        show_paragraph(text, "finding")

    def table(
        self,
        name: str,
        frame: pd.DataFrame,
        caption: str = "",
        report: bool = True,
        show: bool = True,
    ) -> None:
        """Always written as CSV. `report` puts it on the front page, and `show` under the cell."""
        if set(name) & set("/\\"):
            raise InputError(f"A table's name is its file's too. Take the slash out of {name!r}.")
        self._refresh()
        frame = flat(frame)
        columns, rows = list(frame.columns), _json_rows(frame, "values")
        self._ledger.files.write(f"tables/{name}.csv", as_csv(frame))
        table = {"caption": caption, "report": report, "columns": columns, "rows": rows}
        self._keep("tables", name, table | {"shown": show})
        if caption and show:
            show_paragraph(caption, "caption")
        if show:
            show_table(name, columns, rows)

    def figure(self, name: str, figure: Any, caption: str = "", report: bool = True) -> None:
        figure = apply_theme(figure)
        if report:
            self._keep("figures", name, {"caption": caption, "json": figure.to_json()})
        display(figure)
        if caption:
            show_paragraph(caption, "caption")

    def scores(self, frame: pd.DataFrame) -> None:
        if missing := sorted({"vectors", "benchmark", "score"} - set(frame.columns)):
            raise InputError(f"These scores lack {', '.join(missing)}. Pass what `evaluate` gives.")
        step = self._step()
        self._ledger.extend("scores", [r | step for r in _json_rows(frame, "records")], SCORE_KEY)
        self._ledger.save()

    def finish(self) -> None:
        """Drop the results of earlier runs that this one no longer made."""
        self._refresh()
        if not any(map(self._ledger.is_new, items(self._ledger.record))):
            self._describe()
        if not any(map(self._made, self._ledger.record["published"])):
            self._ledger.record["settings"] = self.settings.model_dump(mode="json")
        if not self._ledger.finish():
            self.say("A cell failed, so results of earlier runs are kept. Run all to drop them.")

    def __reduce__(self) -> NoReturn:
        raise TypeError("A run changes as the notebook goes on, and can't be part of a cache key.")

    def __repr__(self) -> str:
        return f"Run(notebook {self.number}, profile {self._study.profile})"
