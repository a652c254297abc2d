"""The directories that HybridVec writes to, and their substitutes on a read-only system."""

import atexit
import functools
import os
import shutil
import sys
import sysconfig
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

# The conventional home of a user who has none. Nothing can be read from it or written to it.
_MISSING_HOME = Path("/nonexistent")


def _get_user_cache_directory(application: str) -> Path:
    try:
        return user_cache_path(application)
    except RuntimeError:  # HOME is unset, and the user id has no entry in the password database
        return _MISSING_HOME / application


def get_data_directory() -> Path:
    """The directory of downloads and cached results: `HYBRIDVEC_DATA`, or the user's cache."""
    configured = os.environ.get("HYBRIDVEC_DATA")
    if configured:
        return Path(configured).expanduser().absolute()
    return _get_user_cache_directory("hybridvec")


def get_cache_directory() -> Path:
    return get_data_directory() / "cache"


def is_writable(directory: Path) -> bool:
    """Whether this user may create files in `directory`, which need not exist yet."""
    ancestor = next(path for path in (directory, *directory.parents) if os.path.lexists(path))
    return ancestor.is_dir() and os.access(ancestor, os.W_OK | os.X_OK)


@functools.cache
def get_temporary_directory() -> Path:
    """A private directory that is removed when this process exits."""
    directory = tempfile.mkdtemp(prefix="hybridvec-")
    atexit.register(shutil.rmtree, directory, ignore_errors=True)
    return Path(directory)


def configure_numba_cache() -> None:
    """Give numba a cache directory where it has none, or `cache=True` would raise on import.

    numba tries `NUMBA_CACHE_DIR`, then the kernel's own `__pycache__`, then the user's cache.
    """
    configured = os.environ.get("NUMBA_CACHE_DIR")
    if configured and is_writable(Path(configured).absolute()):
        return
    # UMAP's kernels are in site-packages, which an editable install does not share.
    source_directories = (Path(__file__).parent, Path(sysconfig.get_path("purelib")))
    if all(map(is_writable, source_directories)):
        return
    if is_writable(_get_user_cache_directory("numba")):
        return
    cache_directory = get_data_directory() / "numba"
    if not is_writable(cache_directory):
        cache_directory = get_temporary_directory() / "numba"
    os.environ["NUMBA_CACHE_DIR"] = str(cache_directory)
    if "numba" in sys.modules:
        sys.modules["numba"].config.reload_config()
