"""Choices that were made for the user stand above the rows, and one click changes each."""

import numpy as np
import pandas as pd

from tests.gui.driver import button_named, click, pick, visible_text
from tests.tables import mixed


def test_a_leak_is_announced_and_one_click_uses_it(app, folder):
    frame = mixed()
    frame.insert(1, "<b>payout</b>", np.where(frame["class"] == "yes", frame.amount, 0))
    frame.to_csv("leak.csv", index=False)
    app.open(folder / "leak.csv")
    notices = app.work.data.notices
    assert "“<b>payout</b>” is set aside. It is other than “0.0” only for" in visible_text(notices)
    click(button_named(notices, "Use it anyway"))
    app.settle()
    assert [column_role.name for column_role in app.work.draft.dataset.suspects] == ["<b>payout</b>"]
    assert not notices.isVisible()


def test_a_close_call_and_a_slip_are_each_settled_by_a_click(app, folder):
    frame = mixed().rename(columns={"class": "fraud"})
    frame["churn"] = frame.fraud.sample(frac=1, random_state=0).to_numpy()
    frame.loc[0, "fraud"] = "yse"
    frame[["fraud", "amount", "age", "churn"]].to_csv("close.csv", index=False)
    app.open(folder / "close.csv")
    notices = app.work.data.notices
    click(button_named(notices, "Predict fraud"))
    app.settle()
    assert "close call" not in visible_text(notices)
    click(button_named(notices, "Count as “yes”"))
    app.settle()
    assert app.work.draft.recipe.merge == {"yse": "yes"}
    assert app.work.draft.dataset.classes.counts.sum() == len(frame)


def test_one_click_leaves_hidden_rows_out_and_keeps_the_other_choices(app, folder):
    with pd.ExcelWriter("hidden.xlsx", engine="openpyxl") as writer:
        mixed().to_excel(writer, index=False)
        writer.book.active.row_dimensions.group(2, 101, hidden=True)
    app.open(folder / "hidden.xlsx")
    app.work.draft.edit(roles={"age": "ignored"})
    app.settle()
    assert "Read 100 hidden or filtered-out rows" in visible_text(app.work.data.notices)
    click(button_named(app.work.data.notices, "Leave hidden rows out"))
    app.settle()
    assert (len(app.work.draft.state.table), app.work.draft.recipe.roles) == (400, {"age": "ignored"})


def test_a_suspect_in_use_comes_first_and_a_notice_can_be_put_away(app, folder):
    frame = mixed()
    noise = np.random.default_rng(0).normal(size=len(frame))
    frame.insert(1, "score", (2.7 * (frame["class"] == "yes") + noise).round(3))
    frame.to_csv("suspect.csv", index=False)
    app.open(folder / "suspect.csv")
    notices = app.work.data.notices
    assert visible_text(notices).startswith("Suspiciously good at predicting the class: “score”")
    click(button_named(notices, "OK"))
    app.work.draft.edit(roles={"age": "ignored"})
    app.settle()
    assert not notices.isVisible()


def test_a_target_is_called_a_guess_until_it_is_chosen(app, folder):
    app.open(folder / "in.csv")
    target = app.work.data.target
    assert "This is a guess" in visible_text(target)
    pick(target.choice, "plan")
    app.settle()
    assert "This is a guess" not in visible_text(target)


def test_a_guess_with_no_support_from_name_or_place_says_so_and_points_to_scoring(app, folder):
    frame = mixed()[["age", "class", "amount"]]
    for name, is_doubted in [("Status", True), ("Channel", True), ("Fraud", False)]:
        frame.rename(columns={"class": name}).to_csv("new.csv", index=False)
        app.open(folder / "new.csv")
        text = visible_text(app.work.data.notices)
        assert (f"“{name}” is only a guess" in text and "under Score" in text) == is_doubted
    frame[["age", "amount", "class"]].rename(columns={"class": "Status"}).to_csv("new.csv", index=False)
    app.open(folder / "new.csv")
    assert "only a guess" not in visible_text(app.work.data.notices)


def test_a_weak_guess_that_is_also_a_close_call_is_one_question(app, folder):
    frame = mixed()[["age", "amount"]]
    for seed, name in enumerate(["Online", "Loan"]):
        frame.insert(1, name, (np.random.default_rng(seed).random(len(frame)) < 0.1).astype(int))
    frame.to_csv("new.csv", index=False)
    app.open(folder / "new.csv")
    notices = app.work.data.notices
    assert app.work.draft.state.dataset.runners_up
    assert "only a guess" in visible_text(notices)
    assert "close call" not in visible_text(notices)
    click(button_named(notices, "Predict Loan"))
    app.settle()
    assert app.work.draft.recipe.target == "Loan"
