"""Units of measurement and their conversion factors. The table is model-written."""

import math
import re
from dataclasses import dataclass
from functools import cache

_CONVERSION_TOLERANCE = 0.03  # 30 days are a month, and 1 lb is 450 g
_PREFIXES = {
    ("nano", "n"): 1e-9,
    ("micro", "u", "μ", "mc"): 1e-6,
    ("milli", "m"): 1e-3,
    ("centi", "c"): 1e-2,
    ("deci", "d"): 1e-1,
    ("kilo", "k"): 1e3,
    ("mega", "M"): 1e6,
    ("giga", "G"): 1e9,
    ("tera", "T"): 1e12,
}
# dimension, factor, names, symbols, and the symbols of the prefixes that are in use
_PREFIXED_UNITS = (
    ("mass", 1, "gram gramme", "g", "numk"),
    ("length", 1, "metre meter", "m", "numcdk"),
    ("volume", 1, "litre liter", "l", "umcd"),
    ("time", 1, "second", "s", "num"),
    ("amount", 1, "mole", "mol", "num"),
    ("power", 1, "watt", "W", "umkMG"),
    ("energy", 1, "joule", "J", "mkMG"),
    ("energy", 3600, "", "Wh", "mkMGT"),
    ("energy", 4.184, "calorie", "cal", "k"),
    ("voltage", 1, "volt", "V", "umkM"),
    ("current", 1, "ampere amp", "", "um"),
    ("resistance", 1, "ohm", "Ω", "kM"),
    ("frequency", 1, "hertz", "Hz", "kMGT"),
    ("pressure", 1, "pascal", "Pa", "mkMG"),
    ("information", 8, "byte", "B", "kMGT"),
    ("information", 1, "bit", "b bit", "kMGT"),
    ("data rate", 1, "", "bps", "kMG"),
)
_OTHER_UNITS: dict[str, dict[str, float]] = {
    "mass": {"lb lbs pound": 453.6, "oz ounce": 28.35, "ton tonne": 1e6, "kilo": 1e3},
    "length": {"inch inches": 0.0254, "ft foot feet": 0.3048, "yd yard": 0.9144, "mile": 1609},
    "area": {"acre": 4047, "hectare": 1e4, "sqm": 1, "sqft": 0.0929},
    "volume": {
        "cc": 1e-3,
        "tsp teaspoon": 5e-3,
        "tbsp tablespoon": 0.015,
        "pint": 0.568,
        "quart": 0.946,
        "gal gallon": 3.785,
    },
    "time": {"sec": 1.0, "min mins minute": 60, "h hr hrs hour hourly": 3600}
    | {"day daily night nightly": 86400, "wk week weekly": 604800, "month monthly": 2629800}
    | {"quarterly": 7889400, "yr yrs year yearly annual annually annum": 31557600},
    "pressure": {"psi": 6895, "mmhg": 133.3, "mbar": 100},
    "speed": {"kph kmh": 1, "mph": 1.609, "knot": 1.852},
    "fraction": {"% percent": 0.01, "ppm": 1e-6, "ppb": 1e-9},
    "multiplier": {"thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12},
    # NaN marks units that no constant factor converts.
    "temperature": dict.fromkeys(["celsius centigrade", "fahrenheit", "kelvin"], math.nan),
    "currency": dict.fromkeys(
        ["usd $ dollar", "eur € euro", "gbp £ sterling", "jpy yen", "chf", "cny yuan"], math.nan
    ),
}
_SI_SYMBOL_PAIR = re.compile(r"[pnumkg]?([a-z]{1,2}) [pnumkg]?\1")


@dataclass(frozen=True)
class Unit:
    dimension: str
    factor: float
    name: str

    def is_convertible(self, other: Unit) -> bool:
        """Return whether a constant factor converts this unit to `other`."""
        if self.name == other.name:
            return True
        return self.dimension == other.dimension and not math.isnan(self.factor + other.factor)


@cache
def _build_unit_tables() -> tuple[dict[str, tuple[Unit, ...]], dict[str, tuple[Unit, ...]]]:
    """Return the units by their exact spelling, and by their lower-case spelling."""
    spellings: dict[str, Unit] = {}
    for dimension, factor, names, symbols, used_prefixes in _PREFIXED_UNITS:
        base_name = f"{names} {symbols}".split()[0]
        base_unit = Unit(dimension, factor, base_name)
        spellings |= dict.fromkeys(f"{names} {symbols}".split(), base_unit)
        for (prefix_name, *prefix_symbols), multiple in _PREFIXES.items():
            if prefix_symbols[0] in used_prefixes:
                unit = Unit(dimension, factor * multiple, prefix_name + base_name)
                spellings |= {prefix_name + name: unit for name in names.split()}
                spellings |= {p + s: unit for p in prefix_symbols for s in symbols.split()}
    for dimension, factors in _OTHER_UNITS.items():
        for names, factor in factors.items():
            spellings |= dict.fromkeys(names.split(), Unit(dimension, factor, names.split()[0]))
    lower_case: dict[str, tuple[Unit, ...]] = {}
    for spelling, unit in spellings.items():
        lower_case[spelling.lower()] = (*lower_case.get(spelling.lower(), ()), unit)
    return {s: (unit,) for s, unit in spellings.items() if s != s.lower()}, lower_case


def find_units(cased_token: str) -> tuple[Unit, ...]:
    """Return the units that a token may denote: one for `mW` or `MW`, and both for `mw`."""
    exact_case, lower_case = _build_unit_tables()
    token = cased_token.lower()
    units = exact_case.get(cased_token) or lower_case.get(token)
    if not units and len(token) > 3:
        units = lower_case.get(token.removesuffix("s"))
    return units or ()


def differ_by_si_prefix(first: str, second: str) -> bool:
    """Return whether two symbols that the table lacks are multiples of one, as `mSv` and `Sv`."""
    if find_units(first) and find_units(second):
        return False
    symbols = {symbol.lower().replace("μ", "u") for symbol in (first, second)}
    return len(symbols) == 2 and bool(_SI_SYMBOL_PAIR.fullmatch(" ".join(symbols)))


def are_equal_amounts(first: float, first_unit: Unit, second: float, second_unit: Unit) -> bool:
    """Return whether two amounts are equal: exactly in one unit, or to within rounding in two."""
    if first_unit.name == second_unit.name:
        return first == second
    if not first_unit.is_convertible(second_unit):
        return False
    first, second = first * first_unit.factor, second * second_unit.factor
    return math.isclose(first, second, rel_tol=_CONVERSION_TOLERANCE)
