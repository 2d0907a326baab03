"""The classes in the target column, as the recipe groups them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import limits, words
from ..arrays import Floats, Ints, Numbers
from ..caching import cached_property
from ..errors import MeasurementAsTarget, UserError
from ..recipe import Recipe
from .class_names import display_names, label_key, rest_label
from .column import Column, category_key
from .sample import Sample
from .stray_labels import FEWEST_ROWS, Stray, find_strays

NO_CLASS = -1
LEFT_OUT = -2

# With more different values than these, a number or date column is a measurement.
_MAX_WHOLE_NUMBER_CLASSES = 30
_MAX_FRACTIONAL_CLASSES = 10
# Classes repeat: beyond a few, there may be at most one for every two rows.
_FEW_CLASSES = 5
_MAX_CLASSES_PER_ROW = 0.5
_CLASSES_LISTED = 12


@dataclass(frozen=True, eq=False)
class Classes:
    labels: tuple[str, ...]
    """From the largest class to the smallest."""
    names: tuple[str, ...]
    """What sentences, tables and charts call each of `labels`."""
    of_row: Ints
    """For each row of the table: an index into `labels`, NO_CLASS or LEFT_OUT."""
    positive: int
    """The class of interest."""
    counts_in_file: dict[str, int]
    """The file's own classes, before any were merged or left out."""
    grouping: dict[str, str]
    """The file's classes that count as another."""
    notes: tuple[str, ...]
    strays: tuple[Stray, ...] = ()
    """Labels that were left out, or counted as their synonym, without being asked."""
    tiny: tuple[int, ...] = ()
    """Classes that are kept as they are. They set no other's size, and enter no averaged score."""
    undrawn: tuple[int, ...] = ()
    """If the table is a sample of a large file: each class's rows that pass the filters but are not in it."""

    @cached_property
    def rows(self) -> Ints:
        """The rows that have a class."""
        return np.flatnonzero(self.of_row >= 0)

    @cached_property
    def counts(self) -> Ints:
        return self.count(self.rows)

    @cached_property
    def whole_counts(self) -> Ints:
        """With the rows of a large file that were not drawn."""
        return self.counts + np.array(self.undrawn or 0)

    @cached_property
    def stands_for(self) -> Floats:
        """For each class, how many of the file's rows one row of the table stands for."""
        return self.whole_counts / np.maximum(self.counts, 1)

    def count(self, rows: Ints) -> Ints:
        return np.bincount(self.of_row[rows], minlength=len(self.labels))

    def without_tiny(self, counts: Ints) -> Ints:
        """The counts that a ratio is about: those of tiny classes are 0."""
        return np.where(np.isin(np.arange(len(counts)), self.tiny), 0, counts)

    @property
    def rarest(self) -> int:
        """Tiny classes aside."""
        return len(self.labels) - len(self.tiny) - 1

    def named(self, figures: Numbers) -> dict[str, Any]:
        return dict(zip(self.labels, figures.tolist(), strict=True))

    def by_name(self, figures: Numbers) -> dict[str, Any]:
        """Like `named`, for showing: its keys are the display names and not the labels."""
        return dict(zip(self.names, figures.tolist(), strict=True))

    def index(self, label: str) -> int:
        return self.labels.index(match_label(label, self.labels))


def match_label(label: str, labels: Sequence[str]) -> str:
    """The one of `labels` that the user means, whatever its case, spaces or quotes."""
    if label in labels:
        return label
    key = label_key(label)
    for candidate in labels:
        if label_key(candidate) == key:
            return candidate
    listed = words.names(labels, _CLASSES_LISTED)
    raise UserError(f"There is no class {words.quoted(label)}. The classes are {listed}.")


def is_measurement(column: Column) -> bool:
    """Whether it holds numbers or dates with too many values to be classes."""
    max_classes = _MAX_FRACTIONAL_CLASSES if column.has_fractions else _MAX_WHOLE_NUMBER_CLASSES
    return column.measured and (column.distinct > max_classes or _seldom_repeats(column))


def _seldom_repeats(column: Column) -> bool:
    return column.distinct > max(_FEW_CLASSES, _MAX_CLASSES_PER_ROW * column.filled)


