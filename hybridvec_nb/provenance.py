"""What a result was made from: settings, seed, input hashes and versions."""

import os
import platform
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import PurePath
from typing import Any

LIBRARIES = ("hybridvec", "numpy", "scipy", "pandas", "numba", "scikit-learn", "torch")


def without_folders(value: Any) -> Any:
    """Results get shared, and the layout of their author's disk should not go with them."""
    if isinstance(value, dict):
        return {name: without_folders(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [without_folders(item) for item in value]
    if isinstance(value, PurePath) or isinstance(value, str) and PurePath(value).is_absolute():
        return PurePath(value).name
    return value


def unplaced(text: str, files: Iterable[PurePath]) -> str:
    """The same for a note that names some of these files, or a folder above them."""
    folders = {str(folder) for file in files if file.is_absolute() for folder in file.parents[:-1]}
    for folder in sorted(folders, reverse=True):
        text = text.replace(folder + os.sep, "")
    return text


def describe(settings: dict[str, Any], seed: int, inputs: dict[str, str]) -> dict[str, Any]:
    """`inputs` maps each input's name to the SHA-256 of its content."""
    versions = {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES}
    return {
        "settings": without_folders(settings),
        "seed": seed,
        "inputs": inputs,
        "versions": versions,
    }
