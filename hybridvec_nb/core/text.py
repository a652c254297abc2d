"""The one tokenizer and the one rule for keys, for any language that is written with spaces."""

from __future__ import annotations

import html
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain

import numpy as np
import regex

BOUNDARY, _DROPPED = -1, -2
LONGEST_ACRONYM = 6  # a longer word in capitals is only emphasised

_LETTER = r"[\p{L}\p{N}\p{M}]"
_WORD = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}\u200c\u200d]*"  # Persian and Indic spelling has joiners
_POSSESSIVE = rf"'[sS](?!{_LETTER}|')"
_HYPHEN = rf"(?<={_LETTER})[-\u2013](?={_LETTER})"


def _piece_pattern(joiners: str) -> regex.Pattern:
    return regex.compile(
        rf"""
          (?:\p{{L}}\.){{2,}}(?!\p{{L}})                        # u.s.
        | \d+(?:[.,]\d+)+(?!{_LETTER})                          # 1,250.50
        | (?i:[cdjlmnst]|qu)'(?=\p{{L}}{{2}})                   # the l' of l'eau
        | {_POSSESSIVE}                                         # the 's of bank's
        | {_WORD}(?:(?!{_POSSESSIVE})[{joiners}]{_WORD})*
        | \ ?(?!{_POSSESSIVE}|{_HYPHEN})[\p{{P}}\p{{S}}]\ ?     # a symbol, with its spaces
        """,
        regex.VERBOSE,
    )


_PIECE, _HYPHENATED_PIECE = _piece_pattern("_'"), _piece_pattern("_'\u2013-")
_WORD_CHARACTER = regex.compile(r"[\p{L}\p{N}]")
_INNER_UNDERSCORE = regex.compile(rf"(?<={_LETTER})_(?={_LETTER})")
# What NFKC leaves alone or makes worse: it would spell Java™ as JavaTM.
_PLAINER = dict.fromkeys("\u2018\u2019\u02bc\xb4", "'") | dict.fromkeys("\u2010\u2011\u2212", "-")
_PLAINER |= dict.fromkeys("\xad\xae\u2120\u2122\ufeff", "")
_FANCY = regex.compile(f"[{''.join(_PLAINER)}]")


