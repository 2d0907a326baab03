"""How the training file's predictors are written, so that another file's rows are read the same way.

Each cell is read on its own. The one exception is a file that plainly comes from another locale, in which
the decimal mark or the day order is swapped for all rows, with a note.
"""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .. import words
from ..arrays import Ints
from ..errors import UserError
from ..recipe import Reading
from . import value_notes
from .cells import Cells
from .column import Column
from .dataset import Dataset
from .fields import DateField, Field, LocaleVotes, NumberField, fit_field
from .numbers import OTHER_MARK
from .rows import Rows
from .table import Table


@dataclass(frozen=True)
class Shift:
    """A way in which new rows differ from the training rows."""

    column: str
    sentence: str
    size: float
    """Roughly the share of rows that it touches, to order shifts by."""
    hint: str = ""
    """A sentence that names the command line's option."""


@dataclass(frozen=True, eq=False)
class NewRows:
    table: Table
    """With its number and date predictors as the schema read them."""
    rows: Rows
    notes: tuple[str, ...]
    """What was assumed, and what did not fit."""
    shifts: tuple[Shift, ...] | None = None
    """In the columns. None for rows of the open file, which differ from the rest because they were picked."""
    outcomes: Ints | None = None
    """If the file holds them: each row's index in the classes' labels, or a negative number for none."""
    is_picked: bool = False
    """Whether a filter chose these from the file's rows, which `shifts` are still about."""
    date_shifts: tuple[Shift, ...] = ()
    """Dates outside those of training, which count only if the model goes by them."""
    n_unpicked: int = 0
    """The rows that were passed over in picking these. For a large file, only scoring it can tell."""

    @property
    def n_rows(self) -> int:
        return len(self.table)


