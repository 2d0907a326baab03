"""A model once it is fitted. It is plain data: applying it learns nothing and guesses nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Floats, batches
from ..caching import cached_property
from ..progress import Progress, in_parallel
from ..table.rows import Rows
from .calibration import Calibration, pool
from .encoder import Encoder, Form
from .features import Inputs
from .threshold import DecisionRule

if TYPE_CHECKING:
    from .estimators import Estimator

_ROWS_A_BATCH = 10_000
"""Bounds the memory of encoded rows, and the time between checks for cancelling."""


@dataclass(frozen=True, eq=False)
class FittedMember:
    estimator: "Estimator"
    form: Form
    resolution: float
    """Added to its probabilities, none of which is then 0."""

    @cached_property
    def predictor(self) -> "Estimator":
        from .fast_trees import fastest_predictor

        return fastest_predictor(self.estimator, self.form)


@dataclass(frozen=True, eq=False)
class FittedPipeline:
    """An encoder, and the classifiers that were fitted on its output: one, or all of a blend's members."""

    encoder: Encoder
    members: Sequence[FittedMember]
    n_classes: int
    prior_shift: Floats | None = None
    """If they learned from a sample: what multiplies each class's odds, as if they had learned from all rows."""

    def member_probabilities(self, inputs: Inputs) -> Floats:
        """As (members, rows, classes). A class that a member never saw has its least probability."""
        forms = list(dict.fromkeys(member.form for member in self.members))
        matrices = self.encoder.transform(inputs, forms)
        probabilities = np.zeros((len(self.members), inputs.n_rows, self.n_classes))
        for of_member, member in zip(probabilities, self.members, strict=True):
            of_member[:, member.estimator.classes_] = member.predictor.predict_proba(matrices[member.form])
            of_member += member.resolution
        if self.prior_shift is not None:
            probabilities *= self.prior_shift
            probabilities /= probabilities.sum(axis=2, keepdims=True)
        return probabilities


def member_log_probabilities(pipelines: Sequence[FittedPipeline], rows: Rows, progress: Progress) -> Floats:
    """As (members, rows, classes), with each member averaged over the pipelines."""
    if not len(rows):
        return np.zeros((len(pipelines[0].members), 0, pipelines[0].n_classes))

    def predict(batch: slice) -> Floats:
        batch_rows = rows.take(batch)
        by_pipeline = []
        for pipeline in pipelines:
            progress.check()
            by_pipeline.append(pipeline.member_probabilities(pipeline.encoder.inputs(batch_rows)))
        return np.log(np.mean(by_pipeline, axis=0))

    return np.concatenate(list(in_parallel(predict, batches(len(rows), _ROWS_A_BATCH), progress)), axis=1)


@dataclass(frozen=True, eq=False)
class FittedModel:
    name: str
    pipelines: Sequence[FittedPipeline]
    """The blend keeps one for each fold. A named model has one, fitted on all the rows."""
    member_weights: Floats
    calibration: Calibration
    rule: DecisionRule
    """For corrected probabilities."""

    def raw_probabilities(self, rows: Rows, progress: Progress) -> Floats:
        """As trained. After rebalancing they overstate the rare class, until `calibration` is applied."""
        return pool(member_log_probabilities(self.pipelines, rows, progress), self.member_weights)

    def probabilities(self, rows: Rows, progress: Progress) -> Floats:
        """Corrected to the real class shares."""
        return self.calibration.apply(self.raw_probabilities(rows, progress))

    def untuned_rule(self) -> DecisionRule:
        """The rule that picks whichever class the model as trained finds likeliest."""
        averaging = self.rule.averaging
        # The correction keeps the order of the classes but for its intercepts, which this undoes.
        undecided = self.calibration.apply(np.full((1, averaging.n_classes), 1 / averaging.n_classes))[0]
        if averaging.binary:
            return replace(self.rule, threshold=float(undecided[averaging.positive]))
        return replace(self.rule, boosts=undecided[0] / undecided)
