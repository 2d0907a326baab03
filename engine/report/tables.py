"""Tables that the report and the window's own pages share."""

from collections.abc import Sequence

import numpy as np

from .. import words
from ..arrays import Numbers
from ..evaluation.intervals import Estimate
from ..evaluation.leaderboard import Leaderboard
from ..models import metrics
from ..models.catalogue import MODELS
from ..models.metrics import Averaging
from ..models.threshold import Curve
from ..recipe import Goal
from ..runs import Run
from .blocks import TextTable
from .verdict import as_shown, describe, figure, run_title, standing

_WIDEST_MATRIX = 8
_THRESHOLDS = (
    0.001,
    0.002,
    0.005,
    0.01,
    0.02,
    0.03,
    0.05,
    0.075,
    0.1,
    0.15,
    0.2,
    0.25,
    0.3,
    0.4,
    0.5,
    0.6,
    0.7,
    0.8,
    0.9,
)
OUTCOME_HEADER = ("Caught", "Missed", "False alarms", "Recall", "Precision", "Accuracy", "F1")


def _range(estimate: Estimate) -> str:
    return f"{figure(estimate.low)} to {figure(estimate.high)}"


def with_interval(estimate: Estimate) -> str:
    return f"{figure(estimate.value)}\n{estimate.low:.2f} to {estimate.high:.2f}"


def leaderboard(board: Leaderboard, goal: Goal) -> TextTable:
    rows = []
    for entry in board.entries:
        shown = as_shown(entry.score, goal) if entry.score else None
        figures = [figure(shown.value), _range(shown)] if shown else ["", ""]
        rows.append(
            [
                describe(entry.candidate),
                "Tuned" if entry.candidate.tuned else "0.5",
                standing(entry, board),
                *figures,
            ]
        )
    return TextTable(
        ["Candidate", "Threshold", "Standing", words.capital(metrics.goal_title(goal)), "95% interval"],
        rows,
        text_columns=3,
    )


def confusion_grid(counts: Numbers, labels: tuple[str, ...], title: str = "") -> TextTable:
    if len(labels) <= _WIDEST_MATRIX:
        rows = [
            [f"Really {label}", *(f"{count:,.0f}" for count in line)]
            for label, line in zip(labels, counts, strict=True)
        ]
        return TextTable(["", *(f"Said {words.shorten(label, 24)}" for label in labels)], rows, title)
    wrong = counts - np.diag(np.diag(counts))
    rows = [
        [label, labels[line.argmax()] if line.any() else "", f"{right:,.0f}", f"{line.sum():,.0f}"]
        for label, line, right in zip(labels, wrong, np.diag(counts), strict=True)
    ]
    return TextTable(["Really", "Most often mistaken for", "Right", "Wrong"], rows, title, text_columns=2)


def outcome_cells(counts: Numbers, averaging: Averaging) -> list[str]:
    """The figures under OUTCOME_HEADER."""
    found = metrics.count_metrics(counts, averaging)
    shares = (words.percent(float(found[metric])) for metric in ("recall", "precision", "accuracy"))
    return [
        *(f"{tally:,.0f}" for tally in metrics.tallies(counts, averaging)),
        *shares,
        figure(float(found["f1"])),
    ]


def figures_grid(counts: Numbers, averaging: Averaging, goal: Goal) -> TextTable:
    found = metrics.count_metrics(counts, averaging)
    rows = [
        ["Cases caught (recall)", words.percent(float(found["recall"]))],
        ["Flags that are right (precision)", words.percent(float(found["precision"]))],
        *(
            [metrics.METRICS[metric][0], figure(float(found[metric]))]
            for metric in ("f1", "balanced_accuracy", "kappa")
        ),
    ]
    if goal.metric == "cost":
        rows.append(["Total cost", f"{-metrics.goal_score(counts, goal, averaging) * counts.sum():,.0f}"])
    return TextTable(["At this setting", ""], rows)


def thresholds_grid(curve: Curve) -> TextTable:
    rows = [
        [f"{threshold:g}", *outcome_cells(curve.confusions(curve.index_of(threshold)), Curve.AVERAGING)]
        for threshold in _THRESHOLDS
    ]
    return TextTable(["Threshold", *OUTCOME_HEADER], rows)


def runs_side_by_side(runs: Sequence[Run]) -> TextTable:
    rows = []
    for number, run in enumerate(runs, 1):
        about, figures = ["", "not scored"], [""] * len(OUTCOME_HEADER)
        if found := run.scored:
            about = [MODELS[found.original.model.name].title, found.tuned.effect]
            figures = outcome_cells(found.scores["balanced_tuned"].confusion, found.rule.averaging)
        rows.append(
            [
                f"{number}: {run_title(run)}",
                run.dataset.target.name,
                *about,
                f"{run.after.sum():,}",
                *figures,
            ]
        )
    return TextTable(["Run", "Target", "Model", "Effect", "Rows", *OUTCOME_HEADER], rows, text_columns=4)
