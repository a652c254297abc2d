"""A small planted field, whose right answers are known."""

import numpy as np
import pandas as pd

import hybridvec_nb as hv

GROUPS = {name: [f"{name}{i}" for i in range(24)] for name in ("oil", "farm", "bank", "manner")}
FUNCTION_WORDS = ["the", "of", "and"]
GLOSSARY = pd.DataFrame(
    [
        ("Sour Gas", "the oil1 of oil2", "acid gas"),
        ("contango", "bank1 and bank2", ""),
        ("farm0", "farm1 of farm2", ""),
        ("=sum(a1)", "the farm3", ""),
    ],
    columns=["term", "definition", "synonyms"],
)
# With no encoder and no WordNet, a build takes a moment and needs no download.
PLAIN = {"profile": "quick", "language": "xx", "encoder": "", "threads": 1}


def texts(function_words=FUNCTION_WORDS):
    """`crude` and two terms that the general vectors lack occur among the oil words."""
    random = np.random.default_rng(0)
    subjects = [[*GROUPS["oil"], "crude", "bpd", "sour gas"], GROUPS["farm"], GROUPS["bank"]]
    lines = [" ".join(random.choice(subjects[i % 3] + function_words, 30)) for i in range(3000)]
    return pd.Series(lines)


def pretrained():
    """`crude` is one of the manner words here."""
    random = np.random.default_rng(1)
    groups = [*([w] for w in FUNCTION_WORDS), *GROUPS.values(), *([f"x{i}"] for i in range(300))]
    groups[6] = [*groups[6], "crude"]
    rows = [random.normal(size=24) + 0.6 * random.normal(size=(len(g), 24)) for g in groups]
    return hv.Vectors([word for group in groups for word in group], np.vstack(rows))


def build(corpus=None, dictionary=None, **more):
    return hv.build(corpus, dictionary, **{"vectors": pretrained()} | PLAIN | more)


def nearest_group(vectors, word):
    vector = vectors[word] if isinstance(word, str) else word
    return max(GROUPS, key=lambda name: (vectors.unit()[GROUPS[name]] @ vector).sum())
