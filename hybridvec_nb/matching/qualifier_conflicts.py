"""Compare the qualifiers of two phrases. Only those that qualify the same thing can conflict."""

import math
from collections.abc import Callable
from itertools import pairwise, product

from hybridvec_nb.matching.phrases import Phrase
from hybridvec_nb.matching.qualifiers import Qualifier
from hybridvec_nb.matching.units import Unit, are_equal_amounts, differ_by_si_prefix

_NO_UNIT = Unit("", 1, "")


def _is_compatible(first: Qualifier, first_unit: Unit, second: Qualifier, unit: Unit) -> bool:
    """Return whether two numbers are equal, or one is a point in the other's interval."""
    bounds = ((first.low, second.low), (first.high, second.high))
    if all(are_equal_amounts(a, first_unit, b, unit) for a, b in bounds):
        return True
    if not first_unit.is_convertible(unit):
        return False
    ratio = 1 if first_unit.name == unit.name else unit.factor / first_unit.factor
    low, high = second.low * ratio, second.high * ratio
    if first.low == first.high:
        return low <= first.low <= high
    return low == high and first.low <= low <= first.high


def _compare_values(first: Qualifier, second: Qualifier) -> str | None:
    """Return the kind of conflict between two qualifiers of one kind, or None if they agree."""
    if first.kind != "number":
        if first.label == second.label:
            return None
        return {"sign": "sign", "code": "number"}.get(first.kind, "label")
    unit_pairs = list(product(first.units, second.units)) or [(_NO_UNIT, _NO_UNIT)]
    if any(_is_compatible(first, a, second, b) for a, b in unit_pairs):
        return None
    if (first.low, first.high) == (second.low, second.high):
        return "unit"
    first_bounds = {abs(first.low), abs(first.high)}
    if first_bounds == {abs(second.low), abs(second.high)} and first_bounds != {math.inf}:
        return "sign"
    return "number"


def _have_same_dimension(first: Qualifier, second: Qualifier) -> bool:
    return any(a.dimension == b.dimension for a, b in product(first.units, second.units))


def _may_measure_same_thing(first: Qualifier, second: Qualifier) -> bool:
    """`5 mg` contradicts `5 ml`, but `5 mg` and `10 ml` may be a dose and a bottle's size."""
    if not first.units or not second.units:
        return True
    return _have_same_dimension(first, second) or (first.low, first.high) == (
        second.low,
        second.high,
    )


def _have_same_previous_word(first: Qualifier, second: Qualifier) -> bool:
    return first.previous_stem == second.previous_stem != ""


def _have_same_next_word(first: Qualifier, second: Qualifier) -> bool:
    return first.next_stem == second.next_stem != ""


def _have_common_neighbour(first: Qualifier, second: Qualifier) -> bool:
    first_stems = {first.previous_stem, first.next_stem} - {""}
    second_stems = {second.previous_stem, second.next_stem} - {""}
    if bool(first.units) != bool(second.units):
        return False
    return bool(first_stems & second_stems) or not (first_stems or second_stems)


# From the strongest evidence that two qualifiers describe one thing to the weakest.
_ALIGNMENT_TESTS: tuple[Callable[[Qualifier, Qualifier], bool], ...] = (
    _have_same_previous_word,
    _have_same_next_word,
    _have_same_dimension,
    _have_common_neighbour,
)


def find_qualifier_conflict(
    first: list[Qualifier], second: list[Qualifier], are_short: bool
) -> str | None:
    """Return "number", "unit", "sign" or "label" if two aligned qualifiers disagree.

    With `are_short`, the phrases' only numbers are aligned whatever words surround them.
    """
    alignment_tests = list(_ALIGNMENT_TESTS)
    if are_short and len(first) == len(second) == 1:
        alignment_tests.append(lambda a, b: a.kind == "number" and bool(a.units) == bool(b.units))
    for are_aligned in alignment_tests:
        conflicts = {
            (a, b): _compare_values(a, b)
            for a, b in product(first, second)
            if a.kind == b.kind and are_aligned(a, b) and _may_measure_same_thing(a, b)
        }
        agreeing_pairs = [pair for pair, conflict in conflicts.items() if conflict is None]
        first = [a for a in first if all(a != pair[0] for pair in agreeing_pairs)]
        second = [b for b in second if all(b != pair[1] for pair in agreeing_pairs)]
        for (a, b), conflict in conflicts.items():
            if a in first and b in second:
                return conflict
    return None


def has_si_prefix_conflict(first: Phrase, second: Phrase) -> bool:
    """Return whether one number has two multiples of a unit, as in `20 mA` and `20 A`."""
    first_symbols, second_symbols = (
        {number: symbol for number, symbol in pairwise(phrase.cased_tokens) if number[-1].isdigit()}
        for phrase in (first, second)
    )
    numbers = first_symbols.keys() & second_symbols.keys()
    return any(differ_by_si_prefix(first_symbols[n], second_symbols[n]) for n in numbers)


def has_unit_conflict(first: list[tuple[Unit, ...]], second: list[tuple[Unit, ...]]) -> bool:
    """Return whether each list of units without numbers has its own unit of one dimension."""
    first_units = {unit for units in first for unit in units}
    second_units = {unit for units in second for unit in units}
    first_dimensions = {units[0].dimension for units in first if second_units.isdisjoint(units)}
    second_dimensions = {units[0].dimension for units in second if first_units.isdisjoint(units)}
    return bool(first_dimensions & second_dimensions)
