"""The table is prepared by clicking, and the saved recipe does the same on the command line."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton

from engine import steps as stored
from engine.steps import AllSheets, Condition, Filter, LookUp
from gui.steps.base import StepDialog
from gui.steps.target import FLAGS, SHARE
from gui.steps.values import BECOMES
from tests.gui.driver import button_named, click, pick, visible_text, wait_until

MONTHS = ("Jan", "Feb", "Mar")
REGIONS = pd.DataFrame({"Branch": list("ABCDEF"), "Region": ["North", "South", "<b>West</b>"] * 2})


def month(seed, rows=150):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "Branch": random.choice(list("ABCDEF"), rows),
            "Amount": random.gamma(2, 300, rows).round(2),
            "Age": random.integers(20, 70, rows),
            "Days late": random.exponential(45, rows).round(),
        }
    )


@pytest.fixture
def loans(app, folder):
    with pd.ExcelWriter("loans.xlsx", engine="openpyxl") as writer:
        for seed, name in enumerate(MONTHS):
            month(seed).to_excel(writer, sheet_name=name, index=False)
        REGIONS.to_excel(writer, sheet_name="Branches", index=False)
    app.open(folder / "loans.xlsx")
    return pd.concat(map(month, range(len(MONTHS)))).merge(REGIONS)


def open_dialog(app):
    return next((each for each in app.window.findChildren(StepDialog) if each.isVisible()), None)


def previewed(app):
    """The open dialog, once its preview has caught up."""
    app.settle()
    dialog = open_dialog(app)
    wait_until(lambda: not dialog.pause.isActive() and app.window.runner.idle)
    return dialog


def prepare(app, title):
    actions = app.work.data.prepare_button.menu().actions()
    next(action for action in actions if action.text().replace("&", "").startswith(title)).trigger()
    return previewed(app)


def confirm(app):
    dialog = previewed(app)
    click(dialog.confirm)
    app.settle()
    assert open_dialog(app) is None, visible_text(dialog)


def click_funnel(app, name):
    header = app.work.data.rows.header
    centre = header.button_rect(app.work.draft.state.table.index_of(name)).center()
    QTest.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=centre)
    return previewed(app)


def toggle(ticks, text):
    model = ticks.model
    position = next(position for position in range(model.rowCount()) if model.text(position) == text)
    ticks.view.setCurrentIndex(model.index(position, 0))
    QTest.keyClick(ticks.view, Qt.Key.Key_Space)


def click_in_steps(app, name):
    buttons = app.work.data.steps.findChildren(QAbstractButton)
    click(next(each for each in buttons if each.accessibleName() == name and each.isVisible()))
    app.settle()


def cells(app, name):
    table = app.work.draft.state.table
    return table.columns[table.index_of(name)].cells.by_row().to_pylist()


def test_stack_look_up_filter_make_a_target_undo_balance_and_repeat(app, answers, loans, cli):
    data, draft = app.work.data, app.work.draft
    assert not data.steps.isVisible()
    click(button_named(data.notices, "Stack"))
    app.settle()
    assert len(draft.state.table) == len(loans)
    assert "same shape" not in visible_text(data.notices)
    assert data.rows.view.rows.headerData(150, Qt.Orientation.Vertical) == "Feb · 2"

    dialog = prepare(app, "Look up")
    assert (dialog.our_key.value, dialog.their_key.value) == ("Branch", "Branch")
    confirm(app)
    toggle(click_funnel(app, "Region").editor.ticks, "<b>West</b>")
    confirm(app)
    kept = loans[loans.Region != "<b>West</b>"]
    assert data.rows.header.filtered == {draft.state.table.index_of("Region")}
    assert f"{len(loans) - len(kept)} rows removed" in visible_text(data.steps)
    assert "<b>West</b>" in visible_text(data.steps)

    pick(data.target.choice, "Days late")
    dialog = previewed(app)
    QTest.keyClicks(dialog.rule.value, "90")
    n_cases = (kept["Days late"] > 90).sum()
    assert str(n_cases) in previewed(app).effect.text()
    confirm(app)
    assert (draft.recipe.target, draft.dataset.classes.counts.min()) == ("Days late > 90", n_cases)

    steps = draft.recipe.steps
    west = Condition("Region", "!=", ("<b>West</b>",))
    assert steps[:3] == (AllSheets(), LookUp("Branch", sheet="Branches"), Filter(west))
    for command, n_rows in (("undo", len(loans)), ("redo", len(kept))):
        for _ in range(2):
            app.window.commands[command].trigger()
            app.settle()
        assert len(draft.state.table) == n_rows
    assert (draft.recipe.steps, draft.recipe.target) == (steps, "Days late > 90")

    app.rebalance()
    answers.to_save = Path("loans.recipe.json").resolve()
    app.work.save_recipe()
    app.settle()
    answers.to_save = Path("clicked.csv").resolve()
    click(app.work.results.export_button)
    app.settle()
    cli("balance", "loans.xlsx", "--recipe", "loans.recipe.json", "-o", "typed.csv", "--no-report")
    for ending in ("csv", "test.csv", "lineage.csv"):
        assert Path(f"clicked.{ending}").read_bytes() == Path(f"typed.{ending}").read_bytes()

    answers.to_save = project = Path("loans.evensheet").resolve()
    app.window.commands["save"].trigger()
    app.settle()
    Path("loans.xlsx").unlink()
    app.open(Path("in.csv"))
    app.open(project)
    assert app.work.draft.recipe.steps == steps
    answers.to_save = Path("reopened.csv").resolve()
    click(app.work.results.export_button)
    app.settle()
    for ending in ("csv", "test.csv", "lineage.csv"):
        assert Path(f"reopened.{ending}").read_bytes() == Path(f"typed.{ending}").read_bytes()


def test_each_step_reopens_as_it_is_stored(app, loans):
    steps = (
        stored.Append(sheet="Feb"),
        LookUp("Branch", sheet="Branches"),
        Filter(Condition("Age", ">=", ("25",))),
        stored.RemoveDuplicates(("Amount", "Age")),
        stored.Recode("Branch", {"B": "A"}),
        stored.OwnTestRows(Condition("Region", "=", ("North",))),
        stored.TargetFromShare("Large", "Amount", 15, "bottom"),
    )
    app.work.draft.edit(steps=steps, target="Large")
    app.settle()
    for number, step in enumerate(steps, start=1):
        click_in_steps(app, f"Edit step {number}")
        assert previewed(app).steps() == [step]
        confirm(app)
    assert app.work.draft.recipe.steps == steps


def test_a_refused_step_keeps_its_dialog_and_what_was_typed(app, folder):
    app.open(folder / "in.csv")
    dialog = click_funnel(app, "amount")
    QTest.keyClicks(dialog.editor.value, "lots")
    click(dialog.confirm)
    app.settle()
    assert "“lots” cannot be read as a number" in visible_text(open_dialog(app))
    assert (dialog.editor.value.text(), app.work.draft.recipe.steps) == ("lots", ())
    assert not app.work.data.target.problem.isVisible()


def test_a_step_that_a_later_one_needs_stays_and_the_later_one_is_named(app, loans):
    prepare(app, "Look up")
    confirm(app)
    toggle(click_funnel(app, "Region").editor.ticks, "South")
    confirm(app)
    steps = app.work.draft.recipe.steps
    click_in_steps(app, "Remove step 1")
    assert "Step 2 (" in app.work.data.steps.problem.text()
    assert app.work.draft.recipe.steps == steps
    click_in_steps(app, "Remove step 2")
    click_in_steps(app, "Remove step 1")
    assert not app.work.data.steps.isVisible()


def test_a_filter_reopens_with_the_values_that_it_dropped_and_a_search_ticks_its_matches(app, loans):
    toggle(click_funnel(app, "Branch").editor.ticks, "A")
    confirm(app)
    ticks = click_funnel(app, "Branch").editor.ticks
    assert ticks.model.ticked.tolist() == [False] + [True] * 5
    assert ticks.model.values.counts.tolist() == month(0).Branch.value_counts().sort_index().tolist()
    QTest.keyClicks(ticks.search, "a")
    confirm(app)
    assert app.work.draft.recipe.steps == (Filter(Condition("Branch", "=", ("A",))),)


def test_sheets_that_are_stacked_later_go_through_the_earlier_steps(app, loans):
    toggle(click_funnel(app, "Branch").editor.ticks, "A")
    confirm(app)
    prepare(app, "Stack")
    confirm(app)
    assert len(app.work.draft.state.table) == (loans.Branch != "A").sum()


def test_enter_merges_into_the_commonest_value_and_leaves_the_dialog_open(app, loans):
    dialog = prepare(app, "Recode")
    values = dialog.values
    values.model.values.counts[1] = 1_000
    values.view.selectAll()
    dialog.activateWindow()
    for field in (values.search, values.merged):
        field.setFocus()
        app.settle()
        QTest.keyClick(field, Qt.Key.Key_Return)
    app.settle()
    assert dialog.isVisible()
    assert set(values.model.replacements.values()) == {"B"}
    dialog.reject()


def test_a_value_with_several_spellings_can_be_given_one(app, folder):
    channels = ["Phone", "Phone", "phone ", "Web", "PHONE"] * 30
    month(0).assign(Branch=channels).to_excel("calls.xlsx", index=False)
    app.open(folder / "calls.xlsx")
    values = prepare(app, "Recode").values
    becomes = [values.model.index(position, BECOMES).data() for position in range(2)]
    assert becomes == ["unchanged, in 3 spellings", "unchanged"]
    click(values.one_spelling)
    assert previewed(app).effect.text() == "60 rows changed"
    confirm(app)
    assert cells(app, "Branch") == ["Phone", "Phone", "Phone", "Web", "Phone"] * 30
    assert "replace other spellings with “Phone”" in visible_text(app.window)

    dialog = prepare(app, "Recode")
    assert not dialog.values.one_spelling.isVisible()
    dialog.reject()


def test_merging_into_a_value_leaves_none_of_its_other_spellings(app, folder):
    month(0).assign(Branch=["Phone", "Phone", "phone ", "Fone", "Phone"] * 30).to_csv(
        "calls.csv", index=False
    )
    app.open(folder / "calls.csv")
    dialog = prepare(app, "Recode")
    dialog.values.view.selectAll()
    click(button_named(dialog, "Merge the selected"))
    confirm(app)
    assert set(cells(app, "Branch")) == {"Phone"}


def test_values_are_merged_and_a_cell_is_corrected_in_a_sorted_view(app, loans):
    values = prepare(app, "Recode").values
    values.model.setData(values.model.index(1, BECOMES), "A")
    confirm(app)
    assert cells(app, "Branch") == month(0).Branch.replace("B", "A").tolist()

    rows = app.work.data.rows
    rows.header.setSortIndicator(1, Qt.SortOrder.DescendingOrder)
    app.settle()
    rows.view.setCurrentIndex(rows.view.rows.index(0, 2))
    next(action for action in rows.view.actions() if action.shortcut() == "F2").trigger()
    QTest.keyClicks(previewed(app).value, "99")
    confirm(app)
    assert cells(app, "Age").index("99") == month(0).Amount.argmax()
    assert rows.view.currentIndex().data() == "99"


def test_dropped_files_are_stacked_in_order_and_duplicates_removed(app, answers, folder):
    for number, n_rows in ((10, 100), (2, 150), (1, 150)):
        month(number % 2)[:n_rows].to_csv(f"month {number}.csv", index=False)
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(path) for path in folder.glob("month*.csv")])
    buttons, keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier
    drop = QDropEvent(QPointF(), Qt.DropAction.CopyAction | Qt.DropAction.MoveAction, dropped, buttons, keys)
    app.window.dropEvent(drop)
    assert drop.dropAction() == Qt.DropAction.CopyAction
    app.settle()
    assert "Stack these 3 files" in answers.asked[0]
    sources = app.work.draft.state.table.row_sources
    assert [source.file for source in sources] == ["month 1.csv", "month 2.csv", "month 10.csv"]
    prepare(app, "Remove duplicate")
    confirm(app)
    assert len(app.work.draft.state.table) == 300


def test_a_table_of_measurements_gets_a_target_from_a_share(app, folder):
    month(0, 200)[["Amount", "Age", "Days late"]].to_csv("numbers.csv", index=False)
    app.open(folder / "numbers.csv")
    click(button_named(app.work.data.target, "Make a target"))
    dialog = previewed(app)
    dialog.ways.setCurrentIndex(SHARE)
    pick(dialog.share_column, "Amount")
    confirm(app)
    assert sorted(app.work.draft.dataset.classes.counts) == [20, 180]


def test_the_wizard_makes_a_target_from_flags_and_keeps_it_only_when_finished(app, folder):
    frame = month(0, 300).assign(Fire=lambda f: (f.Age < 25) * 1, Flood=lambda f: (f.Age > 65) * 1)
    frame.to_csv("flags.csv", index=False)
    app.open(folder / "flags.csv")
    wizard = app.start_wizard()
    pick(wizard.currentPage().target.choice, "Amount")
    dialog = previewed(app)
    dialog.ways.setCurrentIndex(FLAGS)
    dialog.flags.tick_all(True)
    confirm(app)
    assert (wizard.draft.recipe.target, app.work.draft.recipe.steps) == ("Class", ())
    wizard.reject()


@pytest.mark.parametrize("in_a_file", [True, False])
def test_own_test_rows(app, answers, folder, in_a_file):
    frame = pd.read_csv("in.csv").assign(part=np.resize(["test", "train", "train", "train"], 800))
    own = frame[frame.part == "train"] if in_a_file else frame
    own.to_csv("own.csv", index=False)
    frame[frame.part == "test"].to_csv("test.csv", index=False)
    app.open(folder / "own.csv")
    dialog = prepare(app, "Test on another" if in_a_file else "Test on marked")
    if in_a_file:
        answers.to_open = folder / "test.csv"
        click(button_named(dialog, "Choose a file"))
    else:
        pick(dialog.editor.column, "part")
        toggle(previewed(app).editor.ticks, "test")
    confirm(app)
    assert len(app.work.draft.state.split.test) == 200
