"""What can be said before any work is done: how severe the imbalance is, what suits it, what to beware of."""

from dataclasses import dataclass

import numpy as np

from .. import words
from ..arrays import Ints
from ..progress import CORES
from ..table.dataset import Dataset
from ..table.distances import distance_width
from ..table.rows import is_wide
from .registry import STRATEGIES
from .strategy import Strategy

# Each word for an imbalance applies from this share of the smallest class beside the largest.
_EVEN_SHARE = 0.4
_MILD_SHARE = 0.2
_MODERATE_SHARE = 0.1
_STRONG_SHARE = 0.01
_DECIMAL_BELOW = 10
"""In "one for every 3.5", a smaller number than this has a decimal."""

_SMALL_TABLE_ROWS = 10_000
"""Up to here, shrinking would throw away too much."""
_LARGE_TABLE_ROWS = 100_000
_PLENTY_OF_RARE_ROWS = 1_000
"""Beyond both, shrinking loses little."""
_FEW_RARE_ROWS = 50
"""Below this, more real data would help more than any strategy."""
_MANY_PREDICTORS = 50
"""Beyond this, nearest neighbours are not really alike."""

_STRETCH_FACTOR = 10
"""Growing a class of few rows more than this many times earns a caution."""
_FEW_ROWS_LEFT = 500
_SHRINK_FACTOR = 5
"""So does shrinking a table to fewer rows than that, and more than this many times."""

_SLOW_SECONDS = 20
"""A strategy that would take longer says so beforehand."""
_SECONDS_PER_PAIR = 0.3e-9
_SECONDS_PER_PAIR_AND_AXIS = 0.02e-9
"""On one core, to compare two rows in a neighbour search."""
_SECONDS_FOR_A_REPORT = 6
_SECONDS_A_COLUMN = 0.002
_SECONDS_A_GUIDED_CELL = 0.5e-6
"""In a wide table, whose work is done column by column and gains little from more cores."""
_SEARCHES = {"repeated-enn": 8, "all-knn": 2}
"""The time of these strategies, in searches of the whole table."""
_EDITING_PAIRS_PER_RARE_ROW = 4
"""Editing costs about as much as comparing each row with this many times the rare rows."""
_PAIR_SHARE_FOR_EDITING = 0.5
_PAIR_SHARE_FOR_TOMEK = 0.1
"""After SMOTE, each cleaner costs about as much as this share of all pairs of rows."""


@dataclass(frozen=True)
class Advice:
    severity: str
    reasons: tuple[str, ...]
    strategies: tuple[str, ...]
    """The few that suit this table, best first. The wizard preselects the first."""

    @property
    def sentences(self) -> list[str]:
        return [self.severity, *self.reasons]


def advise(dataset: Dataset) -> Advice:
    counts = dataset.classes.whole_counts
    rare_count = int(counts[dataset.classes.rarest])
    predictor_count = len(dataset.predictors)
    # Six even classes are a sixth each, and none is rare. So compare with the largest.
    share = rare_count / (rare_count + counts[0])

    suited, size_reason = _suited_to_size(int(counts.sum()), rare_count)
    is_even = share >= _EVEN_SHARE
    suits_guided = not is_even and counts[1] >= _FEW_RARE_ROWS and predictor_count > 0
    reasons = ["If your tool lets you move its decision threshold, that often does as much as rebalancing."]
    if suits_guided:
        reasons.append(
            "For a tool that is left at its defaults, guided rows help most. They are new rows that a good "
            "model has labelled, and so pass on what it has learned."
        )
    if is_even or (share >= _MILD_SHARE and not suits_guided):
        reasons.append("Keeping the rows as they are is the safe choice here.")
    elif not suits_guided or suited[0] == "random-under":
        reasons.append(size_reason)
    if rare_count < _FEW_RARE_ROWS:
        rare_name = words.quoted(dataset.classes.names[dataset.classes.rarest])
        reasons.append(
            f"With only {words.count(rare_count)} of {rare_name}, more real data would help most. "
            "New rows add no new information."
        )
        can_add_noise = any(column.measured and column.distinct > 2 for column in dataset.predictors)
        suited = ["smote", "noisy-over" if can_add_noise else "random-under", "random-over", "class-weights"]
    if predictor_count > _MANY_PREDICTORS:
        reasons.append(
            f"With {predictor_count:,} predictors no rows are really alike, which weakens SMOTE. "
            "Weights or copies are safer than that."
        )
        suited.sort(key=lambda name: "smote" in name)
    reasons.append(
        "If you will use the probabilities themselves, prefer a threshold: rebalancing inflates them."
    )

    strategies = ("none", *suited) if share >= _MILD_SHARE else (*suited, "none")
    if suits_guided:
        strategies = ("guided", *strategies)
    return Advice(f"{_describe_imbalance(dataset)} {_judge_imbalance(share)}", tuple(reasons), strategies)


def _describe_imbalance(dataset: Dataset) -> str:
    counts, names = dataset.classes.whole_counts, dataset.classes.names
    rarest = dataset.classes.rarest
    rare_name, common_name = words.quoted(names[rarest]), words.quoted(names[0])
    percent = words.percent(counts[rarest] / counts.sum())
    ratio = counts[0] / counts[rarest]
    shown_ratio = f"{ratio:,.1f}" if ratio < _DECIMAL_BELOW else f"{ratio:,.0f}"
    return f"{rare_name} is {percent} of the rows: one for every {shown_ratio} of {common_name}."


