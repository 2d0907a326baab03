"""Reads, moves and removes files that other programs may hold: Excel, a virus scanner or a sync client."""

import os
import stat
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

_PAUSES = (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.4)
"""Seconds between tries. A scanner lets go well within their sum. Excel does not, and the user is then told."""
_CLOCK_STEP_SECONDS = 2
"""The coarsest that a drive records a file's time."""

if sys.platform == "win32":
    import ctypes
    import msvcrt
    from ctypes import wintypes

    _GENERIC_READ = 0x80000000
    _SHARE_READ_WRITE_DELETE = 0x7
    _OPEN_EXISTING = 3
    _INVALID_HANDLE = wintypes.HANDLE(-1).value
    # Python has this call only in the private _winapi.
    _create_file = ctypes.WinDLL("kernel32", use_last_error=True).CreateFileW
    _create_file.restype = wintypes.HANDLE
    _create_file.argtypes = (
        wintypes.LPCWSTR,
        wintypes.DWORD,
        wintypes.DWORD,
        wintypes.LPVOID,
        wintypes.DWORD,
        wintypes.DWORD,
        wintypes.HANDLE,
    )

    def _open_shared(name: str, flags: int) -> int:
        """`open` forbids others to delete the file. Excel holds that right in OneDrive, so `open` is refused."""
        handle = _create_file(name, _GENERIC_READ, _SHARE_READ_WRITE_DELETE, None, _OPEN_EXISTING, 0, None)
        if handle == _INVALID_HANDLE:
            code = ctypes.get_last_error()
            raise OSError(None, ctypes.FormatError(code).rstrip("."), name, code)
        return msvcrt.open_osfhandle(handle, flags | os.O_NOINHERIT)

else:
    _open_shared = os.open


def input_descriptor(path: Path) -> int:
    """Every file of the user's is read through this. The caller must close it."""
    return _open_shared(str(path), os.O_RDONLY)


def open_input(path: Path) -> BinaryIO:
    return open(path, "rb", opener=lambda *_: input_descriptor(path))


def read_input(path: Path) -> bytes:
    with open_input(path) as stream:
        return stream.read()


def why_unreadable(error: OSError) -> str:
    """The cause and the remedy, to follow a sentence that names the file."""
    if isinstance(error, FileNotFoundError):
        return "There is no such file. Check its name and folder."
    if error.filename and os.path.isdir(error.filename):  # noqa: PTH112
        return "It is a folder. Choose a file."
    if isinstance(error, PermissionError):
        return (
            "Another program has locked it, or you may not read it. "
            "If it is open, close it in Excel and try again."
        )
    return f"{error.strerror or error}. Check that its drive is still connected, and try again."


def _patiently(action: Callable[[], object]) -> None:
    for pause in _PAUSES:
        with suppress(PermissionError):
            action()
            return
        time.sleep(pause)
    action()


def move(path: Path, target: Path) -> None:
    _patiently(lambda: path.replace(target))


def remove(path: Path) -> None:
    if sys.platform == "win32" and not path.is_symlink():
        with suppress(OSError):
            path.chmod(stat.S_IWRITE)  # Windows keeps a file that is marked read-only.
    _patiently(lambda: path.unlink(missing_ok=True))


def discard(path: Path) -> None:
    """For a file that does no harm if it has to stay."""
    with suppress(OSError):
        remove(path)


def is_same_file(path: Path, other: Path) -> bool:
    """False if either is missing."""
    if not (path.exists() and other.exists()):
        return False
    first, second = path.stat(), other.stat()
    if first.st_ino and second.st_ino:
        return os.path.samestat(first, second)
    # A WebDAV drive numbers every file 0. Folders cannot be compared either: one has a letter and an address.
    return (
        path.resolve().name.casefold() == other.resolve().name.casefold()
        and first.st_size == second.st_size
        and abs(first.st_mtime - second.st_mtime) <= _CLOCK_STEP_SECONDS
    )
