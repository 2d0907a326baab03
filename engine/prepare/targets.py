"""Makes a target from other columns. A row whose input is blank gets no class."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from .. import words
from ..arrays import Floats, Ints, Mask
from ..errors import UserError
from ..progress import Progress
from ..steps import Condition, MakeTarget, TargetFromFlags, TargetFromRule, TargetFromShare, share_name
from ..table.cells import Cells, Tag
from ..table.column import Column, read_categories
from ..table.preparation import AppliedStep
from ..table.table import Table
from .conditions import condition_notes, describe, measured_column, rows_meeting, tested_column, unquoted
from .matching import NO_MATCH, match_levels
from .sources import Sources

FLAGS_NAME = "Class"
NO_FLAG = "none of these"
SEVERAL_FLAGS = "several of these"
_FLAG_SET = ("1", "yes", "y", "true", "t", "x", "✓", "✔")
_FLAG_CLEAR = ("0", "no", "n", "false", "f")
_NO_CLASS = -1
_SHARE = re.compile(r"(?is)\s*(top|bottom)\s+(\d+(?:[.,]\d+)?)\s*%?\s+of\s+(.+)")


def parse_share(text: str) -> TargetFromShare:
    """Reads "top 10% of Spend"."""
    parts = _SHARE.fullmatch(text)
    if parts is None:
        raise UserError(
            f"{words.quoted(text)} is not a usable share. Write it like “top 10% of Spend” or “bottom 5% of Score”."
        )
    column, percent = unquoted(parts[3]), float(parts[2].replace(",", "."))
    name = share_name(column, percent, parts[1].lower())
    return TargetFromShare(name, column, percent, "top" if parts[1].lower() == "top" else "bottom")


def rule_outcomes(rule: Condition, table: Table) -> tuple[Column, Mask, Mask]:
    """The tested column, the rows that are yes, and those that have a class."""
    column = tested_column(rule, table)
    is_yes = rows_meeting(rule, table)
    has_class = ~np.isnan(column.values())
    # A rule that names the blanks says what they are.
    if rule.comparison in ("is blank", "is not blank"):
        has_class[:] = True
    elif rule.comparison in ("=", "!="):
        has_class |= rows_meeting(structs.replace(rule, comparison="="), table)
    return column, is_yes, has_class


def target_from_rule(
    step: TargetFromRule, table: Table, _: Sources, progress: Progress
) -> tuple[Table, AppliedStep]:
    rule = step.rule
    column, is_yes, has_class = rule_outcomes(rule, table)
    notes = condition_notes(rule, table)
    if not is_yes[has_class].any():
        raise UserError(
            " ".join([f"There is no row where {describe(rule)}, so no row would be yes.", *notes])
        )
    if is_yes[has_class].all():
        raise UserError(" ".join([f"In every row {describe(rule)}, so no row would be no.", *notes]))
    table, effect = with_yes_or_no(table, step, column, is_yes, has_class)
    sentence = f"Make the target {words.quoted(step.name)}: yes where {describe(rule)}"
    return table, AppliedStep(sentence, effect, notes)


def target_from_share(
    step: TargetFromShare, table: Table, _: Sources, progress: Progress
) -> tuple[Table, AppliedStep]:
    """The user's own test rows have no say in where the line is drawn."""
    column = measured_column(table, table.index_of(step.column))
    name = words.quoted(column.name)
    sign = 1 if step.end == "top" else -1
    scores = sign * column.values()
    has_class = ~np.isnan(scores)
    is_test = table.preparation.is_test
    counted = scores[has_class if is_test is None else has_class & ~is_test]
    if not len(counted) or counted.min() == counted.max():
        raise UserError(f"{name} has fewer than two different values, so it has no top or bottom share.")

    wanted = int(np.clip(round(len(counted) * step.percent / 100), 1, len(counted) - 1))
    cut_off = _cut_off(counted, wanted)
    limit = Condition(column.name, ">=" if step.end == "top" else "<=", (column.label(sign * cut_off),))
    notes = [f"In this file, {words.quoted(step.name)} is yes where {describe(limit)}."]
    taken = np.count_nonzero(counted >= cut_off)
    if taken != wanted:
        notes.append(
            f"Rows with equal values get the same class, so the share is {words.percent(taken / len(counted))} "
            f"and not {step.percent:g}%."
        )
    table, effect = with_yes_or_no(table, step, column, scores >= cut_off, has_class)
    sentence = (
        f"Make the target {words.quoted(step.name)}: yes for the {step.end} {step.percent:g}% of {name}"
    )
    return table, AppliedStep(sentence, effect, tuple(notes))


