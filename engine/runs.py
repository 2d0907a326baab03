"""What the jobs produce, and the report and the export read: plans and runs."""

from dataclasses import dataclass, field, replace

import numpy as np

from . import limits, words
from .arrays import Floats, Ints
from .caching import cached_property
from .errors import UserError
from .evaluation.evaluate import Evaluation, NoScores
from .evaluation.leaderboard import Leaderboard
from .evaluation.other_tool import UsualScores
from .evaluation.segments import Profiles
from .evaluation.split import Split, split_rows
from .large.rates import check_sample_suffices
from .models import money
from .models.catalogue import resolve_model
from .models.training import CrossFit
from .models.training_set import TrainingSet
from .recipe import Recipe
from .sampling.advice import cautions
from .sampling.config import SamplerConfig
from .sampling.counts import wanted_counts
from .sampling.registry import Strategy, strategy_named
from .synthesis.quality import Quality
from .synthesis.resampled import ResampledRows
from .synthesis.summaries import summarise
from .table.dataset import Dataset
from .table.distances import distance_width
from .table.table import Table
from .versions import installed_versions

_BYTES_AN_ADDED_ROW = 150
"""For its parents, its label and its lines in the export."""
_BYTES_A_MADE_VALUE = 10
_BYTES_A_SEARCHED_AXIS = 16
"""The neighbour search holds a few single-precision copies of each point."""


@dataclass(frozen=True, eq=False)
class RunPlan:
    """What a recipe will do, known before any row is made."""

    dataset: Dataset
    recipe: Recipe
    split: Split
    before: Ints
    """Training rows of each class."""
    wanted: Ints

    @property
    def strategy(self) -> Strategy:
        return strategy_named(self.recipe.strategy)

    @property
    def sampler(self) -> SamplerConfig:
        return SamplerConfig(self.recipe, self.before, self.wanted)

    @property
    def rows_after(self) -> int:
        """At most; a cleaner may remove some."""
        counts = self.before if self.strategy.aim == "weigh" else self.wanted
        return int(counts.sum())

    @property
    def lineage_rows(self) -> int:
        """The longest table of the export: every source row, and every row that is added."""
        strategy = self.strategy
        if strategy.aim in ("grow", "meet"):
            added = np.maximum(self.wanted - self.before, 0).sum()
        elif strategy.aim == "shrink" and strategy.makes_rows:
            # Each average stands for two rows or more.
            added = np.minimum(self.wanted, self.before - self.wanted).sum()
        else:
            added = 0
        return self.dataset.table.rows_listed + int(added)

    def training_set(self) -> TrainingSet:
        return self.set_of(self.split.training)

    def set_of(self, rows: Ints) -> TrainingSet:
        dataset = self.dataset
        return TrainingSet(
            dataset.rows(rows),
            self.split.groups[rows],
            dataset.classes,
            table_amounts=self.amounts(),
        )

    def amounts(self) -> Floats | None:
        """What a miss costs in each row of the table. A blank costs the training rows' mean."""
        name = self.recipe.goal.amount_column
        if name is None:
            return None
        column = self.dataset.column(name)
        return money.amounts_in(column, money.usual_amount(column.values(self.split.training)))


def recipe_json(recipe: Recipe, table: Table) -> bytes:
    """To be replayed on other files, which may write numbers and dates in another way than `table`."""
    return with_plain_steps(recipe, table).to_json()


def with_plain_steps(recipe: Recipe, table: Table) -> Recipe:
    """Its typed numbers and dates then mean in any file what they meant in `table`."""
    return replace(recipe, steps=tuple(map(table.preparation.plain, recipe.steps)))


