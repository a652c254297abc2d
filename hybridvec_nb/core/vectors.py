"""Words and their vectors."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from hybridvec_nb import notes, outputs, store
from hybridvec_nb.core.cached_properties import PickleWithoutCaches, locked_cached_property
from hybridvec_nb.core.folding import find_changed_folds
from hybridvec_nb.core.linalg import CACHE_BATCH_ROWS, row_batches, row_lengths, top_k, unit_rows
from hybridvec_nb.core.row_blocks import RowBlocks, to_float16_if_lossless, to_float32
from hybridvec_nb.core.text import fold
from hybridvec_nb.core.text_arguments import as_text_iterable
from hybridvec_nb.errors import InputError, Unavailable, UnknownWord
from hybridvec_nb.files import PathLike, format_suffix
from hybridvec_nb.formats import vector_readers, vector_writers
from hybridvec_nb.formats.private_files import read_private_file

if TYPE_CHECKING:
    import pandas as pd


def report_private_words(count: int) -> None:
    """Tell the user that an output lacks `count` words of their corpus."""
    if count:
        notes.say(
            f"Left out {notes.counted(count, 'rare word')} that only the corpus has. To write "
            "those too, pass --include-private (include_private=True in Python).",
            warning=True,
        )


class Vectors(PickleWithoutCaches):
    """One row for each word, frequent words first where that is known.

    A word is looked up exactly, and failing that as its least capitalised twin: `paris`, then
    `Paris`, then `PARIS`. The order of the rows plays no part.
    Treat an instance as read-only: the lookup tables are built once.

    A float16 `matrix` is kept as it is, and any other becomes float32. Results are float32.
    `ranks` gives each word's 1-based frequency rank, where that is not its row number plus one.
    """

    def __init__(
        self,
        words: Iterable[str],
        matrix: np.ndarray | RowBlocks,
        provenance: dict[str, Any] | None = None,
        *,
        check: bool = True,
        ranks: np.ndarray | None = None,
    ) -> None:
        self.words: list[str] = words.tolist() if isinstance(words, np.ndarray) else list(words)
        self.provenance = dict(provenance or {})
        self.explicit_ranks = ranks
        # A domain model sets this on its table: it removes the rare words of the model's corpus.
        self.privacy_filter: Callable[[Vectors], Vectors] | None = None
        self._set_matrix(matrix)
        if check:
            self._check()

    def _set_matrix(self, matrix: np.ndarray | RowBlocks) -> None:
        if not isinstance(matrix, RowBlocks):
            is_float16 = getattr(matrix, "dtype", None) == np.float16
            matrix = np.ascontiguousarray(matrix, dtype=np.float16 if is_float16 else np.float32)
        if len(matrix.shape) != 2 or matrix.shape[0] != len(self.words):
            raise InputError(
                f"{len(self.words)} words need a matrix with as many rows, "
                f"not one of shape {matrix.shape}."
            )
        self._blocks = matrix if isinstance(matrix, RowBlocks) else RowBlocks([matrix])

    def _check(self) -> None:
        if len(set(self.words)) != len(self.words):
            word = Counter(self.words).most_common(1)[0][0]
            raise InputError(f"The word {word!r} has more than one vector. Keep one.")
        broken = np.flatnonzero(~np.isfinite(self.norms))
        if len(broken):
            raise InputError(
                f"The vector of {self.words[broken[0]]!r} holds NaN or an infinite value. "
                "Repair or remove it."
            )

    @property
    def dim(self) -> int:
        return self._blocks.shape[1]

    @locked_cached_property
    def _float32_matrix(self) -> np.ndarray:
        return self._blocks.to_array(np.float32)

    @property
    def matrix(self) -> np.ndarray:
        """All rows as float32. Float16 rows are converted on first use; `take_rows` avoids that."""
        return self._float32_matrix

    @matrix.setter
    def matrix(self, matrix: np.ndarray) -> None:
        self._set_matrix(matrix)
        for cached_name in ("_float32_matrix", "norms"):
            vars(self).pop(cached_name, None)

    @property
    def compact_matrix(self) -> np.ndarray:
        """All rows as float16 if that is lossless, and otherwise as float32."""
        return to_float16_if_lossless(self._blocks.to_array(self._blocks.dtype))

    def take_rows(self, rows: np.ndarray | Sequence[int]) -> np.ndarray:
        """Return `matrix[rows]` for integer indices, converting only those rows to float32."""
        rows = np.asarray(rows, dtype=np.intp)
        if "_float32_matrix" in vars(self):
            return self.matrix[rows]
        return self._blocks.take(rows).astype(np.float32, copy=False)

    def slice_rows(self, batch: slice) -> np.ndarray:
        """Return `matrix[batch]` for a small batch, converting only those rows to float32."""
        if "_float32_matrix" in vars(self):
            return self.matrix[batch]
        return to_float32(self._blocks.take_slice(batch))

    @property
    def ranks(self) -> np.ndarray:
        """Each word's 1-based frequency rank, which `select_rows` preserves."""
        if self.explicit_ranks is None:
            return np.arange(1, len(self) + 1, dtype=np.int32)
        return self.explicit_ranks

    @property
    def stored_ranks(self) -> store.DeltaCoded | None:
        return None if self.explicit_ranks is None else store.DeltaCoded(self.explicit_ranks)

    @locked_cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @locked_cached_property
    def norms(self) -> np.ndarray:
        if self._blocks.dtype == np.float32 or "_float32_matrix" in vars(self):
            return row_lengths(self.matrix)
        norms = np.empty(len(self), np.float32)
        for batch in row_batches(len(self), CACHE_BATCH_ROWS):
            # `_check` relies on these to show NaN and infinity, which `slice_rows` does not keep.
            norms[batch] = row_lengths(self._blocks.take_slice(batch).astype(np.float32))
        return norms

    @locked_cached_property
    def _twins(self) -> dict[str, int]:
        """Each fold's row, among keys that are not their own fold."""
        folds = find_changed_folds(self.words)
        return {folds[row]: row for row in sorted(folds, key=self.words.__getitem__)}

    def _folded_row(self, word: str | int) -> int:
        word = str(word)  # a graph's nodes are often integers
        row = self.index.get(word)
        if row is None:
            row = self.index.get(fold(word))
        return self._twins.get(fold(word), -1) if row is None else row

    def rows(self, words: Iterable[str], fold: bool = True) -> np.ndarray:
        """Each word's row, or -1 where it is unknown."""
        index, words = self.index, as_text_iterable(words, "words")
        found = map(self._folded_row, words) if fold else (index.get(str(w), -1) for w in words)
        return np.fromiter(found, dtype=np.int64)

    def _known_rows(self, words: list[str]) -> np.ndarray:
        rows = self.rows(words)
        if (rows < 0).any():
            raise UnknownWord(f"{words[int(rows.argmin())]!r} has no vector.")
        return rows

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str | Integral) and self._folded_row(str(word)) >= 0

    def __getitem__(self, words: str | int | Iterable[str]) -> np.ndarray:
        if isinstance(words, str | int | Integral):
            return self[[str(words)]][0]
        return self.take_rows(self._known_rows(list(as_text_iterable(words, "words"))))

    def subset(self, words: Iterable[str]) -> Vectors:
        """The known words among `words`, in that order and spelling."""
        wanted = list(dict.fromkeys(map(str, as_text_iterable(words, "words"))))
        rows = self.rows(wanted)
        known = [word for word, row in zip(wanted, rows, strict=True) if row >= 0]
        return Vectors(known, self._blocks.take(rows[rows >= 0]), self.provenance, check=False)

    def head(self, count: int | None) -> Vectors:
        words = self.words[:count]
        ranks = None if self.explicit_ranks is None else self.explicit_ranks[:count]
        blocks = self._blocks.head(len(words))
        return Vectors(words, blocks, self.provenance, check=False, ranks=ranks)

    def select_rows(self, rows: np.ndarray) -> Vectors:
        """Return the words at the distinct indices `rows`, in that order, with their ranks."""
        # Leading rows that keep their indices are not copied, so they can stay memory-mapped.
        moved_indices = np.flatnonzero(rows != np.arange(len(rows)))
        head_length = int(moved_indices.min(initial=len(rows)))
        tail_rows = rows[head_length:]
        words = self.words[:head_length] + [self.words[row] for row in tail_rows.tolist()]
        blocks = RowBlocks([*self._blocks.head(head_length).blocks, self._blocks.take(tail_rows)])
        return Vectors(words, blocks, self.provenance, check=False, ranks=self.ranks[rows])

    def concatenate(self, other: Vectors) -> Vectors:
        """Return these words followed by the new words of `other`, without copying any row."""
        ranks = None
        if self.explicit_ranks is not None:
            ranks = np.append(self.ranks, self.ranks.max(initial=0) + other.ranks)
        blocks = RowBlocks([*self._blocks.blocks, *other._blocks.blocks])
        return Vectors(self.words + other.words, blocks, self.provenance, check=False, ranks=ranks)

    def with_provenance(self, provenance: dict[str, Any]) -> Vectors:
        """Return the same words and rows, not copied, with another `provenance`."""
        copy = Vectors(self.words, self._blocks, provenance, check=False, ranks=self.explicit_ranks)
        for cached_name in vars(self).keys() & {"index", "_twins"}:
            vars(copy)[cached_name] = vars(self)[cached_name]
        return copy

    def to_float16(self) -> Vectors:
        """Return the table rounded to float16, or unchanged if a value would overflow."""
        try:
            with np.errstate(over="raise"):
                matrix = self._blocks.to_array(np.float16)
        except FloatingPointError:
            return self
        return Vectors(self.words, matrix, self.provenance, check=False, ranks=self.explicit_ranks)

    def unit(self) -> Vectors:
        return Vectors(self.words, unit_rows(self.matrix), self.provenance, check=False)

    def similarity(self, first: str, second: str) -> float:
        a, b = unit_rows(self[[first, second]])
        return float(a @ b)

    def embed(self, words: Iterable[str]) -> np.ndarray:
        """A row for each word, and zeros for an unknown one."""
        rows = self.rows(words)
        matrix = np.zeros((len(rows), self.dim), np.float32)
        matrix[rows >= 0] = self.take_rows(rows[rows >= 0])
        return matrix

    def cosines(self, queries: np.ndarray) -> np.ndarray:
        """Of a vector, or of each row of a matrix, with every word."""
        queries = unit_rows(np.asarray(queries, np.float32))
        # A float32 copy of a float16 table repays its cost only from the second search on.
        if self._blocks.dtype == np.float16 and "norms" not in vars(self):
            products = self._multiply_and_cache_norms(queries)
        else:
            products = queries @ self.matrix.T
        return np.divide(products, np.where(self.norms == 0, 1, self.norms), out=products)

    def _multiply_and_cache_norms(self, queries: np.ndarray) -> np.ndarray:
        products = np.empty((*queries.shape[:-1], len(self)), np.float32)
        norms = np.empty(len(self), np.float32)
        for batch in row_batches(len(self), CACHE_BATCH_ROWS):
            rows = self.slice_rows(batch)
            products[..., batch], norms[batch] = queries @ rows.T, row_lengths(rows)
        vars(self)["norms"] = norms
        return products

    def neighbours(
        self, query: str | int | np.ndarray, k: int = 10, exclude: Iterable[str] = ()
    ) -> pd.DataFrame:
        """The `k` words with the highest cosine to a word or a vector."""
        import pandas as pd

        exclude = as_text_iterable(exclude, "exclude")
        query = str(query) if isinstance(query, int | Integral) else query
        excluded = self.rows([*exclude, query] if isinstance(query, str) else exclude)
        cosines = self.cosines(self[query] if isinstance(query, str) else query)
        cosines[excluded[excluded >= 0]] = -np.inf
        best = top_k(cosines, min(k, int(np.isfinite(cosines).sum())))
        words = [self.words[row] for row in best]
        return pd.DataFrame({"word": words, "cosine": cosines[best].astype(float)})

    def analogy(self, a: str, b: str, c: str, k: int = 5) -> pd.DataFrame:
        """`a` is to `b` as `c` is to these words, by 3CosAdd."""
        first, second, third = unit_rows(self[[a, b, c]])
        return self.neighbours(second - first + third, k, exclude=(a, b, c))

    def without_private_words(self) -> Vectors:
        """Return the table without the rare words that only a model's corpus has."""
        return self.privacy_filter(self) if self.privacy_filter else self

    def save(self, path: PathLike, overwrite: bool = False, include_private: bool = False) -> None:
        """Write the format that the extension names; see docs/formats.md.

        A domain model's table omits its corpus's rare words, unless `include_private` is set.
        """
        path = vector_writers.check_vector_output(path, overwrite=overwrite)
        table = self if include_private else self.without_private_words()
        report_private_words(len(self) - len(table))
        with outputs.writing(path, table.provenance, overwrite, vector_writers.companions(path)):
            if format_suffix(path) == ".hv":
                store.save(table, path)
            else:
                vector_writers.write_vectors(table.words, table.matrix, path)

    @staticmethod
    def load(path: PathLike, limit: int | None = None, encoding: str | None = None) -> Vectors:
        """Read a vector file or a model's table, or its first `limit` words."""
        if format_suffix(path) != ".hv":
            words, matrix = vector_readers.read_vectors(path, limit, encoding)
            try:
                return Vectors(words, matrix)
            except InputError as error:
                raise InputError(f"{path}: {error}") from error
        stored = store.load(path)
        table = stored.get("vectors") if isinstance(stored, dict) else stored
        if not isinstance(table, Vectors):
            raise InputError(f"{path} holds no word vectors. Name another file.")
        private = read_private_file(stored, path)
        if private is not None:
            table = restore_private_rows(table, private)
        if limit is not None:
            table = table.head(limit)
        if private is not None:
            table.privacy_filter = partial(_drop_rows, rows=private["rows"])
        notes.read(path, f"{notes.counted(len(table), 'word')} x {table.dim}")
        return table

    def to_gensim(self) -> Any:
        try:
            from gensim.models import KeyedVectors
        except ModuleNotFoundError as error:
            raise Unavailable(
                "to_gensim needs gensim. conda-forge has a build for Python 3.14."
            ) from error

        keyed = KeyedVectors(self.dim)
        keyed.index_to_key, keyed.key_to_index = list(self.words), dict(self.index)
        keyed.vectors = self.matrix.copy()
        return keyed

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(self.matrix, index=pd.Index(self.words, name="word"))

    def __repr__(self) -> str:
        return f"Vectors({len(self):,} words x {self.dim})"

    def _repr_html_(self) -> str:
        preview = self.head(5).to_frame().iloc[:, :8].astype(float).round(3).rename_axis(None)
        return f"<p><b>{len(self):,} words × {self.dim} dimensions</b></p>{preview.to_html()}"


def _drop_rows(table: Vectors, rows: np.ndarray) -> Vectors:
    return table.select_rows(np.setdiff1d(np.arange(len(table)), rows, assume_unique=True))


def restore_private_rows(public: Vectors, private: dict[str, Any]) -> Vectors:
    """Return a saved model's table with the rows of its private file at their original indices."""
    is_private = np.zeros(len(public) + len(private["table"]), bool)
    is_private[private["rows"]] = True
    concatenated_rows = np.empty(len(is_private), int)
    concatenated_rows[~is_private] = np.arange(len(public))
    concatenated_rows[is_private] = np.arange(len(public), len(is_private))
    table = public.concatenate(private["table"]).select_rows(concatenated_rows)
    table.explicit_ranks = private["ranks"]
    return table


store.register(
    "vectors",
    Vectors,
    ("words", "matrix", "ranks"),
    ("provenance",),
    attributes={"matrix": "compact_matrix", "ranks": "stored_ranks"},
    check=False,
)