def unfit_as_target(column: Column) -> str:
    """Why the column cannot be the target, or "" if it can."""
    name = words.quoted(column.name)
    distinct = column.distinct
    remedy = "Choose the column that says which class each row is in."
    if distinct == 0:
        return f"{name} is empty. {remedy}"
    if distinct == 1:
        only_class = words.quoted(column.label(float(np.nanmax(column.by_level))))
        problem = f"{name} has only one class, {only_class}, so there is nothing to balance. {remedy}"
        if column.blanks:
            return f"{problem} If its blanks mean “no”, fill them in first."
        return problem
    if is_measurement(column):
        return (
            f"{name} looks like a measurement, with {distinct:,} different values, and not like classes. "
            "Make a target from it with a rule, choose another column, or change its kind to category."
        )
    if distinct > limits.CLASSES or _seldom_repeats(column):
        return (
            f"{name} has {distinct:,} different values, too many to be classes (at most {limits.CLASSES}). "
            f"{remedy}"
        )
    return ""


def check_fit_as_target(column: Column) -> None:
    if problem := unfit_as_target(column):
        raise MeasurementAsTarget(problem, column.name) if is_measurement(column) else UserError(problem)


def find_classes(column: Column, recipe: Recipe, sample: Sample | None = None) -> Classes:
    """With a `sample`, the classes are judged by their sizes in the whole file."""
    check_fit_as_target(column)
    filled_levels = ~np.isnan(column.by_level)
    values, value_of_level = np.unique(column.by_level[filled_levels], return_inverse=True)
    file_labels = [class_label(column, value) for value in values]
    rows_by_level = column.cells.counts()
    undrawn_by_level = sample.undrawn_by_level(column) if sample else np.zeros_like(rows_by_level)
    rows_by_level += undrawn_by_level
    sizes = np.bincount(value_of_level, rows_by_level[filled_levels]).astype(int)
    file_counts = {file_labels[index]: int(sizes[index]) for index in np.argsort(-sizes, kind="stable")}

    left_out = {match_label(label, file_labels) for label in recipe.leave_out}
    strays = _unwanted_strays(file_counts, left_out, recipe)
    counts_as = _merge_labels(file_labels, left_out, strays, recipe.merge)
    positive = _positive(_sizes(counts_as, file_counts), recipe.positive)
    if recipe.against_rest and len(set(counts_as.values())) > 2:
        rest = rest_label(positive)
        counts_as = {label: into if into == positive else rest for label, into in counts_as.items()}
    sizes_by_label = _sizes(counts_as, file_counts)
    labels = tuple(sizes_by_label)

    class_of_value = np.array(
        [labels.index(counts_as[label]) if label in counts_as else LEFT_OUT for label in file_labels]
    )
    class_of_level = np.full(len(filled_levels), NO_CLASS, dtype=np.int8)
    class_of_level[filled_levels] = class_of_value[value_of_level]
    grouping = {label: into for label, into in counts_as.items() if label != into}
    tiny = _tiny(sizes_by_label)
    blanks = int(rows_by_level[~filled_levels].sum())
    has_notice = {stray.label for stray in strays}
    merged_on_request = {label: into for label, into in grouping.items() if label not in has_notice}
    notes = _notes(column, values, file_counts, left_out, merged_on_request, blanks)
    undrawn = [int(undrawn_by_level[class_of_level == label].sum()) for label in range(len(labels))]
    if tiny:
        notes += (_tiny_note([labels[index] for index in tiny]),)
    return Classes(
        labels=labels,
        names=display_names(column.name, labels, recipe.class_names, recipe.steps),
        of_row=class_of_level[column.cells.codes],
        positive=labels.index(positive),
        counts_in_file=file_counts,
        grouping=grouping,
        notes=notes,
        strays=strays,
        tiny=tiny,
        undrawn=tuple(undrawn) if sample else (),
    )


def class_label(column: Column, value: float) -> str:
    """The value as the file usually writes it, except that the class 1.0 is called 1."""
    label = column.label(value)
    ends_in_zero_decimals = label.rstrip("0").endswith((".", ","))
    if column.kind == "number" and value % 1 == 0 and ends_in_zero_decimals:
        return f"{value:.0f}"
    return label


