"""Reading a file another way: the open one, as an edit like any other, and one that is to be scored."""

from pathlib import Path

import pandas as pd

from engine.recipe import load_recipe
from engine.steps import Condition, Filter, TargetFromRule
from gui.matching import MatchingDialog
from gui.pages.stages import DATA
from gui.wizards.importing import ImportDialog
from tests.gui.driver import button_named, click, pick, visible_text
from tests.gui.test_score_stage import open_with, score_file
from tests.tables import mixed


def workbook(name, **sheets):
    with pd.ExcelWriter(name, engine="openpyxl") as writer:
        for sheet, frame in sheets.items():
            frame.to_excel(writer, sheet_name=sheet, index=False)
    return Path(name).resolve()


def choose(app, field, title):
    app.settle()
    dialog = app.window.findChild(ImportDialog)
    pick(dialog.choices[field], title)
    app.settle()
    click(dialog.use_button)
    app.settle()


def reimport(app, field, title):
    app.window.commands["reimport"].trigger()
    choose(app, field, title)


def test_another_sheet_keeps_the_steps_and_the_runs_and_is_undone(app, answers):
    app.open(workbook("two.xlsx", first=mixed(no=400, yes=100), second=mixed(no=200, yes=100)))
    steps = (TargetFromRule("old", Condition("age", ">", ("60",))),)
    draft = app.work.draft
    draft.edit(steps=steps, target="old", model="logistic")
    app.settle()
    app.rebalance()
    reimport(app, "sheet", "second")
    assert (len(draft.state.table), draft.recipe.steps, draft.recipe.target) == (300, steps, "old")
    assert "other import options than the data now has" in visible_text(app.work)
    for command, rows in (("undo", 500), ("redo", 300)):
        app.window.commands[command].trigger()
        app.settle()
        assert len(draft.state.table) == rows

    answers.to_save = Path("two.evensheet").resolve()
    app.window.commands["save"].trigger()
    app.settle()
    app.open(answers.to_save)
    assert (len(app.work.draft.state.table), len(app.work.result.run.dataset.table)) == (300, 500)


def test_options_that_a_step_would_not_survive_are_refused(app):
    app.open(workbook("two.xlsx", first=mixed(), second=mixed(no=50, yes=20).drop(columns="age")))
    app.work.draft.edit(steps=(Filter(Condition("age", ">", ("30",))),))
    app.settle()
    before = app.work.draft.state
    reimport(app, "sheet", "second")
    assert app.window.banner.text.text().startswith("Nothing was changed. Step 1")
    assert app.work.draft.state is before


def test_a_scored_workbook_is_read_from_another_sheet(app, answers):
    open_with(app)
    other = mixed(seed=1).rename(columns={"age": "years"})
    answers.to_open = workbook("next.xlsx", other=other, new=mixed(seed=2, no=50, yes=10))
    app.window.commands["score"].trigger()
    app.settle()
    click(button_named(app.window.findChild(MatchingDialog), "Import options"))
    choose(app, "sheet", "new")
    assert app.work.scoring.page.title.text().startswith("60 rows")


def test_a_saved_recipe_has_the_matches_and_on_the_data_page_the_latest_steps(app, answers):
    open_with(app)
    score_file(app, answers, mixed(seed=1).rename(columns={"age": "years"}))
    click(app.window.findChild(MatchingDialog).confirm)
    app.settle()
    steps = (Filter(Condition("age", ">", ("30",))),)
    app.work.draft.edit(steps=steps)
    answers.to_save = Path("saved.json").resolve()
    for stage, saved_steps in ((app.work.currentIndex(), ()), (DATA, steps)):
        app.work.setCurrentIndex(stage)
        app.settle()
        app.window.commands["save_recipe"].trigger()
        app.settle()
        recipe = load_recipe(answers.to_save)
        assert (recipe.matches.columns, recipe.steps) == ({"years": "age"}, saved_steps)
