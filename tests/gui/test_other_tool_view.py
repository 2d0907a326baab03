"""The section "In another tool" fills in after the verdict."""

import threading
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QLabel

from engine import jobs
from gui.pages.results import REPORT, THRESHOLD
from tests.gui.driver import click, pause, pick, visible_text, wait_until


@pytest.fixture
def release(app, monkeypatch):
    """A run whose verdict is on screen. Its usual models wait until this event is set."""
    event = threading.Event()

    def held_back(run, progress, real=jobs.try_usual_models):
        while not event.wait(0.01):
            progress.check()
        return real(run, progress)

    monkeypatch.setattr(jobs, "try_usual_models", held_back)
    app.open(Path("in.csv"))
    app.work.draft.edit(model="logistic", strategy="smote")
    app.settle()
    app.work.run(app.work.draft.state)
    wait_until(lambda: app.work.result and app.work.result.report)
    return event


@pytest.mark.parametrize("heading", ["Rows", "Notes"])
def test_it_fills_in_without_holding_up_or_moving_the_reader(app, release, heading):
    view = app.show_tab(REPORT)
    pause(0.1)
    assert "still being checked" in visible_text(view)
    assert app.window.commands["rebalance"].isEnabled()
    title = next(label for label in view.findChildren(QLabel) if label.text() == heading)
    view.verticalScrollBar().setValue(title.mapTo(view.widget(), QPoint()).y())
    on_screen = title.mapTo(view, QPoint())

    release.set()
    app.settle()
    wait_until(lambda: not view.building)
    pause(0.1)
    assert "Five usual models were trained" in visible_text(view)
    assert "still being checked" not in visible_text(view)
    assert title.mapTo(view, QPoint()) == on_screen


@pytest.mark.parametrize(
    ("command", "name", "page"),
    [("export", "out.csv", "out.report.html"), ("save_report", "r.html", "r.html")],
)
def test_files_wait_for_it_and_the_wait_can_be_cancelled(app, answers, release, command, name, page):
    answers.to_save = Path(name).resolve()
    app.window.commands[command].trigger()
    click(app.window.cancel_button)
    app.window.commands[command].trigger()
    pause(0.1)
    assert not Path(name).exists()
    release.set()
    app.settle()
    assert "Mean of the five" in Path(page).read_text(encoding="utf-8")


def test_a_new_threshold_meanwhile_loses_nothing(app, release):
    click(app.show_tab(THRESHOLD).use_button)
    wait_until(lambda: app.work.result.run.recipe.holds_a_threshold)
    release.set()
    app.settle()
    assert app.work.result.run.recipe.holds_a_threshold
    assert "Five usual models were trained" in visible_text(app.show_tab(REPORT))


def test_the_search_first_asks_where_predictions_will_be_made(app):
    app.open(Path("in.csv"))
    click(app.work.data.compare_button)
    click(app.wizard.currentPage().options["elsewhere"])
    app.settle()
    app.next()
    page = app.next()
    assert not page.movable.isVisible()
    pick(page.effort, "Quick")
    app.finish()
    assert "five usual models" in app.work.comparison.reasons.text()
    click(app.work.comparison.use_best)
    app.settle()
    assert app.work.result.run.recipe.predict_in == "elsewhere"
