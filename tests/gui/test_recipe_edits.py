"""A change of one setting resets the same others, in the window and on the command line."""

from dataclasses import replace
from pathlib import Path

import pytest

from engine.recipe import Goal, Recipe, load_recipe
from tests.gui.driver import click, pick

SAVED = Recipe(target="class", threshold=0.3, settings={"neighbours": 9}, counts={"yes": 300}, model="tree")


def choose_strategy(name):
    return lambda app: app.next().options[name].click()


def use_all_rows(app):
    app.next(), app.next()
    click(app.next().use_all)


def choose_kappa(app):
    app.next(), app.next()
    pick(app.next().goal.choice, "Agreeing")


@pytest.mark.parametrize(
    ("in_window", "options", "changes"),
    [
        (
            choose_strategy("random-over"),
            "--strategy random-over",
            {"strategy": "random-over", "threshold": None, "settings": {}, "counts": {}},
        ),
        (choose_strategy("smote"), "--strategy smote", {}),
        (use_all_rows, "--test-share 0", {"test_share": 0}),
        (choose_kappa, "--metric kappa", {"goal": Goal("kappa"), "threshold": None}),
    ],
)
def test_both_reset_the_same_settings(app, answers, cli, in_window, options, changes):
    Path("saved.json").write_bytes(SAVED.to_json())
    cli("balance", "in.csv", "-o", "out.csv", "--no-report", "--recipe", "saved.json", *options.split())
    typed = load_recipe(Path("out.recipe.json"))

    app.open(Path("in.csv"))
    answers.to_open = Path("saved.json").resolve()
    app.work.apply_recipe()
    app.settle()
    wizard = app.start_wizard()
    in_window(app)
    app.settle()
    clicked = wizard.draft.recipe
    wizard.reject()

    seen = {"seen_columns": (), "seen_classes": ()}
    assert replace(typed, **seen) == replace(SAVED, **changes)
    # Only the window keeps counts through a change of strategy, since it shows whether they can be met.
    assert clicked == replace(typed, counts=SAVED.counts)


def test_a_value_given_with_the_change_is_not_reset(app, cli):
    Path("saved.json").write_bytes(SAVED.to_json())
    options = "--strategy adasyn --threshold 0.2 --setting neighbours=3 --count yes=200"
    cli("balance", "in.csv", "-o", "out.csv", "--no-report", "--recipe", "saved.json", *options.split())
    typed = load_recipe(Path("out.recipe.json"))
    assert (typed.threshold, typed.settings, typed.counts) == (0.2, {"neighbours": 3}, {"yes": 200})
