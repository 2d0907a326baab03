"""For each sort of pandas dtype: how its values become the engine's, and how new values go back into it."""

import datetime
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import ClassVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Floats, Ints
from ..recipe import Kind
from .cells import Tag, Texts, number_texts
from .column import Column
from .date_patterns import COMPACT
from .dates import SECONDS_A_DAY, DateSpelling
from .number_reading import LARGEST_NUMBER

_EXACT_INTEGERS = 2**53
"""A float holds every whole number up to this."""
_SECOND = np.timedelta64(1, "s")


@dataclass(frozen=True, eq=False)
class Converter:
    """By itself it serves any dtype, as categories: every new cell is then one of the real ones."""

    levels: pd.Series
    """The column's different values, without blanks."""
    kind: ClassVar[Kind] = "category"

    def texts(self) -> Texts:
        return pa.array([str(level) for level in self.levels.tolist()], pa.string())

    def tags(self) -> Ints:
        return np.full(len(self.levels), Tag.TEXT, dtype=np.uint8)

    def can_write(self) -> bool:
        """Whether the dtype can hold a number or date that is not among the levels."""
        return self.kind != "category"

    def values(self) -> Floats:
        """The number, or the days since 1970, of each level."""
        raise NotImplementedError

    def write(self, column: Column, values: Floats, parents: Ints) -> pd.Series:
        """New values of `column` in the dtype. `parents` holds the level of each one's first parent."""
        raise NotImplementedError

    def _in_dtype(self, values: object) -> pd.Series:
        return pd.Series(values, dtype=self.levels.dtype)


class _Strings(Converter):
    """Categories, unless a recipe reads them as a file's cells, such as `$1,200` or `31/01/2024`."""

    def can_write(self) -> bool:
        return True

    def write(self, column: Column, values: Floats, parents: Ints) -> pd.Series:
        return self._in_dtype(column.write(values).by_row().to_pylist())


class _SheetCells(_Strings):
    """A mix of strings, numbers, dates and times, as pandas reads an untidy column of a workbook."""

    def tags(self) -> Ints:
        return np.array([_tag_of(level) for level in self.levels], dtype=np.uint8)

    def write(self, column: Column, values: Floats, parents: Ints) -> pd.Series:
        cells = column.write(values)
        texts = cells.by_row().to_pylist()
        return self._in_dtype(list(map(_sheet_cell, texts, cells.tags[cells.codes])))


def _tag_of(value: object) -> Tag:
    if isinstance(value, Real) and not isinstance(value, bool):
        return Tag.NUMBER
    if isinstance(value, datetime.date):
        return Tag.DATE
    return Tag.TIME if isinstance(value, datetime.time) else Tag.TEXT


def _sheet_cell(text: str, tag: Tag) -> object:
    if tag == Tag.NUMBER:
        number = float(text)
        return int(number) if number.is_integer() else number
    if tag == Tag.DATE:
        return datetime.datetime.fromisoformat(text)
    return datetime.time.fromisoformat(text) if tag == Tag.TIME else text


class _Floats(Converter):
    kind = "number"

    def texts(self) -> Texts:
        return number_texts(self._numbers())

    def tags(self) -> Ints:
        """pandas reads whole numbers as floats if there are blanks. They are tagged as integers are."""
        numbers = self._numbers()
        tag = Tag.TEXT if (numbers == np.floor(numbers)).all() else Tag.NUMBER
        return np.full(len(numbers), tag, dtype=np.uint8)

    def values(self) -> Floats:
        numbers = self._numbers()
        return np.where(np.abs(numbers) <= LARGEST_NUMBER, numbers, np.nan)

    def _numbers(self) -> Floats:
        numbers = self.levels.to_numpy()
        if numbers.dtype == np.float32:
            # Through text, or 0.1 would be 0.10000000149, and the column would seem to have no grid.
            return pc.cast(pc.cast(pa.array(numbers), pa.string()), pa.float64()).to_numpy()
        return numbers.astype(np.float64)

    def write(self, column: Column, values: Floats, parents: Ints) -> pd.Series:
        return self._in_dtype(_as_digits(values) if column.kind == "date" else values)


def _as_digits(days: Floats) -> Ints:
    """For a column of numbers such as 20240131, which a recipe reads as dates."""
    return pc.cast(DateSpelling(COMPACT).write(days), pa.int64()).to_numpy()


class _Decimals(_Floats):
    def write(self, column: Column, values: Floats, parents: Ints) -> pd.Series:
        real = [level for level in self.levels if level.is_finite()]
        low, high = min(real), max(real)
        decimals = max(0, -min(level.as_tuple().exponent for level in real))
        rounded = (Decimal(f"{Decimal(repr(value)):.{decimals}f}") for value in values.tolist())
        return self._in_dtype([min(max(number, low), high) for number in rounded])


