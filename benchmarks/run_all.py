"""Run the named benchmarks, or all of them, one after another."""

import subprocess
import sys
from pathlib import Path

BENCHMARKS = (
    "first_result",
    "node2vec_speed",
    "thesaurus_speed",
    "cluster",
    "reading",
    "analogies",
    "cpae",
    "encode",
)

if __name__ == "__main__":
    for name in sys.argv[1:] or BENCHMARKS:
        print(f"\n== {name}", flush=True)
        subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
