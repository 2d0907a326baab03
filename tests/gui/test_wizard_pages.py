"""The wizards' steps, the column list, the strategies' pictures and typed counts."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QWizard

from engine.sampling.registry import STRATEGIES
from engine.steps import TargetFromShare
from gui.pages.columns import NAME
from gui.wizards.strategy_picture import StrategyPicture, pictures
from resources.make_strategy_pictures import picture_of
from tests.gui.driver import button_named, click, pick, visible_text
from tests.tables import mixed

IN = Path("in.csv")


def back(app):
    click(app.wizard.button(QWizard.WizardButton.BackButton))
    return app.wizard.currentPage()


def type_count(page, name, count):
    field = page.counts[name]
    field.selectAll()
    QTest.keyClicks(field, str(count))
    field.interpretText()


def ratio_page(app, strategy="smote"):
    app.open(IN)
    app.start_wizard()
    click(app.next().options[strategy])
    return app.next()


def test_each_page_says_which_step_it_is(app):
    app.open(IN)
    assert "Step 1 of 4" in visible_text(app.start_wizard())
    page = app.next()
    assert "Step 2 of 4" in visible_text(page)
    page.options["none"].click()
    app.settle()
    assert "Step 2 of 3" in visible_text(page)
    assert "Step 3 of 3" in visible_text(app.next())
    app.wizard.reject()
    app.work.compare()
    assert "Step 1 of 3" in visible_text(app.wizard)
    app.wizard.reject()


def test_the_arrow_keys_choose_a_strategy_and_keep_it_in_view(app):
    app.open(IN)
    wizard = app.start_wizard()
    wizard.activateWindow()
    app.settle()
    page = app.next()
    first, second, *_ = page.options
    assert wizard.focusWidget() is page.options[first]
    QTest.keyClick(wizard.focusWidget(), Qt.Key.Key_Down)
    app.settle()
    assert wizard.draft.recipe.strategy == second

    page.more_button.click()
    app.settle()
    for _ in range(len(page.options) - 2):
        QTest.keyClick(wizard.focusWidget(), Qt.Key.Key_Down)
        app.settle()
    *_, last = page.options
    assert wizard.draft.recipe.strategy == last
    assert not page.options[last].visibleRegion().isEmpty()
    wizard.reject()


def test_the_strategy_chosen_earlier_has_the_focus(app):
    app.open(IN)
    app.rebalance(strategy="class-weights")
    wizard = app.start_wizard()
    wizard.activateWindow()
    app.settle()
    page = app.next()
    assert wizard.focusWidget() is page.options["class-weights"]
    wizard.reject()


def test_columns_are_searched_and_given_a_role_as_one_change(app):
    sensors = {f"sensor {number}": np.random.default_rng(number).normal(size=500) for number in range(33)}
    mixed().assign(**sensors).to_csv(IN, index=False)
    app.open(IN)
    wizard = app.start_wizard()
    wizard.resize(1100, 660)
    app.settle()
    columns = wizard.currentPage().columns
    assert columns.view.viewport().height() // columns.view.rowHeight(0) >= 15

    QTest.keyClicks(columns.search, "SENSOR 1")
    assert columns.tally.text() == "11 of 40 columns"
    click(button_named(columns, "Select all"))
    pick(columns.role_for_selected, "Carried along")
    app.settle()
    assert wizard.draft.recipe.roles == {f"sensor {number}": "ignored" for number in (1, *range(10, 20))}
    wizard.draft.history.undo()
    app.settle()
    assert wizard.draft.recipe.roles == {}
    wizard.reject()


def test_roles_are_explained_beside_the_list(app):
    mixed().assign(country="UK").to_csv(IN, index=False)
    app.open(IN)
    columns = app.start_wizard().currentPage().columns
    for index, words in ((0, "records where each row came from"), (7, "exported with its rows")):
        centre = columns.view.visualRect(columns.model.index(index, NAME)).center()
        QTest.mouseClick(columns.view.viewport(), Qt.MouseButton.LeftButton, pos=centre)
        assert words in columns.about.text()
    app.settle()
    app.wizard.reject()


def test_every_strategy_has_a_true_picture(app):
    """If this fails, run resources/make_strategy_pictures.py."""
    assert list(pictures()) == list(STRATEGIES)
    for name in ("class-weights", "smote", "tomek"):
        assert pictures()[name] == picture_of(name)
    assert {point.label for point in pictures()["guided"] if point.fate == "made"} == {"common", "rare"}
    app.open(IN)
    app.start_wizard()
    page = app.next()
    click(page.more_button)
    assert len(page.findChildren(StrategyPicture)) == len(STRATEGIES)
    app.wizard.reject()


def test_typed_counts_pick_a_strategy_and_are_never_wiped(app):
    page = ratio_page(app)
    draft = app.wizard.draft
    type_count(page, "no", 300)
    assert draft.plan.wanted.tolist() == [300, 560]
    assert "the strategy is now SMOTE and undersampling" in page.message.text()
    type_count(page, "yes", 200)

    page = back(app)
    assert page.options["smote-under"].isChecked()
    click(page.options["random-over"])
    assert "Your counts are kept" in visible_text(page)
    page = app.next()
    assert [field.value() for field in page.counts.values()] == [300, 200]
    click(button_named(page, "Use SMOTE and undersampling"))

    back(app), back(app)
    draft.edit(roles={"flag": "ignored"})
    app.settle()
    app.next()
    draft.edit(model="logistic")
    app.finish()
    assert app.work.result.run.after.tolist() == [300, 200]


def test_the_users_strategy_returns_when_it_can_meet_the_counts(app):
    page = ratio_page(app, "random-over")
    type_count(page, "no", 300)
    type_count(page, "no", 600)
    assert app.wizard.draft.recipe.strategy == "random-over"
    assert app.wizard.draft.plan.wanted.tolist() == [600, 560]
    app.wizard.reject()


def test_counts_can_be_typed_for_classes_that_are_already_even(app):
    mixed(no=200, yes=200).to_csv(IN, index=False)
    page = ratio_page(app)
    type_count(page, "yes", 500)
    assert app.wizard.draft.plan.wanted.tolist() == [160, 500]
    app.wizard.reject()


def test_five_classes_are_offered_no_pair_of_numbers(app):
    mixed(a=400, b=60, c=50, d=40, e=30).to_csv(IN, index=False)
    page = ratio_page(app)
    assert list(page.presets) == ["25%", "50%", "75%", "Equal"]
    assert page.shown.text() == "Equal"
    click(page.presets["50%"])
    assert app.wizard.draft.plan.wanted.tolist() == [320, 160, 160, 160, 160]
    app.wizard.reject()


def test_a_search_of_the_columns_holds_when_a_step_adds_one(app):
    app.open(IN)
    app.work.data.tabs.setCurrentIndex(1)
    columns = app.work.data.columns
    columns.search.setText("number")
    number = next(each.name for each in app.work.draft.dataset.predictors if each.kind == "number")
    app.work.draft.edit(steps=(TargetFromShare("Large", number, 15, "top"),), target="Large")
    app.settle()
    for index, column_role in enumerate(app.work.draft.state.column_roles):
        assert columns.view.isRowHidden(index) == (column_role.column.kind != "number")


def test_no_button_floats_over_the_pages(app):
    app.open(IN)
    app.start_wizard()
    floating = [child for child in app.wizard.children() if isinstance(child, QAbstractButton)]
    assert not any(button.isVisible() for button in floating)
