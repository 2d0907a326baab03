"""What the jobs produce, and the report and the export read: plans, runs and scorings."""

from dataclasses import dataclass

import numpy as np

from . import limits, words
from .arrays import Floats, Ints
from .caching import cached_property
from .errors import UserError
from .evaluation.search import Leaderboard
from .evaluation.split import Split, split_rows
from .evaluation.training import FittedModel, SamplerConfig, TrainingSet
from .evaluation.verdict import (
    Evaluation,
    NoScores,
)
from .models import catalogue
from .recipe import Recipe
from .sampling.advice import cautions
from .sampling.counts import wanted_counts
from .sampling.registry import Strategy, strategy_named
from .synthesis.quality import Quality
from .synthesis.resampled import ResampledRows
from .table.dataset import Dataset
from .table.distances import distance_width
from .table.table import Table


@dataclass(frozen=True, eq=False)
class RunPlan:
    """What a recipe will do, known before any row is made."""

    dataset: Dataset
    recipe: Recipe
    split: Split
    before: Ints
    wanted: Ints

    @property
    def strategy(self) -> Strategy:
        return strategy_named(self.recipe.strategy)

    @property
    def treatment(self) -> SamplerConfig:
        return SamplerConfig(self.recipe, self.before, self.wanted)

    @property
    def rows_after(self) -> int:
        """At most; a cleaner may remove some."""
        return int((self.before if self.strategy.aim == "weigh" else self.wanted).sum())

    @property
    def lineage_rows(self) -> int:
        """The longest table of the export: every source row, and every row that is added."""
        if self.strategy.aim == "shrink":
            added = np.minimum(self.wanted, self.before - self.wanted) * self.strategy.makes_rows
        else:
            added = np.maximum(self.wanted - self.before, 0) * (self.strategy.aim != "weigh")
        return len(self.dataset.table) + int(added.sum())

    def pool(self) -> TrainingSet:
        return TrainingSet.of(self.dataset.rows(self.split.training), self.split.groups, self.dataset.classes)


def plan_run(dataset: Dataset, recipe: Recipe, split: Split | None = None) -> RunPlan:
    recipe.check()
    catalogue.check_model(recipe.model)
    strategy = strategy_named(recipe.strategy)
    strategy.settings_from(recipe.settings)
    if recipe.threshold is not None and len(dataset.classes.labels) > 2:
        raise UserError("A threshold needs two classes. Set one class against the rest, or use class boosts.")
    split = split or split_rows(dataset, recipe)
    before = dataset.classes.count(split.training)
    plan = RunPlan(dataset, recipe, split, before, wanted_counts(before, dataset.classes, recipe))
    added = max(0, plan.rows_after - len(split.training))
    axes = distance_width(dataset.predictors)
    searched = 0 if strategy.search in ("none", "within rare") else len(split.training) + added
    limits.check_memory(
        added * (150 + 10 * len(dataset.predictors) * strategy.makes_rows) + 16 * axes * searched,
        f"{strategy.title} to {words.count(plan.rows_after)}",
        "Choose a smaller ratio, or shrink the common class instead.",
    )
    return plan


@dataclass(frozen=True, eq=False)
class Run:
    plan: RunPlan
    resampled: ResampledRows
    evaluation: Evaluation | NoScores | None = None
    quality: Quality | None = None
    board: Leaderboard | None = None
    """The comparison that the recipe came from."""

    @property
    def dataset(self) -> Dataset:
        return self.plan.dataset

    @property
    def recipe(self) -> Recipe:
        return self.plan.recipe

    @property
    def scored(self) -> Evaluation | None:
        return self.evaluation if isinstance(self.evaluation, Evaluation) else None

    @cached_property
    def after(self) -> Ints:
        return self.resampled.counts(len(self.plan.before))

    @property
    def notes(self) -> list[str]:
        plan = self.plan
        return [
            *self.dataset.notes,
            *plan.split.notes,
            *cautions(self.dataset, plan.strategy, plan.before, plan.wanted),
            *self.resampled.notes,
            *(self.scored.notes if self.scored else ()),
        ]


@dataclass(frozen=True, eq=False)
class Scoring:
    trained_on: Dataset
    table: Table
    probabilities: Floats
    predicted: Ints
    predictor: FittedModel
    notes: tuple[str, ...]

    @property
    def counts(self) -> dict[str, int]:
        classes = self.trained_on.classes
        return classes.named(np.bincount(self.predicted, minlength=len(classes.labels)))
