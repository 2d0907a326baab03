"""The steps within one table: conditions, filters, recoding, corrections and made targets."""

import numpy as np
import pandas as pd
import pytest

from engine import jobs
from engine.errors import MeasurementAsTarget, UserError
from engine.prepare.conditions import parse_condition
from engine.prepare.corrections import correction_of
from engine.prepare.recoding import parse_recode
from engine.prepare.sources import Sources
from engine.progress import Progress
from engine.steps import (
    Condition,
    Filter,
    Recode,
    RemoveDuplicates,
    TargetFromFlags,
    TargetFromRule,
    TargetFromShare,
)
from tests.tables import mixed, opened, read, texts

ORDERS = """id;amount;placed;took;rate;region
a;1.200,50 €;31.01.2024 18:30;1h 20m;5%;North
b;90,25 €;01.02.2024 09:00;0h 45m;12%;north
c;;02.02.2024 10:00;2h 05m;50%;South
d;1,50 €;;1h 00m;7%;
e;15,00 €;15.03.2024 11:00;3h 10m;;East
f;2,00 €;16.03.2024 12:00;0h 10m;9%;East
"""
PEOPLE = "name,age,town\nAnn,31,Ely\nBob,420,Hull\nCy,55,Ely\nDi,28,Bath\n"


def prepared(origin, *steps):
    return jobs.apply_steps(Sources(read(origin)), steps, Progress())


def where(text):
    return Filter(parse_condition(text))


def notes_of(table):
    return " ".join(note for applied in table.preparation.applied for note in applied.notes)


@pytest.mark.parametrize(
    ("text", "condition"),
    [
        ("Days late>90", Condition("Days late", ">", ("90",))),
        ("Age => 5", Condition("Age", ">=", ("5",))),
        ("Income = >50K", Condition("Income", "=", (">50K",))),
        ("Age>65 = yes", Condition("Age>65", "=", ("yes",))),
        ('"a > b" != "x, y" or "z"', Condition("a > b", "!=", ("x, y", "z"))),
        ("Region IS NOT blank", Condition("Region", "is not blank")),
    ],
)
def test_conditions_are_parsed(text, condition):
    assert parse_condition(text) == condition


@pytest.mark.parametrize(
    ("text", "recode"),
    [
        ("Gender: F = Female", Recode("Gender", {"F": "Female"})),
        ("Income: <=50K = low", Recode("Income", {"<=50K": "low"})),
        ('"Q1: why": "a = b" or "c" =', Recode("Q1: why", {"a = b": "", "c": ""})),
        ("Start: = 09:00", Recode("Start", {"": "09:00"})),
    ],
)
def test_recodings_are_parsed(text, recode):
    assert parse_recode(text) == recode


@pytest.mark.parametrize(
    ("condition", "kept"),
    [
        ("amount >= 1.200,50 €", "a"),
        ("amount <= 1.5", "d"),
        ("amount > 0.125", "abdef"),
        ("amount != 15", "abcdf"),
        ("placed <= 2024-02-01", "ab"),
        ("placed = 01.02.2024", "b"),
        ("took > 1h 20m", "ce"),
        ("rate > 10", "bc"),
        ("rate > 0.1", "bc"),
        ("region = NORTH", "ab"),
        ('region != "East" or ""', "abc"),
        ("region is blank", "d"),
    ],
)
def test_filters_compare_by_value(condition, kept):
    assert texts(prepared(ORDERS, where(condition)))["id"] == list(kept)


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("amount > lots", "cannot be read as a number"),
        ("amount != lots", "cannot be read as a number"),
        ("region < North", "holds words"),
        ("region = Nort", "Did you mean “(N|n)orth”"),
        ("area = North", r"Step 1 \(filter\).*no column “area”"),
    ],
)
def test_unusable_conditions_are_explained(condition, message):
    with pytest.raises(UserError, match=message):
        prepared(ORDERS, where(condition))


