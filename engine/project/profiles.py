"""Where the rare classes are commonest, to records and back."""

from collections.abc import Sequence

from ..evaluation.conditions import Condition
from ..evaluation.directions import Direction
from ..evaluation.intervals import Estimate
from ..evaluation.segments import ClassProfile, Profiles, Segment
from ..table.dataset import Dataset
from . import records
from .container import require
from .records import copy_fields


def pack_profiles(profiles: Profiles, dataset: Dataset) -> records.Profiles:
    def conditions(given: Sequence[Condition]) -> list[records.Condition]:
        return [
            records.Condition(dataset.predictors.index(each.column), each.relation, each.value)
            for each in given
        ]

    def direction(given: Direction) -> records.Direction:
        return copy_fields(given, records.Direction, conditions=conditions(given.conditions))

    def segment(given: Segment) -> records.Segment:
        rate = copy_fields(given.rate, records.Estimate)
        return copy_fields(given, records.Segment, conditions=conditions(given.conditions), rate=rate)

    def profile(given: ClassProfile) -> records.ClassProfile:
        directions, segments = list(map(direction, given.directions)), list(map(segment, given.segments))
        return copy_fields(given, records.ClassProfile, directions=directions, segments=segments)

    return copy_fields(profiles, records.Profiles, by_class=list(map(profile, profiles.by_class)))


def unpack_profiles(record: records.Profiles, dataset: Dataset) -> Profiles:
    def conditions(stored: list[records.Condition]) -> tuple[Condition, ...]:
        return tuple(
            Condition(dataset.predictors[each.predictor], each.relation, each.value) for each in stored
        )

    def direction(stored: records.Direction) -> Direction:
        return copy_fields(stored, Direction, conditions=conditions(stored.conditions))

    def segment(stored: records.Segment) -> Segment:
        rate = copy_fields(stored.rate, Estimate)
        return copy_fields(stored, Segment, conditions=conditions(stored.conditions), rate=rate)

    def profile(stored: records.ClassProfile) -> ClassProfile:
        require(0 <= stored.label < len(dataset.classes.labels), "a class")
        directions, segments = list(map(direction, stored.directions)), list(map(segment, stored.segments))
        return copy_fields(stored, ClassProfile, directions=directions, segments=segments)

    return copy_fields(record, Profiles, by_class=list(map(profile, record.by_class)))
