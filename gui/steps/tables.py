"""The dialogs that bring in another sheet or file: to stack it, to look columns up, or as test rows."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine import words
from engine.errors import UserError
from engine.prepare.offers import suggest_key
from engine.prepare.sources import SourceKey
from engine.progress import Progress
from engine.steps import AllSheets, Append, LookUp, OwnTestFile, OwnTestRows, Step
from engine.table.table import Table
from gui import dialogs
from gui.steps.base import Slot, StepDialog, TickList, column_choice
from gui.steps.condition import ConditionEditor
from gui.widgets import Choice, button, column, form, label, row, tick_box

_ABOUT_TEST_ROWS = (
    "Test rows are never balanced or learnt from. Yours take the place of those that EvenSheet picks."
)


def _other_sheets(slot: Slot) -> list[str]:
    source = slot.draft.state.sources.main.source
    return [sheet for sheet in source.sheets if sheet != source.reading.sheet]


def _title(key: SourceKey) -> str:
    file, sheet = key
    if file is None:
        return f"Sheet {words.quoted(sheet or '')}"
    name = Path(file).name
    return f"{name}, sheet {words.quoted(sheet)}" if sheet else name


class SourcePicker(QWidget):
    """Another sheet of the open workbook, or another file and any of its sheets."""

    def __init__(self, dialog: StepDialog, chosen: Callable[[], object], old: SourceKey | None) -> None:
        super().__init__()
        self._dialog = dialog
        self._chosen = chosen
        slot = dialog.slot
        like_sheets = slot.draft.state.sources.main.source.like_sheets
        unlike_first = sorted(_other_sheets(slot), key=lambda sheet: sheet in like_sheets)
        self._keys: list[SourceKey] = [(None, sheet) for sheet in unlike_first]
        self.choice = Choice("Sheet or file", lambda _: chosen())
        self.choice.setPlaceholderText("Nothing chosen")
        self.setLayout(row(self.choice, button("Choose a file…", self._browse), stretch=self.choice))
        self._offer([old] if old else [], old or next(iter(self._keys), None))

    def _offer(self, keys: Sequence[SourceKey], selected: SourceKey | None) -> None:
        self._keys += keys
        self.choice.offer({key: _title(key) for key in self._keys})
        self.choice.select(selected)

    def _browse(self) -> None:
        path = dialogs.ask_to_open(self, "Choose a spreadsheet")
        if path is None:
            return
        file = str(path.resolve())
        sources = self._dialog.slot.draft.state.sources

        def show(table: Table) -> None:
            sheets = [sheet for sheet in table.source.sheets if sheet != table.source.reading.sheet]
            self._offer([(file, None), *((file, sheet) for sheet in sheets)], (file, None))
            self._chosen()

        self._dialog.tell(remarks=f"Reading {words.quoted(path.name)}…")
        self._dialog.runner.start(
            lambda progress: sources.table(file, None, progress), show, lane=self, refused=self._dialog.refuse
        )

    @property
    def key(self) -> SourceKey:
        if self.choice.value is None:
            raise UserError("Choose a sheet or a file.")
        return self.choice.value


class StackDialog(StepDialog):
    TITLE = "Stack sheets or files"
    PURPOSE = "Their rows go under yours, and columns are matched by name."
    CONFIRM = "Stack"

    def __init__(self, parent: QWidget, slot: Slot) -> None:
        super().__init__(parent, slot)
        old = slot.old
        like_sheets = slot.draft.state.sources.main.source.like_sheets
        stacked = [
            step
            for step in slot.draft.recipe.steps
            if isinstance(step, Append | AllSheets) and step is not old
        ]
        taken = {(step.file, step.sheet) for step in stacked if isinstance(step, Append)}
        if AllSheets() in stacked:
            taken |= {(None, sheet) for sheet in like_sheets}
        self._keys: list[SourceKey] = []
        self.sources = TickList("Sheets and files", self.changed)
        if isinstance(old, Append):
            self._add((old.file, old.sheet), ticked=True)
        for sheet in _other_sheets(slot):
            if (None, sheet) not in taken:
                self._add((None, sheet), ticked=sheet in like_sheets and not isinstance(old, Append))
        self._like_keys = {(None, sheet) for sheet in like_sheets}
        self.every_sheet = tick_box(
            "In next month's workbook, stack every sheet that has these columns", lambda _: self.changed()
        )
        self.every_sheet.setChecked(not isinstance(old, Append))
        adding = row(button("Add files…", self._browse), None)
        self.lay_out(column(self.sources, self.every_sheet, adding, stretch=self.sources))

    def _add(self, key: SourceKey, ticked: bool) -> None:
        if key not in self._keys:
            self._keys.append(key)
            self.sources.add(_title(key), ticked)

    def _browse(self) -> None:
        for path in dialogs.ask_to_open_several(self, "Choose the files to stack"):
            self._add((str(path.resolve()), None), ticked=True)
        self.changed()

    @property
    def _ticked_keys(self) -> list[SourceKey]:
        return [self._keys[index] for index in self.sources.ticked_indices]

    @property
    def _has_all_like_sheets(self) -> bool:
        return bool(self._like_keys) and self._like_keys.issubset(self._ticked_keys)

    def changed(self) -> None:
        self.every_sheet.setVisible(self._has_all_like_sheets)
        super().changed()

    def steps(self) -> Sequence[Step]:
        keys = self._ticked_keys
        if not keys:
            raise UserError("Tick a sheet, or add files." if self._keys else "Add the files to stack.")
        if self._has_all_like_sheets and self.every_sheet.isChecked():
            return [AllSheets(), *(Append(*key) for key in keys if key not in self._like_keys)]
        return [Append(*key) for key in keys]


class LookUpDialog(StepDialog):
    TITLE = "Look up columns"
    PURPOSE = (
        "Like VLOOKUP: each of your rows gets columns from the row of another table that has the same key."
    )
    CONFIRM = "Look up"

    def __init__(self, parent: QWidget, slot: Slot) -> None:
        super().__init__(parent, slot)
        self._old = old = slot.old if isinstance(slot.old, LookUp) else None
        self._other: Table | None = None
        self.source = SourcePicker(self, self._read, (old.file, old.sheet) if old else None)
        self.our_key = column_choice("Key in your rows", slot.table.columns, lambda _: self.changed())
        self.their_key = Choice("Key in that table", lambda _: self._list_columns())
        self.columns = TickList("Columns to add", self.changed)
        fields = form(
            {"Look in": self.source, "Key in your rows": self.our_key, "Key in that table": self.their_key}
        )
        self.lay_out(column(fields, label("Columns to add"), self.columns.with_buttons()))
        if self.source.choice.value:
            self._read()

    def _read(self) -> None:
        file, sheet = self.source.key
        table, sources = self.slot.table, self.slot.draft.state.sources

        def work(progress: Progress) -> tuple[Table, tuple[str, str] | None]:
            other = sources.table(file, sheet, progress)
            return other, suggest_key(table, other)

        self._other = None
        self.their_key.offer({})
        self.columns.clear()
        self.stop_previewing()
        self.tell(remarks="Reading…")
        self.runner.start(work, lambda read: self._show_other(*read), lane=self.columns, refused=self.refuse)

    def _show_other(self, other: Table, key: tuple[str, str] | None) -> None:
        self._other = other
        wanted: tuple[str, ...] = ()
        if (old := self._old) and (old.file, old.sheet) == self.source.key:
            key = self.slot.column(old.on).name, other.columns[other.index_of(old.their_key or old.on)].name
            wanted = tuple(other.columns[other.index_of(name)].name for name in old.columns)
        our_name, their_name = key or (None, None)
        self.their_key.offer({each.name: each.name for each in other.columns})
        self.our_key.select(our_name)
        self.their_key.select(their_name)
        self._list_columns(wanted)

    def _list_columns(self, wanted: tuple[str, ...] = ()) -> None:
        self.columns.clear()
        for each in self._other.columns if self._other else ():
            if each.name != self.their_key.value:
                self.columns.add(each.name, not wanted or each.name in wanted)
        self.changed()

    def steps(self) -> Sequence[Step]:
        file, sheet = self.source.key
        ours, theirs, names = self.our_key.value, self.their_key.value, self.columns.ticked
        if ours is None or theirs is None:
            raise UserError("Choose the key in each table.")
        if not names:
            raise UserError("Tick at least one column to add.")
        wanted = () if len(names) == self.columns.count() else names
        return [LookUp(ours, file, sheet, None if theirs == ours else theirs, wanted)]


class TestFileDialog(StepDialog):
    TITLE = "Test on another sheet or file"
    PURPOSE = _ABOUT_TEST_ROWS
    CONFIRM = "Use as test rows"
    SIZE = (540, 300)

    def __init__(self, parent: QWidget, slot: Slot) -> None:
        super().__init__(parent, slot)
        old = (slot.old.file, slot.old.sheet) if isinstance(slot.old, OwnTestFile) else None
        self.source = SourcePicker(self, self.changed, old)
        self.source.choice.select(old)  # Any other sheet is a poor guess at the test rows.
        self.lay_out(column(label("The test rows are in"), self.source, None))

    def steps(self) -> Sequence[Step]:
        return [OwnTestFile(*self.source.key)]


class TestRowsDialog(StepDialog):
    TITLE = "Test on marked rows"
    PURPOSE = _ABOUT_TEST_ROWS
    CONFIRM = "Use as test rows"

    def __init__(self, parent: QWidget, slot: Slot) -> None:
        super().__init__(parent, slot)
        categories = (each.name for each in slot.table.columns if each.kind == "category")
        start = slot.old.where if isinstance(slot.old, OwnTestRows) else next(categories, None)
        self.editor = ConditionEditor(slot, self.changed, start)
        self.lay_out(column(label("A row is a test row if"), self.editor, stretch=self.editor))

    def steps(self) -> Sequence[Step]:
        return [OwnTestRows(self.editor.condition())]
