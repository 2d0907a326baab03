"""Strategies that remove confusing or redundant rows, however many there are."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints, Mask, batches
from .neighbours import closest, has_other_class_near, nearest, squared_distances
from .task import SamplingTask

_MAX_EDITING_ROUNDS = 100
"""As in imbalanced-learn."""
_CONDENSING_BATCH = 512
_ROWS_PER_BATCH_INCREASE = 100_000
"""Rows are condensed a batch at a time, and a large class takes a multiple of that batch."""
_TIE_TOLERANCE = 1e-9
"""Squared distances this close count as equal."""


@dataclass(frozen=True, eq=False)
class CleaningSet:
    """The rows being cleaned. After SMOTE, they include the made ones."""

    task: SamplingTask
    points: Floats
    labels: Ints
    classes: list[int]
    """The classes that may lose rows."""

    def take(self, rows: Ints) -> "CleaningSet":
        return replace(self, points=self.points[rows], labels=self.labels[rows])

    def neighbours(self, rows: Ints, k: int) -> Ints:
        return nearest(self.points, self.points[rows], k, self.task.progress, own_indices=rows).indices

    def distance_to_rare(self, rows: Ints) -> Floats:
        """From each of `rows` to the nearest row of the smallest class."""
        rare_points = self.points[self.labels == self.task.smallest_class(self.labels)]
        _, distances = closest(rare_points, self.points[rows], self.task.progress)
        return distances


Cleaner = Callable[[CleaningSet], Mask]
"""Marks the rows to remove."""


def tomek(data: CleaningSet) -> Mask:
    """A Tomek link is two rows of different classes that are each other's nearest."""
    # Every link has an end outside the largest class, so that class need not be searched from.
    starts = np.flatnonzero(data.labels != np.argmax(data.task.cache.counts))
    ends = data.neighbours(starts, 1)[:, 0]
    across_classes = data.labels[starts] != data.labels[ends]
    starts, ends = starts[across_classes], ends[across_classes]
    mutual = data.neighbours(ends, 1)[:, 0] == starts
    linked = np.zeros(len(data.labels), dtype=bool)
    linked[np.r_[starts[mutual], ends[mutual]]] = True
    return linked & np.isin(data.labels, data.classes)


def enn(data: CleaningSet) -> Mask:
    return _edit(data, data.task.int_setting("edit_neighbours"))


def repeated_enn(data: CleaningSet) -> Mask:
    removed = np.zeros(len(data.labels), dtype=bool)
    for _ in range(_MAX_EDITING_ROUNDS):
        remaining = np.flatnonzero(~removed)
        removed[remaining] = enn(data.take(remaining))
        if not removed[remaining].any() or _shrunk_below_rare(data, removed):
            break
    return removed


def all_knn(data: CleaningSet) -> Mask:
    removed = np.zeros(len(data.labels), dtype=bool)
    for k in range(1, data.task.int_setting("edit_neighbours") + 1):
        remaining = np.flatnonzero(~removed)
        removed[remaining] = _edit(data.take(remaining), k)
        if _shrunk_below_rare(data, removed):
            break
    return removed


def _edit(data: CleaningSet, k: int) -> Mask:
    """Marks the rows that have another class among their `k` nearest."""
    removed = np.zeros(len(data.labels), dtype=bool)
    for label in data.classes:
        removed[data.labels == label] = has_other_class_near(
            data.points, data.labels, label, k, data.task.progress
        )
    return removed


def _shrunk_below_rare(data: CleaningSet, removed: Mask) -> bool:
    counts = np.bincount(data.labels[~removed], minlength=data.labels.max() + 1)
    return bool(counts[data.classes].min() < counts[data.task.smallest_class(data.labels)])


def neighbourhood_cleaning(data: CleaningSet) -> Mask:
    """Removes rows that their neighbours outvote, and the neighbours of rare rows that are outvoted."""
    k = data.task.int_setting("edit_neighbours")
    labels = data.labels
    classes_by_name = _classes_by_name(data.task.cache.class_names)

    def majority(voters: Ints) -> Ints:
        """A tied vote goes to the class whose name sorts first."""
        votes = [(labels[voters] == label).sum(axis=1) for label in classes_by_name]
        return classes_by_name[np.argmax(votes, axis=0)]

    # Only a row with another class near it can be outvoted.
    removed = _edit(data, k)
    doubtful = np.flatnonzero(removed)
    removed[doubtful] = majority(data.neighbours(doubtful, k)) != labels[doubtful]

    # As in imbalanced-learn, a rare row is one of its own k voters.
    rare = np.flatnonzero(labels == data.task.smallest_class(labels))
    neighbours = data.neighbours(rare, k)
    outvoted = majority(np.c_[rare, neighbours[:, : k - 1]]) != labels[rare]
    misleading = neighbours[outvoted].ravel()
    removed[misleading[np.isin(labels[misleading], data.classes)]] = True
    return removed


def _classes_by_name(names: tuple[str, ...]) -> Ints:
    """The labels in the order of their names, with 9 before 10."""

    def sort_key(label: int) -> tuple[int, str]:
        name = names[label]
        digits = len(name) if name.isdigit() else 0
        return digits, name

    return np.array(sorted(range(len(names)), key=sort_key))


def condensed_nn(data: CleaningSet) -> Mask:
    """Hart's rule: go through the rows, and keep each that those kept so far would get wrong."""
    removed = np.isin(data.labels, data.classes)
    for label in data.classes:
        rows = data.task.random.permutation(np.flatnonzero(data.labels == label))
        removed[_condense(data, rows)] = False
    return removed


def _condense(data: CleaningSet, rows: Ints) -> list[int]:
    """Keeps the first of `rows`, and each later one that is nearer to a rare row than to any kept so far."""
    progress = data.task.progress
    to_rare = data.distance_to_rare(rows)
    kept = [rows[0]]
    batch_size = _CONDENSING_BATCH * (1 + len(rows) // _ROWS_PER_BATCH_INCREASE)
    for batch in batches(len(rows), batch_size):
        progress.advance(batch.start / len(rows))
        _, to_kept = closest(data.points[kept], data.points[rows[batch]], progress.quiet())
        misclassified = to_kept > to_rare[batch]
        candidates = rows[batch][misclassified]

        # Keeping one candidate may put later ones of the same batch right.
        limits = to_rare[batch][misclassified] ** 2 + _TIE_TOLERANCE
        puts_right = squared_distances(data.points[candidates]) <= limits
        is_right = np.zeros(len(candidates), dtype=bool)
        for position, row in enumerate(candidates):
            if not is_right[position]:
                kept.append(row)
                is_right |= puts_right[position]
    return kept


def one_sided(data: CleaningSet) -> Mask:
    """Drops the rows that are nearer to one random row of their class than to any rare row, then Tomek links."""
    removed = np.zeros(len(data.labels), dtype=bool)
    for label in data.classes:
        rows = np.flatnonzero(data.labels == label)
        prototype = data.task.random.choice(rows)
        to_prototype = np.linalg.norm(data.points[rows] - data.points[prototype], axis=1)
        removed[rows] = to_prototype < data.distance_to_rare(rows)
        removed[prototype] = False
    remaining = np.flatnonzero(~removed)
    removed[remaining] = tomek(data.take(remaining))
    return removed
