"""Saving and opening projects, knowing what is unsaved, and bringing choices back after a crash.

Like the window, it imports nothing heavy until a file is open.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QMessageBox, QWidget

from engine import PROJECT_SUFFIX, words
from engine.progress import Progress
from engine.project.recovery import Recovery, recovery_of
from engine.recipe import Recipe
from gui import dialogs
from gui.recovery import RecoveryFile, claim_abandoned
from gui.widgets import Action, confirm

if TYPE_CHECKING:
    from engine.prepare.sources import Sources
    from engine.table.table import Table
    from gui.snapshots import OpenedProject
    from gui.state import State
    from gui.window import MainWindow
    from gui.workspace import Workspace

_Button = QMessageBox.StandardButton
# Freeing a wide table takes as long as showing the next, so it waits for its own turn.
_TIDYING_PAUSE_MS = 200


class _Work(NamedTuple):
    """What a save would keep. Which page is showing is no work."""

    recipe: Recipe
    sources: "Sources"
    outcomes: tuple[object, ...]

    @staticmethod
    def of(workspace: "Workspace") -> "_Work":
        results = workspace.results.results if workspace.results else []
        # A report that fills in after a save is no new work: the save has it too.
        outcomes: list[object] = [(result.run.plan, result.report is not None) for result in results]
        if workspace.comparison and workspace.comparison.leaderboard:
            outcomes.append(workspace.comparison.leaderboard)
        return _Work(workspace.draft.state.recipe, workspace.draft.state.sources, tuple(outcomes))


def is_project(origin: Path | str) -> bool:
    return isinstance(origin, Path) and origin.suffix.lower() == PROJECT_SUFFIX


def _ask_to_save(parent: QWidget, text: str) -> QMessageBox.StandardButton:
    buttons = _Button.Save | _Button.Discard | _Button.Cancel
    box = QMessageBox(QMessageBox.Icon.NoIcon, "EvenSheet", text, buttons, parent)
    box.setDefaultButton(_Button.Save)
    box.button(_Button.Discard).setText("Discard")
    box.exec()
    box.deleteLater()
    return box.standardButton(box.clickedButton())


class Projects(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        self._runner = window.runner
        self._banner = window.banner
        self.path: Path | None = None
        self._saved: _Work | None = None
        """The work as it was opened or last saved. None if it was unsaved from the start."""
        self._sources_of: dict[Table, Sources] = {}
        self._tidying = QTimer(self, singleShot=True, interval=_TIDYING_PAUSE_MS)
        self._tidying.timeout.connect(self._forget_unused_tables)
        self._recovery_file = RecoveryFile()
        self._kept: Recovery | None = None
        self._offered: RecoveryFile | None = None
        self._runner.busy_changed.connect(self._follow_work)
        self._offer_recovery()

    @property
    def is_modified(self) -> bool:
        workspace = self._window.workspace
        return workspace is not None and _Work.of(workspace) != self._saved

    def follow(self, workspace: "Workspace", is_modified: bool) -> None:
        """Starts on the window's new workspace."""
        self._runner.cancel(self)
        self.path = None
        self._saved = None if is_modified else _Work.of(workspace)
        self._sources_of = {}
        workspace.draft.changed.connect(self._follow_work)
        workspace.draft.first_drawn.connect(self._take_as_opened)
        self._follow_work()

    def _take_as_opened(self) -> None:
        """A large file that was only read holds no work to save."""
        if self._saved and not self.path and (workspace := self._window.workspace):
            self._saved = _Work.of(workspace)
            self._follow_work()

    def _follow_work(self) -> None:
        if not (workspace := self._window.workspace):
            return
        state = workspace.draft.state
        self._sources_of.setdefault(state.table, state.sources)
        self._tidying.start()
        name = self.path.name if self.path else state.sources.main.source.name
        self._window.setWindowTitle(f"{name}[*] – EvenSheet")
        self._window.setWindowModified(self.is_modified)
        self._keep_choices(state)

    def _forget_unused_tables(self) -> None:
        workspace = self._window.workspace
        if not workspace or self._runner.busy:
            return
        used = [workspace.draft.state.table]
        if workspace.results:
            used += [result.run.dataset.table for result in workspace.results.results]
        if workspace.comparison:
            used.append(workspace.comparison.dataset.table)
        self._sources_of = {table: sources for table, sources in self._sources_of.items() if table in used}

    def may_leave(self, after_saving: Callable[[], object]) -> bool:
        """Whether the work on screen may go now. If the user saves it first, `after_saving` tries again."""
        workspace = self._window.workspace
        if not workspace:
            return True
        if not self.is_modified:
            return self._may_stop_job()
        details = "A project holds the data, your choices and the results. Your source file is not affected."
        if workspace.has_unexported_work:
            details = f"The balanced rows have not been exported. {details}"
        answer = _ask_to_save(self._window, f"Save your work before leaving it?\n\n{details}")
        if answer == _Button.Save:
            self.save(after_saving)
        return answer == _Button.Discard

    def _may_stop_job(self) -> bool:
        question = "Stop the job that is running?"
        return not self._runner.busy or confirm(self._window, question, "It will leave no result.", "Stop it")

    def save(self, then: Callable[[], object] | None = None) -> None:
        if self.path:
            self._write(self.path, overwrite=True, then=then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        if not (workspace := self._window.workspace):
            return
        stem = Path(self.path or workspace.draft.state.sources.main.source.name).stem
        formats = {PROJECT_SUFFIX: "EvenSheet project, with the data"}
        path = dialogs.ask_to_save(self._window, "Save the project", stem, formats)
        if path and dialogs.may_replace(self._window, [path]):
            self._write(path.absolute(), overwrite=path.exists(), then=then)

    def _write(self, path: Path, overwrite: bool, then: Callable[[], object] | None) -> None:
        from engine import jobs
        from gui.snapshots import project_of

        if not (workspace := self._window.workspace):
            return
        project, work = project_of(workspace, self._sources_of), _Work.of(workspace)
        name = words.quoted(path.name)

        def done(_: None) -> None:
            self._mark_saved(path, work)
            self._banner.tell(
                f"Saved {name}. It holds your data, so share it as carefully as the source file."
            )
            if then:
                then()

        self._banner.tell(f"Saving {name}…")
        # In a lane of its own, so that saving stops no job.
        self._runner.start(partial(jobs.save_project, project, path, overwrite), done, lane=self)

    def _mark_saved(self, path: Path, work: _Work) -> None:
        self.path = path
        self._saved = work
        dialogs.add_recent(path.resolve())
        self._follow_work()

    def open(self, path: Path, then: Callable[["Workspace"], None] | None = None) -> None:
        def work(progress: Progress) -> "OpenedProject":
            progress.step("Getting ready")
            from gui.snapshots import OpenedProject

            return OpenedProject.read(path, progress)

        def done(opened: "OpenedProject") -> None:
            workspace = self._window.show_state(opened.state.sources.main.source.path or "", opened.state)
            opened.show_in(workspace)
            self._sources_of = dict(opened.project.sources_of)
            self._mark_saved(path.absolute(), _Work.of(workspace))
            if then:
                then(workspace)
            self._check_sources(workspace)

        self._banner.hide()
        self._runner.start(work, done)

    def _check_sources(self, workspace: "Workspace") -> None:
        from engine import jobs

        def offer(changed: list[Path]) -> None:
            if changed:
                names = words.names(path.name for path in changed)
                self._banner.tell(
                    f"Changed since this project was saved: {names}. You are looking at the data as it was then.",
                    "warning",
                    [("Reload and replay the steps", partial(self._reload, workspace, changed))],
                )

        self._runner.start(partial(jobs.changed_files, workspace.draft.state.sources), offer, lane=workspace)

    def _reload(self, workspace: "Workspace", changed: list[Path]) -> None:
        from engine import jobs
        from engine.runs import with_plain_steps
        from gui.state import State

        if not self._may_stop_job():
            return
        old = workspace.draft.state

        def work(progress: Progress) -> State:
            sources = jobs.reload_sources(old.sources, changed, old.recipe.reading, progress)
            # The file may now have another decimal mark or day order than the steps were typed for.
            return State.of(sources, with_plain_steps(old.recipe, old.table), progress)

        def done(state: State) -> None:
            workspace.draft.take(state)
            workspace.draft.history.clear()  # Its recipes are for the file as it was read before.
            workspace.setCurrentWidget(workspace.data)
            sentences = ["The data is reloaded.", *(state.dataset.changes if state.dataset else ())]
            if workspace.results:
                sentences.append("The runs so far keep the data that they were made on.")
            self._banner.tell(" ".join(sentences))

        self._runner.start(work, done)

    def _keep_choices(self, state: "State") -> None:
        path = self.path or state.sources.main.source.path
        recovery = None
        if path and self.is_modified:
            saved_steps = self._saved.recipe.steps if self.path and self._saved else ()
            recovery = recovery_of(str(path), state.recipe, state.column_roles, saved_steps)
        if recovery == self._kept:
            return
        self._kept = recovery
        if recovery:
            self._recovery_file.write(recovery)
        else:
            self._recovery_file.remove()

    def _offer_recovery(self) -> None:
        banner = self._window.start.recovery
        banner.hide()
        self._offered = None
        if not (abandoned := claim_abandoned()):
            return
        file, recovery = abandoned
        self._offered = file

        def discard() -> None:
            file.remove()
            self._offer_recovery()

        name = words.quoted(Path(recovery.path).name)
        actions: list[Action] = [
            ("Bring them back", partial(self._recover, file, recovery)),
            ("Discard them", discard),
        ]
        banner.tell(f"EvenSheet closed before your choices for {name} were saved.", "warning", actions)

    def _recover(self, file: RecoveryFile, recovery: Recovery) -> None:
        def announce() -> None:
            file.remove()
            text = "Your choices are back. Runs that were not saved need to be made again."
            if recovery.steps_left_out:
                steps = words.count(recovery.steps_left_out, "step")
                self._banner.tell(f"{text} Not kept, for holding cells of your data: {steps}.", "warning")
            else:
                self._banner.tell(text)

        def hear(refusal: str) -> None:
            if refusal:
                self._banner.tell(f"Your choices could not be brought back. {refusal}", "problem")
            else:
                announce()

        def adopt(workspace: "Workspace") -> None:
            workspace.draft.adopt(recovery.recipe(workspace.draft.recipe.steps), hear)

        path = Path(recovery.path)
        if is_project(path):
            self.open(path, adopt)
        else:
            self._window.load(path, recovery.recipe(), None, is_modified=True, then=announce)

    def close(self) -> None:
        """A clean end leaves nothing behind. An offer that got no answer is made again next time."""
        self._recovery_file.remove()
        if self._offered:
            self._offered.release()
