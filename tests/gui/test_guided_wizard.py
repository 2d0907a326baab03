"""Guided rows in the wizard."""

from pathlib import Path

import pytest

from engine.export.rows import COPY, MADE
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


@pytest.mark.parametrize("n_yes", [100, 12])
def test_the_wizard_foretells_copies_and_classes_that_stay(app, n_yes):
    frame = mixed(no=400, yes=n_yes)
    frame.loc[frame.index[frame["class"] == "no"][:12], "class"] = ["odd"] * 10 + ["freak"] * 2
    frame.to_csv("few.csv", index=False)
    app.open(Path("few.csv"))
    app.work.draft.edit(strategy="guided", model="logistic", target="class")
    app.settle()
    app.start_wizard()
    app.next()
    ratio = app.next()
    assert "kept as they are: “freak”" in visible_text(ratio)
    counts = [field.value() for field in ratio.counts.values()]
    promise = visible_text(app.next())
    app.finish()
    assert counts == app.work.result.run.after.tolist()
    origins = app.work.result.export_rows.origins
    copies, made = (origins == COPY).sum(), (origins == MADE).sum()
    added = f"{made:,} new rows and {copies:,} copies" if made else f"{copies:,} copies of real rows"
    assert f"adds {added}, giving {len(origins):,} rows" in promise
