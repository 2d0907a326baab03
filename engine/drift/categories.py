"""Finds the categories that are new, that have vanished, and that seem to have been renamed."""

from dataclasses import dataclass

import numpy as np

from .. import words
from ..arrays import Ints
from ..table.column import Column, read_categories
from .comparing import best_pairs, count_p_values, name_likeness

_MOST_NAMED = 30
"""Of each sort, the commonest."""
_LIKELY = 0.7
"""Of name and share together, each from 0 to 1."""
_SURPRISING = 0.01
"""The chance below which a category's absence is worth a word."""


@dataclass(frozen=True, eq=False)
class CategoryChange:
    column: str
    new: dict[str, int]
    """The rows of each category that training never saw, commonest first."""
    vanished: dict[str, int]
    """The training rows of each category that should have turned up, and did not."""
    suggestions: dict[str, str]
    """The training category that a new one seems to be."""
    choices: tuple[str, ...]
    """The training categories that are worth offering."""
    new_kinds: int
    """How many new categories there are, named or not."""
    new_rows: int
    p_value: float
    """The chance of the most surprising of these in a file like the training file."""
    is_closed: bool
    """Whether training saw every category more than once, so that no more were to be expected."""

    @property
    def vanished_sentence(self) -> str:
        named = [
            f"{words.quoted(label)} ({words.count(rows, 'training row')})"
            for label, rows in self.vanished.items()
        ]
        return f"Gone from {words.quoted(self.column)}: {words.listing(named)}."


def category_counts(training: Column, *others: Column) -> list[Ints]:
    """The rows of each training category in each column. The last count is of categories never seen."""
    size = int(np.nanmax(training.by_level, initial=0)) + 2

    def counts(column: Column) -> Ints:
        filled = ~np.isnan(column.by_level)
        categories, rows = column.by_level[filled].astype(int), column.cells.counts()[filled]
        return np.bincount(categories, rows, size).astype(int)

    return [counts(column) for column in (training, *others)]


def category_change(training: Column, new: Column, typical: Column) -> CategoryChange | None:
    """`new` has been read in the training column's terms. `typical` is that column in the real class shares."""
    if training.measured or not new.filled:
        return None
    before, after, usual = category_counts(training, new, typical)
    unseen, unseen_counts = _unseen_categories(new, len(before) - 1)
    commonest = np.argsort(-before, kind="stable")[: np.count_nonzero(before)]
    absent = commonest[after[commonest] == 0][:_MOST_NAMED]
    absent_p = count_p_values(after[absent], new.filled, usual[absent], typical.filled)
    unseen_p = count_p_values(unseen_counts, new.filled, np.zeros(len(unseen_counts)), training.filled)
    absent_rows = {training.label(code): int(before[code]) for code in absent.tolist()}

    likeness = {}
    for new_label, rows in unseen.items():
        for (old_label, old_rows), p_value in zip(absent_rows.items(), absent_p, strict=True):
            shares = (rows / new.filled, old_rows / training.filled)
            # Like shares say nothing where the old category could well be absent by chance.
            by_share = min(shares) / max(shares) if p_value < _SURPRISING else 0.0
            likeness[new_label, old_label] = name_likeness(new_label, old_label) + by_share
    is_closed = not (before == 1).any()
    if not is_closed and unseen_p.min(initial=1) >= _SURPRISING:
        # Among many rare names, some new one always resembles some old one.
        likeness = {}
    suggestions = best_pairs(likeness, _LIKELY)
    vanished = {
        label: rows
        for (label, rows), p_value in zip(absent_rows.items(), absent_p, strict=True)
        if p_value < _SURPRISING or label in suggestions.values()
    }
    if not unseen and not vanished:
        return None
    choices = [*absent_rows, *(training.label(code) for code in commonest[:_MOST_NAMED].tolist())]
    # Bonferroni's correction, for every category that could have surprised.
    p_value = float(np.r_[absent_p, unseen_p].min()) * (len(commonest) + len(unseen_counts))
    return CategoryChange(
        column=training.name,
        new=unseen,
        vanished=vanished,
        suggestions=suggestions,
        choices=tuple(dict.fromkeys(choices)),
        new_kinds=len(unseen_counts),
        new_rows=int(after[-1]),
        p_value=p_value,
        is_closed=is_closed,
    )


def _unseen_categories(new: Column, unseen_code: int) -> tuple[dict[str, int], Ints]:
    """The rows of the commonest by name, and the rows of each."""
    levels = np.flatnonzero(new.by_level == unseen_code)
    if not len(levels):
        return {}, levels
    categories = read_categories(new.cells, ordered=False)[levels]
    _, first, category_of_level = np.unique(categories, return_index=True, return_inverse=True)
    counts = np.bincount(category_of_level, new.cells.counts()[levels]).astype(int)
    commonest = np.argsort(-counts, kind="stable")[:_MOST_NAMED]
    labels = new.cells.texts.take(levels[first[commonest]]).to_pylist()
    named = {label.strip(): rows for label, rows in zip(labels, counts[commonest].tolist(), strict=True)}
    return named, counts
