"""Every setting of a run, as one frozen value that a file can store."""

import math
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, get_args

import msgspec

from . import disk, limits, words
from .errors import UserError
from .steps import Append, CorrectCell, LookUp, OwnTestFile, Step, check_steps

FORMAT = 1

Kind = Literal["number", "date", "category", "text"]
Role = Literal["target", "predictor", "identifier", "ignored"]
ChosenRole = Literal["predictor", "identifier", "ignored", "set-aside"]
Metric = Literal["f1", "pr_auc", "balanced_accuracy", "kappa", "recall", "precision", "cost", "capacity"]
DecimalMark = Literal[".", ","]
CsvSeparator = Literal[",", ";", "|"]
CSV_SEPARATORS: tuple[CsvSeparator, ...] = get_args(CsvSeparator)
KINDS: tuple[Kind, ...] = get_args(Kind)
METRICS: tuple[Metric, ...] = get_args(Metric)
NO_HEADER = 0
_MAX_FACTOR = 1e15
"""Counts of rows are multiplied and divided by costs, boosts and the ratio, and must not overflow."""
_COMMA_OF_THOUSANDS = re.compile(r"[1-9]\d*,\d{3}(?!\d)")

_TUNING = ("threshold", "class_boosts")
_CLASS_CHOICES = ("positive", "against_rest", "merge", "leave_out", "keep_classes", "class_names")
_STALE_AFTER_CHANGING = {
    # These name the old target's classes.
    "target": (*_CLASS_CHOICES, "seen_classes", "counts", *_TUNING),
    # A count or a threshold was chosen for the classes as they were.
    "steps": ("counts", *_TUNING),
    "against_rest": ("counts", *_TUNING),
    "merge": ("counts", *_TUNING),
    "leave_out": ("counts", *_TUNING),
    "keep_classes": ("counts", *_TUNING),
    "positive": _TUNING,
    "goal": _TUNING,
    # One strategy may be unable to meet another's counts, and "neighbours" means different things to them.
    "strategy": ("settings", "counts", *_TUNING),
}


@dataclass(frozen=True)
class Reading:
    """How to read the file. None leaves it to EvenSheet."""

    sheet: str | None = None
    header_row: int | None = None
    separator: str | None = None
    encoding: str | None = None
    decimal: DecimalMark | None = None
    day_first: bool | None = None
    all_rows: bool | None = None
    """Also read the rows that look like totals, notes or another table below."""
    all_columns: bool | None = None
    """Also read the columns that look like another table beside this one."""
    skip_hidden_rows: bool | None = None
    skip_hidden_columns: bool | None = None
    sample: bool | None = None
    """Work on a sample of a CSV or Parquet file, or else on all of it, whatever its size."""


@dataclass(frozen=True)
class Goal:
    """What matters: thresholds are tuned for it, and the verdict is judged on it."""

    metric: Metric = "f1"
    required: float = 0.5
    """The precision that "recall" must keep, or the recall that "precision" must keep."""
    miss_cost: float = 1.0
    alarm_cost: float = 1.0
    miss_cost_column: str | None = None
    """A miss costs that row's amount, in place of `miss_cost`."""
    check_cost: float = 0.0
    """Of every flagged row, case or not. A false alarm costs `alarm_cost` on top."""
    saved_share: float = 1.0
    """How much of a miss's cost is saved by catching the case."""
    capacity: int = 50
    """How many rows can be checked…"""
    capacity_of: int | None = None
    """…out of this many. None stands for as many as the file has."""

    @property
    def amount_column(self) -> str | None:
        """The column of amounts, if the goal uses it."""
        return self.miss_cost_column if self.metric == "cost" else None

    @property
    def judges_ranking(self) -> bool:
        """Whether the score depends on the order of the rows alone, and on no threshold."""
        return self.metric in ("pr_auc", "capacity")

    @property
    def checked_share(self) -> float:
        return min(1.0, self.capacity / (self.capacity_of or self.capacity))

    def for_file(self, n_rows: int) -> "Goal":
        """With a capacity that says out of how many rows."""
        if self.metric != "capacity" or self.capacity_of:
            return self
        return replace(self, capacity_of=n_rows)


@dataclass(frozen=True)
class Bagging:
    base: Literal["tree", "linear", "neural"] = "tree"
    sampling: Literal["under", "over"] = "under"
    replacement: bool = False
    voting: bool = False
    members: int = 10


@dataclass(frozen=True)
class Matches:
    """How a file that is scored differs from the training file. The training file is never touched by it."""

    columns: dict[str, str] = field(default_factory=dict)
    """The training file's name, by the new name."""
    categories: dict[str, dict[str, str]] = field(default_factory=dict)
    """For a column, the training file's category by the new one."""
    scales: dict[str, float] = field(default_factory=dict)
    """What a column is multiplied by. 1 scores it as it is."""
    day_first: bool | None = None
    """For dates whose order neither file shows."""


