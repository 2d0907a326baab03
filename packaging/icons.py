"""Each system's icon format, drawn from resources/icon.svg."""

from io import BytesIO
from pathlib import Path

from PIL import Image
from product import ROOT
from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QImage, QImageWriter, QPainter
from PySide6.QtSvg import QSvgRenderer

SVG = ROOT / "resources" / "icon.svg"
_SIZES = (1024, 512, 256, 128, 64, 48, 32, 24, 16)
_BANNER_SIZE = (328, 628)  # Twice that of NSIS, for scaled screens.
_BANNER_COLOUR = "#dceaf7"


def png(size: int) -> bytes:
    image = QImage(size, size, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(SVG)).render(painter)
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())


def write_banner(path: Path) -> Path:
    """The picture beside the text of the Windows installer's first and last pages."""
    banner = Image.new("RGB", _BANNER_SIZE, _BANNER_COLOUR)
    icon = Image.open(BytesIO(png(banner.width // 2)))
    margin = banner.width // 4
    banner.paste(icon, (margin, margin), mask=icon)
    banner.save(path)
    return path


def write(path: Path) -> Path:
    """An .ico or an .icns, by the path's suffix. Each size is drawn anew, which is sharper than scaling one."""
    largest, *smaller = [Image.open(BytesIO(png(size))) for size in _SIZES]
    largest.save(path, append_images=smaller)
    return path
