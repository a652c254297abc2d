"""Word vectors fused from pretrained vectors, a distributional thesaurus and definitions."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from hybridvec_nb.runtime.directories import configure_numba_cache

if TYPE_CHECKING:
    from hybridvec_nb.core.graph import Graph
    from hybridvec_nb.core.vectors import Vectors
    from hybridvec_nb.model.building import build
    from hybridvec_nb.model.model import Model
    from hybridvec_nb.model.scoring import evaluate
    from hybridvec_nb.model.storage import load

__all__ = ["Graph", "Model", "Vectors", "build", "evaluate", "load"]
_HOMES = {
    "Graph": "core.graph",
    "Model": "model.model",
    "Vectors": "core.vectors",
    "build": "model.building",
    "evaluate": "model.scoring",
    "load": "model.storage",
}

configure_numba_cache()  # before any module defines a kernel
# From its import on, ONNX Runtime otherwise stores a device id and sends usage events to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def __getattr__(name: str) -> Any:
    # Lazy, so that `hybridvec --help` and `load` import only what they use.
    if name in _HOMES:
        return getattr(import_module(f"hybridvec_nb.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
