"""What the steps did to a table."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar, cast

import numpy as np

from .. import words
from ..arrays import Ints, Mask
from ..steps import Step

_ROW_NUMBER_BITS = 32
_Step = TypeVar("_Step", bound=Step)


def row_keys(source_indices: Ints, row_numbers: Ints) -> Ints:
    """One number for a row's source and its number there. In the first source, that is the row number."""
    return (source_indices.astype(np.int64) << _ROW_NUMBER_BITS) + row_numbers


@dataclass(frozen=True)
class AppliedStep:
    sentence: str
    """What the step does, such as "Keep the rows where “Year” is 2023 or more"."""
    effect: str
    """How many rows it touched, such as "120 rows removed"."""
    notes: tuple[str, ...] = ()
    as_typed: Step | None = field(default=None, compare=False)
    plain: Step | None = field(default=None, compare=False)
    """The step as it was given, and with numbers and dates that mean the same in any file."""


@dataclass(frozen=True)
class RowSource:
    """A file, or one of its sheets, that rows came from."""

    file: str
    sheet: str | None
    path: Path | None
    sha256: str

    def is_same_as(self, other: "RowSource") -> bool:
        """By content, so a copy under another name counts too."""
        return (self.sha256, self.sheet) == (other.sha256, other.sheet)

    def title_beside(self, own: "RowSource") -> str:
        """For a sentence. A sheet of the table's own file needs no file name."""
        if self.sheet is None:
            return words.quoted(self.file)
        if self.sha256 == own.sha256:
            return f"the sheet {words.quoted(self.sheet)}"
        return f"the sheet {words.quoted(self.sheet)} of {words.quoted(self.file)}"


@dataclass(frozen=True, eq=False)
class RemovedRows:
    step: int
    """The index of the step that removed them."""
    row_numbers: Ints
    source_indices: Ints
    origins: Ints | None = None
    """For the rows of a stacked export that were not real: what they were."""


@dataclass(frozen=True, eq=False)
class Preparation:
    """The default is that of a table as it was read."""

    applied: tuple[AppliedStep, ...] = ()
    """One for each of the recipe's steps."""
    stacked: tuple[RowSource, ...] = ()
    """The sources under the table's own. Theirs are the source indices from 1 on."""
    source_indices: Ints | None = None
    """Each row's source, once there are several."""
    removed: tuple[RemovedRows, ...] = ()
    is_test: Mask | None = None
    """The user's own test rows, if a step marks any."""
    test_markers: tuple[str, ...] = ()
    """The columns that marked them."""
    looked_up: tuple[RowSource, ...] = ()
    """The sources that columns came from."""
    made_from: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For each target that a step made, the columns that it came from."""

    @property
    def lines(self) -> list[str]:
        """Each step in words, with its effect."""
        return [f"{step.sentence} ({step.effect})." for step in self.applied]

    @property
    def notes(self) -> list[str]:
        return [note for step in self.applied for note in step.notes]

    @property
    def rows_removed(self) -> int:
        return sum(len(removed.row_numbers) for removed in self.removed)

    @property
    def removed_by_step(self) -> dict[str, int]:
        """How many rows, under each step's sentence."""
        counts: Counter[str] = Counter()
        for removed in self.removed:
            counts[self.applied[removed.step].sentence] += len(removed.row_numbers)
        return counts

    def plain(self, step: _Step) -> _Step:
        """One of the applied steps, as it must be applied to another file."""
        plain = next((each.plain for each in self.applied if each.as_typed == step), step)
        return cast(_Step, plain)

    def relatives_of(self, name: str) -> set[str]:
        """The columns that this one was made from or went into, and theirs in turn."""
        families = [{made, *inputs} for made, inputs in self.made_from.items()]
        related = {name}
        while joining := [family for family in families if family & related and family - related]:
            related = related.union(*joining)
        return related - {name}
