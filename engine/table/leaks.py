"""Columns that give the class away: by restating it, or by predicting it suspiciously well."""

from dataclasses import replace

import numpy as np

from .. import words
from ..arrays import Floats, Ints, Mask, safe_divide, subsample_by_class
from .classes import Classes
from .column import Column
from .roles import ColumnRole

_ROWS_SAMPLED = 6_000
_MIN_CLASS_ROWS = 5
"""A smaller class can match any column by chance."""
_PRACTICALLY_ALL = 0.99
_NEARLY_ALL = 0.9

# A column that is filled only for some classes.
_MAX_CHANCE = 1e-6
"""The highest probability that all its filled cells fell in those classes by accident."""
_MIN_EXPECTED_OUTSIDE = 15
"""The other classes must have more filled cells than this, were they filled at the same rate."""
_MAX_FILLED_OUTSIDE = 0.02

# A column whose values match the classes.
_MAX_VALUES_PER_CLASS = 3
_MAX_EXTRA_VALUES = 20
_MIN_RARE_ROWS_PER_VALUE = 3

# A column that is only suspicious.
_BINS = 24
"""A number or date column with more values than this is cut at its quantiles."""
_SUSPICIOUS_AUC = 0.93
_MIN_RARE_ROWS = 10
_MIN_ROWS_OF_TELLING_VALUE = 15
_MIN_RARE_SHARE_OF_TELLING_VALUE = 0.05
_MAX_RARE_SHARE = 0.4
"""Where the rare classes make up more of the table, a value that only they have is no surprise."""


