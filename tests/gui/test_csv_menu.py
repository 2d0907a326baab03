"""The window's choice of a CSV export's separator and decimal mark."""

from pathlib import Path

import pandas as pd
import pytest
from PySide6.QtWidgets import QFileDialog

from engine.export.csv_style import CONTINENTAL
from engine.recipe import load_recipe
from gui import csv_menu
from tests.gui.driver import click, pick
from tests.tables import mixed


@pytest.fixture
def german_computer(folder, monkeypatch):
    monkeypatch.setattr(csv_menu, "local_style", lambda: CONTINENTAL)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(folder / "out.csv"), ""))


def run_on(app, name):
    app.open(Path(name))
    app.work.draft.edit(model="logistic")
    app.rebalance()


def styles_in(menu):
    menu.aboutToShow.emit()
    return menu.actions()


def export(app):
    click(app.work.results.export_button)
    app.settle()


def test_a_workbook_is_exported_for_this_computer_unless_chosen_otherwise(app, german_computer, answers):
    mixed().to_excel("in.xlsx", index=False)
    run_on(app, "in.xlsx")
    choices = app.work.export_choices
    assert not choices.csv_button.isVisible()
    pick(choices.format, "CSV")
    assert choices.csv_button.isVisible()
    commas, semicolons = styles_in(choices.csv_button.menu())
    assert semicolons.isChecked()
    assert semicolons.text().endswith("like 1,5 (for Excel on this computer)")
    export(app)
    assert pd.read_csv("out.csv", sep=";", decimal=",").amount.dtype == float
    assert load_recipe(Path("out.recipe.json")).csv_separator == ";"

    commas.trigger()
    app.settle()
    export(app)
    assert pd.read_csv("out.csv").amount.dtype == float


def test_a_csv_keeps_its_style_and_a_scored_list_can_take_another(app, german_computer, answers):
    run_on(app, "in.csv")
    export(app)
    assert pd.read_csv("out.csv").amount.dtype == float

    answers.to_open = Path("in.csv").resolve()
    app.window.commands["score"].trigger()
    app.settle()
    page = app.work.scoring.page
    commas, semicolons = styles_in(page.findChild(csv_menu.CsvMenu))
    assert commas.isChecked()
    semicolons.trigger()
    app.settle()
    for action in (page.export_top, page.export_all):
        Path("out.csv").unlink()
        action.trigger()
        app.settle()
        assert pd.read_csv("out.csv", sep=";", decimal=",")["probability yes"].between(0, 1).all()
