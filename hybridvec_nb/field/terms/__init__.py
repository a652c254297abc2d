"""Finding a field's terms in its corpus."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd
import regex

from hybridvec_nb import notes
from hybridvec_nb.core.corpus import Corpus
from hybridvec_nb.core.text import term_key
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.field.terms.candidates import find_candidates
from hybridvec_nb.field.terms.scores import growth, termhood
from hybridvec_nb.field.terms.uses import count_uses
from hybridvec_nb.field.terms.words import Tagger, Words, make_tagger, read_words, sentences
from hybridvec_nb.files import PathLike
from hybridvec_nb.settings.terms import Settings

COLUMNS = ["term", "score", "count", "variants", "example", "in_glossary"]
BOILERPLATE_REPEATS = 5  # times as often as the usual sentence
UNTAGGED_MARGIN = 0.6  # with no tagger, more of the candidates are no noun phrases
_SPACE_AT_APOSTROPHE = regex.compile(r" (?='s\b)|(?<=') ")
_DIGITS = regex.compile(r"\d+")
_BREAK = regex.compile(r"[ -]")


def find_terms(
    corpus: Corpus,
    general: Vectors | None,
    known: Iterable[str] = (),
    tagger: PathLike | Tagger | None = None,
    settings: Settings | None = None,
) -> pd.DataFrame:
    """The terms that the corpus uses, best first, with the `known` names that it uses too.

    `general` holds everyday words, from frequent to rare. `tagger` is a spaCy pipeline's
    directory, or a `Tagger` function.
    """
    settings = Settings.of(settings)
    if tagger is not None and not callable(tagger):
        tagger = make_tagger(tagger)
    words = read_words(_sample(corpus, settings.max_words) or ["."], tagger, settings.tagged_words)
    found = find_candidates(words, least_contexts=int(growth(words) ** 0.6))
    found["termhood"] = termhood(found, words, general) - UNTAGGED_MARGIN * (tagger is None)
    table = _with_variants(found, words, {*map(term_key, known)} - {""}, settings.cut)
    spellings = [[row.term, *row.variants] for row in table.itertuples()]
    table["count"], table["example"] = count_uses(sentences(corpus.passages()), spellings)
    table = table[table["count"] > 0]
    # Of two equally likely terms, the one that more often stands alone matters more.
    likely = 1 / (1 + np.exp(1 - table["termhood"]))
    table["score"] = (likely * np.log(2 + np.fmin(table["free"], table["count"]))).round(3)
    return table.sort_values(["score", "term"], ascending=[False, True], ignore_index=True)[COLUMNS]


def _sample(corpus: Corpus, most_words: int) -> Iterable[str]:
    """Each distinct sentence once, without the notices and footers that recur."""
    step = 1 + sum(len(passage.split()) for passage in corpus.passages()) // most_words
    if step > 1:
        notes.say(f"Terms are sought in one sentence in {step:,}, and counted in all.")
    distinct: dict[str, str] = {}
    repeats: Counter[str] = Counter()
    for sentence in sentences(corpus.passages()):
        wording = _DIGITS.sub("", sentence)
        if zlib.crc32(wording.encode(errors="replace")) % step == 0:
            distinct.setdefault(wording, sentence)
            repeats[wording] += 1
    usual = np.median([*repeats.values()] or 1)
    return [text for key, text in distinct.items() if repeats[key] < BOILERPLATE_REPEATS * usual]


def _with_variants(found: pd.DataFrame, words: Words, known: set[str], cut: float) -> pd.DataFrame:
    """One row for each known name, and for each other family of spellings that passes the cut."""
    vocabulary = words.vocabulary
    spelt, usual = vocabulary["word"].tolist(), vocabulary["usual"].tolist()
    lemmas = dict(zip(spelt, vocabulary["lemma"], strict=True))
    plain = {word for word in usual if word.islower()}  # or chILD would claim each `child`

    def spelling(ids: tuple[int, ...]) -> str:
        text = _SPACE_AT_APOSTROPHE.sub("", " ".join(spelt[word] for word in ids))
        return term_key(usual[ids[0]]) if len(ids) == 1 else text

    def family(name: str) -> str:
        if name.isupper():
            return name
        return "".join(lemmas.get(word, word) for word in _BREAK.split(name)).replace("'s", "")

    found = found.sort_values("contexts", ascending=False, kind="stable")
    spellings: dict[str, list[str]] = defaultdict(list)
    scores: dict[str, float] = defaultdict(lambda: -np.inf)
    meanings: dict[str, Counter[str]] = defaultdict(Counter)
    free: dict[str, int] = {}
    for ids, score, alone, acronyms in found[["ids", "termhood", "free", "acronyms"]].to_numpy():
        key = family(name := spelling(ids))
        spellings[key].append(name)
        scores[key] = max(scores[key], score)
        free[key] = free.get(key, 0) + alone
        for acronym in map(term_key, acronyms):
            if acronym not in plain:
                meanings[acronym][key] += 1
    for acronym, long_forms in meanings.items():
        key, times = long_forms.most_common(1)[0]
        if times > long_forms.total() / 2 and acronym not in known:  # else it is a term of its own
            spellings[key] += spellings.pop(family(acronym), [acronym])
            scores[key] = max(scores[key], scores.pop(family(acronym), -np.inf))
            free[key] += free.get(family(acronym), 0)

    rows = []
    for name in sorted(known):
        variants = [other for other in spellings.pop(family(name), []) if other not in known]
        rows.append((name, variants, max(scores[family(name)], cut), free.get(family(name)), True))
    for key, names in spellings.items():
        if names and scores[key] >= cut:
            rows.append((names[0], [*dict.fromkeys(names)][1:], scores[key], free[key], False))
    table = pd.DataFrame(rows, columns=["term", "variants", "termhood", "free", "in_glossary"])
    return table.astype({"term": str, "termhood": float, "free": float, "in_glossary": bool})
