"""The command that shows and prunes the cache."""

import os
import re
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from hybridvec_nb.errors import InputError

if TYPE_CHECKING:
    from hybridvec_nb.runtime.cache_entries import CacheEntry

_REFERENCE_CORPUS = "reference-corpus"


def _format_size(byte_count: int) -> str:
    return f"{byte_count / 1e6:,.1f} MB"


def _format_row(step: str, entry_count: object, size: str, stale_size: str) -> str:
    return f"{step:48}{entry_count:>8}{size:>14}{stale_size:>14}"


def _find_reference_corpus_files(cache_directory: Path) -> list[Path]:
    """The text files that `sources.corpora.reference_corpus` writes, which have no manifest."""
    files = cache_directory.glob(f"{_REFERENCE_CORPUS}/*/*.txt")
    candidates = [file for file in files if re.fullmatch("[0-9a-f]{16}", file.parent.name)]
    if not candidates:
        return []
    from hybridvec_nb.sources.corpora import REFERENCE_PARTS

    return [file for file in candidates if file.stem in REFERENCE_PARTS]


def _remove_entries(entries: list[CacheEntry], corpus_files: list[Path]) -> None:
    removed_count = removed_bytes = skipped_count = 0
    for entry in entries:
        byte_count = entry.measure_size()
        if entry.is_writable() and entry.remove_unless_locked():
            removed_count += 1
            removed_bytes += byte_count
        else:
            skipped_count += 1
    for file in corpus_files:
        # These files have no lock, and the step that holds another entry's lock may read them.
        if skipped_count or not os.access(file.parent, os.W_OK):
            skipped_count += 1
            continue
        removed_count += 1
        removed_bytes += file.stat().st_size
        file.unlink()
    print(f"Entries removed: {removed_count:,} ({_format_size(removed_bytes)}).")
    if skipped_count:
        print(f"Entries skipped as in use or read-only: {skipped_count:,}.")


def _print_usage(entries: list[CacheEntry], corpus_files: list[Path]) -> None:
    sizes: dict[str, list[int]] = defaultdict(list)
    stale_bytes: dict[str, int] = defaultdict(int)
    for entry in entries:
        step = entry.step_directory.name
        sizes[step].append(entry.measure_size())
        if entry.is_stale():
            stale_bytes[step] += sizes[step][-1]
    for file in corpus_files:
        sizes[_REFERENCE_CORPUS].append(file.stat().st_size)
    steps = sorted(sizes, key=lambda step: -sum(sizes[step]))
    rows = [(step, sizes[step], stale_bytes[step]) for step in steps]
    all_sizes = [size for step in steps for size in sizes[step]]
    rows.append(("Total", all_sizes, sum(stale_bytes.values())))
    print(_format_row("Step", "Entries", "Size", "Stale"))
    for step, entry_sizes, stale_size in rows:
        total_size = _format_size(sum(entry_sizes))
        print(_format_row(step, len(entry_sizes), total_size, _format_size(stale_size)))


def manage_cache(
    clear: Annotated[
        bool,
        Option("--clear", help="Remove the stale results, which the installed code can't use."),
    ] = False,
    remove_all: Annotated[
        bool, Option("--all", help="With --clear: remove every result. Downloads are kept.")
    ] = False,
) -> None:
    """Show the cache's size by step, or remove results from it."""
    from hybridvec_nb.runtime.cache_entries import find_entries, measure_size
    from hybridvec_nb.runtime.directories import get_cache_directory, get_data_directory

    if remove_all and not clear:
        raise InputError("--all requires --clear. Use `hybridvec cache --clear --all`.")
    cache_directory = get_cache_directory()
    if remove_all:
        corpus_files = _find_reference_corpus_files(cache_directory)
        _remove_entries(list(find_entries(cache_directory)), corpus_files)
    elif clear:
        _remove_entries([entry for entry in find_entries(cache_directory) if entry.is_stale()], [])
    _print_usage(list(find_entries(cache_directory)), _find_reference_corpus_files(cache_directory))
    sources_directory = get_data_directory() / "sources"
    print(f"\nCached results are in {cache_directory}")
    print(f"Downloads take {_format_size(measure_size(sources_directory))} in {sources_directory}")
