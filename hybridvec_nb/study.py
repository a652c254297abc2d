"""A study: a profile's settings, changed by a TOML file and then by a notebook's parameters."""

import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import Field

from hybridvec_nb import notes
from hybridvec_nb.errors import InputError, suggestion
from hybridvec_nb.files import PathLike, open_binary
from hybridvec_nb.runtime.device_setting import DeviceName, get_device_setting, use_device
from hybridvec_nb.settings import Section
from hybridvec_nb.settings.data import Settings as Data
from hybridvec_nb.settings.definitions import Settings as Definitions
from hybridvec_nb.settings.domain import Settings as Domain
from hybridvec_nb.settings.evaluation import Settings as Evaluation
from hybridvec_nb.settings.fusion import Settings as Fusion
from hybridvec_nb.settings.jobs import Settings as Jobs
from hybridvec_nb.settings.maps import Settings as Maps
from hybridvec_nb.settings.network import Settings as Network
from hybridvec_nb.settings.thesaurus import Settings as Thesaurus
from hybridvec_nb.settings.translation import Settings as Translation
from hybridvec_nb.settings.unseen import Settings as Unseen
from hybridvec_nb.threads import limited, thread_count

PROFILES = ("quick", "full", "paper")
# The settings that may name files. In a study file they are relative to that file.
PATH_SETTINGS = {
    "data": ("pretrained", "second_pretrained", "files"),
    "thesaurus": ("corpus", "counts", "ngrams", "published"),
    "translation": ("files",),
    "domain": ("corpus", "dictionary", "terms", "vectors", "graph", "test_sets"),
    "jobs": ("model", "queries", "against", "reviewed"),
}
# These name either a directory, which is relative to the study file too, or a model on the hub.
ENCODER_SETTINGS = {"fusion": ("gloss_encoder", "word_encoder"), "domain": ("encoder",)}
# Settings of earlier releases, which a study file may still hold.
RETIRED = {
    "fusion": {"scatter": "no noise is added to vectors"},
    "domain": {"contexts": "every word now serves as a context"}
    | dict.fromkeys(("shots", "repeats"), "the example no longer classifies topics"),
}


def project_folder() -> Path:
    """The current folder, or its parent for a notebook's kernel."""
    here = Path.cwd()
    return here.parent if here.name == "notebooks" else here


def nearby_study_file() -> Path | None:
    """`HYBRIDVEC_STUDY`, or else the `study.toml` that `hybridvec init` writes."""
    if "HYBRIDVEC_STUDY" in os.environ:
        return Path(chosen) if (chosen := os.environ["HYBRIDVEC_STUDY"]) else None
    beside = project_folder() / "study.toml"
    return beside if beside.is_file() else None


class Study(Section):
    profile: Literal["quick", "full", "paper"] = Field(description="The defaults to start from.")
    seed: int = Field(0, ge=0, lt=2**31, description="Seeds every random choice.")
    threads: int = Field(
        default_factory=thread_count, gt=0, description="All cores unless it is set."
    )
    device: DeviceName = Field(
        default_factory=get_device_setting, description="Where PyTorch trains and encodes."
    )
    data: Data
    thesaurus: Thesaurus
    network: Network
    definitions: Definitions
    fusion: Fusion
    evaluation: Evaluation
    maps: Maps
    unseen: Unseen
    translation: Translation
    domain: Domain
    jobs: Jobs

    @contextmanager
    def apply_runtime_settings(self) -> Iterator[None]:
        """Apply `device` and `threads`. Without a chosen count, libraries keep their own."""
        is_chosen = "threads" in self.model_fields_set or os.environ.get("HYBRIDVEC_THREADS")
        thread_limit = limited(self.threads) if is_chosen else nullcontext()
        with thread_limit, use_device(self.device):
            yield


_TOP_LEVEL_SETTINGS = ("profile", "seed", "threads", "device")
SECTIONS = tuple(name for name in Study.model_fields if name not in _TOP_LEVEL_SETTINGS)


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for name, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(name), dict)
        merged[name] = _merged(base[name], value) if both_tables else value
    return merged


def _anchored(value: Any, folder: Path) -> Any:
    if isinstance(value, list):
        return [_anchored(item, folder) for item in value]
    if isinstance(value, dict):
        return {name: _anchored(item, folder) for name, item in value.items()}
    if not isinstance(value, str) or not value:
        return value
    path = folder / Path(value).expanduser()
    is_catalogue_name = not path.exists() and not set(value) & set("./\\*")
    return value if is_catalogue_name else str(path)


def _resolve_encoder_path(value: Any, study_directory: Path) -> Any:
    if not isinstance(value, str) or value in ("", "auto"):
        return value
    path = study_directory / Path(value).expanduser()
    is_hub_name = re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?(@[0-9a-f]+)?", value)
    directory = Path(re.sub(r"@[0-9a-f]{40,64}$", "", str(path)))
    return value if is_hub_name and not directory.is_dir() else str(path)


def _read(file: PathLike) -> dict[str, Any]:
    with open_binary(file) as stream:
        try:
            values = tomllib.loads(stream.read().decode("utf-8-sig"))
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise InputError(f"{file} is not valid TOML: {error}. Correct that line.") from error
    for section, reasons in RETIRED.items():
        table = values.get(section)
        for name in reasons.keys() & table.keys() if isinstance(table, dict) else ():
            del values[section][name]
            notes.say(f"{file}: {section}.{name} has no effect, as {reasons[name]}.", warning=True)
    study_directory = Path(file).expanduser().absolute().parent
    resolvers = ((PATH_SETTINGS, _anchored), (ENCODER_SETTINGS, _resolve_encoder_path))
    for settings, resolve in resolvers:
        for section, names in settings.items():
            table = values.get(section)
            if isinstance(table, dict):
                for name in table.keys() & names:
                    table[name] = resolve(table[name], study_directory)
    return values


def _profile(name: str) -> dict[str, Any]:
    profiles = yaml.safe_load((Path(__file__).parent / "settings" / "profiles.yaml").read_bytes())
    empty: dict[str, Any] = {section: {} for section in SECTIONS}
    return _merged(_merged(empty, profiles["every"]), profiles.get(name) or {})


def load_study(
    profile: str | None = None, file: PathLike | None = None, usual: str = "quick", **changes: Any
) -> Study:
    """The profile comes from the argument, the file, `HYBRIDVEC_PROFILE` or `usual`, in turn."""
    values = _read(file) if file else {}
    profile = profile or values.get("profile") or os.environ.get("HYBRIDVEC_PROFILE") or usual
    if profile not in PROFILES:
        raise InputError(f"There is no profile {profile!r}. {suggestion(str(profile), PROFILES)}")
    values = _merged(_profile(profile), values) | {"profile": profile}
    Study.checked(values, f"{file}: ")  # first alone, so that the file gets only its own blame
    return Study.checked(_merged(values, changes))
