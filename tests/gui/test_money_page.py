"""A row's own amount as its cost, from the wizard to the threshold page."""

from pathlib import Path

import numpy as np
import pytest

from gui.pages.results import THRESHOLD
from tests.gui.driver import click, pick
from tests.tables import numeric


def test_the_threshold_page_counts_each_rows_amount(app):
    frame = numeric(no=300, yes=100).assign(amount=np.random.default_rng(0).uniform(1, 9, 400).round(2))
    frame.to_csv("in.csv", index=False)
    app.open(Path("in.csv"))
    app.start_wizard()
    app.next()
    app.next()
    review = app.next()
    pick(review.goal.choice, "The lowest cost of misses and false alarms")
    pick(review.goal.amount, "Its amount")
    review.goal.check_cost.setValue(2)
    review.draft.edit(model="logistic", strategy="none")
    app.settle()
    app.finish()

    run = app.work.result.run
    page = app.show_tab(THRESHOLD)
    training = frame.iloc[run.plan.split.training]
    _, none, every, _ = page.money.chart.lines
    assert none.y[0] == pytest.approx(training.amount[training["class"] == "yes"].sum())
    assert every.y[0] == pytest.approx(2 * 320 + 240)


def cost_page(app):
    app.open(Path("in.csv"))
    app.work.draft.edit(model="logistic")
    app.rebalance()
    page = app.show_tab(THRESHOLD)
    pick(page.goal.choice, "The lowest cost")
    return page


def test_costs_typed_on_the_threshold_page_reach_the_report(app):
    page = cost_page(app)
    page.goal.miss_cost.setValue(20)
    app.settle()
    page.number.setValue(0.07)
    click(page.use_button)
    app.settle()
    first, second = (result.run.recipe for result in app.work.results.results)
    assert (first.goal.metric, second.goal.metric, second.goal.miss_cost) == ("f1", "cost", 20)
    assert app.work.result.run.scored.rule.threshold == 0.07
    assert app.work.draft.recipe.goal == second.goal


def test_a_column_of_amounts_can_be_chosen_after_a_run(app):
    page = cost_page(app)
    pick(page.goal.amount, "Its age")
    assert not page.figures.isVisible()
    click(page.use_button)
    app.settle()
    recipe = app.work.result.run.recipe
    assert (recipe.goal.amount_column, recipe.threshold) == ("age", None)
    assert app.show_tab(THRESHOLD).figures.isVisible()
