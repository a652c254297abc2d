"""The command that writes synonyms, to review or for a search engine."""

from pathlib import Path
from typing import Annotated

from typer import Option

from hybridvec_nb import notes
from hybridvec_nb.cli.options import Encoding, Force, ModelFile, Sheet
from hybridvec_nb.errors import InputError

_OUTPUT = "A .csv sheet to review, or a .txt file for Solr and Elasticsearch."
_KEEP_SYMBOLS = "Also write names such as c++ and mW, for an analyzer that preserves them."


def synonyms(
    model: ModelFile,
    output: Annotated[Path, Option("--output", "-o", help=_OUTPUT)],
    review: Annotated[
        Path | None, Option("--from", help="Your edited sheet, to make the .txt file from.")
    ] = None,
    limit: Annotated[int | None, Option(min=1, help="Only so many of the commonest terms.")] = None,
    keep_symbols: Annotated[bool, Option("--keep-symbols", help=_KEEP_SYMBOLS)] = False,
    sheet: Sheet = None,
    encoding: Encoding = None,
    force: Force = False,
) -> None:
    """Write a sheet of likely synonyms to review, or a search engine's synonym file."""
    from hybridvec_nb import outputs
    from hybridvec_nb.model.storage import load
    from hybridvec_nb.model.synonyms import write_solr

    suffix = output.suffix.lower()
    if suffix not in (".csv", ".txt"):
        raise InputError(f"{output}: use .csv for a sheet to review, or .txt for Solr's format.")
    if review and suffix == ".csv":
        raise InputError("--from turns a sheet into Solr's format. Give the output a .txt name.")
    outputs.check_output(output, [model, *([review] if review else [])], force)
    opened = load(model)
    if suffix == ".txt":
        pairs = review or opened.synonyms(limit)
        count = write_solr(pairs, output, force, sheet, encoding, keep_symbols=keep_symbols)
    else:
        count = len(table := opened.synonyms(limit))
        outputs.write_table(table, output, {"settings": {"limit": limit}}, force)
    notes.say(f"Wrote {notes.counted(count, 'pair')} to {output}")
