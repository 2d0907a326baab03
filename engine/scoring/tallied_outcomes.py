"""How the model did on a large file, without keeping every row's probabilities."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from ..arrays import Floats, Ints, rows_by_class
from ..drift.outcomes import Outcomes, score_outcomes
from ..evaluation.intervals import RESAMPLES, Estimate
from ..evaluation.scorer import Scores
from ..models import metrics
from ..models.metrics import Averaging
from .keeping import Highest

_PROBABILITIES_KEPT = 4_000_000
"""Over all classes. With two, that is a million rows of each."""
_FEWEST_ROWS_A_CLASS = 5_000


class OutcomeTally:
    """Counts every prediction, and keeps a fair sample of each class for the scores that need probabilities."""

    def __init__(self, averaging: Averaging) -> None:
        n_classes = averaging.n_classes
        self._averaging = averaging
        self._confusion = np.zeros((n_classes, n_classes), dtype=np.int64)
        rows_a_class = max(_FEWEST_ROWS_A_CLASS, _PROBABILITIES_KEPT // n_classes**2)
        self._samples = [Highest(rows_a_class) for _ in range(n_classes)]
        self._random = np.random.default_rng(0)
        self._rows_seen = 0

    def add(self, outcomes: Ints, probabilities: Floats, predicted: Ints) -> None:
        n_classes = self._averaging.n_classes
        is_known = outcomes >= 0
        self._confusion += metrics.confusion(outcomes[is_known], predicted[is_known], n_classes)
        positions = self._rows_seen + np.arange(len(outcomes))
        self._rows_seen += len(outcomes)
        columns = [positions, outcomes.astype(np.int8), predicted.astype(np.int8), *probabilities.T]
        block = pa.table({str(index): column for index, column in enumerate(columns)})
        for sample, rows in zip(self._samples, rows_by_class(outcomes, n_classes), strict=True):
            sample.offer(self._random.random(len(rows)), block.take, rows)

    def outcomes(self) -> Outcomes | None:
        counts = self._confusion.sum(axis=1)
        if not counts.any():
            return None
        kept = pa.concat_tables([self._samples[label].rows() for label in np.flatnonzero(counts)])
        _, labels, predicted, *by_class = (column.to_numpy() for column in kept.sort_by("0").columns)
        probabilities = np.column_stack(by_class)
        if len(labels) == counts.sum():
            return score_outcomes(labels, probabilities, predicted, self._averaging)

        stands_for = np.maximum(counts, 1) / np.maximum(np.bincount(labels, minlength=len(counts)), 1)
        of_sample = score_outcomes(labels, probabilities, predicted, self._averaging, stands_for)
        assert of_sample
        scores = _with_exact_counts(of_sample.scores, self._confusion, self._averaging)
        return replace(of_sample, scores=scores, rows=int(counts.sum()), ranked_rows=len(labels))


def _with_exact_counts(scores: Scores, confusion: Ints, averaging: Averaging) -> Scores:
    """A sample of the common class holds few of its false alarms, so whatever can be counted is."""
    random = np.random.default_rng(0)
    # The Bayesian bootstrap. As in `Scorer`, each class gains about one row, for errors that happen not to occur.
    is_present = confusion.any(axis=1)
    padding = np.outer(is_present, is_present) / averaging.n_classes
    resampled = random.gamma(confusion + padding, size=(RESAMPLES, *confusion.shape))

    values, draws = (metrics.count_metrics(counts, averaging) for counts in (confusion, resampled))
    overall = scores.overall | {name: Estimate.of(values[name], draws[name]) for name in values}
    values, draws = (metrics.class_metrics(counts) for counts in (confusion, resampled))
    by_class = {
        label: estimates | {name: Estimate.of(values[name][label], draws[name][:, label]) for name in values}
        for label, estimates in scores.by_class.items()
    }
    return Scores(overall, by_class, confusion.astype(float))
