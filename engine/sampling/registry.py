"""Every strategy, with its abilities as data. The wizard, --help and the contract test all read this."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from .. import words
from ..errors import UserError
from . import cleaning, over_sampling, under_sampling
from .task import SamplingTask

Aim = Literal["nothing", "grow", "shrink", "meet", "weigh"]
"""How a strategy reaches the ratio. Cleaners aim at nothing."""

Search = Literal["none", "within rare", "rare to all", "made to all", "all to all"]
"""The neighbour search that takes most of its time."""


@dataclass(frozen=True)
class Setting:
    name: str
    title: str
    help: str
    default: float
    low: float
    high: float

    @property
    def whole(self) -> bool:
        return isinstance(self.default, int)


@dataclass(frozen=True)
class Strategy:
    name: str
    title: str
    family: str
    does: str
    suits: str
    costs: str
    aim: Aim = "nothing"
    steps: tuple[Callable[[SamplingTask], None], ...] = ()
    cleaner: cleaning.Cleaner | None = None
    """Runs last, on real and made rows together."""
    makes_rows: bool = False
    settings: tuple[Setting, ...] = ()
    search: Search = "none"

    def settings_from(self, chosen: dict[str, float]) -> dict[str, float]:
        """Its own settings, with defaults. Those of other strategies are passed over."""
        if unknown := set(chosen) - set(SETTINGS):
            raise UserError(
                f"There is no setting {words.names(unknown)}. The settings are {words.listing(SETTINGS, 9)}."
            )
        values = {setting.name: chosen.get(setting.name, setting.default) for setting in self.settings}
        for setting in self.settings:
            value = values[setting.name]
            if not setting.low <= value <= setting.high or (setting.whole and value % 1):
                sort = "a whole number" if setting.whole else "a number"
                raise UserError(
                    f"The setting {setting.name} must be {sort} from {setting.low:,} to {setting.high:,}."
                )
        return values


def _weigh(task: SamplingTask) -> None:
    counts = np.maximum(task.ground.counts, 1)
    weights = task.wanted / counts
    task.plan.class_weights = weights * counts.sum() / (weights @ counts)


NEIGHBOURS = Setting("neighbours", "Neighbours", "How many similar rows a row may be blended with.", 5, 1, 50)
RARE_NEIGHBOURS = Setting(
    "neighbours", "Neighbours", "How many rare rows each distance is measured to.", 3, 1, 50
)
BORDER = Setting(
    "border_neighbours",
    "Border neighbours",
    "How many nearby rows show whether a row is on the border.",
    10,
    2,
    50,
)
EDIT = Setting(
    "edit_neighbours", "Judging neighbours", "How many nearby rows must share a row's class.", 3, 1, 50
)
NOISE = Setting(
    "noise", "Noise", "How far copies move, as a share of the class's own spread.", 0.25, 0.01, 2.0
)
CLUSTERS = Setting("clusters", "Clusters", "How many regions the rows are divided into.", 30, 1, 500)
SHORTLIST = Setting("shortlist", "Shortlist", "How many common rows each rare row puts forward.", 3, 1, 50)
SIZE = Setting(
    "size",
    "Rows to meet at",
    "The size of the largest class afterwards. 0 picks the middle.",
    0,
    0,
    100_000_000,
)

LEAVE, GROW, SHRINK, CLEAN, COMBINE = (
    "Leave the rows as they are", "Grow the rare class", "Shrink the common class", "Clean up the overlap", "Combine",
)  # fmt: skip

# fmt: off
_ALL = (
    Strategy("none", "No rebalancing", LEAVE,
             "Keeps every row as it is, and finds the best decision threshold.",
             "you can move your model's threshold, or need true probabilities", "the export is not balanced"),
    Strategy("class-weights", "Class weights", LEAVE,
             "Keeps every row, and adds a weight column that makes rare rows count for more.",
             "your modelling tool accepts row weights", "tools that ignore the column see no change",
             "weigh", (_weigh,)),
    Strategy("smote", "SMOTE", GROW,
             "Makes new rare rows in between similar real ones.",
             "you have a few dozen rare rows or more", "the new rows are invented",
             "grow", (over_sampling.smote,), None, True, (NEIGHBOURS,), "within rare"),
    Strategy("random-over", "Random oversampling", GROW,
             "Repeats real rare rows.",
             "every row must be real, or most columns are categories", "a model may memorise the repeats",
             "grow", (over_sampling.random_over,)),
    Strategy("noisy-over", "Noisy copies", GROW,
             "Repeats rare rows, each with a little noise in its numbers and dates.",
             "rare rows are too few or too far apart to blend", "the noise blurs sharp limits",
             "grow", (over_sampling.noisy_over,), None, True, (NOISE,)),
    Strategy("borderline-smote", "Borderline-SMOTE", GROW,
             "Makes new rare rows only near the border with other classes.",
             "the classes touch along a clear border", "mislabelled rows get multiplied",
             "grow", (over_sampling.borderline_smote,), None, True, (NEIGHBOURS, BORDER), "rare to all"),
    Strategy("svm-smote", "SVM-SMOTE", GROW,
             "Makes new rare rows along a border found by a support vector machine.",
             "the border is smooth and the columns are mostly numbers", "some new rows lie beyond their parents",
             "grow", (over_sampling.svm_smote,), None, True, (NEIGHBOURS, BORDER), "rare to all"),
    Strategy("kmeans-smote", "K-means SMOTE", GROW,
             "Finds regions where the rare class gathers, and makes new rows inside them.",
             "rare rows come in several distinct groups", "scattered rare rows get no new ones",
             "grow", (over_sampling.kmeans_smote,), None, True, (NEIGHBOURS, CLUSTERS)),
    Strategy("adasyn", "ADASYN", GROW,
             "Makes the most new rows around the rare rows that are hardest to recognise.",
             "hard cases matter most and the labels are reliable", "outliers get multiplied",
             "grow", (over_sampling.adasyn,), None, True, (NEIGHBOURS,), "rare to all"),
    Strategy("random-under", "Random undersampling", SHRINK,
             "Keeps a random part of the common rows.",
             "the table is large, with a thousand rare rows or more", "real rows are thrown away",
             "shrink", (under_sampling.random_under,)),
    Strategy("nearmiss-1", "NearMiss-1", SHRINK,
             "Keeps the common rows nearest to rare ones.",
             "only the border between classes matters", "what is kept is untypical, and often scores worse",
             "shrink", (under_sampling.nearmiss_1,), None, False, (RARE_NEIGHBOURS,), "rare to all"),
    Strategy("nearmiss-2", "NearMiss-2", SHRINK,
             "Keeps the common rows nearest to even the farthest rare ones.",
             "the rare class forms one compact group", "what is kept is untypical, and often scores worse",
             "shrink", (under_sampling.nearmiss_2,), None, False, (RARE_NEIGHBOURS,), "rare to all"),
    Strategy("nearmiss-3", "NearMiss-3", SHRINK,
             "Keeps a few common rows around every rare row.",
             "each rare row should have common ones to contrast with", "regions far from rare rows are lost",
             "shrink", (under_sampling.nearmiss_3,), None, False, (RARE_NEIGHBOURS, SHORTLIST), "rare to all"),
    Strategy("pair-average", "Pair averaging", SHRINK,
             "Replaces pairs of similar common rows by their average, again and again.",
             "every common row should still count for something", "averages are smoother than real rows",
             "shrink", (under_sampling.pair_average,), None, True),
    Strategy("cluster-centroids", "Cluster centres", SHRINK,
             "Groups the common rows, and keeps one average row for each group.",
             "the common class has many near repeats", "averages are smoother than real rows",
             "shrink", (under_sampling.cluster_centroids,), None, True),
    Strategy("instance-hardness", "Instance hardness", SHRINK,
             "Keeps the common rows that a model recognises most surely.",
             "catching rare rows matters far more than false alarms", "the classes look further apart than they are",
             "shrink", (under_sampling.instance_hardness,)),
    Strategy("tomek", "Tomek links", CLEAN,
             "Removes each common row that forms a closest pair with a rare row.",
             "you want the lightest touch", "the balance hardly changes",
             cleaner=cleaning.tomek, search="rare to all"),
    Strategy("enn", "Edited nearest neighbours", CLEAN,
             "Removes common rows that have another class among their nearest rows.",
             "labels are noisy or the classes overlap", "the balance changes only a little",
             cleaner=cleaning.enn, settings=(EDIT,), search="all to all"),
    Strategy("repeated-enn", "Repeated editing", CLEAN,
             "Edits by nearest neighbours again and again, until nothing changes.",
             "one round of editing is not enough", "it is slow on large tables",
             cleaner=cleaning.repeated_enn, settings=(EDIT,), search="all to all"),
    Strategy("all-knn", "All-kNN", CLEAN,
             "Edits by one neighbour, then two, then three.",
             "you want a little more than one round of editing", "it takes three searches",
             cleaner=cleaning.all_knn, settings=(EDIT,), search="all to all"),
    Strategy("condensed-nn", "Condensed nearest neighbours", CLEAN,
             "Keeps only the common rows needed to mark the border.",
             "you want a small table that keeps the border", "noisy rows are the ones kept",
             cleaner=cleaning.condensed_nn, search="rare to all"),
    Strategy("one-sided", "One-sided selection", CLEAN,
             "Drops common rows that are plainly redundant, then Tomek links.",
             "you want to trim both the safe middle and the border", "how much goes depends on the seed",
             cleaner=cleaning.one_sided, search="rare to all"),
    Strategy("neighbourhood-cleaning", "Neighbourhood cleaning", CLEAN,
             "Removes common rows that are outvoted by their neighbours, or that outvote a rare row.",
             "rare rows are crowded by common ones", "the balance changes only a little",
             cleaner=cleaning.neighbourhood_cleaning, settings=(EDIT,), search="all to all"),
    Strategy("smote-under", "SMOTE and undersampling", COMBINE,
             "Grows the rare class and shrinks the common one, to meet in between.",
             "the imbalance is too great for either alone", "some rows are invented and others thrown away",
             "meet", (over_sampling.smote, under_sampling.random_under), None, True, (SIZE, NEIGHBOURS), "within rare"),
    Strategy("smote-tomek", "SMOTE and Tomek links", COMBINE,
             "Runs SMOTE, then removes closest pairs of different classes.",
             "SMOTE blurs the border a little", "the final counts fall slightly short",
             "grow", (over_sampling.smote,), cleaning.tomek, True, (NEIGHBOURS,), "made to all"),
    Strategy("smote-enn", "SMOTE and editing", COMBINE,
             "Runs SMOTE, then removes rows that have another class among their nearest.",
             "the classes overlap a lot", "many real rows can go, and the final counts differ",
             "grow", (over_sampling.smote,), cleaning.enn, True, (NEIGHBOURS, EDIT), "made to all"),
)
# fmt: on
STRATEGIES = {strategy.name: strategy for strategy in _ALL}
SETTINGS = sorted({setting.name for strategy in _ALL for setting in strategy.settings})


def strategy_named(name: str) -> Strategy:
    if name not in STRATEGIES:
        raise UserError(f"There is no strategy {words.quoted(name)}. Choose from {', '.join(STRATEGIES)}.")
    return STRATEGIES[name]
