"""A field's names, and what its glossary and its corpus say outright about them."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd

from hybridvec_nb.core.linalg import unit_rows
from hybridvec_nb.core.text import tokenize
from hybridvec_nb.field.language import stop_words
from hybridvec_nb.field.vocabulary import names_of
from hybridvec_nb.fusion.result import Hybrid
from hybridvec_nb.model.synonyms.forms import Forms

FEWEST_USES = 5  # of a word that is no term
MAX_PAIRED_NAMES = 50  # an entry with more pairs each only with its term, to stay linear in size


def _pair_names(groups: list[list[str]]) -> dict[str, dict[str, None]]:
    """Map each name, as it is listed, to the other names of its groups, in order."""
    partners = defaultdict[str, dict[str, None]](dict)
    for names in groups:
        for name in names:
            is_fully_paired = len(names) <= MAX_PAIRED_NAMES or name == names[0]
            others = names if is_fully_paired else names[:1]
            partners[name] |= dict.fromkeys(other for other in others if other != name)
    return dict(partners)


class Names:
    """A family holds the spellings and inflections of one name, and goes by its commonest."""

    def __init__(
        self, model: Hybrid, uses: dict[str, int], terms: pd.DataFrame, glossary: pd.DataFrame
    ) -> None:
        self.own = own = model.vectors
        self.has_wordnet = bool(model.irregular)  # those come from it
        language = own.provenance.get("settings", {}).get("language")
        self.language = language or "en"
        self.stops = stop_words().get(language, frozenset())
        self.uses = defaultdict(int, uses)
        entries = [self._keys(names) for names in names_of(glossary)]
        self.forms = forms = Forms(model, entries)
        found = [self._keys([term, *more]) for term, more in terms[["term", "variants"]].to_numpy()]
        self._texts = [*terms["example"], *glossary["definition"]]
        self._examples = {
            name: text
            for groups, texts in ((entries, glossary["definition"]), (found, terms["example"]))
            for names, text in zip(groups, texts, strict=True)
            for name in names
            if text
        }
        listed = dict.fromkeys(name for names in (*entries, *found) for name in names)
        families = defaultdict(list)
        for name in sorted(dict.fromkeys([*listed, *uses]), key=lambda n: -self.uses[n]):
            if name in listed or name not in self.stops:
                families[forms.family(name)].append(name)
        self.families = {
            names[0]: names
            for names in families.values()
            if self.uses[names[0]] >= FEWEST_USES or any(name in listed for name in names)
        }
        self.head = {name: head for head, names in self.families.items() for name in names}
        self.entries = [[*dict.fromkeys(map(self.head.__getitem__, names))] for names in entries]
        self.entries_of = defaultdict(list)
        for entry, heads in enumerate(self.entries):
            for head in heads:
                self.entries_of[head].append(entry)
        self.found_with = defaultdict[str, list[str]](list)  # such as a term and its acronym
        for names in found:
            for name in names:
                self.found_with[self.head[name]] += [self.head[other] for other in names]
        self.glossary_partners = _pair_names(entries)
        self.corpus_partners = _pair_names(found)
        self.terms = {self.head[name] for name in listed}

    def _keys(self, names: Iterable[str]) -> list[str]:
        """As the table has them, where an acronym is in lower case unless that is another word."""
        index = self.own.index
        return [
            name if name in index or name.lower() not in index else name.lower() for name in names
        ]

    def told(self, head: str) -> list[str]:
        """The other names of each glossary entry that has this one."""
        members = self.families.get(head, ())
        others = (
            self.head[n] for member in members for n in self.glossary_partners.get(member, ())
        )
        return [name for name in dict.fromkeys(others) if name != head]

    def examples(self, wanted: set[str]) -> dict[str, str]:
        """A term has its own. Another word gets the first of those that uses it, if any does."""
        found, lacking = dict(self._examples), wanted - self._examples.keys()
        for text in self._texts:
            for word in lacking.intersection(tokenize(text)):
                found.setdefault(word, text)
        return found

    def matrix(self, names: list[str]) -> np.ndarray:
        return unit_rows(self.own.embed(names))
