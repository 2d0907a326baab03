"""What each chart shows. `gui.plotting` draws them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from .. import words
from ..arrays import Floats, Ints, Numbers, equal_nan, safe_divide
from ..evaluation.leaderboard import Entry, Leaderboard
from ..models.metrics import rank_metrics
from ..models.threshold import Curve
from ..recipe import ratio_label
from ..sampling.registry import STRATEGIES
from ..synthesis.quality import Quality
from ..table.classes import Classes
from ..table.column import Column
from . import figures
from .blocks import Bars, BarSeries, Chart, ColourRole, Line, Plot
from .figures import figure

# A curve has a point for every threshold, far more than a chart can show.
_MAX_CURVE_POINTS = 300
# The bins narrow towards the highest probabilities, where the cases are.
_CALIBRATION_QUANTILES = np.array([0.3, 0.55, 0.72, 0.84, 0.92, 0.97])
_MAX_IMPORTANCE_BARS = 10
_MIN_IMPORTANCE = 0.0005  # Anything less would be labelled 0.000.
_MAX_CATEGORY_BARS = 6
_CLASSES_AT_EACH_END = 6  # With more pairs of bars, a chart must shrink to fit a page.
_HISTOGRAM_BINS = 16
# Values beyond these join the outer bins, so that a few outliers do not squeeze the rest.
_HISTOGRAM_QUANTILES = (0.005, 0.995)
_MAX_STEPS_IN_RANGE = 1e6  # Values closer than this part of the range count as continuous.
_MIN_DAYS_FOR_THREE_TICKS = 4  # Over fewer, ticks on whole days could coincide.
# Longer names are shortened to this many characters.
_LEGEND_NAME_LENGTH = 18
_TITLE_LENGTH = 40


class _Group(NamedTuple):
    """The values of some rows, with their name and colour in the legend."""

    name: str
    values: Floats
    colour_role: ColourRole


def _count_bars(name: str, counts: Numbers, colour_role: ColourRole, shown: Ints | None = None) -> BarSeries:
    total = counts.sum()
    counts = counts if shown is None else counts[shown]
    labels = [f"{count:,.0f} ({words.percent(count / total)})" for count in counts]
    return BarSeries(name, counts.tolist(), labels, colour_role)


def class_balance(classes: Classes) -> Bars:
    series = _count_bars("Rows", classes.whole_counts, "common")
    return Bars("Rows in each class", classes.names, [series], highlight=classes.positive)


def before_and_after(classes: Classes, before: Ints, after: Numbers, weighted: bool = False) -> Bars:
    title, shown = "Training rows, before and after", np.arange(len(before))
    if len(before) > 2 * _CLASSES_AT_EACH_END:
        title = (
            f"Training rows of the {_CLASSES_AT_EACH_END} largest and {_CLASSES_AT_EACH_END} smallest classes"
        )
        largest_first = np.argsort(-before, kind="stable")
        shown = np.r_[largest_first[:_CLASSES_AT_EACH_END], largest_first[-_CLASSES_AT_EACH_END:]]
    series = [
        _count_bars("Before", before, "before", shown),
        _count_bars("Weighted" if weighted else "After", after, "after", shown),
    ]
    return Bars(title, [classes.names[label] for label in shown], series)


def _thinned_line(name: str, x: Floats, y: Floats, colour_role: ColourRole) -> Line:
    """Keeps points that are evenly spaced along the curve, so that its steep parts keep their shape."""
    path_length = np.r_[0, np.cumsum(np.abs(np.diff(x)) + np.abs(np.diff(y)))]
    stops = np.linspace(0, path_length[-1], _MAX_CURVE_POINTS)
    kept = np.unique(np.searchsorted(path_length, stops).clip(0, len(x) - 1))
    return Line(name, x[kept].tolist(), y[kept].tolist(), colour_role)


def _rates(curve: Curve) -> dict[str, Floats]:
    """What the axes of the curve charts can show, at each threshold."""
    flagged = curve.caught + curve.alarms
    precision = safe_divide(curve.caught, flagged)
    precision[0] = precision[1]  # The highest threshold flags nothing, so it has no precision of its own.
    return {
        "precision": precision,
        "recall": safe_divide(curve.caught, curve.caught[-1]),
        "false_positive_rate": safe_divide(curve.alarms, curve.alarms[-1]),
        "flagged_share": flagged / flagged[-1],
    }


_AXIS_TITLES = {
    "precision": "Share of flags that are right",
    "recall": "Share of cases caught",
    "false_positive_rate": "Share of other rows flagged",
    "flagged_share": "Share of all rows checked",
}


def curve_charts(
    curves: Mapping[str, tuple[Curve, ColourRole]], threshold_index: int | None = None
) -> list[Plot]:
    """Precision and recall, ROC and gains. `threshold_index` marks one threshold on the last curve."""
    rates = {name: _rates(curve) for name, (curve, _) in curves.items()}
    last = list(rates.values())[-1]
    base_rate = last["precision"][-1]

    def legend_name(name: str, metric: str) -> str:
        if not metric:
            return name
        curve, _ = curves[name]
        area = rank_metrics(np.diff(curve.caught), np.diff(curve.alarms))[metric]
        return f"{name}, area {figure(float(area))}"

    def plot(title: str, x: str, y: str, guessing: list[float], metric: str = "") -> Plot:
        lines = [
            _thinned_line(legend_name(name, metric), rates[name][x], rates[name][y], colour_role)
            for name, (_, colour_role) in curves.items()
        ]
        lines.append(Line("Guessing", [0, 1], guessing, "guide", "dashed"))
        if threshold_index is not None:
            mark_x, mark_y = last[x][threshold_index], last[y][threshold_index]
            lines.append(Line("Threshold", [mark_x], [mark_y], "rare", "marked"))
        return Plot(title, _AXIS_TITLES[x], _AXIS_TITLES[y], lines)

    return [
        plot("Precision and recall", "recall", "precision", guessing=[base_rate, base_rate], metric="pr_auc"),
        plot("ROC curve", "false_positive_rate", "recall", guessing=[0, 1], metric="roc_auc"),
        plot("Gains", "flagged_share", "recall", guessing=[0, 1]),
    ]


def _calibration_curve(
    name: str, probabilities: Floats, is_case: Floats, weights: Floats, colour_role: ColourRole
) -> Line:
    order = np.argsort(probabilities, kind="stable")
    bin_ends = (len(order) * _CALIBRATION_QUANTILES).astype(int)
    bins = [rows for rows in np.split(order, bin_ends) if len(rows)]
    predicted = [float(np.average(probabilities[rows], weights=weights[rows])) for rows in bins]
    observed = [float(np.average(is_case[rows], weights=weights[rows])) for rows in bins]
    return Line(name, predicted, observed, colour_role, "marked")


def calibration(raw: Floats, corrected: Floats, is_case: Floats, weights: Floats) -> Plot:
    lines = [
        _calibration_curve("As trained", raw, is_case, weights, "rare"),
        _calibration_curve("Corrected", corrected, is_case, weights, "after"),
    ]
    highest = max((share for line in lines for share in (*line.x, *line.y)), default=0.0)
    lines.append(Line("Perfect", [0, highest], [0, highest], "guide", "dashed"))
    return Plot("Do the probabilities come true?", "Probability given", "Share that were cases", lines)


def importance(losses: Mapping[str, float]) -> Bars:
    """`losses` has the most important column first."""
    leading = list(losses.items())[:_MAX_IMPORTANCE_BARS]
    shown = {name: loss for name, loss in leading if loss >= _MIN_IMPORTANCE}
    labels = [figures.score(loss) for loss in shown.values()]
    series = BarSeries("ROC AUC lost", list(shown.values()), labels, "after")
    return Bars("ROC AUC lost when a column is shuffled", list(shown), [series])


def _legend_name(name: str) -> str:
    return words.shorten(name, _LEGEND_NAME_LENGTH)


def row_map(quality: Quality, classes: Classes) -> Plot:
    common_name = _legend_name(classes.names[0])
    rare_name = _legend_name(classes.names[1]) if len(classes.labels) == 2 else "other classes"
    groups = [
        _Group("Removed", quality.removed_points, "removed"),
        _Group(f"Real: {common_name}", quality.real_points[quality.real_labels == 0], "common"),
        _Group("New", quality.made_points, "made"),
        _Group(f"Real: {rare_name}", quality.real_points[quality.real_labels > 0], "rare"),
    ]
    lines = [
        Line(name, points[:, 0].tolist(), points[:, 1].tolist(), colour_role, "dots")
        for name, points, colour_role in groups
        if len(points)
    ]
    return Plot("Map of a sample of rows: similar rows lie close", "", "", lines, bare=True)


def _distribution(column: Column, groups: Sequence[_Group]) -> Chart:
    """The column's values in each group, as shares, so that groups of any size compare."""
    title = words.shorten(column.name, _TITLE_LENGTH)
    groups = [group for group in groups if len(group.values)]
    all_values = np.concatenate([group.values for group in groups])
    filled = all_values[~np.isnan(all_values)]
    if column.measured and len(np.unique(filled)) > _MAX_CATEGORY_BARS:
        return _histogram(title, column, groups, filled)
    return _category_bars(title, column, groups, all_values)