@pytest.mark.parametrize(("limit", "rows"), [("3", 3), ("1", 1), ("0.3", 30), ("3%", 3)])
def test_a_bare_limit_among_percentages_is_read_as_excel_would(limit, rows):
    rates = "rate,x\n" + "".join(f"{rate}%,a\n" for rate in range(100))
    assert len(prepared(rates, where(f"rate < {limit}"))) == rows


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (where("day >= 01/02/2024"), "the day or the month first"),
        (where("day = 01.02.2024"), "the day or the month first"),
        (Recode("day", {"2024-01-05": "01/02/2024"}), "the day or the month first"),
        (where("day <= 2024-01"), "no whole date"),
        (where("day >= March 15"), "no whole date"),
    ],
)
def test_a_typed_date_is_never_read_by_a_guess(step, message):
    days = "day,x\n2024-01-05,a\n2024-01-20,a\n2024-03-01,a\n"
    assert len(prepared(days, where("day >= 13/01/2024"))) == 2
    with pytest.raises(UserError, match=message):
        prepared(days, step)


def test_filtered_rows_have_no_say_in_kinds():
    table = prepared("size,kind\n1,a\n2,a\n3,a\nbig,b\nhuge,b\nbig,b\n", where("kind = a"))
    assert [(column.kind, column.distinct) for column in table.columns] == [("number", 3), ("category", 1)]


def test_words_among_numbers_become_categories_once_the_numbers_are_filtered_out():
    rows = [*(f"{size},a" for size in range(100)), "1,b", "big,b", "big,b", "huge,b"]
    size = prepared("\n".join(["size,kind", *rows]), where("kind = b")).columns[0]
    assert (size.kind, size.distinct) == ("category", 3)


def test_duplicates_are_equal_in_meaning_and_not_only_in_value():
    table = prepared("cost,town\n$5,Ely\n$5.00,ELY\n€5,Ely\n$6.5,Ely\n<$6.5,Ely\n", RemoveDuplicates())
    assert texts(table)["cost"] == ["$5", "€5", "$6.5", "<$6.5"]


def test_a_recoded_column_is_read_afresh():
    table = prepared("n,x\n1,a\nfive,a\nfive,a\nlots,a\n2,a\n", Recode("n", {"Five": "5", "lots": ""}))
    np.testing.assert_array_equal(table.columns[0].values(), [1, 5, 5, np.nan, 2])
    assert table.preparation.applied[0].effect == "3 rows changed"


def test_a_step_keeps_the_day_order_that_the_user_chose():
    days = [*(f"{day}/01/2024" for day in range(13, 29)), "12/25/2024", "01/02/2024", "soon"]
    table = read("due,x\n" + "".join(f"{day},1\n" for day in days), day_first=False)
    recoded = jobs.apply_steps(Sources(table), [Recode("due", {"soon": ""})], Progress())
    np.testing.assert_array_equal(recoded.columns[0].values(), table.columns[0].values())


def test_recoded_values_are_spelled_like_the_others():
    table = prepared(ORDERS, Recode("amount", {"": "2500.5"}), Recode("placed", {"": "2024-05-06"}))
    assert (texts(table)["amount"][2], texts(table)["placed"][3]) == ("2.500,50 €", "06.05.2024 00:00")


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet"])
def test_recoded_cells_keep_their_type_in_an_export(cli, folder, suffix):
    frame = mixed()
    {".xlsx": frame.to_excel, ".parquet": frame.to_parquet}[suffix](f"in{suffix}", index=False)
    steps = ["--recode", "age: = 40.5", "--recode", "flag: 0 = 1", "--recode", "flag: 1 = 0"]
    plain = ["--strategy", "none", "--test-share", 0, "--no-report"]
    cli("balance", f"in{suffix}", *steps, "--target-rule", "amount > 400", *plain, "-o", f"out{suffix}")
    out = (
        pd.read_excel("out.xlsx", engine="openpyxl") if suffix == ".xlsx" else pd.read_parquet("out.parquet")
    )
    assert out.age.tolist() == frame.age.astype(float).fillna(40.5).tolist()
    assert out.flag.tolist() == (1 - frame.flag).tolist()
    assert out["amount > 400"].tolist() == np.where(frame.amount > 400, "yes", "no").tolist()
    assert "amount" not in out


