"""A table whose file declares its columns, so that there is no header to search for."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..errors import UserError
from ..progress import Progress
from ..recipe import Kind
from ..table.cells import Cells
from ..table.table import Source, Table, understand
from .extraction import unique_names


@dataclass(frozen=True)
class DeclaredColumn:
    name: str
    cells: Cells
    kind: Kind | None = None
    """None leaves it to be guessed from the cells."""
    is_target: bool = False


@dataclass(frozen=True)
class DeclaredTable:
    columns: list[DeclaredColumn]
    notes: list[str] = field(default_factory=list)
    first_row_number: int = 1
    """The programs that write such files count the rows of data alone."""
    day_first: bool | None = None


def understand_declared(declared: DeclaredTable, source: Source, progress: Progress) -> Table:
    if not declared.columns or not len(declared.columns[0].cells):
        raise UserError("It has no rows. Choose a file with a table in it.")
    progress.step("Understanding the columns")
    names = unique_names([column.name for column in declared.columns])
    cells = [column.cells for column in declared.columns]
    row_numbers = np.arange(len(cells[0])) + declared.first_row_number
    asked = source.reading
    day_first = declared.day_first if asked.day_first is None else asked.day_first
    reading = replace(asked, sheet=None, header_row=None, decimal=asked.decimal or ".", day_first=day_first)
    table = understand(replace(source, reading=reading), names, cells, row_numbers, progress)
    columns = tuple(
        table.read_as(index, column.kind) if column.kind else table.columns[index]
        for index, column in enumerate(declared.columns)
    )
    targets = [name for name, column in zip(names, declared.columns, strict=True) if column.is_target]
    target = targets[0] if len(targets) == 1 else None
    return replace(table, columns=columns, layout_notes=tuple(declared.notes), declared_target=target)
