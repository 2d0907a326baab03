"""Units of measurement that can be converted into each other."""

import math

import numpy as np

from ..arrays import Floats

TIME_UNITS = {
    "year": (31_557_600, "y yr"),
    "month": (2_629_800, "mo mon mth"),
    "week": (604_800, "w wk"),
    "day": (86_400, "d"),
    "hour": (3_600, "h hr"),
    "minute": (60, "m min"),
    "second": (1, "s sec"),
}
"""The seconds in each, and its abbreviations. A year has 365¼ days, and a month a twelfth of that."""
_FAMILIES: list[dict[str, float]] = [
    {f"{name} {short}": size for name, (size, short) in TIME_UNITS.items()}
    | {"ms msec millisecond": 1e-3, "μs": 1e-6, "ns": 1e-9},
    {
        "μg ug mcg": 1e-6, "mg milligram": 1e-3, "g gr gm gram": 1, "kg kilo kilogram": 1e3, "t tonne": 1e6,
        "oz ounce": 28.349523125, "lb pound": 453.59237,
    },
    {
        "mm": 1e-3, "cm": 1e-2, "m metre meter": 1, "km kilometre kilometer": 1e3, "in inch inches": 0.0254,
        "ft foot feet": 0.3048, "yd yard": 0.9144, "mi mile": 1609.344,
    },
    {"μl": 1e-6, "ml": 1e-3, "cl": 1e-2, "dl": 0.1, "l litre liter": 1},
    {"byte": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12, "kib": 2**10, "mib": 2**20, "gib": 2**30},
    {"w watt": 1, "kw": 1e3},
    {"wh": 1, "kwh": 1e3, "mwh": 1e6},
    {"hz": 1, "khz": 1e3, "mhz": 1e6, "ghz": 1e9},
    {"km/h kph kmh": 1, "mph": 1.609344, "m/s": 3.6},
]  # fmt: skip
_SIZES = [{name: size for names, size in family.items() for name in names.split()} for family in _FAMILIES]
_ONE_LETTER_UNITS = frozenset("gmlLshdtW")
"""Any other letter straight after digits, as in 12B or 5M, is not taken for a unit."""
_EXACT_DIGITS = 12
"""Rounding to this many significant digits removes the error of a conversion like grams to kilograms."""
_INEXACT_DIGITS = 5
"""A conversion like pounds to kilograms keeps this many, so that made rows get no endless decimals."""


def key_of(unit: str) -> str:
    """Units match whatever their case, and in the plural too."""
    key = unit.strip().casefold().rstrip(".")
    if any(key in sizes for sizes in _SIZES):
        return key
    return key.removesuffix("s")


def is_known(unit: str) -> bool:
    unit = unit.strip()
    if len(unit) == 1:
        return unit in _ONE_LETTER_UNITS
    return any(key_of(unit) in sizes for sizes in _SIZES)


def ratio(unit: str, base: str) -> float:
    """How many of `base` make one `unit`, or NaN if they measure different things."""
    unit_key, base_key = key_of(unit), key_of(base)
    if unit_key == base_key:
        return 1.0
    for sizes in _SIZES:
        if unit_key in sizes and base_key in sizes:
            return sizes[unit_key] / sizes[base_key]
    return math.nan


def convert(amounts: Floats, factor: float) -> Floats:
    is_exact = any(math.isclose(number, round(number)) for number in (factor, 1 / factor))
    digits = _EXACT_DIGITS if is_exact else _INEXACT_DIGITS
    return np.array([float(f"{amount:.{digits}g}") for amount in (amounts * factor).tolist()])
