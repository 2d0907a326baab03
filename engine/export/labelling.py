"""One label for each class in an export, where the file has several or a merge has given a new one."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Ints, count_distinct
from ..files.sheet import StoredType
from ..runs import Run
from ..table.cells import Cells, Tag, matches, to_mask
from ..table.classes import class_label
from ..table.column import Column
from ..table.dataset import Dataset

_PLAIN_NUMBER = r"^-?(0|[1-9]\d{0,8})(\.\d{0,5}[1-9])?$"
"""A name that a sheet shows in just the same way if it is stored as a number."""


class Relabelled(NamedTuple):
    """The target with one cell for each class. A row that is in no class has a blank."""

    column: Column
    row_of_class: Ints
    """For each class, the row of the table that all its rows take their cell and its number format from."""


def labels_differ(dataset: Dataset) -> bool:
    """Whether one label a class would change any exported cell."""
    target, classes = dataset.target, dataset.classes
    found = target.cells.take(classes.rows)
    wanted = _class_cells(dataset)
    class_of_level = np.empty(len(found.texts), dtype=int)
    class_of_level[found.codes] = classes.of_row[classes.rows]
    is_same_text = found.texts.to_pylist() == wanted.at(class_of_level)
    return not (is_same_text and np.array_equal(found.tags, wanted.tags[class_of_level]))


def is_relabelled(run: Run) -> bool:
    return run.recipe.one_label_a_class and labels_differ(run.dataset)


def relabel(dataset: Dataset) -> Relabelled:
    target, classes = dataset.target, dataset.classes
    by_class = _class_cells(dataset)
    in_rows = replace(by_class, codes=classes.of_row[classes.rows])
    cells = Cells.blanks(len(target.cells)).with_rows(classes.rows, in_rows).take(slice(None))
    row_of_class = np.array([_row_showing(dataset, by_class, label) for label in range(len(by_class))])

    # It is read afresh, as it will be when the export is opened again: without "yes", 1 and 0 are numbers.
    column = dataset.table.read_cells(target, cells)
    values = column.values(row_of_class)
    if count_distinct(values[~np.isnan(values)]) < len(by_class):
        by_level = np.full(len(cells.texts), np.nan)
        by_level[cells.codes[row_of_class]] = np.arange(len(by_class))
        column = Column(target.name, cells, "category", by_level, sheet_format=target.sheet_format)
    return Relabelled(replace(column, stored_type=_stored_type(dataset, by_class)), row_of_class)


def _class_cells(dataset: Dataset) -> Cells:
    """A level for each class: the commonest cell of its label, or else the name that the file lacks."""
    target, labels = dataset.target, dataset.classes.labels
    values = np.unique(target.by_level[~np.isnan(target.by_level)])
    usual = target.usual_cells(values)
    index_of = {class_label(target, value): index for index, value in enumerate(values)}

    texts, tags = [], []
    stores_numbers = target.kind == "number" and target.source_is_typed
    for label, is_number in zip(labels, matches(pa.array(labels), _PLAIN_NUMBER), strict=True):
        if label in index_of:
            texts += usual.at([index_of[label]])
            tags.append(usual.tags[usual.codes[index_of[label]]])
        else:
            texts.append(label)
            tags.append(Tag.NUMBER if stores_numbers and is_number else Tag.TEXT)
    return Cells(pa.array(texts, pa.string()), np.array(tags, np.uint8), np.arange(len(labels)))


def _row_showing(dataset: Dataset, by_class: Cells, label: int) -> int:
    """The first row of the class that has the class's cell already. For a new name, its first row."""
    found = dataset.target.cells
    members = np.flatnonzero(dataset.classes.of_row == label)
    is_same = to_mask(pc.equal(found.texts, by_class.texts[label])) & (found.tags == by_class.tags[label])
    return int(members[is_same[found.codes[members]].argmax()])


def _stored_type(dataset: Dataset, by_class: Cells) -> StoredType | None:
    """A Parquet source's type, unless there is a new name that it may be unable to hold."""
    stored, classes = dataset.target.stored_type, dataset.classes
    if not isinstance(stored, StoredType) or not set(classes.labels) <= set(classes.counts_in_file):
        return None
    if stored.categories is None:
        return stored
    # pandas and R list every declared category as a class, even one with no rows.
    is_left = pc.is_in(stored.categories.cast(pa.string()), by_class.texts)
    return replace(stored, categories=stored.categories.filter(is_left))
