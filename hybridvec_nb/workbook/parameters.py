"""What a notebook's parameters hold now, and the study that they make.

The values are the kernel's variables. Which variables are parameters is read from the cells that
have run, since a kernel is never told a cell's tags.
"""

import ast
import functools
import glob
import json
import re
from collections.abc import Collection
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path, PurePath
from typing import Any

from hybridvec_nb.errors import InputError, suggestion
from hybridvec_nb.study import PATH_SETTINGS, Study, load_study, nearby_study_file, project_folder
from hybridvec_nb.workbook.results import NOTEBOOKS, Results, default_folder

_COMMON = ("profile", "study", "out", "seed", "threads", "device")
_LITERAL = str | int | float | list | tuple | dict | PurePath | None


def _unwrapped(cell: str) -> str:
    """The code under a magic such as `%%time`, which the history holds as a call's argument."""
    if cell.startswith("get_ipython().run_cell_magic("):
        with suppress(SyntaxError, ValueError):
            return ast.literal_eval(cell.removeprefix("get_ipython().run_cell_magic"))[-1]
    return cell


@functools.lru_cache(4096)
def _assigned(cell: str) -> frozenset[str]:
    """The names that a cell assigns before it first mentions `run`."""
    try:
        statements = ast.parse(cell).body
    except SyntaxError:
        return frozenset()
    names: set[str] = set()
    for statement in statements:
        nodes = [] if isinstance(statement, ast.FunctionDef | ast.ClassDef) else ast.walk(statement)
        targets: list[ast.expr] = []
        for node in nodes:
            if isinstance(node, ast.Name) and node.id == "run":
                return frozenset(names)
            if isinstance(node, ast.Assign | ast.AnnAssign):
                targets += node.targets if isinstance(node, ast.Assign) else [node.target]
        for target in targets:
            parts = target.elts if isinstance(target, ast.Tuple) else [target]
            names |= {p.id for p in parts if isinstance(p, ast.Name) and not p.id.startswith("_")}
    return frozenset(names)


def _resembles(name: str, names: Collection[str]) -> bool:
    return bool(get_close_matches(name.lower(), names, cutoff=0.75))


def _declared(history: list[str], known: set[str]) -> set[str]:
    """The names that the parameters cell, papermill's, and cells of only parameters have set."""
    main: frozenset[str] = frozenset()
    declared: set[str] = set()
    started = False
    for cell in map(_unwrapped, history):
        names, injected = _assigned(cell), cell.startswith("# Parameters\n")
        labelled = bool(re.search(r"^#\W*Parameters\b", cell, re.MULTILINE))
        again = 2 * len(names & main) > len(main & known)  # the parameters cell, perhaps edited
        likely = not started and (labelled or any(_resembles(name, known) for name in names))
        if not injected and (again or labelled and names & main):
            declared, main = (declared - main) & known | names, names
        elif names and (names <= known or likely or labelled and names & known):
            corrected = {name for name in declared - known if again or _resembles(name, names)}
            corrected |= declared - known if labelled and not injected else set()
            declared = declared - corrected | names
            main = names if len(names) > len(main - corrected) else main
        started = started or "workbook.start(" in cell
    return declared


