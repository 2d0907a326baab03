"""The leaderboard of a search, which fills in while it runs."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from engine.evaluation.leaderboard import Entry, Leaderboard
from engine.recipe import Recipe
from engine.report.sections import board_charts
from engine.report.tables import leaderboard
from engine.report.verdict import recommendation
from engine.runs import Run
from engine.table.dataset import Dataset
from gui.chart_view import ChartView
from gui.pages.results import Result
from gui.report_view import TextTableView
from gui.widgets import button, clear, column, label, panel, row


class ComparisonPage(QWidget):
    def __init__(
        self, dataset: Dataset, recipe: Recipe, apply: Callable[["ComparisonPage", Entry], None]
    ) -> None:
        super().__init__()
        self.dataset, self.recipe, self._apply = dataset, recipe, apply
        self.board: Leaderboard | None = None
        self.pick: Result | None = None
        self.working = True
        self.headline, self.reasons = label("Searching…", "lead"), label()
        self.table, self._charts = TextTableView("Leaderboard", whole=False), column()
        self.table.setSelectionMode(TextTableView.SelectionMode.SingleSelection)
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
        if entry and entry.score:
            self._apply(self, entry)

    def _enable(self) -> None:
        board = self.board
        self.use_best.setEnabled(bool(board and board.recommended))
        self.use_balanced.setEnabled(bool(board and board.best_rebalancing))
        self.use_selected.setEnabled(bool(board))

    def show_board(self, board: Leaderboard, stopped: bool = False) -> None:
        """A line that the user selected stays selected. Otherwise the recommended one is."""
        chosen = self._selected()
        if chosen is None or (self.board and chosen is self.board.recommended):
            chosen = board.recommended
        self.board = board
        self.table.show_table(leaderboard(board, self.recipe.goal))
        candidates = [entry.candidate for entry in board.entries]
        self.table.selectRow(
            candidates.index(chosen.candidate) if chosen and chosen.candidate in candidates else 0
        )
        self._answer(
            board, "" if board.finished else f"{'Stopped early' if stopped else 'Still searching'}. So far: "
        )
        self._enable()
        if stopped or board.finished:
            clear(self._charts)
            for chart in board_charts(board, self.recipe.goal, self.dataset.classes.counts):
                self._charts.addWidget(view := ChartView(chart))
                view.setFixedWidth(390)

    def _answer(self, board: Leaderboard, opening: str = "", run: Run | None = None) -> None:
        answer, *reasons = recommendation(board, self.recipe.goal, run)
        self.headline.setText(opening + answer)
        self.reasons.setText(" ".join(reasons))

    def show_pick(self, pick: Result) -> None:
        """The recommended line, run in full: it has its threshold, and its score on the test rows."""
        self.pick, self.working = pick, False
        if self.board:
            self._answer(self.board, run=pick.run)

    def stop(self) -> None:
        self.working = False
        if self.board:
            self.show_board(self.board, stopped=True)
        else:
            self.headline.setText("The search stopped before any candidate was scored.")
