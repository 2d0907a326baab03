"""One look, in light and dark."""

from string import Template

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QColor, QFontDatabase, QGuiApplication, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from engine import RESOURCES
from engine.report.blocks import INKS

LIGHT = {
    "window": "#f3f5f8",
    "base": "#ffffff",
    "text": "#1c2530",
    "muted": "#566372",
    "faint": "#9aa5b1",
    "line": "#d0d8e0",
    "accent": "#0b5c94",
    "link": "#0b5c94",
    "tint": "#e0eef9",
    "good": "#00694c",
    "bad": "#a63c00",
    "warning": "#fdf3d7",
    "problem": "#fde3d9",
    "new_row": "#e1f4ec",
    **{str(role): ink for role, ink in INKS.items()},
}
DARK = LIGHT | {
    "window": "#1d2228",
    "base": "#262d35",
    "text": "#e8ecf0",
    "muted": "#a9b4c0",
    "faint": "#6b7784",
    "line": "#414b56",
    "accent": "#1f78b8",
    "link": "#6cbcf0",
    "tint": "#223c52",
    "good": "#5fd3ab",
    "bad": "#ff9e6e",
    "warning": "#4a3f1c",
    "problem": "#55291d",
    "new_row": "#1f4238",
    # The inks of charts.
    "common": "#56b4e9",
    "after": "#56b4e9",
    "removed": "#5b6672",
    "before": "#7b8794",
}
# SVG paths, on a square of 24.
_GLYPHS = {
    "open": "M3 6h6l2 2h10v11H3z",
    "export": "M12 4v11M8 11l4 4 4-4M4 16v4h16v-4",
    "save": "M5 4h11l3 3v13H5zM8 4v5h7V4M8 20v-7h8v7",
    "undo": "M9 5 4 10l5 5M4 10h10a5 5 0 0 1 0 10h-3",
    "redo": "M15 5l5 5-5 5M20 10H10a5 5 0 0 0 0 10h3",
    "help": "M12 3a9 9 0 1 0 .01 0M9.5 9.5a2.5 2.5 0 1 1 2.5 2.5v2M12 17v.1",
}
_GLYPH_PEN = 'fill="none" stroke="#2f8ccb" stroke-width="1.8" stroke-linecap="round" stroke-linejoin="round"'
_GLYPH_PIXELS = 72
_MID_LIGHTNESS = 128  # Of 255. A window that is darker has the dark theme.


def colours() -> dict[str, str]:
    lightness = QGuiApplication.palette().window().color().lightness()
    return DARK if lightness < _MID_LIGHTNESS else LIGHT


def follow_system(app: QApplication) -> None:
    app.setStyle("Fusion")
    app.setWindowIcon(QIcon(app_picture(256)))
    hints = app.styleHints()
    hints.colorSchemeChanged.connect(lambda scheme: apply(app, scheme == Qt.ColorScheme.Dark))
    apply(app, hints.colorScheme() == Qt.ColorScheme.Dark)


def apply(app: QApplication, dark: bool) -> None:
    chosen = DARK if dark else LIGHT
    role = QPalette.ColorRole
    palette = QPalette(QColor(chosen["base"]), QColor(chosen["window"]))
    roles_of_colour = {
        "text": (role.WindowText, role.Text, role.ButtonText, role.ToolTipText),
        "base": (role.Base, role.ToolTipBase),
        "window": (role.AlternateBase,),
        "accent": (role.Highlight, role.Accent),
        "link": (role.Link,),
        "muted": (role.PlaceholderText,),
    }
    for name, roles in roles_of_colour.items():
        for palette_role in roles:
            palette.setColor(palette_role, QColor(chosen[name]))
    for palette_role in roles_of_colour["text"]:
        palette.setColor(QPalette.ColorGroup.Disabled, palette_role, QColor(chosen["faint"]))
    palette.setColor(role.HighlightedText, QColor("white"))
    app.setPalette(palette)
    style_sheet = Template((RESOURCES / "style.qss").read_text(encoding="utf-8"))
    monospace = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
    app.setStyleSheet(style_sheet.substitute(chosen, monospace=monospace))


def _render_svg(svg: bytes, size: int) -> QPixmap:
    picture = QPixmap(size, size)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        QSvgRenderer(QByteArray(svg)).render(painter)
    return picture


def app_picture(size: int) -> QPixmap:
    return _render_svg((RESOURCES / "icon.svg").read_bytes(), size)


def icon(name: str) -> QIcon:
    """In a blue that shows on light and dark alike."""
    path = f'<path d="{_GLYPHS[name]}" {_GLYPH_PEN}/>'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">{path}</svg>'
    return QIcon(_render_svg(svg.encode(), _GLYPH_PIXELS))
