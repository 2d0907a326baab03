"""The ranked list: the highest rows with their reasons, and what to know before acting on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtWidgets import QMenu, QPushButton, QTabWidget, QWidget

from engine import jobs, words
from engine.export.browsing import Browsable
from engine.export.shown_columns import browsable_list
from engine.progress import Progress
from engine.report.blocks import Bullets, Section
from engine.report.doubts import scoring_doubt, set_aside_sentence, suspect_sentence
from engine.report.drift import drift_sections
from engine.report.ranked import promise_sentences
from engine.scoring.ranking import RankedList
from engine.scoring.scores import Scoring
from engine.scoring.unscored import rows_in_file, unscored_sentence
from gui.pages.results import Result
from gui.pages.score_pushes import MOST_PUSHES, PushChart
from gui.report_view import ReportView
from gui.row_table import RowTable
from gui.tasks import TaskRunner
from gui.widgets import Banner, Number, button, column, label, panel, row, scrolling, show_if_text

_SIDE_WIDTH = 260  # In pixels.
_FILE_NAME_LENGTH = 40


@dataclass(frozen=True, eq=False)
class ShownList:
    """A ranked list as the window keeps it. Its parts are made on the worker thread."""

    result: Result
    ranked: RankedList
    table: Browsable
    promise: str
    sections: Sequence[Section]

    @staticmethod
    def of(result: Result, scoring: Scoring, top: int, progress: Progress) -> "ShownList":
        ranked = jobs.ranked_list(scoring, top, progress)
        return ShownList(result, ranked, browsable_list(ranked), promise_sentences(ranked), _sections(ranked))


def _sections(ranked: RankedList) -> list[Section]:
    scoring = ranked.scoring
    notes = list(
        filter(
            None,
            [_held_rows_note(scoring), *scoring.notes, set_aside_sentence(scoring.trained_on), *ranked.notes],
        )
    )
    run = scoring.scored_by.run
    drift = drift_sections(scoring.shifts, scoring.outcomes, run.scored if run else None)
    return [*drift, Section(f"Notes ({len(notes)})", [Bullets(notes)])]


class ListActions(NamedTuple):
    score_file: Callable[[], None]
    score_open_file: Callable[[], None]
    switch_model: Callable[[], None]
    set_top: Callable[[int], None]
    reimport: Callable[[], None]
    export_top: Callable[[], None]
    export_all: Callable[[], None]


def _worst_shift(scoring: Scoring) -> str:
    """The others are in a tab, which nobody would open without a sign."""
    if not scoring.shifts:
        return ""
    worst, *others = scoring.shifts
    if not others:
        return worst.sentence
    return f"{worst.sentence} “What has moved” lists {words.count(len(others), 'more shift')}."


def _title(scoring: Scoring) -> str:
    name = words.quoted(words.shorten(scoring.table.source.name, _FILE_NAME_LENGTH))
    in_file = rows_in_file(scoring)
    if len(scoring.table) < scoring.n_rows:
        rows = words.count(scoring.n_rows, "scored row" if in_file > scoring.n_rows else "row")
        return f"The highest {len(scoring.table):,} of {rows} of {name}"
    if in_file > scoring.n_rows:
        return f"{scoring.n_rows:,} of the {words.count(in_file)} of {name}, highest first"
    return f"{words.count(scoring.n_rows)} of {name}, highest first"


def _export_all_title(scoring: Scoring) -> str:
    if rows_in_file(scoring) > scoring.n_rows:
        return f"Only the {words.count(scoring.n_rows, 'scored row')}, in the file's order…"
    return "Every row, in the file's order…"


def _held_rows_note(scoring: Scoring) -> str:
    if len(scoring.table) == scoring.n_rows:
        return ""
    flagged = scoring.n_rows - scoring.totals.predicted[scoring.model.rule.averaging.unflagged]
    return (
        f"Every row was scored, and {flagged:,} of them flagged. The list holds only the highest "
        f"{len(scoring.table):,}. Export every row to get the rest."
    )


def _model_sentence(scoring: Scoring, run_name: str) -> str:
    rule = scoring.model.rule
    if scoring.scored_by.run and rule.averaging.binary:
        return f"Scored by the model of {run_name}, at its threshold of {rule.threshold:.3g}."
    if scoring.scored_by.run:
        return f"Scored by the model of {run_name}."
    if rule.averaging.binary:
        return f"Scored by a new model, trained like {run_name} on all rows. The threshold is {rule.threshold:.3g}."
    return f"Scored by a new model, trained like {run_name} on all rows."


class ListPage(QWidget):
    def __init__(self, runner: TaskRunner, actions: ListActions) -> None:
        super().__init__()
        self._runner = runner
        self.shown: ShownList | None = None
        self.title = label(tone="strong")
        self.model = label(tone="aside")
        self.unscored = label(tone="warning")
        self.switch_button = button("", actions.switch_model)
        self.export_button = QPushButton("Export")
        self.export_button.setProperty("primary", True)
        self.export_menu = QMenu(self)
        self.export_top = self.export_menu.addAction("", actions.export_top)
        self.export_all = self.export_menu.addAction("", actions.export_all)
        self.export_button.setMenu(self.export_menu)
        self.buttons = [
            button("Another file…", actions.score_file),
            button("Rows of this file…", actions.score_open_file),
            self.switch_button,
            self.export_button,
        ]
        self.doubt = Banner(closable=False)
        self.top = Number("Rows in the list", 1, 1, decimals=0, changed=actions.set_top)
        self.top.setMinimumWidth(90)
        self.promise = label()
        self.rows = RowTable(runner, "ranked rows")
        self.rows.view.verticalHeader().hide()  # The file's row numbers would be taken for ranks.
        self.rows.row_chosen.connect(self._show_pushes)
        self.tabs = QTabWidget()
        self.tabs.addTab(self._build_list_tab(), "List")
        self.import_button = button("Import options…", actions.reimport)
        self.tabs.setCornerWidget(self.import_button)

        heading = column(self.title, self.model)
        heading.setSpacing(0)
        header = row(heading, *self.buttons, stretch=heading)
        self.setLayout(column(header, self.unscored, self.doubt, self.tabs, margin=10, stretch=self.tabs))

    def _build_list_tab(self) -> QWidget:
        self.row_title = label(tone="strong")
        self.pushes = PushChart()
        caution = label(
            "These are reasons for the score, not causes. Changing one may not change the outcome.", "aside"
        )
        side = scrolling(panel(column(self.row_title, self.pushes, None, caution, margin=9), "card"))
        side.setFixedWidth(_SIDE_WIDTH)
        capacity = row(
            label("List the top", "strong", wrap=False), self.top, self.promise, stretch=self.promise
        )
        body = row(self.rows, side, stretch=self.rows)
        layout = column(capacity, body, stretch=body)
        layout.setContentsMargins(0, 8, 0, 0)
        return panel(layout)

    def show_list(self, shown: ShownList, run_name: str) -> None:
        scoring = shown.ranked.scoring
        self.shown = shown
        self.title.setText(_title(scoring))
        self.model.setText(_model_sentence(scoring, run_name))
        show_if_text(self.unscored, unscored_sentence(scoring))
        self.export_all.setText(_export_all_title(scoring))
        self.switch_button.setText(
            "Train again on all rows" if scoring.scored_by.run else "Use the report's model"
        )
        self.export_top.setText(f"The top {len(shown.ranked):,}, with reasons…")
        self.show_top()
        self.promise.setText(shown.promise)
        self.rows.show_table(shown.table)
        self.rows.view.selectRow(0)
        self._show_sections(shown.sections)
        doubts = [scoring_doubt(scoring), suspect_sentence(scoring.trained_on), _worst_shift(scoring)]
        self.doubt.tell(" ".join(filter(None, doubts)), "warning")

    def show_top(self) -> None:
        """Also puts the number back, when a change to it was cancelled."""
        if self.shown:
            self.top.blockSignals(True)  # A lower limit can change the value.
            self.top.setMaximum(len(self.shown.ranked.scoring.table))
            self.top.show_value(len(self.shown.ranked))

    def _show_sections(self, sections: Sequence[Section]) -> None:
        """Each has a tab after the list's."""
        self.tabs.setCurrentIndex(0)
        while old := self.tabs.widget(1):
            self.tabs.removeTab(1)
            old.deleteLater()
        for section in sections:
            view = ReportView()
            view.show_sections([Section("", section.blocks)])
            self.tabs.addTab(view, section.title)

    def _show_pushes(self, position: int) -> None:
        if self.shown is None:
            return
        ranked = self.shown.ranked
        self.row_title.setText(f"Reasons for the score of rank {position + 1:,}")
        self.pushes.show_pushes(())
        rows = ranked.full_order[[position]]
        self._runner.start(
            lambda progress: jobs.explain_rows(ranked.scoring, rows, progress).strongest(0, MOST_PUSHES),
            self.pushes.show_pushes,
            lane=self.pushes,
        )
