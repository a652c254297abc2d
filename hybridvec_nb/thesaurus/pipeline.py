"""All the steps in one call."""

from __future__ import annotations

from typing import Any

from hybridvec_nb.core.graph import Graph
from hybridvec_nb.errors import InputError
from hybridvec_nb.settings.thesaurus import Settings
from hybridvec_nb.thesaurus.counting import Source, count_features
from hybridvec_nb.thesaurus.neighbours import overlap
from hybridvec_nb.thesaurus.on_cluster import build_on_cluster
from hybridvec_nb.thesaurus.scoring import lmi, top_features


def build(
    source: Source,
    settings: Settings | None = None,
    *,
    threads: int = 1,
    scheduler: str | None = None,
    **changes: Any,
) -> Graph:
    """The thesaurus of a corpus, counts or n-grams. `changes` replace fields of `settings`."""
    chosen = Settings.of(settings, **changes)
    if address := scheduler or chosen.scheduler:
        graph = build_on_cluster(source, chosen, address)
    else:
        # One name for every stage, so that each table is freed once the next exists.
        table = count_features(
            source, chosen.features, chosen.window, chosen.parser, threads=threads
        )
        table = lmi(table, chosen.min_count, chosen.max_words_per_feature)
        table = top_features(table.head(chosen.max_words), chosen.top_features)
        graph = overlap(table, chosen.top_neighbours, chosen.min_overlap, threads=threads)
    if not graph.n_edges:
        raise InputError(
            f"No two words share enough features in {source.name}. Give more text, or lower "
            f"min_count ({chosen.min_count}) or min_overlap ({chosen.min_overlap or 1})."
        )
    return graph
