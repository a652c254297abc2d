"""The model: a table of vectors, and the means to place any text in its space."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from dataclasses import field as default
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from hybridvec_nb import notes
from hybridvec_nb.core.cached_properties import PickleWithoutCaches, locked_cached_property
from hybridvec_nb.core.linalg import unit_rows
from hybridvec_nb.core.text import fold, tokenize
from hybridvec_nb.core.text_arguments import as_text_iterable
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.errors import InputError, UnknownWord
from hybridvec_nb.files import PathLike, format_suffix
from hybridvec_nb.fusion.result import Hybrid
from hybridvec_nb.model import privacy, saving, selection
from hybridvec_nb.model.data import Field, ModelData
from hybridvec_nb.model.neighbours import list_general_neighbours, most_telling

if TYPE_CHECKING:
    import pandas as pd

    from hybridvec_nb.model.backoff import Backoff
    from hybridvec_nb.model.static import Static

__all__ = ["Field", "Found", "Model"]

GLOSS_WEIGHT = 2.0  # of the gloss encoder's reading, beside 1 for each other reading of a new word
_FIELD_READING = 2.0  # likewise of the encoder that has learnt the field
_INFLECTION_ENCODER_WEIGHT = 0.25  # a known lemma says more than the spelling of its form


@dataclass(frozen=True)
class Found:
    vector: np.ndarray = default(repr=False)
    method: str  # "known", "variant", "inflection", "compound" or "n-grams"
    parts: list[str]  # the known words that it was made from
    encoder: bool  # whether the word encoder's reading is mixed in


@dataclass(frozen=True, repr=False)
class Model(ModelData, PickleWithoutCaches):
    def __post_init__(self) -> None:
        if self.field is not None:  # so that `model.vectors.save` is as safe as `model.save`
            self.vectors.privacy_filter = partial(
                privacy.remove_private_words, field=self.field, evidence=self.evidence
            )

    @staticmethod
    def of(hybrid: Hybrid) -> Model:
        return Model(**{part.name: getattr(hybrid, part.name) for part in fields(Hybrid)})

    @property
    def terms(self) -> pd.DataFrame:
        """The terms that the corpus uses: term, score, count, variants, example, in_glossary."""
        if self.field is None:
            raise InputError("This model was built for no field. Give `build` a corpus.")
        return self.field.terms

    @locked_cached_property
    def own_words(self) -> list[str]:
        """The field's words and terms, the commonest first; every word, for a general model."""
        words = self.vectors.words
        return words if self.field is None else [words[row] for row in self.field.rows.tolist()]

    def without_encoders(self) -> Model:
        """The same vectors, with new text placed by those alone: no download, and no torch."""
        return self._plain

    @locked_cached_property
    def _plain(self) -> Model:
        """Kept, so that its tokenizer is built once."""
        maps = {name: text_map for name, text_map in self.maps.items() if not text_map.encoder}
        return replace(self, maps=maps, field=self.field and replace(self.field, tuned={}))

    @locked_cached_property
    def _backoff(self) -> Backoff:
        from hybridvec_nb.model.backoff import Backoff

        own = (self.field.names, self.field.weights) if self.field else ()
        return Backoff(self.vectors, self.irregular, self.suffixes, *own)

    @locked_cached_property
    def _static(self) -> Static:
        from hybridvec_nb.model.static import Static

        return Static.from_model(self)

    @locked_cached_property
    def _tuned_encoder(self) -> Any:
        from hybridvec_nb.model import encoding

        tuned = self.field and self.field.tuned
        return encoding.load(self.maps["spelling"].encoder, tuned) if tuned else None

    def _read(self, view: str, texts: Sequence[str]) -> np.ndarray:
        """The encoder's reading of each text, in the table's space."""
        from hybridvec_nb.model import encoding
        from hybridvec_nb.neural.encoder import encode_whole

        read = encode_whole(self._tuned_encoder or encoding.load(self.maps[view].encoder), texts)
        if read.shape[1] < len(self.maps[view].mean):
            raise InputError(
                f"The encoder {self.maps[view].encoder!r} is not the one that this model was built "
                "with. Restore it, or use model.without_encoders()."
            )
        return self.maps[view](read)

    def _settled(self, rows: np.ndarray) -> np.ndarray:
        from hybridvec_nb.core.nearby import drawn_toward

        if self.field is None or not len(self.field.anchors):
            return rows
        return drawn_toward(rows, self.vectors.take_rows(self.field.anchors))

    def lookup_all(self, texts: Iterable[str]) -> dict[str, Found]:
        """As `lookup`, leaving out any text that shares nothing with a known word."""
        texts = as_text_iterable(texts, "texts")
        made = {text: how for text in dict.fromkeys(texts) if (how := self._backoff(text))[1]}
        matrix = self._backoff.mixed([parts for _, parts in made.values()])
        guessed = np.array([method not in ("known", "variant") for method, _ in made.values()])
        guessed = guessed.astype(bool) & ("spelling" in self.maps)
        if guessed.any():
            unknown = [fold(text) for text, is_new in zip(made, guessed, strict=True) if is_new]
            is_adapted = self.field is not None and self.field.is_adapted
            methods = np.array([method for method, _ in made.values()])[guessed]
            weights = np.where(methods == "inflection", _INFLECTION_ENCODER_WEIGHT, 1)
            read = self._read("spelling", unknown)
            read *= _FIELD_READING if is_adapted else weights[:, None]
            matrix[guessed] = self._settled(unit_rows(matrix[guessed] + read))
        return {
            text: Found(vector, method, list(parts), bool(read))
            for (text, (method, parts)), vector, read in zip(
                made.items(), matrix, guessed, strict=True
            )
        }

    def lookup(self, word: str) -> Found:
        """The word's unit vector, or a guess from its spelling, and how that was made."""
        if not (found := self.lookup_all([word])):
            raise UnknownWord(f"{word!r} is like no known word. Give its definition to `define`.")
        return found[word]

    def with_backoff(self, words: Iterable[str]) -> Vectors:
        """Vectors for just these words, known or guessed."""
        found = self.lookup_all(words)
        matrix = np.array([result.vector for result in found.values()])
        return Vectors(found, matrix.reshape(len(found), self.vectors.dim))

    def through_encode(self, words: Iterable[str]) -> Vectors:
        """The table, and `encode` of each of `words` that it lacks."""
        words = as_text_iterable(words, "words")
        guessed = self.with_backoff(word for word in words if word not in self.vectors)
        return self.vectors.concatenate(guessed)

    def encode(self, texts: str | Iterable[Any]) -> np.ndarray:
        """A unit row for each word, phrase or text; one vector for a single string.

        An empty cell, or a text that shares nothing with a known word, gets zeros and is counted.
        """
        import pandas as pd

        if isinstance(texts, str):
            return self.encode([texts])[0]
        texts = as_text_iterable(texts, "texts")
        cells = [c if type(c) is str else "" if pd.isna(c) else str(c) for c in texts]
        if "spelling" in self.maps:
            rows, left = np.zeros((len(cells), self.vectors.dim), np.float32), [*range(len(cells))]
        else:
            rows, left = self._static.encode(cells)
        found = self.lookup_all(cells[at] for at in left) if left else {}
        for at in left:
            rows[at] = found[cells[at]].vector if cells[at] in found else 0
        if unknown := [cells[at] for at in left if cells[at] not in found]:
            notes.say(
                f"{len(unknown):,} of {len(cells):,} texts are empty or unknown, such as "
                f"{max(unknown, key=bool)[:40]!r}. Their rows are zero.",
                warning=True,
            )
        return rows

    @locked_cached_property
    def _own(self) -> Vectors:
        if self.field is None or not self.field.is_adapted:
            return self.vectors
        return self.vectors.select_rows(self.field.rows)

    def neighbours(
        self,
        seeds: str | Iterable[str],
        k: int = 10,
        unlike: str | Iterable[str] = (),
        everywhere: bool = False,
    ) -> pd.DataFrame:
        """The words nearest to a word, a phrase or the mean of several, and far from `unlike`.

        They are the domain's own words and terms, and rare words must be nearer to be listed.
        `everywhere` lists the plain nearest of all words.
        """
        wanted = list(as_text_iterable(seeds, "seeds"))
        unwanted = list(as_text_iterable(unlike, "unlike"))
        if not wanted:
            raise InputError("There is no word to find neighbours for. Give at least one.")
        rows = [
            self.vectors[s] if s in self.vectors else self.lookup(s).vector
            for s in wanted + unwanted
        ]
        near, far = np.split(unit_rows(np.array(rows)), [len(wanted)])
        query = unit_rows(near.mean(axis=0)) - 0.5 * unit_rows(far.sum(axis=0))
        if everywhere:
            return self.vectors.neighbours(query, k, wanted + unwanted)
        if self.field is None or not self.field.is_adapted:
            cosines = self.vectors.cosines(query)
            chosen = list_general_neighbours(self.vectors, cosines, wanted + unwanted, k)
        else:
            chosen = most_telling(self._own, self.field.uses, query, wanted + unwanted, k)
        return self._own.subset(chosen).neighbours(query, k)

    def synonyms(self, limit: int | None = None) -> pd.DataFrame:
        """Pairs for all or the `limit` commonest terms: term, candidate, kind, score, example."""
        from hybridvec_nb.model.synonyms import Names, find

        if self.field is None:
            raise InputError("This model was built for no field. Give `build` your material.")
        uses = dict(zip(self.own_words, self.field.uses.tolist(), strict=True))
        return find(Names(self, uses, self.field.terms, self.field.glossary), limit)

    @locked_cached_property
    def _matcher(self) -> Any:
        from hybridvec_nb.model.matching import Matcher

        return Matcher(self.vectors, self.maps, self.field, self.antonyms)

    def match(
        self,
        texts: str | Iterable[Any],
        k: int = 5,
        against: Any = None,
        min_score: float | None = None,
    ) -> pd.DataFrame:
        """The `k` likeliest terms for each text: query, rank, term, id, score.

        `against` is another glossary, or a list. A text whose best score is under `min_score` gets
        one row, with no term. The index is that of `texts`, or else their places.
        """
        if not isinstance(texts, str):
            texts = as_text_iterable(texts, "texts")
        return self._matcher(texts, k, against, min_score)

    def add(
        self, term: str, definition: str, synonyms: str | Iterable[str] = (), id: str = ""
    ) -> Model:
        """A new model, with the term in its table and its glossary."""
        from hybridvec_nb.model.adding import add_term

        return add_term(self, self.define, term, definition, synonyms, id)

    def report(self, path: PathLike, overwrite: bool = False) -> None:
        """Write one offline page: whether the build helped, what it read, and what it learnt."""
        from hybridvec_nb.model import page

        if self.field is None:
            raise InputError("This model was built for no field. Give `build` your material.")
        field = self.own_words, self.field.terms, self.field.glossary
        subject = page.Subject(self.vectors, *field, self.evidence, self.summary, self.synonyms)
        page.write(subject, path, overwrite)

    def define_all(
        self, definitions: Sequence[str], words: Sequence[str] | None = None
    ) -> np.ndarray:
        """A unit row for each definition, or zeros where no word of it is known.

        The encoders also read `words`, if given. Those words' own vectors are never used.
        """
        from hybridvec_nb.core.centroid import sum_weighted_rows
        from hybridvec_nb.fusion.glosses import gloss_bags, sense_text, tokenized

        definitions = list(as_text_iterable(definitions, "definitions"))
        words = None if words is None else list(as_text_iterable(words, "words"))
        if words is not None and len(words) != len(definitions):
            raise InputError(
                f"{len(words)} words need as many definitions, not {len(definitions)}."
            )
        weights = gloss_bags(tokenized(definitions), self.vectors, self.common)
        placed = unit_rows(sum_weighted_rows(weights, self.vectors))
        readable = placed.any(axis=1, keepdims=True)
        if "centroid" in self.maps:
            placed = self.maps["centroid"](placed)
        if "glosses" in self.maps and readable.any():
            texts = definitions
            if words is not None:
                texts = [sense_text([w], text) for w, text in zip(words, definitions, strict=True)]
            placed += GLOSS_WEIGHT * self._read("glosses", texts)
        if "spelling" in self.maps and words is not None and readable.any():
            placed += self._read("spelling", words)
        return unit_rows(placed) * readable

    def define(self, word: str | None, definition: str | Sequence[str]) -> np.ndarray:
        """The vector of a word, from its definition or from one for each of its senses."""
        senses = list(as_text_iterable(definition, "definition"))
        vector = self.define_all(senses, [word] * len(senses) if word else None).sum(axis=0)
        if not vector.any():
            raise InputError(f"{definition!r} holds no known word. Describe it in common words.")
        return unit_rows(vector)

    def reverse(self, description: str, k: int = 10) -> pd.DataFrame:
        """The words that fit a description, other than its own."""
        return self.vectors.neighbours(self.define(None, description), k, tokenize(description))

    def save(
        self,
        path: PathLike,
        overwrite: bool = False,
        general_words: int | None = None,
        include_private: bool = False,
    ) -> None:
        """Write the model as `.hv`, or its table for any other extension. See docs/model-files.md.

        `general_words` keeps only that many of the commonest words, beside the domain's own.
        The corpus's sentences and rare words are left out unless `include_private` is set; for an
        `.hv` file they go to `NAME.hv.private`. Without `overwrite`, raises `InputError` if `path`
        was not written by HybridVec, or has added terms that this model lacks.
        """
        model = self
        if general_words is not None:
            model = selection.limit_general_words(self, general_words)
        if format_suffix(path) == ".hv":
            saving.save_model(model, path, overwrite, include_private)
        else:
            model.vectors.save(path, overwrite, include_private)

    def export(
        self,
        folder: PathLike,
        general_words: int | None = None,
        overwrite: bool = False,
        include_private: bool = False,
    ) -> None:
        """A folder for model2vec and sentence-transformers. See docs/export.md.

        `general_words` keeps only that many of the commonest words, beside the field's own.
        The corpus's rare words are left out unless `include_private` is set.
        """
        from hybridvec_nb.model.static_export import export

        export(self, folder, general_words, overwrite, include_private)
