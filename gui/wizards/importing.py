"""Import options, with a live preview."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QWidget

from engine import jobs, words
from engine.errors import UserError
from engine.export.browsing import Browsable, RealRows
from engine.files.delimited import SEPARATORS
from engine.recipe import NO_HEADER, Reading
from engine.table.table import Table, readings_of
from gui.pages.data import what_was_read
from gui.row_table import RowView
from gui.tasks import TaskRunner
from gui.widgets import Choice, button, column, form, label, panel, row, say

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
    "cp950": "Chinese, traditional",
    "cp949": "Korean",
    "mac_roman": "Old Macintosh",
}
_OPTIONS: dict[str, tuple[str, dict[Any, str]]] = {
    "sheet": ("Sheet", {}),
    "header_row": (
        "Header",
        {NO_HEADER: "No header"} | {number: f"Row {number}" for number in range(1, 101)},
    ),
    "separator": ("Separator", {mark: name.capitalize() for mark, name in SEPARATORS.items()}),
    "encoding": ("Encoding", _ENCODINGS),
    "decimal": ("Decimal mark", {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}),
    "day_first": ("Dates", {True: "Day first: 31/12", False: "Month first: 12/31"}),
}


class ImportDialog(QDialog):
    chosen = Signal(object, object)
    """The table, and the reading that gave it."""

    def __init__(
        self, parent: QWidget, runner: TaskRunner, origin: Path | str, reading: Reading, table: Table | None
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Import options")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._runner, self._origin, self.reading, self.table = runner, origin, reading, table
        self.choices = {
            name: Choice(title, partial(self._edit, name)) for name, (title, _) in _OPTIONS.items()
        }
        self.message, self.summary, self.examples, self.preview = (
            label(tone="warning"),
            label(tone="aside"),
            label(),
            RowView("Preview"),
        )
        self.use_button = button("Use these settings", self.accept, primary=True)
        side = panel(
            column(
                form({title: self.choices[name] for name, (title, _) in _OPTIONS.items()}),
                self.examples,
                None,
            )
        )
        side.setFixedWidth(330)
        middle = row(side, self.preview, stretch=self.preview)
        buttons = row(self.summary, button("Cancel", self.reject), self.use_button, stretch=self.summary)
        self.setLayout(column(self.message, middle, buttons, margin=16, stretch=middle))
        self.resize(1060, 580)
        self.finished.connect(lambda: runner.cancel("preview"))
        self._offer(table)
        if table:
            self._show(table)
        else:
            self._edit("sheet", reading.sheet)

    def _offer(self, table: Table | None) -> None:
        for name, (_, options) in _OPTIONS.items():
            options = (
                {sheet: sheet for sheet in table.source.sheets} if table and name == "sheet" else options
            )
            used, asked = getattr(table.source.reading, name) if table else None, getattr(self.reading, name)
            automatic = "Automatic" + (
                f": {options.get(used, used)}" if used is not None and asked is None else ""
            )
            self.choices[name].offer({None: automatic} | options)
            self.choices[name].select(asked)
            self.choices[name].setEnabled(bool(options) and (table is None or used is not None))

    def _edit(self, name: str, value: Any) -> None:
        reading = self.reading = replace(self.reading, **{name: value})
        self.use_button.setEnabled(False)
        self.summary.setText("Reading…")
        self._runner.start(
            lambda progress: jobs.open_table(self._origin, reading, progress),
            self._show,
            "preview",
            self._fail,
        )

    def _fail(self, error: Exception) -> None:
        self.summary.clear()
        if isinstance(error, UserError):
            say(self.message, str(error))
        else:
            self._runner.failed.emit(error)

    def _show(self, table: Table) -> None:
        self.table = table
        self._offer(table)
        shown = np.arange(min(len(table), 1_000))
        self.preview.show_rows(Browsable(RealRows(shown), table.columns, table.row_numbers), shown)
        say(self.message, " ".join(table.doubts) and f"{' '.join(table.doubts)} Is that right?")
        self.examples.setText(
            "\n\n".join([*readings_of(table), *(words.shorten(note, 160) for note in table.notes[:3])])
        )
        self.summary.setText(what_was_read(table))
        self.use_button.setEnabled(True)

    def accept(self) -> None:
        self.chosen.emit(self.table, self.reading)
        super().accept()
