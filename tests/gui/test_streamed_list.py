"""The Score stage with files too large to hold. The limits are lowered."""

from pathlib import Path

import pandas as pd
import pytest

from engine import limits
from engine.scoring import large_rows
from engine.steps import Condition, Filter
from gui.matching import MatchingDialog
from tests.gui.driver import click, shown_rows, wait_until
from tests.gui.test_import_options import choose
from tests.gui.test_score_stage import open_tab, open_with, score_file
from tests.tables import mixed


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    """The window's usual file stays small."""
    monkeypatch.setattr(limits, "LARGE_FILE_BYTES", 100_000)
    monkeypatch.setattr(limits, "HEAD_BYTES", 10_000)
    monkeypatch.setattr(limits, "BLOCK_BYTES", 30_000)
    monkeypatch.setattr(limits, "SAMPLE_ROWS", 600)
    monkeypatch.setattr(large_rows, "_MOST_ROWS_HELD", 300)


def export_every_row(app, answers):
    answers.to_save = Path("all.csv").resolve()
    app.work.scoring.page.export_all.trigger()
    app.settle()
    return pd.read_csv("all.csv")


def assert_lists_the_highest(page, scored):
    highest = scored.nlargest(20, "probability yes")
    assert shown_rows(page.rows.view)["customer_id"][:20].tolist() == highest["customer_id"].tolist()


def test_a_large_file_is_matched_listed_and_exported_whole(app, answers):
    open_with(app)
    frame = mixed(seed=1, no=3_500, yes=500).rename(columns={"age": "years"})
    score_file(app, answers, frame)
    click(app.window.findChild(MatchingDialog).confirm)
    app.settle()
    page = app.work.scoring.page
    assert page.title.text() == "The highest 300 of 4,000 rows of “next.csv”"
    assert page.top.maximum() == 300
    assert shown_rows(page.rows.view)["Reason 1"][0]

    scored = export_every_row(app, answers)
    assert scored["customer_id"].tolist() == frame["customer_id"].tolist()
    assert_lists_the_highest(page, scored)
    assert f"{(scored['predicted'] == 'yes').sum():,} of them flagged" in open_tab(page, "Notes")
    assert "Checked on 4,000 rows" in open_tab(page, "How the model did")

    click(page.switch_button)
    app.settle()
    assert "a new model" in page.model.text()
    assert_lists_the_highest(page, export_every_row(app, answers))


def test_cancelling_keeps_the_list_on_screen(app, answers):
    open_with(app)
    page = score_file(app, answers, mixed(seed=1, no=3_500, yes=500))
    shown, runner = page.shown, app.window.runner
    runner.progressed.connect(lambda step, _: runner.cancel() if step.startswith("Scoring") else None)
    click(page.switch_button)
    wait_until(lambda: runner.idle)
    assert page.shown is shown


def test_the_open_file_is_scored_whole_and_not_its_sample(app, answers):
    frame = mixed(no=3_900, yes=100)
    frame.loc[1_000:2_999, "class"] = ""
    frame.to_csv("large.csv", index=False)
    open_with(app, "large.csv")
    dialog = app.ask_which_rows()
    assert dialog.no_outcome.text().endswith("(2,000)")
    assert dialog.every_row.text().endswith("(4,000)")
    click(dialog.confirm)
    app.settle()
    scored = export_every_row(app, answers)
    assert scored["customer_id"].tolist() == frame["customer_id"][1_000:3_000].tolist()
    assert_lists_the_highest(app.work.scoring.page, scored)


def test_the_import_options_read_a_large_file_at_once(app, answers):
    open_with(app)
    score_file(app, answers, mixed(seed=1, no=3_500, yes=500))
    page = app.work.scoring.page
    click(page.import_button)
    choose(app, "sample", "All at once")
    assert page.title.text() == "4,000 rows of “next.csv”, highest first"


@pytest.mark.parametrize("is_open_file", [False, True])
def test_rows_left_out_of_a_large_file_are_counted_in_the_whole_of_it(app, answers, is_open_file):
    frame = mixed(seed=1, no=3_500, yes=500)
    frame.to_csv("large.csv", index=False)
    open_with(
        app, "large.csv" if is_open_file else "in.csv", steps=(Filter(Condition("age", ">=", ("30",))),)
    )
    if is_open_file:
        dialog = app.ask_which_rows()
        click(dialog.every_row)
        click(dialog.confirm)
        app.settle()
    else:
        score_file(app, answers, frame)
    left_out = len(frame) - len(export_every_row(app, answers))
    assert left_out == len(frame) - (frame.age >= 30).sum()
    assert f"Not scored: {left_out:,} rows left out by your step" in app.work.scoring.page.unscored.text()
    assert "will not line up" in answers.asked[-1]
