"""Reasons for a row's score: how far each column pushes it up or down, and the largest pushes in words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .. import words
from ..arrays import Floats, Ints
from ..caching import cached_property
from ..progress import Progress
from ..synthesis import calendar
from ..table.column import Column
from ..table.rows import Rows
from .features import DatePart
from .fitted import FittedModel, FittedPipeline
from .shapley import Background, shapley_values
from .training_set import TrainingSet

MOST_REASONS = 3
_LEAST_PUSH = 0.05
"""In log-odds. A smaller push could come from the choice of reference rows alone."""
_LEAST_SHARE = 0.05
"""Of the row's largest push up. Beside that, a smaller one would only distract."""
_DECIMALS = 5
"""Of a push. Beyond them is rounding error, which varies with the size of a batch."""
_MIDDLE_QUANTILES = (0.4, 0.5, 0.6)
"""A number between the outer two is itself usual, so it is not set against the median."""
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
"""Written out, since the calendar module's follow the computer's language."""


@dataclass(frozen=True, eq=False)
class ColumnDescription:
    """Puts a predictor's cells in words, beside what is usual in the training rows."""

    training: TrainingSet
    index: int
    names_weekday: bool

    def sentence(self, column: Column, row: int) -> str:
        """`column` is this predictor in the scored table, and `row` is a row of that table."""
        name = column.name
        value = float(column.values(np.array([row]))[0])
        text = words.shorten(column.cells.at([row])[0])
        if not text:
            return f"{name} is blank"
        if np.isnan(value):
            return f"{name} is {text}, read as blank"
        if not column.measured and value not in self._categories:
            return f"{name} is {text}, not seen in training"
        if self.names_weekday:
            return f"{name} is {text}, a {_weekday(value)}"
        if column.kind != "number":
            return f"{name} is {text}"
        if 2 * len(self._filled) < len(self.training.typical_rows):
            return f"{name} is {text}, usually blank"
        low, high, median = self._middle
        if low <= value <= high:
            return f"{name} is {text}"
        return f"{name} is {text}, usually {median}"

    @cached_property
    def _filled(self) -> Floats:
        values = self.training.typical_rows.values(self.index)
        return values[~np.isnan(values)]

    @cached_property
    def _categories(self) -> set[float]:
        return set(np.unique(self.training.rows.values(self.index)).tolist())

    @cached_property
    def _middle(self) -> tuple[float, float, str]:
        """The ends of the usual range, and the median as the training file writes it."""
        low, median, high = np.quantile(self._filled, _MIDDLE_QUANTILES, method="lower").tolist()
        return low, high, self.training.rows.columns[self.index].label(median)


@dataclass(frozen=True, eq=False)
class Explanation:
    rows: Rows
    descriptions: Sequence[ColumnDescription]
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
        return self.descriptions[column].sentence(self.rows.columns[column], int(self.rows.real[row]))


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
    background = Background.fit(model, training, progress)
    pushes = np.zeros((len(rows), len(rows.columns)))
    for pipeline in dict.fromkeys(pipelines):
        scored = np.flatnonzero([of_row is pipeline for of_row in pipelines])
        scorer = model if pipeline is None else replace(model, pipelines=[pipeline])
        pushes[scored] = shapley_values(scorer, values[:, scored], labels[scored], background, progress)
    weekday_columns = _weekday_columns(model)
    descriptions = [
        ColumnDescription(training, column, column in weekday_columns) for column in range(len(rows.columns))
    ]
    return Explanation(rows, descriptions, pushes.round(_DECIMALS))


def _reason_columns(pushes: Floats) -> list[int]:
    least = max(_LEAST_PUSH, _LEAST_SHARE * pushes.max(initial=0))
    strongest = np.argsort(-pushes, kind="stable")[:MOST_REASONS]
    return strongest[pushes[strongest] >= least].tolist()


def _weekday_columns(model: FittedModel) -> set[int]:
    """The dates whose day of the week the model uses, which a reader cannot tell from the date."""
    return {
        feature.column
        for pipeline in model.pipelines
        for feature in pipeline.encoder.features
        if isinstance(feature, DatePart) and feature.part == "weekday"
    }


def _weekday(days: float) -> str:
    return _WEEKDAYS[int(calendar.weekday(np.array(days)))]
