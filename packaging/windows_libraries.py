"""Finds, from import tables, the DLLs that the Windows app needs and that neither it nor Windows has.

Running the app cannot show this: a computer that builds it has the Visual C++ libraries, and a user's may not.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pefile

# Windows 10 (1809) and later have these. The Visual C++ libraries, such as msvcp140, never belong here.
_PART_OF_WINDOWS = frozenset(
    f"{name}.dll"
    for name in """
        advapi32 authz bcrypt bcryptprimitives comctl32 comdlg32 crypt32 d2d1 d3d11 d3d12 d3d9 dbghelp
        dnsapi dwmapi dwrite dxgi gdi32 icuuc imagehlp imm32 iphlpapi kernel32 mpr mscms ncrypt netapi32
        ntdll ole32 oleaut32 pdh powrprof psapi rpcrt4 secur32 setupapi shell32 shlwapi uiautomationcore
        user32 userenv uxtheme version webservices winhttp wininet winmm ws2_32 wsock32 wtsapi32
    """.split()  # noqa: SIM905
)
_API_SET = "api-ms-win-"  # Names for parts of Windows, the C runtime among them.
_TABLES = [
    pefile.DIRECTORY_ENTRY[f"IMAGE_DIRECTORY_ENTRY_{name}"] for name in ("IMPORT", "DELAY_IMPORT", "EXPORT")
]
# pefile takes longer tables for damage, and Qt's are longer.
_MOST_EXPORTS = 100_000


class _Binary:
    def __init__(self, path: Path) -> None:
        with pefile.PE(path, fast_load=True, max_symbol_exports=_MOST_EXPORTS) as file:
            file.parse_data_directories(_TABLES)
        tables = getattr(file, "DIRECTORY_ENTRY_IMPORT", []) + getattr(
            file, "DIRECTORY_ENTRY_DELAY_IMPORT", []
        )
        self.imports: dict[str, set[bytes]] = defaultdict(set)
        for table in tables:
            self.imports[table.dll.decode().lower()] |= {
                symbol.name for symbol in table.imports if symbol.name
            }
        exports = getattr(file, "DIRECTORY_ENTRY_EXPORT", None)
        self.exports = {symbol.name for symbol in exports.symbols} if exports else set()


def missing(app: Path) -> Iterator[str]:
    binaries = {
        path: _Binary(path) for path in app.rglob("*") if path.suffix.lower() in (".dll", ".exe", ".pyd")
    }
    carried = defaultdict(list)
    for path in binaries:
        carried[path.name.lower()].append(path)
    for path, binary in binaries.items():
        for library, functions in binary.imports.items():
            if library in _PART_OF_WINDOWS or library.startswith(_API_SET):
                continue
            if library not in carried:
                yield f"{path.relative_to(app)} needs {library}"
            # Several wheels bring a DLL of the same name, and whichever loads first serves them all.
            for copy in carried.get(library, []):
                if lacking := functions - binaries[copy].exports:
                    yield f"{path.relative_to(app)} needs {min(lacking).decode()} in {copy.relative_to(app)}"
