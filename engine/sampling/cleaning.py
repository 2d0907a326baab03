"""Strategies that remove confusing or redundant rows, however many there are."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints, Mask, batches
from .neighbours import has_stranger_near, nearest
from .task import SamplingTask, smallest_class

_MOST_ROUNDS = 100
_CONDENSED_AT_ONCE = 512


@dataclass(frozen=True, eq=False)
class CleaningSet:
    """The rows being cleaned. After SMOTE, they include the made ones."""

    task: SamplingTask
    points: Floats
    labels: Ints
    classes: list[int]
    """The classes that may lose rows."""

    def among(self, rows: Ints) -> "CleaningSet":
        return replace(self, points=self.points[rows], labels=self.labels[rows])

    def neighbours(self, rows: Ints, k: int) -> Ints:
        return nearest(self.points, self.points[rows], k, self.task.progress, rows)[0]


Cleaner = Callable[[CleaningSet], Mask]
"""Marks the rows to remove."""


def tomek(field: CleaningSet) -> Mask:
    # Every link has an end outside the largest class, so that class need not be searched from.
    starts = np.flatnonzero(field.labels != np.argmax(field.task.ground.counts))
    ends = field.neighbours(starts, 1)[:, 0]
    across = field.labels[starts] != field.labels[ends]
    starts, ends = starts[across], ends[across]
    mutual = field.neighbours(ends, 1)[:, 0] == starts
    linked = np.zeros(len(field.labels), dtype=bool)
    linked[np.r_[starts[mutual], ends[mutual]]] = True
    return linked & np.isin(field.labels, field.classes)


def _edit(field: CleaningSet, k: int) -> Mask:
    removed = np.zeros(len(field.labels), dtype=bool)
    for label in field.classes:
        removed[field.labels == label] = has_stranger_near(
            field.points, field.labels, label, k, field.task.progress
        )
    return removed


def enn(field: CleaningSet) -> Mask:
    return _edit(field, field.task.whole("edit_neighbours"))


def _has_gone_far_enough(field: CleaningSet, removed: Mask) -> bool:
    left = np.bincount(field.labels[~removed], minlength=field.labels.max() + 1)
    return bool(left[field.classes].min() < left[smallest_class(field.labels)])


def repeated_enn(field: CleaningSet) -> Mask:
    removed = np.zeros(len(field.labels), dtype=bool)
    for _ in range(_MOST_ROUNDS):
        left = np.flatnonzero(~removed)
        removed[left] = enn(field.among(left))
        if not removed[left].any() or _has_gone_far_enough(field, removed):
            break
    return removed


def all_knn(field: CleaningSet) -> Mask:
    removed = np.zeros(len(field.labels), dtype=bool)
    for k in range(1, field.task.whole("edit_neighbours") + 1):
        left = np.flatnonzero(~removed)
        removed[left] = _edit(field.among(left), k)
        if _has_gone_far_enough(field, removed):
            break
    return removed


def neighbourhood_cleaning(field: CleaningSet) -> Mask:
    k, labels = field.task.whole("edit_neighbours"), field.labels
    names = field.task.ground.class_names
    # A tied vote goes to the class whose name sorts first.
    by_name = np.array(
        sorted(
            range(len(names)), key=lambda label: (names[label].isdigit() * len(names[label]), names[label])
        )
    )

    def vote(voters: Ints) -> Ints:
        return by_name[np.argmax([(labels[voters] == label).sum(axis=1) for label in by_name], axis=0)]

    removed = _edit(field, k)
    doubtful = np.flatnonzero(removed)
    removed[doubtful] = vote(field.neighbours(doubtful, k)) != labels[doubtful]
    rare = np.flatnonzero(labels == smallest_class(labels))
    around = field.neighbours(rare, k)
    misleading = around[vote(np.c_[rare, around[:, : k - 1]]) != labels[rare]].ravel()
    removed[misleading[np.isin(labels[misleading], field.classes)]] = True
    return removed


def _distance_to_rare(field: CleaningSet, rows: Ints) -> Floats:
    rare = field.points[field.labels == smallest_class(field.labels)]
    return nearest(rare, field.points[rows], 1, field.task.progress)[1][:, 0]


def condensed_nn(field: CleaningSet) -> Mask:
    """Hart's rule: go through the rows, and keep each that those kept so far would get wrong."""
    removed, progress = np.isin(field.labels, field.classes), field.task.progress
    for label in field.classes:
        rows = field.task.random.permutation(np.flatnonzero(field.labels == label))
        reach, kept = _distance_to_rare(field, rows), [rows[0]]
        for part in batches(len(rows), _CONDENSED_AT_ONCE * (1 + len(rows) // 100_000)):
            progress.advance(part.start / len(rows))
            wrong = (
                nearest(field.points[kept], field.points[rows[part]], 1, progress.quiet())[1][:, 0]
                > reach[part]
            )
            waiting, their_reach = rows[part][wrong], reach[part][wrong]
            points = field.points[waiting].astype(float)
            lengths = (points**2).sum(axis=1)
            covers = np.add.outer(lengths, lengths) - 2 * points @ points.T <= their_reach**2 + 1e-9
            covered = np.zeros(len(waiting), dtype=bool)
            for place, row in enumerate(waiting):
                if not covered[place]:
                    kept.append(row)
                    covered |= covers[place]
        removed[kept] = False
    return removed


def one_sided(field: CleaningSet) -> Mask:
    removed = np.zeros(len(field.labels), dtype=bool)
    for label in field.classes:
        rows = np.flatnonzero(field.labels == label)
        seed = field.task.random.choice(rows)
        removed[rows] = np.linalg.norm(field.points[rows] - field.points[seed], axis=1) < _distance_to_rare(
            field, rows
        )
        removed[seed] = False
    left = np.flatnonzero(~removed)
    removed[left] = tomek(field.among(left))
    return removed
