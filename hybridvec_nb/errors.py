"""Errors whose message is meant for the user, and is shown without a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class HybridVecError(Exception):
    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return [f"{type(self).__name__}: {self}"]


class InputError(HybridVecError, ValueError):
    """A file, setting or argument that can't be used as it is."""


class UnknownWord(InputError, KeyError):
    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would put the message in quotes


class Unavailable(HybridVecError):
    """A source that can't be had on this machine."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the closest known name, or else lists them."""
    names = sorted(known)
    close = get_close_matches(name, names, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(names)}."


class BadLine(Exception):
    """A line's number and its fault, for `blaming` to report with the file's name."""


@contextmanager
def blaming(name: object, kind: str) -> Iterator[None]:
    """Each format's library has errors of its own, and a damaged file may raise any."""
    try:
        yield
    except HybridVecError, MemoryError:
        raise
    except BadLine as error:
        raise InputError(f"{name}, line {error.args[0]}: {error.args[1]}.") from None
    except Exception as error:
        problem = f"{name} is not a readable {kind} ({str(error)[:200]})"
        raise InputError(f"{problem}. Save it again, or as plain text.") from error
