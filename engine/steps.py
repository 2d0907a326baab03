"""The steps that prepare a table, as a recipe stores them. They are data, and are never evaluated as code.

A `file` of None is the opened file itself. Values are written as the user would type them.
"""

import re
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from . import limits
from .errors import UserError

Comparison = Literal["=", "!=", "<", "<=", ">", ">=", "is blank", "is not blank"]


class Condition(Struct, frozen=True, forbid_unknown_fields=True):
    column: str
    comparison: Comparison
    values: tuple[str, ...] = ()
    """With = and !=, any number of them, as ticked in a filter. An empty one stands for the blanks."""


class _Step(Struct, frozen=True, forbid_unknown_fields=True, tag_field="step"):
    pass


class Append(_Step, frozen=True, tag="append"):
    """Stacks another sheet or file under the rows, matching columns by name."""

    file: str | None = None
    sheet: str | None = None


class AllSheets(_Step, frozen=True, tag="all-sheets"):
    """Stacks every other sheet that has the table's columns, whatever next month's are called."""


class LookUp(_Step, frozen=True, tag="look-up"):
    on: str
    file: str | None = None
    sheet: str | None = None
    their_key: str | None = None
    """If the other table calls it something else."""
    columns: tuple[str, ...] = ()
    """Empty for all."""


class Filter(_Step, frozen=True, tag="filter"):
    keep: Condition


class RemoveDuplicates(_Step, frozen=True, tag="remove-duplicates"):
    columns: tuple[str, ...] = ()
    """Those that must be equal. Empty for all."""


class Recode(_Step, frozen=True, tag="recode"):
    column: str
    replacements: dict[str, str]


class CorrectCell(_Step, frozen=True, tag="correct-cell"):
    column: str
    value: str
    row_number: int
    row_fingerprint: str
    """Of the row's cells as its file has them, so that it never lands on another row."""
    source_index: int = 0
    """Which of the stacked sheets and files `row_number` counts in."""


class TargetFromRule(_Step, frozen=True, tag="target-from-rule"):
    name: str
    rule: Condition


class TargetFromShare(_Step, frozen=True, tag="target-from-share"):
    name: str
    column: str
    percent: float
    end: Literal["top", "bottom"] = "top"


class TargetFromFlags(_Step, frozen=True, tag="target-from-flags"):
    name: str
    columns: tuple[str, ...]


class OwnTestFile(_Step, frozen=True, tag="test-file"):
    file: str | None = None
    sheet: str | None = None


class OwnTestRows(_Step, frozen=True, tag="test-rows"):
    where: Condition


MakeTarget = TargetFromRule | TargetFromShare | TargetFromFlags
Step = (
    Append
    | AllSheets
    | LookUp
    | Filter
    | RemoveDuplicates
    | Recode
    | CorrectCell
    | MakeTarget
    | OwnTestFile
    | OwnTestRows
)


def kind_of(step: Step) -> str:
    """Such as "filter" or "look up"."""
    return str(step.__struct_config__.tag).replace("-", " ")


def rule_name(rule: Condition) -> str:
    """A name for the column that a rule makes, such as "Days late > 90"."""
    return f"{rule.column} {rule.comparison} {' or '.join(value or 'blank' for value in rule.values)}".strip()


def share_name(column: str, percent: float, end: str) -> str:
    return f"{end.capitalize()} {percent:g}% of {column}"


def check_steps(steps: Sequence[Step]) -> None:
    """Refuses what could be applied to no table."""
    if len(steps) > limits.STEPS:
        raise UserError(
            f"There are {len(steps):,} steps, and EvenSheet applies up to {limits.STEPS}. "
            "Make some of the changes in the source file."
        )
    for step in steps:
        if _count_values(step) > limits.STEP_VALUES:
            raise UserError(f"A step can name up to {limits.STEP_VALUES:,} values. Use a look-up for more.")
        if isinstance(step, Recode) and not step.replacements:
            raise UserError("A recoding needs a value to replace.")
        if isinstance(step, MakeTarget) and not step.name.strip():
            raise UserError("The target needs a name.")
        if isinstance(step, TargetFromShare) and not 0 < step.percent < 100:
            raise UserError("The top or bottom share must be above 0 and below 100 percent.")
        if isinstance(step, CorrectCell) and not re.fullmatch("([0-9a-f]{16})?", step.row_fingerprint):
            raise UserError("A correction has a damaged fingerprint of its row. Make the correction again.")


def _count_values(step: Step) -> int:
    match step:
        case Filter(condition) | OwnTestRows(condition) | TargetFromRule(rule=condition):
            return len(condition.values)
        case Recode():
            return len(step.replacements)
    return 0
