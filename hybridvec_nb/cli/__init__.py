"""The command line. Each command imports what it needs, so that `--help` is instant."""

import gc
import os
import sys

import typer

from hybridvec_nb import notes
from hybridvec_nb.cli import adding, cache, graphs, matching, models, runs, synonyms, terms
from hybridvec_nb.errors import HybridVecError
from hybridvec_nb.progress import wipe

app = typer.Typer(
    help="Word vectors fused from pretrained vectors, a thesaurus and dictionary definitions.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    *(models.build, models.neighbours, models.evaluate),
    terms.terms,
    *(matching.match, adding.add),
    synonyms.synonyms,
    *(graphs.thesaurus, graphs.embed),
    *(runs.run, runs.export, runs.init, runs.data),
):
    app.command()(command)  # type: ignore[type-var]
app.command("cache")(cache.manage_cache)


def main() -> None:
    # Looking for cycles, among the imports and again on exit, takes a third of a short command.
    gc.set_threshold(100_000)
    # An idle OpenBLAS thread spins for 2 ** this many cycles, by default for about 30 ms.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "18")
    try:
        with notes.listening(lambda text: print(wipe() + text, file=sys.stderr)):
            app()
    except HybridVecError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error}. Check the path, its permissions and the free disk space.")
    except MemoryError:
        sys.exit("Error: out of memory. Use the quick profile, or set data.vocabulary lower.")
    finally:
        if "triton" not in sys.modules:  # torch's compiler would report what is frozen as leaks
            gc.freeze()
