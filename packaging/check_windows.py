"""Installs, uses, upgrades and uninstalls the Windows app. It runs on Windows, or under Wine.

python packaging/check_windows.py INSTALLER [--from OLDER_INSTALLER]
"""

import argparse
import ctypes
import os
import shutil
import subprocess
import sys
import tempfile
import time
import winreg
from collections.abc import Callable
from pathlib import Path

import psutil
import windows_libraries
from product import FILE_TYPES, NAME, PROJECT_EXTENSION, VERSION

assert sys.platform == "win32"

_HOME = Path(os.environ["LOCALAPPDATA"], "Programs", NAME)
_SHORTCUT = Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs", f"{NAME}.lnk")
_CLASSES = r"Software\Classes"
_UNINSTALL_KEY = rf"Software\Microsoft\Windows\CurrentVersion\Uninstall\{NAME}"
_EXIT_APP_IS_OPEN = 2  # See installer.nsi.
_PATIENCE_SECONDS = 300
# Python's folders hold DLLs too, which would stand in for any that the app forgot.
_BARE_PATH = str(Path(os.environ["SYSTEMROOT"], "System32"))


def _wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, f"Gave up waiting until {what}."
        time.sleep(0.5)


def _registry_value(key: str, name: str = "") -> object:
    try:
        with winreg.OpenKey(winreg.HKEY_CURRENT_USER, key) as opened:
            return winreg.QueryValueEx(opened, name)[0]
    except FileNotFoundError:
        return None


def _offered_for() -> set[str]:
    keys = {suffix: rf"{_CLASSES}\.{suffix}\OpenWithProgids" for suffix in FILE_TYPES}
    return {suffix for suffix, key in keys.items() if _registry_value(key, f"{NAME}.Table") is not None}


def _installed_files() -> set[Path]:
    return {path for path in _HOME.rglob("*") if path.is_file()}


def _install(installer: Path) -> int:
    return subprocess.run([installer, "/S"], check=False).returncode


def _command(*arguments: str | Path) -> None:
    subprocess.run([_HOME / "evensheet-cli.exe", *arguments], check=True)


def _use(work: Path) -> Path:
    """Does the main job in a folder whose name no single code page can spell. Gives the saved project."""
    folder = work / "Müller & Söhne 表"
    folder.mkdir()
    sample = shutil.copy(_HOME / "_internal/resources/Sample claims (invented).xlsx", folder / "claims.xlsx")
    project = folder / f"Schäden 2024.{PROJECT_EXTENSION}"
    _command("self-check")
    _command("balance", sample, "-o", folder / "out.xlsx", "--save-project", project)
    _command("score", sample, "--project", project, "--top", "20", "-o", folder / "top.csv")
    assert all((folder / name).stat().st_size for name in ("out.xlsx", "out.report.html", "top.csv"))
    return project


def _double_click(project: Path, installer: Path) -> None:
    """While the window is open, the installer must also refuse to touch the app."""
    os.startfile(project)
    title = f"{project.name} – {NAME}"
    _wait_until(lambda: ctypes.windll.user32.FindWindowW(None, title), f"a window is called {title!r}")
    before = _installed_files()
    assert _install(installer) == _EXIT_APP_IS_OPEN
    assert _installed_files() == before

    (window,) = [process for process in psutil.process_iter() if process.name() == f"{NAME}.exe"]
    close_message = 0x0010
    ctypes.windll.user32.PostMessageW(ctypes.windll.user32.FindWindowW(None, title), close_message, 0, 0)
    assert window.wait(_PATIENCE_SECONDS) == 0


def _uninstall(users_own: set[Path]) -> None:
    # The uninstaller starts a copy of itself and returns at once. Its last act is to remove this key.
    subprocess.run([_HOME / "Uninstall.exe", "/S"], check=True)
    _wait_until(
        lambda: _registry_value(_UNINSTALL_KEY, "DisplayName") is None, "the uninstaller has finished"
    )
    assert _installed_files() == users_own
    assert not _SHORTCUT.exists()
    assert not _offered_for()
    assert _registry_value(rf"{_CLASSES}\.{PROJECT_EXTENSION}") is None


def check(installer: Path, older: Path, work: Path) -> None:
    assert not _HOME.exists(), f"{NAME} is installed in {_HOME}. This check would remove it."
    os.environ["PATH"] = _BARE_PATH

    assert _install(installer) == 0
    fresh = _installed_files()
    assert _SHORTCUT.exists()
    assert _offered_for() == set(FILE_TYPES)
    missing = list(windows_libraries.missing(_HOME))
    assert not missing, "\n".join(missing)
    project = _use(work)
    _uninstall(users_own=set())
    _wait_until(lambda: not _HOME.exists(), "the app's folder is gone")

    assert _install(older) == 0
    users_own = {_HOME / "mine.csv", _HOME / "_internal" / "mine.csv"}
    for path in users_own:
        path.touch()
    assert _install(installer) == 0
    assert _installed_files() == fresh | users_own
    assert _registry_value(_UNINSTALL_KEY, "DisplayVersion") == VERSION
    _double_click(project, installer)
    _uninstall(users_own)
    shutil.rmtree(_HOME)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Installs, uses, upgrades and uninstalls the Windows app.")
    parser.add_argument("installer", type=Path)
    parser.add_argument(
        "--from", dest="older", type=Path, help="the installer to upgrade from (default: the same)"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        check(options.installer, options.older or options.installer, Path(folder))
    print("The Windows installer passed.")
