"""Saving, reopening and recovering work in the window."""

from pathlib import Path

import pytest

from engine import jobs
from engine.steps import Condition, Filter
from gui import dialogs, recovery
from gui.pages.results import NEW, REPORT, ROWS, RUNS, TEST, THRESHOLD
from gui.window import MainWindow
from tests.gui.driver import Driver, button_named, click, visible_text
from tests.tables import claims, mixed

IN = Path("in.csv")
STORED = Path(__file__).parents[1] / "engine" / "format-1.evensheet"


@pytest.fixture
def another(app, qtbot, answers):
    def start():
        window = MainWindow()
        qtbot.addWidget(window, before_close_func=lambda _: vars(answers).update(agree=True, save_work=False))
        window.show()
        return Driver(window)

    return start


def edit(app, **changes):
    app.work.draft.edit(**changes)
    app.settle()


def save(app, answers):
    answers.to_save = Path("p.evensheet").resolve()
    app.window.commands["save"].trigger()
    app.settle()
    return answers.to_save


def test_work_comes_back_without_its_source_and_without_training(app, answers, another, monkeypatch):
    app.open(IN)
    edit(app, model="logistic")
    app.rebalance()
    app.rebalance(strategy="none")
    app.work.results.select(0, THRESHOLD)
    app.settle()
    assert app.window.isWindowModified()
    path = save(app, answers)
    assert not app.window.isWindowModified()
    assert dialogs.recent_files()[0] == path
    IN.unlink()
    for job in ("balance", "judge", "add_details", "try_usual_models"):
        monkeypatch.setattr(jobs, job, None)

    later = another()
    later.open(path)
    results = later.work.results
    assert results.isVisible()
    assert (results.current_index, results.tabs.currentIndex()) == (0, THRESHOLD)
    assert later.work.draft.recipe == app.work.draft.recipe
    for tab in (REPORT, ROWS, TEST, NEW, THRESHOLD, RUNS):
        later.show_tab(tab)
    answers.to_save = Path("out.csv").resolve()
    later.work.export()
    later.settle()
    assert Path("out.csv").exists()
    assert later.window.close()
    assert not answers.asked


def test_a_line_of_a_stored_comparison_can_be_used(app):
    app.open(STORED)
    assert not app.window.isWindowModified()
    app.work.setCurrentIndex(1)
    click(app.work.comparison.use_balanced)
    app.settle()
    assert len(app.work.results.results) == 2
    assert app.window.isWindowModified()


def test_leaving_asks_only_about_unsaved_work(app, answers):
    app.open(IN)
    app.open(IN)
    edit(app, seed=4)
    app.work.draft.history.undo()
    app.settle()
    app.open(IN)
    assert not answers.asked
    edit(app, seed=4)
    answers.agree = False
    assert not app.window.close()
    answers.agree = answers.save_work = True
    assert not app.window.close()  # No name was given.
    answers.to_save = Path("p.evensheet").resolve()
    app.window.close()
    app.settle()
    assert answers.to_save.exists()
    assert not app.window.isVisible()
    assert not list(recovery.recovery_folder().iterdir())


def test_a_changed_source_is_reloaded_on_request_and_old_runs_keep_their_data(app, answers):
    app.open(IN)
    edit(app, model="logistic")
    app.rebalance(strategy="none")
    path = save(app, answers)
    mixed(no=500, yes=100).to_csv(IN, index=False)
    app.open(path)
    assert len(app.work.draft.state.table) == 800
    click(button_named(app.window.banner, "Reload"))
    app.settle()
    assert app.window.isWindowModified()
    app.open(save(app, answers))
    assert len(app.work.draft.state.table) == 600
    assert len(app.work.result.run.dataset.table) == 800


def test_choices_come_back_after_a_crash(app, another):
    app.open(IN)
    edit(app, seed=4, positive="no")
    (kept,) = recovery.recovery_folder().glob("*.json")
    assert not another().window.start.recovery.isVisible()

    app.window.projects._recovery_file.release()  # As the end of its process would.
    later = another()
    assert "in.csv" in visible_text(later.window.start.recovery)
    click(button_named(later.window.start, "Bring them back"))
    later.settle()
    assert later.work.draft.recipe == app.work.draft.recipe
    assert later.window.isWindowModified()
    assert not kept.exists()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (Condition("amount", "<", ("1.200",)), "amount < 1200"),
        (Condition("filed", ">=", ("03/08/2023",)), "filed >= '2023-08-03'"),
    ],
)
def test_a_step_keeps_its_meaning_when_the_source_is_reloaded_in_another_locale(app, answers, typed, meant):
    frame = claims(600)
    frame.to_csv(IN, index=False, sep=";", decimal=",", date_format="%d/%m/%Y")
    app.open(IN)
    edit(app, steps=(Filter(typed),))
    path = save(app, answers)
    frame.to_csv(IN, index=False, date_format="%m/%d/%Y")
    app.open(path)
    click(button_named(app.window.banner, "Reload"))
    app.settle()
    assert "The data is reloaded" in visible_text(app.window.banner)
    assert len(app.work.draft.state.table) == len(frame.query(meant))
