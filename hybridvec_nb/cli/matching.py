"""The command that matches free text to a glossary."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hybridvec_nb import notes
from hybridvec_nb.cli.options import Column, Device, Encoding, Force, ModelFile, Sheet, Threads
from hybridvec_nb.errors import InputError


def match(
    model: ModelFile,
    queries: Annotated[Path, Argument(help="A table, or a text file with a query on each line.")],
    output: Annotated[Path, Option("--output", "-o", help="A .csv file.")],
    column: Column = None,
    against: Annotated[
        Path | None, Option(help="A glossary or a list of terms, in place of the model's own.")
    ] = None,
    against_columns: Annotated[
        str | None, Option(help="That glossary's columns, such as term=Name,id=Code or 2,3.")
    ] = None,
    against_sheet: Annotated[str | None, Option(help="The one sheet of it to read.")] = None,
    language: Annotated[
        str | None, Option(help="The language to read from it; the model's by default.")
    ] = None,
    k: Annotated[int, Option("-k", min=1, help="How many terms for each query.")] = 1,
    min_score: Annotated[
        float | None, Option(min=0, max=1, help="Below it there is no match; 0 always matches.")
    ] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    threads: Threads = None,
    device: Device = None,
    force: Force = False,
) -> None:
    """Match a column of free wording to a glossary's terms."""
    from hybridvec_nb import outputs
    from hybridvec_nb.formats.glossary_files import OptionNames
    from hybridvec_nb.model.matching_input import beside_rows, read_candidates, read_queries
    from hybridvec_nb.model.storage import load
    from hybridvec_nb.runtime.device_setting import use_device
    from hybridvec_nb.threads import limited, thread_count

    if output.suffix.lower() != ".csv":
        raise InputError(f"The matches are written as CSV. Give {output} the extension .csv.")
    if not against and (against_columns or against_sheet or language):
        raise InputError("--against-columns, --against-sheet and --language require --against.")
    outputs.check_output(output, filter(None, [model, queries, against]), force)
    rows, texts = read_queries(queries, column, sheet, encoding)
    with limited(threads or thread_count()), use_device(device):
        loaded_model = load(model)
        glossary = None
        if against:
            language = language or loaded_model.vectors.provenance.get("settings", {}).get(
                "language"
            )
            option_names = OptionNames("--against-columns", "--against-sheet", "--language")
            glossary = read_candidates(
                against, encoding, language, against_columns, against_sheet, option_names
            )
        table = beside_rows(rows, loaded_model.match(texts, k, glossary, min_score))
    outputs.write_table(table, output, {"settings": {"k": k, "min_score": min_score}}, force)
    added = ", ".join(table.columns[rows.shape[1] :])
    notes.say(f"Wrote {notes.counted(len(table), 'row')} to {output}, adding {added}")
