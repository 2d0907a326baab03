"""A recipe as rows that a person can read."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass

from .. import words
from ..models import metrics
from ..models.catalogue import MODELS
from ..recipe import Recipe, ratio_label
from ..sampling.registry import STRATEGIES
from ..table.preparation import Preparation
from . import figures
from .blocks import Cell, TextTable

_TITLES = {
    "reading": "Reading the file",
    "steps": "Step",
    "kinds": "Kind of column",
    "roles": "Use of column",
    "keep": "Kept in the data",
    "drop": "Left out of the data",
    "fill_blanks": "Blanks filled in the export",
    "one_label_a_class": "One label a class in the export",
    "positive": "Class of interest",
    "against_rest": "One class against the rest",
    "merge": "Merged class",
    "leave_out": "Classes left out",
    "class_names": "Name of class",
    "ratio": "Ratio, common to rare",
    "counts": "Rows wanted",
    "settings": "Strategy setting",
    "rules_off": "Rules turned off",
    "test_share": "Test rows, in percent",
    "group_by": "Rows kept together by",
    "test_latest": "Tested on the latest by",
    "predict_in": "Predictions are made",
    "class_boosts": "Class boost",
}
"""Any other setting goes by its own name."""
_NOT_SETTINGS = ("format", "matches", "seen_columns", "seen_classes", "csv_separator", "csv_decimal")


def settings_table(recipe: Recipe, n_classes: int, preparation: Preparation) -> TextTable:
    """Settings that are unset, or that this run has no use for, are left out."""
    settings = _by_name(recipe)
    settings["steps"] = {str(number): step.sentence for number, step in enumerate(preparation.applied, 1)}
    if preparation.is_test is not None:
        del settings["test_share"], settings["test_latest"]
    settings["strategy"] = STRATEGIES[recipe.strategy].title
    settings["ratio"] = ratio_label(recipe.ratio, n_classes)
    titles = _TITLES if n_classes == 2 else _TITLES | {"ratio": "Smallest class, beside the largest"}
    aims_at_sizes = STRATEGIES[recipe.strategy].aim != "nothing"
    if not aims_at_sizes:
        del settings["counts"]
    if len(recipe.counts) == n_classes or not aims_at_sizes:
        del settings["ratio"]
    settings["goal"] = words.capital(metrics.goal_title(recipe.goal))
    if recipe.goal.metric == "cost":
        settings["cost_of_a_miss"] = recipe.goal.amount_column or recipe.goal.miss_cost
        settings["cost_of_a_false_alarm"] = recipe.goal.alarm_cost
        settings["cost_of_every_check"] = recipe.goal.check_cost
        settings["share_of_a_caught_case_saved"] = recipe.goal.saved_share
    if recipe.goal.metric == "capacity":
        settings["rows_that_can_be_checked"] = f"{recipe.goal.capacity:,} of {recipe.goal.capacity_of:,}"
    if recipe.model in MODELS:
        settings["model"] = MODELS[recipe.model].title
    if recipe.model != "balanced-bagging":
        del settings["bagging"]
    rows: list[list[Cell]] = []
    for name, value in settings.items():
        if name not in _NOT_SETTINGS:
            rows += _rows(titles.get(name, words.capital(name.replace("_", " "))), value)
    return TextTable(["Setting", "Value"], rows, text_columns=2)


def _by_name(settings: object) -> dict[str, object]:
    assert is_dataclass(settings)
    return {field.name: getattr(settings, field.name) for field in fields(settings)}


def _rows(title: str, value: object) -> Iterator[list[Cell]]:
    if is_dataclass(value):
        for name, part in _by_name(value).items():
            yield from _rows(f"{title}: {name.replace('_', ' ')}", part)
    elif isinstance(value, dict):
        for key, part in value.items():
            yield from _rows(f"{title}: {key}", part)
    elif isinstance(value, tuple):
        for part in value:
            yield from _rows(title, part)
    elif isinstance(value, bool):
        yield [title, "Yes" if value else "No"]
    elif isinstance(value, int | float):
        yield [title, figures.number(value)]
    elif value is not None:
        yield [title, "Tab" if value == "\t" else str(value)]
