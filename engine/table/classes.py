"""The classes in the target column, as the recipe groups them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import limits, words
from ..arrays import Floats, Ints, Numbers
from ..caching import cached_property
from ..errors import UserError
from ..recipe import Recipe
from .column import Column, category_key

NO_CLASS = -1
LEFT_OUT = -2
_MOST_NUMERIC_CLASSES = 30


@dataclass(frozen=True, eq=False)
class Classes:
    labels: tuple[str, ...]
    """From the largest class to the smallest."""
    of_row: Ints
    positive: int
    """The class of interest."""
    found: dict[str, int]
    """The file's own classes, before any were merged or left out."""
    grouping: dict[str, str]
    """The file's classes that count as another."""
    notes: tuple[str, ...]

    @cached_property
    def rows(self) -> Ints:
        return np.flatnonzero(self.of_row >= 0)

    @cached_property
    def counts(self) -> Ints:
        return self.count(self.rows)

    def count(self, rows: Ints) -> Ints:
        return np.bincount(self.of_row[rows], minlength=len(self.labels))

    def named(self, figures: Numbers) -> dict[str, Any]:
        return dict(zip(self.labels, figures.tolist(), strict=True))

    def index(self, label: str) -> int:
        return self.labels.index(match_label(label, self.labels))


def match_label(label: str, labels: tuple[str, ...] | list[str]) -> str:
    if label in labels:
        return label
    for known in labels:
        if category_key(known.strip("'\"")) == category_key(label.strip("'\"")):
            return known
    raise UserError(f"There is no class {words.quoted(label)}. The classes are {words.names(labels, 12)}.")


def unfit_as_target(column: Column) -> str:
    """Why the column cannot be the target, or "" if it can."""
    name, different = words.quoted(column.name), column.distinct
    instead = "Choose the column that says which class each row is in"
    if different == 0:
        return f"{name} is empty. {instead}."
    if different == 1:
        only = words.quoted(column.label(float(np.nanmax(column.by_level))))
        blanks = " If its blanks mean “no”, fill them in first." if column.blanks else ""
        return f"{name} has only one class, {only}, so there is nothing to balance. {instead}.{blanks}"
    fractions = column.kind == "number" and bool((column.by_level % 1 > 0).any())
    mostly_single = different > max(5, 0.5 * (len(column.cells) - column.blanks))
    if column.measured and (different > (10 if fractions else _MOST_NUMERIC_CLASSES) or mostly_single):
        return (
            f"{name} looks like a measurement, with {different:,} different values, and not like classes. "
            f"{instead}, or change its kind to category."
        )
    if different > limits.CLASSES or mostly_single:
        return (
            f"{name} has {different:,} different values, too many to be classes (at most {limits.CLASSES}). "
            f"{instead}."
        )
    return ""


def find_classes(column: Column, recipe: Recipe) -> Classes:
    if problem := unfit_as_target(column):
        raise UserError(problem)
    filled = ~np.isnan(column.by_level)
    values, of_level = np.unique(column.by_level[filled], return_inverse=True)
    own = [column.label(value) for value in values]
    if column.kind == "number":
        own = [f"{value:.0f}" if value % 1 == 0 and label.rstrip("0").endswith((".", ",")) else label
               for label, value in zip(own, values, strict=True)]  # fmt: skip
    sizes = np.bincount(of_level, column.cells.counts()[filled]).astype(int)
    found = {own[place]: int(sizes[place]) for place in np.argsort(-sizes, kind="stable")}

    left_out = {match_label(label, own) for label in recipe.leave_out}
    group = {label: label for label in own if label not in left_out}
    for label, into in recipe.merge.items():
        if (label := match_label(label, own)) in group:
            group[label] = next(
                (known for known in own if category_key(known) == category_key(into)), into.strip()
            )
    totals = _totals(group, found)
    positive = match_label(recipe.positive, list(totals)) if recipe.positive else next(reversed(totals), "")
    if recipe.against_rest and len(totals) > 2:
        group = {label: into if into == positive else f"not {positive}" for label, into in group.items()}
        totals = _totals(group, found)
    if len(totals) < 2:
        raise UserError("Fewer than two classes are left after merging and leaving out. Keep at least two.")

    labels = tuple(totals)
    by_level = np.full(len(filled), NO_CLASS, dtype=np.int8)
    by_level[filled] = np.array(
        [labels.index(group[label]) if label in group else LEFT_OUT for label in own]
    )[of_level]
    grouping = {label: into for label, into in group.items() if label != into}
    notes = _notes(column, values, found, left_out, grouping)
    return Classes(labels, by_level[column.cells.codes], labels.index(positive), found, grouping, notes)


def _totals(group: dict[str, str], found: dict[str, int]) -> dict[str, int]:
    totals: dict[str, int] = {}
    for label, into in group.items():
        totals[into] = totals.get(into, 0) + found[label]
    return dict(sorted(totals.items(), key=lambda item: -item[1]))


def _notes(
    column: Column, values: Floats, found: dict[str, int], left_out: set[str], grouping: dict[str, str]
) -> tuple[str, ...]:
    notes = []
    for value in values:
        spellings = list(dict.fromkeys(column.cells.texts.filter(column.by_level == value).to_pylist()))
        if len(spellings) > 1:
            notes.append(f"{words.listing(f'“{text}”' for text in spellings)} count as one class.")
    if column.blanks:
        notes.append(
            f"{words.count(column.blanks)} with no class in {words.quoted(column.name)} "
            f"{'is' if column.blanks == 1 else 'are'} left out, and listed in the lineage."
        )
    if left_out:
        rows = words.count(sum(found[label] for label in left_out))
        notes.append(f"Left out on request: {words.names(sorted(left_out))} ({rows}).")
    for into in dict.fromkeys(grouping.values()):
        merged = words.names(label for label in grouping if grouping[label] == into)
        notes.append(f"Rows of {merged} count as {words.quoted(into)}. Their cells are exported unchanged.")
    return tuple(notes)
