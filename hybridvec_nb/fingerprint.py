"""Hashes of code and of the data that it works on, for cache keys.

The package's code is hashed by the file, with all that the file imports. An analyst's own code is
hashed as it stands in memory, with the globals that it names. A library's goes by its name.
Comments and docstrings are never hashed.
"""

import copyreg
import dis
import functools
import inspect
import site
import sys
import sysconfig
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from hybridvec_nb import store
from hybridvec_nb.errors import InputError
from hybridvec_nb.runtime.bytecode import normalise_bytecode
from hybridvec_nb.runtime.source_hash import hash_module

_SCALARS = {str, int, float, bool, bytes, type(None)}


@functools.cache
def _is_own(module: str) -> bool:
    """Whether a module is the analyst's: a notebook, or a file that was not installed."""
    top = module.partition(".")[0]
    if top in ("__main__", "experiments"):
        return True
    if top == __package__ or top in sys.stdlib_module_names:
        return False
    spec = getattr(sys.modules[top], "__spec__", None) if top in sys.modules else find_spec(top)
    place = spec and (spec.origin or next(iter(spec.submodule_search_locations or ()), None))
    installed = (*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib"))
    return not place or not any(Path(place).is_relative_to(folder) for folder in installed)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


class _Hasher:
    def __init__(self) -> None:
        # By id. The value is held too, so that its id is not given to another.
        self.seen: dict[int, tuple[Any, str]] = {}
        self.module_hashes: dict[str, str] = {}

    def hash_package_module(self, name: str) -> str | None:
        """None for a module outside the package."""
        sha256 = self.module_hashes.get(name) or hash_module(name)
        if sha256:
            self.module_hashes[name] = sha256
        return sha256

    def __call__(self, value: Any) -> Any:
        if type(value) in _SCALARS:
            return value
        if id(value) not in self.seen:
            self.seen[id(value)] = value, "itself"
            self.seen[id(value)] = value, store.digest(self.parts(value))
        return {"sha256": self.seen[id(value)][1]}

    def named(self, values: dict[str, Any], kind: str) -> dict[str, Any]:
        hashes = {}
        for name, value in values.items():
            try:
                hashes[name] = self(value)
            except TypeError, RecursionError:
                raise InputError(
                    f"Can't cache this call: the {kind} `{name}`, a {type(value).__name__}, has no "
                    "content that a key could cover. Pass what the function needs from it as "
                    "arguments: numbers, text, lists, arrays, frames, Vectors, settings or a Path."
                ) from None
        return hashes

    def parts(self, value: Any) -> Any:
        kind = type(value)
        if kind in (list, tuple):
            plain = set(map(type, value)) <= _SCALARS
            return kind.__name__, value if plain else list(map(self, value))
        if kind is dict:
            return "dict", self(list(value)), self(list(value.values()))
        if kind in (set, frozenset):
            return "set", sorted(repr(self(item)) for item in value)
        if kind is CodeType:
            return self(normalise_bytecode(value))
        if kind is FunctionType:
            return self.function(value)
        if isinstance(value, ModuleType):
            return self.module(value.__name__, vars(value))
        if isinstance(value, type):
            return self.cls(value)
        if inspect.ismethod(value):
            return self(value.__func__), self(value.__self__)
        if isinstance(value, property):
            return self(value.fget)
        if isinstance(value, functools.cached_property):
            return self(value.func)
        if callable(value) and hasattr(value, "__wrapped__") or kind is classmethod:
            return self(value.__wrapped__)
        with suppress(TypeError):
            return self(kind), store.compute_fast_digest(value)
        # Any other object is what it would be copied from.
        reduce = copyreg.dispatch_table.get(kind)
        made = reduce(value) if reduce else value.__reduce_ex__(4)
        if isinstance(made, str):
            return getattr(value, "__module__", None), made
        return [self(list(part) if isinstance(part, Iterator) else part) for part in made]

    def module(self, name: str, used: Collection[str], within: tuple[str, ...] = ()) -> Any:
        if module_hash := self.hash_package_module(name):
            return module_hash
        if name in within or not _is_own(name):
            return name
        members = vars(sys.modules[name])
        chosen = {key: members[key] for key in sorted(used) if key in members and key[:2] != "__"}
        return self.variables(chosen, used, (*within, name))

    def variables(
        self, values: dict[str, Any], used: Collection[str], within: tuple[str, ...] = ()
    ) -> Any:
        """Of an analyst's module among them, only the names that are `used` count."""
        return {
            name: self.module(value.__name__, used, within)
            if isinstance(value, ModuleType)
            else self.named({name: value}, "variable")
            for name, value in values.items()
        }

    def function(self, function: FunctionType) -> Any:
        module = function.__globals__.get("__name__", "__main__")
        module_hash = self.hash_package_module(module)
        if not module_hash and not _is_own(module):
            return module, function.__qualname__, self(getattr(function, "__wrapped__", None))
        codes = list(_nested(function.__code__))
        used = {name for code in codes for name in code.co_names}
        values, imported = {}, []
        for name, cell in zip(codes[0].co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # not yet assigned
                values[name] = cell.cell_contents
        if module_hash:
            code = module_hash, function.__qualname__, self(function.__code__)
            return code, self.variables(values, used)
        for step in (step for code in codes for step in dis.get_instructions(code)):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in function.__globals__:
                values.setdefault(step.argval, function.__globals__[step.argval])
            elif step.opname == "IMPORT_NAME":
                imported.append(self.imported(step.argval, used, function))
        defaults = {"defaults": [function.__defaults__, function.__kwdefaults__]}
        return self(function.__code__), self.variables(values | defaults, used), imported

    def imported(self, name: str, used: set[str], function: FunctionType) -> Any:
        """A module that a function imports as it runs."""
        package = function.__globals__.get("__package__")
        if package and (not name or find_spec(f"{package}.{name.partition('.')[0]}")):
            name = f"{package}.{name}".rstrip(".")
        try:
            if _is_own(name):
                __import__(name, fromlist=sorted(used))
        except ImportError:
            return name
        return self.module(name, used)

    def cls(self, cls: type) -> Any:
        if not _is_own(cls.__module__):
            return cls.__qualname__, self.module(cls.__module__, ())
        members = {
            name: item for name, item in vars(cls).items() if not _is_bookkeeping(name, item)
        }
        fields = getattr(cls, "__dataclass_fields__", {}).values()
        members["factories"] = [f.default_factory for f in fields if callable(f.default_factory)]
        return cls.__qualname__, self(cls.__bases__), self.named(members, "attribute")


def _is_bookkeeping(name: str, member: Any) -> bool:
    """What `dataclass`, `Enum` and the like keep in a class for themselves."""
    if isinstance(member, FunctionType):
        return name in ("__repr__", "__annotate_func__")
    special = name.startswith("_") and name.endswith("_") or name == "_abc_impl"
    return special or inspect.isdatadescriptor(member) and not isinstance(member, property)


def code_version(function: Callable[..., Any]) -> str:
    """A hash of everything but its arguments that a function's result depends on."""
    return store.digest(_Hasher().named({"function": function}, "callable"))


def hash_call(
    function: Callable[..., Any], arguments: dict[str, Any]
) -> tuple[str, dict[str, str]]:
    """Return a call's cache key, and the hash of each package module that the key covers."""
    hasher = _Hasher()
    function_hash = hasher.named({"function": function}, "callable")
    argument_hashes = hasher.named(arguments, "argument")
    key = store.digest([sys.implementation.cache_tag, function_hash, argument_hashes])
    return key, hasher.module_hashes
