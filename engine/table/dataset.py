"""A table as a recipe sees it: a target, its classes, and a role for every column."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from .. import words
from ..arrays import Ints, extend_fingerprints, is_among
from ..caching import cached_property
from ..errors import UserError
from ..progress import Progress
from ..recipe import ChosenRole, Kind, Recipe
from . import naming
from .by_column import for_each_column
from .classes import LEFT_OUT, Classes, find_classes
from .column import Column
from .leaks import LeakCheck
from .notices import Notice, stray_notice, target_notice, use_notice
from .roles import ColumnRole, guess_role, with_chosen_role, with_keys_of_parties
from .rows import Rows, WideColumns
from .table import Table
from .target import TargetGuess, guess_target

_SCREENING_COLUMNS = 3
"""In the search for duplicates, this many varied columns tell nearly all rows apart."""


@dataclass(frozen=True, eq=False)
class Dataset:
    table: Table
    column_roles: tuple[ColumnRole, ...]
    classes: Classes
    changes: tuple[str, ...] = ()
    """How the file differs from the one that the recipe was made on."""
    runners_up: tuple[str, ...] = ()
    """If the target was guessed, the columns that came close."""

    @cached_property
    def target(self) -> Column:
        return next(column_role.column for column_role in self.column_roles if column_role.role == "target")

    @cached_property
    def predictors(self) -> list[Column]:
        columns = [column_role.column for column_role in self.column_roles if column_role.role == "predictor"]
        return WideColumns.if_worthwhile(columns)

    @property
    def suspects(self) -> list[ColumnRole]:
        return [column_role for column_role in self.column_roles if column_role.suspicion]

    def column(self, name: str) -> Column:
        return self.column_roles[self.table.index_of(name)].column

    def rows(self, indices: Ints) -> Rows:
        return Rows(self.predictors, self.classes.of_row[indices], indices)

    def moved(self, keep: Sequence[str], makes_rows: bool, drop: Sequence[str] = ()) -> list[ColumnRole]:
        """The columns that go to the lineage instead of the data."""
        kept = {naming.key_of(name) for name in keep}
        dropped = {naming.key_of(name) for name in drop} - {naming.key_of(self.target.name)}
        moving = ("always", "with made rows") if makes_rows else ("always",)
        return [
            column_role
            for column_role in self.column_roles
            if (column_role.moves in moving or (dropped and naming.key_of(column_role.name) in dropped))
            and naming.key_of(column_role.name) not in kept
        ]

    @cached_property
    def first_duplicate(self) -> Ints:
        """For each row, the first row that equals it on every predictor."""
        first = np.arange(len(self.table))
        candidates = first.copy()
        fingerprints: Ints = np.zeros(len(first), dtype=np.uint64)
        columns = sorted(self.predictors, key=lambda column: -column.distinct)
        worth_screening = len(columns) > _SCREENING_COLUMNS + 1
        for done, column in enumerate(columns, 1):
            fingerprints = extend_fingerprints(fingerprints, column.values(candidates))
            if worth_screening and done == _SCREENING_COLUMNS:
                # Only rows that still equal another need the other columns.
                ordered = np.sort(fingerprints)
                repeated = is_among(fingerprints, ordered[1:][ordered[1:] == ordered[:-1]])
                candidates = candidates[repeated]
                fingerprints = fingerprints[repeated]
        _, first_of_group, group = np.unique(fingerprints, return_index=True, return_inverse=True)
        first[candidates] = candidates[first_of_group[group]]
        return first

    def _count_duplicates(self) -> int:
        if not self.predictors:
            return 0
        return int(np.count_nonzero(self.first_duplicate != np.arange(len(self.table))))

    @cached_property
    def sample_note(self) -> str:
        """What was drawn from a large file. It is empty if the table holds every row of every class."""
        classes = self.classes
        if not any(classes.undrawn):
            return ""
        parts = [
            f"{drawn:,} of the {whole:,} rows of {words.quoted(name)}"
            if drawn < whole
            else f"all {words.count(whole)} of {words.quoted(name)}"
            for name, drawn, whole in zip(classes.names, classes.counts, classes.whole_counts, strict=True)
        ]
        return (
            f"The file is large, so EvenSheet works on a sample: {words.listing(reversed(parts))}, "
            "drawn at random from the whole file."
        )

    @cached_property
    def notices(self) -> list[Notice]:
        leaks = [
            use_notice(column_role, "is set aside")
            for column_role in self.column_roles
            if column_role.is_leak
        ]
        question = [target_notice(self.target.name, self.runners_up)] if self.runners_up else []
        weights = [use_notice(each, "is not used") for each in self.column_roles if each.weighs_rows]
        sample = [Notice(self.sample_note)] if self.sample_note else []
        return [
            *sample,
            *question,
            *weights,
            *self.table.notices,
            *map(stray_notice, self.classes.strays),
            *leaks,
        ]

    @cached_property
    def notes(self) -> tuple[str, ...]:
        notes = [*self.changes, *self.table.doubts, *self.table.notes, *self.classes.notes]
        if self.sample_note:
            notes.insert(0, self.sample_note)
        for column_role in self.column_roles:
            if column_role.moves == "always" and not column_role.is_leak:
                notes.append(f"{words.quoted(column_role.name)} is set aside. {column_role.reason}")
        notes += [notice.text for notice in self.notices if notice.text not in notes]
        if self.suspects:
            suspects = words.names(column_role.name for column_role in self.suspects)
            notes.append(
                f"Suspiciously good at predicting the class: {suspects}. "
                "Set aside any column that is only known after the outcome."
            )
        if duplicates := self._count_duplicates():
            rows = words.count(duplicates)
            notes.append(f"Duplicates: {rows} with the same predictor values as an earlier row.")
        return tuple(notes)

    def stamp(self, recipe: Recipe) -> Recipe:
        """The recipe, remembering what it was made on."""
        names = tuple(column_role.name for column_role in self.column_roles)
        return replace(
            recipe,
            target=self.target.name,
            goal=recipe.goal.for_file(self.table.whole_rows),
            seen_columns=names,
            seen_classes=tuple(self.classes.counts_in_file),
        )


def chosen_kinds(table: Table, recipe: Recipe) -> dict[int, Kind]:
    return {table.index_of(name): kind for name, kind in recipe.kinds.items()}


def guess_column(table: Table, kinds: dict[int, Kind], index: int) -> ColumnRole:
    """The role that one column suggests by itself. `kinds` holds the user's choices, by column index."""
    if table.columns[index].name == table.reopened.weight_column:
        return ColumnRole(table.columns[index], "ignored", "It holds an export's class weights.", "always")
    if table.columns[index].name in table.preparation.test_markers:
        return ColumnRole(table.columns[index], "ignored", "It marks the test rows.")
    if index in kinds:
        return guess_role(table.read_as(index, kinds[index]))
    column = table.columns[index]
    guess = guess_role(column)
    if guess.is_repeated_key and column.kind == "number":
        return replace(guess, column=_as_code(table, index))
    return guess


