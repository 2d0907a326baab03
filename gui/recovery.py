"""Keeps one window's unsaved choices on disk until it closes, and finds those of a window that never did."""

import uuid
from contextlib import suppress
from pathlib import Path

import msgspec
from PySide6.QtCore import QLockFile, QStandardPaths

from engine import disk
from engine.errors import UserError
from engine.files.saving import save_all
from engine.progress import Progress
from engine.project.recovery import Recovery

_PRIVATE_FOLDER = 0o700
_PRIVATE_FILE = 0o600


def recovery_folder() -> Path:
    return (
        Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation))
        / "recovery"
    )


class RecoveryFile:
    """Its lock tells other windows that its owner is still running."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path or recovery_folder() / f"{uuid.uuid4().hex}.json"
        self._lock = QLockFile(str(self._path.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # Only the end of its process frees it, however old it is.

    def claim(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    def read(self) -> Recovery | None:
        with suppress(OSError, msgspec.MsgspecError):
            return msgspec.json.decode(disk.read_input(self._path), type=Recovery)
        return None

    def write(self, recovery: Recovery) -> None:
        """A full or read-only disk must not get in the way of the work itself."""
        content = msgspec.json.encode(recovery)
        with suppress(OSError, UserError):
            self._path.parent.mkdir(_PRIVATE_FOLDER, parents=True, exist_ok=True)
            if self.claim():
                self._path.touch(_PRIVATE_FILE)  # A replaced file keeps its permissions.
                save_all({self._path: lambda stream: stream.write(content)}, [], True, Progress())

    def release(self) -> None:
        self._lock.unlock()

    def remove(self) -> None:
        disk.discard(self._path)
        self.release()


def claim_abandoned() -> tuple[RecoveryFile, Recovery] | None:
    """The latest choices that no running window owns."""
    saved_at = {}
    for path in recovery_folder().glob("*.json"):
        with suppress(OSError):
            saved_at[path] = path.stat().st_mtime
    for path in sorted(saved_at, key=saved_at.__getitem__, reverse=True):
        file = RecoveryFile(path)
        if file.claim():
            if recovery := file.read():
                return file, recovery
            file.remove()
    return None
