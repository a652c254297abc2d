"""Progress: a bar that clears itself in a notebook or a terminal, and occasional lines in a log."""

import os
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from tqdm.std import tqdm

LOG_INTERVAL_SECONDS = 15.0


def wipe() -> str:
    """What clears a bar from the terminal's line, before other text is printed there."""
    return "\r\x1b[K" if sys.stderr.isatty() else ""


class _CellOutput:
    """A line under a cell that is redrawn, and ends empty. A widget would not survive saving."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.handle: Any = None

    def write(self, text: str) -> None:
        from IPython.display import display

        shown = {"text/plain": text.strip()} if text.strip() else {}
        if self.handle:
            self.handle.update(shown, raw=True)
        elif shown:
            self.handle = display(shown, raw=True, display_id=True)


class LogOutput:
    """Prints a redrawn bar to standard error as plain lines, one per `LOG_INTERVAL_SECONDS`."""

    def __init__(self) -> None:
        self._last_line_time = time.monotonic()

    def write(self, text: str) -> None:
        now = time.monotonic()
        if text.strip() and now - self._last_line_time >= LOG_INTERVAL_SECONDS:
            self._last_line_time = now
            print(text.strip(), file=sys.stderr, flush=True)


def _in_notebook() -> bool:
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


def progress(
    iterable: Iterable[Any] | None = None,
    *,
    total: float | None = None,
    desc: str = "",
    unit: str = "it",
    **options: Any,
) -> Any:
    visible = {"disable": False, "ncols": 90, "mininterval": 0.5}
    if os.environ.get("HYBRIDVEC_PROGRESS") == "text":  # the runner relays these to its own stderr
        options = visible | options
    elif _in_notebook():
        options = visible | options | {"file": _CellOutput(), "position": 0, "leave": False}
    elif not sys.stderr.isatty():
        # `ncols=0` gives the counts and times without a drawn bar.
        options = visible | options | {"file": LogOutput(), "position": 0, "ncols": 0}
    options = {"disable": None, "leave": False, "delay": 1.0} | options
    return tqdm(iterable, total=total, desc=desc, unit=unit, **options)


@contextmanager
def waiting(desc: str) -> Iterator[None]:
    """Show the time that a long call with no steps has taken so far."""
    done = threading.Event()
    with progress(desc=desc, bar_format="{desc}: {elapsed}", miniters=0) as bar:

        def tick() -> None:
            while not done.wait(1.0):
                bar.update(0)

        clock = threading.Thread(target=tick, daemon=True)
        clock.start()
        try:
            yield
        finally:
            done.set()
            clock.join()
