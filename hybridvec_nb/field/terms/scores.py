"""How much a candidate looks like a term of this field."""

from itertools import chain

import numpy as np
import pandas as pd
import regex

from hybridvec_nb.core.linalg import top_k, unit_rows
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.field.terms.words import LINK, NOUN, VERB, Words

BASE_WORDS = 50_000  # the size of corpus that counts are scaled to
SEEDS = 300
EVERYDAY_RANK, RARE_RANK = 8_000, 20_000
MOST_TECHNICAL = 0.35
# Chosen on development data.
WEIGHTS = {
    "topic": 1.3,  # near the most overused nouns, which finds terms that occur once
    "rarity": 2,  # of its commonest word, times the corpus's share of rare words
    "keyness": -0.4,  # holding the field's commonest word does not make a term
    "contexts": 0.4,  # the distinct word pairs that it stands between
    "cohesion": 1.1,  # for a phrase, that again, and how often its modifier modifies a noun
    "flaws": -1.3,  # how often it is a name, a fragment or followed by a preposition
}
LEVEL = 0.7
MAX_KEYNESS_WITHOUT_VECTOR = 2
_SHORT_CODE = regex.compile(r"\d+\p{L}*|\p{L}\d")


def growth(words: Words) -> float:
    """About how many times more contexts a term has here than in a corpus of `BASE_WORDS`."""
    return max(len(words.ids) / BASE_WORDS, 1) ** 0.5


def termhood(found: pd.DataFrame, words: Words, general: Vectors | None) -> pd.Series:
    """For each candidate, a figure that is above zero for a likely term."""
    parts = found["ids"].explode().astype(int)
    parts = parts[words.share(words.classes > VERB)[parts] < 1]
    used, places = np.unique(parts, return_inverse=True)
    of_parts = _word_evidence(words, general, used).iloc[places].groupby(parts.index)
    evidence = of_parts.mean().assign(rarity=of_parts["rarity"].min())
    evidence["contexts"] = np.log(found["contexts"] / growth(words))
    modifier = of_parts["modifies"].first() if words.head_last else of_parts["modifies"].last()
    evidence["cohesion"] = (evidence["contexts"] + modifier) * (found["ids"].map(len) > 1)
    flaws = evidence["governs"] + found["named"] + found["nested"] + found["no_noun"]
    evidence["flaws"] = flaws - found["acronyms"].astype(bool)
    return evidence[list(WEIGHTS)] @ pd.Series(WEIGHTS) - LEVEL


def _word_evidence(words: Words, general: Vectors | None, used: np.ndarray) -> pd.DataFrame:
    spelt, counts = (words.vocabulary[column].to_numpy()[used] for column in ("word", "count"))

    def share(holds: np.ndarray) -> np.ndarray:
        return (words.share(holds)[used] * counts + 0.3) / (counts + 1)

    evidence = pd.DataFrame({"governs": share(np.roll(words.classes, -1) == LINK)})
    evidence["modifies"] = share(np.roll(words.classes, -1 if words.head_last else 1) == NOUN)
    if general is None or not len(used):  # then length has to stand for rarity
        return evidence.assign(topic=0, keyness=0, rarity=np.log([len(w) / 6 for w in spelt]) / 3)

    ranks, vectors = _in_general(spelt, general)
    expected = len(words.ids) * 0.1 / ranks / (1 + ranks / 10_000)  # Zipf's law, with a steep tail
    scale = growth(words) ** 2
    evidence["keyness"] = np.log((counts / scale + 0.5) / (expected / scale + 1))
    # The penalty for keyness offsets the reward for topic, which a word with no vector lacks.
    max_keyness = np.where(vectors.any(axis=1), np.inf, MAX_KEYNESS_WITHOUT_VECTOR)
    evidence["keyness"] = evidence["keyness"].clip(upper=max_keyness)
    # Being rare tells more in a field that has a vocabulary of its own.
    plain = share((words.classes >= NOUN) & (words.classes <= VERB) & ~words.named) > 0.5
    technical = counts[plain & (ranks > RARE_RANK)].sum() / max(counts[plain].sum(), 1)
    evidence["rarity"] = min(technical, MOST_TECHNICAL) * np.log(ranks / EVERYDAY_RANK)

    # The field's direction runs from the corpus's ordinary words to its most overused nouns.
    weirdness, known = np.log(counts / expected), plain & vectors.any(axis=1)
    overuse = counts * np.maximum(weirdness, 0) * known * (share(words.classes == NOUN) > 0.5)
    seeds, ordinary = top_k(overuse, SEEDS), known & (weirdness < 1.5)
    centred = unit_rows(vectors - vectors[ordinary].sum(axis=0) / max(ordinary.sum(), 1))
    closeness = pd.Series(centred @ (overuse[seeds] @ centred[seeds])).where(vectors.any(axis=1))
    topic = (closeness - closeness[known].mean()) / closeness[known].std()
    return evidence.assign(topic=topic.where(np.isfinite(topic), 0))


def _in_general(spelt: np.ndarray, general: Vectors) -> tuple[np.ndarray, np.ndarray]:
    """Each word's rank and unit vector. A hyphenated word goes by its parts."""
    parts = [word.split("-") for word in spelt]
    rows = general.rows(chain.from_iterable(parts))
    firsts = np.cumsum([0, *map(len, parts[:-1])])
    unknown_rank = max(len(general), 10 * RARE_RANK)
    ranks = np.maximum.reduceat(np.where(rows < 0, unknown_rank, rows), firsts) + 10.0
    # The general vectors place 5g among masses and b2 among labels, whatever they mean here.
    is_code = np.array([bool(_SHORT_CODE.fullmatch(part)) for part in chain.from_iterable(parts)])
    vectors = unit_rows(general.take_rows(np.maximum(rows, 0))) * ((rows >= 0) & ~is_code)[:, None]
    return ranks, unit_rows(np.add.reduceat(vectors, firsts))
