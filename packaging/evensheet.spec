"""The frozen app, for all three systems. build.py runs this through PyInstaller."""

import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, copy_metadata

sys.path.insert(0, SPECPATH)

import icons
import libraries
import macos
import notices
import prune
from product import BUILD, HERE, NAME, NOTICES, ROOT, VERSION

DATA = ("resources/**/*", "docs/*.md", "docs/images/*.png")
# The report states the versions of these.
REPORTED = ("numpy", "scipy", "scikit-learn", "imbalanced-learn", "pandas", "pyarrow")
# Only compiled modules import these, so PyInstaller cannot see it.
COMPILED_IMPORTS = ("lxml._elementpath",)

own_data = [
    (str(path), str(path.parent.relative_to(ROOT)))
    for pattern in DATA
    for path in ROOT.glob(pattern)
    if path.is_file() and path.suffix not in (".py", ".pyc")
]
# All of them, since the window imports some by name.
own_modules = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for package in ("engine", "gui")
    for path in (ROOT / package).rglob("*.py")
]
analysis = Analysis(
    [str(ROOT / "main.py")],
    pathex=[str(ROOT)],
    datas=own_data + collect_data_files("imblearn") + [item for name in REPORTED for item in copy_metadata(name)],
    hiddenimports=[*own_modules, "PySide6.QtOpenGL", "PySide6.QtOpenGLWidgets", *COMPILED_IMPORTS],
    excludes=prune.UNUSED_MODULES + libraries.other_modules(),
    runtime_hooks=[str(HERE / "restore_environment.py")] if sys.platform == "linux" else [],
)
files = prune.needed(analysis.binaries + analysis.datas)

borrowed = [Path(entry[1]) for entry in files if prune.is_from_system(entry)]
(BUILD / NOTICES).write_text(notices.gather(borrowed), encoding="utf-8")
files.append((NOTICES, str(BUILD / NOTICES), "DATA"))
modules = PYZ(analysis.pure)


def program(name, **options):
    return EXE(modules, analysis.scripts, exclude_binaries=True, name=name, upx=False, **options)


if sys.platform == "win32":
    icon = str(icons.write(BUILD / "icon.ico"))
    icons.write_banner(BUILD / "banner.bmp")
    # A windowed program cannot print, so the command line has a twin with a console.
    twins = program(NAME, console=False, icon=icon), program("evensheet-cli", icon=icon)
    COLLECT(*twins, files, name=NAME)
elif sys.platform == "darwin":
    BUNDLE(
        COLLECT(program("evensheet", console=False), files, name=NAME),
        name=f"{NAME}.app",
        icon=str(icons.write(BUILD / "icon.icns")),
        bundle_identifier=macos.IDENTIFIER,
        version=VERSION,
        info_plist=macos.INFO_PLIST,
    )
else:
    COLLECT(program("evensheet"), files, name=NAME)
