"""A run in a kernel, which follows the notebook's parameters and its cells."""

import logging
import os
from contextlib import ExitStack
from typing import Any

from IPython import get_ipython

from hybridvec_nb.errors import InputError
from hybridvec_nb.sources import fetch
from hybridvec_nb.study import project_folder
from hybridvec_nb.workbook.ledger import Ledger
from hybridvec_nb.workbook.page import show_paragraph
from hybridvec_nb.workbook.parameters import Parameters
from hybridvec_nb.workbook.results import NOTEBOOKS, Results
from hybridvec_nb.workbook.run import Run

# What the kernel's run has set up, for the next one to undo.
_hooks, _runtime_settings = ExitStack(), ExitStack()


def _remark(text: str, display_id: str | None = None) -> None:
    show_paragraph(text.replace(f"{project_folder()}{os.sep}", ""), display_id=display_id)


class _Remarks(logging.Handler):
    """Shows each note once under a cell. A logger, unlike a listener, outlasts the cell."""

    def __init__(self) -> None:
        super().__init__()
        self.said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (text := record.getMessage()) not in self.said:
            self.said.add(text)
            _remark(text)


class _LiveRun(Run):
    def __init__(self, parameters: Parameters) -> None:
        self._parameters, self._remarks = parameters, _Remarks()
        self._resolved_from: object = None
        self._shown = ""
        self._cell: tuple[str | None, str] | None = None
        study, folder, _ = parameters.resolve(parameters.values())
        super().__init__(parameters.number, study, folder)
        self._refresh()

    def _origins(self, values: dict[str, Any]) -> object:
        """What the study in force depends on: the values, the study file and earlier records."""
        records = [
            Results(self._ledger.folder).record_file(n) for n in NOTEBOOKS if n < self.number
        ]
        files = filter(None, [self._parameters.study_file(values), *records])
        return repr(values), [file.exists() and file.stat().st_mtime_ns for file in files]

    def _refresh(self) -> None:
        values = self._parameters.values()
        if self._origins(values) == self._resolved_from:
            return
        _runtime_settings.close()  # or its count would pass for the machine's
        self._resolved_from = None
        study, folder, in_force = self._parameters.resolve(values)
        _runtime_settings.enter_context(study.apply_runtime_settings())
        if study.data.files != self._study.data.files:
            self._sources |= fetch.hashes_used()
            fetch.use_files(study.data.files)
        if folder != self._ledger.folder:
            self._ledger = Ledger(self.number, folder)
            if self._cell:
                self._ledger.begin_cell(*self._cell)
        self._study, self._resolved_from = study, self._origins(values)
        if in_force != self._shown:
            _remark(in_force, "values-in-force")
            self._shown = in_force

    def _before_cell(self, cell: Any) -> None:
        self._cell = cell.cell_id, cell.raw_cell
        self._remarks.said.clear()
        self._ledger.begin_cell(*self._cell)

    def _after_cell(self, result: Any) -> None:
        self._ledger.end_cell(result.success)
        try:
            self._refresh()
        except InputError as error:  # the next use of the settings raises it
            if result.success:
                _remark(str(error))

    def follow(self, shell: Any) -> None:
        for event, hook in (
            ("pre_run_cell", self._before_cell),
            ("post_run_cell", self._after_cell),
        ):
            shell.events.register(event, hook)
            _hooks.callback(shell.events.unregister, event, hook)
        logger = logging.getLogger("hybridvec")
        logger.setLevel(logging.INFO)
        logger.propagate = False
        logger.addHandler(self._remarks)
        _hooks.callback(logger.removeHandler, self._remarks)


def start(number: str, namespace: dict[str, Any]) -> Run:
    """Open a notebook's run. `namespace` is its `globals()`, where the parameters are."""
    if number not in NOTEBOOKS:
        raise InputError(f"There is no notebook {number!r}. Choose from: {', '.join(NOTEBOOKS)}.")
    _hooks.close()
    run = _LiveRun(Parameters(number, namespace))
    if shell := get_ipython():
        run.follow(shell)
    return run
