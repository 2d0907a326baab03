"""pandas columns as a table, and resampled rows as pandas columns.

Real cells are always taken from the input. Only a value that a strategy has made is ever converted.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Floats, Ints, equal_nan
from ..caching import cached_property
from ..progress import Progress
from ..recipe import Reading
from . import naming
from .cells import Cells, Tag
from .column import Column, category_keys
from .dates import ISO_MOMENT, DateSpelling
from .dtypes import Converter, converter_for
from .numbers import NumberSpelling
from .table import Source, Table, understand


@dataclass(frozen=True, eq=False)
class FrameColumn:
    """A Series, with each of its different values (a *level*) found once."""

    name: str
    series: pd.Series
    codes: Ints
    """The level of each row. Blanks of every sort share one more level, after the others."""
    converter: Converter

    @staticmethod
    def of(name: str, series: pd.Series) -> "FrameColumn":
        dense = series.sparse.to_dense() if isinstance(series.dtype, pd.SparseDtype) else series
        codes = _factorize(dense)
        filled = np.flatnonzero(codes >= 0)
        example_rows = np.empty(codes.max() + 1, dtype=np.int64)
        example_rows[codes[filled]] = filled
        converter = converter_for(dense.iloc[example_rows].reset_index(drop=True))
        return FrameColumn(name, series, np.where(codes < 0, len(example_rows), codes), converter)

    @cached_property
    def cells(self) -> Cells:
        texts, tags = self.converter.texts(), self.converter.tags()
        if self.codes.max() == len(texts):
            texts = pa.concat_arrays([texts, pa.array([""], pa.string())])
            tags = np.r_[tags, np.uint8(Tag.EMPTY)]
        return Cells(texts, tags, self.codes)

    def read_by_dtype(self) -> Column:
        if self.converter.kind == "category":
            # In the order that a file's categories have, but with `Yes` and `yes` kept apart.
            ranks = pc.rank(category_keys(self.cells.texts), tiebreaker="first").to_numpy()
            return Column(self.name, self.cells, "category", np.where(self.cells.empty, np.nan, ranks))
        by_level = np.full(len(self.cells.texts), np.nan)
        by_level[: len(self.converter.levels)] = self.converter.values()
        spelling = DateSpelling(ISO_MOMENT) if self.converter.kind == "date" else NumberSpelling()
        return Column(self.name, self.cells, self.converter.kind, by_level, spelling)

    def read_as_classes(self) -> Column:
        """One class for each different label, under a name that no other has."""
        texts = [text.strip() for text in self.cells.texts.to_pylist()]
        repeats = Counter(texts)
        names = [
            text if repeats[text] == 1 else repr(label)
            for text, label in zip(texts, self.converter.levels.tolist(), strict=True)
        ]
        return Column(self.name, Cells.of_words(names, self.codes), "category", np.arange(float(len(names))))

    def take(self, rows: Ints) -> pd.Series:
        return self.series.iloc[rows].reset_index(drop=True)

    def take_with_made(self, rows: Ints, column: Column, made: Floats) -> pd.Series:
        """Those rows, of which the last ones are first parents, and get the values in `made` instead."""
        first_made = len(rows) - len(made)
        of_parents = column.values(rows[first_made:])
        changed = ~equal_nan(made, of_parents)
        # Only another real row can have given a category, a blank, or a value in place of a blank.
        is_new = changed & column.measured & ~np.isnan(made) & ~np.isnan(of_parents)
        if column.kind == "date":
            is_new &= ~np.isin(made, column.by_level)  # A real cell keeps its zone and its milliseconds.
        borrowed, new = np.flatnonzero(changed & ~is_new), np.flatnonzero(is_new)

        sources = rows.copy()
        if len(borrowed):
            sources[first_made + borrowed] = _rows_holding(column, made[borrowed])
        if not len(new):
            return self.take(sources)
        written = self.converter.write(column, made[new], self.codes[rows[first_made + new]])
        sources[first_made + new] = len(self.series) + np.arange(len(new))
        both = pd.concat([self.series, written.astype(self.series.dtype)], ignore_index=True)
        return both.iloc[sources].reset_index(drop=True)


def _factorize(series: pd.Series) -> Ints:
    """A number for each different value, in order of appearance, and -1 for a blank."""
    try:
        codes = pd.factorize(series)[0]
    except (TypeError, NotImplementedError):  # Lists and the like cannot be hashed.
        codes = pd.factorize(np.array([repr(value) for value in series], dtype=object))[0]
    filled = series.notna().to_numpy()
    codes[~filled] = -1
    codes[filled] = pd.factorize(codes[filled])[0]
    return codes


def _rows_holding(column: Column, values: Floats) -> Ints:
    """For each value, a real row that has it in its commonest spelling."""
    rows_with_same_cell = column.cells.counts()[column.cells.codes]
    commonest_first = np.argsort(-rows_with_same_cell, kind="stable")
    distinct, first = np.unique(column.values(commonest_first), return_index=True)
    return commonest_first[first[np.searchsorted(distinct, values)]]


def frame_columns(frame: pd.DataFrame, target_name: str) -> list[FrameColumn]:
    """The frame's columns, under names that are unique strings, as a file's would be."""
    taken = {naming.key_of(target_name)}
    return [
        FrameColumn.of(naming.unused(str(name).strip() or f"Column {number}", taken), series)
        for number, (name, series) in enumerate(frame.items(), 1)
    ]


def table_by_dtypes(features: Sequence[FrameColumn], target: FrameColumn) -> Table:
    """Nothing is guessed. The target is the last column."""
    columns = (*(feature.read_by_dtype() for feature in features), target.read_as_classes())
    return Table(_source(Reading()), columns, np.arange(len(target.series)))


def table_as_from_a_file(columns: Sequence[FrameColumn], reading: Reading, progress: Progress) -> Table:
    """Kinds are guessed from the names and the cells, as they were when a recipe was made."""
    names = [column.name for column in columns]
    cells = [column.cells for column in columns]
    return understand(_source(reading), names, cells, np.arange(len(cells[0])), progress)


def _source(reading: Reading) -> Source:
    return Source(name="X", path=None, sha256="", format="parquet", reading=reading)