def _merge_labels(
    file_labels: list[str], left_out: set[str], strays: Sequence[Stray], merge: dict[str, str]
) -> dict[str, str]:
    """The class that each of the file's classes counts as: itself, another of them, or a new name."""
    dropped = left_out | {stray.label for stray in strays if not stray.is_synonym}
    counts_as = {label: label for label in file_labels if label not in dropped}
    for asked_label, into in merge.items():
        label = match_label(asked_label, file_labels)
        if label in counts_as:
            existing = (other for other in file_labels if category_key(other) == category_key(into))
            counts_as[label] = next(existing, into.strip())
    for stray in strays:
        if stray.meant and stray.is_synonym:
            counts_as[stray.label] = counts_as[stray.meant]
    return counts_as


def _positive(sizes_by_label: dict[str, int], asked: str | None) -> str:
    """The class of interest: the one asked for, or else the smallest that is not tiny."""
    labels = list(sizes_by_label)
    if len(labels) < 2:
        raise UserError("Fewer than two classes are left after merging and leaving out. Keep at least two.")
    return match_label(asked, labels) if asked else labels[-1 - len(_tiny(sizes_by_label))]


def _unwanted_strays(file_counts: dict[str, int], left_out: set[str], recipe: Recipe) -> tuple[Stray, ...]:
    """A label that the recipe names in any way is wanted."""
    for label in recipe.keep_classes:
        match_label(label, list(file_counts))  # Refuses a label that the file lacks.
    as_classes = [recipe.positive or "", *recipe.merge.values(), *recipe.counts, *recipe.class_boosts]
    preferred = set(map(label_key, as_classes))
    wanted = preferred.union(map(label_key, [*recipe.keep_classes, *recipe.merge]))
    counts = {label: rows for label, rows in file_counts.items() if label not in left_out}
    strays = find_strays(counts, preferred)
    return tuple(stray for stray in strays if label_key(stray.label) not in wanted)


def _sizes(counts_as: dict[str, str], file_counts: dict[str, int]) -> dict[str, int]:
    """The rows of each class, largest first."""
    totals: dict[str, int] = {}
    for label, into in counts_as.items():
        totals[into] = totals.get(into, 0) + file_counts[label]
    return dict(sorted(totals.items(), key=lambda item: -item[1]))


def _tiny(sizes_by_label: dict[str, int]) -> tuple[int, ...]:
    """None is, unless two others are left to balance."""
    tiny = tuple(index for index, rows in enumerate(sizes_by_label.values()) if rows < FEWEST_ROWS)
    return tiny if len(sizes_by_label) - len(tiny) >= 2 else ()


def _tiny_note(labels: list[str]) -> str:
    return (
        f"Under {FEWEST_ROWS} rows are too few to balance or to score: {words.names(labels)}. "
        "Such a class is kept as it is unless you give it a count, and is not in the averaged scores."
    )


def _notes(
    column: Column,
    values: Floats,
    file_counts: dict[str, int],
    left_out: set[str],
    grouping: dict[str, str],
    blanks: int,
) -> tuple[str, ...]:
    notes = []
    for value in values:
        spellings = dict.fromkeys(column.cells.texts.filter(column.by_level == value).to_pylist())
        if len(spellings) > 1:
            # Not words.quoted, which would hide the spaces that they differ by.
            listed = words.listing(f"“{text}”" for text in spellings)
            notes.append(f"{listed} count as one class.")
    name = words.quoted(column.name)
    if blanks > column.blanks:
        notes.append(f"{blanks:,} rows with no class in {name} are left out.")
    elif column.blanks == 1:
        notes.append(
            f"1 row with no class in {name} is left out. An export's lineage, its record of all rows, lists it."
        )
    elif column.blanks:
        notes.append(
            f"{column.blanks:,} rows with no class in {name} are left out. "
            "An export's lineage, its record of all rows, lists them."
        )
    if left_out:
        rows = words.count(sum(file_counts[label] for label in left_out))
        notes.append(f"Left out on request: {words.names(sorted(left_out))} ({rows}).")
    for into in dict.fromkeys(grouping.values()):
        merged = words.names(label for label in grouping if grouping[label] == into)
        notes.append(f"Rows of {merged} count as {words.quoted(into)}.")
    return tuple(notes)
