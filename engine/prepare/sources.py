"""The tables that a recipe reads, as they were read."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..errors import UserError
from ..files.decoding import ENCODING_GUESS_NOTE, is_code_page
from ..files.opening import open_like_sheets
from ..files.reopening import open_real_rows
from ..files.workbook import SHEET_CHOICE_NOTE
from ..progress import Progress
from ..recipe import Reading
from ..table.table import Table

SourceKey = tuple[str | None, str | None]
"""A file and a sheet, as a step names them."""
_LIKE_SHEET_MARK = "*"
"""In a key, it precedes a sheet that no step names. A sheet's own name cannot hold it."""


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
            if not path.exists():
                raise UserError(f"The file {path} is missing. Put it back, or choose another for this step.")
            self.others[file, sheet] = self._read(path, Reading(sheet=sheet), progress)
        return self.others[file, sheet]

    def _read(self, path: Path, reading: Reading, progress: Progress) -> Table:
        """A code page that was chosen for the opened file is better than a guess at another's."""
        other = open_real_rows(path, reading, progress)
        own_encoding = self.main.source.reading.encoding
        if _encoding_is_guessed(other) and is_code_page(own_encoding) and not _encoding_is_guessed(self.main):
            return open_real_rows(path, replace(reading, encoding=own_encoding), progress)
        return other

    def like_sheets(self, progress: Progress) -> list[Table]:
        """The other sheets of the opened file that have its columns."""
        if not any(map(is_like_sheet, self.others)):
            for table in self._read_like_sheets(progress):
                self.others[None, f"{_LIKE_SHEET_MARK}{table.source.reading.sheet}"] = table
        return [table for key, table in list(self.others.items()) if is_like_sheet(key)]

    def _read_like_sheets(self, progress: Progress) -> list[Table]:
        """A project's sources override this, and `table`, so that they read no file."""
        return open_like_sheets(self.main, progress)


def _encoding_is_guessed(table: Table) -> bool:
    return any(note.startswith(ENCODING_GUESS_NOTE) for note in table.layout_notes)


def is_like_sheet(key: SourceKey) -> bool:
    """Whether the table was read for an `AllSheets` step."""
    _, sheet = key
    return sheet is not None and sheet.startswith(_LIKE_SHEET_MARK)


def having_read(table: Table, others: Sequence[Table]) -> Table:
    """The table, no longer saying that these sheets of its own file were passed over."""
    source = table.source
    sheets = [other.source.reading.sheet for other in others if other.source.sha256 == source.sha256]
    if not sheets:
        return table
    return replace(
        table,
        source=replace(
            source, like_sheets=tuple(sheet for sheet in source.like_sheets if sheet not in sheets)
        ),
        layout_notes=tuple(note for note in table.layout_notes if not note.startswith(SHEET_CHOICE_NOTE)),
    )


def notes_on_reading(other: Table, table: Table) -> list[str]:
    """What was passed over in reading another table for this one."""
    notes = [*(notice.text for notice in other.notices), *other.layout_notes]
    return [f"In {other.title_beside(table)}: {note}" for note in notes]
