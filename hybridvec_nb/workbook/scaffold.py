"""A new study's folder: the notebooks and a study file."""

import json
from pathlib import Path
from typing import Any

from hybridvec_nb.files import write_text
from hybridvec_nb.settings import Section
from hybridvec_nb.shipped import shipped
from hybridvec_nb.study import SECTIONS, load_study

_INTRODUCTION = """\
# A HybridVec study. Every setting is listed with its value under the `quick` profile.
# Remove the `# ` before one to change it. Paths are relative to this file.

## Without this line `run` takes "quick", and `build` takes "full". There is also "paper".
# profile = "quick"
# seed = 0
## Where PyTorch trains and encodes: "auto", "cpu", "cuda" or "mps".
# device = "auto"
"""


def as_toml(value: Any) -> str:
    if isinstance(value, Section):
        value = value.model_dump(exclude_defaults=True)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(k)} = {as_toml(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(as_toml, value))}]"
    return json.dumps(value)


def described_settings(section: Section, prefix: str = "") -> dict[str, tuple[Any, str]]:
    """Each setting's value and description, with a nested one under a dotted name."""
    found: dict[str, tuple[Any, str]] = {}
    for name, field in type(section).model_fields.items():
        value = getattr(section, name)
        if isinstance(value, Section):
            found |= described_settings(value, f"{prefix}{name}.")
        else:
            found[prefix + name] = (value, field.description or "")
    return found


def study_template() -> str:
    quick, full, lines = load_study("quick"), load_study("full"), [_INTRODUCTION]
    for name in ("domain", *(section for section in SECTIONS if section != "domain")):
        lines.append(f"[{name}]")
        in_full = described_settings(getattr(full, name))
        for setting, (value, description) in described_settings(getattr(quick, name)).items():
            if (other := in_full[setting][0]) != value:
                description += f" Under `full`: {'unset' if other is None else as_toml(other)}."
            shown = "..." if value is None else as_toml(value)
            lines += [f"## {description}", f"# {setting} = {shown}"]
        lines.append("")
    return "\n".join(lines)


def init(folder: Path) -> list[Path]:
    """Write what `folder` lacks, and return those files. No file is ever replaced."""
    packaged = shipped("notebooks")
    files = {
        folder / "notebooks" / file.relative_to(packaged): file.read_text(encoding="utf-8")
        for file in sorted([*packaged.glob("*.ipynb"), *packaged.glob("experiments/*.*")])
    } | {folder / "study.toml": study_template()}
    missing = [path for path in files if not path.exists()]
    for path in missing:
        write_text(files[path], path)
    return missing
