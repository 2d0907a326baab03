"""The licences of everything in the app that others wrote, gathered into one text."""

import json
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from string import Template

import libraries
from product import HERE, NAME, VERSION

_LICENCE_FILE = re.compile(r"\.dist-info/(licenses/|licen[cs]e|copying|notice)", re.IGNORECASE)
# These wheels hold no licence text, so licences/ has it.
_QT_WHEELS = ("pyside6", "shiboken6")


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace").strip()


def _qt() -> str:
    version = metadata.version("PySide6-Essentials")
    notice = Template(_read(HERE / "licences" / "Qt.txt")).substitute(version=version)
    return "\n\n".join([notice, *(_read(HERE / "licences" / f"{name}-3.0.txt") for name in ("LGPL", "GPL"))])


def _python() -> str:
    for folder in (sysconfig.get_path("stdlib"), sys.base_prefix):
        if (path := Path(folder) / "LICENSE.txt").exists():
            return _read(path)
    raise SystemExit("This Python has no LICENSE.txt to pass on. Build with another.")


def _components(bill_of_materials: Path) -> Iterator[str]:
    """The Rust crates that are compiled into a wheel."""
    yield "Compiled in:"
    for part in json.loads(_read(bill_of_materials)).get("components", []):
        terms = ", ".join(licence.get("expression", "") for licence in part.get("licenses", []))
        yield f"  {part['name']} {part['version']} ({terms}) {part.get('author', '')}".rstrip()


def _wheel(library: metadata.Distribution) -> str:
    files = library.files or []
    texts = [
        f"--- {'/'.join(file.parts[1:])}\n\n{_read(Path(file.locate()))}"
        for file in files
        if _LICENCE_FILE.search(file.as_posix())
    ]
    if not texts:
        raise SystemExit(f"{library.name} has no licence file to pass on.")
    texts += ["\n".join(_components(Path(file.locate()))) for file in files if file.match("*.cyclonedx.json")]
    return "\n\n".join(texts)


def _system_library(path: Path) -> str:
    if not shutil.which("dpkg-query"):
        raise SystemExit(f"The licence of {path.name} is read from dpkg. Build on Debian or Ubuntu.")
    owner = subprocess.check_output(
        ["dpkg-query", "--search", f"*/{path.parent.name}/{path.name}"], text=True
    )
    return _read(Path("/usr/share/doc") / owner.partition(":")[0] / "copyright")


def gather(system_libraries: list[Path]) -> str:
    sections = {"Qt, PySide6 and Shiboken6": _qt(), f"Python {platform.python_version()}": _python()}
    sections["GNU libiconv, which lxml and pyreadstat may hold"] = _read(HERE / "licences" / "LGPL-2.1.txt")
    if sys.platform == "linux":
        sections["ICU, which Qt uses"] = _read(HERE / "licences" / "ICU.txt")
    for library in [*libraries.required(), metadata.distribution("pyinstaller")]:
        if not library.name.lower().startswith(_QT_WHEELS):
            sections[f"{library.name} {library.version}"] = _wheel(library)
    sections |= {path.name: _system_library(path) for path in sorted(system_libraries)}
    contents = "".join(f"  {title}\n" for title in sections)
    rule = "=" * 78
    return f"{NAME} {VERSION} includes this software, each under the terms below.\n\n{contents}" + "".join(
        f"\n{rule}\n{title}\n{rule}\n\n{text}\n" for title, text in sections.items()
    )
