"""The model whose border guided rows pass on: the blend, with a threshold tuned for the user's goal."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..models.calibration import pool
from ..models.catalogue import BLEND
from ..models.fitted import member_log_probabilities
from ..models.metrics import Averaging, beats_chance, ranking_score
from ..models.training import CrossFit, cross_fit
from ..models.training_set import TrainingSet
from ..progress import Progress
from ..recipe import Recipe
from ..table.rows import Rows

_MOST_ROWS = 40_000
"""A larger training set is sampled, which leaves most of the time for making rows."""
_MOST_GROWTH = 4
"""Where cases are scarce, it takes more common rows to place the border."""
_FOLDS_IN_A_FOLD = 3
"""Scoring guided rows takes a teacher for every fold, so those must be quicker."""
_TINY = 1e-12


@dataclass(frozen=True, eq=False)
class Teacher:
    training: TrainingSet
    """The rows that it learned from."""
    training_indices: Ints
    """Where those stand among all the training rows."""
    fit: CrossFit
    fold_of_row: Ints

    @staticmethod
    def learn(whole: TrainingSet, recipe: Recipe, progress: Progress) -> "Teacher":
        training = whole.thinned(_MOST_ROWS, recipe.seed, _MOST_GROWTH)
        folds = (
            training.folds(recipe.seed, _FOLDS_IN_A_FOLD) if whole.is_fold else training.folds(recipe.seed)
        )
        fit = cross_fit(BLEND, training, folds, recipe, progress)
        fold_of_row = np.empty(len(training), dtype=np.int64)
        for index, fold in enumerate(folds):
            fold_of_row[fold.held_out_indices] = index
        return Teacher(training, np.searchsorted(whole.rows.real, training.rows.real), fit, fold_of_row)

    def recognises(self, label: int, fewest_rows: int) -> bool:
        """Whether it tells unseen rows of the class from the others, beyond chance."""
        labels = self.training.labels
        members = np.count_nonzero(labels == label)
        others = len(labels) - members
        if members < fewest_rows or not others:
            return False
        one_against_rest = Averaging(n_classes=2, positive=label)
        auc = ranking_score(self.fit.out_of_fold, labels, one_against_rest, "roc_auc")
        return beats_chance(auc, int(members), int(others))

    def margins_of_real_rows(self) -> Floats:
        return self._margins(self.fit.out_of_fold)

    def margins(self, rows: Rows, fold: int | None, progress: Progress) -> Floats:
        """By the pipeline that did not learn from this fold; or with None, by all of them."""
        model = self.fit.model
        pipelines = model.pipelines if fold is None else [model.pipelines[fold]]
        raw = pool(member_log_probabilities(pipelines, rows, progress), model.member_weights)
        return self._margins(model.calibration.apply(raw))

    def _margins(self, probabilities: Floats) -> Floats:
        """As (rows, classes): by how much, in log-odds, each class beats its best rival under the tuned rule.

        It is positive for the class that the row is predicted to be, and 0 on the border.
        """
        scores = np.log(probabilities * self.fit.model.rule.as_boosts() + _TINY)
        runner_up, best = np.sort(scores, axis=1)[:, -2:].T
        is_best = scores == best[:, None]
        return scores - np.where(is_best, runner_up[:, None], best[:, None])
