"""Apart from the other estimators, since imbalanced-learn takes a second to import."""

from imblearn.ensemble import RUSBoostClassifier

from .estimators import Cancellable


class RUSBoost(Cancellable, RUSBoostClassifier):
    pass
