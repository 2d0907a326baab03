"""Columns that give the class away are set aside, and honest ones stay."""

import numpy as np
import pytest

from tests.tables import numeric, opened

FRAME = numeric(no=1800, yes=200)
RARE = (FRAME["class"] == "yes").to_numpy()
RANDOM = np.random.default_rng(3)
AMOUNTS = RANDOM.gamma(2, 300, len(RARE)).round(2)
DATES = (np.datetime64("2024-01-01") + RANDOM.integers(0, 300, len(RARE))).astype(str)
NOISE = RANDOM.standard_normal(len(RARE))


def sometimes(in_rare, in_common):
    return RANDOM.random(len(RARE)) < np.where(RARE, in_rare, in_common)


def role_of(values, frame=FRAME, **settings):
    dataset, _ = opened(frame.assign(v=values), **settings)
    return dataset.column_roles[-1]


LEAKS = {
    "zero unless a case": (np.where(RARE, AMOUNTS, 0), "other than “0.0”"),
    "zero unless most cases": (np.where(sometimes(0.6, 0.002), AMOUNTS, 0), "other than “0.0”"),
    "a stand-in date": (np.where(RARE, DATES, "9999-12-31"), "9999-12-31"),
    "a stand-in for the cases": (np.where(sometimes(0.7, 0), -1, AMOUNTS), "“-1.0”"),
    "filled for most cases": (np.where(sometimes(0.7, 0.004), DATES, ""), "filled almost only"),
    "blank for most cases": (np.where(sometimes(0.7, 0), np.nan, AMOUNTS), "blank only"),
    "a status of the cases": (np.where(sometimes(0.8, 0), "shut", RANDOM.choice(["a", "b"], 2000)), "“shut”"),
    "a status of the others": (
        np.where(sometimes(0, 0.7), "live", RANDOM.choice(["a", "b"], 2000)),
        "“live”",
    ),
    "a score": (NOISE + 4 * RARE, "ROC AUC 0.99"),
    "a score in the middle": (np.where(RARE, NOISE / 100, NOISE + np.sign(NOISE)), "ROC AUC"),
    "free text": (np.where(RARE, [f"left because of {amount} things" for amount in AMOUNTS], "none"), "none"),
}


@pytest.mark.parametrize("name", LEAKS)
def test_a_leak_is_set_aside_with_its_reason(name):
    values, reason = LEAKS[name]
    column_role = role_of(values)
    assert (column_role.choice, column_role.is_leak) == ("set-aside", True)
    assert reason in column_role.reason or "match the classes" in column_role.reason


HONEST = {
    "a strong measurement": NOISE + 2.4 * RARE,
    "a measurement with a limit": np.where(
        sometimes(0.6, 0.002), ">500", (AMOUNTS % 500).round().astype(str)
    ),
    "a good test": sometimes(0.85, 0.05).astype(int),
    "a telling blank": np.where(sometimes(0.66, 0.1), np.nan, AMOUNTS),
    "mostly zero in both classes": np.where(sometimes(0.3, 0.02), AMOUNTS, 0),
    "hundreds of categories": RANDOM.integers(0, 400, 2000).astype(str).astype(object) + " town",
}


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_predictor_stays(name):
    assert role_of(HONEST[name]).role == "predictor"


def test_a_leak_of_one_class_among_several_is_set_aside():
    frame = numeric(a=900, b=150, c=100)
    values = np.where(frame["class"] == "c", AMOUNTS[: len(frame)], 0)
    assert "only for “class = c”" in role_of(values, frame).reason


def test_the_last_predictor_stays_and_is_doubted():
    column_role = role_of(np.where(RARE, AMOUNTS, 0), FRAME[["class"]])
    assert column_role.role == "predictor"
    assert "restates the target" in column_role.suspicion


def test_one_step_brings_a_leak_back():
    frame = FRAME.assign(payout=np.where(RARE, AMOUNTS, 0))
    dataset, recipe = opened(frame)
    (notice,) = dataset.notices
    assert notice.text in dataset.notes
    dataset, _ = opened(frame, roles=notice.alternatives[0].edit(recipe).roles)
    assert [column_role.name for column_role in dataset.suspects] == ["payout"]
    assert not dataset.notices
