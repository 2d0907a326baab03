"""macOS: the .app in a disk image, beside a link to Applications."""

import platform
import shutil
import subprocess
from pathlib import Path

from product import BUILD, DIST, FILE_TYPES, NAME, NOTICES, PROJECT_EXTENSION, VERSION

TOOLS = ("ditto", "hdiutil")
IDENTIFIER = "example.evensheet"
INFO_PLIST = {
    "CFBundleVersion": VERSION,
    "CFBundleDocumentTypes": [
        {
            "CFBundleTypeName": "Spreadsheet",
            "CFBundleTypeExtensions": list(FILE_TYPES),
            "CFBundleTypeRole": "Viewer",
            "LSHandlerRank": "Alternate",
        },
        {
            "CFBundleTypeName": f"{NAME} project",
            "CFBundleTypeExtensions": [PROJECT_EXTENSION],
            "CFBundleTypeRole": "Editor",
            "LSHandlerRank": "Owner",
        },
    ],
    "LSApplicationCategoryType": "public.app-category.productivity",
    "NSHighResolutionCapable": True,
    "NSPrincipalClass": "NSApplication",
}


def package(frozen: Path) -> list[Path]:
    volume, image = BUILD / "volume", DIST / f"{NAME}-{VERSION}-macos-{platform.machine()}.dmg"
    # ditto keeps the links and attributes that the app's signature covers.
    subprocess.run(["ditto", frozen / f"{NAME}.app", volume / f"{NAME}.app"], check=True)
    shutil.copy(BUILD / NOTICES, volume)
    (volume / "Applications").symlink_to("/Applications")
    options = ["-volname", NAME, "-fs", "HFS+", "-format", "ULMO", "-ov"]
    subprocess.run(["hdiutil", "create", *options, "-srcfolder", volume, image], check=True)
    return [image]
