"""Checks that Qt can start here, since it aborts the process when it cannot."""

import ctypes
import os
import re
import sys
from pathlib import Path

from engine.errors import UserError

# The libraries whose package does not follow Debian's naming rule.
_IRREGULAR_PACKAGES = {"libglib-2.0.so.0": "libglib2.0-0", "libgthread-2.0.so.0": "libglib2.0-0"}
ALL_DEBIAN_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 "
    "libxcb-keysyms1 libxcb-shape0 fonts-dejavu-core"
)


def _debian_package(name: str, version: str) -> str:
    """Debian joins a library's name and version, with a hyphen if two digits would meet."""
    separator = "-" if name[-1].isdigit() else ""
    return f"{name.lower()}{separator}{version}"


def missing_library(error: Exception) -> UserError:
    match = re.search(r"(?P<name>lib[\w.+-]+?)\.so\.(?P<version>\d+)", str(error))
    if not match:
        return UserError(f"Qt could not be loaded ({error}). Reinstall EvenSheet.")
    library = match.group()
    package = _IRREGULAR_PACKAGES.get(library) or _debian_package(match["name"], match["version"])
    return UserError(
        f"Qt needs the system library {library}. "
        f"Install the package that holds it ({package} on Debian and Ubuntu). "
        f"This installs all that Qt needs there: sudo apt install {ALL_DEBIAN_PACKAGES}"
    )


def _uses_x11() -> bool:
    return (
        sys.platform == "linux"
        and os.environ.get("QT_QPA_PLATFORM", "xcb") == "xcb"
        and not os.environ.get("WAYLAND_DISPLAY")
    )


def check_qt(needs_screen: bool) -> None:
    try:
        from PySide6 import QtCore, QtWidgets  # noqa: F401
    except ImportError as error:
        raise missing_library(error) from None
    if not (needs_screen and _uses_x11()):
        return
    if not os.environ.get("DISPLAY"):
        raise UserError("There is no display to open the window on. See evensheet --help for the commands.")
    # Loading Qt's X11 plugin ourselves turns a library that it lacks into an error that can be caught.
    plugins = Path(QtCore.QLibraryInfo.path(QtCore.QLibraryInfo.LibraryPath.PluginsPath))
    x11_plugin = plugins / "platforms" / "libqxcb.so"
    try:
        if x11_plugin.exists():
            ctypes.CDLL(str(x11_plugin))
    except OSError as error:
        raise missing_library(error) from None
