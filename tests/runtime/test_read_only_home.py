"""An unprivileged user with a read-only installation and no writable home."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import hybridvec_nb

UNKNOWN_USER_ID = 54321  # it has no entry in the password database
PRELUDE = """
from hybridvec_nb import cache
def square(value):
    print("computed", value)
    return value * value
"""


@pytest.fixture
def install_directory():
    # Other users can't enter pytest's own temporary directories.
    with tempfile.TemporaryDirectory() as name:
        package = Path(hybridvec_nb.__file__).parent
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(package, Path(name, "hybridvec_nb"), ignore=ignore)
        yield Path(name)


def run_program(program, directory, user=None, **variables):
    return subprocess.run(
        [sys.executable, "-c", program],
        cwd=directory,
        env={"PYTHONPATH": str(directory), **variables},
        user=user,
        group=user,
        extra_groups=[] if user else None,
        capture_output=True,
        text=True,
    )


def run_unprivileged(program, directory, **variables):
    subprocess.run(["chmod", "-R", "a+rX,a-w", directory], check=True)
    user = UNKNOWN_USER_ID if os.getuid() == 0 else None
    try:
        return run_program(program, directory, user, **variables)
    except PermissionError:
        pytest.skip("another user can't run this interpreter")


def test_kernels_and_cache_work_and_download_names_variable(install_directory):
    program = f"""
import numba  # which reads its configuration before HybridVec can set it
{PRELUDE}
import hybridvec_nb.formats.vector_text
print([cache.cached(square, 3) for _ in range(2)])
from hybridvec_nb.errors import Unavailable
from hybridvec_nb.sources import fetch
try:
    fetch.path("wordnet")
except Unavailable as error:
    print(error)
"""
    # A user who runs the tests has a home in the password database, so HOME must hide it.
    variables = {} if os.getuid() == 0 else {"HOME": str(install_directory)}
    process = run_unprivileged(program, install_directory, **variables)
    assert process.stdout.startswith("computed 3\n[9, 9]\n"), process.stderr
    assert "not writable: set HYBRIDVEC_DATA" in process.stdout
    assert process.stderr.count("Set HYBRIDVEC_DATA") == 1 and "Traceback" not in process.stderr


def test_read_only_cache_is_read(install_directory):
    variables = {"HYBRIDVEC_DATA": str(install_directory / "data"), "HOME": "/nonexistent"}
    program = f"{PRELUDE}\nprint(cache.cached(square, 3))"
    assert run_program(program, install_directory, **variables).stdout == "computed 3\n9\n"
    process = run_unprivileged(program, install_directory, **variables)
    assert (process.stdout, process.stderr) == ("9\n", "")
