"""Runs, to records and back. Nothing is resampled or trained again."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from .. import limits
from ..evaluation.split import Split
from ..models.catalogue import resolve_model
from ..runs import Run, RunPlan
from ..synthesis.plan import Parentage, SyntheticRows
from ..synthesis.quality import Quality
from ..synthesis.resampled import ResampledRows
from ..table.dataset import Dataset
from ..table.rows import Rows
from . import records, scores
from .container import Packer, Unpacker, require
from .profiles import pack_profiles, unpack_profiles

_MAP_AXES = 2


def _pack_resampled(run: Run, packer: Packer) -> records.Resampled:
    resampled = run.resampled
    parentage = resampled.made.parentage
    return records.Resampled(
        kept=packer.array(resampled.kept_mask),
        copies=packer.array(resampled.copies),
        made=records.MadeRows(
            values=packer.array(resampled.made.values),
            labels=packer.array(parentage.labels),
            first_parents=packer.array(parentage.first),
            noise=packer.array(parentage.noise),
            parents=packer.array(parentage.shares.indices),
            parent_shares=packer.array(parentage.shares.data),
            parent_offsets=packer.array(parentage.shares.indptr),
        ),
        class_weights=packer.optional(resampled.class_weights),
        before_cleaning=packer.optional(resampled.before_cleaning),
        rules=tuple(run.rule_sentences),
        notes=resampled.notes,
    )


def _unpack_made(
    record: records.MadeRows, training: Rows, n_classes: int, unpacker: Unpacker
) -> SyntheticRows:
    labels = unpacker.ints(record.labels, None, n_classes)
    n_made = len(labels)
    parents = unpacker.ints(record.parents, None, len(training))
    offsets = unpacker.ints(record.parent_offsets, n_made + 1, len(parents) + 1)
    require((np.diff(offsets) > 0).all(), record.parent_offsets)
    shares = unpacker.floats(record.parent_shares, len(parents))
    parentage = Parentage(
        shares=csr_array((shares, parents, offsets), shape=(n_made, len(training))),
        first=unpacker.ints(record.first_parents, n_made, len(training)),
        noise=unpacker.floats(record.noise, n_made),
        labels=labels,
    )
    values = unpacker.floats(record.values, len(training.columns), n_made)
    for column, made in zip(training.columns, values, strict=True):
        if column.spelling is None:
            require(np.isin(made[~np.isnan(made)], column.by_level).all(), record.values)
    return SyntheticRows(parentage, values)


def _unpack_resampled(record: records.Resampled, plan: RunPlan, unpacker: Unpacker) -> ResampledRows:
    training = plan.dataset.rows(plan.split.training)
    n_classes = len(plan.before)
    before_cleaning = None
    if record.before_cleaning:
        before_cleaning = unpacker.ints(record.before_cleaning, n_classes, limits.CELLS + 1)
    return ResampledRows(
        training=training,
        kept_mask=unpacker.mask(record.kept, len(training)),
        copies=unpacker.ints(record.copies, None, len(training)),
        made=_unpack_made(record.made, training, n_classes, unpacker),
        class_weights=unpacker.floats(record.class_weights, n_classes) if record.class_weights else None,
        before_cleaning=before_cleaning,
        notes=record.notes,
    )


def _pack_quality(quality: Quality, packer: Packer) -> records.Quality:
    return records.Quality(
        real_points=packer.array(quality.real_points),
        real_labels=packer.array(quality.real_labels),
        removed_points=packer.array(quality.removed_points),
        made_points=packer.array(quality.made_points),
        share_equal_to_real=quality.share_equal_to_real,
        real_sample=packer.array(quality.real_sample.real),
        made_sample=packer.array(quality.made_sample),
    )


def _unpack_quality(record: records.Quality, dataset: Dataset, unpacker: Unpacker) -> Quality:
    labels = unpacker.ints(record.real_labels, None, len(dataset.classes.labels))
    return Quality(
        real_points=unpacker.floats(record.real_points, len(labels), _MAP_AXES),
        real_labels=labels,
        removed_points=unpacker.floats(record.removed_points, None, _MAP_AXES),
        made_points=unpacker.floats(record.made_points, None, _MAP_AXES),
        share_equal_to_real=record.share_equal_to_real,
        real_sample=dataset.rows(unpacker.ints(record.real_sample, None, len(dataset.table))),
        made_sample=unpacker.floats(record.made_sample, len(dataset.predictors), None),
    )


def pack_run(run: Run, dataset: int, packer: Packer) -> records.Run:
    split = run.plan.split
    return records.Run(
        dataset=dataset,
        recipe=run.recipe,
        versions=run.versions,
        split=records.Split(
            packer.array(split.training), packer.array(split.test), packer.array(split.groups), split.notes
        ),
        wanted=packer.array(run.plan.wanted),
        resampled=_pack_resampled(run, packer),
        evaluation=scores.pack_evaluation(run.evaluation, packer) if run.evaluation else None,
        quality=_pack_quality(run.quality, packer) if run.quality else None,
        leaderboard=scores.pack_leaderboard(run.leaderboard, packer) if run.leaderboard else None,
        usual_models=scores.pack_usual_scores(run.usual_models, packer) if run.usual_models else None,
        profiles=pack_profiles(run.profiles, run.dataset) if run.profiles else None,
    )


def _unpack_plan(record: records.Run, dataset: Dataset, unpacker: Unpacker) -> RunPlan:
    n_rows, classes = len(dataset.table), dataset.classes
    split = Split(
        training=unpacker.ints(record.split.training, None, n_rows),
        test=unpacker.ints(record.split.test, None, n_rows),
        groups=unpacker.ints(record.split.groups, n_rows, n_rows),
        notes=record.split.notes,
    )
    require((classes.of_row[np.r_[split.training, split.test]] >= 0).all(), "the split")
    wanted = unpacker.ints(record.wanted, len(classes.labels), limits.CELLS + 1)
    plan = RunPlan(dataset, record.recipe, split, classes.count(split.training), wanted)
    # Each of these refuses what it does not know.
    plan.recipe.check()
    plan.strategy.settings_from(plan.recipe.settings)
    resolve_model(plan.recipe.model)
    return plan


def unpack_run(record: records.Run, dataset: Dataset, unpacker: Unpacker) -> Run:
    plan = _unpack_plan(record, dataset, unpacker)
    n_classes = len(plan.before)
    run = Run(
        plan=plan,
        resampled=_unpack_resampled(record.resampled, plan, unpacker),
        quality=_unpack_quality(record.quality, dataset, unpacker) if record.quality else None,
        profiles=unpack_profiles(record.profiles, dataset) if record.profiles else None,
        versions=record.versions,
        stored_rule_sentences=record.resampled.rules,
    )
    if record.evaluation:
        evaluation = scores.unpack_evaluation(record.evaluation, n_classes, len(dataset.table), unpacker)
        run = replace(run, evaluation=evaluation)
    if record.leaderboard:
        run = replace(run, leaderboard=scores.unpack_leaderboard(record.leaderboard, n_classes, unpacker))
    if record.usual_models:
        run = replace(run, usual_models=scores.unpack_usual_scores(record.usual_models, n_classes, unpacker))
    return run
