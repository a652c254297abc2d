"""Executing the notebooks, each in a new kernel of this interpreter."""

import asyncio
import os
import re
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import IO, Any

import nbformat
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from hybridvec_nb.errors import HybridVecError, InputError
from hybridvec_nb.progress import LogOutput, wipe
from hybridvec_nb.runtime.environment import environment
from hybridvec_nb.shipped import shipped
from hybridvec_nb.threads import thread_count
from hybridvec_nb.workbook.folder import owned
from hybridvec_nb.workbook.order import in_order, waits
from hybridvec_nb.workbook.results import NOTEBOOKS, Results, summary

# Each saves about a second in every kernel. The collector would rescan what imports create, and
# plotly, through jsonschema, would compile an optional grammar of web addresses.
_BEGIN = """
__import__("gc").set_threshold(100_000)
__import__("sys").modules["rfc3987_syntax"] = None
"""
# For a notebook that does not end with it. Freezing spares a last collection.
_FINISH = """
if hasattr(globals().get("run"), "finish"): run.finish()
__import__("gc").freeze()
"""


class NotebookFailed(HybridVecError):
    pass


def notebook_folder() -> Path:
    """The analyst's own notebooks where there are some, else the ones that ship with HybridVec."""
    for folder in (Path.cwd() / "notebooks", Path.cwd()):
        if any((folder / f"{name}.ipynb").exists() for name, _, _ in NOTEBOOKS.values()):
            return folder
    return shipped("notebooks")


def choose(only: Sequence[str]) -> list[str]:
    """Notebook numbers in order, from entries like `3`, `03,05` or `03_network_embedding`."""
    wanted = {part.strip().split("_")[0].zfill(2) for entry in only for part in entry.split(",")}
    for number in wanted - NOTEBOOKS.keys():
        raise InputError(
            f"There is no notebook {number}. They are numbered 01 to {max(NOTEBOOKS)}."
        )
    return sorted(wanted or NOTEBOOKS)