@dataclass(frozen=True)
class Recipe:
    format: int = FORMAT
    reading: Reading = Reading()
    steps: tuple[Step, ...] = ()

    target: str | None = None
    kinds: dict[str, Kind] = field(default_factory=dict)
    roles: dict[str, ChosenRole] = field(default_factory=dict)
    keep: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    """Columns that an export moves to the lineage on request. `keep` overrules it."""

    positive: str | None = None
    against_rest: bool = False
    merge: dict[str, str] = field(default_factory=dict)
    leave_out: tuple[str, ...] = ()
    keep_classes: tuple[str, ...] = ()
    """Labels that look like slips or blanks, and are classes all the same."""
    class_names: dict[str, str] = field(default_factory=dict)
    """What reports call a class, by its label."""

    strategy: str = "smote"
    ratio: float = 1.0
    """Rare rows for each common row, afterwards."""
    counts: dict[str, int] = field(default_factory=dict)
    settings: dict[str, float] = field(default_factory=dict)
    rules_off: tuple[str, ...] = ()
    rules_added: tuple[str, ...] = ()
    """The user's own rules for made rows, such as "Paid <= Billed". They are parsed, never evaluated."""

    test_share: float = 20.0
    group_by: str | None = None
    test_latest: str | None = None

    model: str = "auto"
    predict_in: Literal["here", "elsewhere"] = "here"
    """What a search is for: predictions made in EvenSheet, or by another tool that is left at its defaults."""
    bagging: Bagging = Bagging()
    goal: Goal = Goal()
    threshold: float | None = None
    class_boosts: dict[str, float] = field(default_factory=dict)
    """With several classes, what each probability is multiplied by before the largest is chosen."""

    seed: int = 0
    shuffle: bool = False
    guard_formulas: bool = True
    fill_blanks: bool = False
    one_label_a_class: bool = False
    """Whether an export gives all rows of a class the same label. The window starts new work with it on."""
    csv_separator: CsvSeparator | None = None
    csv_decimal: DecimalMark | None = None
    """None follows the source."""

    matches: Matches = field(default_factory=Matches)

    seen_columns: tuple[str, ...] = ()
    seen_classes: tuple[str, ...] = ()

    def check(self) -> None:
        check_steps(self.steps)
        goal = self.goal
        wasted_check = goal.alarm_cost + goal.check_cost
        factors = (goal.miss_cost, wasted_check, self.ratio, *self.class_boosts.values())
        demands = {
            "The ratio must be above 0 and at most 1, such as 70:30 or 0.5.": 0 < self.ratio <= 1,
            "The test share must be between 0 and 90 percent.": 0 <= self.test_share <= 90,
            "The seed must be a whole number from 0 to 2,147,483,647.": 0 <= self.seed < 2**31,
            "The threshold must be between 0 and 1.": 0 <= (self.threshold or 0) <= 1,
            "The required recall or precision must be above 0 and at most 1.": 0 < goal.required <= 1,
            "Costs must be above 0.": all(0 < cost < math.inf for cost in (goal.miss_cost, wasted_check)),
            "A cost cannot be negative.": min(goal.alarm_cost, goal.check_cost) >= 0,
            "The share that is saved must be above 0 and at most 1.": 0 < goal.saved_share <= 1,
            "The rows to check, and the rows that they are out of, must be from 1 to 1e15.": all(
                1 <= rows <= _MAX_FACTOR for rows in (goal.capacity, goal.capacity_of) if rows is not None
            ),
            "Each class needs a count of at least 1.": all(rows >= 1 for rows in self.counts.values()),
            f"A class can have at most {limits.CELLS:,} rows.": all(
                rows <= limits.CELLS for rows in self.counts.values()
            ),
            "Class boosts must be above 0.": all(boost > 0 for boost in self.class_boosts.values()),
            "Costs, class boosts and the ratio must be between 1e-15 and 1e15.": all(
                1 / _MAX_FACTOR <= factor <= _MAX_FACTOR for factor in factors
            ),
            f"The header row can be at most {limits.CELLS:,}.": (self.reading.header_row or 0)
            <= limits.CELLS,
            "A column can only be rescaled by a factor between 1e-15 and 1e15.": all(
                1 / _MAX_FACTOR <= factor <= _MAX_FACTOR for factor in self.matches.scales.values()
            ),
            "Bagging needs from 1 to 500 members.": 1 <= self.bagging.members <= 500,
            "The header row is counted from 1; use 0 for none.": (self.reading.header_row or 0) >= 0,
        }
        for sentence, met in demands.items():
            if not met:
                raise UserError(sentence)

    def edited(self, **changes: Any) -> "Recipe":
        """The recipe with these changes, less the settings that they make stale.

        Every edit by a user goes through here. A setting that is itself among the changes is never reset.
        """
        changed = [name for name, value in changes.items() if value != getattr(self, name)]
        stale = {setting for name in changed for setting in _STALE_AFTER_CHANGING.get(name, ())}
        if "ratio" in changes:
            stale.add("counts")  # Counts overrule the ratio, so even an unchanged one must clear them.
        defaults = Recipe()
        return replace(self, **({setting: getattr(defaults, setting) for setting in stale} | changes))

    @property
    def holds_a_threshold(self) -> bool:
        """Or with several classes, boosts. If not, they are tuned."""
        return self.threshold is not None or bool(self.class_boosts)

    def untuned(self) -> "Recipe":
        return replace(self, threshold=None, class_boosts={})

    def to_json(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"


def load_recipe(path: Path) -> Recipe:
    name = words.quoted(path.name)
    try:
        stored = msgspec.json.decode(disk.read_input(path).decode("utf-8-sig"))
        if not isinstance(stored, dict) or not isinstance(stored.get("format"), int):
            raise UserError(f"{name} is not an EvenSheet recipe. Choose a file that ends in .recipe.json.")
        if stored["format"] > FORMAT:
            raise UserError(f"{name} was saved by a newer EvenSheet. Update EvenSheet to open it.")
        recipe = msgspec.convert(stored, Recipe)
    except OSError as error:
        raise UserError(f"The recipe {name} cannot be opened. {disk.why_unreadable(error)}") from None
    except (msgspec.MsgspecError, UnicodeError) as error:
        raise UserError(f"The recipe {name} is damaged ({error}). Save it again from EvenSheet.") from None
    if unknown := _unknown_keys(stored, msgspec.to_builtins(recipe)):
        raise UserError(f"The recipe {name} has the unknown setting {words.names(unknown)}. Remove it.")
    recipe.check()
    if any(isinstance(step, CorrectCell) and not step.row_fingerprint for step in recipe.steps):
        raise UserError(f"The recipe {name} corrects a row that it has no fingerprint of. Remove that step.")
    return replace(recipe, steps=tuple(_with_whole_path(step, path.parent) for step in recipe.steps))


def _with_whole_path(step: Step, folder: Path) -> Step:
    """A relative path in a recipe is counted from the recipe's folder."""
    if not isinstance(step, Append | LookUp | OwnTestFile) or not step.file:
        return step
    return msgspec.structs.replace(step, file=str(folder.resolve() / step.file))


def _unknown_keys(stored: dict[str, Any], understood: dict[str, Any]) -> list[str]:
    unknown = [key for key in stored if key not in understood]
    for key, value in understood.items():
        if isinstance(value, dict):
            unknown += _unknown_keys(stored.get(key, {}), value)
    return unknown


def parse_ratio(text: str) -> float:
    """Reads `70:30` (common to rare) or `0.5` (rare over common)."""
    if _COMMA_OF_THOUSANDS.search(text):
        raise UserError(
            f"The comma in {words.quoted(text)} could mark thousands or decimals. "
            "Write thousands without it, as in 1000:1, and decimals with a point."
        )
    try:
        parts = [float(part) for part in text.replace(",", ".").split(":")]
        common, rare = parts if len(parts) > 1 else (1.0, parts[0])
    except ValueError:
        common = rare = 0.0
    if not 0 < rare <= common < math.inf:
        raise UserError(
            f"{words.quoted(text)} is not a usable ratio. Write common rows to rare rows, with the larger "
            "number first, such as 70:30, or a fraction up to 1, such as 0.5."
        )
    return rare / common


def ratio_in_words(ratio: float, n_classes: int) -> str:
    """What rebalancing aims at, to follow "to". Two numbers such as 50:50 describe two classes only."""
    if n_classes == 2:
        return ratio_text(ratio)
    if ratio == 1:
        return "equal classes"
    return f"a smallest class {words.whole_percent(ratio)} of the largest"


def ratio_label(ratio: float, n_classes: int) -> str:
    """The same for a button or an axis."""
    if n_classes == 2:
        return ratio_text(ratio)
    return "Equal" if ratio == 1 else words.whole_percent(ratio)


def ratio_text(ratio: float) -> str:
    rare = 100 * ratio / (1 + ratio)
    rare = round(rare, 0 if rare >= 10 else 1 if rare >= 1 else 3)
    return f"{100 - rare:g}:{rare:g}"
