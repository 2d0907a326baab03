"""Keeps a window, with its title bar, within the part of the screen that the taskbar leaves."""

from PySide6.QtCore import QMargins, QSize
from PySide6.QtWidgets import QWidget

# A frame cannot be measured until its window is shown. This is that of Windows, which is the thickest.
FRAME = QMargins(8, 32, 8, 8)


def resize_within_screen(window: QWidget, width: int, height: int) -> None:
    """All that a dialog needs, since Qt places dialogs within the screen."""
    room = window.screen().availableSize().shrunkBy(FRAME)
    window.resize(QSize(width, height).boundedTo(room))


def place_main_window(window: QWidget, size: QSize, saved_geometry: bytes | None) -> None:
    """Where the user left it, as far as today's screen allows. At first it is centred."""
    is_restored = saved_geometry is not None and window.restoreGeometry(saved_geometry)
    if window.isMaximized() or window.isFullScreen():
        return
    room = window.screen().availableGeometry().marginsRemoved(FRAME)
    area = window.geometry()
    area.setSize((area.size() if is_restored else size).boundedTo(room.size()))
    if is_restored:
        area.moveLeft(min(max(area.left(), room.left()), room.right() + 1 - area.width()))
        area.moveTop(min(max(area.top(), room.top()), room.bottom() + 1 - area.height()))
    else:
        area.moveCenter(room.center())
    window.setGeometry(area)
