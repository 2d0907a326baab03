"""The dialog that matches next month's file to the training file."""

from pathlib import Path

import pandas as pd
import pytest

from engine import jobs
from engine.progress import Progress
from engine.recipe import Matches, Reading
from gui.matching import MatchingDialog, open_new_rows
from tests.gui.driver import click, pick, visible_text
from tests.tables import claims


@pytest.fixture
def open_file(app):
    claims(400).to_csv("train.csv", index=False)
    app.open(Path("train.csv"))
    run = jobs.balance(app.work.draft.plan, Progress())

    def open_it(frame):
        frame.to_csv("new.csv", index=False)
        handed = []

        def done(new):
            handed.extend([new, app.work.draft.recipe.matches])

        open_new_rows(app.work, run, Path("new.csv"), Reading(), done, print)
        app.settle()
        return app.window.findChild(MatchingDialog), handed

    return open_it


def test_with_nothing_to_ask_no_dialog_appears(open_file):
    dialog, (new, matches) = open_file(claims(100, seed=1))
    assert (dialog, len(new.table), matches) == (None, 100, Matches())


def test_the_suggestions_are_preselected_and_handed_back(app, open_file):
    frame = (
        claims(200, seed=1).replace({"Major Damage": "Severe Damage"}).rename(columns={"severity": "Harm"})
    )
    dialog, handed = open_file(frame.assign(amount=frame.amount * 100, filed="03/02/2024"))
    pick(dialog.columns["severity"], "Choose")
    click(dialog.confirm)
    assert "The model needs “severity”" in visible_text(dialog)
    pick(dialog.columns["severity"], "Harm")
    click(dialog.confirm)
    app.settle()
    assert not handed
    pick(dialog.day_order, "1 February")
    click(dialog.confirm)
    app.settle()

    new, matches = handed
    categories = {"severity": {"Severe Damage": "Major Damage"}}
    assert matches == Matches({"Harm": "severity"}, categories, {"amount": 0.01}, day_first=True)
    assert new.shifts == ()
    assert pd.to_datetime(new.rows.values(3)[0], unit="D") == pd.Timestamp("2024-02-03")