def _plain(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFKC", _FANCY.sub(lambda found: _PLAINER[found[0]], text))


def fold(text: str) -> str:
    """The key that a word or phrase is looked up by: `New_York` is `new york`, `CO₂` is `co2`."""
    if text.isalnum() and text.isascii():
        return text.lower()
    text = _plain(text).lower()
    return " ".join((_INNER_UNDERSCORE.sub(" ", text) if "_" in text else text).split())


def term_key(name: str) -> str:
    """`fold`, except that an acronym which might spell a word, such as WHO, keeps its capitals."""
    typed = _plain(name).strip()
    is_acronym = typed.isalpha() and typed.isupper() and 1 < len(typed) <= LONGEST_ACRONYM
    return typed if is_acronym else fold(name)


def is_word(token: str) -> bool:
    return token.isalnum() or _WORD_CHARACTER.search(token) is not None


def _pieces(text: str, pattern: regex.Pattern = _PIECE) -> list[str]:
    """Words as they are typed, and single symbols. A hyphen between two words counts as a space."""
    pieces = []
    for chunk in _plain(text).split():
        if chunk.isalnum():
            pieces.append(chunk)
        elif chunk[:-1].isalnum() and chunk[-1] in '.,;:!?)"':  # as the pattern would, but faster
            pieces += chunk[:-1], chunk[-1] + " "
        else:
            pieces += pattern.findall(f" {chunk} ")
    return pieces


def _without_underscores(pieces: Sequence[str]) -> list[str]:
    return [part for piece in pieces for part in (piece.split("_") if is_word(piece) else [piece])]


def _typed_alike(term: Sequence[str], pieces: Sequence[str], start: int, stop: int) -> bool:
    """Whether pieces that fold like a term also have its capitals, and hold together like it."""
    found = _without_underscores(pieces[start:stop])
    for at, (wanted, seen) in enumerate(zip(term, found, strict=False)):
        if wanted.isupper() and not seen.isupper():
            return False
        parted_before = at > 0 and seen[0] == " " != wanted[0]
        parted_after = at < len(term) - 1 and seen[-1] == " " != wanted[-1]
        if (parted_before or parted_after) and wanted not in "&/":  # R & D is still R&D
            return False
    # A symbol at either end must not belong to the next word, as in example.net or a+b.
    before, after = "".join(pieces[max(start - 1, 0) : start]), "".join(pieces[stop : stop + 1])
    return not (
        (term[0][0] == " " != found[0][0] and (is_word(before) or before.strip() == found[0]))
        or (term[-1][-1] == " " != found[-1][-1] and after[:1].isalpha())
    )


@dataclass(frozen=True)
class Encoded:
    """Passages as indices into `vocabulary`, with BOUNDARY after each passage."""

    vocabulary: list[str]
    ids: np.ndarray


class Tokenizer:
    """Splits text into lower-case words, and keeps each given term whole, longest first.

    A term comes out spelt as it was given. Its words in capitals match only capitals.
    """

    def __init__(self, terms: Iterable[str] = ()) -> None:
        # By folded pieces: the terms that end there, with their own pieces if those must be
        # compared. The mere beginning of a term has an empty entry.
        self._terms: dict[str, tuple[tuple[str, list[str]], ...]] = {}
        for term in sorted(set(terms), key=lambda term: (term.islower(), term)):
            parts = _without_underscores(_pieces(term))
            if not parts or (parts == [term] and term == term.lower()):
                continue
            for path in accumulate(map(fold, parts), "{} {}".format):
                self._terms.setdefault(path, ())
            is_plain = all(is_word(part) and not part.isupper() for part in parts)
            self._terms[path] += ((term, [] if is_plain else parts),)

    def __call__(self, text: str) -> list[str]:
        pieces = _pieces(text)
        if not self._terms:
            return [piece.lower() for piece in pieces if is_word(piece)]
        tokens = [piece.lower() if is_word(piece) else "" for piece in pieces]
        for start, stop, term in self._spans(pieces, [*map(fold, pieces)], range(len(pieces))):
            tokens[start:stop] = [term] + [""] * (stop - start - 1)
        return [token for token in tokens if token]

    def _spans(
        self, pieces: Sequence[str], folded: Sequence[str], starts: Iterable[int]
    ) -> Iterator[tuple[int, int, str]]:
        terms_at, free, end = self._terms.get, 0, len(pieces)
        for start in starts:
            if start < free:
                continue
            path, stop, longest = folded[start], start + 1, ""
            while (terms := terms_at(path)) is not None:
                for term, parts in terms:
                    if not parts or _typed_alike(parts, pieces, start, stop):
                        longest, free = term, stop
                        break
                if stop == end:
                    break
                path, stop = f"{path} {folded[stop]}", stop + 1
            if longest:
                yield start, free, longest

    def phrase_spans(self, words: Sequence[str]) -> Iterator[tuple[int, int, str]]:
        """(start, stop, term) from left to right, among words that a parser has split already."""
        if not self._terms:
            return
        # The spaces are lost, so a lone symbol is taken to follow its word closely.
        split = [_pieces(word) if is_word(word) else [f"{word} "] for word in words]
        edges = {at: word for word, at in enumerate(accumulate(map(len, split), initial=0))}
        pieces = list(chain.from_iterable(split))
        for start, stop, term in self._spans(pieces, [*map(fold, pieces)], list(edges)[:-1]):
            if stop in edges:
                yield edges[start], edges[stop], term

    def encode(self, passages: Sequence[str]) -> Encoded:
        """The same tokens as calling this on each passage, several times faster."""
        pieces, ids = _encoded_pieces(passages)
        index: dict[str, int] = {}
        numbers = [
            index.setdefault(piece.lower(), len(index)) if is_word(piece) else _DROPPED
            for piece in pieces[:-1]
        ]
        tokens = np.array([*numbers, BOUNDARY], np.int32)[ids]
        if self._terms:
            folded = [*map(fold, pieces)]
            starts = np.flatnonzero(np.array([key in self._terms for key in folded])[ids])
            typed, folded = (np.array(keys, object)[ids].tolist() for keys in (pieces, folded))
            for start, stop, term in self._spans(typed, folded, starts.tolist()):
                tokens[start] = index.setdefault(term, len(index))
                tokens[start + 1 : stop] = _DROPPED
        return Encoded(list(index), tokens[tokens != _DROPPED])


def _encoded_pieces(passages: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """The distinct pieces, and the text as their positions. The last piece ends each passage.

    No piece spans a space, so each distinct space-separated chunk is split only once.
    """
    import pyarrow as pa
    import pyarrow.compute as pc
    from scipy import sparse

    split = pc.ascii_split_whitespace(pa.array(passages, pa.large_string()))
    chunks = split.flatten().dictionary_encode()
    # One flat list, since a list for each chunk would keep the garbage collector busy.
    pieces: list[str] = []
    ends = [0]
    for chunk in chunks.dictionary.to_numpy(zero_copy_only=False):
        pieces += _pieces(chunk)
        ends.append(len(pieces))
    pieces.append("")
    ends.append(len(pieces))
    index: dict[str, int] = {}
    piece_ids = [index.setdefault(piece, len(index)) for piece in pieces]
    pieces_of_chunk = sparse.csr_matrix((np.ones(len(pieces), bool), piece_ids, ends))
    passage_ends = split.offsets.to_numpy()[1:]
    chunk_ids = np.insert(chunks.indices.to_numpy(), passage_ends, len(chunks.dictionary))
    return list(index), pieces_of_chunk[chunk_ids].indices


_NO_TERMS = Tokenizer()


def tokenize(text: str) -> list[str]:
    """Lower-case words without punctuation. `Tokenizer(terms)` also keeps terms whole."""
    return _NO_TERMS(text)


def spaced(sentence: str) -> str:
    """For translation: one space between tokens, with punctuation and hyphenated words kept."""
    pieces = _pieces(html.unescape(sentence), _HYPHENATED_PIECE)  # Moses writes &apos;
    return " ".join(map(str.strip, pieces)).lower()
