"""macOS: the .app in a disk image, beside a link to Applications."""

import platform
import shutil
import subprocess
from pathlib import Path

from product import BUILD, DIST, FILE_TYPES, NAME, NOTICES, PROJECT_EXTENSION, PROJECT_TYPE, VERSION

TOOLS = ("ditto", "hdiutil")
IDENTIFIER = "example.evensheet"
MINIMUM_SYSTEM = "14.4"
"""What Qt 6.12 needs, although its wheel is tagged 14.0. No other library needs more than 14.0."""
_PROJECT_IDENTIFIER = f"{IDENTIFIER}.project"
INFO_PLIST = {
    "CFBundleVersion": VERSION,
    "LSMinimumSystemVersion": MINIMUM_SYSTEM,
    "CFBundleDocumentTypes": [
        {
            "CFBundleTypeName": "Spreadsheet",
            "CFBundleTypeExtensions": list(FILE_TYPES),
            "CFBundleTypeRole": "Viewer",
            "LSHandlerRank": "Alternate",
        },
        {
            "CFBundleTypeName": f"{NAME} project",
            "LSItemContentTypes": [_PROJECT_IDENTIFIER],
            "CFBundleTypeRole": "Editor",
            "LSHandlerRank": "Owner",
        },
    ],
    "UTExportedTypeDeclarations": [
        {
            "UTTypeIdentifier": _PROJECT_IDENTIFIER,
            "UTTypeDescription": f"{NAME} project",
            "UTTypeConformsTo": ["public.data", "public.content"],
            "UTTypeTagSpecification": {
                "public.filename-extension": [PROJECT_EXTENSION],
                "public.mime-type": [PROJECT_TYPE],
            },
        }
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
