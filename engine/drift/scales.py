"""Finds a column that is plainly on another scale, such as cents for pounds or 33 for 33%."""

from dataclasses import dataclass

import numpy as np

from .. import words
from ..arrays import Floats
from ..table.column import Column
from .comparing import FALSE_ALARMS, are_apart, ks_distance, sampled_values

_POWERS = (-9, -6, -3, -2, 2, 3, 6, 9)
"""Of ten: percent and cents, thousands, millions and billions."""
_FEWEST_TRAINING_VALUES = 10
"""A column that was nearly always 0 or blank has shown no scale."""
_ROWS_FOR_A_SHAPE = 30
"""From this many, the values' distribution is evidence too, and can tell a factor as small as 10."""
_FAR_FOR_FEW = 10
_FAR_FOR_MANY = 3
"""How many times beyond every training value the median must lie. A few rows may honestly be records."""
_APART = 0.5
_ALIKE = 0.1
"""As KS distances. `_ALIKE` is widened by the sampling error."""


@dataclass(frozen=True)
class ScaleChange:
    column: str
    factor: float
    """What the new values must be multiplied by."""
    training_size: float
    new_size: float
    """The medians, signs and zeros aside."""

    @property
    def sentence(self) -> str:
        return (
            f"{words.quoted(self.column)} seems to be on another scale: it is typically "
            f"{plain_number(self.new_size)} here, and was {plain_number(self.training_size)} in training."
        )


def plain_number(value: float) -> str:
    """Four significant digits, or all of the whole part."""
    return (
        f"{value:,.0f}"
        if abs(value) >= 10**3
        else np.format_float_positional(value, 4, fractional=False, trim="-")
    )


def scale_change(training: Column, new: Column) -> ScaleChange | None:
    if training.kind != "number":
        return None
    before, after = _sizes(sampled_values(training)), _sizes(sampled_values(new))
    if len(before) < _FEWEST_TRAINING_VALUES or not len(after):
        return None
    training_size, new_size = float(np.median(before)), float(np.median(after))
    rows = min(len(before), len(after))
    has_shape = rows >= _ROWS_FOR_A_SHAPE
    powers = (*_POWERS, -1, 1) if has_shape else _POWERS
    needed_power = np.log10(training_size) - np.log10(new_size)
    factor = float(f"1e{min(powers, key=lambda power: abs(power - needed_power))}")

    # A sample could miss the extremes.
    every_size = _sizes(training.by_level)
    smallest, largest = every_size.min(), every_size.max()
    far = _FAR_FOR_MANY if has_shape else _FAR_FOR_FEW
    is_far_outside = not smallest / far <= new_size <= largest * far
    # A filter moves the values too, but does not leave their distribution the same shape.
    has_same_shape = (
        has_shape
        and ks_distance(before, after) >= _APART
        and ks_distance(before, after * factor) <= _ALIKE + 1 / np.sqrt(rows)
    )
    is_mended = smallest / _FAR_FOR_MANY <= new_size * factor <= largest * _FAR_FOR_MANY
    if has_same_shape or (is_far_outside and is_mended):
        return ScaleChange(training.name, factor, training_size, new_size)
    return None


def needs_rescaling(training: Column, as_it_is: Column, converted: Column) -> bool:
    """A factor that was stored for last month's cents must not shrink this month's pounds."""
    return not _is_off_scale(training, converted) or _is_off_scale(training, as_it_is)


def _is_off_scale(training: Column, new: Column) -> bool:
    """By a power of ten, or by any other factor that leaves the values plainly unlike those of training."""
    before, after = _sizes(sampled_values(training)), _sizes(sampled_values(new))
    if len(before) < _FEWEST_TRAINING_VALUES or not len(after):
        return False
    return scale_change(training, new) is not None or are_apart(before, after, _APART, FALSE_ALARMS)


def _sizes(values: Floats) -> Floats:
    """Zero is the same on every scale."""
    sizes = np.abs(values)
    return sizes[sizes > 0]
