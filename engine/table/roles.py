"""Which columns describe a row, and which only name it."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from .. import limits
from ..arrays import Floats, Ints, subsample
from ..recipe import ChosenRole, Role
from . import naming
from .column import Column

Moves = Literal["never", "with made rows", "always"]

_KEY_SHAPE = re.compile(r"[A-Za-z]{1,8}[-_ #]?\d{3,}|[0-9a-fA-F-]{16,}|\d{6,}|\d+-[A-Za-z]{3,}|\S+@\S+")
"""Such as AB-0042, a hexadecimal UUID, a long number, 7590-VHVEG or an email address."""
_PERSONAL_SHAPE = re.compile(r"[0-9a-fA-F]{8}-[0-9a-fA-F-]{27}|\S+@\S+|\d{15,19}")
"""A UUID, an email address or a card's number."""
_LEVELS_SAMPLED = 100
_MIN_KEY_SHAPED_SHARE = 0.9
_SHARED_CLASS = 0.9
"""The share of the pairs of rows with one key that must agree in their class."""
_MAX_KEY_LENGTH = 40
"""Different texts that are longer on average are prose, not keys."""

# Bounds on a column's variety: its number of different values for each filled cell.
_NEARLY_UNIQUE = 0.95
_MOSTLY_UNIQUE = 0.9
_MIN_ROW_NUMBER_VARIETY = 0.2
_MAX_VARIETY_OF_THINGS = 0.5
"""With under two rows for each code, a model can learn nothing from it."""
_MAX_VARIETY_OF_KINDS = 0.1

# Bounds on the number of different values. With fewer, a column is an ordinary category.
_MIN_PARTIES = 10
_MANY_VALUES = 20
_MEAN_TOLERANCE = 0.002
"""Allows for weights that were rounded."""

# Whole numbers that have no telling name.
_MIN_ROWS_TO_JUDGE = 10
_MAX_EXACT_INTEGER = 2**53
"""Beyond this, floats skip whole numbers, so steps and repeats say nothing."""
_MIN_COUNTING_SHARE = 0.75
"""The share of rows that must be one more than the row above, in a column that numbers the rows."""
_EXPECTED_REPEATS_OF_A_KEY = 12
"""Where chance would give more equal pairs than this, having none marks a key."""
_MIN_KEY_DIGITS = 8
_UNIX_TIMES = (9e8, 2.2e9)
"""They are also long and of one length, from 1998 to 2039."""
_UNIX_UNITS = (1, 1000)
"""They count seconds or milliseconds."""


@dataclass(frozen=True, eq=False)
class ColumnRole:
    """What is done with a column."""

    column: Column
    role: Role
    reason: str = ""
    moves: Moves = "never"
    """When it leaves the data for the lineage, because it would give the class away."""
    links_rows: bool = False
    """Rows with the same value are about the same person or thing."""
    suspicion: str = ""
    is_repeated_key: bool = False
    """Whether it is a predictor only for as long as it seems to name things and not parties."""
    weighs_rows: bool = False
    is_leak: bool = False
    """Whether it was set aside because it gives the class away, and not on request."""

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def choice(self) -> ChosenRole | Literal["target"]:
        return "set-aside" if self.moves == "always" else self.role


def with_chosen_role(guess: ColumnRole, role: ChosenRole) -> ColumnRole:
    column = guess.column
    if role == guess.choice:
        return guess
    if role == "identifier":
        return _identifier(column, "Marked as an identifier.")
    if role == "set-aside":
        return ColumnRole(column, "ignored", "Set aside on request.", "always", guess.links_rows)
    if role == "ignored":
        return ColumnRole(
            column, "ignored", "Carried along on request: exported, but not used.", "never", guess.links_rows
        )
    # The reason for setting a column aside remains as a warning when the user overrules it.
    suspicion = guess.reason if guess.moves == "always" else ""
    return ColumnRole(column, "predictor", suspicion=suspicion)


