"""The folders that come with the package."""

from pathlib import Path


def shipped(folder: str) -> Path:
    """`folder` as a clone names it, such as `data/papers`. A wheel holds it inside the package."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder
