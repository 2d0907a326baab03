"""From the start page to an export, by clicking."""

from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWizard

from engine.export.rows import MADE
from engine.recipe import load_recipe
from gui.pages.columns import ROLE
from gui.pages.results import NEW, REPORT, ROWS, RUNS, TEST, THRESHOLD
from gui.pages.stages import REBALANCE
from gui.widgets import tooltip
from gui.wizards.classes import ClassesDialog
from tests.gui.driver import button_named, click, pick, visible_text
from tests.tables import SHARED, mixed, needs_shared

IN = Path("in.csv")


def export(app, answers, name):
    answers.to_save = Path(name).resolve()
    click(app.work.results.export_button)
    app.settle()


def test_the_sample_from_start_to_export(app, answers):
    click(app.window.start.sample_button)
    app.settle()
    assert "“Fraud = Yes” is 4.0% of the rows" in visible_text(app.window)
    app.rebalance(strategy=None)
    assert "2,400 kept + 600 test" in visible_text(app.window)
    assert "Rebalancing" in visible_text(app.show_tab(REPORT))
    export(app, answers, "out.xlsx")
    assert openpyxl.load_workbook("out.xlsx", read_only=False)["Balanced"].max_row == 2 * (2304 + 8000) + 1
    assert "image/svg+xml" in Path("out.report.html").read_text(encoding="utf-8")
    assert button_named(app.window.banner, "Open the report")
    assert not answers.asked


@needs_shared
@pytest.mark.parametrize("name", ["telco_churn.csv", "stroke.csv", "bank_personal_loan.xlsx"])
def test_the_window_and_the_command_line_give_the_same_files(app, answers, cli, name):
    answers.to_open = SHARED / "tables" / name
    click(app.window.start.open_button)
    app.settle()
    app.rebalance()
    export(app, answers, "clicked.csv")
    cli("balance", answers.to_open, "-o", "typed.csv", "--no-report", "--one-label-a-class")
    for ending in ("csv", "test.csv", "lineage.csv", "recipe.json"):
        assert Path(f"clicked.{ending}").read_bytes() == Path(f"typed.{ending}").read_bytes()


def test_every_choice_in_the_wizard_reaches_the_run(app):
    frame = mixed(no=600, yes=200)
    frame.assign(
        twice=2 * frame.amount, score=np.where(frame["class"] == "yes", 8, 0) + np.arange(800) % 11
    ).to_csv(IN, index=False)
    app.open(IN)
    columns = app.start_wizard().currentPage().columns.model
    columns.setData(columns.index(2, ROLE), "ignored")
    app.settle()
    page = app.next()
    click(page.more_button)
    page.options["adasyn"].click()
    page = app.next()
    assert [preset.isEnabled() for preset in page.presets.values()] == [False, True, True, True]
    click(page.presets["60:40"])
    assert page.chart.chart.series[1].values == [480, 320]
    page.counts["yes"].setValue(100)
    assert app.wizard.button(QWizard.WizardButton.NextButton).isEnabled()
    assert "ADASYN only adds rows, so the strategy is now Random undersampling" in page.message.text()
    page.slider.setValue(45)
    page = app.next()
    click(button_named(page.suspects, "Set aside"))
    app.settle()
    page.rules.item(0).setCheckState(Qt.CheckState.Unchecked)
    pick(page.goal.choice, "The lowest cost")
    page.goal.miss_cost.setValue(12)
    pick(page.model.model, "Logistic")
    click(page.use_all)
    app.settle()
    app.finish()
    run = app.work.result.run
    assert (run.recipe.strategy, run.recipe.roles, run.recipe.goal.miss_cost) == (
        "adasyn",
        {"age": "ignored", "score": "set-aside"},
        12,
    )
    assert (run.after.tolist(), run.recipe.rules_off) == ([600, 491], ("formula: amount | twice",))
    assert "cross-validation" in run.scored.method


def test_a_cleaner_has_no_ratio_page(app):
    app.open(IN)
    app.start_wizard()
    page = app.next()
    click(page.more_button)
    page.options["tomek"].click()
    assert app.next().heading.text() == "Test rows and review"


def test_new_rows_are_tinted_and_show_their_parents(app):
    app.open(IN)
    app.rebalance()
    page, export_rows = app.show_tab(ROWS), app.work.result.export_rows
    model, line = page.rows.view.rows, int(np.argmax(export_rows.origins == MADE))
    first, second = export_rows.parents(line) + 2
    assert model.index(0, 0).data(Qt.ItemDataRole.BackgroundRole) is None
    assert model.index(line, 0).data(Qt.ItemDataRole.BackgroundRole).isValid()
    assert model.index(line, 0).data(Qt.ItemDataRole.ToolTipRole) == tooltip(
        f"A new row, made from rows {first} and {second}"
    )
    page.rows.view.selectRow(line)
    assert page.parents.grid.header[2:] == [f"Row {first}", f"Row {second}"]
    assert app.show_tab(TEST).count.text() == "160 rows"
    pick((page := app.show_tab(NEW)).choice, "plan")
    assert page.chart.chart.title == "plan"


def test_the_threshold_goes_into_the_recipe_and_is_scored(app, answers):
    app.open(IN)
    app.rebalance()
    page = app.show_tab(THRESHOLD)
    page.slider.setValue(0)
    assert page.matrix.grid.texts() == [["Really class = no", "0", "560"], ["Really class = yes", "0", "80"]]
    pick(page.goal.choice, "The fewest false alarms")
    page.goal.required.setValue(90)
    app.settle()
    assert 90 <= float(page.figures.grid.texts()[0][1].rstrip("%")) < 100
    threshold = page.rule.threshold
    assert page.use_button.text() == "Run again for this goal"
    pick(page.goal.choice, "Catching cases and avoiding")
    page.goal.required.setValue(50)
    page.number.setValue(threshold)
    threshold = page.rule.threshold
    assert page.use_button.text().startswith("Use this")
    click(page.use_button)
    app.settle()
    export(app, answers, "out.csv")
    assert (
        load_recipe(Path("out.recipe.json")).threshold
        == app.work.result.run.scored.rule.threshold
        == threshold
    )


def test_several_classes_can_be_regrouped_and_boosted(app):
    mixed(a=400, b=100, c=60, d=20).to_csv(IN, index=False)
    app.open(IN)
    click(app.work.data.target.classes_button)
    dialog = app.window.findChild(ClassesDialog)
    pick(dialog.fates["d"], "Count as c")
    click(button_named(dialog, "Apply"))
    app.settle()
    assert app.work.data.chart.chart.series[0].values == [400, 100, 80]
    app.rebalance()
    page = app.show_tab(THRESHOLD)
    page.numbers[2].setValue(1000)
    click(page.use_button)
    app.settle()
    assert app.work.result.run.scored.scores["balanced_tuned"].by_class[2]["recall"].value > 0.9


def test_compare_apply_score_and_save(app, answers):
    app.open(IN)
    click(app.work.data.compare_button)
    app.next()
    page = app.next()
    pick(page.effort, "Quick")
    pick(page.model.model, "Logistic")
    app.finish()
    page = app.work.comparison
    assert "untouched test rows" in page.reasons.text()
    click(page.use_best)
    app.work.setCurrentIndex(REBALANCE)
    click(page.use_balanced)
    app.settle()
    assert "Comparison" in [section.title for section in app.work.result.report.sections]
    assert len(app.show_tab(RUNS).findChildren(type(page.table))[0].grid.rows) == 2

    mixed(seed=2).drop(columns="class").to_csv("new.csv", index=False)
    answers.to_open = Path("new.csv").resolve()
    app.window.commands["score"].trigger()
    app.settle()
    for command, name in (
        (app.work.scoring.page.export_all, "scored.csv"),
        (app.window.commands["save_report"], "report.pdf"),
        (app.window.commands["save_recipe"], "mine.json"),
    ):
        answers.to_save = Path(name).resolve()
        command.trigger()
        app.settle()
    assert set(pd.read_csv("scored.csv").predicted) == {"no", "yes"}
    assert Path("report.pdf").read_bytes().startswith(b"%PDF")

    mixed(seed=3).assign(extra=1).to_csv("next.csv", index=False)
    app.open(Path("next.csv"))
    answers.to_open = Path("mine.json").resolve()
    app.window.commands["apply_recipe"].trigger()
    app.settle()
    assert "“extra”" in app.window.banner.text.text()
    assert app.work.result.run.recipe.strategy == load_recipe(Path("mine.json")).strategy != "none"
