"""Learns everything from training rows alone: the model, its correction and its threshold."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..arrays import Floats, Ints, subsample
from ..models import catalogue
from ..models.calibration import Calibration, calibrate
from ..models.catalogue import DesignMatrix, Fitted
from ..models.metrics import Averaging, ranking_score
from ..models.threshold import DecisionRule, tune
from ..progress import Progress, in_parallel
from ..recipe import Recipe
from ..sampling.counts import scaled_counts
from ..sampling.resample import resample
from ..sampling.task import NeighbourCache
from ..synthesis.resampled import ResampledRows
from ..table.classes import Classes
from ..table.rows import Rows
from .split import draw_folds, draw_share, groups_by_class

_RARE_ROWS_WANTED = 600
_LARGE = 20_000
_ROWS_FOR_LEVELLING = 4_000


@dataclass(frozen=True, eq=False)
class SamplerConfig:
    """A strategy with its counts, which carries over to any part of the training rows."""

    recipe: Recipe
    counts: Ints
    wanted: Ints

    def untreated(self) -> "SamplerConfig":
        return SamplerConfig(replace(self.recipe, strategy="none"), self.counts, self.counts)

    def lesson(self, ground: NeighbourCache, progress: Progress) -> DesignMatrix:
        wanted = scaled_counts(self.wanted, self.counts, ground.counts)
        one_class = np.count_nonzero(ground.counts) < 2
        return (
            DesignMatrix.of(ground.rows)
            if one_class
            else lesson_from(resample(ground, wanted, self.recipe, progress.quiet()))
        )


def lesson_from(balanced: ResampledRows) -> DesignMatrix:
    return DesignMatrix.of(balanced.rows, balanced.class_weights)


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Rows to learn from, with the groups that folds must keep whole."""

    ground: NeighbourCache
    groups: Ints
    classes: Classes

    @staticmethod
    def of(rows: Rows, table_groups: Ints, classes: Classes) -> "TrainingSet":
        return TrainingSet(NeighbourCache(rows, classes.labels), table_groups[rows.real], classes)

    @property
    def averaging(self) -> Averaging:
        return Averaging(len(self.classes.labels), self.classes.positive)

    @property
    def labels(self) -> Ints:
        return self.ground.labels

    def part(self, rows: Ints) -> "TrainingSet":
        return TrainingSet(
            NeighbourCache(self.ground.rows.take(rows), self.classes.labels), self.groups[rows], self.classes
        )

    def separate_cases(self) -> int:
        """Independent rows of the second most plentiful class: what limits every estimate."""
        return int(np.sort(groups_by_class(self.labels, self.groups, self.averaging.classes))[-2])

    def sampled(self, most: int, seed: int) -> "TrainingSet":
        """About `most` rows in the real class shares, or up to four times that if rare rows are scarce."""
        rows = len(self.labels)
        most = min(most, max(5_000, 100 * most // max(len(self.ground.rows.columns), 1)))
        share = np.clip(
            _RARE_ROWS_WANTED / max(np.sort(self.ground.counts)[-2], 1), most / rows, 4 * most / rows
        )
        if share > 0.8:
            return self
        return self.part(
            np.flatnonzero(~draw_share(self.labels, self.groups, 1 - share, np.random.default_rng([seed, 2])))
        )

    def folds(self, seed: int, count: int = 5, repeat: int = 0) -> list["Fold"]:
        count = max(2, min(3 if len(self.labels) > _LARGE else count, self.separate_cases()))
        fold_of = draw_folds(self.labels, self.groups, count, np.random.default_rng([seed, 3, repeat]))
        held = [np.flatnonzero(fold_of == fold) for fold in range(count)]
        return [
            Fold(self.part(np.flatnonzero(fold_of != fold)), rows, self.ground.rows.take(rows))
            for fold, rows in enumerate(held)
        ]


@dataclass(frozen=True, eq=False)
class Fold:
    learning: TrainingSet
    places: Ints
    """Of the held-out rows, within the pool."""
    held_out: Rows


@dataclass(frozen=True, eq=False)
class FittedModel:
    model: str
    fitted: Fitted
    calibration: Calibration
    rule: DecisionRule
    labels: Ints
    out_of_fold: Floats
    """Corrected probabilities for the training rows, each from a model that never saw it."""
    fold_models: list[tuple[Fitted, Rows]] = field(default_factory=list)

    def predict(self, rows: Rows, progress: Progress) -> tuple[Floats, Floats]:
        """Raw and corrected probabilities."""
        raw = self.fitted.probabilities(rows, progress)
        return raw, self.calibration.apply(raw)


def chosen_rule(recipe: Recipe, classes: Classes) -> DecisionRule | None:
    averaging = Averaging(len(classes.labels), classes.positive)
    if averaging.binary:
        return None if recipe.threshold is None else DecisionRule(averaging, recipe.threshold)
    boosts = np.ones(averaging.classes)
    for label, boost in recipe.class_boosts.items():
        boosts[classes.index(label)] = boost
    return DecisionRule(averaging, boosts=boosts) if recipe.class_boosts else None


def learn(
    pool: TrainingSet,
    folds: list[Fold],
    treatment: SamplerConfig,
    model: str,
    progress: Progress,
    whole: DesignMatrix | None = None,
) -> FittedModel:
    """`whole` is the pool's rows as already rebalanced, so that the model learns from just those."""
    recipe, averaging = treatment.recipe, pool.averaging
    candidates = catalogue.FAST_MODELS if model == "auto" else (model,)

    def teach(fold: Fold | None) -> list[Fitted]:
        ground = fold.learning.ground if fold else pool.ground
        lesson = whole if whole and not fold else treatment.lesson(ground, progress)
        return [catalogue.fit(name, lesson, averaging.classes, recipe, progress) for name in candidates]

    final, *by_fold = in_parallel(teach, [None, *folds], progress)
    raw = np.zeros((len(candidates), len(pool.labels), averaging.classes))
    for fold, fits in zip(folds, by_fold, strict=True):
        raw[:, fold.places] = [fitted.probabilities(fold.held_out, progress) for fitted in fits]
    best = int(np.argmax([ranking_score(probabilities, pool.labels, averaging) for probabilities in raw]))
    calibration = calibrate(raw[best], pool.labels)
    corrected = calibration.apply(raw[best])
    rule = tune(corrected, pool.labels, recipe.goal, averaging)

    # The final model can be bolder or shyer than the folds' models, most of all after picky
    # undersampling. Each model's average over its own training rows shows by how much.
    sample = subsample(len(pool.labels), _ROWS_FOR_LEVELLING)
    familiar = [
        fits[best].probabilities(pool.ground.rows.take(np.setdiff1d(sample, fold.places)), progress)
        for fold, fits in zip(folds, by_fold, strict=True)
    ]
    calibration = calibration.levelled(
        final[best].probabilities(pool.ground.rows.take(sample), progress),
        calibration.apply(np.vstack(familiar)).mean(axis=0),
    )
    fold_models = [(fits[best], fold.held_out) for fold, fits in zip(folds, by_fold, strict=True)]
    return FittedModel(candidates[best], final[best], calibration, rule, pool.labels, corrected, fold_models)
