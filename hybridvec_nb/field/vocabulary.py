"""The field's words and terms, how often it uses them, and which of them its glossary ties."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from hybridvec_nb.core.corpus import Corpus
from hybridvec_nb.core.graph import Graph
from hybridvec_nb.core.sparse_rows import normalised
from hybridvec_nb.core.text import BOUNDARY, Tokenizer, fold, term_key
from hybridvec_nb.settings.domain import Settings

FEWEST_TERM_USES = 5  # a found phrase with fewer has nothing to learn from
# How far a name follows all its synonyms, its broader terms and its neighbours in a user's graph.
SYNONYMS, BROADER, RELATED = 0.6, 0.15, 0.5
_RELATED_KEPT = 10


@dataclass(frozen=True, repr=False)
class Vocabulary:
    words: list[str]  # the commonest first
    counts: np.ndarray  # uses in the corpus and in the glossary's text
    uses: np.ndarray  # in the corpus alone
    named: np.ndarray  # whether the user's glossary, list or graph has it
    names: list[str]  # what the tokenizer keeps whole
    text: np.ndarray  # the material as rows of `words`, with BOUNDARY after each passage
    links: sparse.csr_matrix  # word x word
    senses: sparse.csr_matrix  # word x row of the glossary

    def __repr__(self) -> str:
        return f"Vocabulary({len(self.words):,} words and terms)"


def names_of(glossary: pd.DataFrame) -> list[list[str]]:
    """Each row's term, then its synonyms."""
    return [[word, *others] for word, others in glossary[["word", "synonyms"]].to_numpy()]


def _acronym_keys(
    names: Iterable[str], corpus: Corpus, ordinary: Collection[str], stops: Collection[str]
) -> dict[str, str]:
    """Lower case for each acronym that spells no ordinary word, so that `mri` meets `MRI`."""
    acronyms = {name for name in names if name != name.lower()}
    counts = replace(corpus, phrases=tuple(acronyms)).word_counts() if acronyms else {}
    has_capitals = any(text != text.lower() for text in corpus.passages())
    is_lowered = not has_capitals and len(counts) > 0

    def is_a_word(name: str) -> bool:
        word = name.lower()
        mostly_capitals = counts.get(name, 0) > 4 * counts.get(word, 0)
        return word in stops or word in ordinary and not (mostly_capitals or is_lowered)

    return {name: name.lower() for name in acronyms if not is_a_word(name)}


def _glossary_text(glossary: pd.DataFrame, hidden: np.ndarray) -> tuple[str, ...]:
    """Each entry as one passage, so that its names, definition and broader terms meet."""
    named = dict(zip(glossary["id"], glossary["word"], strict=True))
    rows = zip(
        names_of(glossary),
        glossary["definition"].mask(hidden, ""),
        glossary["broader"],
        strict=True,
    )
    return tuple(
        "; ".join([*names, definition, *(named.get(parent, parent) for parent in broader)])
        for names, definition, broader in rows
    )


def _as_numbers(corpus: Corpus, tokenizer: Tokenizer, index: dict[str, int]) -> np.ndarray:
    parts = [np.empty(0, np.int32)]
    for block in map(tokenizer.encode, corpus.blocks()):
        numbers = [index.setdefault(word, len(index)) for word in block.vocabulary]
        parts.append(np.array([*numbers, BOUNDARY], np.int32)[block.ids])  # BOUNDARY is index -1
    return np.concatenate(parts)


def _is_meaningful(token: str) -> bool:
    """False for a number or a single letter, which should be nobody's neighbour. `c2` is a word."""
    return sum(map(str.isalpha, token)) > 1 or token[:1].isalpha() and token[1:].isdigit()


def _ties(pairs: Iterable[tuple[str, str]], rows: dict[str, int]) -> sparse.csr_matrix:
    """Each word spreads a weight of 1 over its partners."""
    known = {(rows[a], rows[b]) for a, b in pairs if a != b and a in rows and b in rows}
    ends = np.array(sorted(known), int).reshape(-1, 2).T
    return normalised(sparse.csr_matrix((np.ones(len(known)), tuple(ends)), (len(rows),) * 2), 1)


