"""What every strategy works from."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from .. import words
from ..arrays import Floats, Ints, Mask, Numbers, Random, rows_by_class
from ..caching import cached_property
from ..models.training import CrossFit
from ..models.training_set import TrainingSet
from ..progress import Progress
from ..recipe import Goal, Recipe
from ..synthesis.constraints import Constraints, learn_constraints
from ..synthesis.plan import SamplingPlan
from ..table.distances import DistanceEncoder, fit_distance_encoder
from ..table.rows import Rows, is_wide
from .neighbours import nearest, nearest_others
from .teacher import Teacher

_LabelAndK = tuple[int, int]


@dataclass(eq=False)
class NeighbourCache:
    """Training rows, and what has been worked out about them. Strategies tried on the same rows share it."""

    training: TrainingSet
    _neighbours_in_class: dict[_LabelAndK, Ints] = field(default_factory=dict)
    _other_class_shares: dict[_LabelAndK, Floats] = field(default_factory=dict)
    _points_by_class: dict[int, Floats] = field(default_factory=dict)
    _constraints: Constraints | None = None
    _teachers: dict[tuple[Goal, int], Teacher] = field(default_factory=dict)

    @property
    def rows(self) -> Rows:
        return self.training.rows

    @property
    def class_names(self) -> tuple[str, ...]:
        return self.training.classes.labels

    @property
    def labels(self) -> Ints:
        return self.rows.labels

    @cached_property
    def members(self) -> list[Ints]:
        """The rows of each class."""
        return rows_by_class(self.labels, len(self.class_names))

    @property
    def counts(self) -> Ints:
        return self.training.counts

    @cached_property
    def encoder(self) -> DistanceEncoder:
        return fit_distance_encoder(self.rows)

    @cached_property
    def points(self) -> Floats:
        """The rows as points, between which distances are measured."""
        return self.encoder.points(self.rows)

    def points_of(self, label: int) -> Floats:
        """The points of one class, which spares SMOTE from encoding the common rows."""
        if label not in self._points_by_class:
            self._points_by_class[label] = self.encoder.points(self.rows.take(self.members[label]))
        return self._points_by_class[label]

    def constraints(self, progress: Progress) -> Constraints:
        if self._constraints is None:
            self._constraints = learn_constraints(self.rows, progress)
        return self._constraints

    def teacher(self, recipe: Recipe, progress: Progress) -> Teacher:
        key = recipe.goal, recipe.seed
        if key not in self._teachers:
            self._teachers[key] = Teacher.learn(self.training, recipe, progress)
        return self._teachers[key]

    def teacher_of_all_rows(self, recipe: Recipe) -> CrossFit | None:
        """The blend that a strategy has fitted on these rows, unless it took a sample of them."""
        teacher = self._teachers.get((recipe.goal, recipe.seed))
        return teacher.fit if teacher and teacher.training is self.training else None

    def neighbours_in_class(self, label: int, k: int, progress: Progress) -> Ints:
        """For each row of the class, the `k` nearest other rows of its class."""
        if (label, k) not in self._neighbours_in_class:
            neighbours = nearest_others(self.points_of(label), k, progress).indices
            self._neighbours_in_class[label, k] = self.members[label][neighbours]
        return self._neighbours_in_class[label, k]

    def other_class_share(self, label: int, k: int, progress: Progress) -> Floats:
        """For each row of the class, the share of its `k` nearest rows that are of other classes."""
        if (label, k) not in self._other_class_shares:
            members = self.members[label]
            neighbours = nearest(self.points, self.points[members], k, progress, own_indices=members).indices
            self._other_class_shares[label, k] = (self.labels[neighbours] != label).mean(axis=1)
        return self._other_class_shares[label, k]


@dataclass(frozen=True, eq=False)
class SamplingTask:
    """One strategy's job. The strategy fills in `plan`."""

    cache: NeighbourCache
    wanted: Numbers
    """Rows of each class afterwards. Only for class weights can they be fractions."""
    recipe: Recipe
    settings: dict[str, float]
    random: Random
    progress: Progress
    plan: SamplingPlan = field(default_factory=SamplingPlan)

    @property
    def training_size(self) -> int:
        return len(self.cache.rows)

    @property
    def makes_rough_rows(self) -> bool:
        """Whether made rows go without grids and rules. Those of a fold are never exported."""
        training = self.cache.training
        return training.is_fold and is_wide(training.rows.columns)

    def constraints(self) -> Constraints:
        if self.makes_rough_rows:
            return Constraints(self.cache.rows, grids={}, rules=[])
        return self.cache.constraints(self.progress).for_recipe(self.recipe, self.cache.training.is_fold)

    def int_setting(self, name: str) -> int:
        return int(self.settings[name])

    def to_grow(self) -> Iterator[tuple[int, int]]:
        """Each class that needs more rows, and how many more."""
        for label, missing in enumerate(self.wanted - self.cache.counts):
            if missing > 0 and self.cache.counts[label] > 0:
                yield label, int(missing)

    def to_shrink(self) -> Iterator[tuple[int, int]]:
        """Each class that needs fewer rows, and how many it keeps."""
        for label, wanted in enumerate(self.wanted):
            if wanted < self.cache.counts[label]:
                yield label, int(wanted)

    def smallest_class(self, labels: Ints) -> int:
        """Of those that have any rows, tiny ones aside. A tie goes to the later class."""
        counts = self.cache.training.classes.without_tiny(np.bincount(labels))
        smallest_count = counts[counts > 0].min()
        return int(np.flatnonzero(counts == smallest_count)[-1])

    def quoted_name(self, label: int) -> str:
        return words.quoted(self.cache.training.classes.names[label])

    def note(self, sentence: str) -> None:
        self.plan.notes.append(sentence)


def apportion(total: int, weights: Numbers | Mask, random: Random | None = None) -> Ints:
    """Whole numbers in proportion to the weights, adding up to exactly `total`.

    This is systematic sampling: each is its exact share rounded up or down, by chance if `random` is given.
    """
    if random is None:
        order = np.arange(len(weights))
        offset = 0.5
    else:
        order = random.permutation(len(weights))
        offset = random.random()
    cumulative = np.cumsum(weights[order], dtype=float)
    boundaries = np.floor(cumulative / cumulative[-1] * total + offset)
    counts = np.empty(len(weights), dtype=np.int64)
    counts[order] = np.diff(np.r_[0, boundaries])
    return counts


def draw_seed(random: Random) -> int:
    """A `random_state` for scikit-learn, which does not take numpy's generators."""
    return int(random.integers(2**31))
