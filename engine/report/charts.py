"""What each chart shows. `gui.plotting` draws them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from .. import words
from ..arrays import Floats, Ints, Numbers, safe_divide
from ..evaluation.search import Leaderboard
from ..models.catalogue import MODELS
from ..models.threshold import Curve
from ..recipe import ratio_text
from ..sampling.registry import STRATEGIES
from ..synthesis.quality import Quality
from ..table.classes import Classes
from ..table.column import Column
from .blocks import Bars, BarSeries, Chart, Ink, Line, Plot

_POINTS_A_LINE = 300
_CATEGORIES_SHOWN = 6
_BANDS = 16


def _counted(name: str, counts: Numbers, ink: Ink) -> BarSeries:
    labels = [f"{count:,.0f} ({words.percent(count / counts.sum())})" for count in counts]
    return BarSeries(name, counts.tolist(), labels, ink)


def class_balance(classes: Classes) -> Bars:
    return Bars(
        "Rows in each class", classes.labels, [_counted("Rows", classes.counts, "common")], classes.positive
    )


def before_and_after(classes: Classes, before: Ints, after: Numbers, weighted: bool = False) -> Bars:
    series = [
        _counted("Before", before, "before"),
        _counted("Weighted" if weighted else "After", after, "after"),
    ]
    return Bars("Training rows, before and after", classes.labels, series)


def _thinned(name: str, x: Floats, y: Floats, ink: Ink) -> Line:
    travelled = np.r_[0, np.cumsum(np.abs(np.diff(x)) + np.abs(np.diff(y)))]
    shown = np.unique(
        np.searchsorted(travelled, np.linspace(0, travelled[-1], _POINTS_A_LINE)).clip(0, len(x) - 1)
    )
    return Line(name, x[shown].tolist(), y[shown].tolist(), ink)


def curve_charts(curves: Mapping[str, tuple[Curve, Ink]], place: int | None = None) -> list[Plot]:
    """Precision and recall, ROC and gains. `place` marks one threshold on the last curve."""
    drawn: list[list[Line]] = [[], [], []]
    marks, base_rate = [], 0.0
    for name, (curve, ink) in curves.items():
        flagged, recall = curve.caught + curve.alarms, safe_divide(curve.caught, curve.caught[-1])
        precision = safe_divide(curve.caught, flagged)
        precision[0], base_rate = precision[1], precision[-1]
        axes = [
            (recall, precision),
            (safe_divide(curve.alarms, curve.alarms[-1]), recall),
            (flagged / flagged[-1], recall),
        ]
        for lines, (x, y) in zip(drawn, axes, strict=True):
            lines.append(_thinned(name, x, y, ink))
        marks = [
            [] if place is None else [Line("Threshold", [x[place]], [y[place]], "rare", "marked")]
            for x, y in axes
        ]
    level, diagonal = (
        Line("Guessing", [0, 1], ends, "guide", "dashed") for ends in ([base_rate] * 2, [0, 1])
    )
    return [
        Plot(
            "Precision and recall",
            "Share of cases caught",
            "Share of flags that are right",
            [*drawn[0], level, *marks[0]],
        ),
        Plot(
            "ROC curve",
            "Share of other rows flagged",
            "Share of cases caught",
            [*drawn[1], diagonal, *marks[1]],
        ),
        Plot("Gains", "Share of all rows checked", "Share of cases caught", [*drawn[2], diagonal, *marks[2]]),
    ]


def calibration(raw: Floats, corrected: Floats, is_case: Floats) -> Plot:
    lines, top = [], 0.0
    inks: list[tuple[str, Floats, Ink]] = [("As trained", raw, "rare"), ("Corrected", corrected, "after")]
    for name, shares, ink in inks:
        # Bands narrow towards the top, where the cases are.
        order = np.argsort(shares, kind="stable")
        bands = [
            rows
            for rows in np.split(
                order, (len(order) * np.array([0.3, 0.55, 0.72, 0.84, 0.92, 0.97])).astype(int)
            )
            if len(rows)
        ]
        said, happened = (
            [float(shares[rows].mean()) for rows in bands],
            [float(is_case[rows].mean()) for rows in bands],
        )
        lines.append(Line(name, said, happened, ink, "marked"))
        top = max(top, *said, *happened)
    perfect = Line("Perfect", [0, top], [0, top], "guide", "dashed")
    return Plot(
        "Do the probabilities come true?", "Probability given", "Share that were cases", [*lines, perfect]
    )


def importance(losses: Mapping[str, float]) -> Bars:
    top = {name: loss for name, loss in list(losses.items())[:10] if loss >= 0.0005}
    series = BarSeries("ROC AUC lost", list(top.values()), [f"{loss:.3f}" for loss in top.values()], "after")
    return Bars("ROC AUC lost when a column is shuffled", list(top), [series])


def row_map(quality: Quality, classes: Classes) -> Plot:
    rest = classes.labels[1] if len(classes.labels) == 2 else "other classes"
    clouds: list[tuple[str, Floats, Ink]] = [
        ("Removed", quality.removed_points, "removed"),
        (
            f"Real: {words.shorten(classes.labels[0], 18)}",
            quality.real_points[quality.real_labels == 0],
            "common",
        ),
        ("New", quality.made_points, "made"),
        (f"Real: {words.shorten(rest, 18)}", quality.real_points[quality.real_labels > 0], "rare"),
    ]
    lines = [
        Line(name, points[:, 0].tolist(), points[:, 1].tolist(), ink, "dots")
        for name, points, ink in clouds
        if len(points)
    ]
    return Plot("Map of a sample of rows: similar rows lie close", "", "", lines, bare=True)


def distribution(column: Column, samples: Sequence[tuple[str, Floats, Ink]]) -> Chart:
    """The column's values in each sample, as shares, so that samples of any size compare."""
    title = words.shorten(column.name, 40)
    samples = [sample for sample in samples if len(sample[1])]
    pooled = np.concatenate([values for _, values, _ in samples])
    filled = pooled[~np.isnan(pooled)]
    if not column.measured or len(np.unique(filled)) <= _CATEGORIES_SHOWN:
        found, counts = np.unique(pooled, return_counts=True)
        shown = found[np.sort(np.argsort(-counts, kind="stable")[:_CATEGORIES_SHOWN])]
        series = []
        for name, values, ink in samples:
            shares = [
                float(np.mean(np.isnan(values) if np.isnan(value) else values == value)) for value in shown
            ]
            series.append(BarSeries(name, shares, [words.percent(share) for share in shares], ink))
        return Bars(title, [_spelled(column, value) for value in shown], series)
    low, high = np.quantile(filled, [0.005, 0.995])
    low, high = (low, high) if low < high else (filled.min(), filled.max())
    # Bands that each hold the same number of possible values, or whole numbers would make a saw edge.
    step = max(np.median(np.diff(np.unique(filled))), (high - low) / 1e6)
    width = step * np.ceil((high - low + step) / _BANDS / step)
    edges = low - step / 2 + width * np.arange(np.ceil((high - low + step) / width) + 1)
    middles = ((edges[:-1] + edges[1:]) / 2).tolist()
    lines = [
        Line(name, middles, (np.histogram(values.clip(low, high), edges)[0] / len(values)).tolist(), ink)
        for name, values, ink in samples
    ]
    plot = Plot(title, "", "Share of rows", lines)
    if column.kind == "date":
        days = (
            np.linspace(low, high, 5)[1::2] if high - low < 4 else np.round(np.linspace(low, high, 7)[1::2])
        )
        plot = replace(plot, x_ticks=[(float(day), _spelled(column, day)) for day in days])
    return plot


