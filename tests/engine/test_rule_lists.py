"""The rules that a user adds, and the list of those that were found."""

import numpy as np
import pandas as pd
import pytest

from engine import jobs
from engine.errors import UserError
from engine.progress import Progress
from tests.tables import balanced, classes, evaluated, opened, rows_of

ROWS = 600


def bills():
    """One row in ten breaks each pattern, so that the search misses it."""
    random = np.random.default_rng(0)

    def mostly(values, otherwise):
        return np.where(random.random(ROWS) < 0.9, values, otherwise)

    frame = pd.DataFrame({"class": classes(random, no=ROWS - 80, yes=80)})
    frame["Billed"] = random.uniform(50, 500, ROWS).round(2)
    frame["Paid"] = (frame.Billed * mostly(random.uniform(0.9, 1, ROWS), 1.2)).round(2)
    frame["Tax (net)"] = (frame.Billed * mostly(0.2, random.random(ROWS))).round(2)
    frame["Plan"] = random.choice(["basic", "pro plus"], ROWS)
    frame["Fee"] = np.where(frame.Plan == "basic", mostly(0, 7), random.integers(1, 60, ROWS))
    frame["Desk"] = np.where(
        frame.Plan == "basic", random.choice(["web", "phone"], ROWS), mostly("phone", "web")
    )
    frame["Due"] = np.datetime64("2024-01-01") + random.integers(0, 300, ROWS)
    return frame


KEEPS = {
    "Paid <= Billed": lambda made: made.Paid <= made.Billed,
    "billed - paid ≥ 0": lambda made: made.Paid <= made.Billed,
    "Billed < 400": lambda made: made.Billed < 400,
    "Due >= 2024-03-01": lambda made: made.Due >= "2024-03-01",
    "Tax (net) = Billed * 20%": lambda made: (made["Tax (net)"] - made.Billed / 5).abs() < 0.0051,
    '(Billed + Billed) / 10 = "Tax (net)"': lambda made: (made["Tax (net)"] - made.Billed / 5).abs() < 0.0051,
    "if Plan is basic then Fee is 0": lambda made: (made.Plan != "basic") | (made.Fee == 0),
    "If Plan is Pro Plus, then Desk is not web": lambda made: (made.Plan == "basic") | (made.Desk == "phone"),
}


@pytest.mark.parametrize("rule", KEEPS)
def test_made_rows_keep_an_added_rule(rule):
    assert not KEEPS[rule](rows_of(balanced(bills()), made_only=True)).all()
    run = balanced(bills(), rules_added=(rule,))
    assert KEEPS[rule](rows_of(run, made_only=True)).all()
    assert f"Your rule: {rule}" in run.rule_sentences


@pytest.mark.parametrize(
    ("rule", "complaint"),
    [
        ("Payd <= Billed", "No predictor is named “Payd”.*such as “Paid”"),
        ("Paid > Billed", r"broken by \d\d\.\d% of the real rows"),
        ("Paid", "needs a comparison"),
        ("", "ends too soon"),
        ("1 < 2", "compares no column"),
        ("Plan is gold", "has no value “gold”"),
        ("Plan < basic", "no order"),
        ("Paid < Plan", "holds categories"),
        ("if Fee > 1 Paid > 1", "no “then”"),
        ("0 < Paid < Billed", "left over"),
        ("Paid < (Billed", "never closed"),
        ("Due > 2024-02-31", "not a date"),
        ("Due >= 31/01/2024", "“Due” holds dates.*2024-01-31"),
        ("Due >= 2024-1-5", "“Due” holds dates"),
        ("2024 <= Due", "“Due” holds dates"),
        ("if Due > 2024/03/01 then Fee is 0", "“Due” holds dates"),
        ("Billed <= 2024-01-31", "names no column of dates"),
        ("Billed <= 1,000", "“1,000” has a comma"),
        ("if Billed > 0,5 then Fee is 0", "“0,5” has a comma"),
        ("Paid < abs(Billed)", "No predictor is named “abs”"),
        ("Paid < " + "(" * 2000, "too long"),
    ],
    ids=lambda text: text[:25],
)
def test_a_rule_that_cannot_be_used_is_refused_with_the_reason(rule, complaint):
    with pytest.raises(UserError, match=complaint):
        balanced(bills(), rules_added=(rule,))


