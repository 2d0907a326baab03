"""Adding, removing and turning off rules in the wizard."""

from pathlib import Path

from PySide6.QtCore import Qt, QTime
from PySide6.QtTest import QTest

from gui.wizards.rule_dialog import RuleDialog
from tests.engine.test_rule_lists import bills, shops
from tests.gui.driver import button_named, click, pick
from tests.tables import rows_of


def review_page(app, frame):
    frame.to_csv("in.csv", index=False)
    app.open(Path("in.csv"))
    app.start_wizard()
    for _ in range(3):
        page = app.next()
    page.draft.edit(strategy="smote")
    app.settle()
    return page


def test_a_rule_is_added_from_lists_and_removed_again(app):
    page = review_page(app, bills())
    click(page.rules_panel.add_button)
    dialog = page.findChild(RuleDialog)
    pick(dialog.demand.subject, "Paid")
    pick(dialog.demand.sign, "is above")
    click(dialog.add_button)
    assert "is broken by" in dialog.problem.text()
    assert not page.draft.recipe.rules_added

    pick(dialog.demand.subject, "Tax (net)")
    pick(dialog.demand.sign, "equals")
    pick(dialog.demand.operation, "times")
    pick(dialog.demand.second.choice, "the number")
    dialog.demand.second.number.setValue(0.2)
    click(dialog.conditional)
    pick(dialog.condition.subject, "Plan")
    pick(dialog.condition.category, "pro plus")
    click(dialog.add_button)
    rule = 'if Plan is "pro plus" then "Tax (net)" = Billed * 0.2'
    assert page.draft.recipe.rules_added == (rule,)
    assert page.rules.item(0).text() == f"Your rule: {rule}"

    click(page.rules_panel.remove_button)
    assert not page.draft.recipe.rules_added
    page.draft.edit(rules_added=("Paid <= Billed",))
    app.finish()
    made = rows_of(app.work.result.run, made_only=True)
    assert (made.Paid <= made.Billed).all()


def test_enter_adds_the_rule_unless_it_is_pressed_on_cancel(app):
    page = review_page(app, bills())
    for on_cancel, added in ((True, ()), (False, ("Paid >= -5",))):
        click(page.rules_panel.add_button)
        dialog = page.findChild(RuleDialog)
        pick(dialog.demand.subject, "Paid")
        pick(dialog.demand.sign, "is at least")
        pick(dialog.demand.first.choice, "the number")
        number = dialog.demand.first.number
        number.selectAll()
        QTest.keyClicks(number, "-5")
        QTest.keyClick(button_named(dialog, "Cancel") if on_cancel else number, Qt.Key.Key_Return)
        app.settle()
        assert page.findChild(RuleDialog) is None
        assert page.draft.recipe.rules_added == added
    app.wizard.reject()


def test_unticking_a_line_turns_off_all_its_rules(app):
    page = review_page(app, shops())
    assert page.rules.count() == 2
    page.rules.item(1).setCheckState(Qt.CheckState.Unchecked)
    app.finish()
    assert app.work.result.run.rule_sentences == ["“total” = “parts” + “labour”."]


def test_a_time_of_day_is_compared_with_a_time(app):
    frame = bills()
    page = review_page(
        app, frame.assign(Opens=[f"{8 + row % 9:02}:{row % 4 * 20 % 60:02}:00" for row in frame.index])
    )
    click(page.rules_panel.add_button)
    dialog = page.findChild(RuleDialog)
    pick(dialog.demand.subject, "Opens")
    pick(dialog.demand.sign, "is not before")
    pick(dialog.demand.first.choice, "the time")
    dialog.demand.first.time.setTime(QTime(13, 0))
    click(dialog.add_button)
    assert "is broken by" in dialog.problem.text()
    dialog.demand.first.time.setTime(QTime(8, 0))
    click(dialog.add_button)
    assert page.draft.recipe.rules_added == (f"Opens >= {8 / 24}",)
    app.wizard.reject()
