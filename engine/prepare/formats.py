"""The number formats of a column whose cells come from several sheets."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Ints
from ..files.number_formats import GENERAL
from ..table.column import CellFormats


@dataclass(frozen=True, eq=False)
class ListedFormats:
    """For text cells that were made real numbers or dates. A row's key is its index in `codes`."""

    names: list[str]
    codes: Ints

    def at(self, row_keys: Ints) -> tuple[list[str], Ints]:
        return self.names, self.codes[row_keys]


@dataclass(frozen=True, eq=False)
class BorrowedFormats:
    """Some rows of the combined table, and where their formats are found."""

    row_keys: Ints
    """In ascending order."""
    formats: CellFormats
    their_keys: Ints
    """What `formats` calls each of these rows."""


@dataclass(frozen=True, eq=False)
class CombinedFormats:
    parts: tuple[BorrowedFormats, ...]

    def at(self, row_keys: Ints) -> tuple[list[str], Ints]:
        index_of_name = {GENERAL: 0}
        codes = np.zeros(len(row_keys), dtype=np.int32)
        for part in self.parts:
            positions = np.searchsorted(part.row_keys, row_keys).clip(max=len(part.row_keys) - 1)
            is_in_part = part.row_keys[positions] == row_keys
            names, part_codes = part.formats.at(part.their_keys[positions[is_in_part]])
            renumbered = np.array([index_of_name.setdefault(name, len(index_of_name)) for name in names])
            codes[is_in_part] = renumbered[part_codes]
        return list(index_of_name), codes


def combined_formats(parts: list[BorrowedFormats | None]) -> CombinedFormats | None:
    filled = tuple(part for part in parts if part and len(part.row_keys))
    return CombinedFormats(filled) if filled else None
