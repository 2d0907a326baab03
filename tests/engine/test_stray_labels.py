"""A stray label never becomes a class, and a tiny class never decides for the others."""

import numpy as np
import pytest
from sklearn.metrics import f1_score

from engine.table.stray_labels import find_strays
from tests.tables import balanced, evaluated, numeric, opened


@pytest.mark.parametrize(
    ("counts", "strays"),
    [
        ({"No": 900, "Yes": 100, "Yse": 1}, {"Yse": "Yes"}),
        ({"No": 900, "Yes": 100, "Noo": 3, "Ye": 1, "Y": 1}, {"Noo": "No", "Ye": "Yes", "Y": "Yes"}),
        ({"No": 900, "N": 700, "Y": 90, "Yes": 80, "Maybe": 9}, {"N": "No", "Yes": "Y"}),
        ({"0": 900, "1": 100, "yes": 2}, {"yes": "1"}),
        ({"Genuine": 9000, "Fraud": 800, "Fruad": 12}, {"Fruad": "Fraud"}),
        ({"Retained": 900, "Cancelled": 90, "Canceld": 1}, {"Canceld": "Cancelled"}),
        ({"No Failure": 900, "Power Failure": 90, "Power Falure": 2}, {"Power Falure": "Power Failure"}),
        ({"No": 900, "?": 150, "Yes": 100, "unknown": 6}, {"?": None, "unknown": None}),
        ({"No": 900, "Yes": 100, "N/A": 3}, {"N/A": None}),
        # Real classes, however alike or small.
        ({"No": 900, "Yes": 100, "Maybe": 2}, {}),
        ({"cp": 143, "im": 77, "pp": 52, "imU": 35, "imL": 2}, {}),
        ({"Normal": 900, "Type A": 90, "Type B": 3}, {}),
        ({"Healthy": 900, "Stage II": 90, "Stage III": 3}, {}),
        ({"negative": 900, "hypothyroid": 90, "hyperthyroid": 3}, {}),
        ({"5": 900, "6": 400, "3": 4}, {}),
        ({"None": 900, "Minor": 90, "Major": 30}, {}),
        ({"Minor": 500, "none": 300, "Major": 30}, {}),
        ({"N": 900, "V": 90, "S": 60, "F": 30}, {}),
        ({"0": 900, "1": 90, "2": 60, "yes": 30}, {}),
        ({"+": 900, "-": 4}, {}),
    ],
    ids=str,
)
def test_strays_are_told_from_classes(counts, strays):
    assert {stray.label: stray.meant for stray in find_strays(counts)} == strays


SLIP = numeric(No=264, Yes=35, Yse=1)


@pytest.mark.parametrize("strategy", ["smote", "random-under"])
def test_a_slip_is_left_out_with_a_note(strategy):
    run = balanced(SLIP, strategy=strategy)
    assert run.dataset.classes.labels == ("No", "Yes")
    assert run.after.min() >= 28
    assert any("1 row labelled “Yse”" in note for note in run.notes)


def test_one_step_merges_or_restores_a_slip(cli, folder):
    dataset, recipe = opened(SLIP)
    merge, keep = (alternative.edit(recipe) for alternative in dataset.notices[0].alternatives)
    assert opened(SLIP, merge=merge.merge)[0].classes.counts.tolist() == [264, 36]
    assert opened(SLIP, keep_classes=keep.keep_classes)[0].classes.counts.tolist() == [264, 35, 1]
    SLIP.to_csv("slip.csv", index=False)
    assert "--keep-class" in " ".join(cli("inspect", "slip.csv")["notes"])
    assert cli("inspect", "slip.csv", "--keep-class", "Yse")["classes"]["Yse"] == 1


@pytest.mark.parametrize(
    ("settings", "counts"),
    [
        ({}, {"No": 300, "Yes": 48}),
        ({"merge": {"Yes": "Fraud"}}, {"No": 300, "Fraud": 48}),
        ({"positive": "y"}, {"No": 300, "Y": 48}),
        ({"keep_classes": ("Y",)}, {"No": 300, "Yes": 40, "Y": 8}),
        ({"leave_out": ("Y",)}, {"No": 300, "Yes": 40}),
    ],
)
def test_a_synonym_counts_as_its_class_unless_the_user_says_otherwise(settings, counts):
    dataset, _ = opened(numeric(No=300, Yes=40, Y=8), **settings)
    assert dataset.classes.named(dataset.classes.counts) == counts
    is_announced = any(notice.text.startswith("Counted as") for notice in dataset.notices)
    assert is_announced == (48 in counts.values())


TINY = numeric(distance=0.5, usual=400, rare=60, freak=4)


@pytest.mark.parametrize("strategy", ["smote", "random-under", "smote-under", "smote-enn", "enn", "guided"])
def test_a_tiny_class_is_kept_as_it_is(strategy):
    run = balanced(TINY, strategy=strategy)
    assert run.after[2] == run.plan.before[2]
    assert run.after[1] >= run.plan.before[1] * 0.9
    assert run.dataset.classes.labels[run.dataset.classes.positive] == "rare"


def test_a_tiny_class_takes_a_count():
    assert balanced(TINY, counts={"freak": 30}).after.tolist() == [320, 320, 30]


def test_a_tiny_class_is_not_in_the_averaged_score():
    scored = evaluated(TINY, model="logistic").scored
    predicted = scored.predictions["balanced_tuned"].predicted
    assert 2 in scored.labels
    expected = f1_score(scored.labels, predicted, labels=[0, 1], average="macro")
    assert scored.scores["balanced_tuned"].overall["f1"].value == pytest.approx(expected)
    assert list(scored.scores["balanced_tuned"].by_class) == list(np.arange(3))
