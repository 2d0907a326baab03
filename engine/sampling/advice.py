"""What can be said before any work is done: how severe the imbalance is, what suits it, what to beware of."""

from dataclasses import dataclass

import numpy as np

from .. import words
from ..arrays import Ints
from ..progress import CORES
from ..table.dataset import Dataset
from ..table.distances import distance_width
from .registry import STRATEGIES, Strategy

_FEW_RARE = 50
_MANY_COLUMNS = 50
_SLOW_SECONDS = 20


@dataclass(frozen=True)
class Advice:
    severity: str
    reasons: tuple[str, ...]
    strategies: tuple[str, ...]
    """The few that suit this table, best first."""

    @property
    def sentences(self) -> list[str]:
        return [self.severity, *self.reasons]


def advise(dataset: Dataset) -> Advice:
    counts, labels = dataset.classes.counts, dataset.classes.labels
    rows, rare, columns = int(counts.sum()), int(counts[-1]), len(dataset.predictors)
    # Six even classes are a sixth each, and none is rare. So compare with the largest.
    share = rare / (rare + counts[0])
    if share >= 0.4:
        judgement = "The classes are about even, and need no rebalancing."
    elif share >= 0.2:
        judgement = "That is a mild imbalance, which seldom needs rebalancing."
    elif share >= 0.1:
        judgement = "That is a moderate imbalance, which most models cope with."
    elif share >= 0.01:
        judgement = "That is a strong imbalance: under 10% is where trouble starts."
    else:
        judgement = "That is a severe imbalance: under 1% is a likely case for rebalancing."
    severity = (
        f"{words.quoted(labels[-1])} is {words.percent(rare / rows)} of the rows: one for every "
        f"{counts[0] / rare:,.{int(counts[0] < 10 * rare)}f} of {words.quoted(labels[0])}. {judgement}"
    )

    reasons = [
        "Try the data as it is first: moving a model's decision threshold often does as much as rebalancing."
    ]
    measured = any(column.measured and column.distinct > 2 for column in dataset.predictors)
    if rows > 100_000 and rare >= 1_000:
        suited = ["random-under", "class-weights", "smote-under", "smote"]
        reasons.append(
            "A table this large can shrink to tens of thousands of rows with little loss, and trains faster."
        )
    elif rows > 10_000:
        suited = ["smote", "smote-under", "class-weights", "random-under"]
        reasons.append(
            "At this size, growing the rare class and shrinking the common one both work, alone or together."
        )
    else:
        suited = ["smote", "random-over", "class-weights", "smote-under"]
        reasons.append(
            "With up to about 10,000 rows, grow the rare class: shrinking would throw away too much."
        )
    if rare < _FEW_RARE:
        reasons.append(
            f"With only {words.count(rare)} of {words.quoted(labels[-1])}, more real data would help most. "
            "New rows add no new information."
        )
        suited = ["smote", "noisy-over" if measured else "random-under", "random-over", "class-weights"]
    if columns > _MANY_COLUMNS:
        reasons.append(
            f"With {columns:,} predictors no rows are really alike, which weakens SMOTE. Weights or copies "
            "are safer."
        )
        suited.sort(key=lambda name: "smote" in name)
    reasons.append(
        "If you will use the probabilities themselves, prefer a threshold: rebalancing inflates them."
    )
    return Advice(severity, tuple(reasons), ("none", *suited) if share >= 0.2 else (*suited, "none"))


def cautions(dataset: Dataset, strategy: Strategy, counts: Ints, wanted: Ints) -> list[str]:
    found = []
    stretched = np.flatnonzero((counts < _FEW_RARE) & (wanted > 10 * counts) & (strategy.aim != "weigh"))
    if len(stretched):
        worst = stretched[np.argmin(counts[stretched])]
        others = f" The same goes for {words.count(len(stretched) - 1, 'other class', 'other classes')}."
        found.append(
            f"{words.count(wanted[worst] - counts[worst])} of {words.quoted(dataset.classes.labels[worst])} "
            "would come "
            f"from only {counts[worst]:,}. They add no new information, and a model may learn those few by "
            "heart." + others * (len(stretched) > 1)
        )
    if strategy.aim == "shrink" and wanted.sum() < min(500, counts.sum() / 5):
        found.append(
            f"Only {wanted.sum():,} of {words.count(counts.sum())} would be left. Growing the rare class "
            "keeps them all."
        )
    return found


def slowness(dataset: Dataset, strategy: Strategy, counts: Ints, wanted: Ints) -> str:
    """A sentence on the time that the strategy needs, if it is long, with a faster choice."""
    rows, rare = float(counts.sum()), counts[1:].astype(float)
    grown = float(np.maximum(wanted, counts).sum())
    pairs = {
        "none": 0,
        "within rare": (rare**2).sum(),
        "rare to all": rare.sum() * rows,
        "made to all": grown**2 * (0.5 if strategy.name == "smote-enn" else 0.1),
        "all to all": rows
        * min(rows, 4 * rare.sum())
        * {"repeated-enn": 8, "all-knn": 2}.get(strategy.name, 1),
    }[strategy.search]
    axes = distance_width(dataset.predictors)
    seconds = pairs * (0.3 + 0.02 * axes) * 1e-9 / CORES
    if seconds < _SLOW_SECONDS:
        return ""
    faster = STRATEGIES["noisy-over" if strategy.aim == "grow" else "random-under"]
    return (
        f"{strategy.title} may take about {words.duration(seconds)} on this table. {faster.title} would "
        "take seconds."
    )
