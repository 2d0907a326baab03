"""Windows: an installer for one user, compiled from installer.nsi."""

import shutil
import subprocess
from pathlib import Path, PureWindowsPath

from product import BUILD, DIST, FILE_TYPES, FROZEN, HERE, NAME, NOTICES, VERSION

TOOLS = ("makensis",)


def _macros(app: Path) -> str:
    """The uninstaller deletes each file by name and each folder only if empty, so it spares the user's own."""
    removals = []
    for path in sorted(app.rglob("*"), reverse=True):
        place = str(PureWindowsPath(path.relative_to(app))).replace("$", "$$")
        removals.append(f'{"RMDir" if path.is_dir() else "Delete"} "$INSTDIR\\{place}"')
    types = [f"!insertmacro ${{ACTION}} .{suffix}" for suffix in FILE_TYPES]
    lines = ["!macro RemoveFiles", *removals, "!macroend", "!macro EachFileType ACTION", *types, "!macroend"]
    return "\n".join(lines) + "\n"


def package(frozen: Path) -> list[Path]:
    app, installer = frozen / NAME, DIST / f"{NAME}-{VERSION}-windows-setup.exe"
    shutil.copy(BUILD / NOTICES, app)
    (BUILD / "macros.nsh").write_text(_macros(app), encoding="utf-8-sig")
    values = {
        "APP_FILES": app / "*",
        "BANNER": BUILD / "banner.bmp",
        "ICON": BUILD / "icon.ico",
        "INSTALLER": installer,
        "KILOBYTES": sum(path.stat().st_size for path in app.rglob("*")) // 1024,
        "MACROS": BUILD / "macros.nsh",
        "VERSION": VERSION,
    }
    defines = [f"-D{name}={value}" for name, value in values.items()]
    subprocess.run(["makensis", "-V2", "-WX", *defines, str(HERE / "installer.nsi")], check=True)
    return [installer]


if __name__ == "__main__":
    # For wine.sh, which freezes the app under Wine, and then uses the makensis of Linux.
    DIST.mkdir(exist_ok=True)
    print(*package(FROZEN))
