"""Weighs a blend's members, and corrects any model's probabilities to the real class shares.

Both are one small logistic regression on held-out rows: non-negative weights on log-probabilities, and an
intercept for each class. scikit-learn's cannot keep weights non-negative, nor share them between classes.
Being fitted, the correction also holds for SMOTE, NearMiss and ensembles, which the prior-shift formula
gets wrong.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from ..arrays import Floats, Ints, safe_divide, subsample_by_class

_MOST_CELLS = 100_000
"""Rows times classes. A handful of parameters need no more."""
_FEWEST_ROWS = 5_000
_PULL_TO_EQUAL = 3.0
"""Keeps a few lucky rows from deciding the members' weights. Many rows overcome it."""
_LEAST_WEIGHT = 0.005
"""Keeps the order of rows, even for a model that knows nothing."""
_LARGEST_PARAMETER = 50
_TINY = 1e-15
_LEVELLING_ROUNDS = 8
_LARGEST_SHIFT = np.log(5)
"""Levelling changes no class's odds more than fivefold, since a larger gap is no mere shift."""


def fit_member_weights(log_probabilities: Floats, labels: Ints) -> Floats:
    """From out-of-fold predictions, as (members, rows, classes). The weights add up to 1."""
    if len(log_probabilities) == 1:
        return np.ones(1)
    weights, _ = _fit_pool(log_probabilities, labels, _PULL_TO_EQUAL)
    return weights / weights.sum()


def pool(log_probabilities: Floats, weights: Floats) -> Floats:
    """The members' weighted geometric mean, as probabilities."""
    return softmax(np.tensordot(weights, log_probabilities, axes=1), axis=-1)


@dataclass(frozen=True, eq=False)
class Calibration:
    """Platt's method, for any number of classes."""

    slopes: Floats
    intercepts: Floats

    @staticmethod
    def fit(raw: Floats, labels: Ints, stands_for: Sequence[float] = ()) -> "Calibration":
        """If the rows are a sample, one of each class `stands_for` so many real ones."""
        slopes, intercepts = _fit_pool(_calibration_inputs(raw), labels, pull_to_equal=0)
        if not stands_for:
            return Calibration(slopes, intercepts)
        # Sampling by class changes only the intercepts. A weighted fit would hang on a few heavy rows.
        shifted = Calibration(slopes, intercepts + np.log(stands_for))
        weights = np.array(stands_for)[labels]
        return shifted.levelled(raw, np.bincount(labels, weights, len(stands_for)) / weights.sum(), weights)

    def apply(self, raw: Floats) -> Floats:
        return softmax(np.tensordot(self.slopes, _calibration_inputs(raw), axes=1) + self.intercepts, axis=-1)

    def levelled(self, raw: Floats, means: Floats, weights: Floats | None = None) -> "Calibration":
        """Calibration in the large: the same correction, shifted so that these rows average these probabilities."""
        calibration, shifts = self, np.zeros(len(means))
        for _ in range(_LEVELLING_ROUNDS):
            shifts += np.log(means + _TINY) - np.log(np.average(calibration.apply(raw), 0, weights) + _TINY)
            shifts = shifts.clip(-_LARGEST_SHIFT, _LARGEST_SHIFT)
            calibration = replace(self, intercepts=self.intercepts + shifts)
        return calibration


def _calibration_inputs(raw: Floats) -> Floats:
    """Log-probabilities as they are, and damped, which suits models that say 0 or 1 too readily."""
    logs = np.log(np.maximum(raw, _TINY))
    return np.array([logs, np.arcsinh(logs)])


def _fit_pool(inputs: Floats, labels: Ints, pull_to_equal: float) -> tuple[Floats, Floats]:
    """The weights and intercepts for which softmax(weights · inputs + intercepts) fits the labels best."""
    from scipy.optimize import minimize

    n_inputs, _, n_classes = inputs.shape
    counts = np.bincount(labels, minlength=n_classes)
    sample = subsample_by_class(labels, max(_FEWEST_ROWS, _MOST_CELLS // n_classes))
    labels = labels[sample]
    row_weights = safe_divide(counts, np.bincount(labels, minlength=n_classes))[labels]
    # Classes come first here, since numpy is slow to add up along a short last axis.
    inputs = np.ascontiguousarray(inputs[:, sample].transpose(0, 2, 1))

    # As Platt does, labels are softened by about one rare row, or a clean separation would give certainty.
    shares = counts / counts.sum()
    softening = 1 / (np.sort(counts)[-2] + 2)
    targets = (1 - softening) * np.eye(n_classes)[:, labels] + softening * shares[:, None]

    # Centred inputs make the intercepts nearly independent of the weights, which speeds the search.
    centres = inputs @ row_weights / counts.sum()
    inputs = inputs - centres[:, :, None]

    def loss_and_gradient(parameters: Floats) -> tuple[float, Floats]:
        weights, intercepts = parameters[:n_inputs], parameters[n_inputs:]
        scores = np.tensordot(weights, inputs, axes=1) + intercepts[:, None]
        scores -= scores.max(axis=0)
        log_probabilities = scores - np.log(np.exp(scores).sum(axis=0))
        errors = (np.exp(log_probabilities) - targets) * row_weights
        unevenness = weights - weights.mean()
        loss = (
            -(targets * log_probabilities).sum(axis=0) @ row_weights + pull_to_equal * unevenness @ unevenness
        )
        weight_gradient = np.tensordot(inputs, errors, axes=2) + 2 * pull_to_equal * unevenness
        return loss, np.r_[weight_gradient, errors.sum(axis=1)]

    start = np.r_[np.full(n_inputs, 0.5 / n_inputs), np.log(shares + _TINY)]
    bounds = [(_LEAST_WEIGHT, _LARGEST_PARAMETER)] * n_inputs + [
        (-_LARGEST_PARAMETER, _LARGEST_PARAMETER)
    ] * n_classes
    best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    weights = best[:n_inputs]
    return weights, best[n_inputs:] - weights @ centres
