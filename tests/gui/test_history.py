"""Undo and redo cover every choice."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from gui.pages.stages import RESULTS
from tests.engine.test_rule_lists import shops
from tests.gui.driver import click, visible_text


def press(app, widget, key):
    widget.activateWindow()
    app.settle()
    QTest.keyClick(widget, key, Qt.KeyboardModifier.ControlModifier)
    app.settle()


def test_roles_classes_and_settings_are_undone_and_redone(app, folder):
    app.open(folder / "in.csv")
    draft = app.work.draft
    recipes = [draft.recipe]
    for change in (
        {"roles": {"age": "ignored"}},
        {"target": "plan"},
        {"leave_out": ("pro",)},
        {"ratio": 0.9},
    ):
        draft.edit(**change)
        app.settle()
        recipes.append(draft.recipe)
    assert app.window.history.undoText() == "the change to the ratio"
    for recipe in reversed(recipes[:-1]):
        press(app, app.window, Qt.Key.Key_Z)
        assert (draft.recipe, draft.dataset.target.name) == (recipe, recipe.target)
    assert "age" in [column.name for column in draft.dataset.predictors]
    for recipe in recipes[1:]:
        press(app, app.window, Qt.Key.Key_Y)
        assert draft.recipe == recipe


def test_a_refused_choice_leaves_nothing_to_undo(app, folder):
    app.open(folder / "in.csv")
    app.work.draft.edit(positive="no such class")
    app.settle()
    assert not app.window.history.canUndo()


def test_a_wizard_undoes_its_own_choices(app, folder):
    app.open(folder / "in.csv")
    wizard = app.start_wizard()
    app.next().options["random-over"].click()
    click(app.next().presets["60:40"])
    press(app, wizard, Qt.Key.Key_Z)
    assert (wizard.draft.recipe.strategy, wizard.draft.recipe.ratio) == ("random-over", 1)
    wizard.reject()


def test_the_stages_stand_in_order_and_an_outdated_run_says_so(app, folder):
    app.open(folder / "in.csv")
    work = app.work
    assert [work.tabText(index).split()[-1] for index in range(work.count())] == [
        "Data",
        "Rebalance",
        "Results",
        "Score",
    ]
    work.draft.edit(model="logistic")
    app.rebalance()
    assert work.currentIndex() == RESULTS
    assert "than the data now has" not in visible_text(work)
    work.draft.edit(roles={"age": "ignored"})
    app.settle()
    assert "than the data now has" in visible_text(work)
    press(app, app.window, Qt.Key.Key_Z)
    assert "than the data now has" not in visible_text(work)


def test_a_wizards_fields_follow_its_undo(app, folder):
    shops().to_csv("shops.csv", index=False)
    app.open(folder / "shops.csv")
    wizard = app.start_wizard()
    page = app.next()
    page.options["smote"].click()
    setting, number = next(iter(page.numbers.items()))
    number.setValue(setting.default + 1)
    press(app, wizard, Qt.Key.Key_Z)
    assert number.value() == setting.default

    app.next()
    page = app.next()
    page.rules.item(0).setCheckState(Qt.CheckState.Unchecked)
    press(app, wizard, Qt.Key.Key_Z)
    assert page.rules.item(0).checkState() == Qt.CheckState.Checked
    page.share.setValue(35)
    press(app, wizard, Qt.Key.Key_Z)
    assert page.hold_out.text().startswith("Keep 20% aside")
    wizard.reject()


def test_nothing_can_be_started_until_an_edit_is_worked_out(app, folder):
    app.open(folder / "in.csv")
    app.work.draft.edit(roles={"age": "ignored"})
    assert not app.window.commands["save_recipe"].isEnabled()
    app.settle()
    assert app.window.commands["save_recipe"].isEnabled()
