"""The Test rows tab: what was predicted for each row, and which predictions were wrong."""

from dataclasses import replace
from pathlib import Path

from gui.pages.results import TEST
from tests.gui.driver import pick, shown_rows, visible_text
from tests.tables import mixed


def run_on(app, name):
    app.open(Path(name))
    app.work.draft.edit(model="logistic")
    app.settle()
    app.rebalance(strategy="none")


def mistakes(app, title):
    page = app.show_tab(TEST)
    pick(page.subset_filter, title)
    app.settle()
    return shown_rows(page.view)


def test_misses_and_false_alarms_are_those_of_the_report_at_any_threshold(app):
    run_on(app, "in.csv")
    for threshold in (0.1, 0.4):
        app.work._retune(replace(app.work.result.run.scored.rule, threshold=threshold))
        app.settle()
        confusion = app.work.result.run.scored.scores["balanced_tuned"].confusion
        misses, false_alarms = mistakes(app, "Misses"), mistakes(app, "False alarms")
        assert list(misses)[:4] == ["customer_id", "class", "Predicted", "Probability of “class = yes”"]
        assert (len(misses), len(false_alarms)) == (confusion[1, 0], confusion[0, 1])
        assert set(zip(misses["class"], misses.Predicted, strict=True)) == {("yes", "class = no")}
        assert misses["Probability of “class = yes”"].str.rstrip("%").astype(float).max() <= 100 * threshold


def test_rows_that_the_report_did_not_score_say_so(app):
    mixed(no=200, yes=25).to_csv("few.csv", index=False)
    run_on(app, "few.csv")
    page = app.show_tab(TEST)
    assert "cross-validation instead" in visible_text(page)
    assert "Predicted" not in shown_rows(page.view)
    assert not page.subset_filter.isVisible()
