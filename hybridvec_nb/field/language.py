"""Which language material is in, which decides the resources that apply to it."""

import runpy
from collections import Counter
from collections.abc import Iterable
from functools import cache
from importlib.metadata import distribution
from itertools import islice
from pathlib import Path

# A language's stop words make up 30% to 60% of its prose.
STOP_SHARE = 0.1
FEWEST_STOP_WORDS = 4
SAMPLE_TOKENS = 200_000


@cache
def stop_words() -> dict[str, frozenset[str]]:
    """spaCy's lists by language code, read without importing spaCy, which takes a second."""
    folder = Path(str(distribution("spacy").locate_file("spacy/lang")))
    return {
        file.parent.name: frozenset(runpy.run_path(str(file))["STOP_WORDS"])
        for file in sorted(folder.glob("*/stop_words.py"))
    }


def detect(tokens: Iterable[str]) -> str | None:
    """The code of the language whose stop words fit best, or None if no list fits."""
    counts = Counter(t.lower() for t in islice(tokens, SAMPLE_TOKENS) if not t[:1].isdigit())
    found = {code: stops.intersection(counts) for code, stops in stop_words().items()}
    lists = Counter(word for words in found.values() for word in words)
    # Roots, so that many stop words outweigh one frequent one, which may be a variable's name.
    best = max(found, key=lambda c: sum((counts[w] / lists[w]) ** 0.5 for w in sorted(found[c])))
    if best != "en" and len(found[best]) < FEWEST_STOP_WORDS:
        return None  # terse English, such as "net 5 vs 7", has a foreign stop word or two
    return best if sum(counts[w] for w in found[best]) > STOP_SHARE * counts.total() else None


def language_code(language: str) -> str:
    """`en` for `EN-gb`, `en_US` or `English`."""
    code = language.lower().replace("_", "-").partition("-")[0]
    return "en" if code in ("eng", "english") else code
