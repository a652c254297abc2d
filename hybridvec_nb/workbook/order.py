"""Which notebooks wait for which, read from their code, so that edited ones are ordered too."""

import ast
import asyncio
from collections.abc import Callable, Coroutine, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from hybridvec_nb.workbook.results import NOTEBOOKS, maker

# The methods' settings, which later notebooks build with. The others serve one notebook each.
_METHODS = {"01", "02", "03", "04", "05"}
_BY_SECTION = {section: number for number, (_, section, _) in NOTEBOOKS.items()}


@dataclass
class _Uses:
    """What a notebook does with its `run`."""

    names: dict[str, set[str]] = field(default_factory=lambda: {"read": set(), "publish": set()})
    settings: set[str] = field(default_factory=lambda: {"01"})  # it names the sources' files
    reads_any: bool = False
    unreadable: bool = False


def _uses(notebook: Any) -> _Uses:
    try:
        cells = [ast.parse(cell.source) for cell in notebook.cells if cell.cell_type == "code"]
    except SyntaxError:  # a magic, or a shell command
        return _Uses(unreadable=True)
    nodes, uses = [node for cell in cells for node in ast.walk(cell)], _Uses()
    parents = {child: node for node in nodes for child in ast.iter_child_nodes(node)}
    runs = [node for node in nodes if isinstance(node, ast.Name) and node.id == "run"]
    uses.unreadable = not runs
    for run in (node for node in runs if isinstance(node.ctx, ast.Load)):
        match parents.get(parents[run]), parents[run]:
            case ast.Call(args=[ast.Constant(str(name)), *_]), ast.Attribute(
                attr="read" | "has" | "publish" as method
            ):
                uses.names["publish" if method == "publish" else "read"].add(name)
            case ast.Attribute(attr=section), ast.Attribute(attr="study") if section in _BY_SECTION:
                uses.settings.add(_BY_SECTION[section])
            case _, ast.Attribute(attr="study"):
                uses.settings |= _METHODS
            case _, ast.Attribute(attr=method):
                uses.reads_any |= method in ("read", "has", "vectors", "results")
            case _:  # `run` is handed to other code
                uses.unreadable = True
    return uses


def waits(notebooks: Mapping[str, Any]) -> dict[str, set[str]]:
    """For each notebook's number, the earlier ones that must end before it starts."""
    uses = {number: _uses(notebook) for number, notebook in notebooks.items()}

    def needs(later: _Uses, number: str) -> bool:
        earlier, read = uses[number], later.names["read"]
        return (
            later.reads_any
            or later.unreadable
            or earlier.unreadable
            or number in later.settings
            or bool(read & earlier.names["publish"])
            or any(maker(name) in (number, None) for name in read)
        )

    return {n: {other for other in uses if other < n and needs(uses[n], other)} for n in uses}


async def in_order(
    needs: Mapping[str, set[str]], run: Callable[[str], Coroutine[Any, Any, None]], jobs: int
) -> None:
    """Start each notebook once those that it `needs` have ended, up to `jobs` at a time.

    After a failure none is started, and those that are running may finish.
    """

    @cache
    def chain(number: str) -> int:
        return 1 + max((chain(later) for later in needs if number in needs[later]), default=0)

    # Side by side, the one that the longest chain of others waits for goes first.
    waiting = sorted(needs, key=lambda number: (-chain(number) if jobs > 1 else 0, number))
    started: dict[str, asyncio.Task[None]] = {}
    while True:
        ended = {number for number, task in started.items() if task.done()}
        if not any(started[number].exception() for number in ended):
            ready = [n for n in waiting if n not in started and needs[n] <= ended]
            for number in ready[: jobs - len(started) + len(ended)]:
                started[number] = asyncio.create_task(run(number))
        if not (running := [task for task in started.values() if not task.done()]):
            break
        await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
    await asyncio.gather(*started.values())  # raises what failed
