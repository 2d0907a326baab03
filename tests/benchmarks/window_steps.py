"""The steps that `window` times: python -m tests.benchmarks.window_steps FILE TITLE TOUR..."""

# ruff: noqa: E402
from main import prepare_process

prepare_process()  # Before numpy is imported, or its threads fight the engine's.

import sys
import tempfile
import threading
import time
from contextlib import chdir, contextmanager
from itertools import islice, pairwise
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths, Qt, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from gui import dialogs, theme
from gui.pages.results import NEW, REPORT, ROWS, RUNS, TEST, THRESHOLD
from gui.responsiveness import keep_window_responsive
from gui.window import MainWindow
from tests.gui.driver import Driver, button_named, click, pause, wait_until

_SCORED_ROWS = 1_000_000


class Tours(Driver):
    """Each tour works one part of the window. Those from `results` on need `run` first."""

    def __init__(self, window, path, title):
        super().__init__(window)
        self.path, self.title = path, title

    @contextmanager
    def timed(self, step):
        ticks, timer = [time.perf_counter()], QTimer(timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
        timer.start(2)
        yield
        taken = time.perf_counter() - ticks[0]
        pause(0.05)
        timer.stop()
        stall = max(later - earlier for earlier, later in pairwise(ticks))
        print(f"| {self.title}: {step} | {taken:.2f} s | {1000 * stall:.0f} ms |", flush=True)

    def command(self, name):
        self.window.commands[name].trigger()
        self.settle()
        assert self.window.banner.isHidden() or self.window.banner.property("tone") != "problem", (
            self.window.banner.text.text()
        )

    def first_predictor(self, kind):
        return next(column for column in self.work.draft.dataset.predictors if column.kind == kind)

    def libraries(self):
        with self.timed("loading the libraries"):
            self.window.warm_up()
            self.settle()

    def opening(self):
        with self.timed("open, to the first rows"):
            self.window.open(self.path)
            wait_until(lambda: self.work and self.work.data.rows.view.rows.table, 600)
        if not self.window.runner.idle:
            with self.timed("open, to the class counts"):
                self.settle()

    def columns(self):
        data = self.work.data
        with self.timed("the column list"):
            data.tabs.setCurrentIndex(1)
            self.settle()
        with self.timed("search the columns"):
            for text in ("n", "number", "1"):
                data.columns.search.setText(text)
                pause(0.01)
        with self.timed("set many roles, and undo"):
            data.columns.view.selectAll()
            pause(0.01)
            self.pick(data.columns.role_for_selected, 1)
            self.command("undo")
        data.tabs.setCurrentIndex(0)
        with self.timed("the classes dialog"):
            click(data.target.classes_button)
            dialog = QApplication.activeModalWidget()
            wait_until(button_named(dialog, "Apply").isEnabled)
            dialog.reject()

    def pick(self, choice, index):
        choice.setCurrentIndex(index)
        choice.activated.emit(index)
        self.settle()

    def step(self, title, fill_in=lambda _: None):
        """From opening its dialog to the prepared table, which is then put back as it was."""
        data = self.work.data
        actions = [*data.prepare_button.menu().actions(), *data.rows.view.actions()]
        with self.timed(title.lower()):
            next(each for each in actions if each.text().replace("&", "").startswith(title)).trigger()
            self.settle()
            dialog = QApplication.activeModalWidget()
            fill_in(dialog)
            wait_until(lambda: not dialog.pause.isActive() and self.window.runner.idle, 600)
            click(dialog.confirm)
            self.settle()
        assert self.work.draft.recipe.steps, dialog.problem.text()
        self.command("undo")

    def steps(self):
        number, category = self.first_predictor("number"), self.first_predictor("category")
        middle = str(sorted(number.by_level[number.by_level > 0])[len(number.by_level) // 4])

        def above_middle(editor):
            self.pick(editor.column, editor.column.findText(number.name))
            editor.value.setText(middle)

        def recode(dialog):
            self.pick(dialog.column, dialog.column.findText(number.name))
            dialog.values.search.setText("1")
            self.settle()
            dialog.values.model.replace([0, 1], middle)

        def choose_file(button_title, path):
            def choose(dialog):
                dialogs.ask_to_open = lambda *_: path
                dialogs.ask_to_open_several = lambda *_: [path]
                click(button_named(dialog, button_title))
                self.settle()

            return choose

        def untick_and_tick(dialog):
            for title in ("Untick all", "Tick all"):
                click(button_named(dialog, title))

        other, regions = Path("other.csv").resolve(), Path("regions.csv").resolve()
        with self.path.open() as lines:
            other.write_text("".join(islice(lines, 200)))
        values = category.cells.texts.to_pylist()
        regions.write_text(f"{category.name},region\n" + "".join(f"{each},near {each}\n" for each in values))
        self.step("Filter rows", lambda dialog: above_middle(dialog.editor))
        with self.timed("redo and undo"):
            self.command("redo")
            self.command("undo")
        self.step("Remove duplicate rows", untick_and_tick)
        self.step("Recode", recode)
        self.step("Make a target", lambda dialog: above_middle(dialog.rule))
        self.step("Test on marked rows", lambda dialog: above_middle(dialog.editor))
        self.step("Stack", choose_file("Add files", other))
        self.step("Test on another sheet", choose_file("Choose a file", other))
        self.step("Look up", choose_file("Choose a file", regions))
        view = self.work.data.rows.view
        view.setCurrentIndex(view.rows.index(5, 0))
        self.step("Correct this cell", lambda dialog: dialog.value.setText(middle))

    def filter_again(self):
        """On a large file, which is read again for the filter and for its undoing."""

        def above_zero(dialog):
            dialog.editor.value.setText("0")

        self.step("Filter rows", above_zero)

    def run(self):
        with self.timed("the wizard, with each choice kept against a crash"):
            self.start_wizard()
            while self.wizard.nextId() >= 0:
                pause(0.02)
                self.next()
        with self.timed("Run to rows"):
            self.finish(wait=False)
            wait_until(lambda: self.work.results and self.work.results.pages, 600)
        with self.timed("rows to verdict, scrolling meanwhile"):
            while self.window.runner.busy:
                if page := self.work.results.pages.get(ROWS):
                    bar = page.rows.view.verticalScrollBar()
                    bar.setValue((bar.value() + 997) % bar.maximum())
                pause(0.1)
        with self.timed("verdict to the whole report"):
            self.settle()
            report = self.show_tab(REPORT)
        with self.timed("the report's details"):
            click(button_named(report, "Show details"))
            wait_until(lambda: not report.building)

    def results(self):
        tabs = self.work.results.tabs
        with self.timed("each result page"):
            for tab in filter(tabs.isTabEnabled, (NEW, THRESHOLD, TEST, ROWS)):
                page = self.show_tab(tab)
                pause(0.05)
        view = page.rows.view
        with self.timed("scroll to 40 places"):
            for step in range(40):
                view.verticalScrollBar().setValue(step * view.verticalScrollBar().maximum() // 40)
                pause(0.01)
        with self.timed("sort"):
            view.horizontalHeader().setSortIndicator(0, Qt.SortOrder.DescendingOrder)
            self.settle()
        with self.timed("select all"):
            view.selectAll()
            pause(0.01)
        with self.timed("search"):
            page.rows.search.setText("type 19")
            self.settle()

    def threshold(self):
        page = self.show_tab(THRESHOLD)
        with self.timed("move the threshold 20 times"):
            for step in range(20):
                if hasattr(page, "slider"):
                    page.slider.setValue(20 * step)
                else:
                    page.numbers[1].setValue(2 + step)
                pause(0.01)
        with self.timed("find and use the best threshold"):
            click(page.best_button)
            self.settle()
            click(page.use_button)
            self.settle()
            self.show_tab(REPORT)

    def runs(self):
        self.work.draft.edit(model="logistic", strategy="random-under")
        self.rebalance(strategy=None)
        with self.timed("the list of runs, and back to the first"):
            self.show_tab(RUNS)
            self.pick(self.work.results.choice, 0)
            self.show_tab(REPORT)

    def saving(self, step, command, name):
        dialogs.ask_to_save = lambda *_: Path(name).resolve()
        with self.timed(step):
            self.command(command)
        assert Path(name).exists()

    def export(self):
        self.saving("export", "export", "out.csv")
        self.saving("save the report as PDF", "save_report", "out.pdf")

    def workbook(self):
        self.saving("export a workbook", "export", "out.xlsx")

    def project(self):
        self.saving("save the project", "save", "out.evensheet")
        with self.timed("open the project"):
            self.open(Path("out.evensheet").resolve())
            self.show_tab(REPORT)

    def score(self):
        """The file itself, with a column renamed."""
        renamed, name = Path("next.csv").resolve(), self.first_predictor("number").name
        with self.path.open() as lines, renamed.open("w") as copy:
            copy.write(next(lines).replace(name, f"{name} new", 1))
            copy.writelines(islice(lines, _SCORED_ROWS))
        dialogs.ask_to_open = lambda *_: renamed
        with self.timed("match a file to score"):
            self.command("score")
        with self.timed("score it, with reasons"):
            while dialog := QApplication.activeModalWidget():
                click(dialog.confirm)
                self.settle()
        page = self.work.scoring.page
        with self.timed("ten rows' reasons, and each tab"):
            for position in range(10):
                page.rows.view.selectRow(position)
                self.settle()
            for tab in range(page.tabs.count()):
                page.tabs.setCurrentIndex(tab)
                pause(0.1)

    def compare(self):
        self.work.compare()
        self.next()
        with self.timed("compare"):
            self.finish()

    def cancel(self):
        for strategy, wait in (("smote", 1), ("smote", 3), ("enn", 6)):
            self.work.draft.edit(strategy=strategy, model="auto")
            self.rebalance(wait=False, strategy=None)
            pause(wait)
            with self.timed(f"cancel {strategy} after {wait} s, until the work stops"):
                self.window.runner.cancel()
                wait_until(lambda: threading.active_count() == 1)


def main(path, title, *tours):
    qt = QApplication([])
    QStandardPaths.setTestModeEnabled(True)
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    theme.follow_system(qt)
    keep_window_responsive(qt)
    dialogs.may_replace = lambda *_: True
    QMessageBox.exec = lambda box: (box.button(box.StandardButton.Discard) or box.buttons()[0]).click()
    path = Path(path).resolve()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        app = Tours(MainWindow(), path, title)
        app.window.show()
        app.window.activateWindow()
        pause(0.1)
        try:
            for tour in ("libraries", "opening", *tours):
                getattr(app, tour)()
        finally:
            app.window.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