class Parameters:
    def __init__(self, number: str, namespace: dict[str, Any]) -> None:
        self.number, self.section, self._namespace = number, NOTEBOOKS[number][1], namespace
        settings: Any = Study.model_fields[self.section].annotation
        self._known = {*_COMMON, *settings.model_fields}
        # nbval keeps no history, but starts afresh: all plain values so far are parameters,
        # but for imported constants.
        self._at_start = {
            name
            for name, value in namespace.items()
            if isinstance(value, _LITERAL) and not name.startswith("_") and not name.isupper()
        } - {"In", "Out"}

    def values(self) -> dict[str, Any]:
        """Each parameter, in the cell's order. `None` keeps the study's value."""
        history = self._namespace.get("In", [])
        names = _declared(history, self._known) if any(history) else self._at_start
        values = {name: value for name, value in self._namespace.items() if name in names}
        for name in sorted(values.keys() - self._known):
            raise InputError(
                f"Notebook {self.number} has no parameter {name!r}. "
                f"{suggestion(name, self._known)} Correct the parameters cell, and run it again."
            )
        return values

    def study_file(self, values: dict[str, Any]) -> Path | None:
        named = values.get("study")
        return Path(_located("study", named, [])).expanduser() if named else nearby_study_file()

    def resolve(self, values: dict[str, Any]) -> tuple[Study, Path, str]:
        """The study in force, the run's folder, and a sentence that gives the values."""
        given = {name: value for name, value in values.items() if value is not None}
        for name in given.keys() & {"profile", "study", "out"}:
            if not isinstance(given[name], str | PurePath):
                raise InputError(f"In the parameters cell, {name} = {given[name]!r} must be text.")
        file = self.study_file(given)
        base = load_study(given.get("profile"), file)
        out = given.get("out")
        folder = Path(out).expanduser().absolute() if out else default_folder(base.profile)
        own = {name: value for name, value in given.items() if name not in _COMMON}
        for name in own.keys() & PATH_SETTINGS.get(self.section, ()):
            own[name] = _located(name, own[name], [file.absolute().parent] if file else [])
        changes = {name: given[name] for name in given.keys() & {"seed", "threads", "device"}}
        changes[self.section] = own
        try:
            study = load_study(base.profile, file, **changes)
        except InputError as error:
            message = str(error).removeprefix(f"{self.section}.")
            raise InputError(f"In the parameters cell, {message}") from None
        earlier = _earlier_sections(self.number, folder, study)
        study = study.model_copy(update=earlier)
        return study, folder, self._in_force(values, study, base, earlier)

    def _in_force(
        self, values: dict[str, Any], study: Study, base: Study, earlier: Collection[str]
    ) -> str:
        section = getattr(study, self.section)
        shown = study.model_dump(include={"profile", "seed", "threads", "device"})
        for name, value in values.items():
            in_force = getattr(section, name, shown.get(name))
            as_typed = value is not None and not hasattr(in_force, "model_dump")
            shown[name] = value if as_typed else in_force
        for name in earlier:
            shown |= {
                f"{name}.{setting}": value
                for setting, value in getattr(study, name)
                if value != getattr(getattr(base, name), setting)
            }
        pairs = (f"{name} = {_literal(value)}" for name, value in shown.items() if name != "out")
        return f"Values in force: {', '.join(pairs)}."


def _literal(value: Any) -> str:
    def plain(part: Any) -> Any:
        return part.model_dump(exclude_defaults=True) if hasattr(part, "model_dump") else str(part)

    return "None" if value is None else json.dumps(value, default=plain, ensure_ascii=False)


def _located(name: str, value: Any, folders: list[Path]) -> Any:
    """A relative path may lie beside the study file, in the project or beside the notebook."""
    if isinstance(value, list | tuple):
        return [_located(name, item, folders) for item in value]
    if isinstance(value, dict):
        return {key: _located(name, item, folders) for key, item in value.items()}
    if not value or not isinstance(value, str | PurePath):
        return value
    path = Path(value).expanduser()
    found = {
        (folder / path).resolve(): str(folder / path)
        for folder in (*folders, project_folder(), Path.cwd())
        if (folder / path).exists() or glob.glob(str(path), root_dir=folder, recursive=True)
    }
    if len(found) > 1:
        raise InputError(
            f"In the parameters cell, {name} = {str(value)!r} could mean "
            f"{' or '.join(found.values())}. Give the whole path, or rename one."
        )
    return next(iter(found.values()), str(value))


def _earlier_sections(number: str, folder: Path, study: Study) -> dict[str, Any]:
    """The settings that the earlier notebooks' results were made with."""
    sections = {}
    for other, record in Results(folder).records().items():
        file, name, _ = NOTEBOOKS[other]
        if other < number and (used := record.get("settings")):
            now = getattr(study, name)
            if name == "data":  # a source's file may be named after notebook 01 has run
                used["files"] = now.files | used["files"]
            known = {key: value for key, value in used.items() if key in type(now).model_fields}
            sections[name] = type(now).checked(known, f"Re-run {file}, whose ")
    return sections
