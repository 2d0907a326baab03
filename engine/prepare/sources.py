"""The tables that a recipe reads, as they were read."""

from dataclasses import dataclass, field
from pathlib import Path

from ..errors import UserError
from ..files.reopening import open_real_rows
from ..progress import Progress
from ..recipe import Reading
from ..table.table import Table

SourceKey = tuple[str | None, str | None]
"""A file and a sheet, as a step names them."""


@dataclass(frozen=True, eq=False)
class Sources:
    """Each is read once, so that editing a step reads no file again. A project stores them."""

    main: Table
    others: dict[SourceKey, Table] = field(default_factory=dict)

    def table(self, file: str | None, sheet: str | None, progress: Progress) -> Table:
        if (file, sheet) not in self.others:
            path = Path(file) if file else self.main.source.path
            if path is None:
                raise UserError("Pasted cells have no other sheets. Choose a file.")
            self.others[file, sheet] = open_real_rows(path, Reading(sheet=sheet), progress)
        return self.others[file, sheet]