@pytest.mark.parametrize(
    "rule", ["Sent <= Due + 30", "Sent - Due <= 30", "Due <= 2024-12-01 + 7", "Opens >= 8 / 24"]
)
def test_dates_and_times_can_be_reckoned_with(rule):
    frame = bills()
    frame["Sent"] = frame.Due + pd.to_timedelta(frame.index % 20, "D")
    frame["Opens"] = [f"{8 + row % 9:02}:{row % 60:02}" for row in range(ROWS)]
    assert f"Your rule: {rule}" in balanced(frame, rules_added=(rule,)).rule_sentences


def test_a_rule_that_the_training_rows_bear_out_is_not_refused_in_a_fold():
    frame = bills()
    # It applies to two rows, and one breaks it. Some fold learns from that one alone.
    frame.loc[frame.index[frame["class"] == "no"][:2], ["Billed", "Fee"]] = [[900, 1], [950, 50]]
    rule = "if Billed > 800 then Fee < 10"
    assert evaluated(frame, rules_added=(rule,), model="naive-bayes", test_share=0).scored


def test_a_search_refuses_a_rule_that_the_real_rows_break():
    with pytest.raises(UserError, match="right way round"):
        jobs.compare(*opened(bills(), rules_added=("Paid > Billed",)), "quick", True, Progress())


def test_the_command_line_adds_rules(cli, folder):
    bills().to_csv("in.csv", index=False)
    options = ["--target", "class", "--no-report", "--rule", "Paid <= Billed", "--rule", "Fee >= 0"]
    answer = cli("balance", "in.csv", "-o", "out.csv", *options)
    assert answer["rules"][:2] == ["Your rule: Paid <= Billed", "Your rule: Fee >= 0"]


def shops():
    random = np.random.default_rng(0)
    towns = random.integers(0, 40, ROWS)
    frame = pd.DataFrame(
        {"class": classes(random, no=ROWS - 80, yes=80), "town": [f"T{town}" for town in towns]}
    )
    frame[["height", "rain", "sun"]] = random.uniform(0, 900, (40, 3)).round(1)[towns]
    frame["years in job"] = random.integers(0, 40, ROWS)
    frame["income"] = frame["years in job"] + random.integers(1, 90, ROWS)
    frame["parts"] = random.uniform(1000, 9000, ROWS).round(2)
    frame["labour"] = random.uniform(1000, 9000, ROWS).round(2)
    frame["total"] = (frame.parts + frame.labour).round(2)
    return frame


def listed(frame):
    dataset, recipe = opened(frame)
    return jobs.find_rules(dataset, jobs.split_rows(dataset, recipe), Progress())


def test_each_fact_is_one_line_without_coincidences_or_restatements():
    assert list(listed(shops()).values()) == [
        "“total” = “parts” + “labour”.",
        "“town”, “height”, “rain” and “sun” go together as they do in real rows.",
    ]
    assert balanced(shops()).rule_sentences == list(listed(shops()).values())


def test_the_key_of_a_line_turns_off_all_its_rules_and_that_of_a_rule_only_that():
    def lookups(*keys_off):
        run = balanced(shops(), rules_off=keys_off)
        keys = {rule.key(run.dataset.predictors) for rule in run.resampled.rules}
        return {key for key in keys if key.startswith("lookup")}

    assert lookups() - lookups("lookup: town -> height") == {"lookup: town -> height"}
    assert not lookups(list(listed(shops()))[1])
