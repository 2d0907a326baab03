"""The leaderboard of a search, which fills in while it runs."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from engine.evaluation.leaderboard import Entry, Leaderboard
from engine.recipe import Recipe
from engine.report.comparison import leaderboard_charts
from engine.report.recommendation import recommendation
from engine.report.tables import leaderboard_table
from engine.runs import Run
from engine.table.dataset import Dataset
from gui.chart_view import ChartView
from gui.pages.results import Result
from gui.report_view import TextTableView
from gui.widgets import button, clear, column, label, panel, row

_CHART_WIDTH = 390


class ComparisonPage(QWidget):
    def __init__(
        self, dataset: Dataset, recipe: Recipe, apply: Callable[["ComparisonPage", Entry], None]
    ) -> None:
        super().__init__()
        self.dataset = dataset
        self.recipe = recipe
        self._apply = apply
        self.leaderboard: Leaderboard | None = None
        self.pick: Result | None = None
        self.working = True
        self.headline = label("Searching…", "lead")
        self.reasons = label()
        self.table = TextTableView("Leaderboard", whole=False)
        self._charts = column()
        self.table.setSelectionMode(TextTableView.SelectionMode.SingleSelection)
        self.table.activated.connect(lambda: self._use(self._selected()))
        self.use_best = button("Use the recommendation", self._use_recommended, primary=True)
        self.use_balanced = button("Use the best balanced file", self._use_best_rebalancing)
        self.use_selected = button("Use the selected line", lambda: self._use(self._selected()))
        legend = (
            "Scores come from training rows alone, tested one part (a fold) at a time. A candidate that fell "
            "behind on the first folds was dropped. Some folds are easier than others, so its score can look "
            "higher, but cannot be compared with a score from more folds."
        )
        buttons = row(self.use_best, self.use_balanced, self.use_selected, None)
        answer = panel(column(self.headline, self.reasons, buttons, margin=12), "card")
        middle = row(self.table, self._charts, stretch=self.table)
        self.setLayout(column(answer, label(legend, "aside"), middle, margin=10, stretch=middle))
        self._enable()

    def _selected(self) -> Entry | None:
        index = self.table.currentIndex().row()
        line = self.leaderboard.lines[index] if self.leaderboard and index >= 0 else None
        return line if isinstance(line, Entry) else None

    def _use_recommended(self) -> None:
        if self.leaderboard:
            self._use(self.leaderboard.recommended)

    def _use_best_rebalancing(self) -> None:
        if self.leaderboard:
            self._use(self.leaderboard.best_rebalancing)

    def _use(self, entry: Entry | None) -> None:
        if entry and entry.score:
            self._apply(self, entry)

    def _enable(self) -> None:
        leaderboard = self.leaderboard
        self.use_best.setEnabled(bool(leaderboard and leaderboard.recommended))
        self.use_balanced.setEnabled(bool(leaderboard and leaderboard.best_rebalancing))
        self.use_selected.setEnabled(bool(leaderboard))

    def show_leaderboard(self, leaderboard: Leaderboard, stopped: bool = False) -> None:
        """A line that the user selected stays selected. Otherwise the recommended one is."""
        chosen = self._selected()
        if chosen is None or (self.leaderboard and chosen is self.leaderboard.recommended):
            chosen = leaderboard.recommended
        self.leaderboard = leaderboard
        self.table.show_table(leaderboard_table(leaderboard, self.recipe.goal))
        candidates = [line.candidate if isinstance(line, Entry) else None for line in leaderboard.lines]
        if chosen and chosen.candidate in candidates:
            self.table.selectRow(candidates.index(chosen.candidate))
        else:
            self.table.selectRow(0)
        if leaderboard.finished:
            self._answer(leaderboard)
        elif stopped:
            self._answer(leaderboard, "Stopped early. So far: ")
        else:
            self._answer(leaderboard, "Still searching. So far: ")
        self._enable()
        if stopped or leaderboard.finished:
            self._show_charts(leaderboard)

    def _show_charts(self, leaderboard: Leaderboard) -> None:
        clear(self._charts)
        for chart in leaderboard_charts(
            leaderboard,
            self.recipe.goal,
            self.dataset.classes.without_tiny(self.dataset.classes.whole_counts),
        ):
            view = ChartView(chart)
            view.setFixedWidth(_CHART_WIDTH)
            self._charts.addWidget(view)

    def _answer(self, leaderboard: Leaderboard, opening: str = "", run: Run | None = None) -> None:
        answer, *reasons = recommendation(leaderboard, self.recipe.goal, run)
        self.headline.setText(opening + answer)
        self.reasons.setText(" ".join(reasons))

    def show_pick(self, pick: Result) -> None:
        """The recommended line, run in full: it has its threshold, and its score on the test rows."""
        self.pick = pick
        self.working = False
        if self.leaderboard:
            self._answer(self.leaderboard, run=pick.run)

    def stop(self) -> None:
        self.working = False
        if self.leaderboard:
            self.show_leaderboard(self.leaderboard, stopped=True)
        else:
            self.headline.setText("The search stopped before any candidate was scored.")
