"""Rows of the training file itself, to be scored."""

from dataclasses import dataclass, replace

import numpy as np

from .. import words
from ..arrays import Mask
from ..errors import UserError
from ..files.large import open_large
from ..prepare.blocks import apply_to_block
from ..prepare.conditions import condition_notes, describe, rows_meeting
from ..prepare.sources import Sources
from ..progress import Progress
from ..recipe import Recipe
from ..steps import Recode
from ..table.dataset import Dataset
from ..table.rows import Rows
from ..table.schema import NewRows, Schema
from ..table.table import Table
from .large_rows import LargeRows, WhichRows


@dataclass(frozen=True)
class Pick:
    """What a choice of rows came to. Those of a large file's blocks add up."""

    description: str
    chosen: int
    among: int
    cautions: tuple[str, ...]
    """On values that no row has."""

    def __add__(self, other: "Pick") -> "Pick":
        cautions = tuple(caution for caution in self.cautions if caution in other.cautions)
        return Pick(self.description, self.chosen + other.chosen, self.among + other.among, cautions)

    def notes(self) -> list[str]:
        """Raises UserError if no row was chosen."""
        if not self.chosen:
            raise UserError(" ".join([f"There is no row to score where {self.description}.", *self.cautions]))
        scored = f"Scored only where {self.description}: {self.chosen:,} of {words.count(self.among)}."
        return [*self.cautions, scored]


def rows_of_dataset(dataset: Dataset) -> NewRows:
    """The rows after the recipe's steps, with their predictors just as the model read them."""
    n_rows = len(dataset.table)
    table = replace(dataset.table, columns=tuple(each.column for each in dataset.column_roles))
    return NewRows(table, Rows(dataset.predictors, np.zeros(n_rows, np.int8), np.arange(n_rows)), ())


def rows_of_large_file(dataset: Dataset, recipe: Recipe, sources: Sources, progress: Progress) -> LargeRows:
    """The same where the dataset is a sample: every row of the file that it was drawn from."""
    path = dataset.table.source.path
    if path is None or not path.exists():
        raise UserError(f"The file {path} is missing, and only a sample of its rows is held. Put it back.")
    file = open_large(path, recipe.reading, progress)
    # This also reads the tables of any look-ups, once and not in every thread.
    apply_to_block(file.head, recipe.steps, sources, progress.quiet())
    schema = Schema.fit(dataset, recipe.reading).settled_by(dataset.table)

    def prepare(block: Table, progress: Progress) -> NewRows | None:
        table = apply_to_block(block, recipe.steps, sources, progress)
        if not len(table):
            return None
        columns = [table.read_as(index, each.column.kind) for index, each in enumerate(dataset.column_roles)]
        return schema.transform(replace(table, columns=tuple(columns)))

    return LargeRows(
        **vars(rows_of_dataset(dataset)),
        file=file,
        as_read=_with_kinds_of(dataset.table, file.head, recipe),
        prepare=prepare,
        rows_after_steps=dataset.table.whole_rows,
        removed_by_step=_removed_from_whole_file(dataset.table),
    )


def _removed_from_whole_file(table: Table) -> dict[str, int]:
    assert table.sample, "A large file's dataset is a sample."
    applied = table.preparation.applied
    return {step.sentence: sum(table.sample.removals_by(step.as_typed)) for step in applied if step.as_typed}


def _with_kinds_of(sample: Table, head: Table, recipe: Recipe) -> Table:
    """The sample shows a column's kind better than the first rows do, unless a step has changed it."""
    recoded = {head.find(step.column) for step in recipe.steps if isinstance(step, Recode)}
    columns = [
        column if index in recoded else sample.columns[index] for index, column in enumerate(head.columns)
    ]
    return replace(
        head, source=sample.source, columns=tuple(columns), doubtful_columns=sample.doubtful_columns
    )


def choose_rows(new: NewRows, which: WhichRows, target: str) -> NewRows:
    """Raises UserError if there are none. In a large file, that shows only once it has been read."""
    if which == "all":
        return new
    chosen, pick = pick_rows(new, which, target)
    if isinstance(new, LargeRows):
        return replace(new, picks=(*new.picks, which), is_picked=True)
    notes = pick.notes()
    assert chosen
    return replace(chosen, notes=(*new.notes, *notes), n_unpicked=new.n_unpicked + pick.among - pick.chosen)


def pick_rows(new: NewRows, which: WhichRows, target: str) -> tuple[NewRows | None, Pick]:
    table = new.table
    if isinstance(which, str):
        is_chosen = _lacks_outcome(table, target)
        description, cautions = f"{words.quoted(target)} is blank", tuple[str, ...]()
    else:
        is_chosen = rows_meeting(which, table)
        description, cautions = describe(which), condition_notes(which, table)
    pick = Pick(description, int(np.count_nonzero(is_chosen)), len(table), cautions)
    return _take(new, is_chosen) if pick.chosen else None, pick


def _lacks_outcome(table: Table, target: str) -> Mask:
    index = table.find(target)
    if index is None:
        return np.ones(len(table), dtype=bool)
    return np.isnan(table.columns[index].values())


def _take(new: NewRows, is_chosen: Mask) -> NewRows:
    """Unlike a filter step, this reads no column again, so every value keeps its meaning."""
    rows = np.flatnonzero(is_chosen)
    table = new.table
    is_test = table.preparation.is_test
    preparation = replace(
        table.preparation,
        source_indices=table.source_indices[rows],
        is_test=None if is_test is None else is_test[rows],
    )
    columns = tuple(column.take(rows) for column in table.columns)
    table = replace(table, columns=columns, row_numbers=table.row_numbers[rows], preparation=preparation)
    predictors = [column.take(rows) for column in new.rows.columns]
    outcomes = new.outcomes[rows] if new.outcomes is not None and (new.outcomes[rows] >= 0).any() else None
    picked = Rows(predictors, new.rows.labels[rows], np.arange(len(rows)))
    return replace(new, table=table, rows=picked, outcomes=outcomes, is_picked=True)
