"""A glossary made ready for matching, and the few entries that a text may mean."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import chain, compress

import numpy as np
import pandas as pd
from scipy import sparse
from threadpoolctl import threadpool_limits

from hybridvec_nb.core.centroid import centroids
from hybridvec_nb.core.linalg import row_batches, top_k, unit_rows
from hybridvec_nb.core.sparse_rows import normalised
from hybridvec_nb.core.text import Tokenizer, fold
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.matching.normalization import (
    make_match_key,
    normalize_spelling,
    remove_word_separators,
)
from hybridvec_nb.matching.trigrams import TrigramIndex
from hybridvec_nb.matching.typos import TypoChecker
from hybridvec_nb.matching.wordnet_antonyms import AntonymIndex
from hybridvec_nb.threads import map_threads

BY_SENSE, BY_SPELLING = 24, 8  # how many entries each puts forward for a closer look
DEFINITION_WORDS = 30
_SHARES = {"table": 0.4, "encoder": 1.0}  # in the sense by which entries are put forward
_FAMILY_SHARE = 0.2


@dataclass(frozen=True)
class Asked:
    text: str  # the match key, as typed
    corrected_text: str  # with its spelling normalized and its typos corrected, in its own case
    exact_rows: list[int]  # of the names that are another spelling of it at most
    verbatim_entries: list[int]  # those that list it letter for letter
    case_variant_entries: list[int]  # if there are any such, those that list it in another case
    tokens: list[str]
    places: dict[str, np.ndarray]  # in each of the index's spaces
    spelling: sparse.csr_matrix  # its likeness to each name
    entries: np.ndarray  # those that are worth a closer look


class Index:
    """A glossary, ready to be searched. An entry is a term with one id, and all its senses.

    `read` gives an encoder's unit rows for the glossary's texts; with None, the table has to serve.
    """

    def __init__(
        self,
        glossary: pd.DataFrame,
        table: Vectors,
        weights: np.ndarray,
        read: Callable[[list[str]], np.ndarray] | None,
        antonyms: AntonymIndex,
    ) -> None:
        found: dict[tuple[str, str], dict[str, bool]] = {}
        rows = glossary[["word", "id", "synonyms", "definition"]].to_numpy()
        for word, key, synonyms, definition in rows:
            own = found.setdefault((word, key), {})
            own |= dict.fromkeys([word, *synonyms], True)
            if definition:
                own.setdefault(" ".join(definition.split()[:DEFINITION_WORDS]), False)
        self.terms, self.ids = (np.array(part, object) for part in zip(*found, strict=True))
        texts = [text for own in found.values() for text in own]
        self.is_name = np.array([kind for own in found.values() for kind in own.values()])
        self.edges = np.cumsum([0, *map(len, found.values())])
        self.owners = np.repeat(np.arange(len(found)), np.diff(self.edges))
        self.table, self.weights = table, weights
        self.antonyms = antonyms
        self.texts = texts
        self.folded = np.array([*map(make_match_key, texts)], object)
        texts = [
            normalize_spelling(text, table) if is_name else text
            for text, is_name in zip(texts, self.is_name, strict=True)
        ]
        self.normalized_keys = np.array([*map(make_match_key, texts)], object)
        name_keys = self.normalized_keys[self.is_name]
        self._rows_by_spelling = defaultdict[str, list[int]](list)
        for row in np.flatnonzero(self.is_name).tolist():
            for key in {self.folded[row], self.normalized_keys[row]}:
                self._rows_by_spelling[remove_word_separators(key)].append(row)

        self.tokenize = Tokenizer(name for name in name_keys if " " not in name)
        tokens = [self.tokenize(text) or [text] for text in texts]
        self.token_edges = np.cumsum([0, *map(len, tokens)])
        self.tokens, words = pd.factorize(np.array([w for text in tokens for w in text], object))
        self.words = Vectors(words, unit_rows(table.embed(words)), check=False)
        self.word_weights = self.weights_of(self.words.words)
        language = table.provenance.get("settings", {}).get("language", "en")
        name_words = chain.from_iterable(compress(tokens, self.is_name))
        self.typo_checker = TypoChecker(table, self.words.words, name_words, language)

        self.spaces = {"table": centroids(tokens, table, weights)}
        if read:
            self.spaces["encoder"] = read(texts)
        family = self._family(glossary, {entry: at for at, entry in enumerate(found)})
        self.relatives = np.diff(family.indptr) - 1
        self.centres = {
            name: unit_rows(family @ self._centres(rows)) for name, rows in self.spaces.items()
        }

        self.trigrams = TrigramIndex(name_keys)
        self.name_rows = np.cumsum(self.is_name) - 1
        self.name_owners = self.owners[self.is_name]

    def weights_of(self, words: Sequence[str]) -> np.ndarray:
        rows = self.table.rows(words)
        return np.where(rows >= 0, self.weights[rows], 1)

    def _centres(self, rows: np.ndarray) -> np.ndarray:
        """For each entry, halfway between its names and its definitions."""
        at, shape = (self.owners, np.arange(len(rows))), (len(self.terms), len(rows))
        names, definitions = (
            unit_rows(sparse.csr_matrix((kind, at), shape, "f4") @ rows)
            for kind in (self.is_name, ~self.is_name)
        )
        return unit_rows(names + definitions)

    @staticmethod
    def _family(glossary: pd.DataFrame, entries: dict[tuple[str, str], int]) -> sparse.csr_matrix:
        """[entry, entry]: itself, and a little of its broader and of its narrower terms."""
        named = {name: at for (word, key), at in entries.items() for name in (fold(word), key)}
        rows = glossary.reindex(columns=["word", "id", "broader"]).explode("broader").dropna()
        pairs = {
            (entries[word, key], above)
            for word, key, parent in rows.to_numpy()
            if (above := named.get(parent, named.get(fold(parent)))) is not None
        }
        ends = tuple(np.array(sorted(pairs), int).reshape(-1, 2).T)
        up = sparse.csr_matrix((np.ones(len(pairs)), ends), (len(entries),) * 2)
        relatives = normalised(up, 1) + normalised(up.T.tocsr(), 1)
        return sparse.identity(len(entries), np.float32) + _FAMILY_SHARE * relatives

    def _find_exact_rows(self, text: str, normalized_text: str) -> list[int]:
        """Return the rows of the names with the key of `text`, or else with another spelling."""
        key = make_match_key(text)
        spellings = map(remove_word_separators, (key, make_match_key(normalized_text)))
        rows = sorted({row for each in spellings for row in self._rows_by_spelling.get(each, ())})
        return [row for row in rows if self.folded[row] == key] or rows

    def _split_by_case(self, text: str, exact_rows: list[int]) -> tuple[list[int], list[int]]:
        """Return the entries that list `text` letter for letter, and their case variants."""
        verbatim_entries = {self.owners[row] for row in exact_rows if self.texts[row] == text}
        if not verbatim_entries:
            return [], []
        other_entries = set(self.owners[exact_rows]) - verbatim_entries
        return sorted(verbatim_entries), sorted(other_entries)

    def search(
        self, texts: list[str], read: Callable[[list[str]], np.ndarray] | None, least: int = 0
    ) -> Iterator[Asked]:
        """For each text, at least so many entries. `read` is the encoder of the glossary."""
        normalized_texts = [normalize_spelling(text, self.table) for text in texts]
        exact_rows = list(map(self._find_exact_rows, texts, normalized_texts, strict=True))
        # A corrected word can reveal a numeral, as in `tpye I diabetes`.
        corrected_texts = [
            normalize_spelling(text, self.table)
            for text in self.typo_checker.correct_typos(normalized_texts)
        ]
        corrected_keys = [
            self.normalized_keys[rows[0]] if rows else make_match_key(text)
            for text, rows in zip(corrected_texts, exact_rows, strict=True)
        ]
        encoded = read(corrected_keys) if read and texts else None

        def shortlist(batch: slice) -> list[Asked]:
            tokens = [self.tokenize(text) or [text] for text in corrected_keys[batch]]
            places = {"table": centroids(tokens, self.table, self.weights)}
            if encoded is not None:
                places["encoder"] = encoded[batch].astype(np.float32)
            cosines = sum(
                _SHARES[space] * places[space] @ self.centres[space].T for space in places
            )
            nearest = top_k(np.asarray(cosines), max(BY_SENSE, least))
            keys = [make_match_key(text) for text in normalized_texts[batch]]
            queries = []
            for offset, similarities in enumerate(self.trigrams.compute_similarities(keys)):
                position = batch.start + offset
                text, rows = texts[position], exact_rows[position]
                similar_names = similarities.indices[top_k(similarities.data, BY_SPELLING)]
                entries = [nearest[offset], self.name_owners[similar_names], self.owners[rows]]
                verbatim_entries, case_variant_entries = self._split_by_case(text, rows)
                query = Asked(
                    text=make_match_key(text),
                    corrected_text=corrected_texts[position],
                    exact_rows=rows,
                    verbatim_entries=verbatim_entries,
                    case_variant_entries=case_variant_entries,
                    tokens=tokens[offset],
                    places={space: points[offset] for space, points in places.items()},
                    spelling=similarities,
                    entries=np.unique(np.concatenate(entries)),
                )
                queries.append(query)
            return queries

        batches = list(row_batches(len(texts), 256))
        # Batches run side by side, and BLAS's own threads would only wait for a core.
        with threadpool_limits(1, "blas") if len(batches) > 1 else nullcontext():
            for found in map_threads(shortlist, batches):
                yield from found
