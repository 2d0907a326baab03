"""Choosing files, and what is remembered between starts: folders and recent files."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from PySide6.QtCore import QBuffer, QSettings
from PySide6.QtGui import QImage, QImageWriter
from PySide6.QtWidgets import QFileDialog, QWidget

from engine import words
from engine.files.saving import save_all
from engine.progress import Progress
from gui.widgets import confirm

TABLES = (
    "Spreadsheets (*.xlsx *.xlsm *.xlsb *.xls *.ods *.csv *.tsv *.txt *.tab *.dat *.parquet);;All files (*)"
)
RECIPES = "Recipes (*.json)"
_RECENT_FILES = 8


def _folder(purpose: str) -> Path:
    settings = QSettings()
    return Path(str(settings.value(f"folders/{purpose}", settings.value("folders/open", str(Path.home())))))


def _remember(purpose: str, chosen: Path) -> Path:
    QSettings().setValue(f"folders/{purpose}", str(chosen.parent))
    return chosen


def recent_files() -> list[Path]:
    stored = QSettings().value("recent", [], list)
    return [Path(path) for path in stored] if isinstance(stored, list) else []


def add_recent(path: Path) -> None:
    others = [str(known) for known in recent_files() if known != path]
    QSettings().setValue("recent", [str(path), *others][:_RECENT_FILES])


def ask_to_open(parent: QWidget, title: str, sorts: str = TABLES) -> Path | None:
    purpose = "open" if sorts == TABLES else "save"
    chosen, _ = QFileDialog.getOpenFileName(parent, title, str(_folder(purpose)), sorts)
    return _remember(purpose, Path(chosen)) if chosen else None


def ask_to_save(parent: QWidget, title: str, stem: str, formats: Mapping[str, str]) -> Path | None:
    """Asks only for the name. `may_replace` then asks once about all the files that would be written."""
    sorts = {f"{name} (*{suffix})": suffix for suffix, name in formats.items()}
    suggestion = _folder("save") / f"{stem}{next(iter(formats))}"
    options = QFileDialog.Option.DontConfirmOverwrite
    chosen, sort = QFileDialog.getSaveFileName(
        parent, title, str(suggestion), ";;".join(sorts), options=options
    )
    if not chosen:
        return None
    path = Path(chosen)
    if path.suffix.lower() not in formats:
        path = path.with_name(path.name + sorts.get(sort, suggestion.suffix))
    return _remember("save", path)


def may_replace(parent: QWidget, paths: Iterable[Path]) -> bool:
    existing = [path.name for path in paths if path.exists()]
    question = f"Replace {words.count(len(existing), 'existing file')}?"
    return not existing or confirm(parent, question, "\n".join(existing), "Replace")


def png(image: QImage) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())


def save_picture(parent: QWidget, image: QImage) -> None:
    path = ask_to_save(parent, "Save the chart", "chart", {".png": "PNG picture"})
    if path and may_replace(parent, [path]):
        save_all({path: lambda stream: stream.write(png(image))}, [], True, Progress())
