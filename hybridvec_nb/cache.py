"""Results kept on disk, keyed by the code that made them and the content of its arguments."""

import functools
import inspect
import os
import re
from annotationlib import Format
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hybridvec_nb import notes, store
from hybridvec_nb.errors import InputError
from hybridvec_nb.files import remove
from hybridvec_nb.fingerprint import hash_call
from hybridvec_nb.progress import waiting
from hybridvec_nb.runtime.cache_entries import KEY_LENGTH, CacheEntry
from hybridvec_nb.runtime.directories import (
    get_cache_directory,
    get_temporary_directory,
)

_UNKEYED_PARAMETERS = ("checkpoint", "scheduler")
_CACHE_MISS = object()


def _get_step_name(function: Callable[..., Any]) -> str:
    named: Any = function if hasattr(function, "__name__") else type(function)
    name = f"{named.__module__}.{named.__name__}".removeprefix("hybridvec_nb.")
    return re.sub(r"[^\w.]", "", name.removeprefix("__main__."))


@functools.cache  # warns once
def _get_fallback_directory(cache_directory: Path) -> Path:
    notes.say(
        f"The cache in {cache_directory} is not writable, so new results are discarded on exit. "
        "Set HYBRIDVEC_DATA to a writable directory to keep them.",
        warning=True,
    )
    return get_temporary_directory() / "cache"


def _save_result(result: Any, entry: CacheEntry) -> None:
    try:
        store.save(result, entry.get_path(".hv"))
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        raise InputError(
            f"Can't cache what {entry.step_directory.name} returned. {error.args[0]} Return "
            "numbers, text, arrays, frames with one type to a column, Vectors or a Graph, or "
            "lists and dicts of these."
        ) from None


def _load_result(entry: CacheEntry) -> Any:
    """Load the result and replay its log messages, or return `_CACHE_MISS`."""
    manifest = entry.read_manifest()
    if manifest is None or not os.access(entry.get_path(".hv"), os.R_OK):
        return _CACHE_MISS
    try:
        result = store.load(entry.get_path(".hv"))
    except InputError:
        step = entry.step_directory.name
        notes.say(f"A cached result of {step} is damaged; computing it anew.", warning=True)
        return _CACHE_MISS
    for text, is_warning in manifest["log_messages"]:
        notes.say(text, is_warning)
    return result


def _compute_result(
    function: Callable[..., Any],
    call: inspect.BoundArguments,
    entry: CacheEntry,
    module_hashes: dict[str, str],
) -> None:
    for path in (entry.get_path(".hv"), *entry.list_partial_files()):
        remove(path)
    checkpoint_directory = entry.get_path(".checkpoint")
    if "checkpoint" in call.signature.parameters:
        entry.write_manifest(module_hashes, [])  # or `cache --clear` would remove the checkpoint
        checkpoint_directory.mkdir(exist_ok=True)
        call.arguments["checkpoint"] = checkpoint_directory
    messages: list[str] = []
    with notes.kept(messages):
        result = function(*call.args, **call.kwargs)
    log_messages = [(text, isinstance(text, notes.Warned)) for text in messages]
    entry.write_manifest(module_hashes, log_messages)
    _save_result(result, entry)
    remove(checkpoint_directory)


def cached[T](function: Callable[..., T], /, *args: Any, **kwargs: Any) -> T:
    """Return `function(*args, **kwargs)`, computing it only if it is not in the cache.

    A parameter named `checkpoint` gets a directory that outlives a killed run. `scheduler` says
    where the work is done and not what it is, so it stays out of the key. The function's log
    messages are replayed with its stored result. A read-only cache is read, and new results then
    last until the process exits.

    Raises `InputError` if an argument can't be hashed or the result can't be stored.
    """
    signature = inspect.signature(function, annotation_format=Format.STRING)
    call = signature.bind(*args, **kwargs)
    call.apply_defaults()
    arguments = {
        name: value for name, value in call.arguments.items() if name not in _UNKEYED_PARAMETERS
    }
    key, module_hashes = hash_call(function, arguments)
    step = _get_step_name(function)
    entry = CacheEntry(get_cache_directory() / step, key[:KEY_LENGTH])
    if not entry.is_writable():
        result = _load_result(entry)
        if result is not _CACHE_MISS:
            return result
        entry = CacheEntry(_get_fallback_directory(get_cache_directory()) / step, entry.key)
    entry.step_directory.mkdir(parents=True, exist_ok=True)
    with waiting(step.rpartition(".")[2]), entry.create_lock():
        result = _load_result(entry)
        if result is not _CACHE_MISS:
            return result
        _compute_result(function, call, entry, module_hashes)
        # Read back, so that a first run and a later one see the very same value.
        return store.load(entry.get_path(".hv"))
