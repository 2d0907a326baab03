import gc
import threading

import pytest
from PySide6.QtCore import QSettings, QStandardPaths
from PySide6.QtWidgets import QFileDialog, QMessageBox

from gui import faults, recovery, theme
from gui.window import MainWindow
from tests.gui.driver import Driver
from tests.tables import mixed


@pytest.fixture(scope="session", autouse=True)
def look(qapp):
    qapp.setOrganizationName("EvenSheet tests")
    QStandardPaths.setTestModeEnabled(True)
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    theme.follow_system(qapp)


@pytest.fixture
def answers(monkeypatch):
    """What the user will say to dialogs. `asked` gathers the questions."""

    class Answers:
        to_open = to_save = ""
        agree = True
        save_work = False
        asked = ()

    def question(box):
        given.asked += (box.text(),)
        buttons = QMessageBox.StandardButton
        if not given.agree:
            box.button(buttons.Cancel).click()
        else:
            (box.button(buttons.Save if given.save_work else buttons.Discard) or box.buttons()[0]).click()

    def several(*_):
        paths = given.to_open if isinstance(given.to_open, list) else [given.to_open]
        return [str(path) for path in paths if path], ""

    given = Answers()
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_, **__: (str(given.to_open), ""))
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", several)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(given.to_save), ""))
    monkeypatch.setattr(QMessageBox, "exec", question)
    return given


@pytest.fixture
def app(qtbot, folder, answers, monkeypatch):
    """A window that must end with no fault and no thread left."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder / "settings"))
    monkeypatch.setattr(faults, "log_path", lambda: folder / "faults.log")
    monkeypatch.setattr(recovery, "recovery_folder", lambda: folder / "settings" / "recovery")
    mixed(no=700, yes=100).to_csv("in.csv", index=False)
    gc.disable()  # As in the app: a collection on a worker thread could destroy widgets there.
    window = MainWindow()
    qtbot.addWidget(window, before_close_func=lambda _: vars(answers).update(agree=True, save_work=False))
    window.show()
    yield Driver(window)
    gc.collect()
    gc.enable()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("evensheet")]
    assert not (folder / "faults.log").exists(), (folder / "faults.log").read_text()
