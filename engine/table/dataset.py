"""A table as a recipe sees it: a target, its classes, and a use for every column."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from .. import words
from ..arrays import Ints, extend_fingerprints
from ..caching import cached_property
from ..errors import UserError
from ..progress import Progress, in_parallel
from ..recipe import Kind, Recipe
from . import naming
from .classes import Classes, find_classes, unfit_as_target
from .column import Column
from .leaks import LeakCheck
from .roles import ColumnRole, guess_role, with_chosen_role
from .rows import Rows
from .table import Table


@dataclass(frozen=True, eq=False)
class Dataset:
    table: Table
    column_roles: tuple[ColumnRole, ...]
    classes: Classes
    changes: tuple[str, ...] = ()
    """How the file differs from the one that the recipe was made on."""

    @cached_property
    def target(self) -> Column:
        return next(column_role.column for column_role in self.column_roles if column_role.role == "target")

    @cached_property
    def predictors(self) -> list[Column]:
        return [column_role.column for column_role in self.column_roles if column_role.role == "predictor"]

    @property
    def suspects(self) -> list[ColumnRole]:
        return [column_role for column_role in self.column_roles if column_role.suspicion]

    def column(self, name: str) -> Column:
        return self.column_roles[self.table.index_of(name)].column

    def rows(self, places: Ints) -> Rows:
        return Rows(self.predictors, self.classes.of_row[places], places)

    def moved(self, keep: Sequence[str], makes_rows: bool) -> list[ColumnRole]:
        """The columns that go to the lineage instead of the data."""
        kept = {naming.key_of(name) for name in keep}
        when = ("always", "with made rows") if makes_rows else ("always",)
        return [
            column_role
            for column_role in self.column_roles
            if column_role.moves in when and naming.key_of(column_role.name) not in kept
        ]

    @cached_property
    def first_duplicate(self) -> Ints:
        """For each row, the first row that equals it on every predictor."""
        first = np.arange(len(self.table))
        open_rows = first.copy()
        prints: Ints = np.zeros(len(first), dtype=np.uint64)
        # A few varied columns tell nearly all rows apart; only the rest need the other columns.
        columns = sorted(self.predictors, key=lambda column: -column.distinct)
        for done, column in enumerate(columns, 1):
            prints = extend_fingerprints(prints, column.values(open_rows))
            if done == 3 and len(columns) > 4:
                ordered = np.sort(prints)
                shared = np.isin(prints, ordered[1:][ordered[1:] == ordered[:-1]])
                open_rows, prints = open_rows[shared], prints[shared]
        _, firsts, which = np.unique(prints, return_index=True, return_inverse=True)
        first[open_rows] = open_rows[firsts[which]]
        return first

    @cached_property
    def notes(self) -> tuple[str, ...]:
        notes = [*self.changes, *self.table.doubts, *self.table.notes, *self.classes.notes]
        notes += [
            f"{words.quoted(column_role.name)} is set aside. {column_role.reason}"
            for column_role in self.column_roles
            if column_role.moves == "always"
        ]
        if suspects := self.suspects:
            notes.append(
                "Suspiciously good at predicting the class: "
                f"{words.names(column_role.name for column_role in suspects)}. "
                "Set aside any column that is only known after the outcome."
            )
        if self.predictors and (
            repeats := np.count_nonzero(self.first_duplicate != np.arange(len(self.first_duplicate)))
        ):
            notes.append(
                f"Duplicates: {words.count(repeats)} with the same predictor values as an earlier row."
            )
        return tuple(notes)

    def stamp(self, recipe: Recipe) -> Recipe:
        """The recipe, remembering what it was made on."""
        names = tuple(column_role.name for column_role in self.column_roles)
        return replace(
            recipe, target=self.target.name, seen_columns=names, seen_classes=tuple(self.classes.found)
        )


def chosen_kinds(table: Table, recipe: Recipe) -> dict[int, Kind]:
    return {table.index_of(name): kind for name, kind in recipe.kinds.items()}


def guess_column(table: Table, kinds: dict[int, Kind], place: int) -> ColumnRole:
    column = table.columns[place]
    column_role = guess_role(table.read_as(place, kinds.get(place, column.kind)))
    numbered = column.kind == "number" and naming.names_a_key(column.name)
    if numbered and place not in kinds and column_role.role == "predictor":
        return ColumnRole(
            replace(table.read_as(place, "category"), code=True), "predictor", "A code: never averaged."
        )
    return column_role


def guess_roles(table: Table, recipe: Recipe, progress: Progress) -> list[ColumnRole]:
    guess = partial(guess_column, table, chosen_kinds(table, recipe))
    return list(in_parallel(guess, range(len(table.columns)), progress))


def prepare(table: Table, recipe: Recipe, progress: Progress) -> Dataset:
    if not len(table):
        raise UserError(
            f"{words.quoted(table.source.name)} has no rows under its header. Choose a file with data."
        )
    progress.step("Checking the columns")
    guesses = guess_roles(table, recipe, progress)
    target = table.index_of(recipe.target) if recipe.target else guess_target(guesses)
    classes = find_classes(guesses[target].column, recipe)
    check = LeakCheck(classes)
    chosen = {table.index_of(name): role for name, role in recipe.roles.items()}
    for name in recipe.keep:
        table.index_of(name)

    column_roles = []
    for place, guess in enumerate(guesses):
        progress.advance(place / len(guesses))
        column_role = ColumnRole(guess.column, "target") if place == target else check.review(guess)
        column_roles.append(
            with_chosen_role(column_role, chosen[place])
            if place in chosen and place != target
            else column_role
        )
    return Dataset(table, tuple(column_roles), classes)


def guess_target(column_roles: list[ColumnRole]) -> int:
    """The column most like an outcome: by its name, its place, its imbalance and how well others predict it."""
    fit = [
        place
        for place, column_role in enumerate(column_roles)
        if column_role.role != "identifier" and not unfit_as_target(column_role.column)
    ]
    if not fit:
        raise UserError(
            "No column looks like classes. The table needs one with a few values, such as yes and no."
        )
    last = max(place for place, column_role in enumerate(column_roles) if column_role.column.distinct)

    def looks(place: int) -> float:
        column = column_roles[place].column
        named = sum(word in naming.OUTCOME for word in naming.words_of(column.name))
        flag = naming.words_of(column.name)[:1] == ("is",)
        placed = 1.2 if place == last else 0.3 if place == 0 else 0
        gaps = column.blanks / len(column.cells)
        return 3 * bool(named) + 0.3 * named + 0.5 * flag + placed + 0.7 * (column.distinct == 2) - 4 * gaps

    def score(place: int) -> float:
        check = LeakCheck(find_classes(column_roles[place].column, Recipe()))
        others = [
            column_role.column
            for column_role in column_roles
            if column_role.role == "predictor" and column_role is not column_roles[place]
        ][:30]
        strengths = [check.strength(column, column.values(check.rows)) for column in others]
        skew = 1 - check.classes.counts[-1] / check.classes.counts[0]
        return looks(place) + min(skew, 0.9) + 3 * max([0.5, *(found for found in strengths if found < 0.97)])

    ranked = sorted(fit, key=lambda place: -looks(place))
    close = [place for place in ranked[:8] if looks(place) > looks(ranked[0]) - 1.5]
    return close[0] if len(close) == 1 else max(close, key=score)