def _cut_off(scores: Floats, wanted: int) -> float:
    """The score that the nearest to `wanted` rows reach, short of all of them."""
    values, counts = np.unique(scores, return_counts=True)
    rows_reaching = len(scores) - np.cumsum(counts)[:-1]
    return float(values[1:][np.abs(rows_reaching - wanted).argmin()])


def target_from_flags(
    step: TargetFromFlags, table: Table, _: Sources, progress: Progress
) -> tuple[Table, AppliedStep]:
    """Each row's class is the name of the column that is set in it."""
    columns = [table.columns[index] for index in dict.fromkeys(map(table.index_of, step.columns))]
    if len(columns) < 2:
        raise UserError("A target from flags needs two columns or more. One can be the target as it is.")
    names = [column.name for column in columns]
    labels = [*names, NO_FLAG, SEVERAL_FLAGS]
    class_of_row = np.full(len(table), len(names))
    set_count = np.zeros(len(table), dtype=int)
    has_blank = np.zeros(len(table), dtype=bool)
    for index, column in enumerate(columns):
        is_set = _is_set(column)
        class_of_row[is_set] = index
        set_count[is_set] += 1
        has_blank |= np.isnan(column.values())
    class_of_row[set_count > 1] = len(names) + 1
    class_of_row[(set_count == 0) & has_blank] = _NO_CLASS

    notes = []
    if without := np.count_nonzero((set_count == 0) & ~has_blank):
        notes.append(
            f"Rows with no flag set form the class {words.quoted(NO_FLAG)} ({words.count(without)})."
        )
    if several := np.count_nonzero(set_count > 1):
        notes.append(
            f"Rows with several flags set form the class {words.quoted(SEVERAL_FLAGS)} ({words.count(several)})."
        )
    if unknown := np.count_nonzero(class_of_row == _NO_CLASS):
        notes.append(
            f"Rows with a blank flag and none set have no class ({words.count(unknown)}). "
            "If a blank means 0, recode it first."
        )
    sentence = f"Make the target {words.quoted(step.name)} from the flags {words.names(names)}"
    effect = f"{words.count(len(table) - unknown)} given a class"
    return _with_target(table, step, names, labels, class_of_row), AppliedStep(sentence, effect, tuple(notes))


def _is_set(column: Column) -> Mask:
    matches = match_levels([*_FLAG_SET, *_FLAG_CLEAR], column)
    other_levels = np.flatnonzero((matches == NO_MATCH) & ~np.isnan(column.by_level))
    if len(other_levels):
        example = words.quoted(column.cells.texts[int(other_levels[0])].as_py())
        raise UserError(
            f"{words.quoted(column.name)} is not a flag: it holds {example}. A flag holds 1 and 0, yes and no, "
            "or true and false. Recode it first."
        )
    return ((matches != NO_MATCH) & (matches < len(_FLAG_SET)))[column.cells.codes]


def with_yes_or_no(
    table: Table, step: MakeTarget, column: Column, is_yes: Mask, has_class: Mask
) -> tuple[Table, str]:
    """The table with the target, and the step's effect."""
    class_of_row = np.where(has_class, is_yes.astype(int), _NO_CLASS)
    no_rows, yes_rows = np.bincount(class_of_row[has_class], minlength=2)
    counts = [f"{yes_rows:,} yes", f"{no_rows:,} no"]
    if not has_class.all():
        counts.append(f"{np.count_nonzero(~has_class):,} blank")
    return _with_target(table, step, [column.name], ["no", "yes"], class_of_row), ", ".join(counts)


def _with_target(
    table: Table, step: MakeTarget, inputs: Sequence[str], labels: Sequence[str], class_of_row: Ints
) -> Table:
    if table.find(step.name) is not None:
        raise UserError(f"There is a column {words.quoted(step.name)} already. Give the target another name.")
    cells = Cells.of_words(["", *labels], class_of_row - _NO_CLASS)
    if table.source.format != "text":
        cells = replace(cells, tags=np.where(cells.empty, Tag.EMPTY, Tag.TEXT).astype(np.uint8))
    cells = cells.take(slice(None))
    target = Column(step.name, cells, "category", read_categories(cells, ordered=True))
    made_from = table.preparation.made_from | {step.name: tuple(inputs)}
    return replace(
        table,
        columns=(*table.columns, target),
        declared_target=step.name,
        preparation=replace(table.preparation, made_from=made_from),
    )