def _as_code(table: Table, index: int) -> Column:
    """A number that names something, such as a store, is a label."""
    return replace(table.read_as(index, "category"), code=True)


def _relative_of_target(guess: ColumnRole, table: Table) -> ColumnRole:
    if guess.name in table.preparation.made_from:
        reason = "It was made from the same values as the target, so it gives the class away."
    else:
        reason = "The target was made from it, so it gives the class away."
    return ColumnRole(guess.column, "ignored", reason, "always", guess.links_rows)


def guess_roles(table: Table, recipe: Recipe, progress: Progress) -> list[ColumnRole]:
    guess = partial(guess_column, table, chosen_kinds(table, recipe))
    return for_each_column(guess, range(len(table.columns)), len(table), progress)


def _in_training(table: Table, guesses: list[ColumnRole]) -> list[ColumnRole]:
    """The user's own test rows have no say in a guess."""
    is_test = table.preparation.is_test
    if is_test is None or is_test.all():
        return guesses
    rows = np.flatnonzero(~is_test)
    return [replace(guess, column=guess.column.take(rows)) for guess in guesses]


def _training_classes(table: Table, classes: Classes) -> Classes:
    """Without the user's own test rows, unless some class has no others."""
    is_test = table.preparation.is_test
    if is_test is None:
        return classes
    in_training = replace(classes, of_row=np.where(is_test, LEFT_OUT, classes.of_row))
    return in_training if in_training.counts.all() else classes


def _find_target(table: Table, recipe: Recipe, guesses: list[ColumnRole]) -> TargetGuess:
    if named := recipe.target or table.declared_target:
        return TargetGuess(table.index_of(named))
    if table.sample and table.sample.target:
        return TargetGuess(table.index_of(table.sample.target), table.sample.runners_up)
    return guess_target(_in_training(table, guesses))


def prepare(table: Table, recipe: Recipe, progress: Progress) -> Dataset:
    if not len(table):
        raise UserError(
            f"{words.quoted(table.source.name)} has no rows under its header. Choose a file with data."
        )
    if table.reopened.problem:
        raise UserError(table.reopened.problem)
    if table.is_head:
        raise UserError("Only the first rows of this large file have been read. Let it be read to its end.")
    progress.step("Checking the columns")
    guesses = guess_roles(table, recipe, progress)
    found = _find_target(table, recipe, guesses)
    target = found.index
    classes = find_classes(guesses[target].column, recipe, table.sample)
    for name in (*recipe.keep, *recipe.drop):
        table.index_of(name)  # Refuses a name that the table lacks.

    column_roles = _reviewed(table, guesses, target, _training_classes(table, classes), progress)
    chosen_roles = {table.index_of(name): role for name, role in recipe.roles.items()}
    for index, role in chosen_roles.items():
        if index != target:
            column_roles[index] = _as_chosen(table, recipe, column_roles[index], role)
    if not any(column_role.role == "predictor" for column_role in column_roles):
        # With nothing else to learn from, the leaks stay, and the verdict doubts the scores.
        for index, guess in enumerate(guesses):
            if column_roles[index].is_leak and guess.role == "predictor" and index not in chosen_roles:
                column_roles[index] = with_chosen_role(column_roles[index], "predictor")
    return Dataset(table, tuple(column_roles), classes, runners_up=found.runners_up)


def _reviewed(
    table: Table, guesses: list[ColumnRole], target: int, classes: Classes, progress: Progress
) -> list[ColumnRole]:
    """The roles once the target is known, without the user's choices."""
    leak_check = LeakCheck(classes)
    relatives = table.preparation.relatives_of(guesses[target].name)
    column_roles = []
    for index, guess in enumerate(guesses):
        progress.advance(index / len(guesses))
        if index == target:
            column_roles.append(ColumnRole(guess.column, "target"))
        elif guess.name in relatives:
            column_roles.append(_relative_of_target(guess, table))
        else:
            column_roles.append(leak_check.review(with_keys_of_parties(guess, classes.of_row)))
    return column_roles


def _as_chosen(table: Table, recipe: Recipe, guess: ColumnRole, role: ChosenRole) -> ColumnRole:
    """A customer's number that is made a predictor is a category, unless the user chose its kind."""
    index = table.index_of(guess.name)
    is_numbered_party = guess.links_rows and guess.column.kind == "number"
    if role == "predictor" and is_numbered_party and index not in chosen_kinds(table, recipe):
        guess = replace(guess, column=_as_code(table, index))
    return with_chosen_role(guess, role)
