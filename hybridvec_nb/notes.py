"""Telling the user what was read, and what was left out or decided for them.

Commands and notebooks show every note. In plain Python they go to the logger `hybridvec`, which
by default prints only those that report something left out.
"""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Listener = Callable[[str], object]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_kept: ContextVar[tuple[list[str], ...]] = ContextVar("kept", default=())


class Warned(str):
    """A kept note that was said as a warning."""


def say(text: str, warning: bool = False) -> None:
    for heard in _kept.get():
        heard.append(Warned(text) if warning else text)
    if listener := _listener.get():
        listener(text)
    else:
        logging.getLogger("hybridvec").log(logging.WARNING if warning else logging.INFO, text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def read(source: object, found: str, left_out: Mapping[str, int] | None = None) -> None:
    """`left_out` counts by kind, such as {"rows with no definition": 2}."""
    dropped = "; ".join(f"{kind}: {count:,}" for kind, count in (left_out or {}).items() if count)
    say(f"Read {source}: {found}." + (f" Left out: {dropped}." if dropped else ""), bool(dropped))


@contextmanager
def _set[T](variable: ContextVar[T], value: T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def listening(listener: Listener) -> AbstractContextManager[None]:
    """Send notes to `listener`, in place of the logger."""
    return _set(_listener, listener)


def kept(heard: list[str]) -> AbstractContextManager[None]:
    """Also add each note to `heard`."""
    return _set(_kept, (*_kept.get(), heard))


@contextmanager
def muted() -> Iterator[None]:
    """For the published sources, whose quirks are ours to know."""
    with listening(lambda text: None), _set(_kept, ()):
        yield
