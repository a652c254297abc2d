"""Tell terms with digits (3D, 5G, C2, type 2 diabetes) from measurements (5mg, 12V)."""

from collections import Counter
from collections.abc import Iterable

import regex

# Model-written: symbols that follow a number in capitals. "5G" is a network and "5g" a mass.
_UNITS = regex.compile(
    r"[AVWLMNTCFX]|[KMGT](B|BPS|W|WH|HZ|PA)|K[GMNV]|M[AGLMSV]|MAH|AH|CM|CC|HZ|HP|DB|FT|IN|LBS?|OZ"
    r"|[AP]M|HRS?|MINS?|[KM]PH|RPM|PSI|BAR|IU|MCG|BN|ST|ND|RD|TH|V[AD]C"
)
_LEADING_NUMBER = regex.compile(r"(\d{1,2})-?(\p{Lu}+)(?:\d|(?:-\p{L}+)+)?")
_DIMENSIONS = regex.compile(r"[1-4]d(?:-\p{L}+)*")
MAX_NUMBERS_PER_SUFFIX = 5  # 2G to 6G are names; more numbers than that are amounts or labels
# Model-written: nouns whose number names a kind, and not an amount.
NUMBERED_NOUNS = frozenset({"category", "class", "grade", "layer", "level", "phase", "stage"})
NUMBERED_NOUNS |= {"tier", "type"}


def find_digit_initial_words(tokens: Iterable[str]) -> set[str]:
    """Return the distinct `tokens` that start with a digit and are no amounts, in lower case."""
    tokens = [token for token in tokens if token[:1].isdigit()]
    matches = [match for match in map(_LEADING_NUMBER.fullmatch, tokens) if match]
    number_counts = Counter(suffix for _, suffix in {match.groups() for match in matches})
    words = {token.lower() for token in tokens if _DIMENSIONS.fullmatch(token)}
    for match in matches:
        suffix = match[2]
        if number_counts[suffix] <= MAX_NUMBERS_PER_SUFFIX and not _UNITS.fullmatch(suffix):
            words.add(match[0].lower())
    return words
