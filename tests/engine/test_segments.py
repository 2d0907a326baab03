"""Who the cases are: planted segments are found, noise yields none, and test rows only check."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine import jobs
from engine.evaluation.intervals import Estimate
from engine.evaluation.segments import Segment, profile_classes
from engine.models.training_set import TrainingSet
from engine.progress import Progress
from engine.report.blocks import Bars, Bullets, Text, TextTable
from engine.report.who import describe, who_section
from tests.tables import evaluated, opened

PLANTED = {"contract is “monthly”", "tenure is under 6"}


def customers(seed=0, rows=4_000):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "contract": random.choice(["monthly", "yearly", "two years"], rows),
            "tenure": random.integers(0, 30, rows),
            "spend": [f"${amount:,.2f}" for amount in random.uniform(0, 5_000, rows)],
            "joined": np.datetime64("2018-01-01") + random.integers(0, 1_800, rows),
            "score": np.where(random.random(rows) < 0.1, np.nan, random.normal(size=rows).round(3)),
            "town": random.choice([f"town {number}" for number in range(60)], rows),
        }
    )


def labelled(frame, inside, rate=0.6, elsewhere=0.06, seed=1000):
    is_case = np.random.default_rng(seed).random(len(frame)) < np.where(inside, rate, elsewhere)
    return frame.assign(**{"class": np.where(is_case, "left", "stayed")})


def planted(rows=4_000):
    frame = customers(rows=rows)
    return labelled(frame, (frame.contract == "monthly") & (frame.tenure < 6))


def profiles_of(frame, split=None, **settings):
    dataset, recipe = opened(frame, strategy="none", **settings)
    plan = jobs.plan_run(dataset, recipe, split)
    test = TrainingSet(dataset.rows(plan.split.test), plan.split.groups[plan.split.test], dataset.classes)
    return profile_classes(plan.training_set(), test, 0, Progress()), plan.split


def clauses(segment):
    return {describe([condition]) for condition in segment.conditions}


def section_of(run):
    blocks = who_section(run, run.scored, run.profiles).blocks
    sentences = [block.text for block in blocks if isinstance(block, Text)]
    sentences += [item for block in blocks if isinstance(block, Bullets) for item in block.items]
    return blocks, " ".join(sentences)


def test_a_planted_segment_is_found_once_and_measured_on_the_test_rows():
    frame = planted()
    profiles, split = profiles_of(frame)
    (segment,) = profiles.by_class[0].segments
    assert clauses(segment) == PLANTED
    test = frame.iloc[split.test]
    is_case = test["class"] == "left"
    inside = is_case[(test.contract == "monthly") & (test.tenure < 6)]
    assert (segment.rows, segment.cases, segment.outcome) == (len(inside), inside.sum(), "held")
    assert (segment.rate.value, segment.overall_rate) == pytest.approx((inside.mean(), is_case.mean()))


def test_cuts_are_round_and_in_the_spelling_of_their_column():
    frame = customers()
    spend = frame.spend.str.replace("[$,]", "", regex=True).astype(float)
    profiles, _ = profiles_of(labelled(frame, (spend >= 4_000) & (frame.joined < "2020-01-01")))
    assert clauses(profiles.by_class[0].segments[0]) == {
        "spend is $4,000.00 or more",
        "joined is before 2020-01-01",
    }


def test_a_sampled_search_reports_the_rate_of_all_the_rows():
    profiles, _ = profiles_of(planted(rows=40_000))
    (segment,) = profiles.by_class[0].segments
    assert clauses(segment) == PLANTED
    assert segment.rate_when_found == pytest.approx(0.6, abs=0.04)


@pytest.mark.parametrize(
    ("query", "column", "text"),
    [
        ("tenure >= 20", "tenure", "Higher: 20 or more"),
        ("tenure < 10", "tenure", "Lower: under 10"),
        ("10 <= tenure < 20", "tenure", "In the middle: 10 or more but under 20"),
        ("tenure < 5 or tenure >= 25", "tenure", "At both ends: under 5, or 25 or more"),
        ("joined >= '2022-01-01'", "joined", "Later: 2022-01-01 or later"),
        ("score != score", "score", "Blank"),
        ("contract == 'yearly'", "contract", "“yearly”"),
    ],
)
def test_a_column_has_its_direction_in_words(query, column, text):
    frame = customers(rows=2_000)
    run = evaluated(labelled(frame, frame.eval(query)), strategy="none", model="tree")
    blocks, _ = section_of(run)
    table = next(block for block in blocks if isinstance(block, TextTable))
    ((name, direction, rate, elsewhere),) = table.rows
    assert (name, direction) == (column, text)
    assert (rate.value, elsewhere.value) == pytest.approx((0.6, 0.06), abs=0.06)


@pytest.mark.parametrize("seed", range(12))
def test_noise_has_no_segment_and_no_direction(seed):
    frame = customers(seed, rows=300 * (1 + seed))
    (profile,) = profiles_of(labelled(frame, False, elsewhere=0.1, seed=100 + seed))[0].by_class
    assert (profile.segments, profile.directions) == ([], [])


def test_repeated_rows_of_one_person_are_not_taken_for_evidence():
    people = labelled(customers(rows=200), False, elsewhere=0.2).assign(person=np.arange(200))
    visits = people.loc[people.index.repeat(15)].assign(visit=np.arange(3_000) % 15)
    (profile,) = profiles_of(visits, group_by="person")[0].by_class
    assert (profile.segments, profile.directions) == ([], [])


def test_the_report_on_noise_claims_nothing():
    run = evaluated(labelled(customers(rows=1_000), False, elsewhere=0.1), strategy="none", model="logistic")
    blocks, text = section_of(run)
    assert "than chance could explain" in text
    assert not [block for block in blocks if isinstance(block, Bullets | Bars)]


def test_test_rows_cannot_change_the_segments_and_a_failure_is_said():
    frame = planted()
    run = evaluated(frame, strategy="none", model="logistic")
    split = run.plan.split
    assert "are “left”, against" in section_of(run)[1]

    # In the test rows alone, the cases now have long tenures and a contract of their own.
    changed = frame.copy()
    test_cases = frame.index.isin(split.test) & (frame["class"] == "left")
    changed.loc[test_cases, ["contract", "tenure"]] = ["weekly", 99]
    profiles, _ = profiles_of(changed, split)

    def chosen(profile):
        segments = [(describe(segment.conditions), segment.rate_when_found) for segment in profile.segments]
        return segments, [(describe(way.conditions), way.rate) for way in profile.directions]

    assert chosen(profiles.by_class[0]) == chosen(run.profiles.by_class[0])
    assert "this did not hold" in section_of(replace(run, profiles=profiles))[1]


def test_without_test_rows_a_part_of_the_training_rows_is_held_out():
    run = evaluated(planted(rows=3_000), strategy="none", model="logistic", test_share=0)
    assert (run.profiles.searched_rows, run.profiles.checked_rows) == (2_000, 1_000)
    _, text = section_of(run)
    assert "With too few test rows" in text
    assert "held-out rows; 95% interval" in text


def test_of_many_classes_the_rarest_few_are_described():
    frame = customers()
    frame["class"] = pd.cut(frame.tenure, [-1, 0, 2, 5, 10, 30], labels=list("abcde")).astype(str)
    profiles, _ = profiles_of(frame, roles={"tenure": "predictor"})
    assert [describe(profile.segments[0].conditions) for profile in profiles.by_class] == [
        "tenure is under 1",
        "tenure is 1 or more but under 3",
        "tenure is 3 or more but under 6",
    ]


@pytest.mark.parametrize(("rows", "outcome"), [(4, "unconfirmed"), (10, "held")])
def test_a_handful_of_rows_confirms_no_segment(rows, outcome):
    assert Segment((), 0.5, rows, rows // 2, Estimate(0.5, 0.15, 0.85), 0.09).outcome == outcome