def _spelled(column: Column, value: float) -> str:
    return "(blank)" if np.isnan(value) else column.write(np.array([value])).at([0])[0].strip()


def column_by_class(column: Column, classes: Classes, rows: Ints) -> Chart:
    values, labels = column.values(rows), classes.of_row[rows]
    name, averaging = words.shorten(classes.labels[classes.positive], 18), labels == classes.positive
    rest = (
        words.shorten(classes.labels[1 - classes.positive], 18)
        if len(classes.labels) == 2
        else "Other classes"
    )
    return distribution(column, [(rest, values[~averaging], "common"), (name, values[averaging], "rare")])


def real_against_new(quality: Quality, place: int) -> Chart:
    real = quality.real_sample
    return distribution(
        real.columns[place],
        [("Real", real.values(place), "rare"), ("New", quality.made_sample[place], "made")],
    )


def comparison_charts(board: Leaderboard, present_ratio: float, measure: str, sign: int) -> list[Plot]:
    charts = []
    if leader := board.best_rebalancing:
        strategy, model = leader.candidate.strategy, leader.candidate.model
        points = sorted(
            (entry.candidate.ratio or present_ratio, sign * entry.score.value)
            for entry in board.entries
            if entry.score and entry.folds == leader.folds and entry.candidate.model == model
            and entry.candidate.strategy in ("none", strategy) and entry.candidate.tuned == board.movable
        )  # fmt: skip
        shares = [ratio / (1 + ratio) for ratio, _ in points]
        ticks = [
            (share, "as is" if ratio == present_ratio else ratio_text(ratio))
            for share, (ratio, _) in zip(shares, points, strict=True)
        ]
        line = Line(
            f"{STRATEGIES[strategy].title}, {MODELS[model].lower()}",
            shares,
            [score for _, score in points],
            "after",
            "marked",
        )
        charts.append(Plot("Score against ratio", "Common to rare", measure, [line], ticks))
    if board.by_rows_kept:
        sizes, scores = zip(*board.by_rows_kept, strict=True)
        line = Line("Random undersampling", np.log10(sizes).tolist(), scores, "after", "marked")
        ticks = [(place, f"{size:,}") for place, size in zip(line.x, sizes, strict=True)]
        charts.append(Plot("Score against rows kept", "Common rows kept", "PR AUC", [line], ticks))
    return charts
