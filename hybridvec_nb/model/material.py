"""What a user brings to a build, read and checked before any long work."""

from dataclasses import dataclass
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hybridvec_nb import evaluation, notes, sources, store
from hybridvec_nb.core.corpus import Corpus
from hybridvec_nb.core.graph import Graph
from hybridvec_nb.core.text import tokenize
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.errors import InputError
from hybridvec_nb.evaluation import Benchmark
from hybridvec_nb.field.language import SAMPLE_TOKENS, detect, language_code
from hybridvec_nb.formats.glossary_files import OptionNames
from hybridvec_nb.model.model import Model
from hybridvec_nb.model.scoring import model_or_vectors
from hybridvec_nb.sources.corpus import read_corpus
from hybridvec_nb.sources.glossary import COLUMNS
from hybridvec_nb.study import Study

COMMONEST = 200
MIN_OVERLAP = 0.1
ENGLISH_SHARE = 0.7  # of a terse text's words, that GloVe's commonest must hold
MOST_HIDDEN = 400
# How error messages name the options of `build`. None selects columns or sheets in other inputs.
_LANGUAGE_OPTION = "--language (`language=` in Python)"
_DICTIONARY_OPTIONS = OptionNames(
    "--dictionary-columns (`dictionary_columns=` in Python)",
    "--sheet (`sheet=` in Python)",
    _LANGUAGE_OPTION,
)
_TERMS_OPTIONS = OptionNames("", "", _LANGUAGE_OPTION)
_GRAPH_OPTIONS = {"option": "--graph-columns (`graph_columns=` in Python)", "sheet_option": ""}


@dataclass(frozen=True)
class Material:
    """A part that the user left out is empty."""

    corpus: Corpus
    glossary: pd.DataFrame
    graph: Graph
    start: Model | Vectors | None
    language: str | None
    test_sets: list[Benchmark]
    files: list[Path]
    said: list[str]  # the notes on what was read

    @property
    def has_corpus(self) -> bool:
        return bool(self.corpus.texts or self.corpus.stored)

    @property
    def is_empty(self) -> bool:
        return not (self.has_corpus or len(self.glossary) or len(self.graph))

    @property
    def hidden(self) -> np.ndarray:
        """The glossary's rows whose definitions nothing is trained on, so that they can test it."""
        defined = self.glossary["definition"] != ""
        words = self.glossary["word"][defined].drop_duplicates()
        by_chance = words.iloc[pd.util.hash_array(words.to_numpy(object)).argsort()]
        chosen = by_chance.head(min(MOST_HIDDEN, len(words) // 4))
        return (defined & self.glossary["word"].isin(chosen)).to_numpy()

    def check_overlap(self, vectors: Vectors) -> None:
        """Refuse vectors that know almost none of the material's commonest words."""
        busiest = [self.graph.words[row] for row in (-self.graph.degrees).argsort(kind="stable")]
        samples = _samples(self.corpus, self.glossary)
        commonest = {part: [*pd.Series(t).value_counts().index] for part, t in samples.items()}
        for part, words in (commonest | {"graph": busiest}).items():
            known = int((vectors.rows(words[:COMMONEST]) >= 0).sum())
            if known < MIN_OVERLAP * len(words[:COMMONEST]):
                raise InputError(
                    f"The vocabularies barely overlap: the vectors have {known:,} of the "
                    f"{len(words[:COMMONEST]):,} commonest words of the {part}. Their keys look "
                    f"like {vectors.words[:3]}, and the words like {words[:3]}. Use vectors of the "
                    "same language with plain words as keys, or set `language`."
                )

    def hashes(self) -> dict[str, str]:
        start = self.start.vectors if isinstance(self.start, Model) else self.start
        parts = {"glossary": self.glossary, "graph": self.graph, "vectors": start}
        given = {name: part for name, part in parts.items() if part is not None and len(part)}
        given |= {"corpus": self.corpus.stored or self.corpus.texts} if self.has_corpus else {}
        return {name: store.digest(part) for name, part in given.items()}


def _samples(corpus: Corpus, glossary: pd.DataFrame) -> dict[str, list[str]]:
    """Running text from each part that has any."""
    texts = {"corpus": iter(corpus), "glossary": map(tokenize, glossary["definition"])}
    found = {
        part: [
            token
            for token in islice(chain(*islice(text, 20_000)), SAMPLE_TOKENS)
            if token.isalpha()
        ]
        for part, text in texts.items()
    }
    return {part: tokens for part, tokens in found.items() if tokens}


def _language(tokens: list[str], may_be_terse: bool) -> str | None:
    code = detect(tokens)
    if code is None and may_be_terse:  # a list of keywords has no stop words
        is_common = sources.vectors("glove", 50_000).rows(tokens) >= 0
        code = "en" if is_common.mean() >= ENGLISH_SHARE else None
    found = f"Took the language to be {code!r}" if code else "The language was not recognised"
    notes.say(f"{found}; `language` sets it.")
    return code


def _files(*given: Any) -> list[Path]:
    listed = chain.from_iterable(item if isinstance(item, list) else [item] for item in given)
    return [Path(item) for item in listed if isinstance(item, str | PathLike)]


def read_material(
    study: Study,
    corpus: Any = None,
    dictionary: Any = None,
    terms: Any = None,
    vectors: Any = None,
    graph: Any = None,
) -> Material:
    """Whatever is `None` comes from `study.domain`."""
    settings, said = study.domain, list[str]()
    given = {
        "corpus": corpus,
        "dictionary": dictionary,
        "terms": terms,
        "vectors": vectors,
        "graph": graph,
    }
    corpus, dictionary, terms, vectors, graph = (
        (getattr(settings, name) or None) if value is None else value
        for name, value in given.items()
    )
    language = None if settings.language == "auto" else language_code(settings.language)
    encoding, sheet = settings.encoding, settings.sheet
    text, edges, start = Corpus(), Graph([], (0, 0)), None
    entries = [pd.DataFrame({column: [] for column in COLUMNS}, dtype=object)]
    with notes.kept(said):
        test_sets = [
            evaluation.read_benchmark(
                path, kind, f"own {kind}: {Path(path).name}", option="", sheet_option=""
            )
            for kind, paths in settings.test_sets.items()
            for path in paths
        ]
        if dictionary is not None:
            columns = settings.dictionary_columns
            entries.append(
                sources.read_glossary(
                    dictionary, columns, sheet, encoding, language, _DICTIONARY_OPTIONS
                )
            )
        if terms is not None:
            entries.append(
                sources.read_terms(terms, None, None, encoding, language, _TERMS_OPTIONS)
            )
        glossary = pd.concat(entries[1:] or entries, ignore_index=True)
        if graph is not None:
            edges = sources.read_edges(
                graph, settings.graph_columns, None, encoding, **_GRAPH_OPTIONS
            )
        if corpus is not None:
            text = read_corpus(corpus, settings.column, encoding=encoding)
        if vectors is not None:
            # No profile cuts the user's own vectors.
            is_named = isinstance(vectors, str) and not Path(vectors).expanduser().exists()
            start = model_or_vectors(
                vectors, study.data.vocabulary if is_named else None, encoding=encoding
            )
        keys = start.words[:200] if isinstance(start, Vectors) else []
        if not language:
            tokens = next(iter(_samples(text, glossary).values()), keys)
            language = _language(tokens, may_be_terse=start is None) if tokens else "en"
    files = _files(dictionary, terms, vectors, graph, [*text.files], *settings.test_sets.values())
    return Material(text, glossary, edges, start, language, test_sets, files, said)
