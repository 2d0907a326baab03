"""Columns that give the class away: by restating it, or by predicting it suspiciously well."""

import math
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from .. import words
from ..arrays import Floats, Ints, Mask, safe_divide, subsample_by_class
from .classes import Classes
from .column import Column
from .number_reading import limit_levels
from .roles import ColumnRole

_ROWS_SAMPLED = 6_000
_MIN_CLASS_ROWS = 5
"""A smaller class can match any column by chance."""
_PRACTICALLY_ALL = 0.99
_NEARLY_ALL = 0.9
_MOST = 0.5

# A mark is a value or a blank, or the lack of it. These say when one belongs to a class.
_MAX_CHANCE = 1e-6
"""The highest probability that the mark fell in that class by accident."""
_MIN_EXPECTED_OUTSIDE = 15
"""The other classes must have the mark more often than this, had they the same rate."""
_MAX_RELATIVE_RATE = 0.02
"""The other classes' rate of the mark, over the class's own."""
_MIN_EXPECTED_RARE = 30
"""As above, for the common class's marks: an honest predictor can miss a few rare rows by luck."""
_MARKS_TRIED = 3
"""Of each class, its commonest values."""

# A column whose values match the classes.
_MAX_VALUES_PER_CLASS = 3
_MAX_EXTRA_VALUES = 20
_MIN_RARE_ROWS_PER_VALUE = 3

# A column that ranks the rows.
_BINS = 24
"""A number or date column with more values than this is cut at its quantiles."""
_LEAKING_AUC = 0.98
_SUSPICIOUS_AUC = 0.93
_MIN_RARE_ROWS = 10

# A mark that only rare rows have, but too few of them for a leak.
_MIN_ROWS_OF_TELLING_MARK = 15
_MIN_RARE_SHARE_OF_TELLING_MARK = 0.05
_MAX_RARE_SHARE = 0.4
"""Where the rare classes make up more of the table, a value that only they have is no surprise."""


@dataclass(frozen=True, eq=False)
class _Mark:
    """The rows that hold one value, or those that hold any other. A blank is the value NaN."""

    value: float
    is_held: bool
    counts: Ints
    """Sampled rows of each class."""

    @property
    def is_about_blanks(self) -> bool:
        return math.isnan(self.value)

    def state(self, column: Column) -> str:
        """Follows "it is"."""
        if self.is_about_blanks:
            return "blank" if self.is_held else "filled"
        label = words.quoted(column.label(self.value))
        return label if self.is_held else f"other than {label}"


