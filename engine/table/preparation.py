"""What the steps did to a table."""

from dataclasses import dataclass
from pathlib import Path

from ..arrays import Ints, Mask


@dataclass(frozen=True)
class AppliedStep:
    sentence: str
    """What the step does, such as "Keep the rows where “Year” is 2023 or more"."""
    effect: str
    """How many rows it touched, such as "120 rows removed"."""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class RowSource:
    """A file, or one of its sheets, that rows came from."""

    file: str
    sheet: str | None
    path: Path | None
    sha256: str


@dataclass(frozen=True, eq=False)
class RemovedRows:
    step: int
    """The index of the step that removed them."""
    row_numbers: Ints
    source_indices: Ints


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

    @property
    def rows_removed(self) -> int:
        return sum(len(removed.row_numbers) for removed in self.removed)
