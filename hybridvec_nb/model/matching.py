"""Matching free wording to the terms of a glossary. See docs/matching.md."""

from collections.abc import Iterable, Iterator
from numbers import Integral
from threading import Lock
from typing import Any

import numpy as np
import pandas as pd

from hybridvec_nb import notes
from hybridvec_nb.cache import cached
from hybridvec_nb.core.cached_properties import locked_cached_property
from hybridvec_nb.core.centroid import rank_weights
from hybridvec_nb.core.linalg import row_batches
from hybridvec_nb.core.text import is_word
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.errors import InputError
from hybridvec_nb.formats.sheets import as_text
from hybridvec_nb.fusion.result import TextMap
from hybridvec_nb.matching.normalization import make_match_key
from hybridvec_nb.matching.wordnet_antonyms import AntonymIndex
from hybridvec_nb.model.matching_clues import clues
from hybridvec_nb.model.matching_conflicts import score_candidates
from hybridvec_nb.model.matching_index import Asked, Index
from hybridvec_nb.model.matching_input import read_candidates
from hybridvec_nb.model.matching_scores import MIN_SCORE, scorer
from hybridvec_nb.runtime.default_encoders import ENGLISH_ENCODER, STATIC_ENCODER
from hybridvec_nb.sources import encoders

COLUMNS = ["query", "rank", "term", "id", "score"]
LONGEST_QUERY = 500  # characters
_KEPT_TOGETHER = 4096  # texts in one cached part, so that a new term leaves the others as they are
_FEWEST_KEPT = 500
_MOST_HELD = 200_000  # readings in memory, at under 1 kB each
_WELL_TRAINED = 5000  # rows of a glossary; with fewer, the encoder reads much as it did before


def _select_encoder(maps: dict[str, TextMap], build_settings: dict[str, Any]) -> str:
    """The model's own encoder, but a transformer in place of the general model's static one.

    The static encoder serves single words. On phrases it ranks worse, and the scorer's
    probabilities were fitted on the transformer's cosines.
    """
    encoder = next((maps[view].encoder for view in ("glosses", "spelling") if view in maps), "")
    domain_encoder = build_settings.get("domain", {}).get("encoder", "")
    if encoders.split(encoder)[0] == STATIC_ENCODER != encoders.split(domain_encoder)[0]:
        return encoders.pinned(ENGLISH_ENCODER)
    return encoder


