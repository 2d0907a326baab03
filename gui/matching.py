"""Opens a file that is to be scored, and asks what must be decided about it first."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QLayout, QWidget

from engine import jobs, words
from engine.drift.categories import CategoryChange
from engine.drift.review import Review
from engine.drift.scales import plain_number
from engine.errors import UserError
from engine.progress import Progress
from engine.recipe import Matches, Reading
from engine.runs import Run
from engine.scoring.survey import LargeReview
from engine.table.schema import NewRows
from gui.screen import resize_within_screen
from gui.tasks import MAIN, TaskRunner
from gui.widgets import Choice, button, column, label, row, scrolling, show_if_text

if TYPE_CHECKING:
    from gui.workspace import Workspace

_SIZE = (620, 460)
_DAY_ORDERS = {True: "1 February (the day comes first)", False: "January 2 (the month comes first)"}


def open_new_rows(
    workspace: "Workspace",
    run: Run,
    path: Path,
    reading: Reading,
    done: Callable[[NewRows], None],
    reimport: Callable[[], None],
) -> None:
    """The user's decisions go into the draft, for the next file. `done` is not called if the user cancels."""
    draft, runner = workspace.draft, workspace.runner
    earlier, sources = draft.recipe.matches, draft.state.sources

    def review_with(chosen: Matches, progress: Progress, last: Review | None = None) -> Review:
        recipe = replace(run.recipe, matches=chosen)
        # Another day order means reading the file again.
        origin = last if last and chosen.day_first == earlier.day_first else path
        return jobs.review_for_scoring(origin, run.dataset, recipe, progress, reading, sources)

    def matched(new: NewRows, matches: Matches) -> None:
        draft.edit(matches=matches)
        done(new)

    def refuse(reason: str) -> None:
        workspace.banner.tell(reason, "problem", [("Import options…", reimport)])

    def reviewed(review: Review) -> None:
        if review.new and not review.missing and not review.asks_about_values:
            done(review.new)
        elif review.new is None and not review.spare:
            refuse(review.refusal)
        else:
            MatchingDialog(workspace, runner, review, earlier, review_with, matched, reimport).open()

    runner.start(partial(review_with, earlier), reviewed, refused=refuse)


def _form(choices: dict[str, Choice]) -> QFormLayout:
    """Its titles hold the user's text, which Qt must not take for markup."""
    layout = QFormLayout()
    for title, choice in choices.items():
        layout.addRow(label(title, wrap=False), choice)
    return layout


