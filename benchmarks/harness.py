"""Run a command in a process of its own, and measure its time and peak memory."""

import json
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike, environ

THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "RAYON_NUM_THREADS",
    "HYBRIDVEC_THREADS",
)

# A child's peak memory starts from its parent's, so a small process launches the command.
LAUNCHER = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
done = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, text=True)
seconds = time.perf_counter() - start
used = resource.getrusage(resource.RUSAGE_CHILDREN)
peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
print(json.dumps([seconds, used.ru_utime + used.ru_stime, peak, done.stdout]))
sys.exit(done.returncode)
"""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    cpu_seconds: float
    peak_mb: float  # resident memory of the largest single process
    output: str


def measure(
    command: Sequence[str | PathLike[str] | float],
    threads: int | None = None,
    env: Mapping[str, str] | None = None,
) -> Measurement:
    """Measure `command` from start to exit, with every numerical library held to `threads`."""
    limits = dict.fromkeys(THREAD_VARIABLES, str(threads)) if threads else {}
    arguments = [str(part) for part in command]
    done = subprocess.run(
        [sys.executable, "-c", LAUNCHER, *arguments],
        env={**environ, **limits, **(env or {})},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise RuntimeError(f"{' '.join(arguments)} failed:\n{done.stderr[-2000:]}")
    return Measurement(*json.loads(done.stdout))


def measure_python(code: str, threads: int | None = None) -> Measurement:
    """Measure a snippet in a fresh interpreter, imports included."""
    return measure([sys.executable, "-c", code], threads)
