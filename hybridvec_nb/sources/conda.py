"""The files of a conda-forge package, for machines that reach nothing but a package mirror."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from hybridvec_nb.errors import Unavailable
from hybridvec_nb.progress import waiting
from hybridvec_nb.sources.failures import Failures


def _run_client(package: str, scratch: Path, failures: Failures, *options: str) -> bytes:
    """Run `conda create` for `package` alone, with `options`. Returns its standard output."""
    program = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if not program:
        raise Unavailable("conda-forge has a copy, but that needs micromamba, mamba or conda.")
    if cause := failures.recall(package):
        raise Unavailable(cause)
    if "--download-only" in options:
        print(f"Fetching {package} from conda-forge. That may take minutes...", file=sys.stderr)
    command = [program, "create", "--yes", "--quiet", "--no-deps", *options]
    command += ["--prefix", str(scratch / "prefix"), "--override-channels", "-c", "conda-forge"]
    # A package cache of its own, so that gigabytes that we don't use leave with the scratch folder.
    environment = os.environ | {"CONDA_PKGS_DIRS": str(scratch / "packages")}
    with waiting(f"Fetching {package}"):
        process = subprocess.run([*command, package], env=environment, capture_output=True)
    if process.returncode:
        output = " ".join((process.stderr or process.stdout).decode(errors="replace").split())
        if len(output) > 600:  # mamba gives the cause first, and conda often last
            output = f"{output[:300]} ... {output[-300:]}"
        cause = f"{Path(program).stem} could not get {package} from conda-forge ({output})."
        failures.remember(package, cause)
        raise Unavailable(cause)
    return process.stdout


def find_package_url(package: str, sha256: str, scratch: Path, failures: Failures) -> str | None:
    """The URL from which the user's client would get `package`, if that file has this `sha256`."""
    output = _run_client(package, scratch, failures, "--dry-run", "--json")
    try:
        records = json.loads(output)["actions"]["FETCH"]
        return next((record["url"] for record in records if record["sha256"] == sha256), None)
    except ValueError, KeyError:
        return None


def unpack(package: str, scratch: Path, failures: Failures) -> Path:
    """Unpack a conda-forge package somewhere in the folder that is returned."""
    # Only download: conda can't install a Python package in a prefix that has no Python.
    _run_client(package, scratch, failures, "--download-only")
    return scratch / "packages"
