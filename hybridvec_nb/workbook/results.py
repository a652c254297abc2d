"""A run's folder: what each notebook published for later ones, and recorded for the report.

results/NN/record.json   findings, tables, figures, scores and provenance
results/NN/NAME.hv       a published result

Each item of a record names its `step`: the run of a cell that made it, with the hashes of the
earlier notebooks' results that had been read by then. When one of those changes, it is stale.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from hybridvec_nb import store
from hybridvec_nb.errors import InputError
from hybridvec_nb.model.storage import from_stored
from hybridvec_nb.study import project_folder

if TYPE_CHECKING:
    import pandas as pd

Item = dict[str, Any]
Record = dict[str, Any]

RECORD_VERSION = 2
NAMED, LISTED = ("published", "tables", "figures"), ("findings", "scores")
SCORE_KEY = ["vectors", "benchmark", "protocol", "compared"]
SCORE_COLUMNS = [*SCORE_KEY[:3], "score", "low", "high", "items", "coverage", "compared"]
# Each notebook's file, its section of the settings, and how the names that it publishes begin.
NOTEBOOKS = {
    "01": ("01_data_and_baselines", "data", ("glove", "word2vec")),
    "02": ("02_distributional_thesaurus", "thesaurus", ("thesaurus-",)),
    "03": ("03_network_embedding", "network", ("d2v-", "wn2v")),
    "04": ("04_definition_autoencoders", "definitions", ("lstm", "cpae", "seq2", "vae", "defin")),
    "05": ("05_fusion", "fusion", ("hybrid", "concat(glove,lstm-glove)")),
    "06": ("06_evaluation", "evaluation", ("pca", "concat", "svd", "retrofit")),
    "07": ("07_maps", "maps", ()),
    "08": ("08_unseen_words", "unseen", ()),
    "09": ("09_translation", "translation", ()),
    "10": ("10_your_own_data", "domain", ("hybrid-domain",)),
    "11": ("11_put_it_to_work", "jobs", ()),
}


def default_folder(profile: str) -> Path:
    """`reports/<profile>` beside the notebooks' folder, unless `HYBRIDVEC_OUT` names another."""
    if chosen := os.environ.get("HYBRIDVEC_OUT"):
        return Path(chosen).expanduser().absolute()
    return project_folder() / "reports" / profile


def maker(name: str) -> str | None:
    """The number of the notebook that usually publishes this."""
    makers = {start: number for number, (_, _, starts) in NOTEBOOKS.items() for start in starts}
    return makers.get(max(filter(name.startswith, makers), key=len, default=""))


def items(record: Record) -> Iterator[Item]:
    for kind in (*NAMED, *LISTED):
        yield from record[kind].values() if kind in NAMED else record[kind]


def only(record: Record, keep: Callable[[Item], bool]) -> Record:
    named = {kind: {n: item for n, item in record[kind].items() if keep(item)} for kind in NAMED}
    return record | named | {kind: list(filter(keep, record[kind])) for kind in LISTED}


def summary(record: Record) -> str:
    """A hash of what a notebook found, to tell whether an executed copy still shows that."""
    found = [item.get("sha256") or item.get("text") or item.get("rows") for item in items(record)]
    return store.digest(sorted(json.dumps(item) for item in found if item))


def rerun_advice(numbers: Iterable[str]) -> str:
    ordered = sorted(numbers)
    names = ", then ".join(NOTEBOOKS[number][0] for number in ordered)
    return f"Re-run {names} (`hybridvec run --only {','.join(ordered)}`)."


