"""Column roles and classes."""

from string import ascii_uppercase

import numpy as np
import pytest

from engine.errors import UserError
from engine.sampling.advice import advise
from engine.steps import Condition, OwnTestRows
from tests.tables import mixed, numeric, opened

RANDOM = np.random.default_rng(1)
FRAME = mixed(no=900, yes=100)
ROWS = len(FRAME)
RARE = FRAME["class"] == "yes"


def role_of(name, values, **settings):
    """The role that these values get as one more column of the table."""
    dataset, _ = opened(FRAME.assign(**{name: values}), **settings)
    return dataset.column_roles[-1]


@pytest.mark.parametrize(
    ("name", "values", "kind", "role"),
    [
        ("n", np.arange(ROWS) + 1, "number", "identifier"),
        ("v", RANDOM.permutation(5 * ROWS)[:ROWS], "number", "identifier"),
        ("PatientNo", RANDOM.integers(1, 200, ROWS), "number", "identifier"),
        ("holder", [f"AB-{n:04}" for n in RANDOM.integers(1, 300, ROWS)], "category", "identifier"),
        ("card", [f"4{n:016}" for n in RANDOM.integers(0, 10**15, ROWS)], "category", "identifier"),
        ("v", RANDOM.random(ROWS), "number", "predictor"),
        ("v", RANDOM.integers(10_000, 9_000_000, ROWS), "number", "predictor"),
        ("v", RANDOM.random(ROWS) * 1e90, "number", "predictor"),
        ("number of visits", RANDOM.integers(0, 90, ROWS), "number", "predictor"),
        ("account balance", RANDOM.integers(0, 900_000, ROWS), "number", "predictor"),
        ("customer_zip", RANDOM.integers(10_000, 10_300, ROWS), "category", "predictor"),
        ("area", [f"{n:05}" for n in RANDOM.integers(1, 30, ROWS)], "category", "predictor"),
        ("store_id", RANDOM.integers(1, 8, ROWS), "category", "predictor"),
        ("doors", RANDOM.choice(["2", "3", "4", "5+"], ROWS), "category", "predictor"),
        (
            "remark",
            [f"The customer rang about order {n} and asked us to look into it" for n in range(ROWS)],
            "text",
            "ignored",
        ),
        ("machine", [f"M{n:03}" for n in RANDOM.integers(1, 80, ROWS)], "category", "predictor"),
        ("Machine No", RANDOM.integers(1, 80, ROWS), "category", "predictor"),
        ("product_id", RANDOM.integers(1, 200, ROWS), "category", "predictor"),
        ("customer segment id", RANDOM.integers(1, 30, ROWS), "category", "predictor"),
        (
            "Card",
            [f"{letter} Gold" for letter in RANDOM.choice(list(ascii_uppercase), ROWS)],
            "category",
            "predictor",
        ),
        ("Customer calls num", RANDOM.integers(0, 20, ROWS), "number", "predictor"),
        ("LOAN", RANDOM.integers(11, 900, ROWS) * 100, "number", "predictor"),
        ("week number", RANDOM.integers(1, 53, ROWS), "number", "predictor"),
        ("weight", RANDOM.normal(70, 9, ROWS).round(1), "number", "predictor"),
        ("seen", RANDOM.integers(16 * 10**8, 17 * 10**8, ROWS), "number", "predictor"),
        ("credit card number", RANDOM.integers(1, 90, ROWS), "number", "identifier"),
        ("id", RANDOM.integers(1, 90, ROWS), "number", "identifier"),
        ("CLIENTNUM", RANDOM.integers(7 * 10**8, 8 * 10**8, ROWS), "number", "identifier"),
        ("v", RANDOM.integers(7 * 10**8, 8 * 10**8, ROWS), "number", "identifier"),
        ("batch_id", RANDOM.integers(1, 25, ROWS) + 100 * RARE, "category", "identifier"),
        ("Survey wt", RANDOM.random(ROWS) * 9, "number", "ignored"),
        ("weight", np.resize([0.5, 1.25, 1.25, 1], ROWS), "number", "ignored"),
        ("country", "UK", "category", "ignored"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_kinds_and_roles_are_guessed(name, values, kind, role):
    column_role = role_of(name, values)
    assert (column_role.column.kind, column_role.role) == (kind, role)


def test_many_even_classes_make_no_identifier_of_a_machine():
    frame = mixed(**{f"fault {letter}": 60 for letter in ascii_uppercase})
    machines = np.random.default_rng(0).integers(1, 40, len(frame))
    assert opened(frame.assign(machine_id=machines))[0].column_roles[-1].role == "predictor"


def test_the_labels_of_own_test_rows_decide_no_role():
    is_test = np.arange(ROWS) % 2 == 0
    batches = np.random.default_rng(0).integers(1, 25, ROWS) + 100 * RARE
    frame = FRAME.assign(is_test=is_test, batch_id=batches)
    shuffled = frame.assign(**{"class": frame["class"].mask(is_test, np.roll(frame["class"], 1))})
    steps = (OwnTestRows(Condition("is_test", "=", ("True",))),)
    assert [opened(each, steps=steps)[0].column_roles[-1].role for each in (frame, shuffled)] == [
        "identifier"
    ] * 2


def test_a_postcode_links_no_rows_but_a_customer_does():
    values = RANDOM.integers(10_000, 10_300, ROWS)
    assert not role_of("customer postcode", values).links_rows
    assert role_of("customer number", values).links_rows


@pytest.mark.parametrize(
    "values",
    [
        RARE.astype(int),
        np.where(RARE, "gone", "here"),
        np.where(RARE, FRAME.amount, np.nan),
        np.where(RARE, RANDOM.choice(["price", "moved"], ROWS), "none"),
    ],
)
def test_a_column_that_restates_the_target_is_set_aside(values):
    column_role = role_of("v", values)
    assert (column_role.role, column_role.moves) == ("ignored", "always")
    assert "restates the target" in column_role.reason


@pytest.mark.parametrize(
    "values", [2.4 * RARE + RANDOM.standard_normal(ROWS), (RARE & (RANDOM.random(ROWS) < 0.3)).astype(int)]
)
def test_a_suspicious_column_is_flagged_but_used(values):
    column_role = role_of("v", values)
    assert column_role.role == "predictor"
    assert column_role.suspicion


def test_a_code_can_be_switched_between_a_category_and_a_party():
    codes = RANDOM.integers(1, 90, ROWS)
    assert role_of("store id", codes, roles={"store id": "identifier"}).links_rows
    party = role_of("customer id", codes, roles={"customer id": "predictor"})
    assert (party.role, party.column.kind, party.links_rows) == ("predictor", "category", False)


def test_the_user_has_the_last_word():
    assert role_of("v", RARE.astype(int), roles={" V": "predictor"}).role == "predictor"
    assert role_of("v", RANDOM.integers(1, 5, ROWS), kinds={"v": "category"}).column.kind == "category"


@pytest.mark.parametrize(
    ("common", "spellings"), [("No", ["Yes", "Yes", "yes ", "YES"]), ("0", ["1", "1", "1.0", " 1"])]
)
def test_spellings_of_a_class_are_one_class(common, spellings):
    dataset, _ = opened(FRAME.assign(**{"class": np.where(RARE, np.resize(spellings, ROWS), common)}))
    assert dataset.classes.named(dataset.classes.counts) == {common: 900, spellings[0]: 100}
    assert any("count as one class" in note for note in dataset.notes)


@pytest.mark.parametrize(
    ("settings", "counts", "positive"),
    [
        ({}, {"a": 100, "b": 30, "c": 20}, "c"),
        ({"merge": {"C": "b"}}, {"a": 100, "b": 50}, "b"),
        ({"leave_out": ("c",)}, {"a": 100, "b": 30}, "b"),
        ({"leave_out": ("D",), "seen_classes": tuple("abcd")}, {"a": 100, "b": 30, "c": 20}, "c"),
        ({"positive": "b", "against_rest": True}, {"not b": 120, "b": 30}, "b"),
    ],
)
def test_classes_can_be_regrouped(settings, counts, positive):
    classes = opened(mixed(a=100, b=30, c=20), **settings)[0].classes
    assert (classes.named(classes.counts), classes.labels[classes.positive]) == (counts, positive)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"target": "amount"}, "measurement"),
        ({"target": "one"}, "only one class"),
        ({"target": "clas"}, "Did you mean “class”"),
        ({"target": "customer_id"}, "too many"),
        ({"positive": "maybe"}, "no class “maybe”"),
        ({"leave_out": ("yes",)}, "Fewer than two"),
    ],
)
def test_an_unusable_target_is_explained(settings, cause):
    with pytest.raises(UserError, match=cause):
        opened(FRAME.assign(one=1), **settings)


def test_the_target_is_guessed_even_mid_table_and_unnamed():
    frame = (
        numeric(distance=2).rename(columns={"class": "took it"}).assign(online=RANDOM.integers(0, 2, ROWS))
    )
    assert opened(frame, target=None)[0].target.name == "took it"


def test_duplicates_are_counted():
    assert "Duplicates: 7 rows" in " ".join(opened(FRAME.iloc[[*range(ROWS), *range(7)]])[0].notes)


@pytest.mark.parametrize(
    ("rare", "wording", "first"),
    [
        (450, "about even", "none"),
        (300, "seldom helps", "guided"),
        (60, "trouble starts", "guided"),
        (5, "likely case", "smote"),
    ],
)
def test_advice_follows_the_imbalance(rare, wording, first):
    advice = advise(opened(numeric(no=1000 - rare, yes=rare))[0])
    assert wording in advice.severity
    assert advice.strategies[0] == first
