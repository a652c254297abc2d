"""The command that adds a term to a saved model."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hybridvec_nb import notes
from hybridvec_nb.cli.options import Force, IncludePrivate, ModelFile
from hybridvec_nb.errors import InputError


def add(
    model: ModelFile,
    term: Annotated[str, Argument(help="A word or phrase.")],
    definition: Annotated[str, Argument(help="What it means.")],
    output: Annotated[Path, Option("--output", "-o", help="An .hv file, which may be MODEL.")],
    synonym: Annotated[list[str] | None, Option(help="Another name for it; repeatable.")] = None,
    id: Annotated[str, Option(help="What `match` gives as its id.")] = "",
    include_private: IncludePrivate = False,
    force: Force = False,
) -> None:
    """Add a term with its definition to a model."""
    from hybridvec_nb import files, outputs
    from hybridvec_nb.model.storage import load

    if output.suffix != ".hv":
        raise InputError(f"{output}: a model is saved as an .hv file. Use that extension.")
    outputs.check_output(output, (), force)
    with files.lock_file(output):  # a simultaneous `add` waits, and then loads this one's result
        extended = load(model).add(term, definition, synonym or (), id)
        extended.save(output, force, include_private=include_private)
    notes.say(f"Wrote the model with {term!r} to {output}")
