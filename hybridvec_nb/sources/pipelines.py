"""Fetch a spaCy pipeline, after checking its required packages and reporting its licence."""

from importlib.util import find_spec
from pathlib import Path

from hybridvec_nb import notes
from hybridvec_nb.errors import Unavailable
from hybridvec_nb.sources import fetch

# By language: the module that spaCy imports, and the distribution that provides it.
_REQUIRED_PACKAGES = {
    "ja": {"sudachipy": "sudachipy", "sudachidict_core": "sudachidict-core"},
    "ru": {"pymorphy3": "pymorphy3"},
    "zh": {"spacy_pkuseg": "spacy-pkuseg"},
}
_NON_COMMERCIAL = "CC BY-NC-SA, which forbids commercial use"
_GPL = "the GNU GPL, a copyleft licence"
# The other pipelines in the catalogue are under MIT or CC BY-SA 4.0.
_RESTRICTIVE_LICENCES = {
    "ca": _GPL,
    "el": _NON_COMMERCIAL,
    "es": _GPL,
    "fr": "the LGPL for Linguistic Resources, a copyleft licence",
    "it": _NON_COMMERCIAL,
    "pl": _GPL,
}


class MissingPackage(Unavailable):
    """A pipeline cannot run, because a package that it imports is not installed."""


def _check_packages(name: str, language: str) -> None:
    required = _REQUIRED_PACKAGES.get(language, {})
    missing = [package for module, package in required.items() if find_spec(module) is None]
    if missing:
        raise MissingPackage(
            f"The spaCy pipeline {name} requires {' and '.join(missing)}. "
            f"Run `pip install {' '.join(missing)}`."
        )


def fetch_pipeline(name: str, *, vectors_only: bool = False) -> Path:
    """Return the path of the catalogue's pipeline `name`, and download it if necessary.

    Before any download, raises `MissingPackage` if the pipeline could not run, and warns if its
    licence is non-commercial or GPL. With `vectors_only`, no package is required.
    """
    language = name.partition("_")[0]
    local_path = fetch.present(name)
    is_vector_file = local_path is not None and local_path.is_file()  # set in [data.files]
    if not vectors_only and not is_vector_file:
        _check_packages(name, language)
    if local_path is None and language in _RESTRICTIVE_LICENCES:
        notes.say(
            f"The spaCy pipeline {name} is licensed under {_RESTRICTIVE_LICENCES[language]}. "
            "A model built on its vectors may be subject to the same terms: see "
            f"spacy.io/models/{language}. To avoid it, set {name} to your own vector file under "
            "[data.files] in a study file.",
            warning=True,
        )
    return fetch.path(name)