def with_keys_of_parties(guess: ColumnRole, of_row: Ints) -> ColumnRole:
    """An identifier, if rows that share its value nearly always share their class, as an order's lines do."""
    column = guess.column
    if not guess.is_repeated_key or column.distinct <= _MANY_VALUES:
        return guess
    usable = (of_row >= 0) & ~np.isnan(column.values())
    codes, labels = column.cells.codes[usable].astype(np.int64), of_row[usable]
    is_rare = labels > 0
    pairs = (np.bincount(codes)[codes[is_rare]] - 1).sum()
    # Of the pairs that a rare row forms with the other rows of its value, those that are of one class.
    _, sizes = np.unique(codes[is_rare] * limits.CLASSES + labels[is_rare], return_counts=True)
    agreeing_pairs = sizes @ (sizes - 1)
    if not pairs or agreeing_pairs < _SHARED_CLASS * pairs:
        return guess
    return _identifier(column, "Rows with the same value nearly always have the same class.")


def _identifier(column: Column, reason: str, may_link_rows: bool = True) -> ColumnRole:
    links_rows = may_link_rows and column.distinct < column.filled
    if links_rows:
        reason += " Rows that share one stay on the same side of every split."
    return ColumnRole(column, "identifier", reason, "with made rows", links_rows)


def guess_role(column: Column) -> ColumnRole:
    """The role that the column alone suggests, whatever the target."""
    if not column.filled:
        return ColumnRole(column, "ignored", "It is empty.")
    if column.distinct == 1 and not column.blanks:
        return ColumnRole(column, "ignored", "It has the same value in every row.")
    if _weighs_rows(column):
        reason = "It seems to weigh the rows, and not to describe them."
        return ColumnRole(column, "ignored", reason, "with made rows", weighs_rows=True)
    if column.kind == "category" and naming.mentions(column.name, naming.POSTCODE):
        return _guess_for_postcodes(column)
    if column.kind == "date" or column.has_fractions:
        return ColumnRole(column, "predictor")
    if _is_a_partys_key(column):
        return _identifier(column, "Its name and values mark it as an identifier.")
    if naming.names_a_key(column.name) or _shaped_like_keys(column):
        return _guess_for_keys(column)
    if column.kind == "number":
        return _guess_for_whole_numbers(column)
    return _guess_for_words(column)


def _weighs_rows(column: Column) -> bool:
    """A bare "weight" is a thing's, unless it has been scaled to a mean of 1."""
    if column.kind != "number":
        return False
    is_scaled = (
        naming.ends_in(column.name, naming.WEIGHT) and abs(np.nanmean(column.values()) - 1) < _MEAN_TOLERANCE
    )
    return naming.names_a_row_weight(column.name) or bool(is_scaled)


def _variety(column: Column) -> float:
    return column.distinct / column.filled


def _seldom_repeats(column: Column, min_variety: float) -> bool:
    return column.distinct > _MANY_VALUES and _variety(column) > min_variety


def _guess_for_postcodes(column: Column) -> ColumnRole:
    if _seldom_repeats(column, _MOSTLY_UNIQUE):
        reason = "A postcode that differs in nearly every row tells a model nothing."
        return ColumnRole(column, "ignored", reason)
    return ColumnRole(column, "predictor", "A postcode: used as a category, and never averaged.")


def _is_a_partys_key(column: Column) -> bool:
    """Such a key groups rows, however often it repeats."""
    name = column.name
    if naming.ends_in(name, naming.CONTACT):
        return _seldom_repeats(column, _NEARLY_UNIQUE)
    if not naming.names_a_party(name):
        return False
    if naming.names_a_key(name):
        return column.distinct >= _MIN_PARTIES or _variety(column) > _MOSTLY_UNIQUE
    if column.distinct <= _MANY_VALUES:
        return False
    if naming.mentions(name, naming.PARTY - naming.HOLDING):
        return True
    # "Card" may hold kinds of card, and "Name" those of a few products.
    if column.kind == "number":
        return naming.mentions(name, naming.HOLDING - naming.DEAL)
    return _variety(column) > _MAX_VARIETY_OF_KINDS or _shaped_like_keys(column)


