"""What a reviewer reads: the Methods paragraph, Table 1 and the areas under the curves."""

import numpy as np
import pandas as pd
import pytest

from engine import VERSION, jobs
from engine.recipe import Goal
from engine.report.blocks import Plot, TextTable
from engine.report.figures import figure
from engine.report.methods import methods_section
from engine.report.table_one import table_one_section
from engine.sampling.registry import STRATEGIES
from tests.tables import balanced, evaluated, mixed, numeric, rows_of


def paragraph(run):
    return methods_section(run).blocks[0].text


@pytest.fixture(scope="module")
def usual_run():
    return evaluated(mixed(no=400, yes=100), model="logistic")


def test_the_paragraph_states_the_facts_of_the_run(usual_run):
    facts = [
        "500 rows in 2 classes",
        "5 predictors (3 numeric, 1 date and 1 categorical)",
        "did not use “customer_id”",
        "100 rows (20.0%) as a test set, at random and stratified",
        "in “age” and “plan”",
        "training median and a missing-value indicator",
        "SMOTE (Chawla et al., 2002; neighbours = 5)",
        "added 240 synthetic rows",
        "logistic regression (C = 0.5",
        f"probability of {usual_run.scored.rule.threshold:.3g} or more",
        "to maximise F1",
        f"EvenSheet {VERSION} with random seed 0",
    ]
    assert [fact for fact in facts if fact not in paragraph(usual_run)] == []


@pytest.mark.parametrize(
    ("settings", "said", "unsaid"),
    [
        ({"seed": 7}, "random seed 7", "seed 0"),
        ({"test_latest": "joined"}, "latest by “joined”", "at random"),
        ({"group_by": "age"}, "same “age” stay on the same side", "latest"),
        ({"test_share": 0}, "5-fold cross-validation of the real training rows", "on the test set"),
        ({"test_share": 4}, "test set held too few rare rows", "measured on the test set"),
        ({"roles": {"age": "ignored", "plan": "set-aside"}}, "set aside “plan”", "median"),
        ({"settings": {"neighbours": 3}, "ratio": 0.5}, "neighbours = 3), towards a ratio of 67:33", "50:50"),
        ({"strategy": "random-under"}, "removed 240 real rows", "ynthetic"),
        ({"strategy": "class-weights"}, "The weights were 0.625 for", "distance"),
        ({"strategy": "none"}, "were not rebalanced", "with and without"),
        ({"model": "boosting"}, "in a bin of their own", "indicator"),
        ({"model": "auto"}, "an ensemble of", "C = 0.5"),
        ({"model": "rusboost"}, "RUSBoost (Seiffert et al., 2010", "logistic"),
        ({"threshold": 0.25}, "0.25 or more. This rule was given as a setting", "was tuned"),
        ({"goal": Goal("cost", miss_cost=600, alarm_cost=2)}, "600 a miss, 2 a false alarm", "F1"),
    ],
)
def test_the_paragraph_follows_each_choice(usual_run, settings, said, unsaid):
    text = paragraph(evaluated(mixed(no=400, yes=100), **{"model": "logistic", **settings}))
    assert said in text
    assert said not in paragraph(usual_run)
    assert unsaid not in text


@pytest.mark.parametrize("name", [name for name in STRATEGIES if name not in ("none", "guided")])
def test_only_what_is_cited_is_in_the_references(name):
    text, _, references = methods_section(balanced(numeric(no=60, yes=20), strategy=name)).blocks
    citation = STRATEGIES[name].citation
    assert f"({citation.in_text}" in text.text
    assert "No model was evaluated" in text.text
    assert [reference for reference in references.items if "Scikit-learn" not in reference] == [
        citation.in_full
    ]


def tables_of(run):
    return [block for block in table_one_section(run).blocks if isinstance(block, TextTable)]


def test_table_one_agrees_with_pandas():
    frame = mixed(no=400, yes=100)
    run = balanced(frame)
    real = frame.iloc[run.plan.split.training].query("`class` == 'yes'")
    made = rows_of(run, made_only=True)
    rare, common = tables_of(run)
    lines = {row[0]: row[1:] for row in rare.rows}
    assert (lines["Rows"][0].value, lines["Rows"][3].value) == (len(real), len(made))

    for name in ("amount", "age"):
        left, right = real[name].astype(float), made[name]
        difference = (right.mean() - left.mean()) / np.sqrt((left.var() + right.var()) / 2)
        expected = [x for side in (left, right) for x in (side.mean(), side.std(), side.isna().mean())]
        assert [cell.value for cell in lines[name]] == pytest.approx([*expected, difference])

    left, right = (side.plan[side.plan != ""].eq("basic") for side in (real, made))
    difference = (right.mean() - left.mean()) / np.sqrt((left.var(ddof=0) + right.var(ddof=0)) / 2)
    expected = [left.mean(), real.plan.eq("").mean(), right.mean(), made.plan.eq("").mean(), difference]
    assert [cell.value for cell in lines["plan: basic"] if cell] == pytest.approx(expected)

    joined = pd.to_datetime(real.joined)
    assert lines["joined"][0] == f"{joined.mean().round('D'):%Y-%m-%d}"
    assert lines["joined"][1].value == pytest.approx(joined.std() / pd.Timedelta(days=1))
    assert "Made" not in common.header


def test_table_one_states_its_limits():
    frame = numeric(width=30, **{name: 40 + 5 * size for size, name in enumerate("abcdefgh")})
    frame.insert(0, "town", [f"town {row % 12}" for row in range(len(frame))])
    run = balanced(frame, strategy="random-over")
    tables = tables_of(run)
    names = [row[0] for row in tables[0].rows]
    assert len(tables) == 6
    assert "Of 8 classes, 6 are shown" in table_one_section(run).blocks[0].text
    assert {"town: 8 others", "Not shown: 6 more columns"} <= set(names)


def test_the_curves_show_the_areas_of_the_metrics_table(usual_run):
    plots = {chart.title: chart for chart in jobs.build_report(usual_run).charts() if isinstance(chart, Plot)}
    for title, metric in (("ROC curve", "roc_auc"), ("Precision and recall", "pr_auc")):
        for line, result in zip(plots[title].lines, ("original", "balanced"), strict=False):
            assert line.name.endswith(figure(usual_run.scored.scores[result].overall[metric].value))
