"""The options that several commands share."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

if TYPE_CHECKING:
    from hybridvec_nb.study import Study

Profile = Annotated[str | None, Option(help="quick (the default), full or paper.")]
StudyFile = Annotated[Path | None, Option(help="A study file; ./study.toml if there is one.")]
RunFolder = Annotated[Path | None, Option(help="The run's folder; reports/PROFILE by default.")]
Threads = Annotated[int | None, Option(min=1, help="All cores by default.")]
Device = Annotated[str | None, Option(help="auto (the default), cpu, cuda or mps.")]
Column = Annotated[str | None, Option(help="The text column of a CSV, JSON Lines or Parquet file.")]
ModelFile = Annotated[Path, Argument(help="A model, from `hybridvec build -o NAME.hv`.")]
Sheet = Annotated[str | None, Option(help="The one sheet of a workbook to read.")]
Encoding = Annotated[
    str | None, Option(help="Of text files that are not Unicode or Windows-1252, such as cp1250.")
]
Force = Annotated[
    bool,
    Option(
        "--force",
        help="Replace a file that HybridVec did not write, or a model that has added terms.",
    ),
]
GeneralWords = Annotated[
    int | None,
    Option(min=0, help="Keep only the domain's words and this many of the commonest general ones."),
]
IncludePrivate = Annotated[
    bool,
    Option("--include-private", help="Also write the corpus's sentences and rare words into it."),
]
VectorOutput = Annotated[
    Path, Option("--output", "-o", help="A .txt, .vec, .bin, .hv, .npz, .tsv or .spacy file.")
]


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None and value != []}


def study_file(file: Path | None) -> Path | None:
    from hybridvec_nb.study import nearby_study_file

    return file or nearby_study_file()


def chosen_study(profile: str | None, file: Path | None, **changes: Any) -> Study:
    from hybridvec_nb.sources.fetch import use_files
    from hybridvec_nb.study import load_study

    study = load_study(profile, study_file(file), **changes)
    use_files(study.data.files)
    return study
