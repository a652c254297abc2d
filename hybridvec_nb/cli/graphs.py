"""The commands that make a thesaurus and embed a graph."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hybridvec_nb import notes
from hybridvec_nb.cli.options import (
    Column,
    Encoding,
    Force,
    Sheet,
    Threads,
    VectorOutput,
    chosen_study,
    given,
)
from hybridvec_nb.errors import InputError


def thesaurus(
    inputs: Annotated[list[str], Argument(help="Corpus files, folders or globs.")],
    output: Annotated[Path, Option("--output", "-o", help="word TAB neighbour TAB count.")],
    counts: Annotated[bool, Option("--counts", help="Read word TAB feature TAB count.")] = False,
    ngrams: Annotated[bool, Option("--ngrams", help="Read Google syntactic n-grams.")] = False,
    features: Annotated[str | None, Option(help="bigram, window or dependency.")] = None,
    window: Annotated[int | None, Option(help="Words on each side, for window features.")] = None,
    parser: Annotated[str | None, Option(help="A spaCy pipeline, for dependency features.")] = None,
    top_features: Annotated[int | None, Option(help="Features kept for each word.")] = None,
    top_neighbours: Annotated[int | None, Option(help="Neighbours kept for each word.")] = None,
    min_count: Annotated[int | None, Option(help="Drop rarer word-feature pairs.")] = None,
    min_overlap: Annotated[int | None, Option(help="Drop edges with fewer features.")] = None,
    max_words_per_feature: Annotated[int | None, Option(help="Drop commoner features.")] = None,
    column: Column = None,
    encoding: Encoding = None,
    scheduler: Annotated[str | None, Option(help="A Dask scheduler's address.")] = None,
    threads: Threads = None,
    force: Force = False,
) -> None:
    """Build a distributional thesaurus."""
    from hybridvec_nb.outputs import check_output
    from hybridvec_nb.settings.thesaurus import Settings
    from hybridvec_nb.sources.corpus import read_corpus
    from hybridvec_nb.sources.corpus_counts import read_counts, read_ngrams
    from hybridvec_nb.sources.corpus_files import find_files
    from hybridvec_nb.thesaurus import Source, build
    from hybridvec_nb.threads import limited, thread_count

    if counts and ngrams:
        raise InputError("--counts and --ngrams name two formats. Give one of them.")
    check_output(output, find_files(inputs)[0], force)
    options = given(
        features=features,
        window=window,
        parser=parser,
        top_features=top_features,
        top_neighbours=top_neighbours,
        min_count=min_count,
        min_overlap=min_overlap,
        max_words_per_feature=max_words_per_feature,
    )
    settings = Settings.of(None, **options)
    with limited(threads or thread_count()):
        if counts or ngrams:
            source: Source = (read_counts if counts else read_ngrams)(inputs, encoding)
        else:
            source = read_corpus(inputs, column, encoding=encoding)
        graph = build(source, settings, threads=thread_count(), scheduler=scheduler)
        graph.save(output, overwrite=force)
    notes.say(f"Wrote {graph.n_edges:,} edges between {len(graph):,} words to {output}")


def embed(
    edges: Annotated[Path, Argument(help="A thesaurus or any edge list.")],
    output: VectorOutput,
    method: Annotated[str, Option(help="node2vec, deepwalk or line.")] = "node2vec",
    profile: Annotated[
        str | None, Option(help="Start from this profile's recipe, which is for a thesaurus.")
    ] = None,
    study: Annotated[Path | None, Option(help="Start from this study file's recipe.")] = None,
    neighbours: Annotated[int | None, Option(help="Edges that a node keeps; 0 for all.")] = None,
    decay: Annotated[float | None, Option(help="How a kept edge fades with its rank.")] = None,
    p: Annotated[float | None, Option("--p", help="node2vec's return parameter.")] = None,
    q: Annotated[float | None, Option("--q", help="node2vec's in-out parameter.")] = None,
    walks: Annotated[int | None, Option(help="Walks from each node.")] = None,
    length: Annotated[int | None, Option(help="Nodes in a walk.")] = None,
    window: Annotated[int | None, Option(help="Context nodes on each side.")] = None,
    dim: Annotated[int | None, Option(help="Dimensions.")] = None,
    negatives: Annotated[int | None, Option(help="Negative samples for each pair.")] = None,
    rate: Annotated[float | None, Option(help="The first learning rate.")] = None,
    add_context: Annotated[
        bool | None, Option(help="Add each node's context vector, and centre the sums.")
    ] = None,
    smoothing: Annotated[
        float | None, Option(help="From 0, plain node2vec, to 1. By default it suits the graph.")
    ] = None,
    order: Annotated[str | None, Option(help="LINE's proximity: first, second or both.")] = None,
    engine: Annotated[str | None, Option(help="numba, or node2vec for small graphs.")] = None,
    columns: Annotated[
        str | None, Option(help="The source, target and weight columns, as in from,to,count.")
    ] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    threads: Threads = None,
    seed: Annotated[int | None, Option(min=0, help="0 by default.")] = None,
    force: Force = False,
) -> None:
    """Turn a graph into vectors."""
    from hybridvec_nb import files, network, provenance, sources
    from hybridvec_nb.formats.vector_writers import check_vector_output
    from hybridvec_nb.settings.network import Call, Settings
    from hybridvec_nb.threads import limited, thread_count

    check_vector_output(output, [edges, *edges.glob("*")], force)
    changes = given(
        neighbours=neighbours,
        decay=decay,
        p=p,
        q=q,
        walks=walks,
        length=length,
        window=window,
        dim=dim,
        negatives=negatives,
        rate=rate,
        add_context=add_context,
        smoothing=smoothing,
        line_order=order,
        engine=engine,
    )
    recipe, usual = None, {"threads": thread_count(), "seed": 0}
    if profile or study:
        chosen = chosen_study(profile, study)
        recipe, usual = chosen.network, {"threads": chosen.threads, "seed": chosen.seed}
    call = Call.of(None, **usual | given(method=method, threads=threads, seed=seed))
    settings = Settings.of(recipe, **changes)
    with limited(call.threads):
        graph = sources.read_edges(edges, columns=columns, sheet=sheet, encoding=encoding)
        vectors = network.embed(graph, settings=settings, **call.model_dump(), **changes)
        inputs = {edges.name: files.file_digest(edges)}
        vectors.provenance |= provenance.describe(vectors.provenance, call.seed, inputs)
        vectors.save(output, overwrite=force)
    notes.say(f"Wrote {len(vectors):,} vectors to {output}")
    if lost := [word for word in graph.words if word not in vectors.index]:
        count = notes.counted(len(lost), "node")
        notes.say(
            f"Left with no edge, and so no vector: {count}, such as {lost[0]!r}.", warning=True
        )