class MatchingDialog(QDialog):
    """Asks about the columns first, since their values can only be compared once they are matched."""

    def __init__(
        self,
        parent: QWidget,
        runner: TaskRunner,
        review: Review,
        matches: Matches,
        review_with: Callable[[Matches, Progress, Review], Review],
        done: Callable[[NewRows, Matches], None],
        reimport: Callable[[], None],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Match the new file")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._runner = runner
        self._review = review
        self._matches = matches
        self._review_with = review_with
        self._deliver = done
        # A large file may have to be read through, which the window's progress bar should show.
        self._lane: object = MAIN if isinstance(review, LargeReview) else self
        self.columns: dict[str, Choice] = {}
        self.categories: dict[tuple[str, str], Choice] = {}
        self.scales: dict[str, Choice] = {}
        self.day_order: Choice | None = None

        self._body = scrolling(QWidget())
        self.problem = label(tone="problem")
        self.problem.hide()
        self.confirm = button("Continue", self._submit, primary=True)
        self.confirm.setDefault(True)
        title = label(f"Match {words.quoted(review.table.source.name)} to the training file", "heading")
        purpose = label("Your choices are kept for next time. The file itself is not changed.", "aside")
        options = button("Import options…", self.reject)
        options.clicked.connect(lambda: reimport())
        buttons = row(options, None, button("Cancel", self.reject), self.confirm)
        self.setLayout(
            column(title, purpose, self._body, self.problem, buttons, margin=14, stretch=self._body)
        )
        resize_within_screen(self, *_SIZE)
        self._ask(about_columns=bool(review.missing))

    def _ask(self, about_columns: bool) -> None:
        self.columns, self.categories, self.scales = {}, {}, {}
        self.day_order = None
        if about_columns:
            questions = [self._column_questions()]
        else:
            questions = [*self._scale_questions(), *map(self._category_questions, self._review.categories)]
            if self._review.doubtful_dates:
                questions.append(self._day_order_question())
        page = QWidget()
        layout = column(*questions, None)
        layout.setSpacing(20)
        page.setLayout(layout)
        self._body.setWidget(page)
        self.confirm.setText("Continue" if about_columns else "Score the rows")

    def _choice(self, name: str, options: dict[object, str], suggestion: object) -> Choice:
        choice = Choice(name, lambda _: self.problem.hide(), options)
        choice.select(suggestion)
        return choice

    def _column_questions(self) -> QLayout:
        for missing in self._review.missing:
            options: dict[object, str] = {None: "Choose a column…" if missing.is_needed else "None of these"}
            options |= {name: name for name in self._review.spare}
            self.columns[missing.name] = self._choice(missing.name, options, missing.suggestion)
        fields = _form({f"{words.quoted(name)} is now": choice for name, choice in self.columns.items()})
        explanation = "The file lacks these columns. Suggestions go by the names and the values."
        return column(label("Renamed columns", "strong"), label(explanation), fields)

    def _scale_questions(self) -> list[QLayout]:
        questions: list[QLayout] = []
        for change in self._review.scales:
            verb = "Multiply" if change.factor > 1 else "Divide"
            by = plain_number(max(change.factor, 1 / change.factor))
            options: dict[object, str] = {change.factor: f"{verb} by {by}", 1.0: "Score it as it is"}
            self.scales[change.column] = self._choice(f"Scale of {change.column}", options, change.factor)
            heading = label(f"The scale of {words.quoted(change.column)}", "strong")
            questions.append(column(heading, label(change.sentence), row(self.scales[change.column], None)))
        return questions

    def _category_questions(self, change: CategoryChange) -> QLayout:
        options: dict[object, str] = {None: "A new category"}
        options |= {name: name for name in change.choices}
        fields = {}
        for name, rows in change.new.items():
            choice = self._choice(f"{change.column}: {name}", options, change.suggestions.get(name))
            self.categories[change.column, name] = choice
            fields[f"{words.quoted(name)} ({words.count(rows)}) is"] = choice
        explanation = "The model knows nothing about a new category."
        if change.vanished:
            explanation = f"{change.vanished_sentence} {explanation}"
        heading = label(f"New categories in {words.quoted(change.column)}", "strong")
        return column(heading, label(explanation), _form(fields))

    def _day_order_question(self) -> QLayout:
        guess = bool(self._review.table.source.reading.day_first)
        self.day_order = self._choice("Day order", dict(_DAY_ORDERS.items()), guess)
        explanation = f"The dates in {words.names(self._review.doubtful_dates)} could be read either way."
        return column(
            label("Day and month", "strong"), label(explanation), _form({"01/02/2024 is": self.day_order})
        )

    def _chosen(self) -> Matches:
        renamed = {choice.value: name for name, choice in self.columns.items() if choice.value}
        if len(renamed) < sum(bool(choice.value) for choice in self.columns.values()):
            raise UserError("A column can stand for only one of the training file's. Choose each once.")
        needed = [each.name for each in self._review.missing if each.is_needed]
        if unmatched := [name for name in needed if name not in renamed.values()]:
            raise UserError(
                f"The model needs {words.names(unmatched)}. Choose a column, or add it to the file."
            )
        matches = self._matches
        categories = dict(matches.categories)
        for (column_name, name), choice in self.categories.items():
            if choice.value is not None:
                categories[column_name] = categories.get(column_name, {}) | {name: choice.value}
        return Matches(
            matches.columns | renamed,
            categories,
            matches.scales | {name: choice.value for name, choice in self.scales.items()},
            self.day_order.value if self.day_order else matches.day_first,
        )

    def _submit(self) -> None:
        try:
            chosen = self._chosen()
        except UserError as error:
            show_if_text(self.problem, str(error))
            return
        self.confirm.setEnabled(False)
        last = self._review
        self._runner.start(
            lambda progress: self._review_with(chosen, progress, last),
            lambda review: self._reviewed(review, chosen),
            lane=self._lane,
            refused=partial(show_if_text, self.problem),
            stopped=lambda: self.confirm.setEnabled(True),
        )

    def _reviewed(self, review: Review, chosen: Matches) -> None:
        self.confirm.setEnabled(True)
        self._review = review
        self._matches = chosen
        if review.new is None:
            self._ask(about_columns=True)
        elif review.scales or (self.columns and review.asks_about_values):
            self._ask(about_columns=False)
        else:
            self.accept()
            self._deliver(review.new, chosen)

    def done(self, result: int) -> None:
        self._runner.cancel(self._lane)
        super().done(result)