def count(
    corpus: Corpus,
    glossary: pd.DataFrame,
    hidden: np.ndarray,
    terms: pd.DataFrame,
    graph: Graph,
    ordinary: Collection[str],
    stops: Collection[str],
    settings: Settings,
) -> Vocabulary:
    """Read the material twice: word by word, and with each term as one token.

    So `wind turbine` learns from its uses, and `turbine` loses none. The definitions that are
    `hidden` are not read. An acronym among the `ordinary` words or the `stops` keeps its capitals.
    """
    used = terms[(terms["count"] >= FEWEST_TERM_USES) | terms["in_glossary"]]
    entries, families = (
        names_of(glossary),
        [[t, *v] for t, v in used[["term", "variants"]].to_numpy()],
    )
    nodes = [term_key(node) for node in graph.words]
    typed = [name for group in (*entries, *families, nodes) for name in group]
    keys = _acronym_keys(typed, corpus, ordinary, stops)
    entries, families, (nodes,) = (
        [[keys.get(name, name) for name in group] for group in groups]
        for groups in (entries, families, [nodes])
    )
    given = [name for group in (*entries, nodes) for name in group]
    names = list(dict.fromkeys([*given, *(name for group in families for name in group)]))

    index: dict[str, int] = {}
    tokenizers = [Tokenizer(n for n in names if " " not in n.replace("-", " ")), Tokenizer(names)]
    sources = (corpus, Corpus(texts=_glossary_text(glossary, hidden)))
    read = [[_as_numbers(source, each, index) for source in sources] for each in tokenizers]
    tallies = np.array(
        [[np.bincount(ids[ids >= 0], minlength=len(index)) for ids in r] for r in read]
    )
    table = pd.DataFrame(
        {"counts": tallies.sum(1).max(0), "uses": tallies[:, 0].max(0)}, list(index)
    )
    is_word = np.array([_is_meaningful(word) for word in index], bool)
    common = table[is_word & (table["counts"] >= settings.min_count)]["counts"]
    # An acronym's lower-case twin needs a row of its own, or it would be looked up as the acronym.
    kept = [*common.nlargest(settings.max_words).index, *names, *map(fold, names)]
    table = table.reindex(list(dict.fromkeys(kept)), fill_value=0)
    table = table.sort_values("counts", ascending=False, kind="stable")
    rows = {word: row for row, word in enumerate(table.index)}
    text = np.array([*(rows.get(word, BOUNDARY - 1) for word in index), BOUNDARY], np.int32)[
        np.concatenate([ids for both in read for ids in both])
    ]

    term_of = {key: group[0] for key, group in zip(glossary["id"], entries, strict=True)}
    alike = (
        pair
        for group in entries + families
        for n in group
        for pair in [(n, group[0]), (group[0], n)]
    )
    above = (
        (group[0], term_of.get(parent, fold(parent)))
        for group, broader in zip(entries, glossary["broader"], strict=True)
        for parent in broader
    )
    edges = graph.symmetric().top_neighbours(_RELATED_KEPT).adjacency.tocoo()
    at = np.array([rows[node] for node in nodes], int)
    related = sparse.csr_matrix((edges.data, (at[edges.row], at[edges.col])), (len(rows),) * 2)
    links = SYNONYMS * _ties(alike, rows) + BROADER * _ties(above, rows)
    owners = Counter((rows[name], row) for row, group in enumerate(entries) for name in group)
    places = tuple(np.array(list(owners), int).reshape(-1, 2).T)
    return Vocabulary(
        words=list(rows),
        counts=table["counts"].to_numpy(),
        uses=table["uses"].to_numpy(),
        named=table.index.isin(given),
        names=names,
        text=text[text >= BOUNDARY],
        links=links + RELATED * normalised(related, 1),
        senses=sparse.csr_matrix((np.ones(len(owners)), places), (len(rows), len(glossary)), "f4"),
    )