def plan_run(dataset: Dataset, recipe: Recipe, split: Split | None = None) -> RunPlan:
    """Raises UserError for a recipe that cannot be run on this dataset."""
    recipe.check()
    resolve_model(recipe.model)
    strategy_named(recipe.strategy).settings_from(recipe.settings)
    if recipe.threshold is not None and len(dataset.classes.labels) > 2:
        raise UserError("A threshold needs two classes. Set one class against the rest, or use class boosts.")
    if recipe.goal.metric == "capacity" and len(dataset.classes.labels) > 2:
        raise UserError("A number of rows to check needs two classes. Set one class against the rest.")
    recipe = replace(recipe, goal=recipe.goal.for_file(dataset.table.whole_rows))
    split = split or split_rows(dataset, recipe)
    before = dataset.classes.count(split.training)
    check_sample_suffices(before, dataset.classes, recipe)
    plan = RunPlan(dataset, recipe, split, before, wanted_counts(before, dataset.classes, recipe))
    plan.amounts()  # Refuses a column that holds no amounts.
    limits.check_memory(
        _bytes_needed(plan),
        f"{plan.strategy.title} to {words.count(plan.rows_after)}",
        "Choose a smaller ratio, or shrink the common class instead.",
    )
    return plan


def _bytes_needed(plan: RunPlan) -> int:
    predictors, training_rows = plan.dataset.predictors, len(plan.split.training)
    added_rows = max(0, plan.rows_after - training_rows)
    needed = added_rows * _BYTES_AN_ADDED_ROW
    if plan.strategy.makes_rows:
        needed += added_rows * len(predictors) * _BYTES_A_MADE_VALUE
    if plan.strategy.search not in ("none", "within rare"):
        needed += (training_rows + added_rows) * distance_width(predictors) * _BYTES_A_SEARCHED_AXIS
    return needed


@dataclass(frozen=True, eq=False)
class Run:
    plan: RunPlan
    resampled: ResampledRows
    evaluation: Evaluation | NoScores | None = None
    quality: Quality | None = None
    leaderboard: Leaderboard | None = None
    """The comparison that the recipe came from."""
    usual_models: UsualScores | NoScores | None = None
    """What the rows do in another tool. It is worked out after the evaluation."""
    profiles: Profiles | None = None
    """Where the rare classes are commonest. A scored run has them."""
    teacher: CrossFit | None = None
    """The blend behind guided rows, until the evaluation takes it over as the model of the original rows."""
    versions: dict[str, str] = field(default_factory=installed_versions)
    stored_rule_sentences: tuple[str, ...] | None = None
    """A project keeps the rules only in words."""

    @property
    def dataset(self) -> Dataset:
        return self.plan.dataset

    @property
    def recipe(self) -> Recipe:
        return self.plan.recipe

    @property
    def scored(self) -> Evaluation | None:
        """The evaluation, if it has scores."""
        return self.evaluation if isinstance(self.evaluation, Evaluation) else None

    @property
    def awaits_details(self) -> bool:
        """Whether it has its verdict, but not yet the columns that matter, its `quality` and its `profiles`."""
        return self.evaluation is not None and self.quality is None

    @property
    def awaits_usual_models(self) -> bool:
        return self.scored is not None and self.recipe.strategy != "none" and self.usual_models is None

    @property
    def awaits_more(self) -> bool:
        """Whether its report has a verdict, but still lacks some part."""
        return self.awaits_details or self.awaits_usual_models

    @property
    def recipe_json(self) -> bytes:
        return recipe_json(self.recipe, self.dataset.table)

    @property
    def suspects_are_cleared(self) -> bool:
        """Whether a model did no worse without the suspicious columns."""
        if not self.scored or not self.scored.without_suspects:
            return False
        return self.scored.without_suspects.score >= self.scored.tuned.original

    @property
    def helps_another_tool(self) -> bool:
        return isinstance(self.usual_models, UsualScores) and self.usual_models.effect == "helped"

    @cached_property
    def after(self) -> Ints:
        """Balanced rows of each class."""
        return self.resampled.counts(len(self.plan.before))

    @cached_property
    def rule_sentences(self) -> list[str]:
        """The rules that the made rows keep, a line for each fact."""
        if self.stored_rule_sentences is not None:
            return list(self.stored_rule_sentences)
        return [summary.sentence for summary in summarise(self.resampled.rules, self.dataset.predictors)]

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
