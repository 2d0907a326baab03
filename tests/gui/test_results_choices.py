"""The choices beside the Export button, and the threshold page with many classes."""

from pathlib import Path

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from engine.recipe import load_recipe
from gui.export_choices import ColumnsDialog
from gui.pages.results import REPORT, THRESHOLD
from tests.gui.driver import button_named, click, pick, visible_text
from tests.tables import mixed

IN = Path("in.csv")


def run_quickly(app):
    app.open(IN)
    app.work.draft.edit(model="logistic")
    app.rebalance()


def test_export_choices_reach_the_files_the_recipe_and_methods(app, monkeypatch, folder):
    run_quickly(app)
    choices = app.work.export_choices
    assert choices.columns_button.text() == "6 of 7 columns…"
    assert not choices.one_label.isVisible()
    click(choices.fill_blanks)
    pick(choices.format, "CSV")
    click(choices.columns_button)
    dialog = choices.findChild(ColumnsDialog)
    assert "records where each row came from" in visible_text(dialog)
    dialog.list.item(0).setCheckState(Qt.CheckState.Checked)
    dialog.list.item(3).setCheckState(Qt.CheckState.Unchecked)
    click(button_named(dialog, "Apply"))

    def accept_the_name(_parent, _title, suggestion, *_, **__):
        return str(folder / Path(suggestion).name), ""

    monkeypatch.setattr(QFileDialog, "getSaveFileName", accept_the_name)
    click(app.work.results.export_button)
    app.settle()
    rows = pd.read_csv("in balanced.csv")
    assert list(rows) == ["customer_id", "amount", "age", "plan", "flag", "class"]
    assert not rows.isna().any().any()
    recipe = load_recipe(Path("in balanced.recipe.json"))
    assert (recipe.fill_blanks, recipe.keep, recipe.drop) == (True, ("customer_id",), ("joined",))
    assert "For the export only" in Path("in balanced.report.html").read_text(encoding="utf-8")
    app.show_tab(REPORT)
    assert "For the export only" in str(app.work.result.report.sections)

    app.work.draft.history.undo()
    app.work.draft.history.undo()
    app.settle()
    assert not choices.fill_blanks.isChecked()
    assert "none was filled in for the export" in str(app.work.result.report.sections)


def test_an_export_has_one_label_a_class_until_that_is_unticked(app, monkeypatch, folder):
    mixed(No=300, Yes=40, yes=10, Y=10).to_csv(IN, index=False)
    run_quickly(app)
    box = app.work.export_choices.one_label

    def exported_labels(name):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(folder / name), ""))
        click(app.work.results.export_button)
        app.settle()
        return set(pd.read_excel(name, engine="openpyxl")["class"])

    assert box.isChecked()
    assert exported_labels("one.xlsx") == {"No", "Yes"}
    click(box)
    app.settle()
    assert exported_labels("all.xlsx") == {"No", "Yes", "yes", "Y"}
    assert "tick “One label a class”" in visible_text(app.window)
    app.work.draft.history.undo()
    app.settle()
    assert box.isChecked()


def test_the_whole_matrix_of_twelve_classes_is_on_screen(app):
    counts = {f"kind of case {number}": 25 for number in range(11)}
    mixed(usual=100, **counts).to_csv(IN, index=False)
    app.window.resize(1280, 720)
    run_quickly(app)
    page = app.show_tab(THRESHOLD)
    app.settle()
    matrix, model = page.matrix, page.matrix.model()
    assert (model.rowCount(), model.columnCount()) == (12, 12)
    assert matrix.viewport().rect().contains(matrix.visualRect(model.index(11, 11)))
    assert model.counts.sum(axis=1).tolist() == [80] + [20] * 11
    page.numbers[3].setValue(1000)
    assert model.counts[:, 3].sum() > 100