class LeakCheck:
    """Judges columns on a sample of rows. Class 0 is the common class, and all others count as rare."""

    def __init__(self, classes: Classes) -> None:
        self.classes = classes
        self.rows = classes.rows[subsample_by_class(classes.of_row[classes.rows], _ROWS_SAMPLED)]
        self.labels = classes.of_row[self.rows].astype(np.int64)
        self.class_sizes = np.bincount(self.labels)
        self._is_rare = self.labels > 0
        self._rare_share = self._is_rare.mean()
        # 0 to 3: whether a row is in the odd half, and whether it is rare.
        self._half_and_side = np.arange(len(self.rows)) % 2 * 2 + self._is_rare
        # How many rows of the file a sampled row of each class stands for.
        self.class_weights = classes.whole_counts / self.class_sizes
        # The sets of classes that a mark may belong to: each by itself, and the rare ones together.
        self._owners = np.eye(len(self.class_sizes), dtype=bool)
        if len(self.class_sizes) > 2:
            self._owners = np.vstack([self._owners, ~self._owners[0]])

    def review(self, column_role: ColumnRole) -> ColumnRole:
        """The same role, unless the column must be set aside or deserves a warning."""
        column = column_role.column
        if column.distinct == 0:
            return column_role
        distinct_values, keys = np.unique(column.values(self.rows), return_inverse=True)
        crosstab = self._crosstab(keys)
        marks = self._marks(column, distinct_values, crosstab)
        if column_role.role != "predictor":
            # It is no danger to our own model, but it would be exported to another.
            reason = self._leak_through_marks(column, marks)
            return _set_aside(column_role, reason) if reason else column_role

        has_enough_rare_rows = self.class_sizes[1:].sum() >= _MIN_RARE_ROWS
        auc = self._auc_alone(column, distinct_values, keys) if has_enough_rare_rows else 0.0
        reason = self._leak_through_values(column, crosstab) or self._leak_through_marks(column, marks)
        if not reason and auc >= _LEAKING_AUC:
            reason = f"On its own it tells the classes apart almost perfectly (ROC AUC {auc:.3f})."
        if reason:
            return _set_aside(column_role, reason)
        if auc >= _SUSPICIOUS_AUC:
            suspicion = f"On its own it tells the classes apart very well (ROC AUC {auc:.2f})."
            return replace(column_role, suspicion=suspicion)
        return replace(column_role, suspicion=self._telling_mark(column, marks))

    def _auc_alone(self, column: Column, distinct_values: Floats, keys: Ints) -> float:
        """The ROC AUC of this column alone, with each half of the rows scored by the other half's rates.

        For numbers and dates it is at least that of the values themselves, which needs nothing fitted.
        `keys` are the rows' indices among the sorted `distinct_values`.
        """
        is_rare = self._is_rare
        has_few_values = not column.measured or column.distinct <= _BINS
        bins = keys if has_few_values else _bins(distinct_values[keys], is_rare)
        shape = (int(bins.max()) + 1, 2, 2)
        # Rows by bin, by half, and by whether they are rare.
        counts = np.bincount(bins * 4 + self._half_and_side, minlength=4 * shape[0]).reshape(shape)
        common_counts, rare_counts = counts[:, :, 0], counts[:, :, 1]
        smoothed_rates = (rare_counts + self._rare_share) / (common_counts + rare_counts + 1)
        scores = smoothed_rates[:, ::-1]  # The halves change places.
        ranks = np.sort(scores, axis=None).searchsorted(scores.ravel())
        held_out = _grouped_auc(ranks, common_counts.ravel(), rare_counts.ravel())
        if not column.measured:
            return held_out
        rising = _grouped_auc(keys, ~is_rare, is_rare)
        return max(held_out, rising, 1 - rising)

    def _crosstab(self, keys: Ints) -> Ints:
        """Sampled rows by key and class."""
        class_count = len(self.class_sizes)
        counts = np.bincount(keys * class_count + self.labels, minlength=(keys.max() + 1) * class_count)
        return counts.reshape(-1, class_count)

    def _marks(self, column: Column, distinct_values: Floats, crosstab: Ints) -> list[_Mark]:
        """Blanks first, then each class's commonest values."""
        commonest = np.argsort(-crosstab, axis=0, kind="stable")[:_MARKS_TRIED].ravel()
        frequent = commonest[crosstab[commonest].sum(axis=1) >= _MIN_CLASS_ROWS]
        if column.kind == "number" and len(frequent):
            # A laboratory's ">500" is the end of an honest measurement, and no stand-in.
            limits = column.by_level[limit_levels(column.cells, column.by_level)]
            frequent = frequent[(distinct_values[frequent, None] != limits).all(axis=1)]
        tried = dict.fromkeys([*np.flatnonzero(np.isnan(distinct_values)).tolist(), *frequent.tolist()])
        held = [_Mark(float(distinct_values[key]), True, crosstab[key]) for key in tried]
        not_held = [_Mark(mark.value, False, self.class_sizes - mark.counts) for mark in held]
        return sorted([*held, *not_held], key=lambda mark: not mark.is_about_blanks)

    def _leak_through_marks(self, column: Column, marks: list[_Mark]) -> str:
        """A rare class's mark is named before the common class's, since it says more."""
        found = [
            (mark, owner) for mark in self._lopsided(marks) if (owner := self._owner_of(mark)) is not None
        ]
        if not found:
            return ""
        mark, owner = min(found, key=lambda pair: bool(pair[1][0]))
        names = words.names(self.classes.names[label] for label in np.flatnonzero(owner))
        if mark.counts[~owner].any():
            return f"It is {mark.state(column)} almost only for {names}, so it restates the target."
        return f"It is {mark.state(column)} only for {names}, so it restates the target."

    def _lopsided(self, marks: list[_Mark]) -> list[_Mark]:
        """Those that some class has far more often than another. Few are, and no others have an owner."""
        if not marks:
            return []
        rates = np.array([mark.counts for mark in marks]) / self.class_sizes
        return list(compress(marks, rates.min(axis=1) <= _MAX_RELATIVE_RATE * rates.max(axis=1)))

    def _owner_of(self, mark: _Mark) -> Mask | None:
        """The classes that the mark gives away, if any."""
        owners = self._owners
        rows_inside, rows_outside = owners @ self.class_sizes, ~owners @ self.class_sizes
        inside, outside = owners @ mark.counts, ~owners @ mark.counts
        coverage = inside / rows_inside
        in_file = mark.counts * self.class_weights
        purity = safe_divide(owners @ in_file, in_file.sum())

        gives_away = (coverage > _MOST) & (purity >= _NEARLY_ALL)
        if mark.is_about_blanks and not mark.is_held:
            # Cells are filled in because of the outcome, so that needs less: only there, or nearly always there.
            gives_away |= (outside == 0) | (coverage > _NEARLY_ALL)
        gives_away &= outside / rows_outside <= _MAX_RELATIVE_RATE * coverage

        chance = (rows_inside / self.class_sizes.sum()) ** (inside - outside).clip(0)
        min_expected = np.where(owners[:, 0], _MIN_EXPECTED_RARE, _MIN_EXPECTED_OUTSIDE)
        beyond_chance = (chance < _MAX_CHANCE) & (coverage * rows_outside > min_expected)
        is_exact = (coverage == 1) & (outside == 0) & (np.minimum(inside, rows_outside) >= _MIN_CLASS_ROWS)
        found = np.flatnonzero(gives_away & (beyond_chance | is_exact))
        return owners[found[0]] if len(found) else None

    def _leak_through_values(self, column: Column, crosstab: Ints) -> str:
        if column.distinct > _MAX_VALUES_PER_CLASS * len(self.class_sizes) + _MAX_EXTRA_VALUES:
            return ""
        large_enough = self.class_sizes >= _MIN_CLASS_ROWS
        if np.count_nonzero(large_enough) < 2:
            return ""
        if self._class_decides_value(crosstab, large_enough) or (
            column.kind == "category" and self._value_decides_class(crosstab)
        ):
            return "Its values match the classes, so it restates the target."
        return ""

    def _class_decides_value(self, crosstab: Ints, large_enough: Mask) -> bool:
        """Whether each class has one value, and the rare ones mostly differ from the common one."""
        rows_with_mode = crosstab.max(axis=0)
        each_is_steady = (rows_with_mode >= _NEARLY_ALL * self.class_sizes)[large_enough].all()
        overall_agreement = rows_with_mode @ self.class_weights / self.classes.whole_counts.sum()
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

    def _telling_mark(self, column: Column, marks: list[_Mark]) -> str:
        """The first mark that many rare rows have, and practically no common row."""
        rare_total = self.classes.whole_counts[1:].sum()
        if not marks or rare_total >= _MAX_RARE_SHARE * self.classes.whole_counts.sum():
            return ""
        min_rows = max(_MIN_ROWS_OF_TELLING_MARK, _MIN_RARE_SHARE_OF_TELLING_MARK * rare_total)
        in_file = np.array([mark.counts for mark in marks]) * self.class_weights
        needed = np.maximum(min_rows, _PRACTICALLY_ALL * in_file.sum(axis=1))
        for mark in compress(marks, in_file[:, 1:].sum(axis=1) >= needed):
            common_class = words.quoted(self.classes.names[0])
            return f"Where it is {mark.state(column)}, the class is practically never {common_class}."
        return ""


def _set_aside(column_role: ColumnRole, reason: str) -> ColumnRole:
    return ColumnRole(column_role.column, "ignored", reason, "always", column_role.links_rows, is_leak=True)


def _bins(values: Floats, is_rare: Mask) -> Ints:
    """A bin for each value. Blanks have one of their own."""
    # Half of the edges follow the rare rows, or they could all share a bin with common ones.
    by_side = [np.sort(values[side]) for side in (is_rare, ~is_rare)]
    edges = np.sort(np.concatenate([side[:: 1 + 2 * len(side) // _BINS] for side in by_side]))
    return np.where(np.isnan(values), len(edges) + 1, np.searchsorted(edges, values))


def _grouped_auc(ranks: Ints, common_counts: Ints | Mask, rare_counts: Ints | Mask) -> float:
    """The ROC AUC of groups of rows that share a rank: how often a rare row outranks a common one."""
    common_by_rank = np.bincount(ranks, weights=common_counts)
    rare_by_rank = np.bincount(ranks, weights=rare_counts)
    outranked = np.cumsum(common_by_rank) - common_by_rank / 2  # A tie counts half.
    return float(rare_by_rank @ outranked / max(rare_by_rank.sum() * common_by_rank.sum(), 1))
