"""What every strategy works from."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from .. import words
from ..arrays import Floats, Ints, Mask, Numbers, Random, rows_by_class
from ..caching import cached_property
from ..progress import Progress
from ..synthesis.patterns import Patterns, learn_patterns
from ..synthesis.plan import SamplingPlan
from ..table.distances import View, distance_view
from ..table.rows import Rows
from .neighbours import nearest


@dataclass(eq=False)
class NeighbourCache:
    """Training rows, and what has been worked out about them. Strategies tried on the same rows share it."""

    rows: Rows
    class_names: tuple[str, ...]
    _neighbours: dict[tuple[int, int, bool], Ints] = field(default_factory=dict)
    _points: dict[int, Floats] = field(default_factory=dict)
    _patterns: Patterns | None = None

    @property
    def labels(self) -> Ints:
        return self.rows.labels

    @cached_property
    def members(self) -> list[Ints]:
        return rows_by_class(self.labels, len(self.class_names))

    @cached_property
    def counts(self) -> Ints:
        return np.array([len(rows) for rows in self.members])

    @cached_property
    def view(self) -> View:
        return distance_view(self.rows)

    @cached_property
    def points(self) -> Floats:
        return self.view.points(self.rows)

    def points_of(self, label: int) -> Floats:
        if label not in self._points:
            self._points[label] = self.view.points(self.rows.take(self.members[label]))
        return self._points[label]

    def patterns(self, progress: Progress) -> Patterns:
        self._patterns = self._patterns or learn_patterns(self.rows, progress)
        return self._patterns

    def kin(self, label: int, k: int, progress: Progress) -> Ints:
        """For each row of the class, the `k` nearest others of its class."""
        if (label, k, True) not in self._neighbours:
            points = self.points_of(label)
            found = nearest(points, points, k, progress, np.arange(len(points)))[0]
            self._neighbours[label, k, True] = self.members[label][found]
        return self._neighbours[label, k, True]

    def stranger_share(self, label: int, k: int, progress: Progress) -> Floats:
        """For each row of the class, the share of its `k` nearest rows that are of other classes."""
        if (label, k, False) not in self._neighbours:
            members = self.members[label]
            self._neighbours[label, k, False] = nearest(
                self.points, self.points[members], k, progress, members
            )[0]
        return (self.labels[self._neighbours[label, k, False]] != label).mean(axis=1)


@dataclass(frozen=True, eq=False)
class SamplingTask:
    """One strategy's job. The strategy fills in `plan`."""

    ground: NeighbourCache
    wanted: Ints
    """Rows of each class afterwards."""
    settings: dict[str, float]
    random: Random
    progress: Progress
    plan: SamplingPlan = field(default_factory=SamplingPlan)

    def whole(self, setting: str) -> int:
        return int(self.settings[setting])

    def to_grow(self) -> Iterator[tuple[int, int]]:
        """Each class that needs more rows, and how many more."""
        for label, more in enumerate(self.wanted - self.ground.counts):
            if more > 0 and self.ground.counts[label]:
                yield label, int(more)

    def to_shrink(self) -> Iterator[tuple[int, int]]:
        """Each class that needs fewer rows, and how many it keeps."""
        for label, wanted in enumerate(self.wanted):
            if wanted < self.ground.counts[label]:
                yield label, int(wanted)

    def note(self, label: int, sentence: str) -> None:
        """Adds a note, with the class's name in place of `{}`."""
        self.plan.notes.append(sentence.format(words.quoted(self.ground.class_names[label])))


def apportion(total: int, weights: Numbers | Mask, random: Random | None = None) -> Ints:
    """Whole numbers in proportion to the weights, adding up to exactly `total`."""
    order = np.arange(len(weights)) if random is None else random.permutation(len(weights))
    running = np.cumsum(weights[order], dtype=float)
    marks = np.floor(running / running[-1] * total + (0.5 if random is None else random.random()))
    shares = np.empty(len(weights), dtype=np.int64)
    shares[order] = np.diff(np.r_[0, marks])
    return shares


def smallest_class(labels: Ints) -> int:
    counts = np.bincount(labels)
    return int(np.flatnonzero(counts == counts[counts > 0].min())[-1])
