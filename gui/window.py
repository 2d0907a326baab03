"""The main window: menus, the progress strip, messages, and opening files.

It imports nothing heavy, so that it is on screen at once. The engine and the pages load on the worker.
"""

import importlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, QSize, Qt, QTimer
from PySide6.QtGui import (
    QAction,
    QCloseEvent,
    QDragEnterEvent,
    QDragMoveEvent,
    QDropEvent,
    QKeySequence,
    QUndoGroup,
)
from PySide6.QtWidgets import (
    QApplication,
    QMainWindow,
    QMenu,
    QMessageBox,
    QStackedWidget,
    QToolBar,
)

from engine import SAMPLE, VERSION
from engine.errors import OUT_OF_MEMORY, NeedsImportOptions, UserError
from engine.progress import Progress
from engine.recipe import Reading, Recipe
from engine.steps import Append
from gui import dialogs, theme
from gui.faults import FaultDialog
from gui.manual import Manual
from gui.pages.start import StartPage
from gui.progress_strip import ProgressStrip
from gui.projects import Projects, is_project
from gui.screen import place_main_window
from gui.tasks import TaskRunner
from gui.widgets import Banner, column, no_mnemonic, panel, undo_and_redo

if TYPE_CHECKING:
    from engine.table.table import Table
    from gui.state import State
    from gui.workspace import Workspace

_ABOUT = (
    f"EvenSheet {VERSION}\n\n"
    "Rebalances a spreadsheet that has a rare class, and says whether that helped. It uses no network.\n\n"
    "Built with Qt and PySide6 (under the LGPL), scikit-learn, imbalanced-learn, pandas, NumPy, SciPy, "
    "Apache Arrow, calamine, openpyxl, ReadStat, lxml, chardet and pyqtgraph. "
    "The installers hold their licences, in THIRD-PARTY-NOTICES.txt."
)
_SLOW_MODULES = ("gui.workspace", "pandas", "openpyxl", "engine.models.blend")
_FIRST_SIZE = QSize(1280, 760)  # Until the user has resized the window.
_NEW_WORK = Recipe(one_label_a_class=True)  # So that an export has the classes that the window shows.
_TOOLS = ("open", "undo", "redo", "help")


