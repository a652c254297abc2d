"""The files of one cached result, and the rule for when it is stale."""

import json
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from hybridvec_nb.files import remove, write_text
from hybridvec_nb.runtime.directories import is_writable
from hybridvec_nb.runtime.source_hash import hash_module

KEY_LENGTH = 32
# Earlier releases wrote log messages to `.said`, and had no manifest.
_SUFFIXES = (".hv", ".checkpoint", ".said", ".json")
_LOCK_NAME = re.compile(rf"[0-9a-f]{{{KEY_LENGTH}}}\.lock")


def measure_size(path: Path) -> int:
    """The bytes in a file or under a directory. Links are not followed; a missing path has 0."""
    try:
        if path.is_dir(follow_symlinks=False):
            return sum(map(measure_size, path.iterdir()))
        return path.lstat().st_size
    except OSError:
        return 0


@dataclass(frozen=True)
class CacheEntry:
    """`KEY.hv` is the result, `KEY.json` its manifest and `KEY.checkpoint` unfinished work."""

    step_directory: Path
    key: str

    def get_path(self, suffix: str) -> Path:
        return self.step_directory / f"{self.key}{suffix}"

    def is_writable(self) -> bool:
        lock_file = self.get_path(".lock")
        if os.path.exists(lock_file) and not os.access(lock_file, os.W_OK):
            return False  # another user's entry
        return is_writable(self.step_directory)

    def list_partial_files(self) -> list[Path]:
        """The temporary files of atomic writes that were killed."""
        return list(self.step_directory.glob(f".partial-*-{self.key}.*"))

    def _list_paths(self) -> list[Path]:
        return [*self.list_partial_files(), *map(self.get_path, _SUFFIXES)]

    def measure_size(self) -> int:
        return sum(map(measure_size, self._list_paths()))

    def write_manifest(
        self, module_hashes: dict[str, str], log_messages: list[tuple[str, bool]]
    ) -> None:
        """`log_messages` pairs each message's text with whether it is a warning."""
        manifest = {
            "interpreter": sys.implementation.cache_tag,
            "module_hashes": module_hashes,
            "log_messages": log_messages,
        }
        write_text(json.dumps(manifest), self.get_path(".json"))

    def read_manifest(self) -> dict[str, Any] | None:
        """None if the manifest is missing or corrupt."""
        try:
            return json.loads(self.get_path(".json").read_bytes())
        except OSError, ValueError:
            return None

    def is_stale(self) -> bool:
        """Whether no call can have this key under the installed package and interpreter."""
        manifest = self.read_manifest()
        if manifest is None or manifest["interpreter"] != sys.implementation.cache_tag:
            return True
        module_hashes = manifest["module_hashes"].items()
        return any(hash_module(module) != sha256 for module, sha256 in module_hashes)

    def create_lock(self, timeout: float = -1) -> FileLock:
        # The lock file marks the entry as ours, so it must outlast the lock.
        return FileLock(self.get_path(".lock"), timeout=timeout, preserve_lock_file=True)

    def remove_unless_locked(self) -> bool:
        """Remove the entry. Returns False, and removes nothing, while a process holds its lock."""
        try:
            with self.create_lock(timeout=0):
                for path in self._list_paths():
                    remove(path)
                if os.name == "posix":  # Windows can't unlink an open file
                    self.get_path(".lock").unlink()
        except Timeout:
            return False
        return True


def find_entries(cache_directory: Path) -> Iterator[CacheEntry]:
    """Every entry, identified by the lock file that all releases create before they write one."""
    for lock_file in sorted(cache_directory.glob("*/*.lock")):
        if _LOCK_NAME.fullmatch(lock_file.name):
            yield CacheEntry(lock_file.parent, lock_file.stem)