def _guess_for_keys(column: Column) -> ColumnRole:
    """The codes of things, such as machines or stores, are categories if they repeat."""
    # Product and diagnosis codes are worth keeping even where most stand alone.
    max_variety = _MOSTLY_UNIQUE if naming.names_a_code(column.name) else _MAX_VARIETY_OF_THINGS
    if _variety(column) > _MOSTLY_UNIQUE or _seldom_repeats(column, max_variety):
        return _identifier(column, "Its values look like keys, and seldom repeat.")
    if _share_shaped(column, _PERSONAL_SHAPE) > _MIN_KEY_SHAPED_SHARE:
        return _identifier(column, "Its values look like the keys of people.")
    reason = "A code that repeats: used as a category. If it stands for a person, make it an identifier."
    return ColumnRole(column, "predictor", reason, is_repeated_key=True)


def _guess_for_words(column: Column) -> ColumnRole:
    if column.kind == "text" or (column.code and _seldom_repeats(column, _MOSTLY_UNIQUE)):
        mean_length = np.mean([len(text) for text in _sample(column)])
        if _variety(column) > _NEARLY_UNIQUE and mean_length <= _MAX_KEY_LENGTH:
            return _identifier(column, "Nearly every row has its own value.")
        return ColumnRole(column, "ignored", "It is free text.", "with made rows")
    if column.code:
        return ColumnRole(column, "predictor", "A code: used as a category, and never averaged.")
    return ColumnRole(column, "predictor")


def _sample(column: Column) -> list[str]:
    levels = column.cells.texts
    return levels.take(subsample(len(levels), _LEVELS_SAMPLED)).to_pylist()


def _share_shaped(column: Column, shape: re.Pattern[str]) -> float:
    return float(np.mean([bool(shape.fullmatch(text.strip())) for text in _sample(column)]))


def _shaped_like_keys(column: Column) -> bool:
    has_many_words = not column.measured and column.distinct > _MANY_VALUES
    return has_many_words and _share_shaped(column, _KEY_SHAPE) > _MIN_KEY_SHAPED_SHARE


def _guess_for_whole_numbers(column: Column) -> ColumnRole:
    values = column.values()
    values = values[~np.isnan(values)]
    variety = _variety(column)
    can_judge = len(values) >= _MIN_ROWS_TO_JUDGE and np.abs(values).max() <= _MAX_EXACT_INTEGER
    if not can_judge or naming.mentions(column.name, naming.QUANTITY | naming.WHEN):
        return ColumnRole(column, "predictor")
    if variety > _MIN_ROW_NUMBER_VARIETY and np.mean(np.diff(values) == 1) > _MIN_COUNTING_SHARE:
        return _identifier(column, "It numbers the rows.", may_link_rows=False)
    if variety == 1 and _would_repeat_by_chance(values):
        return _identifier(column, "No value repeats, which only happens with keys.")
    if variety > _NEARLY_UNIQUE and _long_and_of_one_length(values):
        return _identifier(column, "Long numbers of one length, nearly all different, are keys.")
    return ColumnRole(column, "predictor")


def _would_repeat_by_chance(values: Floats) -> bool:
    """Whether a measurement with this many rows in this range would have some value twice."""
    rows = len(values)
    span = values.max() - values.min() + 1
    if span == rows:
        return True
    step = max(1, np.gcd.reduce(values.astype(np.int64)))
    possible_values = span / step
    pairs = rows * (rows - 1) / 2
    return bool(pairs / possible_values > _EXPECTED_REPEATS_OF_A_KEY)


def _long_and_of_one_length(values: Floats) -> bool:
    digits = len(f"{values.max():.0f}")
    one_length = digits == len(f"{values.min():.0f}")
    are_times = any(
        _UNIX_TIMES[0] * unit < values.min() and values.max() < _UNIX_TIMES[1] * unit for unit in _UNIX_UNITS
    )
    are_rounded = np.gcd.reduce(values.astype(np.int64)) > 1
    return one_length and digits >= _MIN_KEY_DIGITS and not are_times and not are_rounded
