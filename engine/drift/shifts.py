"""Lists what has moved: only what chance would not explain, and what is large enough to matter."""

from collections.abc import Sequence

import numpy as np

from .. import words
from ..arrays import Floats
from ..table.classes import Classes
from ..table.column import Column
from ..table.schema import Shift
from .categories import CategoryChange, category_counts
from .comparing import FALSE_ALARMS, are_apart, count_p_values, ks_distance, sampled_values
from .scales import plain_number

SMALLEST_SHIFT = 0.1
"""As a share of the rows. In a large file, far smaller ones are beyond chance."""
_SMALLEST_SCORE_RATIO = 1.25
_CATEGORIES_LISTED = 5
_MIDDLE = (0.1, 0.9)


def column_shifts(
    training: Sequence[Column], new: Sequence[Column], changes: Sequence[CategoryChange]
) -> tuple[Shift, ...]:
    """Worst first. Dates are expected to move on, and are checked in `dates`."""
    level = FALSE_ALARMS / max(len(training), 1)
    change_of = {change.column: change for change in changes}
    shifts = []
    for before, after in zip(training, new, strict=True):
        shifts.append(_blanks_shift(before, after, level))
        change = change_of.get(before.name)
        if not before.filled or not after.filled:
            continue
        if change and change.p_value < level:
            size = max(change.new_rows / after.filled, sum(change.vanished.values()) / before.filled)
            shifts.append(Shift(before.name, category_sentence(change), size, category_hint(change)))
        elif before.kind == "category":
            shifts.append(_share_shift(before, after, level))
        elif before.kind == "number":
            shifts.append(_number_shift(before, after, level))
    return worst_first([shift for shift in shifts if shift])


def worst_first(shifts: Sequence[Shift]) -> tuple[Shift, ...]:
    return tuple(sorted(shifts, key=lambda shift: -shift.size))


def score_shifts(classes: Classes, expected_counts: Floats, n_rows: int) -> list[Shift]:
    """From the sums of corrected probabilities, which average to the real shares on rows like the training rows."""
    training_rows = int(classes.whole_counts.sum())
    p_values = count_p_values(expected_counts, n_rows, classes.whole_counts, training_rows)
    labels = [classes.positive] if len(classes.labels) == 2 else list(range(len(classes.labels)))
    shifts = []
    for label in labels:
        before = classes.whole_counts[label] / training_rows
        after = expected_counts[label] / n_rows
        low, high = sorted((before, after))
        if p_values[label] < FALSE_ALARMS / len(labels) and high >= _SMALLEST_SCORE_RATIO * low:
            sentence = (
                f"The scores have moved: the average probability of {words.quoted(classes.names[label])} is "
                f"{words.percent(after)}, where {words.percent(before)} of the training rows were in that class."
            )
            shifts.append(Shift(f"probability {classes.labels[label]}", sentence, float(high - low)))
    return shifts


def category_sentence(change: CategoryChange) -> str:
    column = words.quoted(change.column)
    sentences = []
    if change.new:
        commonest = list(change.new.items())[:_CATEGORIES_LISTED]
        named = [f"{words.quoted(label)} ({words.count(rows)})" for label, rows in commonest]
        if others := change.new_kinds - len(commonest):
            other_rows = change.new_rows - sum(rows for _, rows in commonest)
            named.append(f"{others:,} more ({words.count(other_rows)})")
        listed = words.listing(named)
        sentences.append(
            f"Values that training never saw, in {column}, count as none of the known ones: {listed}."
        )
    if change.vanished:
        sentences.append(change.vanished_sentence)
    sentences += [
        f"{words.quoted(new)} may be {words.quoted(old)} renamed." for new, old in change.suggestions.items()
    ]
    return " ".join(sentences)


def category_hint(change: CategoryChange) -> str:
    options = [
        f'--match-category "{change.column}: {new} = {old}"' for new, old in change.suggestions.items()
    ]
    return f"If so, add {' '.join(options)}." if options else ""


def _blanks_shift(before: Column, after: Column, level: float) -> Shift | None:
    training_rows, new_rows = len(before.cells), len(after.cells)
    was, now = before.blanks / training_rows, after.blanks / new_rows
    p_values = count_p_values(
        np.array([after.blanks, after.filled]),
        new_rows,
        np.array([before.blanks, before.filled]),
        training_rows,
    )
    if abs(now - was) < SMALLEST_SHIFT or p_values.min() >= level:
        return None
    sentence = (
        f"{words.quoted(before.name)} is blank in {words.whole_percent(now)} of the rows, "
        f"against {words.whole_percent(was)} in training."
    )
    return Shift(before.name, sentence, abs(now - was))


def _share_shift(before: Column, after: Column, level: float) -> Shift | None:
    training_counts, new_counts = category_counts(before, after)
    was, now = training_counts / before.filled, new_counts / after.filled
    p_values = count_p_values(new_counts, after.filled, training_counts, before.filled)
    # New categories are judged one by one: a column of many rare names always has some.
    is_beyond_chance = (p_values < level / np.count_nonzero(training_counts)) & (training_counts > 0)
    moves = np.where(is_beyond_chance, np.abs(now - was), 0)
    code = int(moves.argmax())
    if moves[code] < SMALLEST_SHIFT:
        return None
    sentence = (
        f"{words.quoted(before.name)} is {words.quoted(before.label(code))} in {words.whole_percent(now[code])} "
        f"of the rows, against {words.whole_percent(was[code])} in training."
    )
    return Shift(before.name, sentence, float(moves[code]))


def _number_shift(before: Column, after: Column, level: float) -> Shift | None:
    was, now = sampled_values(before), sampled_values(after)
    if not len(was) or not len(now) or not are_apart(was, now, SMALLEST_SHIFT, level):
        return None
    sentence = (
        f"{words.quoted(before.name)} has moved: it averages {plain_number(now.mean())} and is mostly "
        f"{_middle(now)}, against {plain_number(was.mean())} and {_middle(was)} in training."
    )
    return Shift(before.name, sentence, ks_distance(was, now))


def _middle(values: Floats) -> str:
    low, high = np.quantile(values, _MIDDLE, method="nearest")
    return plain_number(low) if low == high else f"{plain_number(low)} to {plain_number(high)}"
