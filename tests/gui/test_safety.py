"""Errors, cancelling, consent and closing."""

import gc
import threading
import weakref
from concurrent.futures import Future
from pathlib import Path

import pytest
from PySide6.QtCore import Qt

from engine import jobs
from gui.faults import FaultDialog
from gui.responsiveness import Collector
from gui.system import missing_library
from gui.wizards.importing import ImportDialog
from tests.gui.driver import click, pick, visible_text, wait_until
from tests.tables import numeric

IN = Path("in.csv")


def hang(monkeypatch, job):
    """Makes a job run until it is cancelled."""
    started = threading.Event()

    def forever(_, progress):
        while True:
            progress.step("Working")
            started.set()
            threading.Event().wait(0.01)

    monkeypatch.setattr(jobs, job, forever)
    return started


@pytest.mark.parametrize("job", ["balance", "judge"])
def test_cancel_leaves_the_earlier_result(app, monkeypatch, job):
    app.open(IN)
    app.rebalance()
    earlier, started = app.work.result, hang(monkeypatch, job)
    app.rebalance(wait=False)
    wait_until(lambda: started.is_set() and app.window.strip.step.text() == "Working…")
    click(app.window.strip.cancel_button)
    assert not app.window.strip.isVisible()
    assert app.work.result is earlier
    assert app.window.commands["rebalance"].isEnabled()


def test_closing_in_the_middle_of_a_job_is_safe(app, monkeypatch):
    app.open(IN)
    started = hang(monkeypatch, "balance")
    app.rebalance(wait=False)
    wait_until(started.is_set)
    assert app.window.close()
    assert threading.active_count() == 1


def test_leaving_saved_work_asks_before_it_stops_a_job(app, answers):
    app.open(IN)
    app.window.runner.start(lambda progress: progress.wait_for(Future()), print)
    answers.agree = False
    assert not app.window.close()
    assert answers.asked[0].startswith("Stop the job")
    assert app.window.runner.busy


def test_a_closed_file_is_freed_though_it_was_open_at_a_freeze(app):
    app.open(IN)
    table, collector = weakref.ref(app.work.draft.state.table), Collector()
    try:
        collector.collect_some()
        app.open(IN)
        collector.follow_state(Qt.ApplicationState.ApplicationInactive)
        assert table() is None
    finally:
        gc.unfreeze()


def test_a_fault_is_calm_keeps_the_work_and_logs_no_cell(app, folder, monkeypatch):
    app.open(IN)
    app.rebalance()
    earlier = app.work.result
    monkeypatch.setattr(jobs, "balance", lambda plan, _: int(plan.dataset.table.columns[0].cells.at([0])[0]))
    app.rebalance()
    log = folder / "faults.log"
    assert "ValueError" in app.window.findChild(FaultDialog).details.toPlainText()
    assert "ValueError" in log.read_text()
    assert "C00000" not in log.read_text()
    assert app.work.result is earlier
    log.unlink()


def test_a_bad_file_or_target_is_explained_in_place(app):
    app.open(IN)
    Path("bad.xlsx").write_bytes(b"PK\x03\x04 cut short")
    app.open(Path("bad.xlsx"))
    assert "damaged" in visible_text(app.window)
    pick(app.work.data.target.choice, "amount")
    app.settle()
    assert "looks like a measurement" in visible_text(app.window)
    assert app.work.data.target.choice.currentText() == "class"


def test_quick_edits_are_all_kept(app):
    app.open(IN)
    draft = app.work.draft
    for name in ("age", "plan", "flag"):
        draft.edit(roles=draft.recipe.roles | {name: "ignored"})
    app.settle()
    assert [column.name for column in draft.dataset.predictors] == ["amount", "joined"]


def test_stopping_a_search_keeps_what_it_found(app):
    app.open(IN)
    click(app.work.data.compare_button)
    app.finish(wait=False)
    wait_until(lambda: app.work.comparison.leaderboard)
    click(app.window.strip.cancel_button)
    assert "Stopped early" in visible_text(app.window)
    click(app.work.comparison.use_best)
    app.settle()
    assert app.work.result.run.scored


def test_a_table_with_no_classes_still_opens(app):
    numeric().drop(columns="class").to_csv(IN, index=False)
    app.open(IN)
    assert "No column looks like classes" in visible_text(app.window)
    assert not app.work.data.rebalance_button.isEnabled()


def test_nothing_is_replaced_or_discarded_without_consent(app, answers):
    app.open(IN)
    app.rebalance()
    Path("out.lineage.csv").write_text("mine")
    answers.to_save, answers.agree = Path("out.csv").resolve(), False
    click(app.work.results.export_button)
    app.settle()
    assert "out.lineage.csv" in answers.asked[0]
    assert (Path("out.lineage.csv").read_text(), Path("out.csv").exists()) == ("mine", False)
    assert not app.window.close()
    assert "not been exported" in answers.asked[1]

    answers.to_save, answers.agree = IN.resolve(), True
    click(app.work.results.export_button)
    assert "never replaced" in app.window.banner.text.text()


def test_export_warns_when_rebalancing_hurt(app, answers):
    numeric(distance=1.5, no=5700, yes=300).to_csv(IN, index=False)
    app.open(IN)
    app.work.draft.edit(model="boosting")
    app.start_wizard()
    page = app.next()
    click(page.more_button)
    page.options["nearmiss-1"].click()
    app.finish()
    answers.agree = False
    click(app.work.results.export_button)
    assert "hurts" in answers.asked[0]


@pytest.mark.parametrize(
    ("library", "package"),
    [("libxcb-cursor.so.0", "libxcb-cursor0"), ("libEGL.so.1", "libegl1"), ("libdbus-1.so.3", "libdbus-1-3")],
)
def test_a_missing_system_library_is_named(library, package):
    assert f"({package} on Debian" in str(
        missing_library(OSError(f"{library}: cannot open shared object file"))
    )


def test_no_failure_of_any_kind_leaves_the_window_waiting(app):
    class Panic(BaseException):
        pass

    def work(_):
        raise Panic

    failures = []
    app.window.runner.start(work, print, failed=failures.append)
    wait_until(lambda: app.window.runner.idle, seconds=5)
    assert [type(failure) for failure in failures] == [Panic]


def test_text_that_cannot_be_decoded_opens_the_import_page(app, folder):
    (folder / "odd.csv").write_bytes(b"\xef\xbb\xbfname,class\n" + b"a,no\nb,yes\n" * 20 + b"\xff\x81,no\n")
    app.open(folder / "odd.csv")
    assert app.window.findChild(ImportDialog).isVisible()
