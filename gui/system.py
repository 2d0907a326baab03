"""Checks that Qt can start here, since it aborts the process when it cannot."""

import ctypes
import os
import re
import sys
from pathlib import Path

from engine.errors import UserError

_DEBIAN_PACKAGES = {"libglib-2.0.so.0": "libglib2.0-0", "libgthread-2.0.so.0": "libglib2.0-0"}
ALL_DEBIAN_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 "
    "libxcb-keysyms1 libxcb-shape0 fonts-dejavu-core"
)


def missing_library(error: Exception) -> UserError:
    found = re.search(r"(lib[\w.+-]+?)\.so\.(\d+)", str(error))
    if not found:
        return UserError(f"Qt could not be loaded ({error}). Reinstall EvenSheet.")
    package = _DEBIAN_PACKAGES.get(found[0]) or f"{found[1].lower()}{'-' * found[1][-1].isdigit()}{found[2]}"
    return UserError(
        f"Qt needs the system library {found[0]}. Install the package that holds it ({package} on Debian and "
        f"Ubuntu). This installs all that Qt needs there: sudo apt install {ALL_DEBIAN_PACKAGES}"
    )


def check_qt(needs_screen: bool) -> None:
    try:
        from PySide6 import QtCore, QtWidgets  # noqa: F401
    except ImportError as error:
        raise missing_library(error) from None
    if sys.platform != "linux" or not needs_screen or os.environ.get("QT_QPA_PLATFORM", "xcb") != "xcb":
        return
    if os.environ.get("WAYLAND_DISPLAY"):
        return
    if not os.environ.get("DISPLAY"):
        raise UserError("There is no display to open the window on. See evensheet --help for the commands.")
    plugin = (
        Path(QtCore.QLibraryInfo.path(QtCore.QLibraryInfo.LibraryPath.PluginsPath))
        / "platforms"
        / "libqxcb.so"
    )
    try:
        if plugin.exists():
            ctypes.CDLL(str(plugin))
    except OSError as error:
        raise missing_library(error) from None
