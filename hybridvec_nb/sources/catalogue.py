"""The sources that HybridVec knows by name."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hybridvec_nb.errors import InputError, suggestion

_RAW = "https://raw.githubusercontent.com"
_NLTK = f"{_RAW}/nltk/nltk_data/5db857e6f7df11eabb5e5665836db9ec8df07e28/packages"
_SPACY = "https://github.com/explosion/spacy-models/releases/download"
_SPACY_RELEASE = "3.8.0"
_CATALOGUE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Source:
    name: str
    holds: str
    credit: str
    terms: str
    url: str = ""
    sha256: str = ""
    github: str = ""  # its path in a mirror
    folder: str = ""  # the part of an archive to keep
    members: tuple[str, ...] = ("*",)  # the files in `folder` to keep
    checked: str = (
        ""  # what in `folder` the `sha256` is for ("." is all); else it is the download's
    )
    conda: str = ""
    gensim: str = ""  # the name of gensim's copy


def _source(name: str, entry: dict[str, Any]) -> Source:
    if shelf := entry.pop("nltk", ""):
        entry |= {"url": f"{_NLTK}/{shelf}/{name}.zip", "folder": name, "conda": "nltk_data"}
    elif repository := entry.pop("repository", ""):
        github = f"{repository}/{entry.pop('file')}"
        entry |= {"url": f"{_RAW}/{github}", "github": github}
    elif archive := entry.pop("archive", ""):
        owner, project, commit = archive.split("/")
        github = f"{owner}/{project}/archive/{commit}.zip"
        entry |= {"url": f"https://github.com/{github}", "github": github}
        # GitHub packs an archive anew for each request, so only its members have stable bytes.
        entry |= {"folder": f"{project}-{commit}", "checked": "."}
        entry["members"] = tuple(entry["members"])
    return Source(name, **entry)


def _sources_of(group: dict[str, Any]) -> list[Source]:
    shared = {key: value for key, value in group.items() if not isinstance(value, dict)}
    return [_source(name, shared | own) for name, own in group.items() if name not in shared]


def _pipeline_name(language: str) -> str:
    return f"{language}_core_{'web' if language in ('en', 'zh') else 'news'}_lg"


def _pipeline(language: str) -> Source:
    name = _pipeline_name(language)
    release = f"{name}-{_SPACY_RELEASE}"
    entry = {
        "holds": f"Word vectors and a dependency parser for the language {language}",
        "credit": "Explosion",
        "terms": f"Stated at spacy.io/models/{language}",
        "url": f"{_SPACY}/{release}/{release}-py3-none-any.whl",
        "folder": f"{name}/{release}",
        "conda": f"spacy-model-{name}={_SPACY_RELEASE}",
    }
    return Source(name, **entry | _CATALOGUE["pipelines"].get(language, {}))


# Half a gigabyte each, so all but the English one are fetched only when they are named.
PIPELINES = {s.name: s for s in map(_pipeline, _CATALOGUE["pipelines"]["words"].split())}
SOURCES = {"en_core_web_lg": PIPELINES["en_core_web_lg"]} | {
    source.name: source for group in _CATALOGUE["group"] for source in _sources_of(group)
}


def pipeline_for(language: str) -> str | None:
    """The name of spaCy's pipeline with a table of words for a language code, such as `de`."""
    name = _pipeline_name(language.lower())
    return name if name in PIPELINES else None


def named(name: str) -> Source:
    if source := SOURCES.get(name) or PIPELINES.get(name):
        return source
    if name in map(_pipeline_name, _CATALOGUE["pipelines"]["floret"].split()):
        raise InputError(
            f"{name} has floret vectors, which are pieces of words and no table of words. "
            "Name a file of word vectors for that language, such as fastText's."
        )
    raise InputError(f"There is no source {name!r}. {suggestion(name, SOURCES | PIPELINES)}")