class LeakCheck:
    """Judges columns on a sample of rows. Class 0 is the common class, and all others count as rare."""

    def __init__(self, classes: Classes) -> None:
        self.classes = classes
        self.rows = classes.rows[subsample_by_class(classes.of_row[classes.rows], _ROWS_SAMPLED)]
        self.labels = classes.of_row[self.rows].astype(np.int64)
        self.class_sizes = np.bincount(self.labels)
        # How many rows of the table a sampled row of each class stands for.
        self.class_weights = classes.counts / self.class_sizes

    def review(self, column_role: ColumnRole) -> ColumnRole:
        """The same role, unless the column must be set aside or deserves a warning."""
        column = column_role.column
        if column.distinct == 0:
            return column_role
        is_predictor = column_role.role == "predictor"
        values = column.values(self.rows)
        reason = self._leak_through_blanks(values)
        if not reason and is_predictor:
            reason = self._leak_through_values(column, values)
        if reason:
            return ColumnRole(column, "ignored", reason, "always", column_role.links_rows)
        if is_predictor:
            return replace(column_role, suspicion=self._suspicion(column, values))
        return column_role

    def auc_alone(self, column: Column) -> float:
        """The ROC AUC of this column alone, with each half of the rows scored by the other half's rates."""
        bins = _bins(column, column.values(self.rows))
        is_rare = self.labels > 0
        halves = np.arange(len(bins)) % 2
        shape = (int(bins.max()) + 1, 2, 2)
        # Rows by bin, by half, and by whether they are rare.
        counts = np.bincount(bins * 4 + halves * 2 + is_rare, minlength=np.prod(shape)).reshape(shape)
        common_counts, rare_counts = counts[:, :, 0], counts[:, :, 1]
        smoothed_rates = (rare_counts + is_rare.mean()) / (common_counts + rare_counts + 1)
        scores = smoothed_rates[:, ::-1]
        return _grouped_auc(scores.ravel(), common_counts.ravel(), rare_counts.ravel())

    def _crosstab(self, keys: Ints) -> Ints:
        """Sampled rows by key and class."""
        class_count = len(self.class_sizes)
        counts = np.bincount(keys * class_count + self.labels, minlength=(keys.max() + 1) * class_count)
        return counts.reshape(-1, class_count)

    def _leak_through_blanks(self, values: Floats) -> str:
        blank = np.isnan(values)
        if blank.all() or not blank.any():
            return ""
        filled_counts, blank_counts = self._crosstab(blank.astype(int))
        class_indices = np.arange(len(self.class_sizes))
        fullest_class = class_indices == np.argmax(filled_counts / self.class_sizes)
        rare_classes = class_indices > 0
        return (
            self._filled_only_for(fullest_class, filled_counts)
            or self._filled_only_for(rare_classes, filled_counts)
            or self._blank_only_for_one_class(blank_counts)
        )

    def _filled_only_for(self, inside: Mask, filled_counts: Ints) -> str:
        """`inside` marks the classes in question."""
        rows_inside, rows_outside = self.class_sizes[inside].sum(), self.class_sizes[~inside].sum()
        filled_inside, filled_outside = filled_counts[inside].sum(), filled_counts[~inside].sum()
        rate_inside, rate_outside = filled_inside / rows_inside, filled_outside / rows_outside
        chance = (rows_inside / self.class_sizes.sum()) ** filled_inside
        expected_outside = rate_inside * rows_outside
        if chance >= _MAX_CHANCE or expected_outside <= _MIN_EXPECTED_OUTSIDE:
            return ""
        names = words.names(self.classes.labels[index] for index in np.flatnonzero(inside))
        if not filled_outside:
            return f"It is filled only for {names}, so it restates the target."
        if rate_inside > _NEARLY_ALL and rate_outside < _MAX_FILLED_OUTSIDE:
            return f"It is filled almost only for {names}, so it restates the target."
        return ""

    def _blank_only_for_one_class(self, blank_counts: Ints) -> str:
        emptiest = int(np.argmax(blank_counts / self.class_sizes))
        size = self.class_sizes[emptiest]
        if size >= _MIN_CLASS_ROWS and size == blank_counts[emptiest] == blank_counts.sum():
            name = words.quoted(self.classes.labels[emptiest])
            return f"It is blank only for {name}, so it restates the target."
        return ""

    def _leak_through_values(self, column: Column, values: Floats) -> str:
        if column.distinct > _MAX_VALUES_PER_CLASS * len(self.class_sizes) + _MAX_EXTRA_VALUES:
            return ""
        large_enough = self.class_sizes >= _MIN_CLASS_ROWS
        if np.count_nonzero(large_enough) < 2:
            return ""
        crosstab = self._crosstab(np.unique(values, return_inverse=True)[1])
        if self._class_decides_value(crosstab, large_enough) or (
            column.kind == "category" and self._value_decides_class(crosstab)
        ):
            return "Its values match the classes, so it restates the target."
        return ""

    def _class_decides_value(self, crosstab: Ints, large_enough: Mask) -> bool:
        """Whether each class has one value, and the rare ones mostly differ from the common one."""
        rows_with_mode = crosstab.max(axis=0)
        each_is_steady = (rows_with_mode >= _NEARLY_ALL * self.class_sizes)[large_enough].all()
        overall_agreement = rows_with_mode @ self.class_weights / self.classes.counts.sum()
        modes = crosstab.argmax(axis=0)[large_enough]
        mostly_differ = np.mean(modes[1:] != modes[0]) > 1 / 2
        return bool(each_is_steady and overall_agreement >= _PRACTICALLY_ALL and mostly_differ)

    def _value_decides_class(self, crosstab: Ints) -> bool:
        """Whether each value belongs to one class, and is frequent enough for that to mean something."""
        class_of_value = crosstab.argmax(axis=1)
        recalled = np.bincount(class_of_value, weights=crosstab.max(axis=1), minlength=len(self.class_sizes))
        all_recalled = (recalled >= _PRACTICALLY_ALL * self.class_sizes).all()
        values_of_rare_rows = np.count_nonzero(crosstab[:, 1:].any(axis=1))
        frequent = self.class_sizes[1:].sum() >= _MIN_RARE_ROWS_PER_VALUE * values_of_rare_rows
        return bool(all_recalled and frequent)

    def _suspicion(self, column: Column, values: Floats) -> str:
        if self.class_sizes[1:].sum() < _MIN_RARE_ROWS:
            return ""
        auc = self.auc_alone(column)
        if auc >= _SUSPICIOUS_AUC:
            return f"On its own it tells the classes apart almost perfectly (ROC AUC {auc:.2f})."
        if column.distinct > _BINS:
            return ""
        telling_value = self._value_of_rare_rows_only(values)
        if telling_value is None:
            return ""
        label = words.quoted(column.label(telling_value))
        common_class = words.quoted(self.classes.labels[0])
        return f"Where it is {label}, the class is practically never {common_class}."

    def _value_of_rare_rows_only(self, values: Floats) -> float | None:
        """The first value that many rare rows have, and practically no common row."""
        rare_total = self.classes.counts[1:].sum()
        if rare_total >= _MAX_RARE_SHARE * self.classes.counts.sum():
            return None
        distinct_values, keys = np.unique(values, return_inverse=True)
        crosstab = self._crosstab(keys) * self.class_weights
        rare_rows = crosstab[:, 1:].sum(axis=1)
        only_rare = rare_rows >= _PRACTICALLY_ALL * crosstab.sum(axis=1)
        frequent = rare_rows >= max(_MIN_ROWS_OF_TELLING_VALUE, _MIN_RARE_SHARE_OF_TELLING_VALUE * rare_total)
        telling = distinct_values[only_rare & frequent]
        return float(telling[0]) if len(telling) else None


def _bins(column: Column, values: Floats) -> Ints:
    """A bin for each value. Blanks have one of their own."""
    if not column.measured or column.distinct <= _BINS:
        return np.unique(values, return_inverse=True)[1]
    edges = np.sort(values)[:: 1 + len(values) // _BINS]
    return np.where(np.isnan(values), _BINS + 1, np.searchsorted(edges, values))


def _grouped_auc(scores: Floats, common_counts: Ints, rare_counts: Ints) -> float:
    """The ROC AUC of groups of rows that share a score: how often a rare row outranks a common one."""
    ranks = np.unique(scores, return_inverse=True)[1]
    common_by_rank = np.bincount(ranks, weights=common_counts)
    rare_by_rank = np.bincount(ranks, weights=rare_counts)
    outranked = np.cumsum(common_by_rank) - common_by_rank / 2  # A tie counts half.
    return float(safe_divide(rare_by_rank @ outranked, rare_by_rank.sum() * common_by_rank.sum()))
