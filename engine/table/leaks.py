"""Columns that give the class away: by restating it, or by predicting it suspiciously well."""

from dataclasses import replace

import numpy as np

from .. import words
from ..arrays import Floats, Ints, safe_divide, subsample_by_class
from .classes import Classes
from .column import Column
from .roles import ColumnRole

_ROWS_JUDGED = 6_000
_BANDS = 24
_SUSPICIOUS_AUC = 0.93
_CHANCE = 1e-6


class LeakCheck:
    def __init__(self, classes: Classes) -> None:
        self.classes = classes
        self.rows = classes.rows[subsample_by_class(classes.of_row[classes.rows], _ROWS_JUDGED)]
        self.labels = classes.of_row[self.rows].astype(np.int64)
        self.sizes = np.bincount(self.labels)
        self.weights = classes.counts / self.sizes

    def review(self, column_role: ColumnRole) -> ColumnRole:
        if column_role.column.distinct == 0:
            return column_role
        values = column_role.column.values(self.rows)
        reason = self._told_by_blanks(values) or (
            column_role.role == "predictor" and self._restates(column_role.column, values)
        )
        if reason:
            return ColumnRole(column_role.column, "ignored", reason, "always", column_role.links_rows)
        if column_role.role == "predictor":
            return replace(column_role, suspicion=self._suspicion(column_role.column, values))
        return column_role

    def _tally(self, keys: Ints) -> Ints:
        """Rows by key and class."""
        classes = len(self.sizes)
        return np.bincount(keys * classes + self.labels, minlength=(keys.max() + 1) * classes).reshape(
            -1, classes
        )

    def _told_by_blanks(self, values: Floats) -> str:
        blank = np.isnan(values)
        if blank.all() or not blank.any():
            return ""
        filled, empty = self._tally(blank.astype(int))
        main = int(np.argmax(filled / self.sizes))
        for owners in (np.arange(len(filled)) == main, np.arange(len(filled)) > 0):
            share = self.sizes[owners].sum() / self.sizes.sum()
            inside, outside = filled[owners].sum(), filled[~owners].sum()
            cover, spill = inside / self.sizes[owners].sum(), outside / self.sizes[~owners].sum()
            beyond_chance = share**inside < _CHANCE and cover * self.sizes[~owners].sum() > 15
            if beyond_chance and (not outside or (cover > 0.9 and spill < 0.02)):
                who = words.names(
                    label for label, owner in zip(self.classes.labels, owners, strict=True) if owner
                )
                return (
                    f"It is filled {'almost ' if outside else ''}only for {who}, so it restates the target."
                )
        main = int(np.argmax(empty / self.sizes))
        exact = empty[main] == self.sizes[main] == empty.sum() and empty[main] >= 5
        return (
            f"It is blank only for {words.quoted(self.classes.labels[main])}, so it restates the target."
            if exact
            else ""
        )

    def _restates(self, column: Column, values: Floats) -> str:
        if column.distinct > 3 * len(self.sizes) + 20:
            return ""
        tally = self._tally(np.unique(values, return_inverse=True)[1])
        solid = self.sizes >= 5
        # Each class has one value, and the rare ones mostly differ from the common one…
        usual = tally.argmax(axis=0)[solid]
        steady = (tally.max(axis=0)[solid] >= 0.9 * self.sizes[solid]).all()
        agreement = tally.max(axis=0) @ self.weights / self.classes.counts.sum()
        follows_class = (
            len(usual) > 1 and steady and agreement >= 0.99 and np.mean(usual[1:] != usual[0]) > 0.5
        )
        # …or each category belongs to one class, and is frequent enough for that to mean something.
        told = np.bincount(tally.argmax(axis=1), tally.max(axis=1), len(self.sizes))
        gives_class = column.kind == "category" and solid.sum() > 1 and (told >= 0.99 * self.sizes).all()
        gives_class &= self.sizes[1:].sum() >= 3 * np.count_nonzero(tally[:, 1:].any(axis=1))
        return (
            "Its values match the classes, so it restates the target." if follows_class or gives_class else ""
        )

    def strength(self, column: Column, values: Floats) -> float:
        """The ROC AUC of this column alone, learned on half of the rows and scored on the other half."""
        bands, rare = _bands(column, values), self.labels > 0
        halves = np.arange(len(bands)) % 2
        tally = np.bincount(bands * 4 + halves * 2 + rare, minlength=4 * bands.max() + 4).reshape(-1, 2, 2)
        rates = (tally[:, :, 1] + rare.mean()) / (tally.sum(axis=2) + 1)
        places = np.unique(rates[:, ::-1].ravel(), return_inverse=True)[1]
        commons, rares = (np.bincount(places, tally[:, :, side].ravel()) for side in (0, 1))
        return float(safe_divide(rares @ (np.cumsum(commons) - commons / 2), rares.sum() * commons.sum()))

    def _suspicion(self, column: Column, values: Floats) -> str:
        if self.sizes[1:].sum() < 10:
            return ""
        if (strength := self.strength(column, values)) >= _SUSPICIOUS_AUC:
            return f"On its own it tells the classes apart almost perfectly (ROC AUC {strength:.2f})."
        if column.distinct > _BANDS:
            return ""
        found, keys = np.unique(values, return_inverse=True)
        tally = self._tally(keys) * self.weights
        rare_rows, all_rare = tally[:, 1:].sum(axis=1), self.classes.counts[1:].sum()
        certain = (rare_rows >= 0.99 * tally.sum(axis=1)) & (rare_rows >= max(15, 0.05 * all_rare))
        if certain.any() and all_rare < 0.4 * self.classes.counts.sum():
            value, common = column.label(found[np.argmax(certain)]), self.classes.labels[0]
            return (
                f"Where it is {words.quoted(value)}, the class is practically never {words.quoted(common)}."
            )
        return ""


def _bands(column: Column, values: Floats) -> Ints:
    if column.measured and column.distinct > _BANDS:
        ordered = np.sort(values)
        return np.where(
            np.isnan(values), _BANDS + 1, np.searchsorted(ordered[:: 1 + len(ordered) // _BANDS], values)
        )
    return np.unique(values, return_inverse=True)[1]