def _accept_as_copy(event: QDropEvent) -> list[Path]:
    """The dragged files. Told of a move, which Shift asks for, a file manager may delete them."""
    paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
    event.setDropAction(Qt.DropAction.CopyAction)
    event.setAccepted(bool(paths))
    return paths


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("EvenSheet")
        self.setAcceptDrops(True)
        self.runner = TaskRunner(self)
        self.workspace: Workspace | None = None
        self.banner = Banner()
        self.pages = QStackedWidget()
        self.start = StartPage(self.browse, self.paste, self.open)
        self.pages.addWidget(self.start)
        self.strip = ProgressStrip(self.runner.cancel)
        self.strip.cancel_button.setShortcut(QKeySequence("Esc"))
        layout = column(self.banner, self.pages, self.strip, margin=4, stretch=self.pages)
        self.setCentralWidget(panel(layout))

        self.projects = Projects(self)
        self.history = QUndoGroup(self)
        self.commands: dict[str, QAction] = {}
        self._add_menus()

        self.runner.progressed.connect(self.strip.show_progress)
        self.runner.busy_changed.connect(self._follow_runner)
        self.runner.failed.connect(self.show_error)
        self._follow_runner()
        place_main_window(self, _FIRST_SIZE, QSettings().value("geometry"))

    def _add_menus(self) -> None:
        def add(menu: QMenu, name: str, title: str, keys: str, slot: Callable[[], object]) -> None:
            self.commands[name] = menu.addAction(title, QKeySequence(keys), slot)

        def add_job(menu: QMenu, name: str, title: str, keys: str) -> None:
            """The command calls the workspace's method of the same name."""
            add(menu, name, title, keys, lambda: getattr(self.workspace, name)())

        file_menu = self.menuBar().addMenu("&File")
        add(file_menu, "open", "&Open…", "Ctrl+O", self.browse)
        self._recent = file_menu.addMenu("Open &recent")
        self._recent.aboutToShow.connect(self._list_recent)
        add(file_menu, "sample", "Open the sa&mple", "", partial(self.open, SAMPLE))
        add(file_menu, "paste", "&Paste cells", "Ctrl+V", self.paste)
        add_job(file_menu, "reimport", "&Import options…", "Ctrl+I")
        file_menu.addSeparator()
        add(file_menu, "save", "&Save project", "Ctrl+S", lambda: self.projects.save())
        add(file_menu, "save_as", "Save pro&ject as…", "Ctrl+Shift+S", lambda: self.projects.save_as())
        add_job(file_menu, "export", "&Export…", "Ctrl+E")
        add_job(file_menu, "save_report", "Save report as P&DF…", "Ctrl+P")
        add_job(file_menu, "save_recipe", "Save re&cipe…", "Ctrl+Shift+L")
        add_job(file_menu, "apply_recipe", "&Apply a recipe…", "Ctrl+L")
        file_menu.addSeparator()
        add(file_menu, "quit", "&Quit", "Ctrl+Q", self.close)

        edit_menu = self.menuBar().addMenu("&Edit")
        for name, action in zip(("undo", "redo"), undo_and_redo(self.history, self), strict=True):
            action.setIconText(name.capitalize())
            edit_menu.addAction(action)
            self.commands[name] = action

        balance_menu = self.menuBar().addMenu("&Balance")
        add_job(balance_menu, "rebalance", "&Rebalance…", "Ctrl+R")
        add_job(balance_menu, "compare", "&Find the best for me…", "Ctrl+B")
        add_job(balance_menu, "score", "&Score new rows…", "Ctrl+N")

        help_menu = self.menuBar().addMenu("&Help")
        add(help_menu, "help", "&Manual", "F1", lambda: Manual(self).show())
        add(help_menu, "about", "&About EvenSheet", "", self._show_about)

    def _build_toolbar(self) -> QToolBar:
        """It stands beside a workspace's stages, and goes with it."""
        toolbar = QToolBar("Tools")
        toolbar.setIconSize(QSize(18, 18))
        toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        for name in _TOOLS:
            self.commands[name].setIcon(theme.icon(name))
            toolbar.addAction(self.commands[name])
        return toolbar

    def _show_about(self) -> None:
        QMessageBox.about(self, "About EvenSheet", _ABOUT)

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in dialogs.recent_files():
            self._recent.addAction(no_mnemonic(str(path)), partial(self.open, path))

    def _follow_runner(self) -> None:
        self.strip.setVisible(self.runner.busy)
        self._enable_commands()

    def _enable_commands(self) -> None:
        workspace = self.workspace
        can_start = workspace is not None and workspace.can_start
        has_result = workspace is not None and workspace.result is not None
        enabled = {
            "reimport": workspace is not None,
            "save": workspace is not None,
            "save_as": workspace is not None,
            "apply_recipe": workspace is not None and not self.runner.busy,
            "rebalance": can_start,
            "compare": can_start,
            "score": can_start,
            "save_recipe": can_start,
            "save_report": can_start and has_result,
            "export": workspace is not None and workspace.can_export,
        }
        for name, is_enabled in enabled.items():
            self.commands[name].setEnabled(is_enabled)

    def show_error(self, error: BaseException) -> None:
        if isinstance(error, UserError):
            self.banner.tell(str(error), "problem")
        elif isinstance(error, MemoryError):
            self.banner.tell(OUT_OF_MEMORY, "problem")
        elif isinstance(error, KeyboardInterrupt):
            self.close()
        elif not self.findChildren(FaultDialog):
            FaultDialog(QApplication.activeModalWidget() or self, error).open()

    def warm_up(self) -> None:
        """Loads the libraries while the user is choosing a file."""

        def load(progress: Progress) -> None:
            for module in _SLOW_MODULES:
                progress.check()
                importlib.import_module(module)

        self.runner.start(load, lambda _: None, lane="libraries")

    def browse(self) -> None:
        if paths := dialogs.ask_to_open_several(
            self, "Open a spreadsheet or a project", dialogs.TABLES_AND_PROJECTS
        ):
            self.open_several(paths)

    def open_several(self, paths: list[Path]) -> None:
        first, *others = sorted(paths, key=dialogs.name_order)
        if not others:
            self.open(first)
        elif any(map(is_project, paths)):
            self.banner.tell("A project cannot be stacked with other files. Open it by itself.", "problem")
        elif dialogs.may_stack(self, [first, *others]):
            self._open_stacked(first, others)

    def _open_stacked(self, first: Path, others: list[Path]) -> None:
        if self.projects.may_leave(partial(self._open_stacked, first, others)):
            steps = tuple(Append(str(path.resolve())) for path in others)
            self.load(first, _NEW_WORK.edited(steps=steps), table=None, is_modified=True)

    def paste(self) -> None:
        text = QApplication.clipboard().text()
        if "\n" in text.strip():
            self.open(text)
        else:
            self.banner.tell(
                "The clipboard holds no table. Copy a range of cells, with its header, and paste again.",
                "problem",
            )

    def open(self, origin: Path | str) -> None:
        """Opens a file, a project, or pasted text."""
        if not self.projects.may_leave(partial(self.open, origin)):
            return
        if is_project(origin):
            self.projects.open(Path(origin))
        else:
            self.load(origin, _NEW_WORK, table=None)

    def load(
        self,
        origin: Path | str,
        recipe: Recipe,
        table: "Table | None",
        is_modified: bool = False,
        then: Callable[[], None] | None = None,
    ) -> None:
        """Reads `origin`, unless the import dialog has already read it into `table`."""

        def work(progress: Progress) -> "State":
            progress.step("Getting ready")
            importlib.import_module("gui.workspace")
            from engine import jobs
            from engine.prepare.sources import Sources
            from gui.state import State, fitting_recipe

            opened = table or jobs.open_table(origin, recipe.reading, progress)
            fitting = fitting_recipe(opened, recipe)
            # A large file's first rows are shown while the rest is read. A filter might leave none of them.
            if opened.is_head and not fitting.steps:
                return State.for_table(Sources(opened), opened, fitting, progress)
            return State.of(Sources(opened), fitting, progress)

        def failed(error: BaseException) -> None:
            if isinstance(error, NeedsImportOptions):
                ask = partial(self._ask_how_to_read, origin, recipe, is_modified)
                self.banner.tell(str(error), "problem", [("Import options…", ask)])
                ask()
            else:
                self.show_error(error)

        def done(state: "State") -> None:
            is_first_reading = table is None and recipe.reading == Reading()
            workspace = self.show_state(origin, state, is_modified)
            if state.table.is_head:
                workspace.draft.read_to_the_end()
            if isinstance(origin, Path) and origin != SAMPLE:
                dialogs.add_recent(origin.resolve())
            if then:
                then()
            elif is_first_reading and state.table.doubts:
                workspace.reimport()

        self.banner.hide()
        self.runner.start(work, done, failed=failed)

    def show_state(self, origin: Path | str, state: "State", is_modified: bool = False) -> "Workspace":
        from gui.workspace import Workspace

        if self.workspace:
            self.runner.cancel_all()
            self.pages.removeWidget(self.workspace)
            self.workspace.deleteLater()
        self.workspace = Workspace(self.runner, self.banner, origin, state)
        self.workspace.setCornerWidget(self._build_toolbar())
        self.history.addStack(self.workspace.draft.history)
        self.history.setActiveStack(self.workspace.draft.history)
        self.pages.setCurrentIndex(self.pages.addWidget(self.workspace))
        self.projects.follow(self.workspace, is_modified)
        self.warm_up()
        return self.workspace

    def _ask_how_to_read(self, origin: Path | str, recipe: Recipe, is_modified: bool) -> None:
        """For a file that could not be opened as it is."""
        from gui.wizards.importing import ImportDialog

        def reopen(table: "Table", reading: Reading) -> None:
            if self.projects.may_leave(partial(reopen, table, reading)):
                self.load(origin, replace(recipe, reading=reading), table, is_modified)

        ImportDialog(self, self.runner, origin, recipe.reading, None, reopen).open()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        _accept_as_copy(event)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        _accept_as_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := _accept_as_copy(event):
            # Afterwards, since the file manager stands still until the drop is over, questions included.
            QTimer.singleShot(0, self, lambda: self.open_several(paths))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.projects.may_leave(self.close):
            event.ignore()
            return
        QSettings().setValue("geometry", self.saveGeometry())
        self.hide()
        self.runner.shut_down()
        self.projects.close()
