"""Shares a row's score out among its columns: Shapley values, by sampling orders of the columns.

A path starts at a reference row and takes on the explained row's values, one column at a time. Each column is
credited with the change in log-odds at its step. Every order is also walked backwards, which is exact for
effects of one column or two. So two causes that are each enough share the credit, where leaving out one column
at a time would credit neither.

Only predictions are used, so this holds for any classifier, and for features derived from the columns.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints, batches, equal_nan, subsample, subsample_by_class
from ..progress import Progress, in_parallel
from ..table.rows import Rows
from .calibration import pool
from .features import Inputs, commonest_values
from .fitted import FittedModel, FittedPipeline
from .training_set import TrainingSet

_REFERENCE_ROWS = 15
"""Each costs two predictions for every column of every row. Three or five pipelines share them evenly."""
_CANDIDATE_ROWS = 2_000
_QUANTILES = np.linspace(0.1, 0.9, 9)
_COMMONEST_CATEGORIES = 10
"""Reference rows are chosen among the candidates to match these quantiles, and these categories' shares."""
_MOST_COLUMNS = 40
"""In a wider table only those that move scores most get credit, which bounds the length of a path."""
_ROWS_FOR_SCREENING = 200
_CELLS_A_BATCH = 1_000_000
"""Steps times features. Bounds the memory, and the time between checks for cancelling."""
_LEAST_PROBABILITY = 1e-300
"""Keeps the log-odds finite."""


@dataclass(frozen=True, eq=False)
class Paths:
    """Those that one pipeline walks."""

    pipeline: FittedPipeline
    starts: Floats
    """The reference rows, as (columns, paths)."""
    orders: Ints
    """The column that changes at each step, as (paths, steps)."""


@dataclass(frozen=True, eq=False)
class Background:
    """What rows are compared with. It comes from the training rows alone."""

    references: Floats
    """As (columns, rows)."""
    columns: Ints
    """Those that get credit. Any others keep the explained row's value all along a path."""

    @staticmethod
    def fit(model: FittedModel, training: TrainingSet, progress: Progress) -> "Background":
        n_columns = len(training.rows.columns)
        background = Background(_reference_rows(training.typical_rows), np.arange(n_columns))
        if n_columns <= _MOST_COLUMNS:
            return background
        # One pipeline and one reference row are enough to show which columns move scores at all.
        sample = training.rows.take(subsample_by_class(training.labels, _ROWS_FOR_SCREENING))
        pushes = shapley_values(
            replace(model, pipelines=model.pipelines[:1]),
            sample.matrix(),
            sample.labels,
            replace(background, references=background.references[:, :1]),
            progress.quiet(),
        )
        strongest = np.argsort(-pushes.std(axis=0), kind="stable")[:_MOST_COLUMNS]
        return replace(background, columns=strongest)


def shapley_values(
    model: FittedModel, values: Floats, labels: Ints, background: Background, progress: Progress
) -> Floats:
    """As (rows, columns), in log-odds of each row's class in `labels`. `values` is as (columns, rows)."""
    all_paths = _draw_paths(model.pipelines, background)
    n_paths = sum(len(paths.orders) for paths in all_paths)
    cells_a_row = max(paths.orders.size * len(paths.pipeline.encoder.features) for paths in all_paths)

    def of_batch(batch: slice) -> Floats:
        credits = np.zeros((len(labels[batch]), len(values)))
        for paths in all_paths:
            progress.check()
            credits += _walk(model, paths, values[:, batch], labels[batch])
        return credits / n_paths

    row_batches = batches(len(labels), _CELLS_A_BATCH // max(cells_a_row, 1))
    return np.vstack(list(in_parallel(of_batch, row_batches, progress)))


def _draw_paths(pipelines: Sequence[FittedPipeline], background: Background) -> list[Paths]:
    """The same for every row, so that none depends on the rows that are explained with it."""
    random = np.random.default_rng(0)
    all_paths = []
    for index, pipeline in enumerate(pipelines):
        starts = background.references[:, index :: len(pipelines)]
        columns = background.columns[np.isin(background.columns, pipeline.encoder.ranked_columns)]
        orders = random.permuted(np.tile(columns, (starts.shape[1], 1)), axis=1)
        all_paths.append(Paths(pipeline, np.hstack([starts, starts]), np.vstack([orders, orders[:, ::-1]])))
    return all_paths


def _walk(model: FittedModel, paths: Paths, values: Floats, labels: Ints) -> Floats:
    """Each column's credit, added up over the paths, as (rows, columns)."""
    n_paths, n_steps = paths.orders.shape
    credits = np.zeros((len(labels), len(values)))
    if not n_steps:
        return credits

    # A step to the value that the reference row has anyway changes nothing, and is not predicted.
    start_values = np.take_along_axis(paths.starts.T, paths.orders, axis=1)
    is_predicted = np.ones((len(labels), n_paths, 1 + n_steps), dtype=bool)
    is_predicted[:, :, 1:] = ~equal_nan(values.T[:, paths.orders], start_values)
    row, path, steps_taken = np.nonzero(is_predicted)

    mixed = {column: values[column, row] for column in paths.pipeline.encoder.ranked_columns}
    for column in paths.orders[0].tolist():
        step_in_path = np.argmax(paths.orders == column, axis=1)
        mixed[column] = np.where(step_in_path[path] < steps_taken, mixed[column], paths.starts[column, path])
    log_odds = _log_odds(model, paths.pipeline, Inputs(mixed, len(row)), labels[row])

    moved = np.flatnonzero(steps_taken)
    moved_columns = paths.orders[path[moved], steps_taken[moved] - 1]
    np.add.at(credits, (row[moved], moved_columns), log_odds[moved] - log_odds[moved - 1])
    return credits


def _log_odds(model: FittedModel, pipeline: FittedPipeline, inputs: Inputs, labels: Ints) -> Floats:
    """Of each row's class against all the others, corrected to the real class shares."""
    raw = pool(np.log(pipeline.member_probabilities(inputs)), model.member_weights)
    probabilities = np.maximum(model.calibration.apply(raw), _LEAST_PROBABILITY)
    is_label = labels[:, None] == np.arange(pipeline.n_classes)
    return np.log(probabilities[is_label]) - np.log(probabilities.sum(axis=1, where=~is_label))


def _reference_rows(training: Rows) -> Floats:
    """A few real rows that together are spread like all of them, as (columns, rows).

    Real rows keep the ties between columns, such as a start before its end. They are picked by herding: each is
    the one that brings the shares of those picked closest to the shares of all.
    """
    candidates = training.take(subsample(len(training), _CANDIDATE_ROWS)).matrix()
    marks = np.hstack(
        [_marks(values, column.measured) for column, values in zip(training.columns, candidates, strict=True)]
    )
    centred = marks - marks.mean(axis=0)
    squared_lengths = (centred**2).sum(axis=1)
    excess = np.zeros(centred.shape[1])
    picked = []
    for _ in range(_REFERENCE_ROWS):
        best = int(np.argmin(squared_lengths + 2 * centred @ excess))
        picked.append(best)
        excess += centred[best]
    return candidates[:, picked]


def _marks(values: Floats, measured: bool) -> Floats:
    """Whether each value is blank, and under each quantile or in each common category, as (rows, marks)."""
    is_blank = np.isnan(values)
    filled = values[~is_blank]
    if measured and len(filled):
        marks = values[:, None] <= np.unique(np.quantile(filled, _QUANTILES, method="lower"))
    else:
        marks = values[:, None] == commonest_values(filled, _COMMONEST_CATEGORIES)
    return np.c_[is_blank, marks].astype(float)
