"""The choices beside the Export button: the format, a CSV's style, the columns, blanks and labels."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QPushButton, QWidget

from engine import jobs, words
from engine.export.labelling import labels_differ
from engine.export.sheets import data_columns
from engine.report.blocks import Report
from engine.runs import Run
from engine.table.roles import ColumnRole
from gui.csv_menu import CsvMenu, chosen_style
from gui.draft import Draft
from gui.exporting import formats_for
from gui.pages.results import Result, ResultsPage
from gui.roles import LINEAGE, ROLES
from gui.screen import resize_within_screen
from gui.widgets import Choice, button, column, label, row, tick_box, tooltip

_FILL_HELP = (
    "For tools that refuse blanks. In the exported predictors, a blank gets the median or the commonest value "
    "of the training rows, in the balanced and the test rows alike."
)
_ONE_LABEL_HELP = (
    "Another tool would take Yes, yes and Y for three classes. With this, all exported rows of a class get "
    "the same label, and the lineage keeps each row's own."
)
_DIALOG_SIZE = (520, 520)


class ExportChoices(QWidget):
    """The draft holds the choices, so that they can be undone. The run on screen follows it."""

    def __init__(self, draft: Draft, page: ResultsPage) -> None:
        super().__init__()
        self._draft = draft
        self._page = page
        self._wanted_format = ".xlsx"
        self.format = Choice("Format of the export", self._choose_format)
        self.columns_button = button("Columns…", self._ask_for_columns)
        self.columns_button.setToolTip("Choose which columns the exported rows keep")
        self.fill_blanks = tick_box("Fill blanks", lambda ticked: draft.edit(fill_blanks=ticked))
        self.one_label = tick_box("One label a class", lambda ticked: draft.edit(one_label_a_class=ticked))
        self.one_label.setToolTip(tooltip(_ONE_LABEL_HELP))
        self.csv_button = QPushButton()
        self.csv_button.setAccessibleName("Separator and decimal mark of the CSV")
        self.csv_button.setMenu(CsvMenu(self, draft, lambda: page.current.run.dataset.table.source))
        self.setLayout(
            row(self.one_label, self.fill_blanks, self.columns_button, self.format, self.csv_button)
        )
        draft.changed.connect(self._refresh)
        page.selected.connect(self._refresh)

    def _choose_format(self, suffix: str) -> None:
        self._wanted_format = suffix
        self._show_choices(self._chosen_run())

    def _chosen_run(self) -> Run:
        return jobs.with_export_choices(self._page.current.run, self._draft.recipe)

    def _ask_for_columns(self) -> None:
        ColumnsDialog(self, self._draft, self._chosen_run()).open()

    def _refresh(self) -> None:
        if not self._page.results:
            return
        result, run = self._page.current, self._chosen_run()
        self._show_choices(run)
        if run is result.run:
            self._draft.runner.cancel(self)
            return
        # The report's Methods and settings say what is exported.
        self._draft.runner.start(
            lambda _: jobs.build_report(run) if run.evaluation else None,
            partial(self._take_report, result, result.run),
            lane=self,
        )

    def _show_choices(self, run: Run) -> None:
        formats = formats_for(run)
        self.format.offer(formats)
        self.format.select(self._wanted_format if self._wanted_format in formats else next(iter(formats)))
        style = chosen_style(run.recipe, run.dataset.table.source)
        self.csv_button.setVisible(self.format.value == ".csv")
        self.csv_button.setText(words.capital(style.separator_in_words))
        self.csv_button.setToolTip(f"The CSV has {style.in_words}.")
        self.columns_button.setText(
            f"{len(data_columns(run)):,} of {len(run.dataset.column_roles):,} columns…"
        )
        self.one_label.setChecked(run.recipe.one_label_a_class)
        self.one_label.setVisible(labels_differ(run.dataset))
        has_blanks = any(predictor.blanks for predictor in run.dataset.predictors)
        self.fill_blanks.setChecked(run.recipe.fill_blanks)
        self.fill_blanks.setEnabled(has_blanks or run.recipe.fill_blanks)
        self.fill_blanks.setToolTip(tooltip(_FILL_HELP if has_blanks else "No predictor has blanks."))

    def _take_report(self, result: Result, started_with: Run, report: Report | None) -> None:
        if result.run is not started_with:  # It has gained a part meanwhile, which this report lacks.
            self._refresh()
            return
        result.run, result.report = jobs.with_export_choices(result.run, self._draft.recipe), report
        self._page.select(self._page.current_index)


class ColumnsDialog(QDialog):
    def __init__(self, parent: QWidget, draft: Draft, run: Run) -> None:
        super().__init__(parent)
        self.setWindowTitle("Columns to export")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._draft = draft
        self._run = run
        self._moving_unasked = run.dataset.moved((), makes_rows=len(run.resampled.made) > 0)
        self.list = QListWidget()
        self.list.setAccessibleName("Columns to export")
        self.list.setSpacing(2)
        exported = set(data_columns(run))
        for column_role in run.dataset.column_roles:
            self.list.addItem(self._build_item(column_role, column_role.column in exported))
        apply = button("Apply", self.accept, primary=True)
        apply.setDefault(True)
        buttons = row(
            button("Only predictors", self._tick_predictors),
            None,
            button("Cancel", self.reject),
            apply,
        )
        explanation = label(f"Ticked columns stay in the rows. The others move to the lineage. {LINEAGE}")
        self.setLayout(column(explanation, self.list, buttons, margin=16, stretch=self.list))
        resize_within_screen(self, *_DIALOG_SIZE)

    def _build_item(self, column_role: ColumnRole, exported: bool) -> QListWidgetItem:
        role = ROLES[column_role.choice].lower()
        if column_role in self._moving_unasked:
            role = f"{role}, could give the class away"
        item = QListWidgetItem(f"{words.shorten(column_role.name)}  ({role})")
        item.setCheckState(Qt.CheckState.Checked if exported else Qt.CheckState.Unchecked)
        if column_role.role == "target":
            item.setFlags(Qt.ItemFlag.NoItemFlags)
        return item

    def _tick_predictors(self) -> None:
        for index, column_role in enumerate(self._run.dataset.column_roles):
            is_needed = column_role.role in ("predictor", "target")
            self.list.item(index).setCheckState(
                Qt.CheckState.Checked if is_needed else Qt.CheckState.Unchecked
            )

    def accept(self) -> None:
        table = self._draft.state.table
        keep, drop = [], []
        for index, column_role in enumerate(self._run.dataset.column_roles):
            if table.find(column_role.name) is None:
                continue  # A step has removed it since this run.
            is_ticked = self.list.item(index).checkState() == Qt.CheckState.Checked
            moves_unasked = column_role in self._moving_unasked
            if is_ticked and moves_unasked:
                keep.append(column_role.name)
            elif not is_ticked and not moves_unasked:
                drop.append(column_role.name)
        self._draft.edit(keep=tuple(keep), drop=tuple(drop))
        super().accept()
