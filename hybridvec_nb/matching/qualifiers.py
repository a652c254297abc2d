"""Parse the numbers, units, signs and letters that qualify a term, as in `vitamin B12 50 mg`."""

import math
import re
from dataclasses import dataclass, replace

from hybridvec_nb.matching.normalization import GREEK_LETTERS
from hybridvec_nb.matching.phrases import SIGN_SYMBOLS, Phrase
from hybridvec_nb.matching.units import Unit, find_units

_CARDINALS = """zero one two three four five six seven eight nine ten eleven twelve thirteen
    fourteen fifteen sixteen seventeen eighteen nineteen"""
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBER_WORDS: dict[str, float] = {
    **{word: value for value, word in enumerate(_CARDINALS.split())},
    **{word: value for value, word in enumerate(_ORDINALS.split(), 1)},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), 2)},
    **{"half": 0.5, "single": 1, "once": 1, "double": 2, "dual": 2, "twice": 2, "triple": 3},
}
_MULTIPLIERS = {"dozen": 12, "hundred": 1e2, "thousand": 1e3, "million": 1e6, "billion": 1e9}
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_DECIMAL = re.compile(r"-?\d*[.,]?\d+")
_FRACTION = re.compile(r"(\d{1,2})/(2|3|4|8|16|32)")
_SIGNS = {"positive": "+", "pos": "+", "plus": "+", "negative": "-", "neg": "-", "minus": "-"}
_SIGNS |= {"sharp": "#"} | {symbol: symbol for symbol in SIGN_SYMBOLS}
_GREEK_NAMES = frozenset(GREEK_LETTERS.values())
_TEMPERATURE_SYMBOLS = {"c": "celsius", "f": "fahrenheit"}
_CURRENCY_SYMBOLS = ("$", "€", "£")
# A qualifier still belongs to a word beyond these: `pack of 6`, `toes 2 and 3`, `age > 18`.
_TRANSPARENT_TOKENS = frozenset(
    {"of", "the", "at", "and", "or", "to", "<", ">", *_CURRENCY_SYMBOLS}
)
_MAX_ANCHOR_DISTANCE = 4


@dataclass(frozen=True)
class Qualifier:
    """A value, with the stems of the words that it stands between ("" for none)."""

    kind: str  # "number", "code", "sign", "letter" or "greek"
    previous_stem: str
    next_stem: str
    label: str = ""  # the value of every kind but "number"
    low: float = 0  # a number is an interval, which is infinite for a comparison
    high: float = 0
    units: tuple[Unit, ...] = ()  # the units that its symbol may denote


def _parse_number(phrase: Phrase, index: int) -> tuple[float, int] | None:
    """Return the number that starts at `index`, and the index after it."""
    token = phrase.get_token(index)
    fraction = _FRACTION.fullmatch(token)
    if token in _NUMBER_WORDS:
        if token == "second" and phrase.get_token(index - 1) == "per":
            return None
        value = _NUMBER_WORDS[token]
        if value >= 20 and 1 <= _NUMBER_WORDS.get(phrase.get_token(index + 1), 0) < 10:
            index += 1
            value += _NUMBER_WORDS[phrase.tokens[index]]
    elif token == "i" and phrase.get_stem(index - 1):
        value = 1
    elif _THOUSANDS.fullmatch(token):
        value = float(token.replace(",", ""))
    elif _DECIMAL.fullmatch(token):
        value = float(token.replace(",", "."))
    elif fraction and int(fraction[1]) < int(fraction[2]):
        value = int(fraction[1]) / int(fraction[2])
    else:
        return None
    while phrase.get_token(index + 1) in _MULTIPLIERS:
        index += 1
        value *= _MULTIPLIERS[phrase.tokens[index]]
    return value, index + 1


def _find_anchor(phrase: Phrase, index: int, step: int) -> str:
    """Return the stem of the nearest content word from `index`, in the direction of `step`."""
    for position in range(index, index + step * _MAX_ANCHOR_DISTANCE, step):
        token = phrase.get_token(position)
        if token not in _TRANSPARENT_TOKENS and _parse_number(phrase, position) is None:
            return phrase.get_stem(position)
    return ""


def _parse_unit(phrase: Phrase, index: int) -> tuple[tuple[Unit, ...], int]:
    """Return the possible units after a number, and the index after them."""
    if phrase.get_token(index) in ("degree", "degrees"):
        units, end = _parse_unit(phrase, index + 1)
        return (units, end) if units else ((), index)
    if index >= len(phrase.tokens) or phrase.tokens[index] == "b":  # `stage 3b`
        return (), index
    token = _TEMPERATURE_SYMBOLS.get(phrase.tokens[index], phrase.cased_tokens[index])
    units = find_units(token)
    return units, index + bool(units)


def _parse_quantity(phrase: Phrase, index: int) -> tuple[Qualifier, int] | None:
    """Return the number, range or comparison that starts at `index`, and the index after it."""
    number = _parse_number(phrase, index)
    if number is None:
        return None
    low, end = number
    high = low
    upper_bound = _parse_number(phrase, end + 1) if phrase.get_token(end) == "to" else None
    if upper_bound and upper_bound[0] > low:
        high, end = upper_bound
    units, end = _parse_unit(phrase, end)
    if phrase.get_token(index - 1) in _CURRENCY_SYMBOLS:
        index -= 1
        units = find_units(phrase.tokens[index])
    if phrase.get_token(index - 1) == ">":
        high = math.inf
    elif phrase.get_token(index - 1) == "<":
        low = -math.inf
    anchors = _find_anchor(phrase, index - 1, -1), _find_anchor(phrase, end, 1)
    return Qualifier("number", *anchors, low=low, high=high, units=units), end


def _parse_label(phrase: Phrase, index: int) -> Qualifier | None:
    """Return the sign, letter or code at `index`."""
    token = phrase.tokens[index]
    previous_token = phrase.get_token(index - 1)
    previous_stem = phrase.get_stem(index - 1)
    if previous_token == "a" or previous_token[-1].isdigit():
        previous_stem = previous_token
    qualifier = Qualifier("", previous_stem, phrase.get_stem(index + 1), token)
    if token in _SIGNS:
        return replace(qualifier, kind="sign", label=_SIGNS[token])
    if token in _GREEK_NAMES:
        return replace(qualifier, kind="greek")
    if token[-1].isdigit():
        return replace(qualifier, kind="code")  # `1.2.3` or `120/80`
    if token == "a" and not previous_stem and phrase.get_token(index + 1) not in _SIGNS:
        return None  # the article
    if token == "a":
        return replace(qualifier, kind="letter", next_stem="")
    if token == "ab" or (len(token) == 1 and token.isalpha() and token != "i"):
        return replace(qualifier, kind="letter")
    return None


def parse_qualifiers(phrase: Phrase) -> tuple[list[Qualifier], list[tuple[Unit, ...]]]:
    """Return the qualifiers of `phrase`, and the possible meanings of each other unit symbol."""
    qualifiers, bare_units = [], []
    index = 0
    while index < len(phrase.tokens):
        if quantity := _parse_quantity(phrase, index):
            qualifiers.append(quantity[0])
            index = quantity[1]
            continue
        if label := _parse_label(phrase, index):
            qualifiers.append(label)
        is_unit_position = label is None or phrase.get_token(index - 1) in ("per", "in")
        is_prefix = phrase.tokens[index] in _CURRENCY_SYMBOLS and _parse_number(phrase, index + 1)
        units = find_units(phrase.cased_tokens[index])
        if units and is_unit_position and not is_prefix:
            bare_units.append(units)
        index += 1
    return qualifiers, bare_units
