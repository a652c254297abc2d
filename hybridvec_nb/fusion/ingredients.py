"""Everything that a hybrid is made from, checked."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np
import pandas as pd

from hybridvec_nb.core.text import fold
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.errors import InputError
from hybridvec_nb.fusion.glosses import sense_text
from hybridvec_nb.fusion.joining import cleaned_block
from hybridvec_nb.settings.fusion import Settings

OWN_VIEWS = ("pretrained", "senses", "glosses", "spelling")
_RELATION_COLUMNS = ("source", "target", "relation")


@dataclass(frozen=True, repr=False)
class Ingredients:
    words: list[str]  # the union of the vocabularies, the pretrained words first
    pretrained: Vectors
    entries: pd.DataFrame  # word, definition, sense, pos, rank, count, text
    relations: pd.DataFrame
    irregular: dict[str, list[str]]  # the lemmas of each irregular form
    views: dict[str, Vectors]
    glosses: Vectors | None = None  # keyed by the senses' texts
    spelling: Vectors | None = None
    encoders: dict[str, str] = field(default_factory=dict)  # what read those two
    is_cleaned: bool = False  # whether `pretrained` is already the result of `cleaned`

    def only(self, words: Iterable[str]) -> Ingredients:
        """With every other word gone from every source."""
        wanted = set(words)
        kept = [word for word in self.words if word in wanted]
        entries = self.entries[self.entries["word"].isin(kept)].reset_index(drop=True)
        return replace(
            self,
            words=kept,
            pretrained=self.pretrained.subset(w for w in self.pretrained.words if w in wanted),
            entries=entries,
            views={name: view.subset(kept) for name, view in self.views.items()},
            glosses=self.glosses and self.glosses.subset(entries["text"].tolist()),
            spelling=self.spelling and self.spelling.subset(kept),
        )

    def cleaned(self, settings: Settings) -> Vectors:
        """The pretrained vectors, centred and whitened, as float16 unit rows."""
        if self.is_cleaned:
            return self.pretrained
        block = cleaned_block(self.pretrained, 1, settings.whitening, settings.fit_words)
        if block.cleaner is None:
            return block.vectors.to_float16()
        matrix = np.empty((len(self.pretrained), self.pretrained.dim), np.float16)
        block.cleaner(self.pretrained.matrix, matrix)
        return Vectors(self.pretrained.words, matrix, check=False)

    def sense_texts(self, count: int | None = None) -> list[str]:
        """What the gloss encoder reads, the most used senses first."""
        return _most_used_first(self.entries)["text"].drop_duplicates().tolist()[:count]

    def __repr__(self) -> str:
        return f"Ingredients({len(self.words):,} words)"


def _most_used_first(entries: pd.DataFrame) -> pd.DataFrame:
    return entries.sort_values(["count", "rank"], ascending=[False, True], kind="stable")


def _with_columns(table: pd.DataFrame | None, name: str, columns: tuple[str, ...]) -> pd.DataFrame:
    if table is None:
        return pd.DataFrame({column: pd.Series(dtype=str) for column in columns})
    if missing := [column for column in columns if column not in table]:
        raise InputError(f"The {name} has no column {missing[0]!r}. It needs {', '.join(columns)}.")
    return table


def _union(pretrained: Vectors, others: Iterable[str]) -> list[str]:
    """The pretrained words, then each other word that is no case twin of an earlier one."""
    candidates = list(dict.fromkeys(map(fold, dict.fromkeys(others))))
    new = np.flatnonzero(pretrained.rows(candidates) < 0)
    return [*pretrained.words, *(candidates[i] for i in new)]


def _entries(dictionary: pd.DataFrame, pretrained: Vectors) -> pd.DataFrame:
    """The dictionary with every optional column, and its words spelt as the hybrid's keys."""
    given = dictionary.dropna(subset=["word", "definition"])
    given = given.astype({"word": str, "definition": str})
    given = given[(given["word"].str.strip() != "") & (given["definition"].str.strip() != "")]
    spellings = given["word"].str.strip().tolist()
    words = [
        pretrained.words[row] if row >= 0 else fold(word)
        for word, row in zip(spellings, pretrained.rows(spellings), strict=True)
    ]
    entries = pd.DataFrame({"word": words, "definition": given["definition"].tolist()}, dtype=str)
    defaults = {"sense": entries["definition"], "pos": "n", "rank": 0, "count": 0}
    for column, default in defaults.items():
        entries[column] = given[column].to_numpy() if column in given else default
    entries = entries.fillna(defaults).drop_duplicates(["word", "sense"], ignore_index=True)
    # A sense is named by the words that are most often used for it.
    members: dict[str, list[str]] = {}
    by_use = _most_used_first(entries)
    for word, sense in zip(by_use["word"].tolist(), by_use["sense"].tolist(), strict=True):
        members.setdefault(sense, []).append(word)
    described = zip(entries["sense"].tolist(), entries["definition"].tolist(), strict=True)
    return entries.assign(text=[sense_text(members[sense], text) for sense, text in described])


def gather(
    pretrained: Vectors,
    dictionary: pd.DataFrame | None = None,
    relations: pd.DataFrame | None = None,
    inflections: pd.DataFrame | None = None,
    views: Mapping[str, Vectors] | None = None,
) -> Ingredients:
    """Only `pretrained` is needed.

    `dictionary` has `word` and `definition`, and may have WordNet's `sense`, `pos`, `rank` and
    `count`. `relations` joins senses by `source`, `target` and `relation`; `inflections` has
    `form` and `lemma`. `views` are further vectors, by the name of their weight.
    """
    if relations is not None and (dictionary is None or "sense" not in dictionary):
        _with_columns(dictionary, "dictionary", ("word", "definition"))
        raise InputError("Relations join senses, so they need a dictionary with a `sense` column.")
    if len(pretrained) < 2:
        raise InputError(f"The pretrained vectors hold {len(pretrained)} words. Give 2 or more.")
    views = dict(views or {})
    for name, view in views.items():
        if name in OWN_VIEWS:
            raise InputError(f"The hybrid makes a view named {name!r} itself. Rename yours.")
        if (pretrained.rows(view.words) >= 0).sum() < 2:
            raise InputError(
                f"The words of the view {name!r}, such as {view.words[:3]}, are not among the "
                f"pretrained ones, such as {pretrained.words[:3]}. Strip any prefix or tag, or "
                "use sources in one language."
            )
    entries = _entries(_with_columns(dictionary, "dictionary", ("word", "definition")), pretrained)
    relations = _with_columns(relations, "table of relations", _RELATION_COLUMNS)
    inflections = _with_columns(inflections, "table of inflections", ("form", "lemma"))
    irregular: dict[str, list[str]] = {}
    for form, lemma in zip(
        inflections["form"].tolist(), inflections["lemma"].tolist(), strict=True
    ):
        irregular.setdefault(form, []).append(lemma)
    words = _union(pretrained, chain(entries["word"].tolist(), *views.values()))
    return Ingredients(
        words, pretrained, entries, relations[list(_RELATION_COLUMNS)], irregular, views
    )
