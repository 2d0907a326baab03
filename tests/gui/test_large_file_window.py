"""A file too large to hold, in the window. The limits are lowered, and counts compared with the whole file's."""

import threading
from pathlib import Path

import pytest
from PySide6.QtWidgets import QWizard

from engine import jobs, limits
from engine.files.streaming import LargeFile
from engine.recipe import Recipe
from engine.steps import Condition, Filter, TargetFromRule
from gui.large_files import PassProgress
from gui.pages.results import REPORT
from gui.wizards.importing import ImportDialog
from tests.engine.test_drawing import claims
from tests.gui.driver import button_named, click, pause, pick, visible_text, wait_until
from tests.gui.test_steps import click_funnel, click_in_steps, confirm, prepare, previewed, toggle

LARGE = Path("large.csv")


@pytest.fixture
def frame(app, monkeypatch):
    monkeypatch.setattr(limits, "LARGE_FILE_BYTES", 200_000)
    monkeypatch.setattr(limits, "HEAD_BYTES", 20_000)
    monkeypatch.setattr(limits, "BLOCK_BYTES", 100_000)
    monkeypatch.setattr(limits, "SAMPLE_ROWS", 1_000)
    made = claims()
    made.to_csv(LARGE, index=False)
    return made


@pytest.fixture
def may_read(frame, monkeypatch):
    """A pass over the file waits half way while this event is clear."""
    event, read = threading.Event(), LargeFile.map

    def held_back(file, work, progress, *columns):
        while not event.wait(0.01):
            progress.advance(0.5)
        return read(file, work, progress, *columns)

    monkeypatch.setattr(LargeFile, "map", held_back)
    return event


def counts(draft):
    return draft.dataset.classes.named(draft.dataset.classes.whole_counts)


def progress_in(widget):
    """Once it shows."""
    wait_until(lambda: any(each.isVisible() for each in widget.findChildren(PassProgress)))
    return next(each for each in widget.findChildren(PassProgress) if each.isVisible())


def test_first_rows_then_cancel_then_exact_counts(app, frame, may_read):
    app.window.open(LARGE)
    wait_until(lambda: app.work and app.work.data.rows.view.rows.table)
    data = app.work.data
    assert data.rows.view.rows.index(0, 2).data() == frame.region[0]
    assert "while its classes are counted" in visible_text(data)
    click(progress_in(data).cancel_button)
    assert "these are only its first" in visible_text(data)
    assert not data.rebalance_button.isEnabled()

    may_read.set()
    pause(0.02)
    click(button_named(data, "Read the whole file"))
    app.settle()
    assert counts(app.work.draft) == frame.fraud.value_counts().to_dict()
    shown = visible_text(data)
    assert "all 100 rows of “fraud = yes”" in shown
    assert f"A sample of {len(app.work.draft.state.table):,} of 20,000 rows" in shown
    assert "its first" not in shown
    assert data.rebalance_button.isEnabled()
    assert not app.window.projects.is_modified
    assert not app.window.commands["undo"].isEnabled()


def test_damage_far_into_the_file_is_named_beside_the_first_rows(app, frame):
    lines = LARGE.read_bytes().splitlines(keepends=True)
    lines[15_000] = b'1,2,"North,no\n'
    LARGE.write_bytes(b"".join(lines))
    app.open(LARGE)
    assert app.work.draft.state.table.is_head
    assert "15001" in visible_text(app.work.data.first_rows).replace(",", "")


def test_a_filter_and_a_target_draw_again_and_can_be_undone(app, frame):
    app.open(LARGE)
    draft = app.work.draft
    dialog = click_funnel(app, "region")
    toggle(dialog.editor.ticks, "West")
    assert "those of the sample" in visible_text(dialog)
    assert previewed(app).effect.text().endswith("in the sample")
    confirm(app)
    kept = frame[frame.region != "West"]
    assert counts(draft) == kept.fraud.value_counts().to_dict()
    assert f"{len(frame) - len(kept):,} rows removed" in visible_text(app.work.data.steps)

    pick(app.work.data.target.choice, "region")
    app.settle()
    assert counts(draft) == kept.region.value_counts().to_dict()
    for _ in range(2):
        app.window.commands["undo"].trigger()
        app.settle()
    assert counts(draft) == frame.fraud.value_counts().to_dict()


def test_a_made_target_is_counted_in_the_whole_file_and_can_be_removed(app, frame):
    app.open(LARGE)
    draft = app.work.draft
    draft.edit(steps=(TargetFromRule("old", Condition("age", ">", ("77",))),), target="old")
    app.settle()
    assert draft.dataset.classes.whole_counts.min() == (frame.age > 77).sum()
    click_in_steps(app, "Remove step 1")
    assert (draft.recipe.steps, draft.recipe.target) == ((), "fraud")
    assert "needs every row" in visible_text(prepare(app, "Remove duplicate"))


