"""The command that lists a corpus's terms."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hybridvec_nb import notes
from hybridvec_nb.cli.options import Column, Encoding, Force, Threads, given
from hybridvec_nb.errors import InputError


def terms(
    corpus: Annotated[list[str], Argument(help="Corpus files, folders or globs.")],
    output: Annotated[Path, Option("--output", "-o", help="A .csv file.")],
    dictionary: Annotated[
        list[Path] | None, Option(help="A glossary, whose terms are marked. Repeatable.")
    ] = None,
    dictionary_columns: Annotated[
        str | None, Option(help="The glossary's columns, such as term=Name,id=Code or 2,3.")
    ] = None,
    sheet: Annotated[str | None, Option(help="The one sheet of the glossaries to read.")] = None,
    language: Annotated[str, Option(help="A code, such as en or de.")] = "auto",
    cut: Annotated[float | None, Option(help="-1 gives more terms, 1 surer ones.")] = None,
    column: Column = None,
    encoding: Encoding = None,
    threads: Threads = None,
    force: Force = False,
) -> None:
    """List the terms of a corpus, best first."""
    from hybridvec_nb import outputs
    from hybridvec_nb.field.language import language_code
    from hybridvec_nb.formats.glossary_files import OptionNames
    from hybridvec_nb.model.terms import corpus_terms
    from hybridvec_nb.settings.terms import Settings
    from hybridvec_nb.sources import read_glossary
    from hybridvec_nb.sources.corpus import read_corpus
    from hybridvec_nb.sources.corpus_files import find_files
    from hybridvec_nb.threads import limited, thread_count

    if output.suffix.lower() != ".csv":
        raise InputError(f"The terms are written as CSV. Give {output} the extension .csv.")
    outputs.check_output(output, [*find_files(corpus)[0], *(dictionary or [])], force)
    settings = Settings.of(None, **given(cut=cut))
    known: list[str] = []
    if dictionary:
        code = None if language == "auto" else language_code(language)
        option_names = OptionNames("--dictionary-columns", "--sheet", "--language")
        glossary = read_glossary(
            dictionary, dictionary_columns, sheet, encoding, code, option_names
        )
        known = glossary["word"].tolist()
    with limited(threads or thread_count()):
        text = read_corpus(corpus, column, encoding=encoding)
        table = corpus_terms(text, known, language, settings)
    table["variants"] = table["variants"].map("; ".join)
    outputs.write_table(table, output, {"settings": dict(settings)}, force)
    notes.say(f"Wrote {notes.counted(len(table), 'term')} to {output}")