def read_notebook(path: Path) -> Any:
    try:
        return nbformat.read(path, 4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise InputError(
            f"{path} is not a whole notebook ({error}). Restore it, or remove the file."
        ) from error


def sources(numbers: list[str]) -> dict[str, Path]:
    files = {number: notebook_folder() / f"{NOTEBOOKS[number][0]}.ipynb" for number in numbers}
    for file in files.values():
        if not file.exists():
            raise InputError(f"{file} is missing. `hybridvec init` restores it.")
    return files


class _Client(NotebookClient):
    def __init__(self, notebook: Any, **options: Any) -> None:
        super().__init__(notebook, **options)
        self._progress_log = LogOutput()

    def create_kernel_manager(self) -> AsyncKernelManager:
        # With no folder of kernelspecs to look in, `python3` is the running interpreter.
        specs = KernelSpecManager(kernel_dirs=[])
        return AsyncKernelManager(kernel_name="python3", kernel_spec_manager=specs)

    async def unseen(self, code: str) -> None:
        """Run code that is no cell of the notebook."""
        assert self.kc
        await self.async_wait_for_reply(self.kc.execute(code, store_history=False))

    def output(self, outs: list[Any], msg: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        """Standard error is not kept, but its progress bars are passed on to our own."""
        if msg["content"].get("name") != "stderr":
            return super().output(outs, msg, *args, **kwargs)
        if "\r" in (text := msg["content"]["text"]):
            last_line = re.split(r"[\r\n]", text.replace("\x1b[A", "").rstrip())[-1]
            if sys.stderr.isatty():
                print(wipe() + last_line, end="", file=sys.stderr, flush=True)
            else:
                self._progress_log.write(last_line)
        return None


def _last_words(log: IO[bytes]) -> str:
    log.seek(0)
    lines = log.read().decode(errors="replace").strip().splitlines()
    return "\n".join([line for line in lines if not line.startswith("[IPKernelApp] WARN")][-8:])


@asynccontextmanager
async def _kernel(client: _Client, **options: Any) -> AsyncIterator[None]:
    """nbclient's own would take over Ctrl-C, for one kernel alone."""
    client.km = client.create_kernel_manager()
    try:
        await client.async_start_new_kernel(**options)
        await client.async_start_new_kernel_client()
        yield
    finally:
        client.shutdown_kernel = "immediate" if _is_cancelled() else "graceful"
        if client.km:  # a failed start has cleaned up already
            await client._async_cleanup_kernel()


def _is_cancelled() -> bool:
    return bool((task := asyncio.current_task()) and task.cancelling())


async def execute(notebook: Any, source: Path) -> None:
    """Fill in a notebook's outputs, as far as it gets."""
    code = [(at, cell) for at, cell in enumerate(notebook.cells) if cell.cell_type == "code"]
    for _, cell in code:
        cell.outputs, cell.execution_count = [], None
    client = _Client(notebook, record_timing=False, store_widget_state=False, startup_timeout=180)
    client.log.disabled = True  # it would repeat the error
    client.reset_execution_trackers()
    reached = 0
    with tempfile.TemporaryFile() as log:  # a kernel prints noise too, as it shuts down
        try:
            async with _kernel(client, cwd=source.parent, stderr=log):
                await client.unseen(_BEGIN)
                for at, cell in code:
                    reached += 1
                    await client.async_execute_cell(cell, at, execution_count=reached)
                await client.unseen(_FINISH)
            return
        except CellExecutionError as error:
            cause = f"{error.ename}: {error.evalue}"
        except RuntimeError as error:
            if _is_cancelled():  # which nbclient reports as a dead kernel
                raise asyncio.CancelledError from None
            if not reached:
                said = _last_words(log) or error
                raise NotebookFailed(
                    f"The kernel for {source.name} did not start.\n{said}"
                ) from None
            cause = f"The kernel died, perhaps for lack of memory.\n{_last_words(log)}".strip()
            death = nbformat.v4.new_output("error", ename="Error", evalue=cause, traceback=[])
            code[reached - 1][1].outputs.append(death)
    first_line = code[reached - 1][1].source.strip().splitlines()[0][:60]
    raise NotebookFailed(f"{source.name} failed in cell {reached} (`{first_line}`).\n{cause}")


def _save(notebook: Any, number: str, folder: Path, overwrite: bool) -> None:
    notebook.metadata.pop("widgets", None)
    if record := Results(folder).records().get(number):
        notebook.metadata["hybridvec"] = {"results": summary(record)}
    owned(folder, overwrite).write(
        f"{NOTEBOOKS[number][0]}.ipynb", nbformat.writes(notebook) + "\n"
    )


def check_profile(folder: Path, profile: str, numbers: list[str]) -> None:
    for number, record in Results(folder).records().items():
        if number not in numbers and record["profile"] != profile:
            raise InputError(
                f"{folder} holds a `{record['profile']}` run, which a part of a `{profile}` run "
                "would be mixed with. Run all notebooks, or choose another --out."
            )


def _sharing_cores(jobs: int) -> dict[str, str]:
    """A waiting thread would spin on a core that another notebook needs."""
    wanted = {
        "OMP_WAIT_POLICY": "passive",
        "OPENBLAS_THREAD_TIMEOUT": "4",
        "OPENBLAS_NUM_THREADS": str(max(1, thread_count() // jobs)),  # they spin within a call too
    }
    return {name: os.environ.get(name, value) for name, value in wanted.items() if jobs > 1}


def run(
    profile: str,
    study: Path | None,
    folder: Path,
    files: dict[str, Path],
    overwrite: bool = False,
    jobs: int = 1,
) -> None:
    """Execute notebooks into a folder that is `reserved` for them, up to `jobs` at a time."""
    notebooks = {number: read_notebook(source) for number, source in files.items()}

    async def run_one(number: str) -> None:
        name, started = files[number].name, time.monotonic()
        print(f"{wipe()}{name} ...", file=sys.stderr)
        try:
            await execute(notebooks[number], files[number])
        except NotebookFailed:
            _save(notebooks[number], number, folder, overwrite)  # to show how far it came
            raise
        _save(notebooks[number], number, folder, overwrite)
        print(f"{wipe()}  {number} done in {time.monotonic() - started:.0f} s", file=sys.stderr)

    with environment(
        HYBRIDVEC_PROFILE=profile,
        HYBRIDVEC_STUDY=str(study.absolute()) if study else "",
        HYBRIDVEC_OUT=str(folder.absolute()),
        HYBRIDVEC_FORCE="1" if overwrite else "",
        HYBRIDVEC_PROGRESS="text",
        # Kernels start in the notebooks' folder, where a relative path would mean another place.
        **{
            name: str(Path(os.environ[name]).expanduser().absolute())
            for name in ("HYBRIDVEC_DATA", "HYBRIDVEC_MIRROR", "HYBRIDVEC_ENCODERS")
            if os.environ.get(name)
        },
        **_sharing_cores(jobs),
        PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}",
    ):
        asyncio.run(in_order(waits(notebooks), run_one, jobs))
