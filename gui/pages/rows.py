"""Looking at the rows that a run made: one by one beside their parents, and all together."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtWidgets import QLayout, QWidget

from engine import words
from engine.export.browsing import Browsable
from engine.export.rows import MADE, ExportRows
from engine.export.shown_columns import browsable_test_rows
from engine.report import charts
from engine.report.blocks import TextTable
from engine.report.sections import NOT_ANONYMOUS
from engine.runs import Run
from engine.synthesis.quality import Quality
from engine.table.column import Column
from gui.chart_view import ChartView
from gui.report_view import TextTableView
from gui.row_table import RowTable
from gui.tasks import TaskRunner
from gui.widgets import Choice, column, label, panel, row

# What fits in the panel beside the rows.
_MAX_PARENTS_SHOWN = 2
_MAX_COLUMNS_SHOWN = 200
_CELL_LENGTH = 15

_FEW_DISTINCT_VALUES = 8  # The first column to be compared is one with more than this.


class BalancedRows(QWidget):
    def __init__(self, runner: TaskRunner, table: Browsable, export_rows: ExportRows) -> None:
        super().__init__()
        self._table = table
        self._export_rows = export_rows
        self.rows = RowTable(runner, "balanced rows")
        self.parents = TextTableView("Parents", whole=False)
        self._title = label(tone="strong")
        self.side = panel(column(self._title, self.parents, margin=8, stretch=self.parents), "card")
        self.side.setFixedWidth(520)
        self.setLayout(row(self.rows, self.side, stretch=self.rows))
        self.side.hide()
        self.rows.show_table(table)
        self.rows.row_chosen.connect(self._show_parents)

    def _show_parents(self, export_row: int) -> None:
        is_made = bool(self._export_rows.origins[export_row] == MADE)
        self.side.setVisible(is_made)
        if not is_made:
            return
        parents = self._export_rows.parents(export_row)
        row_numbers = self._table.prepared.row_numbers[parents].tolist()
        self._title.setText(f"This row was made from {self._table.prepared.rows_in_words(parents)}.")

        header = ["Column", "New row", *(f"Row {number}" for number in row_numbers[:_MAX_PARENTS_SHOWN])]
        grid_rows = []
        for table_column in self._table.columns[:_MAX_COLUMNS_SHOWN]:
            own_cell = self._export_rows.cells(table_column, np.array([export_row])).at([0])[0]
            parent_cells = table_column.cells.at(parents[:_MAX_PARENTS_SHOWN])
            texts = [table_column.name, own_cell, *parent_cells]
            grid_rows.append([words.shorten(text, _CELL_LENGTH) for text in texts])
        self.parents.show_table(TextTable(header, grid_rows))


def _about_test_rows(run: Run) -> str:
    if not run.scored:
        return "These rows were set aside for testing. No model has been scored on them."
    if not run.scored.on_test_rows:
        return (
            "These rows hold too few cases to score a model on, so the report used cross-validation instead."
        )
    return (
        "Predicted by the report's model, which never saw these rows. "
        "A miss is a real case that it did not flag. A false alarm is a flagged row that is no case."
    )


class HeldOutRows(RowTable):
    def __init__(self, runner: TaskRunner, run: Run) -> None:
        super().__init__(runner, "test rows")
        self.body.addWidget(label(_about_test_rows(run), "aside"))
        self.show_table(browsable_test_rows(run))


def _first_to_compare(predictors: Sequence[Column]) -> int:
    for index, predictor in enumerate(predictors):
        if predictor.measured and predictor.distinct > _FEW_DISTINCT_VALUES:
            return index
    return 0


class NewRows(QWidget):
    """The map of rows; and if any were made, one column of them beside the real ones."""

    def __init__(self, run: Run, quality: Quality) -> None:
        super().__init__()
        self._quality = quality
        self.map = ChartView(charts.row_map(quality, run.dataset.classes))
        halves = row(self.map)
        self.setLayout(halves)
        if len(run.resampled.made):
            halves.addLayout(self._build_comparison(run.dataset.predictors), stretch=1)
            halves.setStretchFactor(self.map, 1)

    def _build_comparison(self, predictors: Sequence[Column]) -> QLayout:
        self.chart = ChartView()
        names = {index: predictor.name for index, predictor in enumerate(predictors)}
        self.choice = Choice("Column to compare", self._compare, names)
        first = _first_to_compare(predictors)
        self.choice.select(first)
        self._compare(first)

        share = words.percent(self._quality.share_equal_to_real)
        note = f"{share} of the new rows equal a real row on every predictor. {NOT_ANONYMOUS}"
        picker = row(label("Real against new, for", wrap=False), self.choice, stretch=self.choice)
        return column(picker, self.chart, label(note, "aside"), stretch=self.chart)

    def _compare(self, column_index: int) -> None:
        self.chart.show_chart(charts.real_against_new(self._quality, column_index))
