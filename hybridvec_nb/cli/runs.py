"""The commands for a study: its data, its notebooks and their results."""

from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from hybridvec_nb import notes
from hybridvec_nb.cli.options import (
    Force,
    GeneralWords,
    IncludePrivate,
    Profile,
    RunFolder,
    StudyFile,
    chosen_study,
    study_file,
)
from hybridvec_nb.errors import HybridVecError, InputError


def run(
    profile: Profile = None,
    study: StudyFile = None,
    only: Annotated[list[str] | None, Option(help="Notebook numbers, such as 03 or 05,06.")] = None,
    out: RunFolder = None,
    jobs: Annotated[
        int | None,
        Option(min=1, help="Notebooks to run at once. By default 1, and under quick 2."),
    ] = None,
    force: Force = False,
) -> None:
    """Execute the notebooks and write the report."""
    from hybridvec_nb import report
    from hybridvec_nb.workbook import results, runner
    from hybridvec_nb.workbook.folder import reserved

    settings, sources = chosen_study(profile, study), runner.sources(runner.choose(only or []))
    chosen = settings.profile
    # The larger profiles use every core in one notebook, and need the memory.
    jobs = jobs or (min(settings.threads, 2) if chosen == "quick" else 1)
    folder = (out or results.default_folder(chosen)).expanduser()
    runner.check_profile(folder, chosen, list(sources))
    with reserved(folder, sources, report.file_names(folder, sources), force):
        try:
            runner.run(chosen, study_file(study), folder, sources, force, jobs)
        except HybridVecError, KeyboardInterrupt:
            with suppress(HybridVecError):  # an earlier run's front page would look current
                report.write(folder, force)
            raise
        print(f"The report is {report.write(folder, force)}")
    if stale := results.Results(folder).to_rerun():
        notes.say(f"Stale results are left out of it. {results.rerun_advice(stale)}", warning=True)


def data(
    study: StudyFile = None,
    fetch: Annotated[bool, Option(help="Fetch what is missing, or only list it.")] = True,
) -> None:
    """Show which sources are here, and fetch the others."""
    from hybridvec_nb import sources
    from hybridvec_nb.runtime.directories import get_data_directory

    chosen_study(None, study)
    missing = sources.fetch_all() if fetch else {}
    table = sources.status()
    table["present"] = table["present"].map({True: "here", False: "missing"})
    for source, holds, present in table[["source", "holds", "present"]].itertuples(index=False):
        print(f"{source:24}{present:9}{holds}")
    print(
        f"\nDownloads and cached results are in {get_data_directory()}", *missing.values(), sep="\n"
    )


class Format(StrEnum):
    model2vec = "model2vec"


def _read_result(run_directory: Path, name: str, include_private: bool) -> Any:
    """Read a run's result. The table of a model, published as `NAME-model`, loses private words."""
    from hybridvec_nb.core.vectors import Vectors, report_private_words
    from hybridvec_nb.model.model import Model
    from hybridvec_nb.workbook.results import Results

    results = Results(run_directory)
    result = results.read(name)
    model_name = f"{name}-model"
    if include_private or not isinstance(result, Vectors) or model_name not in results.published():
        return result
    model = results.read(model_name)
    if not isinstance(model, Model) or model.vectors.words != result.words:
        return result
    result.privacy_filter = model.vectors.privacy_filter
    public = result.without_private_words()
    report_private_words(len(result) - len(public))
    return public


def export(
    name: Annotated[
        str, Argument(help="A model's .hv file, or a result of a run, such as hybrid or d2v-n.")
    ],
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            help="A .txt, .vec, .bin, .hv, .npz, .tsv or .spacy file; with --format, a folder.",
        ),
    ],
    format: Annotated[
        Format | None, Option(help="Write a folder for model2vec and sentence-transformers.")
    ] = None,
    general_words: GeneralWords = None,
    include_private: IncludePrivate = False,
    profile: Profile = None,
    study: StudyFile = None,
    out: RunFolder = None,
    force: Force = False,
) -> None:
    """Write a model, or vectors that a run made, for other programs."""
    from hybridvec_nb.core.vectors import Vectors
    from hybridvec_nb.model.model import Model
    from hybridvec_nb.model.storage import load_value
    from hybridvec_nb.outputs import check_output
    from hybridvec_nb.study import load_study
    from hybridvec_nb.workbook import results
    from hybridvec_nb.workbook.folder import check_not_in_run

    is_file = name.lower().endswith(".hv")
    check_not_in_run(output.expanduser())
    if not format:
        if not output.suffix:
            raise InputError(
                "Add --format model2vec for a folder. "
                "For a table of vectors, give the output an extension such as .txt."
            )
        check_output(output, [name] if is_file else [], force)
    if is_file:
        result = load_value(name)
    else:
        folder = out or results.default_folder(load_study(profile, study_file(study)).profile)
        result = _read_result(folder.expanduser(), name, include_private)
    if format or general_words is not None or isinstance(result, Model):
        model = Model(result) if isinstance(result, Vectors) else result
        if not isinstance(model, Model):
            raise InputError(f"{name} is not a model or a set of vectors. Choose another.")
        if format:
            model.export(output, general_words, force, include_private)
            return
        model.save(output, force, general_words, include_private)
    elif hasattr(result, "save"):
        result.save(output, overwrite=force)
    else:
        raise InputError(f"{name} is not a set of vectors, a graph or a model. Choose another.")
    notes.say(f"Wrote {name} to {output}")


def init(folder: Annotated[Path, Argument(help="A new or existing folder.")]) -> None:
    """Copy the notebooks and a study file into a folder, to edit."""
    from hybridvec_nb.workbook import scaffold

    written = scaffold.init(folder)
    print(
        f"Wrote {len(written)} files to {folder}, and replaced none. In that folder, edit "
        "study.toml, then use `jupyter lab notebooks` or `hybridvec run`."
    )
