"""Caching what an analyst defines in a cell, or in a module beside the notebooks."""

import functools
import importlib
import subprocess
import sys

import numpy as np
import pytest

from hybridvec_nb import cache, notes
from hybridvec_nb.errors import InputError

pytestmark = pytest.mark.usefixtures("empty_data_folder")

CELL = """
import dataclasses, enum, functools, re, typing
import numpy as np
from hybridvec_nb.core import linalg

OFFSET, WORD, unused = np.array([1]), re.compile("a+"), 0
class Kind(enum.Enum):
    ONE = 1
class Pair(typing.NamedTuple):
    left: int = 0
@dataclasses.dataclass
class Scale:
    by: int = 2
    more: list = dataclasses.field(default_factory=lambda: [0])
    @property
    def factor(self): return self.by + 0 + self.more[0]
@functools.cache
def triangle(n): return n and n + triangle(n - 1)
def shifted(by):
    return lambda x: x + by
shift = shifted(10)
def helper(x, power=1): return x ** power
def f(x):
    print("ran")
    assert linalg and "a" in {"a", "b", "c"}
    parts = [Scale().factor * helper(x) + int(OFFSET[0]) for _ in WORD.findall("a b")]
    return shift(sum(parts)) + triangle(2) + Kind.ONE.value + Pair().left
"""


def defined(source):
    namespace = {"__name__": "__main__"}
    exec(source, namespace)
    return namespace["f"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("triangle(2)", "triangle(3)"),
        ("np.array([1])", "np.array([5])"),
        ('"a+"', '"[ab]"'),
        ("ONE = 1", "ONE = 2"),
        ("left: int = 0", "left: int = 1"),
        ("by: int = 2", "by: int = 3"),
        ("lambda: [0]", "lambda: [1]"),
        ("self.by + 0", "self.by + 1"),
        ("n and n +", "n and 2 * n +"),
        ("shifted(10)", "shifted(20)"),
        ("power=1", "power=2"),
    ],
)
def test_any_edit_that_changes_the_result_changes_the_key(old, new):
    assert cache.cached(defined(CELL), 3) == 21
    edited = defined(CELL.replace(old, new))
    assert cache.cached(edited, 3) == edited(3) != 21


def test_remarks_and_unused_variables_keep_the_key(capsys):
    for source in (CELL, "# A remark\n\n" + CELL + "unused = 1"):
        assert cache.cached(defined(source), 3) == 21
    assert capsys.readouterr().out == "ran\n"


def test_the_key_is_the_same_in_another_process():
    program = f"{CELL}\nfrom hybridvec_nb import fingerprint\nprint(fingerprint.code_version(f))"
    assert len({subprocess.check_output([sys.executable, "-c", program]) for _ in range(2)}) == 1


@pytest.mark.parametrize(
    "source", ["import mine\ndef f(): return mine.g()", "def f():\n from mine import g; return g()"]
)
def test_a_module_of_ones_own_is_followed(source, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    for value in (1, 200):
        (tmp_path / "mine.py").write_text(f"VALUE = {value}\ndef g(): return VALUE")
        sys.modules.pop("mine", None)
        importlib.invalidate_caches()
        assert cache.cached(defined(source)) == value


def test_functions_as_arguments_and_partial_calls():
    def apply(function, x):
        return function(x)

    assert [cache.cached(apply, f, 4.0) for f in (np.sqrt, np.square, lambda x: -x)] == [2, 16, -4]
    assert [cache.cached(functools.partial(apply, f), 4.0) for f in (np.sqrt, abs)] == [2, 4]


def test_what_cannot_be_keyed_or_stored_is_named():
    with pytest.raises(InputError, match="variable `rows`, a generator.*as arguments"):
        cache.cached(defined("rows = (n for n in [1])\ndef f(): return next(rows)"))
    with pytest.raises(InputError, match="argument `items`, a generator"):
        cache.cached(lambda items: sum(items), (n for n in [1]))
    with pytest.raises(InputError, match="what f returned. A object can't.*Return numbers"):
        cache.cached(defined("def f(): return object()"))


def test_notes_are_said_again_from_the_cache(capsys):
    function = defined("from hybridvec_nb import notes\ndef f(): print('ran'); notes.say('Read 2')")
    heard = []
    with notes.listening(heard.append):
        cache.cached(function)
        cache.cached(function)
    assert (heard, capsys.readouterr().out) == (["Read 2", "Read 2"], "ran\n")


def test_a_warning_is_still_one_from_the_cache(caplog):
    for _ in range(2):
        cache.cached(notes.read, "a.csv", "2 rows", {"empty rows": 1})
    assert [record.levelname for record in caplog.records] == ["WARNING", "WARNING"]
