"""The commands that build a model, ask it and score it."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from hybridvec_nb import notes
from hybridvec_nb.cli.options import (
    Column,
    Device,
    Encoding,
    Force,
    GeneralWords,
    IncludePrivate,
    ModelFile,
    Sheet,
    StudyFile,
    Threads,
    chosen_study,
    given,
)

_OUTPUT = "An .hv file for the whole model; .txt, .vec, .bin, .npz, .tsv or .spacy for its table."


def build(
    output: Annotated[Path, Option("--output", "-o", help=_OUTPUT)],
    corpus: Annotated[list[str] | None, Option(help="A file, folder or glob; repeatable.")] = None,
    dictionary: Annotated[
        list[str] | None, Option(help="A glossary: a table or an ontology; repeatable.")
    ] = None,
    terms: Annotated[list[str] | None, Option(help="A list of bare terms; repeatable.")] = None,
    vectors: Annotated[str | None, Option(help="Vectors or a model to start from.")] = None,
    graph: Annotated[str | None, Option(help="An edge list of related words.")] = None,
    column: Column = None,
    dictionary_columns: Annotated[
        str | None, Option(help="The glossary's columns, such as Name,Meaning or 2,3.")
    ] = None,
    graph_columns: Annotated[str | None, Option(help="The edge list's, likewise.")] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    language: Annotated[str | None, Option(help="The material's language, such as de.")] = None,
    watch: Annotated[list[str] | None, Option(help="A word to report on; repeatable.")] = None,
    model: Annotated[Path | None, Option(help="Also save the whole model, as .hv.")] = None,
    general_words: GeneralWords = None,
    include_private: IncludePrivate = False,
    profile: Annotated[str | None, Option(help="full (the default), quick or paper.")] = None,
    study: StudyFile = None,
    threads: Threads = None,
    device: Device = None,
    force: Force = False,
) -> None:
    """Build a model: of general English, or of your own material, with a report beside it."""
    from hybridvec_nb.cli.build_outputs import BuildOutputs
    from hybridvec_nb.model import building
    from hybridvec_nb.model.material import read_material
    from hybridvec_nb.model.page import verdict

    written = BuildOutputs(output, model, force, general_words, include_private)
    named = given(
        corpus=corpus,
        dictionary=dictionary,
        terms=terms,
        vectors=vectors,
        graph=graph,
        column=column,
        dictionary_columns=dictionary_columns,
        graph_columns=graph_columns,
        sheet=sheet,
        encoding=encoding,
        language=language,
        watch=watch,
    )
    runtime_settings = given(threads=threads, device=device)
    chosen = chosen_study(profile, study, usual="full", domain=named, **runtime_settings)
    material = read_material(chosen)
    written.check(material)
    heard = list(material.said)
    with notes.kept(heard):
        built = building.build_from(chosen, material)
    written.write(built, material)
    print(*built.summary[len(heard) :], sep="\n")  # the rest was said along the way
    if not material.is_empty and (advice := verdict.how_to_test(built.evidence, material.glossary)):
        print(f"Nothing tested this build on your material. {advice}")


def neighbours(
    model: ModelFile,
    words: Annotated[list[str], Argument(help="One word or phrase, or several to take together.")],
    k: Annotated[int, Option("-k", min=1, help="How many.")] = 10,
    unlike: Annotated[list[str] | None, Option(help="A counter-example; repeatable.")] = None,
    everywhere: Annotated[
        bool, Option("--everywhere", help="Among all words, and not only the field's own.")
    ] = False,
) -> None:
    """List the words nearest to some words."""
    from hybridvec_nb.model.storage import load

    found = load(model).neighbours(words, k, unlike or (), everywhere)
    for word, cosine in found.itertuples(index=False):
        print(f"{word}\t{cosine:.3f}")


def evaluate(
    vectors: Annotated[list[str], Argument(help="Models, vector files, `glove` or `word2vec`.")],
    pairs: Annotated[list[Path] | None, Option(help="Your own rated pairs.")] = None,
    categories: Annotated[list[Path] | None, Option(help="Your own word categories.")] = None,
    synonyms: Annotated[list[Path] | None, Option(help="Questions as in TOEFL.")] = None,
    analogy_choices: Annotated[list[Path] | None, Option(help="Questions as in SAT.")] = None,
    analogies: Annotated[list[Path] | None, Option(help="Questions as in Google's set.")] = None,
    benchmark: Annotated[list[str] | None, Option(help="A published set; repeatable.")] = None,
    protocol: Annotated[str, Option(help="all, shared or web.")] = "all",
    baseline: Annotated[str | None, Option(help="One of VECTORS to compare the rest to.")] = None,
    json: Annotated[bool, Option("--json", help="Print one JSON record for each score.")] = False,
    columns: Annotated[
        str | None, Option(help="Your test sets' columns, such as A,B,Mean or 1,2,4.")
    ] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    study: StudyFile = None,
) -> None:
    """Score models and vectors on your own test sets, or else on the published general ones."""
    from hybridvec_nb import evaluation
    from hybridvec_nb.model import scoring

    seed = chosen_study(None, study).seed
    own: dict[Any, list[Path] | None] = {
        "pairs": pairs,
        "categories": categories,
        "synonyms": synonyms,
        "analogy-choices": analogy_choices,
        "analogies": analogies,
    }
    reading = given(columns=columns, sheet=sheet, encoding=encoding)
    sets = [evaluation.read_benchmark(f, kind, **reading) for kind in own for f in own[kind] or []]
    named = {name: name for name in vectors}
    scores = scoring.evaluate(
        named, [*sets, *(benchmark or [])], protocol, seed, baseline, encoding
    )
    if json:
        print(scores.to_json(orient="records", indent=1))
    else:
        shown = scores.drop(columns="compared")
        print(shown.to_string(index=False, float_format="%.3f", na_rep=""))
