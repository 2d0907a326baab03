"""Where the rare classes are commonest, to records and back."""

from collections.abc import Sequence

from ..evaluation.conditions import Condition
from ..evaluation.directions import Direction
from ..evaluation.intervals import Estimate
from ..evaluation.segments import ClassProfile, Profiles, Segment
from ..table.dataset import Dataset
from . import records
from .container import require
from .records import by_field_names


def pack_profiles(profiles: Profiles, dataset: Dataset) -> records.Profiles:
    def conditions(given: Sequence[Condition]) -> list[records.Condition]:
        return [
            records.Condition(dataset.predictors.index(each.column), each.relation, each.value)
            for each in given
        ]

    def direction(given: Direction) -> records.Direction:
        return records.Direction(
            given.shape, conditions(given.conditions), given.rate, given.rate_elsewhere, given.evidence
        )

    def segment(given: Segment) -> records.Segment:
        rate = by_field_names(given.rate, records.Estimate)
        return records.Segment(
            conditions(given.conditions),
            given.rate_when_found,
            given.rows,
            given.cases,
            rate,
            given.overall_rate,
        )

    by_class = [
        records.ClassProfile(
            each.label,
            list(map(direction, each.directions)),
            list(map(segment, each.segments)),
            each.checked_cases,
        )
        for each in profiles.by_class
    ]
    return records.Profiles(by_class, profiles.searched_rows, profiles.checked_rows, profiles.on_test_rows)


def unpack_profiles(record: records.Profiles, dataset: Dataset) -> Profiles:
    def conditions(stored: list[records.Condition]) -> tuple[Condition, ...]:
        return tuple(
            Condition(dataset.predictors[each.predictor], each.relation, each.value) for each in stored
        )

    def direction(stored: records.Direction) -> Direction:
        return Direction(
            stored.shape, conditions(stored.conditions), stored.rate, stored.rate_elsewhere, stored.evidence
        )

    def segment(stored: records.Segment) -> Segment:
        rate = by_field_names(stored.rate, Estimate)
        return Segment(
            conditions(stored.conditions),
            stored.rate_when_found,
            stored.rows,
            stored.cases,
            rate,
            stored.overall_rate,
        )

    require(all(0 <= each.label < len(dataset.classes.labels) for each in record.by_class), "a class")
    by_class = [
        ClassProfile(
            each.label,
            list(map(direction, each.directions)),
            list(map(segment, each.segments)),
            each.checked_cases,
        )
        for each in record.by_class
    ]
    return Profiles(by_class, record.searched_rows, record.checked_rows, record.on_test_rows)
