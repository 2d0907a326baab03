"""Linux: a .deb, and an archive that runs from wherever it is unpacked."""

import os
import platform
import shutil
import subprocess
from pathlib import Path

import icons
from product import BUILD, DIST, FILE_TYPES, NAME, NOTICES, PROJECT_EXTENSION, PROJECT_TYPE, SUMMARY, VERSION

TOOLS = ("dpkg-deb", "dpkg-shlibdeps", "tar", "xz")
_MENU_ENTRY = f"""\
[Desktop Entry]
Type=Application
Name={NAME}
Comment={SUMMARY}
Exec=evensheet %f
Icon=evensheet
Terminal=false
Categories=Office;
Keywords=SMOTE;imbalanced;oversampling;Excel;CSV;
MimeType={";".join(FILE_TYPES.values())};{PROJECT_TYPE};
StartupWMClass={NAME}
"""
_PROJECT_MIME_TYPE = f"""\
<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="{PROJECT_TYPE}">
    <comment>{NAME} project</comment>
    <sub-class-of type="application/zip"/>
    <icon name="evensheet"/>
    <glob pattern="*.{PROJECT_EXTENSION}"/>
  </mime-type>
</mime-info>
"""


def _is_program(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def _depends(app: Path) -> str:
    """The packages that hold what the app links to and does not carry."""
    work = BUILD / "depends"
    (work / "debian").mkdir(parents=True)
    (work / "debian" / "control").touch()
    programs = list(filter(_is_program, app.rglob("*")))
    folders = [f"-l{folder}" for folder in {path.parent for path in programs if path.name.startswith("lib")}]
    command = ["dpkg-shlibdeps", "-O", "--ignore-missing-info", "--warnings=0", *folders, *map(str, programs)]
    return subprocess.check_output(command, cwd=work, text=True).strip().removeprefix("shlibs:Depends=")


def _control(app: Path, architecture: str) -> str:
    return f"""\
Package: evensheet
Version: {VERSION}
Architecture: {architecture}
Maintainer: {NAME} <evensheet@example.org>
Installed-Size: {sum(path.lstat().st_size for path in app.rglob("*")) // 1024}
Depends: {_depends(app)}, fonts-dejavu-core
Recommends: xdg-utils
Section: science
Priority: optional
Description: {SUMMARY}
 {NAME} adds or removes rows until the classes are in the ratio you choose,
 and reports whether that helped a model. It works offline.
"""


def _deb(app: Path) -> Path:
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    root, deb = BUILD / "deb", DIST / f"evensheet_{VERSION}_{architecture}.deb"
    app = shutil.copytree(app, root / "opt/evensheet", symlinks=True)
    (root / "DEBIAN").mkdir()  # dpkg-shlibdeps finds the package's root by it.
    files = {
        "DEBIAN/control": _control(app, architecture).encode(),
        "usr/share/applications/evensheet.desktop": _MENU_ENTRY.encode(),
        "usr/share/mime/packages/evensheet.xml": _PROJECT_MIME_TYPE.encode(),
        "usr/share/doc/evensheet/copyright": (BUILD / NOTICES).read_bytes(),
        "usr/share/icons/hicolor/scalable/apps/evensheet.svg": icons.SVG.read_bytes(),
        **{
            f"usr/share/icons/hicolor/{size}x{size}/apps/evensheet.png": icons.png(size) for size in (48, 256)
        },
    }
    for place, contents in files.items():
        (root / place).parent.mkdir(parents=True, exist_ok=True)
        (root / place).write_bytes(contents)
    (root / "usr/bin").mkdir()
    (root / "usr/bin/evensheet").symlink_to("/opt/evensheet/evensheet")
    subprocess.run(["chmod", "-R", "u=rwX,go=rX", root], check=True)
    subprocess.run(["dpkg-deb", "--root-owner-group", "-Zxz", "--build", root, deb], check=True)
    return deb


def _archive(app: Path) -> Path:
    archive = DIST / f"{NAME}-{VERSION}-linux-{platform.machine()}.tar.xz"
    options = ["--owner=0", "--group=0", "--mode=u=rwX,go=rX", "--sort=name"]
    command = ["tar", *options, "-cJf", str(archive), app.name]
    subprocess.run(command, cwd=app.parent, env=os.environ | {"XZ_OPT": "--threads=0"}, check=True)
    return archive


def package(frozen: Path) -> list[Path]:
    app = frozen / NAME
    shutil.copy(BUILD / NOTICES, app)
    return [_deb(app), _archive(app)]
