"""Whether the pairs that the medical model calls synonyms are ones that HPO kept back from it.

A pair is judged if both its names are in the complete HPO, as a term's name or exact synonym. It
is right if one term has both. Two names that share an entry of the build's glossary, or are forms
of one name, were told to the build and never count. Names are compared without their plurals,
hyphens and word order, so that no such variant of a told pair passes for a find.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from experiments.fields import lay_wording, part_of
from hybridvec_nb import notes, sources
from hybridvec_nb.core.linalg import row_batches, unit_rows
from hybridvec_nb.field.vocabulary import names_of
from hybridvec_nb.matching.conflicts import OPPOSITIONS, find_conflict
from hybridvec_nb.model.model import Model
from hybridvec_nb.model.synonyms.forms import words_of
from hybridvec_nb.model.synonyms.lexicon import Lexicon

THRESHOLD = 0.85  # the plain rival, which finds no fewer of the dev wordings than we do
Key = tuple[str, ...]


def key_of(name: str) -> Key:
    """Cruder than the product's own forms, and independent of its vectors."""
    words = (word for word in words_of(name.lower()) if word not in ("of", "the"))
    return tuple(sorted(w.removesuffix("s").removesuffix("e").rstrip("iy") for w in words))


def _owners(entries: Iterable[tuple[str, Iterable[str]]]) -> dict[Key, set[str]]:
    owners = defaultdict(set)
    for entry, names in entries:
        for name in names:
            owners[key_of(name)].add(entry)
    return dict(owners)


class Truth:
    """`complete` is a glossary with the `hidden` wording (id, text) that `told` lacks."""

    def __init__(self, told: pd.DataFrame, complete: pd.DataFrame, hidden: pd.DataFrame) -> None:
        self.told = _owners((str(row), names) for row, names in enumerate(names_of(told)))
        self.terms = _owners(zip(complete["id"], names_of(complete), strict=True))
        self.hidden = _owners((term, [text]) for term, text in hidden[["id", "text"]].to_numpy())

    def verdict(self, first: str, second: str) -> tuple[str, str, Key]:
        """told, right, wrong, unlisted (HPO has one name) or outside; the term; the wording."""
        a, b = sorted((key_of(first), key_of(second)), key=self.told.__contains__)
        if a == b or self.told.get(a, set()) & self.told.get(b, set()):
            return "told", "", a
        ours, theirs = self.terms.get(a, set()), self.terms.get(b, set())
        if ours & theirs:
            return "right", min(ours & theirs), a
        if ours or theirs:
            return "wrong" if ours and theirs else "unlisted", min(ours or theirs), a
        return "outside", "", a

    def findable(self, used: Iterable[str], part: str | None) -> set[Key]:
        """The hidden wordings among the `used` names, of terms that the build had a name for."""
        known = {term for key in self.told for term in self.terms.get(key, ())}
        keys = {key_of(name) for name in used} - self.told.keys()
        return {
            k
            for k in keys
            if any(part in (None, part_of(t)) for t in self.hidden.get(k, set()) & known)
        }

    def score(self, pairs: pd.DataFrame, used: Iterable[str], part: str | None) -> dict[str, float]:
        """A wording counts once as right, however many of its term's names it is paired with."""
        seen: dict[str, set[object]] = defaultdict(set)
        opposed, found = 0, set()
        for first, second in pairs[["term", "candidate"]].to_numpy():
            verdict, term, wording = self.verdict(first, second)
            if term and part in (None, part_of(term)):
                other = max(key_of(first), key_of(second), key=lambda key: key != wording)
                seen[verdict].add((wording, min(self.terms.get(other, {term}))))
                seen["all"].add((first, second))
                opposed += find_conflict(first, second) in OPPOSITIONS
                found |= {wording} if verdict == "right" else set()
        right, wrong, unlisted = (len(seen[name]) for name in ("right", "wrong", "unlisted"))
        findable = self.findable(used, part)
        return {
            "judged": right + wrong,
            "precision": _share(right, right + wrong),
            "unlisted": unlisted,
            "precision if all unlisted are wrong": _share(right, right + wrong + unlisted),
            "hidden": len(findable),
            "recall": _share(len(found & findable), len(findable)),
            "opposites": _share(opposed, len(seen["all"])),
        }


def _share(count: int, total: int) -> float:
    return count / total if total else np.nan


def medical_truth(model: Model) -> Truth:
    assert model.field
    with notes.muted():
        complete = sources.read_glossary(sources.path("hpo"))
    return Truth(model.field.glossary, complete, lay_wording().query("scope == 'EXACT'"))


def by_cosine(model: Model, used: list[str], least: float) -> pd.DataFrame:
    """Each of the `used` names with every name of the field that is at least so near."""
    words, pairs = model.own_words, []
    points = unit_rows(model.vectors.embed(words)).T
    for batch in row_batches(len(used), 512):
        cosines = unit_rows(model.vectors.embed(some := used[batch])) @ points
        rows, columns = np.divmod(np.flatnonzero(cosines >= least), len(words))
        pairs += [(some[row], words[at]) for row, at in zip(rows, columns, strict=True)]
    return pd.DataFrame(pairs, columns=["term", "candidate"])


def hidden_synonyms(
    model: Model, pairs: pd.DataFrame | None = None, part: str | None = "test"
) -> pd.DataFrame:
    """A row for each method. `pairs` is `model.synonyms()`, if that is at hand.

    A share of nothing, as a small model may leave, is NaN.
    """
    assert model.field
    pairs = model.synonyms() if pairs is None else pairs
    # A score of 1 marks what the material states, in spellings that `key_of` may not join.
    ours = pairs[(pairs["kind"] == "synonym") & (pairs["score"] < 1)]
    used = [word for word, uses in zip(model.own_words, model.field.uses, strict=True) if uses]
    truth, wordnet = medical_truth(model), Lexicon(True)
    near = by_cosine(model, used, THRESHOLD)

    def both(table: pd.DataFrame, test: Callable[[str, str], bool]) -> np.ndarray:
        return np.array([test(a, b) for a, b in table[["term", "candidate"]].to_numpy()], bool)

    def in_wordnet(*pair: str) -> bool:
        return wordnet.agrees(*({name, name.removesuffix("s")} for name in pair)) > 0

    def in_glossary(*pair: str) -> bool:
        return all(key_of(name) in truth.told for name in pair)

    methods = {
        "HybridVec": ours,
        "HybridVec, less the pairs that WordNet lists": ours[~both(ours, in_wordnet)],
        f"cosine {THRESHOLD}": near,
        f"cosine {THRESHOLD}, less pairs of glossary entries": near[~both(near, in_glossary)],
    }
    scores = {method: truth.score(found, used, part) for method, found in methods.items()}
    return pd.DataFrame.from_dict(scores, orient="index").rename_axis("method").reset_index()
