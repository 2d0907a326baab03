"""Guided rows in the wizard."""

from pathlib import Path

from gui.pages.results import REPORT
from tests.gui.driver import click, visible_text
from tests.tables import mixed


def checked(page):
    return [name for name, option in page.options.items() if option.isChecked()]


def test_guided_rows_are_offered_first_and_one_tick_adds_rare_rows_only(app):
    app.open(Path("in.csv"))
    app.start_wizard()
    page = app.next()
    assert checked(page) == list(page.options)[:1] == ["guided"]
    assert "labelled by a model" in visible_text(page)
    click(page.rare_only)
    app.finish()
    assert app.work.result.run.after.tolist() == [560, 560]
    assert "no sample of the population" in visible_text(app.show_tab(REPORT))


def test_the_preselection_follows_the_advice_but_never_overrules_the_user(app):
    mixed(no=260, yes=240).to_csv("even.csv", index=False)
    app.open(Path("even.csv"))
    app.start_wizard()
    page = app.next()
    assert checked(page) == ["none"]
    assert not page.rare_only.isVisible()
    page.options["random-over"].click()
    app.finish()
    app.start_wizard()
    assert checked(app.next()) == ["random-over"]
    app.wizard.reject()


def test_a_strategy_that_was_chosen_but_never_run_is_kept(app, folder):
    app.open(folder / "in.csv")
    app.work.draft.edit(strategy="random-under")
    wizard = app.start_wizard()
    assert app.next().options["random-under"].isChecked()
    wizard.reject()