def _judge_imbalance(share: float) -> str:
    if share >= _EVEN_SHARE:
        return "The classes are about even, and need no rebalancing."
    if share >= _MILD_SHARE:
        return "That is a mild imbalance, in which copying or dropping rows seldom helps."
    if share >= _MODERATE_SHARE:
        return "That is a moderate imbalance, which most models cope with."
    if share >= _STRONG_SHARE:
        return "That is a strong imbalance: under 10% is where trouble starts."
    return "That is a severe imbalance: under 1% is a likely case for rebalancing."


def _suited_to_size(row_count: int, rare_count: int) -> tuple[list[str], str]:
    """Strategies, best first, and the reason for them."""
    if row_count > _LARGE_TABLE_ROWS and rare_count >= _PLENTY_OF_RARE_ROWS:
        return (
            ["random-under", "class-weights", "smote-under", "smote"],
            "If you need a smaller file, a table this large can shrink to tens of thousands of rows.",
        )
    if row_count > _SMALL_TABLE_ROWS:
        return (
            ["smote", "smote-under", "class-weights", "random-under"],
            "At this size, growing the rare class and shrinking the common one both work, alone or together.",
        )
    return (
        ["smote", "random-over", "class-weights", "smote-under"],
        "With up to about 10,000 rows, grow the rare class: shrinking would throw away too much.",
    )


def cautions(dataset: Dataset, strategy: Strategy, counts: Ints, wanted: Ints) -> list[str]:
    """Warnings about going from `counts` rows of each class to `wanted`."""
    if strategy.aim == "weigh":
        return []
    warnings = []
    stretched = np.flatnonzero((counts < _FEW_RARE_ROWS) & (wanted > _STRETCH_FACTOR * counts))
    if len(stretched):
        worst = stretched[np.argmin(counts[stretched])]
        added = words.count(wanted[worst] - counts[worst])
        name = words.quoted(dataset.classes.names[worst])
        sentences = [
            f"{added} of {name} would come from only {counts[worst]:,}.",
            "They add no new information, and a model may learn those few by heart.",
        ]
        if len(stretched) > 1:
            others = words.count(len(stretched) - 1, "other class", "other classes")
            sentences.append(f"The same goes for {others}.")
        warnings.append(" ".join(sentences))
    if strategy.aim == "shrink" and wanted.sum() < min(_FEW_ROWS_LEFT, counts.sum() / _SHRINK_FACTOR):
        warnings.append(
            f"Only {wanted.sum():,} of {words.count(counts.sum())} would be left. "
            "Growing the rare class keeps them all."
        )
    return warnings


def slowness(dataset: Dataset, strategy: Strategy, counts: Ints, wanted: Ints) -> str:
    """A sentence on the time that the strategy needs, if it is long, with a faster choice."""
    seconds_per_pair = _SECONDS_PER_PAIR + _SECONDS_PER_PAIR_AND_AXIS * distance_width(dataset.predictors)
    seconds = _pairs_compared(strategy, counts, wanted) * seconds_per_pair / CORES
    if seconds < _SLOW_SECONDS:
        return _slowness_of_width(dataset, strategy, wanted)
    faster = STRATEGIES["noisy-over" if strategy.aim == "grow" else "random-under"]
    return (
        f"{strategy.title} may take about {words.duration(seconds)} on this table. "
        f"{faster.title} would take seconds."
    )


def _slowness_of_width(dataset: Dataset, strategy: Strategy, wanted: Ints) -> str:
    if not is_wide(dataset.predictors):
        return ""
    width = len(dataset.predictors)
    seconds = _SECONDS_FOR_A_REPORT + _SECONDS_A_COLUMN * width
    remedy = "Fewer columns would be quicker."
    if strategy.name == "guided":
        seconds += _SECONDS_A_GUIDED_CELL * width * wanted.sum()
        remedy = "Any other strategy would be quicker."
    if seconds < _SLOW_SECONDS:
        return ""
    time = words.duration(seconds)
    return f"With {width:,} predictors, the rows and their report may take about {time}. {remedy}"


def _pairs_compared(strategy: Strategy, counts: Ints, wanted: Ints) -> float:
    """About how many pairs of rows the strategy's neighbour search compares."""
    row_count = float(counts.sum())
    rare_counts = counts[1:].astype(float)
    match strategy.search:
        case "none":
            return 0.0
        case "within rare":
            return (rare_counts**2).sum()
        case "rare to all":
            return rare_counts.sum() * row_count
        case "made to all":
            grown_count = float(np.maximum(wanted, counts).sum())
            share = _PAIR_SHARE_FOR_EDITING if strategy.name == "smote-enn" else _PAIR_SHARE_FOR_TOMEK
            return grown_count**2 * share
        case "all to all":
            pairs_per_row = min(row_count, _EDITING_PAIRS_PER_RARE_ROW * rare_counts.sum())
            return row_count * pairs_per_row * _SEARCHES.get(strategy.name, 1)
