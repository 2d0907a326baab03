"""Reasons for a row's score: true to the model, and in the file's own words."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

from engine.models.catalogue import MODELS
from engine.models.reasons import explain
from engine.progress import Progress
from engine.recipe import Reading
from engine.table.schema import Schema
from tests.benchmarks.reasons import CAUSES, first_reasons, fitted, planted
from tests.tables import opened, read

ALL_CAUSES = CAUSES["Any of the three"]


@pytest.fixture(scope="module")
def blend():
    return fitted(planted(ALL_CAUSES, 1_500, noise=2)[0])


def noise(rows=1_000):
    return pd.DataFrame(np.random.default_rng(0).standard_normal((rows, 4)).round(3), columns=list("abcd"))


def explained_cases(frame, is_case, model="blend"):
    """The explanation of the test rows that are cases."""
    fit, training, test = fitted(frame.assign(**{"class": np.where(is_case, "yes", "no")}), model)
    return explain(fit.model, test.take(np.flatnonzero(test.labels)), training, Progress())


def columns_named(explanation, first=3):
    return [{reason.split(" is ")[0] for reason in reasons[:first]} for reasons in explanation.reasons]


@pytest.mark.parametrize("model", MODELS)
def test_the_first_reason_is_the_planted_cause(model):
    is_right, has_cause = first_reasons(("contract", "income"), model, rows=800, noise=1)
    assert is_right[has_cause].mean() >= 0.95


def test_a_cause_is_found_among_many_columns():
    frame = pd.DataFrame(np.random.default_rng(0).standard_normal((800, 60)).round(2)).add_prefix("x")
    # Both ends are risky, so the classes have the same mean.
    explanation = explained_cases(frame, frame["x57"].abs() > 1.6, "boosting")
    assert all(named == {"x57"} for named in columns_named(explanation, 1))


def test_two_causes_that_are_each_enough_are_both_named():
    frame = noise()
    explanation = explained_cases(frame, (frame.a > 1) | (frame.b > 1), "tree")
    has_both = ((frame.a > 1.1) & (frame.b > 1.1)).to_numpy()[explanation.rows.real]
    assert {frozenset(columns_named(explanation)[row]) for row in np.flatnonzero(has_both)} == {
        frozenset("ab")
    }


def test_copies_of_a_column_share_the_credit():
    frame = noise().assign(copy=lambda frame: frame.a)
    explanation = explained_cases(frame, frame.a > 1.3, "logistic")
    assert all(named == {"a", "copy"} for named in columns_named(explanation, 2))


def test_a_derived_feature_is_credited_to_the_users_columns():
    frame = noise(2_000).assign(b=lambda frame: (frame.a + frame.b / 5).round(3))
    explanation = explained_cases(frame, frame.b - frame.a > 0.25)
    assert all(named in ({"a"}, {"b"}) for named in columns_named(explanation, 1))


def test_a_date_is_given_with_the_weekday_that_the_model_uses():
    days = pd.Series(np.datetime64("2020-01-01") + np.random.default_rng(0).integers(0, 900, 1_000))
    explanation = explained_cases(noise().assign(day=days), days.dt.day_name() == "Sunday")
    first = [reasons[0] for reasons in explanation.reasons]
    assert first == [f"day is {day:%Y-%m-%d}, a Sunday" for day in days[explanation.rows.real]]


def test_each_class_has_its_own_reasons():
    frame = noise()
    frame["class"] = np.select([frame.a > 1.2, frame.b > 1.2], ["a", "b"], "none")
    fit, training, test = fitted(frame, "boosting")
    cases = test.take(np.flatnonzero(test.labels))
    explanation = explain(fit.model, cases, training, Progress(), labels=cases.labels)
    assert [reasons[0][0] for reasons in explanation.reasons] == frame["class"][cases.real].tolist()


def test_pushes_add_up_to_the_score_of_the_pipeline_that_gave_it(blend):
    fit, training, test = blend
    rows = test.take(slice(40))
    pipelines = [fit.model.pipelines[row % 2] for row in range(len(rows))]
    pushes = explain(fit.model, rows, training, Progress(), pipelines).pushes
    for index in range(2):
        alone = replace(fit.model, pipelines=[fit.model.pipelines[index]])
        log_odds = logit(alone.probabilities(rows, Progress())[:, 1])
        typical = (log_odds - pushes.sum(axis=1))[index::2]
        assert np.ptp(typical) < 0.001


def test_a_rows_reasons_do_not_depend_on_the_other_rows(blend):
    fit, training, test = blend
    together = explain(fit.model, test, training, Progress())
    alone = explain(fit.model, test.take(slice(7, 8)), training, Progress())
    assert alone.reasons == together.reasons[7:8]
    assert alone.pushes[0] == pytest.approx(together.pushes[7], abs=1e-4)
    assert explain(fit.model, test.take(slice(0)), training, Progress()).reasons == []


def test_only_columns_that_push_the_score_up_are_reasons(blend):
    fit, training, test = blend
    explanation = explain(fit.model, test, training, Progress())
    for pushes, named in zip(explanation.pushes, columns_named(explanation), strict=True):
        assert all(pushes[explanation.names.index(name)] > 0 for name in named)
    assert {len(reasons) for reasons in explanation.reasons} == {0, 1, 2, 3}


def test_values_are_given_as_the_file_spells_them():
    frame = pd.DataFrame(
        {
            "Fee": np.tile(["$1.50", "$29.00", "$29.00", "$29.00", "$70.25"], 40),
            "Contract": np.tile(["Month-to-month", "Yearly"], 100),
            "Refund": np.tile(["", "", "", "", "", "4", "7", "9"], 25),
            "class": np.tile(["yes", "no", "no", "no"], 50),
        }
    )
    fit, training, _ = fitted(frame, "logistic", test_share=0)
    schema = Schema.fit(opened(frame, roles=dict.fromkeys(frame.columns[:3], "predictor"))[0], Reading())
    new = schema.transform(read("Fee,Contract,Refund\n$2.00,YEARLY,\n$29.00,Weekly,5\nask,Yearly,\n"))
    explanation = explain(fit.model, new.rows, training, Progress())
    assert [[explanation.sentence(row, column) for column in range(3)] for row in range(3)] == [
        ["Fee is $2.00, usually $29.00", "Contract is YEARLY", "Refund is blank"],
        ["Fee is $29.00", "Contract is Weekly, not seen in training", "Refund is 5, usually blank"],
        ["Fee is ask, read as blank", "Contract is Yearly", "Refund is blank"],
    ]
