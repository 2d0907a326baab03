"""From a file to the list of rows to act on, by clicking."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from engine.recipe import Goal
from engine.steps import Condition, Filter
from gui.matching import MatchingDialog
from gui.pages.stages import SCORE
from tests.gui.driver import button_named, click, pause, shown_rows, visible_text
from tests.tables import claims, mixed

PROBABILITY = "Probability"


def open_with(app, name="in.csv", **changes):
    app.open(Path(name))
    app.work.draft.edit(model="logistic", **changes)
    app.settle()


def score_current_customers(app):
    dialog = app.ask_which_rows()
    ticks = dialog.editor.ticks
    position = next(index for index in range(2) if ticks.model.text(index) == "no")
    ticks.view.setCurrentIndex(ticks.model.index(position, 0))
    QTest.keyClick(ticks.view, Qt.Key.Key_Space)
    click(dialog.confirm)
    app.settle()
    return app.work.scoring.page


def score_file(app, answers, frame):
    frame.to_csv("next.csv", index=False)
    answers.to_open = Path("next.csv").resolve()
    app.window.commands["score"].trigger()
    app.settle()
    return app.work.scoring.page


def open_tab(page, title):
    titles = [page.tabs.tabText(index) for index in range(page.tabs.count())]
    page.tabs.setCurrentIndex(next(index for index, text in enumerate(titles) if text.startswith(title)))
    pause(0.1)
    return visible_text(page)


def test_the_current_customers_to_phone_come_with_reasons_and_are_exported(app, answers):
    open_with(app)
    page = score_current_customers(app)
    assert "no run yet" in answers.asked[0]
    assert app.work.currentIndex() == SCORE
    run = app.work.result.run
    assert run.recipe.strategy == "none"
    assert f"run 1, at its threshold of {run.scored.rule.threshold:.3g}" in page.model.text()

    page.top.setValue(30)
    app.settle()
    rows = shown_rows(page.rows.view)
    assert page.promise.text().startswith("The top 30 rows should hold about")
    assert "holds only if it can still change" in page.promise.text()
    assert list(rows)[:4] == ["Rank", "customer_id", PROBABILITY, "Reason 1"]
    assert (len(rows), set(rows["class"])) == (700, {"no"})
    assert rows[PROBABILITY].str.rstrip("%").astype(float).is_monotonic_decreasing
    assert rows["Reason 1"][0].startswith(f"amount is {rows.amount[0]}")
    assert set(rows["Reason 1"][30:]) == {""}

    page.rows.view.selectRow(699)
    app.settle()
    sentence, push = page.pushes.pushes[-1]
    assert sentence.startswith(f"amount is {rows.amount[699]}")
    assert push < 0

    answers.to_save = Path("phone.csv").resolve()
    page.export_top.trigger()
    app.settle()
    assert pd.read_csv("phone.csv").customer_id.tolist() == rows.customer_id[:30].tolist()


def test_declining_a_run_scores_nothing(app, answers):
    open_with(app)
    answers.agree = False
    assert score_current_customers(app) is None
    assert app.work.result is None


def test_rows_with_no_outcome_are_offered_first(app):
    frame = mixed(no=700, yes=100)
    frame.loc[:19, "class"] = ""
    frame.to_csv("open.csv", index=False)
    open_with(app, "open.csv")
    click(app.ask_which_rows().confirm)
    app.settle()
    assert set(shown_rows(app.work.scoring.page.rows.view).customer_id) == set(frame.customer_id[:20])


def test_a_list_says_when_it_belongs_to_another_threshold_run_or_model(app):
    open_with(app)
    page, banner = score_current_customers(app), app.work.scoring.stage.banner
    assert not banner.isVisible()
    app.work._retune(replace(app.work.result.run.scored.rule, threshold=0.123))
    app.settle()
    assert "before the threshold" in visible_text(banner)
    click(button_named(banner, "Score again"))
    app.settle()
    assert "0.123" in page.model.text()
    assert not banner.isVisible()

    click(button_named(page, "Train again on all rows"))
    app.settle()
    assert "a new model" in page.model.text()
    app.rebalance()
    app.work.setCurrentIndex(SCORE)
    assert "belongs to run 1" in visible_text(banner)


def test_a_cancelled_change_leaves_the_list_and_its_length(app):
    open_with(app)
    page = score_current_customers(app)
    before = page.shown
    page.top.setValue(500)
    app.window.runner.cancel()
    app.settle()
    assert page.shown is before
    assert page.top.value() == len(before.ranked)


def test_a_reopened_project_gives_the_same_list(app, answers):
    open_with(app)
    before = shown_rows(score_current_customers(app).rows.view)
    answers.to_save = Path("p.evensheet").resolve()
    app.window.commands["save"].trigger()
    app.settle()
    app.open(answers.to_save)
    assert app.work.result.run.scored.balanced is None
    assert shown_rows(score_current_customers(app).rows.view).equals(before)


def test_the_capacity_goal_sets_the_length_of_the_list(app):
    open_with(app, goal=Goal("capacity", capacity=37))
    assert len(score_current_customers(app).shown.ranked) == 37


def test_next_months_claims_are_matched_and_ranked_by_what_they_save(app, answers):
    claims(600).to_csv("claims.csv", index=False)
    goal = Goal("cost", miss_cost_column="amount", check_cost=150)
    open_with(app, "claims.csv", target="fraud", goal=goal)
    month = claims(200, seed=1).replace({"Major Damage": "Severe Damage"})
    assert score_file(app, answers, month.rename(columns={"severity": "Harm"})) is None
    dialog = app.window.findChild(MatchingDialog)
    for _ in ("columns", "categories"):
        click(dialog.confirm)
        app.settle()

    page = app.work.scoring.page
    rows = shown_rows(page.rows.view)
    assert rows["Expected saving"].str.replace(",", "").astype(float).is_monotonic_decreasing
    assert not rows[PROBABILITY].str.rstrip("%").astype(float).is_monotonic_decreasing
    assert app.work.draft.recipe.matches.columns == {"Harm": "severity"}
    assert "Checked on 200 rows" in open_tab(page, "How the model did")
    assert not visible_text(page.doubt)

    score_file(app, answers, claims(200, seed=2).assign(severity="Major Damage"))
    assert "“severity”" in visible_text(page.doubt)
    assert "“severity”" in open_tab(page, "What has moved")


def export_all(app, answers):
    answers.asked, answers.to_save = (), Path("all.csv").resolve()
    app.work.scoring.page.export_all.trigger()
    app.settle()


def test_rows_that_a_step_leaves_out_are_told_in_the_header_and_before_the_export(app, answers):
    open_with(app, steps=(Filter(Condition("age", ">=", ("30",))),))
    month = mixed(seed=1, no=180, yes=20)
    kept = int((month.age >= 30).sum())
    page = score_file(app, answers, month)
    assert page.title.text() == f"{kept} of the 200 rows of “next.csv”, highest first"
    why = f"Not scored: {200 - kept} rows left out by your step (Keep the rows where “age”"
    assert why in visible_text(page)
    assert page.export_all.text().startswith(f"Only the {kept} scored rows")

    answers.agree = False
    export_all(app, answers)
    assert "will not line up" in answers.asked[0]
    assert why in answers.asked[0]
    assert not Path("all.csv").exists()
    answers.agree = True
    export_all(app, answers)
    assert len(pd.read_csv("all.csv")) == kept
    assert "Do not paste" in visible_text(app.window.banner)


def test_an_export_asks_only_if_it_has_gaps(app, answers):
    open_with(app)
    assert "100 rows that you did not choose" in score_current_customers(app).unscored.text()
    month = mixed(seed=1, no=180, yes=20)
    assert not score_file(app, answers, month).unscored.isVisible()
    export_all(app, answers)
    assert not answers.asked

    Path("all.csv").unlink()
    score_file(app, answers, month.reindex([*range(50), -1, *range(50, 200)]))
    export_all(app, answers)
    assert "blank, hidden or a total: 1 row" in answers.asked[0]


def test_a_reopened_project_offers_to_score_its_last_file_again(app, answers):
    open_with(app)
    before = shown_rows(score_file(app, answers, mixed(seed=1, no=180, yes=20)).rows.view)
    answers.to_save = Path("p.evensheet").resolve()
    for _ in ("with the list", "without it"):
        app.window.commands["save"].trigger()
        app.settle()
        app.open(answers.to_save)
    assert "keeps no list" in visible_text(app.work)

    Path("next.csv").rename("moved.csv")
    click(button_named(app.work, "Score “next.csv” again"))
    app.settle()
    assert "next.csv" in visible_text(app.window.banner)
    Path("moved.csv").rename("next.csv")
    click(button_named(app.work, "Score “next.csv” again"))
    app.settle()
    assert shown_rows(app.work.scoring.page.rows.view).equals(before)
    assert "keeps no list" not in visible_text(app.work)