@dataclass(frozen=True, eq=False)
class Schema:
    fields: tuple[Field, ...]
    reading: Reading
    """The encoding, decimal mark and day order to open a new file with. None where only that file can tell."""
    decimals: Mapping[str, str] = dataclasses.field(default_factory=dict)
    day_orders: Mapping[str, bool] = dataclasses.field(default_factory=dict)
    """These two are by column, and empty unless `settled_by` has fixed them."""

    @staticmethod
    def fit(dataset: Dataset, asked: Reading) -> "Schema":
        """`asked` holds what the user said about the training file, which holds for new ones too."""
        fields = tuple(fit_field(column) for column in dataset.predictors)
        used = dataset.table.source.reading
        shows_decimal = any(isinstance(field, NumberField) and field.decimal for field in fields)
        shows_order = any(isinstance(field, DateField) and field.day_first is not None for field in fields)
        reading = Reading(
            encoding=asked.encoding,
            decimal=used.decimal if shows_decimal else asked.decimal,
            day_first=used.day_first if shows_order else asked.day_first,
            all_rows=asked.all_rows,
            all_columns=asked.all_columns,
        )
        return Schema(fields, reading)

    def settled_by(self, sample: Table) -> "Schema":
        """For the blocks of a large file, which must all be read as its sample is, whatever each one shows."""
        present = replace(
            self, fields=tuple(each for each in self.fields if sample.find(each.name) is not None)
        )
        cells_of = present._cells_of(sample)
        decimals, _ = present._decimal_marks(sample, cells_of)
        day_orders, _ = present._day_orders(sample, cells_of)
        fields = tuple(
            each.settled_by(cells_of[each.name], decimals[each.name])
            if isinstance(each, NumberField) and each.name in decimals
            else each
            for each in self.fields
        )
        return replace(self, fields=fields, decimals=decimals, day_orders=day_orders)

    def transform(self, table: Table) -> NewRows:
        """All the table's rows, in the training file's terms."""
        if not len(table):
            raise UserError(
                f"{words.quoted(table.source.name)} has no rows to score. Choose a file with data."
            )
        columns, locale_notes = self._read(table)
        notes = [
            *table.doubts,
            *(notice.text for notice in table.layout_notices),
            *table.layout_notes,
            *locale_notes,
            *_unreadable_notes(table, columns),
            *_assumption_notes(table, columns),
        ]
        rows = Rows(columns, np.zeros(len(table), dtype=np.int8), np.arange(len(table)))
        return NewRows(_with_columns_as_read(table, columns), rows, tuple(notes))

    def read_like(self, training: Column, table: Table) -> Column:
        """One column of a table that may lack others. Those that it has still tell its decimal mark."""
        others = [
            field
            for field in self.fields
            if field.name != training.name and table.find(field.name) is not None
        ]
        columns, _ = replace(self, fields=(fit_field(training), *others))._read(table)
        return columns[0]

    def _cells_of(self, table: Table) -> dict[str, Cells]:
        return {field.name: table.columns[table.index_of(field.name)].cells for field in self.fields}

    def _read(self, table: Table) -> tuple[list[Column], list[str]]:
        cells_of = self._cells_of(table)
        decimals, decimal_notes = self._decimal_marks(table, cells_of)
        day_orders, order_notes = self._day_orders(table, cells_of)
        decimals |= self.decimals
        day_orders |= self.day_orders
        columns = []
        for field in self.fields:
            cells = cells_of[field.name]
            if isinstance(field, NumberField):
                columns.append(field.read(cells, decimals[field.name]))
            elif isinstance(field, DateField):
                columns.append(field.read(cells, day_orders[field.name]))
            else:
                columns.append(field.read(cells))
        return columns, [*decimal_notes, *order_notes]

    def _decimal_marks(self, table: Table, cells_of: dict[str, Cells]) -> tuple[dict[str, str], list[str]]:
        reading = table.source.reading
        # A file that is separated by commas seldom has decimal commas, whatever a stray cell suggests.
        usual = self.reading.decimal or ("." if reading.separator == "," else reading.decimal) or "."
        marks, votes = {}, LocaleVotes()
        for field in self.fields:
            if isinstance(field, NumberField):
                marks[field.name] = field.decimal or usual
                votes += field.locale_votes(cells_of[field.name], marks[field.name])
        if not votes.prove_another_locale:
            return marks, []
        note = (
            f"The numbers in {words.quoted(table.source.name)} show another decimal mark than the training "
            "file's, and were read with their own."
        )
        return {name: OTHER_MARK[mark] for name, mark in marks.items()}, [note]

    def _day_orders(self, table: Table, cells_of: dict[str, Cells]) -> tuple[dict[str, bool], list[str]]:
        orders, votes = {}, LocaleVotes()
        for field in self.fields:
            if isinstance(field, DateField):
                day_first = table.source.reading.day_first if field.day_first is None else field.day_first
                orders[field.name] = bool(day_first)
                votes += field.locale_votes(cells_of[field.name], orders[field.name])
        if not votes.prove_another_locale:
            return orders, []
        note = (
            f"The dates in {words.quoted(table.source.name)} have the day and the month the other way round "
            "from the training file's, and were read in their own order."
        )
        return {name: not day_first for name, day_first in orders.items()}, [note]


def _with_columns_as_read(table: Table, predictors: Sequence[Column]) -> Table:
    """A workbook of scored rows stores text as real numbers and dates, which must be those that were scored."""
    columns = list(table.columns)
    for predictor in predictors:
        if predictor.measured:
            index = table.index_of(predictor.name)
            columns[index] = replace(
                columns[index], kind=predictor.kind, by_level=predictor.by_level, spelling=predictor.spelling
            )
    return replace(table, columns=tuple(columns))


def _assumption_notes(table: Table, columns: Sequence[Column]) -> list[str]:
    file = words.quoted(table.source.name)
    return [f"In {file}, {note}" for column in columns for note in value_notes.assumption_notes(column)]


def _unreadable_notes(table: Table, columns: Sequence[Column]) -> list[str]:
    file = words.quoted(table.source.name)
    notes = []
    for column in columns:
        if unreadable := value_notes.unreadable_note(column):
            notes.append(f"In {file}, {unreadable} They were scored as blanks.")
        elif not column.distinct:
            name = words.quoted(column.name)
            notes.append(f"In {file}, {name} is blank in every row, so the scores are made without it.")
    return notes
