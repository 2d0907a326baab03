"""Runs a strategy: plan, build, clean."""

from dataclasses import replace

import numpy as np

from ..arrays import NO_ROWS, Ints
from ..progress import Progress
from ..recipe import Recipe
from ..synthesis.builder import SyntheticRows, build
from ..synthesis.plan import Parentage
from ..synthesis.resampled import ResampledRows
from .cleaning import Cleaner, CleaningSet
from .registry import strategy_named
from .task import NeighbourCache, SamplingTask, smallest_class


def resample(ground: NeighbourCache, wanted: Ints, recipe: Recipe, progress: Progress) -> ResampledRows:
    strategy, rows = strategy_named(recipe.strategy), ground.rows
    task = SamplingTask(
        ground, wanted, strategy.settings_from(recipe.settings), np.random.default_rng(recipe.seed), progress
    )
    progress.step(f"Planning: {strategy.title}")
    for step in strategy.steps:
        step(task)
    plan = task.plan
    kept_mask = np.ones(len(rows), dtype=bool)
    kept_mask[np.concatenate([NO_ROWS, *plan.removed])] = False

    parentage = Parentage.joined(plan.parentage, len(rows))
    made, rules = SyntheticRows(parentage, np.zeros((len(rows.columns), 0))), []
    if len(parentage):
        progress.step("Finding the rules between columns")
        patterns = ground.patterns(progress).without(recipe.rules_off)
        progress.step("Making new rows")
        made, rules = build(rows, parentage, patterns, task.random, progress), patterns.rules
    balanced = ResampledRows(
        rows, kept_mask, np.concatenate([NO_ROWS, *plan.copies]), made, plan.class_weights, tuple(rules)
    )
    if strategy.cleaner:
        progress.step("Cleaning up the overlap")
        balanced = _cleaned(balanced, strategy.cleaner, task, after_growing=bool(strategy.steps))
    return replace(balanced, notes=tuple(plan.notes))


def _cleaned(
    balanced: ResampledRows, cleaner: Cleaner, task: SamplingTask, after_growing: bool
) -> ResampledRows:
    ground, labels = task.ground, balanced.rows.labels
    spared = None if after_growing else smallest_class(labels)
    classes = [label for label, count in enumerate(ground.counts) if count and label != spared]
    points = ground.view.points(balanced.rows) if after_growing else ground.points
    removed = cleaner(CleaningSet(task, points, labels, classes))
    for label in classes:
        if removed[labels == label].all():
            removed[labels == label] = False
            task.note(label, "Cleaning would have removed every row of {}, so that class was left as it is.")
    if not removed.any():
        task.plan.notes.append("Cleaning found no row to remove.")
    kept, copies, made = np.split(~removed, np.cumsum([len(ground.rows), len(balanced.copies)]))
    return replace(
        balanced,
        kept_mask=kept,
        copies=balanced.copies[copies],
        made=balanced.made.take(np.flatnonzero(made)),
        before_cleaning=balanced.counts(len(ground.counts)) if after_growing else None,
    )
