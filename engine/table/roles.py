"""Which columns describe a row, and which only name it."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import subsample
from ..recipe import ChosenRole, Role
from . import naming
from .column import Column

Moves = Literal["never", "with made rows", "always"]

_KEY_SHAPE = re.compile(r"[A-Za-z]{1,8}[-_ #]?\d{3,}|[0-9a-fA-F-]{16,}|\d{6,}|\d+-[A-Za-z]{3,}|\S+@\S+")


@dataclass(frozen=True, eq=False)
class ColumnRole:
    """What is done with a column."""

    column: Column
    role: Role
    reason: str = ""
    moves: Moves = "never"
    """When it leaves the data for the lineage, because it would give the class away."""
    links_rows: bool = False
    """Rows with the same value are about the same person or thing."""
    suspicion: str = ""

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def choice(self) -> ChosenRole | Literal["target"]:
        return "set-aside" if self.moves == "always" else self.role


def with_chosen_role(guess: ColumnRole, role: ChosenRole) -> ColumnRole:
    column = guess.column
    if role == guess.choice:
        return guess
    if role == "identifier":
        return _identifier(column, "Marked as an identifier.")
    if role == "set-aside":
        return ColumnRole(column, "ignored", "Set aside on request.", "always", guess.links_rows)
    if role == "ignored":
        return ColumnRole(column, "ignored", "Carried along on request.", "never", guess.links_rows)
    return ColumnRole(column, "predictor", suspicion=guess.reason if guess.moves == "always" else "")


def _identifier(column: Column, reason: str, links_rows: bool = True) -> ColumnRole:
    repeated = column.distinct < len(column.cells) - column.blanks
    if links_rows and repeated:
        reason += " Rows that share one stay on the same side of every split."
    return ColumnRole(column, "identifier", reason, "with made rows", links_rows and repeated)


def guess_role(column: Column) -> ColumnRole:
    """The use that the column alone suggests, whatever the target."""
    name, different, filled = column.name, column.distinct, len(column.cells) - column.blanks
    if not filled:
        return ColumnRole(column, "ignored", "It is empty.")
    if different == 1 and not column.blanks:
        return ColumnRole(column, "ignored", "It has the same value in every row.")
    variety = different / filled
    if naming.mentions(name, naming.POSTCODE) and column.kind == "category":
        if variety > 0.9 and different > 20:
            return ColumnRole(
                column, "ignored", "A postcode that differs in nearly every row tells a model nothing."
            )
        return ColumnRole(column, "predictor", "A postcode: used as a category, and never averaged.")
    if column.kind == "date" or (column.kind == "number" and (column.by_level % 1 > 0).any()):
        return ColumnRole(column, "predictor")
    if _named_as_key(column, variety):
        return _identifier(column, "Its name and values mark it as an identifier.")
    if column.kind == "number":
        return _guess_for_whole_numbers(column, variety)
    texts = column.cells.texts.take(subsample(len(column.cells.texts), 100)).to_pylist()
    shaped = np.mean([bool(_KEY_SHAPE.fullmatch(text.strip())) for text in texts]) > 0.9
    if shaped and different > 50 and variety > (0.9 if naming.names_a_code(name) else 0.02):
        return _identifier(column, "Its values look like keys.")
    if column.kind == "text" or (column.code and variety > 0.9 and different > 20):
        if variety > 0.95 and np.mean([len(text) for text in texts]) <= 40:
            return _identifier(column, "Nearly every row has its own value.")
        return ColumnRole(column, "ignored", "It is free text.", "with made rows")
    return ColumnRole(
        column, "predictor", "A code: used as a category, and never averaged." if column.code else ""
    )


def _named_as_key(column: Column, variety: float) -> bool:
    name, different = column.name, column.distinct
    about_a_party = naming.mentions(name, naming.PARTY)
    if naming.names_a_key(name):
        # A few store or product numbers are a category; a few customers are still customers.
        return variety > 0.9 or (different >= 10 and about_a_party) or (different > 50 and variety > 0.02)
    if naming.ends_in(name, naming.NUMBERED | naming.CONTACT) and variety > 0.95 and different > 20:
        return True
    party_alone = set(naming.words_of(name)) <= naming.PARTY | {"name", "code"}
    return party_alone and (about_a_party or column.kind != "number") and different > 20


def _guess_for_whole_numbers(column: Column, variety: float) -> ColumnRole:
    values = column.values()
    values = values[~np.isnan(values)]
    rows, span = len(values), values.max() - values.min() + 1
    if (
        rows < 10
        or np.abs(values).max() > 2**53
        or naming.mentions(column.name, naming.QUANTITY | naming.WHEN)
    ):
        return ColumnRole(column, "predictor")
    if variety > 0.2 and np.mean(np.diff(values) == 1) > 0.75:
        return _identifier(column, "It numbers the rows.", links_rows=False)
    # A measurement with this range would repeat some value by chance; only a key never does.
    if variety == 1 and (
        span == rows or rows * (rows - 1) / (2 * span / max(1, np.gcd.reduce(values.astype(np.int64)))) > 12
    ):
        return _identifier(column, "No value repeats, which only happens with keys.")
    width = len(f"{values.max():.0f}")
    if variety > 0.95 and width >= 9 and width == len(f"{values.min():.0f}") and values.max() > 3e9:
        return _identifier(column, "Long numbers of one length, nearly all different, are keys.")
    return ColumnRole(column, "predictor")
