"""A row's own amount as its cost, from the wizard to the threshold page."""

from pathlib import Path

import numpy as np
import pytest

from gui.pages.threshold import ThresholdPage
from tests.gui.driver import pick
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
    page = ThresholdPage(run, run.scored, app.window.runner, lambda _: None)
    training = frame.iloc[run.plan.split.training]
    _, none, every, _ = page.money.chart.lines
    assert none.y[0] == pytest.approx(training.amount[training["class"] == "yes"].sum())
    assert every.y[0] == pytest.approx(2 * 320 + 240)
