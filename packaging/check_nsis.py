"""Installs, upgrades and uninstalls a stand-in app under Wine. Needs makensis, wine and a display.

xvfb-run uv run python packaging/check_nsis.py
"""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from product import FILE_TYPES
from windows import compile_installer


def _wine(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["wine", *command], capture_output=True, text=True, errors="replace", timeout=300)


def _registry() -> str:
    return _wine("reg", "query", r"HKCU\Software", "/s").stdout


def _stand_in(work: Path, version: str) -> Path:
    """An installer of Wine's own Notepad, with one file that only this version has."""
    app, installer = work / version, work / f"setup-{version}.exe"
    (app / "_internal" / "deep folder").mkdir(parents=True)
    (app / "_internal" / "deep folder" / f"only $in {version} é.txt").touch()
    for name in ("EvenSheet.exe", "evensheet-cli.exe"):
        shutil.copy(work / "wine/drive_c/windows/notepad.exe", app / name)
    # Debian's Wine runs no 32-bit program unless a second architecture is added.
    compile_installer(app, installer, work, version, target="amd64-unicode")
    return installer


def check(work: Path) -> None:
    _wine("wineboot", "--init")
    users = work / "wine/drive_c/users"
    old, new = _stand_in(work, "1.0.0"), _stand_in(work, "1.1.0")
    _wine("reg", "add", r"HKCU\Software\Classes\.csv\OpenWithProgids", "/v", "Another.App", "/f")

    assert _wine(old, "/S").returncode == 0
    (home,) = users.glob("*/AppData/Local/Programs/EvenSheet")
    assert list(users.rglob("EvenSheet.lnk"))
    assert _registry().count("EvenSheet.Table    REG_SZ") == len(FILE_TYPES)
    users_own = [home / "mine.csv", home / "_internal" / "mine.csv"]
    for path in users_own:
        path.touch()

    with subprocess.Popen(["wine", home / "EvenSheet.exe"], stderr=subprocess.DEVNULL) as running:
        time.sleep(5)
        refusal = _wine(new, "/S")
        running.terminate()
    assert refusal.returncode == 2
    assert list(home.rglob("only*1.0.0*"))

    assert _wine(new, "/S").returncode == 0
    assert [path.name for path in home.rglob("only*")] == ["only $in 1.1.0 é.txt"]
    assert "DisplayVersion    REG_SZ    1.1.0" in _registry()

    _wine(home / "Uninstall.exe", "/S")
    subprocess.run(["wineserver", "--wait"], check=True, timeout=300)
    assert set(home.rglob("*")) == {*users_own, home / "_internal"}
    assert not list(users.rglob("EvenSheet.lnk"))
    assert "EvenSheet" not in _registry()
    assert "Another.App" in _registry()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(WINEPREFIX=f"{folder}/wine", WINEDEBUG="-all", WINEDLLOVERRIDES="mscoree,mshtml=")
        os.environ["LC_ALL"] = "C.UTF-8"
        try:
            check(Path(folder))
        finally:
            subprocess.run(["wineserver", "--kill"], check=False)
    print("Install, upgrade and uninstall passed.")
