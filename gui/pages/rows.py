"""Looking at the rows that a run made: one by one beside their parents, and all together."""

import numpy as np
from PySide6.QtWidgets import QWidget

from engine import words
from engine.export.browsing import Browsable
from engine.export.rows import MADE, ExportRows
from engine.report import charts
from engine.report.blocks import TextTable
from engine.report.sections import NOT_ANONYMOUS
from engine.runs import Run
from engine.synthesis.quality import Quality
from gui.chart_view import ChartView
from gui.report_view import GridView
from gui.row_table import RowTable
from gui.tasks import TaskRunner
from gui.widgets import Choice, column, label, panel, row

_PARENTS_SHOWN = 2
_COLUMNS_SHOWN = 200


class BalancedRows(QWidget):
    def __init__(self, runner: TaskRunner, table: Browsable, export_rows: ExportRows) -> None:
        super().__init__()
        self._table, self._lineup = table, export_rows
        self.rows, self.parents, self._title = (
            RowTable(runner, "balanced rows"),
            GridView("Parents", whole=False),
            label(tone="strong"),
        )
        self.side = panel(column(self._title, self.parents, margin=8, stretch=self.parents), "card")
        self.side.setFixedWidth(520)
        self.setLayout(row(self.rows, self.side, stretch=self.rows))
        self.side.hide()
        self.rows.show_table(table)
        self.rows.row_chosen.connect(self._show_parents)

    def _show_parents(self, line: int) -> None:
        self.side.setVisible(bool(self._lineup.origins[line] == MADE))
        if self._lineup.origins[line] == MADE:
            parents = self._lineup.parents(line)
            numbers, shown = self._table.row_numbers[parents].tolist(), parents[:_PARENTS_SHOWN]
            self._title.setText(f"This row was made from {words.row_list(numbers)}.")
            lines = [
                [
                    words.shorten(text, 15)
                    for text in (
                        found.name,
                        *self._lineup.cells(found, np.array([line])).at([0]),
                        *found.cells.at(shown),
                    )
                ]
                for found in self._table.columns[:_COLUMNS_SHOWN]
            ]
            self.parents.show_grid(
                TextTable(
                    ["Column", "New row", *(f"Row {number}" for number in numbers[:_PARENTS_SHOWN])], lines
                )
            )


class NewRows(QWidget):
    def __init__(self, run: Run, quality: Quality) -> None:
        super().__init__()
        self.map, self.chart = ChartView(charts.row_map(quality, run.dataset.classes)), ChartView()
        self.setLayout(pair := row(self.map))
        if not len(run.resampled.made):
            self.chart.deleteLater()
            return

        def compare(place: int) -> None:
            self.chart.show_chart(charts.real_against_new(quality, place))

        predictors = run.dataset.predictors
        self.choice = Choice(
            "Column to compare", compare, {place: found.name for place, found in enumerate(predictors)}
        )
        self.choice.select(
            first := next(
                (place for place, found in enumerate(predictors) if found.measured and found.distinct > 8), 0
            )
        )
        compare(first)
        equal = (
            f"{words.percent(quality.share_equal_to_real)} of the new rows equal a real row on every "
            f"predictor. {NOT_ANONYMOUS}"
        )
        picker = row(label("Real against new, for", wrap=False), self.choice, stretch=self.choice)
        pair.addLayout(column(picker, self.chart, label(equal, "aside"), stretch=self.chart), 1)
        pair.setStretch(0, 1)
