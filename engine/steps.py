"""The steps that prepare a table, as a recipe stores them. They are data, and are never evaluated as code.

A `file` of None is the opened file itself. Values are written as the user would type them.
"""

from typing import Literal

from msgspec import Struct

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
    """Of the row's cells before the correction, so that it never lands on another row."""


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