def test_a_cancelled_edit_leaves_the_sample_as_it_was(app, may_read):
    may_read.set()
    app.open(LARGE)
    before = app.work.draft.state
    may_read.clear()
    pick(app.work.data.target.choice, "region")
    click(progress_in(app.work.data).cancel_button)
    assert app.work.draft.state is before
    assert app.work.data.target.choice.value == "fraud"
    assert app.work.data.rebalance_button.isEnabled()


def test_the_wizard_draws_the_rows_that_a_count_asks_for(app, may_read):
    may_read.set()
    app.open(LARGE)
    app.work.draft.edit(model="logistic")
    app.start_wizard()
    app.next().options["random-under"].click()
    app.settle()
    page = app.next()
    assert "works on a sample" in visible_text(page)
    assert page.draft.plan.before[0] < 12_000
    may_read.clear()
    page.counts["no"].setValue(12_000)
    progress_in(page)
    assert not app.wizard.button(QWizard.WizardButton.NextButton).isEnabled()
    may_read.set()
    app.settle()
    assert "of the sample aside" in app.next().hold_out.text()
    app.finish()
    run = app.work.result.run
    assert (run.recipe.strategy, run.after[0], len(run.resampled.made)) == ("random-under", 12_000, 0)


def test_a_project_reopens_with_the_same_scores_without_the_file(app, answers, frame):
    app.open(LARGE)
    app.work.draft.edit(model="logistic", steps=(Filter(Condition("age", ">", ("25",))),))
    app.settle()
    app.rebalance(strategy="random-under")
    report, saved_counts = visible_text(app.show_tab(REPORT)), counts(app.work.draft)
    answers.to_save = project = Path("large.evensheet").resolve()
    app.window.commands["save"].trigger()
    app.settle()

    app.open(project)
    assert "Changed since" not in visible_text(app.window.banner)
    frame[::-1].to_csv(LARGE, index=False)
    app.open(project)
    assert "Changed since" in visible_text(app.window.banner)

    LARGE.unlink()
    app.open(project)
    draft = app.work.draft
    assert counts(draft) == saved_counts == frame[frame.age > 25].fraud.value_counts().to_dict()
    assert set(visible_text(app.show_tab(REPORT)).splitlines()) == set(report.splitlines())
    assert not jobs.needs_drawing(draft.state.sources, draft.recipe)
    app.rebalance(strategy="smote")
    assert len(app.work.results.results) == 2
    app.work.setCurrentIndex(0)
    pick(app.work.data.target.choice, "region")
    app.settle()
    assert "is missing" in visible_text(app.work.data)


def test_a_project_saved_at_the_first_rows_can_go_on(app, answers, frame, may_read):
    app.window.open(LARGE)
    wait_until(lambda: app.work)
    click(progress_in(app.work.data).cancel_button)
    answers.to_save = project = Path("large.evensheet").resolve()
    app.window.commands["save"].trigger()
    app.settle()
    app.open(project)
    pause(0.05)
    may_read.set()
    click(button_named(app.work.data, "Read the whole file"))
    app.settle()
    assert counts(app.work.draft) == frame.fraud.value_counts().to_dict()
    assert app.window.projects.is_modified


def test_the_import_options_read_the_whole_file(app, frame):
    app.open(LARGE)
    app.window.commands["reimport"].trigger()
    dialog = app.window.findChild(ImportDialog)
    assert dialog.choices["sample"].currentText() == "Automatic: A sample"
    pick(dialog.choices["sample"], "All")
    app.settle()
    click(dialog.use_button)
    app.settle()
    assert len(app.work.draft.state.table) == len(frame)


def test_a_recipe_and_a_comparison_work_on_the_sample_that_they_need(app, answers, frame):
    steps = (Filter(Condition("age", ">", ("40",))),)
    answers.to_open = Path("older.recipe.json").resolve()
    answers.to_open.write_bytes(Recipe(target="fraud", steps=steps, model="logistic").to_json())
    older = frame[frame.age > 40].fraud.value_counts().to_dict()
    app.open(LARGE)
    app.window.commands["apply_recipe"].trigger()
    app.settle()
    draft = app.work.draft
    assert counts(draft) == older
    assert app.work.result.run.dataset is draft.dataset

    app.work.compare()
    app.next()
    pick(app.next().effort, "Quick")
    app.finish()
    draft.edit(steps=())
    app.settle()
    click(app.work.comparison.use_best)
    app.settle()
    assert counts(draft) == older
    assert not jobs.needs_drawing(draft.state.sources, draft.recipe)


def test_a_step_that_adds_a_column_keeps_the_sample_that_it_drew(app, frame):
    app.open(LARGE)
    draft = app.work.draft
    draft.edit(steps=(TargetFromRule("old", Condition("age", ">", ("70",))),), target="old")
    app.settle()
    assert draft.state.sources.main.sample.has_target("old")
