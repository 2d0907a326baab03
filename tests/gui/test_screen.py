import pytest
from PySide6.QtCore import QRect, QSettings
from PySide6.QtWidgets import QWidget

from gui.manual import Manual
from gui.screen import FRAME
from gui.window import MainWindow

LAPTOP = QRect(0, 0, 1280, 672)  # 1080p at 150%, less the taskbar of Windows 11.


@pytest.fixture
def screen(qapp, monkeypatch):
    """Pretends that the screen has the given free area."""

    def pretend(available):
        monkeypatch.setattr(type(qapp.primaryScreen()), "availableGeometry", lambda _: available)
        monkeypatch.setattr(type(qapp.primaryScreen()), "availableSize", lambda _: available.size())

    return pretend


@pytest.fixture
def new_window(app, qtbot):
    def open_another(left_at=None):
        if left_at:
            earlier = QWidget()
            earlier.setGeometry(left_at)
            QSettings().setValue("geometry", earlier.saveGeometry())
        window = MainWindow()
        qtbot.addWidget(window)
        return window

    return open_another


@pytest.mark.parametrize("available", [LAPTOP, LAPTOP.translated(0, 48)], ids=["taskbar below", "above"])
def test_the_first_window_fits_with_its_title_bar(screen, new_window, available):
    screen(available)
    assert new_window().geometry().marginsAdded(FRAME) == available


def test_a_window_is_restored_where_it_was_left(new_window):
    assert new_window(QRect(20, 60, 770, 450)).geometry() == QRect(20, 60, 770, 450)


def test_a_window_left_on_a_larger_screen_is_brought_within_this_one(screen, new_window):
    screen(LAPTOP)
    window = new_window(QRect(10, 100, 770, 690))
    assert LAPTOP.contains(window.geometry().marginsAdded(FRAME))


def test_wizards_and_the_manual_fit(app, screen, folder):
    screen(LAPTOP)
    app.open(folder / "in.csv")
    for dialog in (Manual(app.window), app.start_wizard()):
        assert dialog.size().grownBy(FRAME).height() <= LAPTOP.height()
