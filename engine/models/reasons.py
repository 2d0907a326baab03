"""Reasons for a row's score: how far each column pushes it up or down, and the largest pushes in words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .. import words
from ..arrays import Floats, Ints
from ..caching import cached_property
from ..progress import Progress
from ..table.column import Column
from ..table.rows import Rows
from .fitted import FittedModel, FittedPipeline
from .shapley import reference_rows, shapley_values
from .training_set import TrainingSet

MOST_REASONS = 3
_LEAST_PUSH = 0.02
"""In log-odds. Raising the odds by less than 2% is no reason."""
_LEAST_SHARE = 0.05
"""Of the row's largest push up. Beside that, a smaller one would only distract."""
_DECIMALS = 5
"""Of a push. Beyond them is rounding error, which varies with the size of a batch."""


@dataclass(frozen=True, eq=False)
class Explanation:
    rows: Rows
    training: Rows
    pushes: Floats
    """As (rows, predictors), in log-odds against typical training rows. Above 0 raises the score."""

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.rows.columns]

    @cached_property
    def reasons(self) -> list[tuple[str, ...]]:
        """For each row, up to `MOST_REASONS` sentences, the strongest first."""
        return [
            tuple(self.sentence(row, column) for column in _reason_columns(pushes))
            for row, pushes in enumerate(self.pushes)
        ]

    def strongest(self, row: int, limit: int) -> list[tuple[str, float]]:
        """The sentences and pushes of the columns that move a row's score most, from up to down."""
        pushes = self.pushes[row]
        largest = np.argsort(-np.abs(pushes), kind="stable")[:limit].tolist()
        from_up_to_down = sorted(largest, key=lambda column: -pushes[column])
        return [
            (self.sentence(row, column), float(pushes[column]))
            for column in from_up_to_down
            if pushes[column]
        ]

    def sentence(self, row: int, column: int) -> str:
        """What a row holds in a column, starting with the column's name."""
        predictor, table_row = self.rows.columns[column], self.rows.real[row : row + 1]
        name = predictor.name
        value = predictor.values(table_row)[0]
        text = words.shorten(predictor.cells.at(table_row)[0])
        if np.isnan(value):
            return f"{name} is blank"
        median, usual = self._usual[column]
        if not usual or value == median:
            return f"{name} is {text}"
        return f"{name} is {text}, usually {usual}"

    @cached_property
    def _usual(self) -> list[tuple[float, str]]:
        return [
            _median(column, self.training.values(index)) for index, column in enumerate(self.training.columns)
        ]


def explain(
    model: FittedModel,
    rows: Rows,
    training: TrainingSet,
    progress: Progress,
    pipelines: Sequence[FittedPipeline | None] | None = None,
    labels: Ints | None = None,
) -> Explanation:
    """`pipelines` has, for each row, the one fold's pipeline that scored it, or None if the whole model did.

    `labels` has the class whose probability is explained in each row. By default it is the class of interest.
    """
    if labels is None:
        labels = np.full(len(rows), model.rule.averaging.positive)
    if pipelines is None:
        pipelines = [None] * len(rows)
    values = rows.matrix()
    references = reference_rows(training.rows)
    pushes = np.zeros((len(rows), len(rows.columns)))
    for pipeline in dict.fromkeys(pipelines):
        scored = np.flatnonzero([of_row is pipeline for of_row in pipelines])
        scorer = model if pipeline is None else replace(model, pipelines=[pipeline])
        pushes[scored] = shapley_values(scorer, values[:, scored], labels[scored], references, progress)
    return Explanation(rows, training.rows, pushes.round(_DECIMALS))


def _reason_columns(pushes: Floats) -> list[int]:
    least = max(_LEAST_PUSH, _LEAST_SHARE * pushes.max(initial=0))
    strongest = np.argsort(-pushes, kind="stable")[:MOST_REASONS]
    return strongest[pushes[strongest] >= least].tolist()


def _median(column: Column, values: Floats) -> tuple[float, str]:
    """With its text. It is a value that the column holds, and a category has none."""
    filled = values[~np.isnan(values)]
    if not column.measured or not len(filled):
        return np.nan, ""
    median = float(np.quantile(filled, 0.5, method="lower"))
    return median, column.label(median)
