"""WN2V: skip-gram on random walks over WordNet (Goikoetxea, Soroa and Agirre 2015)."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from hybridvec_nb.core.graph import Graph
from hybridvec_nb.core.text import tokenize
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.errors import InputError
from hybridvec_nb.network import skipgram
from hybridvec_nb.network.sampling import Choices, draw
from hybridvec_nb.network.walks import Walker
from hybridvec_nb.settings.network import Call, Settings

COMMON = 1000  # a word in more glosses than this, such as "a" or "used", links nothing
WALKING = {"length": 20, "window": 5, "rate": 0.05}  # in place of the settings' own, for a graph


def wn2v(
    senses: pd.DataFrame,
    relations: pd.DataFrame,
    settings: Settings | None = None,
    *,
    threads: int = 1,
    seed: int = 0,
    **changes: Any,
) -> Vectors:
    """Walk from each word through related senses, and say one of its words at every sense.

    `senses` has the columns word, sense, definition, rank and count, and `relations` has source
    and target. A word is in the result if one of its senses has a link or a second word.
    """
    call, given = Call.of(None, threads=threads, seed=seed), Settings.of(settings, **changes)
    chosen = Settings.of(given, **WALKING | {"walks": given.wordnet_walks} | changes)
    links = sense_graph(senses, relations, chosen.gloss_weight)
    senses = senses.assign(node=senses["sense"].map(links.index))
    senses = senses[(links.degrees[senses["node"]] > 0) | senses.duplicated("sense", keep=False)]
    if senses.empty:
        raise InputError("No two of these words are related. Give more senses or relations.")
    words = senses.groupby("word")["count"].sum().sort_values(ascending=False, kind="stable").index
    usage = sparse.csr_matrix(
        (senses["count"] + 1.0, (words.get_indexer(senses["word"]), senses["node"])),
        shape=(len(words), len(links)),
    )
    senses_of, words_of = Choices.of(usage), Choices.of(usage.T.tocsr())
    # A sense with no link stays where it is, so that its words still meet each other.
    walker = Walker((links.adjacency + sparse.diags((links.degrees == 0) * 1.0)).tocsr())

    def sentences(starts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        visited = walker.walk(draw(senses_of, starts, rng), chosen.length - 1, rng)
        return np.hstack([starts[:, None], draw(words_of, visited, rng)])

    options = skipgram.options(chosen, call)
    model = skipgram.train(sentences, len(words), desc="WN2V", **options)
    made = {"method": "wn2v", "gloss_weight": chosen.gloss_weight, "walks": options.pop("passes")}
    return Vectors(words, model.matrix(add_context=True), made | options)


def sense_graph(senses: pd.DataFrame, relations: pd.DataFrame, gloss_weight: float = 0.0) -> Graph:
    """Senses joined by relations, and at `gloss_weight` to the words of their definitions.

    A word of a definition stands for its most used sense.
    """
    glosses = senses.drop_duplicates("sense").set_index("sense")["definition"]
    edges = relations[["source", "target"]].assign(weight=1.0)
    if gloss_weight:
        used = senses.sort_values(["count", "rank"], ascending=[False, True], kind="stable")
        usual = used.drop_duplicates("word").set_index("word")["sense"]
        tokens = glosses.map(tokenize).explode().dropna()
        tokens = tokens[(tokens.map(tokens.value_counts()) <= COMMON) & (tokens.str.len() > 2)]
        meant = tokens.map(usual).fillna(tokens.str.removesuffix("s").map(usual))
        mentions = pd.DataFrame({"source": meant.index, "target": meant.to_numpy()})
        edges = pd.concat([edges, mentions.assign(weight=gloss_weight)])
    sources, targets = (glosses.index.get_indexer(edges[end]) for end in ("source", "target"))
    known = (sources >= 0) & (targets >= 0)
    weights = edges["weight"].to_numpy()
    return Graph.from_indices(list(glosses.index), sources[known], targets[known], weights[known])
