"""Guesses which column holds the classes."""

from ..errors import UserError
from ..recipe import Recipe
from . import naming
from .classes import find_classes, unfit_as_target
from .column import Column
from .leaks import LeakCheck
from .roles import ColumnRole

# Points for what a column's name, position and cells show at a glance.
_OUTCOME_NAME_POINTS = 3.0
_OUTCOME_WORD_POINTS = 0.3
"""For each such word, so that "churn label" beats "churn reason"."""
_FLAG_NAME_POINTS = 0.5
"""For a name like "is fraud"."""
_LAST_COLUMN_POINTS = 1.2
_FIRST_COLUMN_POINTS = 0.3
_TWO_CLASSES_POINTS = 0.7
_BLANKS_PENALTY = 4.0
"""Times the share of blank cells."""

# The columns that come close to the best are then compared by their data, which is slower.
_SHORTLIST_LENGTH = 8
_SHORTLIST_MARGIN = 1.5
_MAX_IMBALANCE_POINTS = 0.9
_AUC_POINTS = 3.0
"""Times the ROC AUC of the best single predictor."""
_PREDICTORS_TRIED = 30
_CHANCE_AUC = 0.5
_RESTATING_AUC = 0.97
"""A predictor this good only restates the column, which does not make that an outcome."""


def guess_target(column_roles: list[ColumnRole]) -> int:
    """The index of the column most like an outcome."""
    candidates = [
        index
        for index, column_role in enumerate(column_roles)
        if column_role.role != "identifier" and not unfit_as_target(column_role.column)
    ]
    if not candidates:
        raise UserError(
            "No column looks like classes. The table needs one with a few values, such as yes and no."
        )
    last_filled = max(index for index, column_role in enumerate(column_roles) if column_role.column.distinct)
    points = {
        index: _appearance_points(column_roles[index].column, index, last_filled) for index in candidates
    }

    ranked = sorted(candidates, key=lambda index: -points[index])
    cutoff = points[ranked[0]] - _SHORTLIST_MARGIN
    shortlist = [index for index in ranked[:_SHORTLIST_LENGTH] if points[index] > cutoff]
    if len(shortlist) == 1:
        return shortlist[0]
    return max(shortlist, key=lambda index: points[index] + _data_points(column_roles, index))


def _appearance_points(column: Column, index: int, last_filled: int) -> float:
    points = 0.0
    outcome_words = [word for word in naming.words_of(column.name) if word in naming.OUTCOME]
    if outcome_words:
        points += _OUTCOME_NAME_POINTS + _OUTCOME_WORD_POINTS * len(outcome_words)
    if naming.starts_with(column.name, "is"):
        points += _FLAG_NAME_POINTS
    if index == last_filled:
        points += _LAST_COLUMN_POINTS
    elif index == 0:
        points += _FIRST_COLUMN_POINTS
    if column.distinct == 2:
        points += _TWO_CLASSES_POINTS
    blank_share = column.blanks / len(column.cells)
    return points - _BLANKS_PENALTY * blank_share


def _data_points(column_roles: list[ColumnRole], candidate: int) -> float:
    """An outcome tends to be imbalanced, and to be predictable from some other column."""
    classes = find_classes(column_roles[candidate].column, Recipe())
    imbalance = float(1 - classes.counts[-1] / classes.counts[0])

    predictors = [
        column_role.column
        for index, column_role in enumerate(column_roles)
        if column_role.role == "predictor" and index != candidate
    ]
    leak_check = LeakCheck(classes)
    aucs = [leak_check.auc_alone(column) for column in predictors[:_PREDICTORS_TRIED]]
    best_auc = max([_CHANCE_AUC, *(auc for auc in aucs if auc < _RESTATING_AUC)])
    return min(imbalance, _MAX_IMBALANCE_POINTS) + _AUC_POINTS * best_auc
