"""Reads a new file in the training file's terms, and finds what the user must decide before it is scored."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .. import words
from ..errors import UserError
from ..prepare.replay import StepError
from ..prepare.scoring import Findings, prepare_for_scoring
from ..prepare.sources import Sources
from ..progress import Progress
from ..recipe import Recipe
from ..steps import LookUp
from ..table import naming
from ..table.column import Column
from ..table.dataset import Dataset
from ..table.schema import NewRows, Schema
from ..table.table import Table
from .applying import with_matched_columns, with_matched_values
from .categories import CategoryChange, category_change
from .columns import MissingColumn, missing_columns, spare_columns
from .comparing import FALSE_ALARMS, typical_predictors
from .dates import date_shifts
from .outcomes import read_outcomes
from .scales import ScaleChange, scale_change
from .shifts import category_sentence, column_shifts

_MISSING_LISTED = 20


@dataclass(frozen=True, eq=False)
class Decisions:
    """What was decided from a table's rows together, and so must hold for any other rows of its file."""

    as_read: Schema
    prepared: Schema
    """These two are settled by the table before the steps, and after them."""
    rescaled: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Review:
    table: Table
    """As it was read."""
    missing: tuple[MissingColumn, ...]
    spare: tuple[str, ...]
    """The columns that could stand for missing ones."""
    new: NewRows | None = None
    """None while a needed column is missing. The values are only checked after that."""
    scales: tuple[ScaleChange, ...] = ()
    categories: tuple[CategoryChange, ...] = ()
    """Those with new categories that are worth asking about."""
    doubtful_dates: tuple[str, ...] = ()
    """The columns whose day order was guessed."""
    decisions: Decisions | None = None
    """With `new`, for a large file."""

    @property
    def asks_about_values(self) -> bool:
        return bool(self.scales or self.categories or self.doubtful_dates)

    def rows_or_refusal(self) -> NewRows:
        """For the command line, which cannot ask: a refusal names the options that would answer."""
        if self.new is None:
            raise UserError(self.refusal)
        if self.scales:
            raise UserError(" ".join(map(_scale_refusal, self.scales)))
        hints = [
            f"{words.quoted(each.suggestion)} may be {words.quoted(each.name)} renamed. If so, add {_option(each)}."
            for each in self.missing
            if each.suggestion
        ]
        return replace(self.new, notes=(*self.new.notes, *hints))

    @property
    def refusal(self) -> str:
        """While a needed column is missing."""
        needed = [each.name for each in self.missing if each.is_needed]
        noun = "column" if len(needed) == 1 else "columns"
        sentences = [
            f"{words.quoted(self.table.source.name)} lacks the {noun} {words.names(needed, _MISSING_LISTED)}."
        ]
        if options := [_option(each) for each in self.missing if each.suggestion]:
            sentences.append(f"It seems to use other names. If so, add {' '.join(options)}.")
        elif self.spare:
            sentences.append('If a column was renamed, add --match "New name = Old name".')
        sentences.append("Add a column that is missing, or set it to be ignored in the training file.")
        return " ".join(sentences)


def _option(missing: MissingColumn) -> str:
    return f'--match "{missing.suggestion} = {missing.name}"'


def _scale_refusal(change: ScaleChange) -> str:
    factor = np.format_float_positional(change.factor, trim="-")
    return (
        f'{change.sentence} To convert it, add --rescale "{change.column} = {factor}". '
        f'To score it as it is, add --rescale "{change.column} = 1".'
    )


def fit_schema(dataset: Dataset, recipe: Recipe) -> Schema:
    reading = recipe.reading
    if reading.day_first is None:
        reading = replace(reading, day_first=recipe.matches.day_first)
    return Schema.fit(dataset, reading)


def review_table(
    as_read: Table,
    schema: Schema,
    dataset: Dataset,
    recipe: Recipe,
    sources: Sources,
    progress: Progress,
    findings: Findings | None = None,
) -> Review:
    """`findings` are given if the table is a sample of a large file."""
    progress.step(f"Comparing {as_read.source.name} with the training file")
    matches = recipe.matches
    renamed, name_notes = with_matched_columns(as_read, matches.columns, dataset)
    matched, value_notes, rescaled = with_matched_values(renamed, matches, dataset, schema)
    try:
        table, step_notes = prepare_for_scoring(matched, recipe.steps, dataset, sources, progress, findings)
    except StepError as error:
        keys = [error.step.on] if isinstance(error.step, LookUp) else []
        missing = missing_columns(matched, dataset, [dataset.column(key).name for key in keys])
        spare = spare_columns(matched, dataset)
        if any(each.is_needed and each.suggestion for each in missing):
            return Review(as_read, missing, spare)
        if len(spare) > len(matched.columns) / 2:
            raise UserError(
                f"Most columns of {words.quoted(as_read.source.name)} are not in the training file. "
                f"Check that it is the right file. {error}"
            ) from error
        raise
    table, looked_up_notes, rescaled_later = with_matched_values(
        table, matches, dataset, schema, done=matched
    )

    missing = missing_columns(table, dataset, [column.name for column in dataset.predictors])
    review = Review(as_read, missing, spare_columns(table, dataset))
    if any(each.is_needed for each in missing):
        return review

    new = schema.transform(table)
    typical_columns = typical_predictors(dataset)
    scales, changes = _changed_columns(
        dataset.predictors, typical_columns, new.rows.columns, recipe, progress
    )
    shifts = column_shifts(typical_columns, new.rows.columns, changes)
    outcomes, outcome_notes = read_outcomes(table, dataset, recipe.steps, progress)

    category_notes = [category_sentence(change) for change in changes if change.new]
    notes = [*name_notes, *value_notes, *step_notes, *looked_up_notes, *new.notes, *outcome_notes]
    notes += category_notes
    doubtful_dates = [
        column.name
        for column in dataset.predictors
        if column.kind == "date"
        and column.name in table.doubtful_columns
        and schema.reading.day_first is None
    ]
    decisions = None
    if findings:
        decisions = Decisions(
            schema.settled_by(renamed), schema.settled_by(table), (*rescaled, *rescaled_later)
        )
    return replace(
        review,
        decisions=decisions,
        new=replace(
            new,
            notes=tuple(notes),
            shifts=shifts,
            date_shifts=date_shifts(dataset.predictors, new.rows.columns),
            outcomes=outcomes,
        ),
        scales=tuple(scales),
        categories=tuple(
            each for each in changes if each.new and (each.is_closed or each.p_value < FALSE_ALARMS)
        ),
        doubtful_dates=tuple(doubtful_dates),
    )


def _changed_columns(
    training: Sequence[Column],
    typical: Sequence[Column],
    new: Sequence[Column],
    recipe: Recipe,
    progress: Progress,
) -> tuple[list[ScaleChange], list[CategoryChange]]:
    factors = {naming.key_of(name): factor for name, factor in recipe.matches.scales.items()}
    scales, categories = [], []
    for before, in_real_shares, after in zip(training, typical, new, strict=True):
        progress.check()
        factor = factors.get(naming.key_of(before.name))
        # A factor of 1 says to score the column as it is.
        if factor != 1 and (scale := scale_change(before, after)):
            scales.append(_after_earlier_factor(scale, factor or 1.0))
        if change := category_change(before, after, in_real_shares):
            categories.append(change)
    return scales, categories


def _after_earlier_factor(change: ScaleChange, earlier: float) -> ScaleChange:
    """In the file's own terms, since a new factor replaces the one that the recipe holds."""
    return replace(change, factor=change.factor * earlier, new_size=change.new_size / earlier)
