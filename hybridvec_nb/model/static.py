"""A model as one tokenizer and one weighted table: `encode` with no encoder, and the export."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import chain, compress, count, pairwise, repeat

import numpy as np
import pandas as pd
from scipy import sparse
from tokenizers import Regex, Tokenizer, models, normalizers

from hybridvec_nb.core.centroid import rank_weights
from hybridvec_nb.core.linalg import row_batches, row_lengths, unit_rows
from hybridvec_nb.core.text import BOUNDARY
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.model.data import ModelData
from hybridvec_nb.model.selection import get_domain_rows

UNKNOWN = 0  # the token of punctuation, and of whatever else no key covers
_END = " \t"  # between texts, as a word that none of them can hold
_FULL_WEIGHT_RANK = 10_000
_NUMBER_WEIGHT, _NUMBER_NOISE = 1.3, 1.5

# A space starts each word, also after a symbol, and `.net` after a bracket or a quotation mark.
# The endings of `bank's` and `don't` are no words.
_WORD_AFTER_SYMBOL = (
    r"(?<=[^\w ])(?:(?=\w)(?!(?<=\w')(?:[stmd]|re|ve|ll)\b)|(?<=[(\[\"\u201c])(?=[^ ]))"
)
NORMALIZER = normalizers.Sequence(
    [
        normalizers.Replace(Regex("[\u2018\u2019\u02bc\xb4]"), "'"),
        normalizers.Replace(Regex("[\xad\xae\u2120\u2122\ufeff]"), ""),
        normalizers.NFKC(),
        normalizers.Lowercase(),
        normalizers.Replace(Regex(r"[\s\x1c-\x1f_\u2010-\u2013-]+"), " "),
        normalizers.Strip(),
        normalizers.Replace(Regex(_WORD_AFTER_SYMBOL), " "),
        normalizers.Prepend(" "),
    ]
)
_has_symbol = re.compile(r"[^\w ][^ ]").search
_space_words = re.compile(_WORD_AFTER_SYMBOL).sub
_is_phrase = re.compile(r"\w \w").search
_is_number = re.compile(r"[\d., ]+").fullmatch
# Not the debris of a web crawl, such as `tuesday.`, which would capture the end of a sentence.
_is_general_word = re.compile(r" [^\W_](?:.*[^.,:;!?)\"'])?|(?: \w\.){2,}").fullmatch


def normalised(text: str) -> str:
    """What `NORMALIZER` gives, several times faster for ASCII."""
    if not text.isascii():
        return NORMALIZER.normalize_str(text.encode(errors="replace").decode())
    text = " ".join(text.lower().replace("-", " ").replace("_", " ").split())
    return text and " " + (_space_words(" ", text) if _has_symbol(text) else text)


class Static:
    """A text is cut into the fewest keys of the table. An unknown word keeps its known beginning.

    `own` are the field's rows, and `weights` its weights for every row. Of the other rows, only
    the first `general_words` are kept.
    """

    def __init__(
        self,
        vectors: Vectors,
        own: Sequence[int] = (),
        weights: np.ndarray | None = None,
        general_words: int | None = None,
    ) -> None:
        self.vectors, words, in_field = vectors, vectors.words, set(own)
        self.shadowed: set[str] = set()  # words whose spelling is another's, once normalised
        self._phrases: set[str] = set()  # the general ones, whose words say more in a sentence
        rows: dict[str, int] = {}
        candidates = dict.fromkeys(chain(own, range(len(words))[:general_words]))
        for row in sorted(candidates, key=lambda row: words[row] != words[row].lower()):
            key = normalised(words[row])
            if row not in in_field and key not in rows and _is_phrase(key):
                self._phrases.add(key)
            elif key in rows:
                self.shadowed.add(words[row])
            elif key and (row in in_field or _is_general_word(key)):
                rows[key] = row
        # Unlike WordPiece, Unigram matches across spaces, so a phrase is a token like any other.
        pieces = [(key, -1.0) for key in ("[UNK]", *rows)]
        self.tokenizer = Tokenizer(models.Unigram(pieces, UNKNOWN))
        self._ids = {key[1:]: token for token, key in enumerate(rows, 1)} | {_END[1:]: BOUNDARY}
        self._follows: dict[str, set[str]] = {}  # how the word after this one begins, in any key
        for word, following in chain(
            *(pairwise(key.split(" ")[1:]) for key in rows if " " in key[1:])
        ):
            self._follows.setdefault(word, set()).add(following[:3])
        self._rows = np.array([0, *rows.values()])
        self._numbers = np.array([False, *(bool(_is_number(key)) for key in rows)])
        self._weights = np.r_[0, self._weigh(rows, weights)].astype(np.float32)
        self._weights[self._numbers] = _NUMBER_WEIGHT

    @staticmethod
    def from_model(model: ModelData, general_words: int | None = None) -> Static:
        domain_rows = get_domain_rows(model.vectors, model.field).tolist()
        weights = None if model.field is None else model.field.weights
        return Static(model.vectors, domain_rows, weights, general_words)

    def _weigh(self, rows: dict[str, int], in_field: np.ndarray | None) -> list[float]:
        """Frequent words count for little, and a phrase for as much as its words would."""
        ranks = self.vectors.ranks
        weights = np.minimum(np.log1p(ranks / 10) / np.log1p(_FULL_WEIGHT_RANK / 10), 1)
        if in_field is not None:
            weights *= in_field / rank_weights(self.vectors)
        squares, index = (weights**2).tolist(), self.vectors.index
        return [
            sum(squares[index.get(word, row)] for word in key.split()) ** 0.5
            if _is_phrase(key)
            else squares[row] ** 0.5
            for key, row in rows.items()
        ]

    def _runs(self, text: str) -> list[str]:
        """The text, cut before each word that no token could reach from the word before."""
        words = text.split(" ")[1:]
        for at in [*compress(count(), map(self._follows.__contains__, words))][::-1]:
            starts, rest = self._follows[words[at]], words[at + 1]
            if rest[:3] in starts or rest[:2] in starts or rest[:1] in starts:
                words[at : at + 2] = f"{words[at]} {rest}", ""
        return [*filter(None, words)]

    def tokens(self, keys: Sequence[str]) -> np.ndarray:
        """As the tokenizer cuts these normalised texts, with BOUNDARY after each.

        It is slow, so it reads only the distinct runs of words that are no token as they stand.
        """
        runs = self._runs(_END.join([*keys, ""]))
        ids = np.fromiter(map(self._ids.get, runs, repeat(UNKNOWN)), np.int32, len(runs))
        is_hard = ids == UNKNOWN
        hard = [" " + runs[at] for at in np.flatnonzero(is_hard).tolist()]
        distinct = list(set(hard))
        found = self.tokenizer.encode_batch_fast(distinct, add_special_tokens=False)
        cut = dict(zip(distinct, (encoding.ids for encoding in found), strict=True))
        sizes = np.ones(len(ids), int)
        sizes[is_hard] = [len(cut[run]) for run in hard]
        ids = ids.repeat(sizes)
        ids[is_hard.repeat(sizes)] = [token for run in hard for token in cut[run]]
        return ids

    def table(self, tokens: np.ndarray) -> np.ndarray:
        """The rows of these tokens, each as long as its weight."""
        rows, numbers = self.vectors.take_rows(self._rows[tokens]), self._numbers[tokens]
        # As words, all numbers mean much the same. The sine scrambles each into a mark of its own.
        plain = unit_rows(rows[numbers])
        rows[numbers] = plain + _NUMBER_NOISE * unit_rows(np.sin(1000 * plain))
        lengths = row_lengths(rows)
        rows *= (self._weights[tokens] / np.where(lengths == 0, 1, lengths))[:, None]
        return rows

    def encode(self, texts: Sequence[str]) -> tuple[np.ndarray, list[int]]:
        """A unit row or zeros for each text, and the places of those that `lookup` reads better."""
        rows, doubtful = np.empty((len(texts), self.vectors.dim), np.float32), []
        for batch in row_batches(len(texts)):
            keys = [normalised(text) for text in texts[batch]]
            ids = self.tokens(keys)
            starts = np.r_[0, np.flatnonzero(ids == BOUNDARY) + 1]
            columns, used = pd.factorize(ids.clip(UNKNOWN))
            counts = sparse.csr_matrix((np.ones(len(ids), np.float32), columns, starts))
            rows[batch] = unit_rows(counts @ self.table(used))
            partly = np.logical_or.reduceat(ids == UNKNOWN, starts[:-1])
            filled = row_lengths(rows[batch]) > 0
            read = zip(texts[batch], keys, partly.tolist(), filled.tolist(), strict=True)
            doubtful += [
                at
                for at, (text, key, is_partly_read, is_read) in enumerate(read, batch.start)
                if not is_read
                or (is_partly_read and key[1:].isalnum())
                or key in self._phrases
                or text in self.shadowed
            ]
        return rows, doubtful
