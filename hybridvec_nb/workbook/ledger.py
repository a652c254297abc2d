"""Writing one notebook's record. What it held stays until a new item replaces it."""

import json
import os
import time
import uuid
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from hybridvec_nb import store
from hybridvec_nb.files import write_text
from hybridvec_nb.outputs import check_output, is_ours
from hybridvec_nb.workbook.folder import check_record, owned
from hybridvec_nb.workbook.results import (
    LISTED,
    NAMED,
    NOTEBOOKS,
    RECORD_VERSION,
    Item,
    Record,
    Results,
    items,
    only,
)


class Ledger:
    def __init__(self, number: str, folder: Path) -> None:
        self.number, self.folder = number, folder
        self.files = owned(folder, bool(os.environ.get("HYBRIDVEC_FORCE")))
        check_record(self.files, number)
        self.record = self._on_disk()
        self._started = time.monotonic()
        self._cell: Item = {"cell": None, "code": None}
        self._cells: list[str | None] = [None]  # in the order that they first ran
        self._steps: dict[str, int] = {}  # those of this run, each with its cell's place
        self._running: set[str] = set()  # those since the cell began
        self._failed: set[str | None] = set()

    def begin_cell(self, cell_id: str | None, source: str) -> None:
        """JupyterLab gives a cell an id. Elsewhere a cell is known only by its code."""
        self.record = self._on_disk()  # `hybridvec run` may have run this notebook meanwhile
        self._cell, self._running = {"cell": cell_id, "code": store.digest(source)[:12]}, set()
        if self._cell_name() not in self._cells:
            self._cells.append(self._cell_name())

    def _on_disk(self) -> Record:
        empty: Record = {kind: [] if kind in LISTED else {} for kind in (*NAMED, *LISTED, "steps")}
        return Results(self.folder).records().get(self.number, empty)

    def end_cell(self, success: bool) -> None:
        if not success:
            self._failed.add(self._cell_name())
            return
        self._failed.discard(self._cell_name())
        if any(map(self._superseded, items(self.record))):
            self._drop(self._superseded)

    def _cell_name(self) -> str | None:
        return self._cell["cell"] or self._cell["code"]

    def _superseded(self, item: Item) -> bool:
        """Whether an earlier run of the running cell made this."""
        step = self.record["steps"][item["step"]]
        by = "cell" if step["cell"] and self._cell["cell"] else "code"
        return bool(step[by]) and step[by] == self._cell[by] and item["step"] not in self._running

    def is_new(self, item: Item) -> bool:
        return item["step"] in self._steps

    def step(self, inputs: dict[str, str]) -> Item:
        """The mark for items that the running cell makes now, from these inputs."""
        step = uuid.uuid4().hex[:8]
        self.record["steps"][step] = self._cell | {"inputs": dict(inputs)}
        self._steps[step] = self._cells.index(self._cell_name())
        self._running.add(step)
        return {"step": step}

    def last_table(self) -> str:
        """Of those that this run has shown, up to the running cell."""
        here, tables = self._cells.index(self._cell_name()), self.record["tables"]
        above = [n for n, t in tables.items() if self._place(t) <= here and t.get("shown")]
        return above[-1] if above else ""

    def _place(self, item: Item) -> int:
        return self._steps.get(item["step"], len(self._cells))

    def extend(self, kind: str, new: list[Item], key: Iterable[str]) -> None:
        """Add findings or scores, in place of those with the same key or from the same cell."""

        def identity(item: Item) -> tuple[Any, ...]:
            return tuple(item.get(name) or "" for name in key)

        replaced = set(map(identity, new))
        old = [i for i in self.record[kind] if identity(i) not in replaced]
        self.record[kind] = [item for item in old if not self._superseded(item)] + new

    def store(self, name: str, value: Any) -> None:
        file = Results(self.folder).file(self.number, name)
        store.save(value, check_output(file, overwrite=self.files.overwrite))

    def finish(self) -> bool:
        """Drop what this run did not make, unless a cell failed that might have made it."""
        self._drop(lambda item: not self._failed and not self.is_new(item))
        return not self._failed

    def _drop(self, unwanted: Callable[[Item], bool]) -> None:
        before, self.record = self.record, only(self.record, lambda item: not unwanted(item))
        self.save()
        for name in before["tables"].keys() - self.record["tables"].keys():
            self.files.discard(f"tables/{name}.csv")
        for name in before["published"].keys() - self.record["published"].keys():
            if (file := Results(self.folder).file(self.number, name)).exists() and is_ours(file):
                file.unlink()

    def save(self) -> None:
        record, used = self.record, {item["step"] for item in items(self.record)}
        record["findings"].sort(key=self._place)
        for kind in NAMED:
            record[kind] = dict(sorted(record[kind].items(), key=lambda x: self._place(x[1])))
        record |= {
            "version": RECORD_VERSION,
            "notebook": NOTEBOOKS[self.number][0],
            "seconds": round(time.monotonic() - self._started, 1),
            "steps": {name: step for name, step in record["steps"].items() if name in used},
        }
        write_text(json.dumps(record), Results(self.folder).record_file(self.number))