class Matcher:
    """A model's means of matching. It keeps the encoder and the model's own glossary ready."""

    def __init__(
        self, vectors: Vectors, maps: dict[str, TextMap], field: Any, antonyms: Iterable[str] = ()
    ) -> None:
        self.vectors, self.field = vectors, field
        self._antonyms = AntonymIndex(antonyms, vectors)
        self._settings = vectors.provenance.get("settings", {})
        self._readings: dict[str, np.ndarray] = {}  # so that a part of a glossary is not read again
        self._readings_lock = Lock()
        self.encoder = _select_encoder(maps, self._settings)

    @locked_cached_property
    def _trained(self) -> dict[str, np.ndarray]:
        """The model keeps a share of what its encoder learnt. Matching does best with all of it."""
        if not (self.field and self.field.tuned):
            return {}
        from hybridvec_nb.model import tuning

        share = self._settings["domain"]["tuning"]["kept_share"]
        return tuning.interpolate_weights(self.encoder, self.field.tuned, 1 / share)

    @locked_cached_property
    def _loaded(self) -> Any:
        from hybridvec_nb.model import encoding

        return encoding.load(self.encoder, self._trained)

    def _read(self, texts: list[str]) -> np.ndarray:
        from hybridvec_nb.neural.encoder import encode

        return encode(self._loaded, texts)

    def _read_once(self, texts: list[str]) -> np.ndarray:
        from hybridvec_nb.model import encoding

        with self._readings_lock:
            new = [text for text in dict.fromkeys(texts) if text not in self._readings]
            for part in (new[some] for some in row_batches(len(new), _KEPT_TOGETHER)):
                if len(part) >= _FEWEST_KEPT:
                    rows = cached(encoding.read, part, self.encoder, self._trained)
                else:
                    rows = self._read(part)
                self._readings.update(zip(part, rows, strict=True))
            rows = np.array([self._readings[text] for text in texts], np.float32)
            if len(self._readings) > _MOST_HELD:
                self._readings.clear()
        return rows

    def index(self, glossary: pd.DataFrame) -> Index:
        weights = self.field.weights if self.field else rank_weights(self.vectors)
        read = self._read_once if self.encoder else None
        return Index(glossary, self.vectors, weights, read, self._antonyms)

    @locked_cached_property
    def _own(self) -> Index:
        if self.field and len(self.field.glossary):
            return self.index(self.field.glossary)
        if self.field and len(found := self.field.terms):
            names = {"word": found["term"], "synonyms": found["variants"]}
            return self.index(pd.DataFrame(names).assign(id="", definition=""))
        raise InputError(
            "This model has no glossary or terms to match to. Give a glossary or a list with "
            "--against, or `against=`."
        )

    def search(self, index: Index, texts: list[str], least: int = 0) -> Iterator[Asked]:
        return index.search(texts, self._read if self.encoder else None, least)

    def __call__(
        self, texts: str | Iterable[Any], k: int, against: Any, min_score: float | None
    ) -> pd.DataFrame:
        min_score = MIN_SCORE if min_score is None else min_score
        if not isinstance(k, Integral) or k < 1 or not 0 <= min_score <= 1:
            raise InputError("Give a whole `k` of at least 1, and a `min_score` from 0 to 1.")
        if not isinstance(texts, pd.Series):
            texts = pd.Series([texts] if isinstance(texts, str) else list(texts), dtype=object)
        cells = as_text(texts).tolist()
        if cut := sum(len(cell) > LONGEST_QUERY for cell in cells):
            long = notes.counted(cut, "long text")
            notes.say(f"Of {long}, only the first {LONGEST_QUERY} characters count.", warning=True)
        keys = [" ".join(cell[:LONGEST_QUERY].split()) for cell in cells]
        if against is None:
            index = self._own
        else:
            index = self.index(read_candidates(against, language=self._settings.get("language")))
        names = set(index.folded)
        asked = [key for key in dict.fromkeys(keys) if is_word(key) or make_match_key(key) in names]
        is_trained = self._trained and len(self.field.glossary) >= _WELL_TRAINED
        weigh = scorer("trained" if is_trained else "encoder" if self.encoder else "table")

        found: dict[str, list[tuple[Any, ...]]] = {}
        for key, query in zip(asked, self.search(index, asked, k), strict=True):
            values = clues(index, query)
            scores, is_vetoed = score_candidates(index, query, values, weigh)
            best = np.lexsort([-scores, is_vetoed])[:k]
            terms, ids = index.terms[query.entries], index.ids[query.entries]
            # Entries of one name share its chance, which is no reason to refuse them all.
            alike = (terms == terms[best[0]]) | values["same"]
            if scores[alike].sum() >= min_score:
                found[key] = [(n, terms[at], ids[at], scores[at]) for n, at in enumerate(best, 1)]
            else:
                found[key] = [(1, None, None, scores[best[0]])]
        answers = [found.get(key, [(1, None, None, 0.0)]) for key in keys]
        matched = sum(rows[0][1] is not None for rows in answers)
        blank = sum(key not in found for key in keys)
        notes.say(
            f"Matched {matched:,} of {notes.counted(len(keys), 'text')}."
            + f" Empty or without a word: {blank:,}." * bool(blank)
        )
        rows = [(q, *row) for q, rows in zip(texts, answers, strict=True) for row in rows]
        labels = texts.index.repeat([len(rows) for rows in answers])
        return pd.DataFrame(rows, labels, COLUMNS).astype({"rank": int, "score": float})
