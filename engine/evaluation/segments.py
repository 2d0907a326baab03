"""Who the cases are: the segments in which a class is commonest, found on some rows and checked on others."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints, Mask
from ..models.folds import draw_share
from ..models.training_set import TrainingSet
from ..progress import Progress
from .conditions import Condition, Sample, is_notably_commoner
from .directions import Direction, find_directions
from .intervals import Estimate
from .scorer import Scorer

Bits = NDArray[np.uint64]
"""A mask of rows, packed so that thousands of conditions can be counted at once."""

_MOST_CLASSES = 3
_MOST_SEGMENTS = 3
_MOST_CONDITIONS = 3
_FEWEST_CASES = 8
_LEAST_SHARE_OF_CASES = 0.05
"""A segment must add this many cases, and this share of them, to those in the segments before it."""
_MOST_OVERLAP = 0.5
"""Two segments that share more than this part of the smaller one say the same thing."""
_SIZE_EXPONENT = 1 / 3
"""A segment's merit is its excess rate times its size to this power: twice the rate is worth 8 times the rows."""
_BEAM_WIDTH = 6
_MOST_CANDIDATES = 3_000
"""A wide table keeps the conditions that are best by themselves."""
_CHECKED_SHARE = 1 / 3
"""Of the training rows, where the test rows are too few to check on."""
_FEWEST_TO_CONFIRM = 2
"""Cases among the checked rows. Wilson's interval is too sure of a single one."""
_FEWEST_ROWS_TO_CONFIRM = 10
"""Two cases in four rows may beat chance, but "50%" is then no rate to act on."""
_CHECK_STREAM = 4
"""Added to the seed, so that this draw shares no random numbers with the split or the folds."""


@dataclass(frozen=True)
class Segment:
    conditions: tuple[Condition, ...]
    rate_when_found: float
    rows: int
    """Like the fields below, among the rows that it was checked on."""
    cases: int
    rate: Estimate
    overall_rate: float

    @property
    def is_too_small(self) -> bool:
        return self.cases < _FEWEST_TO_CONFIRM or self.rows < _FEWEST_ROWS_TO_CONFIRM

    @property
    def outcome(self) -> Literal["held", "unconfirmed", "failed"]:
        if not self.is_too_small and self.rate.low > self.overall_rate:
            return "held"
        return "failed" if self.rows and self.rate.value <= self.overall_rate else "unconfirmed"


@dataclass(frozen=True)
class ClassProfile:
    label: int
    directions: list[Direction]
    segments: list[Segment]
    checked_cases: int


@dataclass(frozen=True)
class Profiles:
    by_class: list[ClassProfile]
    searched_rows: int
    checked_rows: int
    on_test_rows: bool


def profile_classes(
    training: TrainingSet, test: TrainingSet | None, seed: int, progress: Progress
) -> Profiles:
    """With no `test`, a part of the training rows is held out for the check."""
    searched, checked = (training, test) if test else _hold_out(training, seed)
    labels = _classes_to_profile(searched) if len(checked) else []
    if not labels:
        return Profiles([], len(searched), len(checked), test is not None)
    scorer = Scorer.of(checked)
    by_class = []
    for label in labels:
        progress.check()
        sample = Sample.of(searched, label, len(labels))
        is_case = checked.labels == label
        overall_rate = float(np.average(is_case, weights=scorer.weights))
        segments = []
        for conditions, rate in _Search(sample, progress).segments():
            inside = _rows_meeting(conditions, checked)
            rows, cases = int(inside.sum()), int(is_case[inside].sum())
            checked_rate = scorer.share_of(label, inside)
            segments.append(Segment(conditions, rate, rows, cases, checked_rate, overall_rate))
        by_class.append(ClassProfile(label, find_directions(sample), segments, int(is_case.sum())))
    return Profiles(by_class, len(searched), len(checked), test is not None)


def _hold_out(training: TrainingSet, seed: int) -> tuple[TrainingSet, TrainingSet]:
    random = np.random.default_rng([seed, _CHECK_STREAM])
    is_held_out = draw_share(training.labels, training.groups, _CHECKED_SHARE, random)
    return training.take(np.flatnonzero(~is_held_out)), training.take(np.flatnonzero(is_held_out))


def _classes_to_profile(training: TrainingSet) -> list[int]:
    """The class of interest; and with several, the rarest others that have rows enough, but not the largest."""
    labels = [training.classes.positive]
    if not training.averaging.binary:
        labels += np.argsort(training.counts, kind="stable")[:-1].tolist()
    usable = [label for label in labels if _FEWEST_CASES <= training.counts[label] < len(training)]
    return list(dict.fromkeys(usable))[:_MOST_CLASSES]


def _rows_meeting(conditions: tuple[Condition, ...], rows: TrainingSet) -> Mask:
    masks = [condition.holds(condition.column.values(rows.rows.real)) for condition in conditions]
    return np.logical_and.reduce(masks)


def _pack(masks: Mask) -> Bits:
    padding = -masks.shape[-1] % 64
    padded = np.concatenate([masks, np.zeros((*masks.shape[:-1], padding), dtype=bool)], axis=-1)
    return np.packbits(padded, axis=-1).view(np.uint64)


def _count(bits: Bits) -> Ints:
    return np.bitwise_count(bits).sum(axis=-1, dtype=np.int64)


