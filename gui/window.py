"""The main window: menus, the progress strip, messages, and opening files.

It imports nothing heavy, so that it is on screen at once. The engine and the pages load on the worker.
"""

import importlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QSettings, QSize, Qt
from PySide6.QtGui import (
    QAction,
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QFileOpenEvent,
    QKeySequence,
)
from PySide6.QtWidgets import (
    QApplication,
    QMainWindow,
    QMenu,
    QMessageBox,
    QProgressBar,
    QStackedWidget,
)

from engine import SAMPLE, VERSION
from engine.errors import OUT_OF_MEMORY, NeedsImportOptions, UserError
from engine.progress import Progress
from engine.recipe import Reading, Recipe
from gui import dialogs, theme
from gui.faults import FaultDialog
from gui.manual import Manual
from gui.pages.start import StartPage
from gui.tasks import TaskRunner
from gui.widgets import Banner, button, column, confirm, label, no_mnemonic, panel, row

if TYPE_CHECKING:
    from engine.table.table import Table
    from gui.draft import State
    from gui.workspace import Workspace

_ABOUT = (
    f"EvenSheet {VERSION}\n\nRebalances a spreadsheet that has a rare class, and says whether that helped. "
    "It uses no network.\n\n"
    "Built with Qt and PySide6 (under the LGPL), scikit-learn, imbalanced-learn, pandas, NumPy, SciPy, "
    "Apache Arrow, calamine, openpyxl and pyqtgraph. The installers hold their licences, in "
    "THIRD-PARTY-NOTICES.txt."
)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("EvenSheet")
        self.setAcceptDrops(True)
        self.runner, self.banner, self.pages = TaskRunner(self), Banner(), QStackedWidget()
        self.workspace: Workspace | None = None
        self.start = StartPage(self.browse, self.paste, self.open)
        self.pages.addWidget(self.start)
        self.step, self.bar = (label(wrap=False), QProgressBar())
        self.bar.setTextVisible(False)
        self.bar.setMaximum(1000)
        self.step.setMinimumWidth(300)
        self.bar.setAccessibleName("Progress")
        self.cancel_button = button("Cancel", self.runner.cancel)
        self.cancel_button.setShortcut(QKeySequence("Esc"))
        self.strip = panel(row(self.step, self.bar, self.cancel_button, margin=8, stretch=self.bar))
        self.setCentralWidget(
            panel(column(self.banner, self.pages, self.strip, margin=4, stretch=self.pages))
        )

        self.commands: dict[str, QAction] = {}
        self._conditions: dict[QAction, Callable[[Workspace], object]] = {}
        self._add_menus()
        self.runner.progressed.connect(self._show_progress)
        self.runner.busy_changed.connect(self._follow_runner)
        self.runner.failed.connect(self.show_error)
        self._follow_runner()
        self.resize(QSize(1280, 760).boundedTo(self.screen().availableSize()))
        if geometry := QSettings().value("geometry"):
            self.restoreGeometry(geometry)

    def _add_menus(self) -> None:
        self.tools = self.addToolBar("Tools")
        self.tools.setMovable(False)
        self.tools.toggleViewAction().setVisible(False)
        self.tools.setIconSize(QSize(20, 20))
        self.tools.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)

        def add(
            menu: QMenu, name: str, title: str, keys: str, slot: Callable[[], object], tool: bool = False
        ) -> QAction:
            action = self.commands[name] = menu.addAction(title, QKeySequence(keys), slot)
            if tool:
                action.setIcon(theme.icon(name))
                self.tools.addAction(action)
            return action

        def add_job(
            menu: QMenu,
            name: str,
            title: str,
            keys: str,
            when: Callable[["Workspace"], object],
            tool: bool = False,
        ) -> None:
            self._conditions[add(menu, name, title, keys, lambda: getattr(self.workspace, name)(), tool)] = (
                when
            )

        file, jobs, help_menu = (self.menuBar().addMenu(title) for title in ("&File", "&Balance", "&Help"))
        add(file, "open", "&Open…", "Ctrl+O", self.browse, tool=True)
        self._recent = file.addMenu("Open &recent")
        self._recent.aboutToShow.connect(self._list_recent)
        add(file, "sample", "Open the sa&mple", "", partial(self.open, SAMPLE))
        add(file, "paste", "&Paste cells", "Ctrl+V", self.paste)
        self._conditions[add(file, "import", "&Import options…", "Ctrl+I", self.reimport)] = lambda _: (
            not self.runner.busy
        )
        file.addSeparator()
        add_job(jobs, "rebalance", "&Rebalance…", "Ctrl+R", lambda work: work.can_start, tool=True)
        add_job(jobs, "compare", "&Find the best for me…", "Ctrl+B", lambda work: work.can_start, tool=True)
        add_job(jobs, "score", "&Score new rows…", "Ctrl+N", lambda work: work.can_start, tool=True)
        add_job(file, "export", "&Export…", "Ctrl+E", lambda work: work.can_export, tool=True)
        add_job(
            file, "save_report", "Save report as P&DF…", "Ctrl+P", lambda work: work.can_start and work.result
        )
        add_job(file, "save_recipe", "&Save recipe…", "Ctrl+S", lambda work: work.can_start)
        add_job(file, "apply_recipe", "&Apply a recipe…", "Ctrl+L", lambda _: not self.runner.busy)
        file.addSeparator()
        add(file, "quit", "&Quit", "Ctrl+Q", self.close)
        add(help_menu, "help", "&Manual", "F1", lambda: Manual(self).show(), tool=True)
        add(
            help_menu,
            "about",
            "&About EvenSheet",
            "",
            lambda: QMessageBox.about(self, "About EvenSheet", _ABOUT),
        )

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in dialogs.recent_files():
            self._recent.addAction(no_mnemonic(str(path)), partial(self.open, path))

    def _follow_runner(self) -> None:
        self.strip.setVisible(self.runner.busy)
        self.tools.setVisible(self.workspace is not None)
        for action, when in self._conditions.items():
            action.setEnabled(bool(self.workspace and when(self.workspace)))

    def _show_progress(self, step: str, share_done: float) -> None:
        self.step.setText(f"{step}…")
        self.bar.setMaximum(1000 if share_done else 0)
        self.bar.setValue(round(1000 * share_done))

    def show_error(self, error: BaseException) -> None:
        if isinstance(error, UserError | MemoryError):
            self.banner.tell(str(error) if isinstance(error, UserError) else OUT_OF_MEMORY, "problem")
        elif isinstance(error, KeyboardInterrupt):
            self.close()
        elif not self.findChildren(FaultDialog):
            FaultDialog(QApplication.activeModalWidget() or self, error).open()

    def warm_up(self) -> None:
        """Loads the libraries while the user is choosing a file."""

        def load(progress: Progress) -> None:
            for module in (
                "gui.workspace",
                "gui.wizards.importing",
                "pandas",
                "openpyxl",
                "engine.models.classifiers",
            ):
                progress.check()
                importlib.import_module(module)

        self.runner.start(load, lambda _: None, lane="libraries")

    def _may_discard(self) -> bool:
        if not (self.workspace and self.workspace.has_unexported_work):
            return True
        return confirm(
            self,
            "The balanced rows have not been exported.",
            "They will be lost. Your source file is not affected.",
            "Discard them",
        )

    def browse(self) -> None:
        if path := dialogs.ask_to_open(self, "Open a spreadsheet"):
            self.open(path)

    def paste(self) -> None:
        if "\n" in (text := QApplication.clipboard().text()).strip():
            self.open(text)
        else:
            self.banner.tell(
                "The clipboard holds no table. Copy a range of cells, with its header, and paste again.",
                "problem",
            )

    def open(self, origin: Path | str) -> None:
        """Opens a file, or pasted text."""
        if self._may_discard():
            self._load(origin, Recipe(), None)

    def _load(self, origin: Path | str, recipe: Recipe, table: "Table | None") -> None:
        def work(progress: Progress) -> "State":
            progress.step("Getting ready")
            importlib.import_module("gui.workspace")
            from engine import jobs
            from gui.draft import State

            return State.of(table or jobs.open_table(origin, recipe.reading, progress), recipe, progress)

        def failed(error: Exception) -> None:
            self.show_error(error)
            if isinstance(error, NeedsImportOptions):
                self.banner.tell(
                    str(error), "problem", [("Import options…", lambda: self._ask_how(origin, recipe, None))]
                )

        self.banner.hide()
        self.runner.start(work, partial(self._show_file, origin, table is None), failed=failed)

    def _show_file(self, origin: Path | str, first_look: bool, state: "State") -> None:
        from gui.workspace import Workspace

        if self.workspace:
            self.runner.cancel_all()
            self.pages.removeWidget(self.workspace)
            self.workspace.deleteLater()
        self.workspace = Workspace(self.runner, self.banner, origin, state, self.reimport)
        self.pages.setCurrentIndex(self.pages.addWidget(self.workspace))
        self.setWindowTitle(f"{state.table.source.name} – EvenSheet")
        if isinstance(origin, Path) and origin != SAMPLE:
            dialogs.add_recent(origin.resolve())
        if first_look and state.table.doubts:
            self.reimport()
        self.warm_up()

    def reimport(self) -> None:
        if self.workspace:
            self._ask_how(
                self.workspace.origin, self.workspace.draft.recipe, self.workspace.draft.state.table
            )

    def _ask_how(self, origin: Path | str, recipe: Recipe, table: "Table | None") -> None:
        from gui.wizards.importing import ImportDialog

        def reopen(chosen: "Table", reading: Reading) -> None:
            if chosen is not table and self._may_discard():
                same_columns = recipe.seen_columns == tuple(found.name for found in chosen.columns)
                self._load(
                    origin,
                    replace(recipe, reading=reading) if same_columns else Recipe(reading=reading),
                    chosen,
                )

        dialog = ImportDialog(self, self.runner, origin, recipe.reading, table)
        dialog.chosen.connect(reopen)
        dialog.open()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open(Path(next(url for url in event.mimeData().urls() if url.isLocalFile()).toLocalFile()))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.open(Path(event.file()))
        return False

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_discard():
            event.ignore()
            return
        QSettings().setValue("geometry", self.saveGeometry())
        self.hide()
        self.runner.shut_down()
