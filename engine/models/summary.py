"""What the report and the threshold page need to know of a fitted model. A project stores this, and no model."""

from dataclasses import dataclass

from ..arrays import Floats, Ints
from .encoder import Form
from .threshold import Curve, DecisionRule
from .training import CrossFit

_PARAMETERS = (
    "C",
    "var_smoothing",
    "n_estimators",
    "max_iter",
    "learning_rate",
    "max_leaf_nodes",
    "min_samples_leaf",
)
"""scikit-learn's names for what decides a named model's size."""


@dataclass(frozen=True, eq=False)
class ModelSummary:
    name: str
    member_forms: tuple[Form, ...]
    """How the predictors were encoded, for each of its members."""
    parameters: dict[str, float]
    """Of its first member."""
    n_folds: int
    tuned_rule: DecisionRule
    labels: Ints
    """Of the rows that it learned from."""
    out_of_fold: Floats
    """Corrected probabilities for those rows."""
    amounts: Floats | None = None
    """What a miss costs in each of them, if the goal names a column for that."""

    def curve(self) -> Curve:
        """Those rows at every threshold."""
        averaging = self.tuned_rule.averaging
        weighted = self.tuned_rule.weighted(self.out_of_fold, self.amounts)
        return Curve.of(
            weighted[:, averaging.positive],
            self.labels == averaging.positive,
            self.amounts,
            averaging.weights(self.labels),
        )

    @staticmethod
    def of(fit: CrossFit) -> "ModelSummary":
        members = fit.model.pipelines[0].members
        # Each kind of estimator has only some of them.
        values = {name: getattr(members[0].estimator, name, None) for name in _PARAMETERS}
        return ModelSummary(
            name=fit.model.name,
            member_forms=tuple(member.form for member in members),
            parameters={name: float(value) for name, value in values.items() if value},
            n_folds=len(fit.fold_fits),
            tuned_rule=fit.model.rule,
            labels=fit.labels,
            out_of_fold=fit.out_of_fold,
            amounts=fit.amounts,
        )