class _Integers(Converter):
    """Tagged as text, so that a recipe reads 20240131 as it would in a CSV file."""

    kind = "number"

    def _exact(self) -> Ints:
        """As Python's own integers where a float would lose digits."""
        small = int(self.levels.min()) >= -_EXACT_INTEGERS and int(self.levels.max()) <= _EXACT_INTEGERS
        if small:
            return self.levels.to_numpy(dtype=np.int64)
        return np.array([int(level) for level in self.levels], dtype=object)

    def values(self) -> Floats:
        """Very large numbers are counted from the smallest, which keeps close ones apart."""
        exact = self._exact()
        origin = exact.min() if exact.dtype == object else 0
        return (exact - origin).astype(np.float64)

    def write(self, column: Column, values: Floats, parents: Ints) -> pd.Series:
        if column.kind == "date":
            return self._in_dtype(_as_digits(values))
        exact = self._exact()
        steps = np.round(values - column.by_level[parents])
        whole_steps = np.array([int(step) for step in steps.tolist()], dtype=exact.dtype)
        return self._in_dtype((exact[parents] + whole_steps).clip(exact.min(), exact.max()))


class _Durations(_Floats):
    """In seconds."""

    def _numbers(self) -> Floats:
        return pd.TimedeltaIndex(self.levels).to_numpy() / _SECOND

    def write(self, column: Column, values: Floats, parents: Ints) -> pd.Series:
        real = pd.TimedeltaIndex(self.levels).to_numpy()
        ticks_a_second = _SECOND / np.ones(1, dtype=real.dtype)
        durations = np.round(values * ticks_a_second).astype(real.dtype).clip(real.min(), real.max())
        if self.levels.dtype == object and not isinstance(self.levels.iloc[0], pd.Timedelta):
            return self._in_dtype(pd.TimedeltaIndex(durations).to_pytimedelta())
        return pd.Series(durations).astype(self.levels.dtype)


class _Dates(Converter):
    """On the local clock, so that midnight stays midnight when summer time begins."""

    kind = "date"

    def _on_the_clock(self) -> pd.DatetimeIndex:
        return pd.DatetimeIndex(self.levels).tz_localize(None)

    def texts(self) -> Texts:
        texts = pc.cast(pa.array(self._on_the_clock()), pa.string())
        return pc.replace_substring_regex(texts, r"( 00:00:00)?\.0+$| 00:00:00$", "")

    def tags(self) -> Ints:
        return np.full(len(self.levels), Tag.DATE, dtype=np.uint8)

    def values(self) -> Floats:
        return (self._on_the_clock().to_numpy() - np.datetime64(0, "s")) / _SECOND / SECONDS_A_DAY

    def write(self, column: Column, values: Floats, parents: Ints) -> pd.Series:
        real = pd.DatetimeIndex(self.levels)
        clock = pd.DatetimeIndex(np.round(values * SECONDS_A_DAY).astype("datetime64[s]")).as_unit(real.unit)
        # An hour that the zone has twice is taken as its first, and one that it skips as the next.
        moments = clock.tz_localize(real.tz, ambiguous=True, nonexistent="shift_forward")
        moments = moments.where(moments >= real.min(), real.min()).where(moments <= real.max(), real.max())
        example = self.levels.iloc[0]
        if isinstance(example, pd.Timestamp | np.datetime64):
            return pd.Series(moments).astype(self.levels.dtype)
        has_time = isinstance(example, datetime.datetime)
        return self._in_dtype(moments.to_pydatetime() if has_time else moments.date)


_BY_DTYPE_KIND = {"f": _Floats, "i": _Integers, "u": _Integers, "M": _Dates, "m": _Durations}
_BY_INFERRED_TYPE = {
    "string": _Strings,
    "floating": _Floats,
    "mixed-integer-float": _Floats,
    "integer": _Integers,
    "decimal": _Decimals,
    "date": _Dates,
    "datetime": _Dates,
    "timedelta": _Durations,
}


def converter_for(levels: pd.Series) -> Converter:
    if levels.empty or _lists_its_values(levels.dtype):
        return Converter(levels)
    if levels.dtype.kind in _BY_DTYPE_KIND:
        return _BY_DTYPE_KIND[levels.dtype.kind](levels)
    objects = levels.astype(object)
    converter = _BY_INFERRED_TYPE.get(pd.api.types.infer_dtype(objects))
    if converter is _Dates and not _on_one_clock(objects):
        return Converter(levels)
    if converter:
        return converter(levels)
    from_a_sheet = all(isinstance(level, str) or _tag_of(level) != Tag.TEXT for level in objects)
    return _SheetCells(levels) if from_a_sheet else Converter(levels)


def _lists_its_values(dtype: object) -> bool:
    if isinstance(dtype, pd.ArrowDtype):
        return pa.types.is_dictionary(dtype.pyarrow_dtype)
    return isinstance(dtype, pd.CategoricalDtype)


def _on_one_clock(dates: pd.Series) -> bool:
    try:
        pd.DatetimeIndex(dates)
    except (ValueError, TypeError):  # They are in different time zones.
        return False
    return True
