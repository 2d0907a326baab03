"""Random lists of steps give the table that pandas gives."""

import operator

import numpy as np
import pandas as pd
import pytest

from engine import jobs
from engine.prepare.corrections import correction_of
from engine.prepare.sources import Sources
from engine.progress import Progress
from engine.steps import Append, Condition, Filter, LookUp, Recode, RemoveDuplicates, TargetFromRule
from tests.tables import read

CHOICES = {"size": [1.0, 2.0, 2.5, 10.0, -3.0], "count": [0.0, 1.0, 7.0], "town": ["Ely", "Hull", "Bath"]}
COUNTIES = pd.DataFrame({"town": ["Hull", "Ely", "York"], "county": ["Yorks", "Cambs", "Yorks"]})
ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
BLANK_SHARE = 0.15


def pick(random, items):
    return items[random.integers(len(items))]


def random_frame(random, rows):
    frame = pd.DataFrame({name: random.choice(values, rows) for name, values in CHOICES.items()})
    return frame.mask(random.random(frame.shape) < BLANK_SHARE).assign(kind="row")


def random_condition(random, frame):
    """A condition, and the rows that pandas says meet it."""
    name = pick(random, list(CHOICES))
    value, column = pick(random, CHOICES[name]), frame[name]
    meeting = {"=": column == value, "!=": column != value}
    if name != "town":
        meeting |= {sign: compare(column, value) for sign, compare in ORDERINGS.items()}
    sign = pick(random, list(meeting))
    return Condition(name, sign, (str(value).upper(),)), meeting[sign]


def a_filter(random, frame, sources, table):
    condition, meets = random_condition(random, frame)
    return Filter(condition), frame[meets]


def a_blank_filter(random, frame, sources, table):
    name = pick(random, list(CHOICES))
    return Filter(Condition(name, "is not blank")), frame.dropna(subset=name)


def duplicates(random, frame, sources, table):
    names = pick(random, [(), ("size", "town"), tuple(CHOICES)])
    return RemoveDuplicates(names), frame.drop_duplicates(list(names) or None)


def a_swap(random, frame, sources, table):
    name = pick(random, list(CHOICES))
    one, other = random.choice(CHOICES[name], 2, replace=False).tolist()
    swapped = frame[name].replace({one: other, other: one})
    return Recode(name, {str(one): str(other), str(other): str(one)}), frame.assign(**{name: swapped})


def to_or_from_blank(random, frame, sources, table):
    name = pick(random, list(CHOICES))
    value, column = pick(random, CHOICES[name]), frame[name]
    if random.integers(2):
        return Recode(name, {"": str(value)}), frame.assign(**{name: column.fillna(value)})
    return Recode(name, {str(value): ""}), frame.assign(**{name: column.mask(column == value)})


def a_correction(random, frame, sources, table):
    name, row = pick(random, list(CHOICES)), int(random.integers(len(frame)))
    value, corrected = pick(random, CHOICES[name]), frame.copy()
    corrected.loc[row, name] = value
    return correction_of(sources, table, row, name, str(value)), corrected


def a_stack(random, frame, sources, table):
    more = random_frame(random, 30).iloc[:, ::-1]
    file = f"{len(sources.others)}.csv"
    more.to_csv(file, index=False)
    return Append(file), pd.concat([frame, more])


def a_look_up(random, frame, sources, table):
    if "county" in frame or not frame.town.isin(COUNTIES.town).any():
        return duplicates(random, frame, sources, table)
    COUNTIES.to_csv("counties.csv", index=False)
    return LookUp("town", "counties.csv"), frame.merge(COUNTIES, how="left", on="town")


def a_target(random, frame, sources, table):
    condition, meets = random_condition(random, frame)
    labels = meets.map({True: "yes", False: "no"}).mask(frame[condition.column].isna())
    if labels.nunique() < 2:
        return duplicates(random, frame, sources, table)
    name = f"target {frame.shape[1]}"
    return TargetFromRule(name, condition), frame.assign(**{name: labels})


MAKERS = [
    a_filter,
    a_blank_filter,
    duplicates,
    a_swap,
    to_or_from_blank,
    a_correction,
    a_stack,
    a_look_up,
    a_target,
]


def contents(column):
    values = column.values().tolist() if column.measured else column.cells.by_row().to_pylist()
    return [
        None if is_blank else value for value, is_blank in zip(values, np.isnan(column.values()), strict=True)
    ]


@pytest.mark.parametrize("seed", range(40))
def test_random_steps_agree_with_pandas(folder, seed):
    random = np.random.default_rng(seed)
    frame = random_frame(random, 80)
    frame.to_csv("first.csv", index=False)
    sources = Sources(read(folder / "first.csv"))
    table, steps, rows_read = sources.main, [], len(frame)
    for _ in range(8):
        step, expected = pick(random, MAKERS)(random, frame, sources, table)
        if expected.empty:
            continue
        rows_read += max(len(expected) - len(frame), 0)
        frame = expected.reset_index(drop=True)
        steps.append(step)
        table = jobs.apply_step(step, table, sources, Progress())

    replayed = jobs.apply_steps(Sources(read(folder / "first.csv")), steps, Progress())
    expected = frame.astype(object).where(frame.notna(), None).to_dict("list")
    assert {column.name: contents(column) for column in replayed.columns} == expected, steps
    assert replayed.rows_read == rows_read
