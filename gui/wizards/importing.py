"""Import options, with a live preview."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from engine import jobs, words
from engine.export.browsing import Browsable, RealRows
from engine.files.delimited import SEPARATORS
from engine.recipe import NO_HEADER, Reading
from engine.table.table import Table
from engine.table.value_notes import example_readings
from gui.pages.data import what_was_read
from gui.row_view import RowView
from gui.screen import resize_within_screen
from gui.tasks import TaskRunner
from gui.widgets import Choice, button, column, form, label, panel, row, show_if_text

_ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp932": "Japanese",
    "gb18030": "Chinese, simplified",
    "big5hkscs": "Chinese, traditional",
    "cp949": "Korean",
    "mac_roman": "Old Macintosh",
}
_LAST_HEADER_ROW = 100
_HEADER_ROWS = {NO_HEADER: "No header"} | {
    number: f"Row {number}" for number in range(1, _LAST_HEADER_ROW + 1)
}

# Both are keyed by the fields of Reading. The sheets on offer depend on the file.
_TITLES = {
    "sheet": "Sheet",
    "header_row": "Header",
    "separator": "Separator",
    "encoding": "Encoding",
    "decimal": "Decimal mark",
    "day_first": "Dates",
    "sample": "Rows",
}
_OPTIONS: dict[str, dict[Any, str]] = {
    "header_row": _HEADER_ROWS,
    "separator": {mark: name.capitalize() for mark, name in SEPARATORS.items()},
    "encoding": _ENCODINGS,
    "decimal": {".": "Point: 1,234.5", ",": "Comma: 1.234,5"},
    "day_first": {True: "Day first: 31/12", False: "Month first: 12/31"},
    "sample": {False: "All, held in memory", True: "A sample"},
}

_PREVIEW_ROWS = 1_000
# What fits under the options.
_NOTES_SHOWN = 3
_NOTE_LENGTH = 160


class ImportDialog(QDialog):
    FIELDS = tuple(_TITLES)
    OPTIONS = _OPTIONS

    def __init__(
        self,
        parent: QWidget,
        runner: TaskRunner,
        origin: Path | str,
        reading: Reading,
        table: Table | None,
        chosen: Callable[[Table, Reading], None],
    ) -> None:
        """`table` is the file as `reading` reads it, if that is at hand."""
        super().__init__(parent)
        self.setWindowTitle("Import options")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._runner = runner
        self._origin = origin
        self._chosen = chosen
        self.reading = reading
        self.table = table

        self.choices = {field: Choice(_TITLES[field], partial(self._edit, field)) for field in self.FIELDS}
        self.message = label(tone="warning")
        self.summary = label(tone="aside")
        self.examples = label()
        self.preview = RowView("Preview")
        self.use_button = button("Use these settings", self.accept, primary=True)
        self.use_button.setDefault(True)

        fields = form({_TITLES[field]: choice for field, choice in self.choices.items()})
        side = panel(column(fields, self.examples, None))
        side.setFixedWidth(330)
        middle = row(side, self.preview, stretch=self.preview)
        buttons = row(self.summary, button("Cancel", self.reject), self.use_button, stretch=self.summary)
        self.setLayout(column(self.message, middle, buttons, margin=16, stretch=middle))
        resize_within_screen(self, 1060, 580)

        self.finished.connect(lambda: runner.cancel(self))
        self._offer(table)
        if table:
            self._show(table)
        else:
            self._read()

    def _offer(self, table: Table | None) -> None:
        sheets = table.source.sheets if table else ()
        options_of_field = self.OPTIONS | {"sheet": {sheet: sheet for sheet in sheets}}
        for field, choice in self.choices.items():
            options: dict[Any, str] = options_of_field[field]
            asked = getattr(self.reading, field)
            used = getattr(table.source.reading, field) if table else None
            if field == "sample" and table:
                can_stream = table.source.path and table.source.format in ("text", "parquet")
                used = table.source.is_large if can_stream else None
            was_guessed = asked is None and used is not None
            automatic = f"Automatic: {options.get(used, used)}" if was_guessed else "Automatic"
            choice.offer({None: automatic} | options)
            choice.select(asked)
            # A file that was read without an option, as a workbook is without a separator, has no use for it.
            applies = table is None or used is not None
            if field == "encoding" and table and table.source.format == "statistical":
                applies = True  # Such a file states its own, but old ones often state it wrongly.
            choice.setEnabled(bool(options) and applies)

    def _edit(self, field: str, value: Any) -> None:
        self.reading = replace(self.reading, **{field: value})
        self._read()

    def _read(self) -> None:
        self._runner.cancel(self)
        self.use_button.setEnabled(False)
        self.summary.setText("Reading…")
        work = partial(jobs.open_table, self._origin, self.reading)
        refused = partial(show_if_text, self.message)
        self._runner.start(work, self._show, lane=self, refused=refused, stopped=self.summary.clear)

    def _show(self, table: Table) -> None:
        self.table = table
        self._offer(table)
        shown = np.arange(min(len(table), _PREVIEW_ROWS))
        self.preview.show_rows(Browsable(RealRows(shown), table.columns, table), shown)
        doubts = " ".join(table.doubts)
        show_if_text(self.message, f"{doubts} Is that right?" if doubts else "")
        notes = [words.shorten(note, _NOTE_LENGTH) for note in table.notes[:_NOTES_SHOWN]]
        self.examples.setText("\n\n".join([*example_readings(table.columns), *notes]))
        self.summary.setText(what_was_read(table))
        self.use_button.setEnabled(True)

    def accept(self) -> None:
        super().accept()
        if self.table:
            self._chosen(self.table, self.reading)


class ScoredFileDialog(ImportDialog):
    """In all else, a file that is scored is read as the training file was."""

    FIELDS = ("sheet", "header_row", "sample")
    OPTIONS = _OPTIONS | {"sample": {False: "All at once, in memory", True: "A part at a time"}}