def _category_bars(title: str, column: Column, groups: Sequence[_Group], all_values: Floats) -> Bars:
    categories, counts = np.unique(all_values, return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[:_MAX_CATEGORY_BARS]
    shown = categories[np.sort(commonest)]
    series = []
    for name, values, colour_role in groups:
        shares = [float(equal_nan(values, category).mean()) for category in shown]
        series.append(BarSeries(name, shares, [figures.share(share) for share in shares], colour_role))
    return Bars(title, [_cell_text(column, category) for category in shown], series)


def _histogram(title: str, column: Column, groups: Sequence[_Group], filled: Floats) -> Plot:
    low, high = np.quantile(filled, _HISTOGRAM_QUANTILES)
    if not low < high:
        low, high = filled.min(), filled.max()
    edges = _bin_edges(filled, low, high)
    centres = ((edges[:-1] + edges[1:]) / 2).tolist()
    lines = []
    for name, values, colour_role in groups:
        counts, _ = np.histogram(values.clip(low, high), edges)
        lines.append(Line(name, centres, (counts / len(values)).tolist(), colour_role))
    ticks = _date_ticks(column, low, high) if column.kind == "date" else ()
    return Plot(title, "", "Share of rows", lines, ticks)


def _bin_edges(values: Floats, low: float, high: float) -> Floats:
    """Each bin holds the same number of possible values, or whole numbers would make a saw edge."""
    usual_gap = float(np.median(np.diff(np.unique(values))))
    step = max(usual_gap, (high - low) / _MAX_STEPS_IN_RANGE)
    span = high - low + step
    bin_width = step * np.ceil(span / _HISTOGRAM_BINS / step)
    bin_count = np.ceil(span / bin_width)
    return low - step / 2 + bin_width * np.arange(bin_count + 1)


def _date_ticks(column: Column, low: float, high: float) -> list[tuple[float, str]]:
    """A tick in the middle of each half of a short range, or of each third of a longer one."""
    if high - low < _MIN_DAYS_FOR_THREE_TICKS:
        days = _centres_of_parts(low, high, 2)
    else:
        days = np.round(_centres_of_parts(low, high, 3))
    return [(float(day), _cell_text(column, day)) for day in days]


def _centres_of_parts(low: float, high: float, parts: int) -> Floats:
    return np.linspace(low, high, 2 * parts + 1)[1::2]


def _cell_text(column: Column, value: float) -> str:
    if np.isnan(value):
        return "(blank)"
    return column.spell(value)


def column_by_class(column: Column, classes: Classes, rows: Ints) -> Chart:
    values = column.values(rows)
    is_positive = classes.of_row[rows] == classes.positive
    positive_name = _legend_name(classes.names[classes.positive])
    binary = len(classes.labels) == 2
    negative_name = _legend_name(classes.names[1 - classes.positive]) if binary else "Other classes"
    groups = [
        _Group(negative_name, values[~is_positive], "common"),
        _Group(positive_name, values[is_positive], "rare"),
    ]
    return _distribution(column, groups)


def real_against_new(quality: Quality, column_index: int) -> Chart:
    real = quality.real_sample
    groups = [
        _Group("Real", real.values(column_index), "rare"),
        _Group("New", quality.made_sample[column_index], "made"),
    ]
    return _distribution(real.columns[column_index], groups)


def comparison_charts(board: Leaderboard, present_ratio: float, measure: str, sign: int) -> list[Plot]:
    charts = []
    if leader := board.best_rebalancing:
        charts.append(_score_against_ratio(board, leader, present_ratio, measure, sign))
    if board.by_rows_kept:
        charts.append(_score_against_rows_kept(board))
    return charts


def _score_against_ratio(
    board: Leaderboard, leader: Entry, present_ratio: float, measure: str, sign: int
) -> Plot:
    """The leader's strategy and model at each ratio, starting from the rows as they are."""
    strategy, model = leader.candidate.strategy, leader.candidate.model

    def comparable(entry: Entry) -> bool:
        return (
            entry.folds == leader.folds
            and entry.candidate.model == model
            and entry.candidate.strategy in ("none", strategy)
            and entry.candidate.tuned == board.threshold_movable
        )

    points = sorted(
        (entry.candidate.ratio or present_ratio, sign * entry.score.value)
        for entry in board.entries
        if entry.score and comparable(entry)
    )
    rare_shares = [ratio / (1 + ratio) for ratio, _ in points]
    scores = [score for _, score in points]
    tick_labels = [
        "as is" if ratio == present_ratio else ratio_label(ratio, board.n_classes) for ratio, _ in points
    ]
    ticks = list(zip(rare_shares, tick_labels, strict=True))
    name = f"{STRATEGIES[strategy].title}, {leader.candidate.model_details.in_sentence}"
    line = Line(name, rare_shares, scores, "after", "marked")
    axis = "Common to rare" if board.n_classes == 2 else "Smallest class, beside the largest"
    return Plot("Score against ratio", axis, measure, [line], ticks)


def _score_against_rows_kept(board: Leaderboard) -> Plot:
    sizes, scores = zip(*board.by_rows_kept, strict=True)
    log_sizes = np.log10(sizes).tolist()
    ticks = [(log_size, f"{size:,}") for log_size, size in zip(log_sizes, sizes, strict=True)]
    line = Line("Random undersampling", log_sizes, scores, "after", "marked")
    return Plot("Score against rows kept", "Common rows kept", "PR AUC", [line], ticks)
