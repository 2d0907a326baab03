"""Reads the true classes from a new file that holds them, and scores the predictions against them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .. import words
from ..arrays import Floats, Ints
from ..errors import UserError
from ..evaluation.scorer import Scorer, Scores
from ..models.metrics import METRICS, Averaging
from ..prepare import targets
from ..prepare.conditions import measured_column
from ..prepare.matching import NO_MATCH, match_levels
from ..prepare.replay import apply_step
from ..prepare.sources import Sources
from ..progress import Progress
from ..steps import MakeTarget, Step, TargetFromFlags, TargetFromRule
from ..table.classes import LEFT_OUT, NO_CLASS
from ..table.column import Column
from ..table.dataset import Dataset
from ..table.fields import CategoryField
from ..table.table import Table

_DEFINED_FOR_ONE_CLASS = ("accuracy", "brier")


@dataclass(frozen=True, eq=False)
class Outcomes:
    """How the model did on the new rows whose class is known."""

    scores: Scores
    averaging: Averaging
    rows: int
    defined: tuple[str, ...]
    """The metrics that these rows can give. With one class only, most say nothing."""
    ranked_rows: int | None = None
    """In a large file, the size of the sample that the AUCs and the Brier score are from."""


def score_outcomes(
    outcomes: Ints | None,
    probabilities: Floats,
    predicted: Ints,
    averaging: Averaging,
    stands_for: Floats | None = None,
) -> Outcomes | None:
    """`stands_for` is given if these rows are a sample. What the training rows stood for does not apply."""
    if outcomes is None:
        return None
    rows = np.flatnonzero(outcomes >= 0)
    labels = outcomes[rows]
    present = np.unique(labels).tolist()
    defined = tuple(METRICS)
    if len(present) == 1:
        has_cases = not averaging.binary or averaging.positive in present
        defined = ("recall" if has_cases else "specificity", *_DEFINED_FOR_ONE_CLASS)
    averaging = replace(averaging, stands_for=() if stands_for is None else tuple(stands_for.tolist()))
    if set(present) <= set(averaging.unscored):
        averaging = replace(averaging, unscored=())
    scores = Scorer(labels, rows, averaging).score(probabilities[rows], predicted[rows])
    return Outcomes(scores, averaging, len(rows), defined)


def read_outcomes(
    table: Table, dataset: Dataset, steps: Sequence[Step], progress: Progress
) -> tuple[Ints | None, list[str]]:
    """Each row's class, or None if no row has one. And notes."""
    name = dataset.target.name
    step = next((step for step in steps if isinstance(step, MakeTarget) and step.name == name), None)
    inputs = dataset.table.preparation.made_from.get(name, ())
    if table.find(name) is not None:
        column = table.columns[table.index_of(name)]
    elif step and all(table.find(each) is not None for each in inputs):
        if not any(table.columns[table.index_of(each)].filled for each in inputs):
            return None, []
        try:
            column = _made_target(dataset.table.preparation.plain(step), table, dataset, progress)
        except UserError as error:
            return None, [f"The outcomes could not be worked out, so the model was not checked. {error}"]
    else:
        return None, []

    class_of_level = _class_of_level(column, dataset)
    outcomes = class_of_level[column.cells.codes]
    notes = []
    unknown = np.flatnonzero((class_of_level == NO_CLASS) & ~column.cells.empty)
    if len(unknown):
        rows = words.count(column.cells.counts()[unknown].sum())
        labels = words.names(column.cells.texts.take(unknown).to_pylist())
        notes.append(
            f"Scored but not checked: {rows} whose {words.quoted(name)} is none of the classes ({labels})."
        )
    return (outcomes if (outcomes >= 0).any() else None), notes


def _made_target(step: MakeTarget, table: Table, dataset: Dataset, progress: Progress) -> Column:
    """Unlike in training, the rows may all be of one class."""
    if isinstance(step, TargetFromFlags):
        return apply_step(step, table, Sources(table), progress).columns[-1]
    if isinstance(step, TargetFromRule):
        column, is_yes, has_class = targets.rule_outcomes(step.rule, table)
    else:
        # The model learned the line where the training file drew it.
        sign = 1 if step.end == "top" else -1
        training = measured_column(dataset.table, dataset.table.index_of(step.column))
        was_yes = (match_levels(["yes"], dataset.target) != NO_MATCH)[dataset.target.cells.codes]
        cut_off = (sign * training.values())[was_yes].min()
        column = measured_column(table, table.index_of(step.column))
        is_yes = sign * column.values() >= cut_off
        has_class = ~np.isnan(column.values())
    made, _ = targets.with_yes_or_no(table, step, column, is_yes, has_class)
    return made.columns[-1]


def _class_of_level(column: Column, dataset: Dataset) -> Ints:
    """By the training file's own labels, or else by the names of its merged classes."""
    target, classes = dataset.target, dataset.classes
    class_of_training_level = np.full(len(target.by_level), NO_CLASS)
    class_of_training_level[target.cells.codes] = classes.of_row
    values = CategoryField.fit(target).read(column.cells).by_level
    if target.kind == "number" and column.kind == "number":
        values = column.by_level
    class_of_level = match_levels(classes.labels, column).astype(int)
    class_of_level[class_of_level == NO_MATCH] = NO_CLASS
    for value, label in zip(target.by_level.tolist(), class_of_training_level.tolist(), strict=True):
        if label >= 0 or label == LEFT_OUT:
            class_of_level[values == value] = label
    return class_of_level
