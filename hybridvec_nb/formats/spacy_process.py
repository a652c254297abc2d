"""Call spaCy in a child process that cannot import PyTorch.

`import spacy` imports PyTorch whenever it is installed, which takes three times as long as spaCy
itself. The child also returns the pipeline's memory to the system when it exits.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from typing import Any

_CHILD_PROGRAM = """
import gc, os, pickle, sys
gc.disable()
sys.modules["torch"] = None
output, sys.stdout = sys.stdout.buffer, sys.stderr
sys.path[:] = pickle.load(sys.stdin.buffer)
function, arguments = pickle.load(sys.stdin.buffer)
import spacy
gc.freeze()
gc.enable()
pickle.dump(function(*arguments), output)
output.flush()
os._exit(0)  # skips deallocating the pipeline
"""
_SINGLE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


def call_without_torch[Result](function: Callable[..., Result], *arguments: Any) -> Result:
    """Return `function(*arguments)`, for a module-level `function` that imports spaCy.

    The call runs in this process if spaCy is already imported, as the caller may have registered
    components. It is also repeated here if the child fails, so that a pipeline that needs PyTorch
    works, and an error is raised with its own type and traceback.
    """
    if "spacy" not in sys.modules:
        child = subprocess.run(
            [sys.executable, "-P", "-c", _CHILD_PROGRAM],
            input=pickle.dumps(sys.path) + pickle.dumps((function, arguments)),
            capture_output=True,
            env=os.environ | _SINGLE_THREAD,
        )
        if child.returncode == 0 and child.stdout.startswith(pickle.PROTO):
            return pickle.loads(child.stdout)
    return function(*arguments)
