"""Corrects a model's probabilities to the real class shares.

The correction is fitted on rows that the model did not see, whatever was done to the rows that it
did. So it also holds for SMOTE, NearMiss and ensembles, which the prior-shift formula gets wrong.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask, subsample

_LEAST_SLOPE = 0.01
"""Keeps the order of rows, even for a model that knows nothing."""
_MOST_ROWS = 100_000
_LEVELLING_ROUNDS = 8
_MOST_SHIFT = 5


def _shares(log_odds: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -log_odds))


def _log_odds(shares: Floats, tamed: bool) -> Floats:
    """Tamed odds suit models that say 0 or 1 too readily."""
    shares = shares.clip(1e-15, 1 - 1e-15)
    odds = np.log(shares) - np.log1p(-shares)
    return np.arcsinh(odds) if tamed else odds


@dataclass(frozen=True)
class _Sigmoid:
    tamed: bool
    slope: float
    shift: float
    loss: float

    def apply(self, shares: Floats) -> Floats:
        return _shares(self.slope * _log_odds(shares, self.tamed) + self.shift)


def _fit_sigmoid(shares: Floats, is_case: Mask, tamed: bool) -> _Sigmoid:
    """Platt's method."""
    from scipy.optimize import minimize

    odds, cases = _log_odds(shares, tamed), is_case.sum()
    centre, scale = odds.mean(), max(odds.std(), 1e-3)
    scaled = (odds - centre) / scale
    truth = np.where(is_case, (cases + 1) / (cases + 2), cases / (cases + 2) / max(len(odds) - cases, 1))

    def loss(line: Floats) -> tuple[float, Floats]:
        scores = line[0] * scaled + line[1]
        errors = _shares(scores) - truth
        return (np.logaddexp(0, scores) - truth * scores).sum(), np.array([errors @ scaled, errors.sum()])

    start = [0.5, np.log((cases + 0.5) / (len(odds) - cases + 0.5))]
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=[(_LEAST_SLOPE, 50), (-50, 50)])
    return _Sigmoid(tamed, best.x[0] / scale, best.x[1] - best.x[0] * centre / scale, best.fun)


@dataclass(frozen=True, eq=False)
class Calibration:
    sigmoids: list[_Sigmoid]
    """One a class; with two classes, one for the second."""
    factors: Floats

    def apply(self, raw: Floats) -> Floats:
        if raw.shape[1] == 2:
            second = self.sigmoids[0].apply(raw[:, 1])
            shares = np.c_[1 - second, second]
        else:
            shares = np.transpose(
                [sigmoid.apply(raw[:, label]) for label, sigmoid in enumerate(self.sigmoids)]
            )
        shares = (shares + 1e-12) * self.factors
        return shares / shares.sum(axis=1, keepdims=True)

    def levelled(self, raw: Floats, means: Floats) -> "Calibration":
        """The same correction, shifted so that these rows average these probabilities."""
        calibration = self
        for _ in range(_LEVELLING_ROUNDS):
            factors = calibration.factors * (means + 1e-9) / (calibration.apply(raw).mean(axis=0) + 1e-9)
            calibration = Calibration(self.sigmoids, factors.clip(1 / _MOST_SHIFT, _MOST_SHIFT))
        return calibration


def calibrate(raw: Floats, labels: Ints) -> Calibration:
    sample, classes = subsample(len(labels), _MOST_ROWS), raw.shape[1]
    raw, labels = raw[sample], labels[sample]
    sigmoids = [
        min(
            (_fit_sigmoid(raw[:, label], labels == label, tamed) for tamed in (False, True)),
            key=lambda fit: fit.loss,
        )
        for label in ([1] if classes == 2 else range(classes))
    ]
    return Calibration(sigmoids, np.ones(classes)).levelled(
        raw, np.bincount(labels, minlength=classes) / len(labels)
    )
