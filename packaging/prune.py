"""What is left out of the frozen app. After any change here, run its self-check."""

import re
import sys
from pathlib import Path

from PyInstaller.depend.bindepend import get_imports  # type: ignore[import, unused-ignore]

# As PyInstaller lists a file: its place in the app, its source (or a link's target), and its kind.
Entry = tuple[str, str, str]

_ARROW_PARTS = (
    "flight _flight substrait _substrait cuda orc _orc _s3fs _gcsfs _azurefs _hdfs _pyarrow_cpp_tests"
)
UNUSED_MODULES = [
    *("curses", "readline", "sqlite3", "tkinter"),
    *("lxml.html", "lxml.isoschematron", "lxml.objectify"),
    *("PySide6.QtNetwork", "PySide6.QtTest", "PySide6.QtUiTools"),
    *(f"pyarrow.{part}" for part in _ARROW_PARTS.split()),
]
_UNUSED_FILES = re.compile(
    r"""
      pyarrow/(include|includes|src|tests)/ | pyarrow/.*\.(pxd|pxi|pyx|pyi|h|lib)$
    | sklearn/datasets/(data|descr|images|tests)/ | sklearn/.*\.(pxd|pxi|pyx|tp|h|cpp|build)$
    | PySide6/(Qt/)?(
        translations/
        | plugins/(egldeviceintegrations|generic|imageformats|networkinformation|tls)/
        | plugins/.*(direct2d|eglfs|gtk3|linuxfb|minimal|virtualkeyboard|vkkhrdisplay|vnc)
    )
    """,
    re.VERBOSE,
)
# Linux libraries that a desktop may lack, or have under another name. All others must be the user's
# own: an older libstdc++, fontconfig or xkbcommon breaks their drivers, fonts or keyboard.
_CARRIED = re.compile(
    r"lib(python|bz2|crypto|ffi|lzma|mpdec|ssl|xcb-(cursor|icccm|image|keysyms|render-util|util))"
)
# Qt's plugins, Python itself, its extension modules, and what scikit-learn preloads on Windows.
_LOADED_BY_NAME = re.compile(r"/plugins/|^(lib)?python3|\.(cpython-[^/]*|abi3)\.so$|\.pyd$|^sklearn/\.libs/")


def is_from_system(entry: Entry) -> bool:
    _, source, kind = entry
    return kind == "BINARY" and source.startswith(("/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/"))


def _linked(binaries: list[Entry]) -> list[Entry]:
    """What is loaded by name, with the libraries that it links to. Windows ignores the case of names."""
    waiting = [
        (place, source, kind)
        for place, source, kind in binaries
        if kind == "EXTENSION" or _LOADED_BY_NAME.search(Path(place).as_posix())
    ]
    kept: set[Entry] = set()
    while waiting:
        if (entry := waiting.pop()) not in kept:
            kept.add(entry)
            names = {name.lower() for name, _ in get_imports(entry[1])}
            waiting += [other for other in binaries if Path(other[0]).name.lower() in names]
    return sorted(kept)


def needed(entries: list[Entry]) -> list[Entry]:
    entries = [entry for entry in entries if not _UNUSED_FILES.match(Path(entry[0]).as_posix())]
    if sys.platform == "linux":
        entries = [entry for entry in entries if not is_from_system(entry) or _CARRIED.match(entry[0])]
    if sys.platform != "darwin":
        files = _linked([entry for entry in entries if entry[2] in ("BINARY", "EXTENSION")])
        files += [entry for entry in entries if entry[2] == "DATA"]
        places = {place for place, _, _ in files}
        entries = files + [entry for entry in entries if entry[2] == "SYMLINK" and entry[1] in places]
    return entries
