"""Python's lock and its garbage collector, set up so that neither stalls the window."""

import gc
import sys

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication

# Each call from Qt into Python waits this long for a busy worker, and one repaint makes hundreds.
_THREAD_SWITCH_SECONDS = 0.0002
_COLLECT_INTERVAL_MS = 500
# More new modules than this mean that a library has been loaded.
_MODULES_IN_A_LIBRARY = 20
# Python's own classic thresholds: new objects before a collection, and collections before a deeper one.
_YOUNG_OBJECTS_LIMIT = 700
_YOUNG_COLLECTIONS_LIMIT = 10
_MAX_OBJECTS_TO_COLLECT_AT_ONCE = 60_000  # About 30 ms. Thousands of columns make more.
_ACTIVE = Qt.ApplicationState.ApplicationActive


class Collector(QObject):
    """Collecting on a worker could destroy widgets there, so the main thread collects, a little at a time.

    What would be slow waits until the user is in another program.
    """

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._frozen_modules = 0
        self._old_objects = 0
        """About as many as a full collection would go through."""

    def collect_some(self) -> None:
        young_objects, _, young_collections = gc.get_count()
        may_stall = QGuiApplication.applicationState() != _ACTIVE
        is_quick = self._old_objects + young_objects < _MAX_OBJECTS_TO_COLLECT_AT_ONCE
        if len(sys.modules) > self._frozen_modules + _MODULES_IN_A_LIBRARY:
            self._freeze()
        elif young_collections > _YOUNG_COLLECTIONS_LIMIT and (is_quick or may_stall):
            gc.collect()
            self._old_objects = len(gc.get_objects())
        elif young_objects > _YOUNG_OBJECTS_LIMIT:
            self._old_objects += young_objects - gc.collect(1)

    def _freeze(self) -> None:
        """What a library makes on loading stays, and going through it takes a tenth of a second."""
        gc.freeze()
        self._frozen_modules = len(sys.modules)
        self._old_objects = 0

    def follow_state(self, state: Qt.ApplicationState) -> None:
        """A file that was open at a freeze was frozen too, and would stay in memory after it is closed."""
        if state != _ACTIVE:
            gc.unfreeze()
            gc.collect()
            self._freeze()


def keep_window_responsive(app: QGuiApplication) -> None:
    sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
    gc.disable()
    collector = Collector(app)
    app.applicationStateChanged.connect(collector.follow_state)
    timer = QTimer(collector, interval=_COLLECT_INTERVAL_MS)
    timer.timeout.connect(collector.collect_some)
    timer.start()
