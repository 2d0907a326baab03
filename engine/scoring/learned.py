"""Recognises the rows that a model learned from, in the open file or in another."""

import numpy as np
import pyarrow.compute as pc

from ..arrays import Floats, Ints, extend_fingerprints, fingerprint
from ..evaluation.grouping import equal_by_chance
from ..table.dataset import Dataset
from ..table.rows import Rows
from ..table.schema import NewRows
from ..table.table import Table

NOT_LEARNED = -1


def find_learned(new: NewRows, dataset: Dataset, training: Rows) -> Ints:
    """For each new row, the index of the training row that it is or equals, or NOT_LEARNED."""
    new_prints, training_prints = _fingerprints(new.rows), _fingerprints(training)
    learned = _first_match(new_prints, training_prints)
    if (learned != NOT_LEARNED).any() and equal_by_chance(dataset):
        learned = _match_identifiers(new.table, new_prints, dataset, training, training_prints)
    if not _is_same_file(new.table, dataset.table):
        return learned

    # A row with an outcome is known by its number, so that a test row keeps the score that the report gave.
    labelled = dataset.classes.rows
    is_labelled = np.isin(new.table.row_keys, dataset.table.row_keys[labelled])
    by_number = _first_match(new.table.row_keys, dataset.table.row_keys[training.real])
    return np.where(is_labelled, by_number, learned)


def _fingerprints(rows: Rows) -> Ints:
    return fingerprint(map(rows.values, range(len(rows.columns))), len(rows))


def _first_match(keys: Ints, training_keys: Ints) -> Ints:
    distinct, first = np.unique(training_keys, return_index=True)
    positions = np.searchsorted(distinct, keys).clip(max=len(distinct) - 1)
    return np.where(distinct[positions] == keys, first[positions], NOT_LEARNED)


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
    return _first_match(new_prints, training_prints)


def _is_same_file(new: Table, trained_on: Table) -> bool:
    source, other = new.source, trained_on.source
    return source.sha256 == other.sha256 and source.reading.sheet == other.reading.sheet
