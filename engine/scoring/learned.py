"""Recognises the rows that a model learned from, in the open file or in another."""

import numpy as np
import pyarrow.compute as pc

from ..arrays import Floats, Ints, extend_fingerprints, fingerprint
from ..caching import cached_property
from ..evaluation.grouping import equal_by_chance
from ..table.dataset import Dataset
from ..table.rows import Rows
from ..table.schema import NewRows
from ..table.table import Table

NOT_LEARNED = -1


class LearnedRows:
    """Keeps what it works out about the training rows, since each block of a large file asks again."""

    def __init__(self, dataset: Dataset, training: Rows) -> None:
        self._dataset = dataset
        self._training = training
        self._prints = _fingerprints(training)
        self._by_print = _Keys(self._prints)

    def find(self, new: NewRows) -> Ints:
        """For each new row, the index of the training row that it is or equals, or NOT_LEARNED."""
        dataset = self._dataset
        new_prints = _fingerprints(new.rows)
        learned = self._by_print.first_match(new_prints)
        if (learned != NOT_LEARNED).any() and self._equal_by_chance:
            learned = _match_identifiers(new.table, new_prints, dataset, self._training, self._prints)
        if not _is_same_file(new.table, dataset.table):
            return learned

        # A row with an outcome is known by its number, so that a test row keeps the score that the report gave.
        labelled, trained_on = self._by_number
        is_labelled = labelled.first_match(new.table.row_keys) != NOT_LEARNED
        return np.where(is_labelled, trained_on.first_match(new.table.row_keys), learned)

    @cached_property
    def _equal_by_chance(self) -> bool:
        return equal_by_chance(self._dataset)

    @cached_property
    def _by_number(self) -> tuple["_Keys", "_Keys"]:
        """The rows that have an outcome, and the training rows."""
        row_keys = self._dataset.table.row_keys
        return _Keys(row_keys[self._dataset.classes.rows]), _Keys(row_keys[self._training.real])


class _Keys:
    def __init__(self, keys: Ints) -> None:
        self._distinct, self._first = np.unique(keys, return_index=True)

    def first_match(self, keys: Ints) -> Ints:
        positions = np.searchsorted(self._distinct, keys).clip(max=len(self._distinct) - 1)
        return np.where(self._distinct[positions] == keys, self._first[positions], NOT_LEARNED)


def _fingerprints(rows: Rows) -> Ints:
    return fingerprint(map(rows.values, range(len(rows.columns))), len(rows))


def _match_identifiers(
    new: Table, new_prints: Ints, dataset: Dataset, training: Rows, training_prints: Ints
) -> Ints:
    """Where the predictors allow few different rows, only an identifier shows that a row is the same one."""
    identifiers = [
        each.column
        for each in dataset.column_roles
        if each.role == "identifier" and new.find(each.name) is not None
    ]
    if not identifiers:
        return np.full(len(new), NOT_LEARNED)
    for identifier in identifiers:
        texts = identifier.cells.texts
        new_cells = new.columns[new.index_of(identifier.name)].cells
        new_codes: Floats = pc.index_in(new_cells.texts, value_set=texts).to_numpy(zero_copy_only=False)
        own_codes: Floats = pc.index_in(texts, value_set=texts).to_numpy(zero_copy_only=False)
        new_prints = extend_fingerprints(new_prints, new_codes[new_cells.codes])
        training_prints = extend_fingerprints(
            training_prints, own_codes[identifier.cells.codes[training.real]]
        )
    return _Keys(training_prints).first_match(new_prints)


def _is_same_file(new: Table, trained_on: Table) -> bool:
    source, other = new.source, trained_on.source
    return source.sha256 == other.sha256 and source.reading.sheet == other.reading.sheet
