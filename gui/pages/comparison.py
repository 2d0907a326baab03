"""The leaderboard of a search, which fills in while it runs."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from engine.evaluation.compare import Board, Candidate, Entry
from engine.recipe import Recipe
from engine.report.sections import board_charts
from engine.report.tables import leaderboard
from engine.report.verdict import recommendation
from engine.table.dataset import Dataset
from gui.charts import ChartView
from gui.report_view import GridView
from gui.widgets import button, clear, column, label, panel, row


class ComparisonPage(QWidget):
    def __init__(self, dataset: Dataset, recipe: Recipe, apply: Callable[[Candidate, Board], None]) -> None:
        super().__init__()
        self.dataset, self.recipe, self._apply = dataset, recipe, apply
        self.board: Board | None = None
        self.headline, self.reasons = label("Searching…", "lead"), label()
        self.table, self._charts = GridView("Leaderboard", whole=False), column()
        self.table.setSelectionMode(GridView.SelectionMode.SingleSelection)
        self.table.activated.connect(lambda: self._use(self._selected()))
        self.use_best = button(
            "Use the recommendation",
            lambda: self._use(self.board.recommended if self.board else None),
            primary=True,
        )
        self.use_balanced = button(
            "Use the best balanced file",
            lambda: self._use(self.board.best_rebalancing if self.board else None),
        )
        self.use_selected = button("Use the selected line", lambda: self._use(self._selected()))
        legend = (
            "Scores come from training rows alone. Candidates that fell behind were dropped early, so "
            "their scores are rougher."
        )
        buttons = row(self.use_best, self.use_balanced, self.use_selected, None)
        answer = panel(column(self.headline, self.reasons, buttons, margin=12), "card")
        middle = row(self.table, self._charts, stretch=self.table)
        self.setLayout(column(answer, middle, label(legend, "aside"), margin=10, stretch=middle))
        self._enable()

    def _selected(self) -> Entry | None:
        place = self.table.currentIndex().row()
        return self.board.entries[place] if self.board and place >= 0 else None

    def _use(self, entry: Entry | None) -> None:
        if entry and entry.score and self.board:
            self._apply(entry.candidate, self.board)

    def _enable(self) -> None:
        board = self.board
        self.use_best.setEnabled(bool(board and board.recommended))
        self.use_balanced.setEnabled(bool(board and board.best_rebalancing))
        self.use_selected.setEnabled(bool(board))

    def show_board(self, board: Board, over: bool = False) -> None:
        chosen, self.board = self._selected(), board
        self.table.show_grid(leaderboard(board, self.recipe.goal))
        candidates = [entry.candidate for entry in board.entries]
        self.table.selectRow(
            candidates.index(chosen.candidate) if chosen and chosen.candidate in candidates else 0
        )
        answer, *reasons = recommendation(board, self.recipe.goal)
        self.headline.setText(
            answer
            if board.finished
            else f"{'Stopped early' if over else 'Still searching'}. So far: {answer}"
        )
        self.reasons.setText(" ".join(reasons))
        self._enable()
        if over:
            clear(self._charts)
            for chart in board_charts(board, self.recipe.goal, self.dataset.classes.counts):
                self._charts.addWidget(view := ChartView(chart))
                view.setFixedWidth(390)

    def stop(self) -> None:
        if self.board:
            self.show_board(self.board, over=True)
        else:
            self.headline.setText("The search stopped before any candidate was scored.")