def corrections_of_bob():
    sources = Sources(read(PEOPLE))
    steps = [Recode("town", {"Hull": "Kingston"})]
    for column, value in (("age", "42"), ("name", "Rob")):
        steps.append(correction_of(sources, jobs.apply_steps(sources, steps, Progress()), 1, column, value))
    return steps[1:]


def test_a_correction_follows_its_row_whatever_the_other_steps():
    age, name = corrections_of_bob()
    resorted = "name,age,town\nDi,28,Bath\nCy,55,Ely\nBob,420,Hull\n"
    assert texts(prepared(resorted, age, name))["age"] == ["28", "55", "42"]
    assert texts(prepared(resorted, name))["name"] == ["Di", "Cy", "Rob"]


@pytest.mark.parametrize("rows", ["Ann,31,Ely\nBea,420,Hull", "Bob,420,Hull\nAnn,31,Ely\nBob,420,Hull"])
def test_a_correction_lands_on_no_other_row(rows):
    other = f"name,age,town\n{rows}\n"
    table = prepared(other, *corrections_of_bob())
    assert texts(table) == texts(read(other))
    assert "was not made" in notes_of(table)


def test_a_rule_gives_blanks_no_class_and_sets_its_column_aside():
    frame = mixed()
    dataset, _ = opened(frame, target=None, steps=(TargetFromRule("old", parse_condition("age != 30")),))
    counts = {"yes": (frame.age != 30).sum(), "no": (frame.age == 30).sum()}
    assert dataset.classes.counts_in_file == counts
    assert "“age” is set aside. The target was made from it" in " ".join(dataset.notes)


def test_another_target_from_the_same_column_is_no_predictor():
    steps = (TargetFromShare("big", "amount", 40), TargetFromShare("huge", "amount", 10))
    dataset, _ = opened(mixed(), target="huge", steps=steps)
    assert {role.name for role in dataset.column_roles if role.moves == "always"} == {"amount", "big"}


def test_tied_rows_share_a_class():
    table = prepared("n,x\n" + "".join(f"{n},a\n" for n in "9888321110"), TargetFromShare("t", "n", 30))
    assert texts(table)["t"] == ["yes"] * 4 + ["no"] * 6
    assert "40.0% and not 30%" in notes_of(table)


def test_flags_become_classes():
    table = prepared("id,a,b\np,1,0\nq,0,1\nr,0,0\ns,1,1\nt,,0\n", TargetFromFlags("t", ("a", "b")))
    assert texts(table)["t"] == ["a", "b", "none of these", "several of these", ""]
    with pytest.raises(UserError, match="is not a flag"):
        prepared(PEOPLE, TargetFromFlags("t", ("age", "town")))


def test_a_measurement_as_the_target_names_the_remedy(cli, folder):
    with pytest.raises(MeasurementAsTarget) as refusal:
        opened(mixed(), target="amount")
    assert refusal.value.column == "amount"
    mixed().to_csv("in.csv", index=False)
    assert "--target-rule" in cli("inspect", "in.csv", "--target", "amount", status=2)


def test_marked_test_rows_are_no_duplicates_of_training_rows(cli, folder):
    frame = mixed()
    pd.concat([frame.assign(split="train"), frame[:100].assign(split="test")]).to_csv("in.csv", index=False)
    answer = cli("inspect", "in.csv", "--duplicates-by", "customer_id", "--test-where", "split = test")
    assert sum(answer["classes"].values()) == len(frame) + 100
