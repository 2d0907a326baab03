"""How a table's rows were drawn from a large file, and what was left there."""

import numpy as np
from msgspec import Struct

from .. import words
from ..arrays import Ints
from ..errors import UserError
from ..steps import Filter, Step
from . import naming
from .column import Column, category_keys


class Stratum(Struct, frozen=True):
    """The file's rows that have one label in the target, or that one filter removes."""

    label: str
    """As `category_keys` writes it."""
    removed_by: int | None
    """The filter's index in `Sample.steps`."""
    rows: int
    drawn: int
    rate: float
    """Each row's chance of being drawn."""


class Sample(Struct, frozen=True):
    """It holds a row or more of every stratum, so that the steps and the classes meet every case."""

    target: str | None
    """None if no column looked like classes."""
    steps: tuple[Step, ...]
    """Those of the recipe's steps that decide a row's stratum."""
    seed: int
    strata: tuple[Stratum, ...]
    room: int
    """The most rows that a sample of this file may have."""
    runners_up: tuple[str, ...] = ()
    """If the target was guessed, the columns that came close."""

    @property
    def file_rows(self) -> int:
        return sum(stratum.rows for stratum in self.strata)

    @property
    def undrawn(self) -> int:
        """Whether or not they pass the filters."""
        return sum(stratum.rows - stratum.drawn for stratum in self.strata)

    @property
    def undrawn_by_label(self) -> dict[str, int]:
        """Of the rows that pass the filters."""
        return {each.label: each.rows - each.drawn for each in self.strata if each.removed_by is None}

    def has_target(self, name: str) -> bool:
        return self.target is not None and naming.key_of(self.target) == naming.key_of(name)

    def undrawn_by_level(self, target: Column) -> Ints:
        """Where several levels spell one label, the first stands for all."""
        if not self.has_target(target.name):
            raise UserError(
                f"The file must be read again to count the classes of {words.quoted(target.name)}."
            )
        undrawn = self.undrawn_by_label
        labels = category_keys(target.cells.texts).to_pylist()
        return np.array([undrawn.pop(label, 0) for label in labels], dtype=np.int64)

    def removals_by(self, step: Step) -> list[int]:
        """The rows that a filter removes from the whole file, for each time that it is among the steps."""
        removed = {stratum.removed_by: stratum.rows for stratum in self.strata}
        return [
            removed.get(index, 0)
            for index, own in enumerate(self.steps)
            if own == step and isinstance(step, Filter)
        ]