class _Search:
    """A beam search for one segment after another, each judged on the rows that the earlier ones leave.

    A segment is a tuple of indices into the conditions.
    """

    def __init__(self, sample: Sample, progress: Progress) -> None:
        self._sample = sample
        self._progress = progress
        self._all_rows = _pack(np.ones(len(sample.is_case), dtype=bool))
        self._cases = _pack(sample.is_case)
        self._uncovered = self._all_rows
        self._chosen: list[Bits] = []
        self._totals = sample.counts(self._mask(self._all_rows))

        conditions = [condition for splits in sample.splits for condition in splits.conditions]
        sizes = [len(splits.conditions) for splits in sample.splits]
        bits = np.vstack(
            [
                _pack(np.array([condition.holds(splits.values) for condition in splits.conditions]))
                for splits in sample.splits
            ]
        )
        kept = np.sort(np.argsort(-self._merits(bits), kind="stable")[:_MOST_CANDIDATES])
        self._conditions = [conditions[index] for index in kept]
        self._column_of_condition = np.repeat(np.arange(len(sizes)), sizes)[kept]
        self._bits = bits[kept]

    def segments(self) -> list[tuple[tuple[Condition, ...], float]]:
        """Each one's conditions and its rate, in the order of their merit."""
        segments: list[tuple[tuple[Condition, ...], float]] = []
        while len(segments) < _MOST_SEGMENTS and (segment := self._best()):
            rows = self._rows(segment)
            conditions = tuple(self._conditions[index] for index in segment)
            segments.append((conditions, self._sample.rate(self._mask(rows))))
            self._chosen.append(rows)
            self._uncovered = self._uncovered & ~rows
        return segments

    def _rows(self, segment: tuple[int, ...]) -> Bits:
        return np.bitwise_and.reduce([self._all_rows, *self._bits[list(segment)]])

    def _mask(self, rows: Bits) -> Mask:
        return np.unpackbits(rows.view(np.uint8), count=len(self._sample.is_case)).astype(bool)

    def _merits(self, candidates: Bits) -> Floats:
        """Minus infinity for those with too few cases."""
        uncovered = candidates & self._uncovered
        cases = _count(uncovered & self._cases)
        others = _count(uncovered) - cases
        sizes = cases + self._sample.other_weight * others
        excess = self._sample.rates(cases, others) - self._sample.rates(*self._totals)
        is_large = cases >= max(_FEWEST_CASES, _LEAST_SHARE_OF_CASES * self._totals[0])
        return np.where(is_large, excess * sizes**_SIZE_EXPONENT, -np.inf)

    def _is_distinct(self, candidates: Bits) -> Mask:
        sizes = _count(candidates)
        is_distinct = np.ones(len(candidates), dtype=bool)
        for earlier in self._chosen:
            is_distinct &= _count(candidates & earlier) <= _MOST_OVERLAP * np.minimum(sizes, _count(earlier))
        return is_distinct

    def _additions(self, segment: tuple[int, ...]) -> tuple[Floats, Floats]:
        """The segment's merit with each condition added; and the same, ruling out near-duplicates."""
        candidates = self._bits & self._rows(segment)
        merits = self._merits(candidates)
        return merits, np.where(self._is_distinct(candidates), merits, -np.inf)

    def _leaders(self, segment: tuple[int, ...], merits: Floats) -> dict[tuple[int, ...], float]:
        """The best additions, one for each column, so that the beam does not fill with neighbouring cuts."""
        ranked = np.argsort(-merits, kind="stable")
        _, first_of_column = np.unique(self._column_of_condition[ranked], return_index=True)
        best = ranked[np.sort(first_of_column)[:_BEAM_WIDTH]].tolist()
        return {tuple(sorted({*segment, index})): merits[index] for index in best if merits[index] > 0}

    def _best(self) -> tuple[int, ...] | None:
        beam: list[tuple[int, ...]] = [()]
        finalists: dict[tuple[int, ...], float] = {}
        for _ in range(_MOST_CONDITIONS):
            self._progress.check()
            grown: dict[tuple[int, ...], float] = {}
            for segment in beam:
                merits, distinct_merits = self._additions(segment)
                grown |= self._leaders(segment, merits)
                finalists |= self._leaders(segment, distinct_merits)
            beam = sorted(grown, key=grown.__getitem__, reverse=True)[:_BEAM_WIDTH]
        for segment in sorted(finalists, key=finalists.__getitem__, reverse=True):
            if self._is_beyond_chance(segment):
                refined = self._refined(segment)
                return refined if self._is_beyond_chance(refined) else segment
        return None

    def _refined(self, segment: tuple[int, ...]) -> tuple[int, ...]:
        """Each condition is chosen again, now that the others are known."""
        for _ in segment:
            others = segment[1:]
            _, merits = self._additions(others)
            segment = (*others, int(np.argmax(merits)))
        return segment

    def _is_beyond_chance(self, segment: tuple[int, ...]) -> bool:
        """The segment must be, and so must what each of its conditions adds to the others."""
        sample = self._sample
        inside = self._mask(self._rows(segment) & self._uncovered)

        def evidence_within(wider: tuple[int, ...]) -> float:
            return sample.evidence(inside, self._mask(self._rows(wider) & self._uncovered) & ~inside)

        if not is_notably_commoner(*sample.counts(inside), *self._totals):
            return False
        if evidence_within(()) <= sample.evidence_needed(len(segment)):
            return False
        needed = sample.evidence_needed()
        return all(
            evidence_within(segment[:position] + segment[position + 1 :]) > needed
            for position in range(len(segment))
        )