class Results:
    """A run's results, as they are when first asked for."""

    def __init__(self, folder: Path) -> None:
        self.folder = Path(folder)
        self._records: dict[str, Record] | None = None
        self._outdated: dict[tuple[str, str], set[str]] = {}

    def record_file(self, number: str) -> Path:
        return self.folder / "results" / number / "record.json"

    def file(self, number: str, name: str) -> Path:
        return self.record_file(number).with_name(f"{quote(name, safe='(),')}.hv")

    def _load(self, number: str) -> Record | None:
        try:
            record = json.loads(self.record_file(number).read_bytes())
            ours = record["notebook"] == NOTEBOOKS[number][0]
        except OSError, ValueError, LookupError, TypeError:
            return None
        if ours and record["version"] > RECORD_VERSION:
            raise InputError(f"The run in {self.folder} is from a newer HybridVec. Upgrade.")
        return record if ours else None

    def records(self) -> dict[str, Record]:
        """Each notebook's record, by its number, in order."""
        if self._records is None:
            self._records = {}
            for number in NOTEBOOKS:
                if record := self._load(number):
                    self._records[number] = record if "steps" in record else self._upgraded(record)
        return self._records

    def _upgraded(self, record: Record) -> Record:
        """Version 1 listed the inputs of a whole notebook, with sources among them."""
        earlier, used = self.published(), record["provenance"]["inputs"]
        inputs = {name: used[name] for name in used if name in earlier}
        for item in items(record):
            item["step"] = "whole"
        return record | {"steps": {"whole": {"cell": None, "code": None, "inputs": inputs}}}

    def published(self, before: str | None = None) -> dict[str, Item]:
        """By name: `notebook`, `scored` and `sha256` of each published result, stale or not."""
        return {
            name: entry | {"notebook": number}
            for number, record in self.records().items()
            for name, entry in record["published"].items()
            if before is None or number < before
        }

    def changed_inputs(self, number: str, item: Item) -> dict[str, set[str]]:
        """The inputs that make an item stale, each with the notebooks that it waits for itself."""
        changed, now = {}, self.published(number)
        for name, sha256 in self.records()[number]["steps"][item["step"]]["inputs"].items():
            entry = now.get(name)
            waits_for = self.outdated(entry["notebook"], entry) if entry else set()
            if waits_for or not entry or entry["sha256"] != sha256:
                changed[name] = waits_for
        return changed

    def outdated(self, number: str, item: Item) -> set[str]:
        """The notebooks to re-run before an item is current again."""
        key = number, item["step"]
        if key not in self._outdated:
            changed = self.changed_inputs(number, item)
            self._outdated[key] = {number}.union(*changed.values()) if changed else set()
        return self._outdated[key]

    def to_rerun(self) -> list[str]:
        return [n for n, record in self.records().items() if self._current(n) != record]

    def current(self) -> dict[str, Record]:
        """The records without what is stale."""
        return {number: self._current(number) for number in self.records()}

    def _current(self, number: str) -> Record:
        return only(self.records()[number], lambda item: not self.outdated(number, item))

    def entry(self, name: str, before: str | None = None) -> Item:
        """A result that is there and current; from a notebook `before` that one, if possible."""
        published = self.published() | self.published(before)
        if name not in published:
            number = maker(name)
            remedy = f"Run notebook {NOTEBOOKS[number][0]} first" if number else "Check the name"
            has = f"It has {', '.join(published)}." if published else "It has no results yet."
            raise InputError(f"The run in {self.folder} has no result {name!r}. {remedy}. {has}")
        entry = published[name]
        if numbers := self.outdated(entry["notebook"], entry):
            changed = ", ".join(self.changed_inputs(entry["notebook"], entry))
            raise InputError(
                f"{name} is stale: it was built from an earlier {changed}. {rerun_advice(numbers)}"
            )
        return entry

    def read(self, name: str, before: str | None = None) -> Any:
        return from_stored(store.load(self.file(self.entry(name, before)["notebook"], name)))

    def scores(self) -> pd.DataFrame:
        """Every current score once: the rows of results.csv."""
        import pandas as pd

        rows = [row for record in self.current().values() for row in record["scores"]]
        frame = pd.DataFrame(rows, columns=SCORE_COLUMNS)
        frame["compared"] = frame["compared"].astype("str").fillna("")
        return frame.drop_duplicates(SCORE_KEY, keep="last")
