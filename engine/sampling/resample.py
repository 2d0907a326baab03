"""Runs a strategy: plan, build, clean."""

from dataclasses import replace

import numpy as np

from ..arrays import NO_ROWS, Numbers
from ..progress import Progress
from ..recipe import Recipe
from ..synthesis.builder import build
from ..synthesis.plan import Parentage, SyntheticRows
from ..synthesis.resampled import ResampledRows
from ..synthesis.rough_rows import build_roughly
from ..synthesis.rules import Rule
from .cleaning import Cleaner, CleaningSet
from .registry import strategy_named
from .task import NeighbourCache, SamplingTask


def resample(cache: NeighbourCache, wanted: Numbers, recipe: Recipe, progress: Progress) -> ResampledRows:
    strategy = strategy_named(recipe.strategy)
    settings = strategy.settings_from(recipe.settings)
    task = SamplingTask(cache, wanted, recipe, settings, np.random.default_rng(recipe.seed), progress)

    progress.step(f"Planning: {strategy.title}")
    for step in strategy.steps:
        step(task)
    resampled = _carry_out_plan(task)
    if strategy.cleaner:
        progress.step("Cleaning up the overlap")
        resampled = _clean(resampled, strategy.cleaner, task, after_growing=bool(strategy.steps))
    return replace(resampled, notes=tuple(task.plan.notes))


def _carry_out_plan(task: SamplingTask) -> ResampledRows:
    plan, training, progress = task.plan, task.cache.rows, task.progress
    kept_mask = np.ones(len(training), dtype=bool)
    kept_mask[np.concatenate([NO_ROWS, *plan.removed])] = False
    copies = np.concatenate([NO_ROWS, *plan.copies])
    parentage = Parentage.joined(plan.parentage, len(training))
    parts = list(plan.made)
    rules: tuple[Rule, ...] = ()
    if len(parentage) or parts:
        progress.step("Finding the rules between columns")
        constraints = task.constraints()
        rules = tuple(constraints.rules)
    if len(parentage) and task.makes_rough_rows:
        parts.append(build_roughly(training, parentage, task.random, progress))
    elif len(parentage):
        progress.step("Making new rows")
        parts.append(build(training, parentage, constraints, task.random, progress))
    made = SyntheticRows.joined(parts, len(training), len(training.columns))
    return ResampledRows(training, kept_mask, copies, made, plan.class_weights, rules)


def _clean(
    resampled: ResampledRows, cleaner: Cleaner, task: SamplingTask, after_growing: bool
) -> ResampledRows:
    """A cleaner on its own spares the smallest class. After growing, any but a tiny one may lose rows."""
    cache, labels = task.cache, resampled.rows.labels
    classes = np.flatnonzero(cache.training.classes.without_tiny(cache.counts)).tolist()
    if after_growing:
        points = cache.encoder.points(resampled.rows)
        before_cleaning = resampled.counts(len(cache.counts))
    else:
        points = cache.points
        before_cleaning = None
        classes.remove(task.smallest_class(labels))

    removed = cleaner(CleaningSet(task, points, labels, classes))
    for label in classes:
        if removed[labels == label].all():
            removed[labels == label] = False
            name = task.quoted_name(label)
            task.note(f"Cleaning would have removed every row of {name}, so that class was left as it is.")
    if not removed.any():
        task.note("Cleaning found no row to remove.")

    # No strategy removes rows before it cleans, so the rows begin with all the training rows.
    boundaries = np.cumsum([task.training_size, len(resampled.copies)])
    kept_real, kept_copies, kept_made = np.split(~removed, boundaries)
    return replace(
        resampled,
        kept_mask=kept_real,
        copies=resampled.copies[kept_copies],
        made=resampled.made.take(np.flatnonzero(kept_made)),
        before_cleaning=before_cleaning,
    )
