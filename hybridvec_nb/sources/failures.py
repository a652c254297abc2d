"""A short memory of failed downloads, so that a dead end costs its wait only once."""

import time
from pathlib import Path
from urllib.parse import quote

from hybridvec_nb.errors import Unavailable

_MEMORY_SECONDS = 300


class Damaged(Unavailable):
    """What arrived is not what was published."""


class Failures:
    """What failed in the last few minutes. It is on disk, as each notebook is its own process."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def _file(self, key: str) -> Path:
        return self._folder / f"{quote(key, safe='')}.unreachable"

    def recall(self, key: str) -> str:
        file = self._file(key)
        is_recent = file.exists() and 0 <= time.time() - file.stat().st_mtime < _MEMORY_SECONDS
        return file.read_text(encoding="utf-8") if is_recent else ""

    def remember(self, key: str, cause: str) -> None:
        self._file(key).write_text(cause, encoding="utf-8")

    def forget(self) -> None:
        for file in self._folder.glob("*.unreachable"):
            file.unlink(missing_ok=True)
