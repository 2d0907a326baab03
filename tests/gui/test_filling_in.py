"""The verdict comes first, and the rest of the report fills in."""

import threading
from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, QTimer
from PySide6.QtWidgets import QLabel

from engine import jobs, judging
from engine.progress import Progress
from gui.chart_view import ChartView
from gui.pages.results import NEW, REPORT, THRESHOLD
from tests.gui.driver import button_named, click, pause, pick, visible_text, wait_until


def run_until_verdict(app, monkeypatch, job):
    """The job waits until the event that is returned is set."""
    event, real = threading.Event(), getattr(jobs, job)

    def held_back(run, progress):
        while not event.wait(0.01):
            progress.check()
        return real(run, progress)

    monkeypatch.setattr(jobs, job, held_back)
    app.open(Path("in.csv"))
    app.work.draft.edit(model="logistic", strategy="smote")
    app.settle()
    app.work.run(app.work.draft.state)
    wait_until(lambda: app.work.result and app.work.result.report)
    return event


@pytest.fixture
def release(app, monkeypatch):
    """A run whose report lacks only the usual models."""
    event = run_until_verdict(app, monkeypatch, "try_usual_models")
    wait_until(lambda: not app.work.result.run.awaits_details)
    return event


@pytest.fixture
def release_details(app, monkeypatch):
    """A run that has only its verdict."""
    return run_until_verdict(app, monkeypatch, "add_details")


def headings(view):
    return [label.text() for label in view.findChildren(QLabel) if label.property("tone") == "heading"]


def test_the_verdict_is_read_while_the_rest_is_added_below(app, release_details):
    app.window.resize(1280, 600)
    view = app.show_tab(REPORT)
    assert "rows that EvenSheet flags" in visible_text(view)
    assert "is being worked out" in visible_text(view)
    assert not app.work.results.tabs.isTabEnabled(NEW)
    assert app.window.commands["rebalance"].isEnabled()
    pause(0.1)
    title = next(label for label in view.findChildren(QLabel) if label.property("tone") == "heading")
    view.verticalScrollBar().setValue(title.mapTo(view.widget(), QPoint()).y() - 50)
    on_screen, places = title.mapTo(view, QPoint()).y(), set()
    watch = QTimer(view, interval=0)
    watch.timeout.connect(lambda: places.add(title.mapTo(view, QPoint()).y()))
    watch.start()

    chart = view.findChild(ChartView)
    release_details.set()
    app.settle()
    wait_until(lambda: not view.building)
    pause(0.1)
    assert chart.isVisible()
    for section in view._bodies.values():
        assert section.geometry().height() == section.heightForWidth(section.geometry().width())
    assert app.work.results.pages[REPORT] is view
    assert view.verticalScrollBar().value() > 0
    assert places == {on_screen}
    assert "is being worked out" not in visible_text(view)
    assert headings(view) == [each.title for each in app.work.result.report.sections[1:] if not each.detail]
    assert "Methods" in " ".join(each.title for each in app.work.result.report.sections)
    assert app.work.results.tabs.isTabEnabled(NEW)


def test_a_project_saved_at_the_verdict_is_complete(app, answers, release_details):
    answers.to_save = Path("p.evensheet").resolve()
    app.window.commands["save"].trigger()
    release_details.set()
    app.settle()
    assert not app.window.projects.is_modified
    saved = jobs.open_project(answers.to_save, Progress()).chosen_run
    assert saved.scored.importance
    assert saved.scored.importance == app.work.result.run.scored.importance
    assert saved.profiles


def test_an_export_at_the_verdict_is_complete_and_has_the_latest_choices(app, answers, release_details):
    click(app.show_tab(THRESHOLD).use_button)
    wait_until(lambda: app.work.result.run.recipe.holds_a_threshold)
    answers.to_save = Path("out.csv").resolve()
    app.window.commands["export"].trigger()
    release_details.set()
    app.settle()
    page = Path("out.report.html").read_text(encoding="utf-8")
    for part in ("That was chosen, and is kept", "one column is scrambled", "Mean of the five"):
        assert part in page


def test_parts_that_come_after_a_new_threshold_are_not_worked_out_twice(app, monkeypatch):
    app.open(Path("in.csv"))
    run = jobs.judge(jobs.balance(app.work.draft.plan, Progress()), Progress())
    detailed = jobs.fill_in(run, Progress())
    monkeypatch.delattr(jobs, "add_details")
    retuned = jobs.with_rule(run, replace(run.scored.rule, threshold=0.9))
    filled = jobs.fill_in(retuned, Progress(), earlier=detailed)
    assert filled.scored.rule.threshold == 0.9
    assert filled.scored.importance == detailed.scored.importance != {}


def test_a_report_that_cannot_be_finished_can_be_evaluated_again(app, monkeypatch):
    def run_out_of_memory(*_):
        raise MemoryError

    app.open(Path("in.csv"))
    with monkeypatch.context() as patch:
        patch.setattr(judging, "add_details", run_out_of_memory)
        app.rebalance()
    assert "memory" in visible_text(app.window.banner)
    click(button_named(app.work.results, "Evaluate"))
    app.settle()
    assert not app.work.result.run.awaits_more
    assert app.work.result.run.profiles


@pytest.mark.parametrize("heading", ["Rows", "Notes"])
def test_it_fills_in_without_holding_up_or_moving_the_reader(app, release, heading):
    view = app.show_tab(REPORT)
    pause(0.1)
    assert "Still checking another tool" in visible_text(view)
    assert app.window.commands["rebalance"].isEnabled()
    title = next(label for label in view.findChildren(QLabel) if label.text() == heading)
    view.verticalScrollBar().setValue(title.mapTo(view.widget(), QPoint()).y())
    on_screen = title.mapTo(view, QPoint())

    release.set()
    app.settle()
    wait_until(lambda: not view.building)
    pause(0.1)
    assert "Five usual models were trained" in visible_text(view)
    assert "Still checking another tool" not in visible_text(view)
    assert title.mapTo(view, QPoint()) == on_screen


@pytest.mark.parametrize(
    ("command", "name", "page"),
    [("export", "out.csv", "out.report.html"), ("save_report", "r.html", "r.html")],
)
def test_files_wait_for_it_and_the_wait_can_be_cancelled(app, answers, release, command, name, page):
    answers.to_save = Path(name).resolve()
    app.window.commands[command].trigger()
    click(app.window.strip.cancel_button)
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
