"""Choosing files, and what is remembered between starts: folders and recent files."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QWidget

from engine import PROJECT_SUFFIX, words
from gui.widgets import confirm

TABLES = (
    "Tables (*.xlsx *.xlsm *.xlsb *.xls *.ods *.csv *.tsv *.txt *.tab *.dat *.parquet "
    "*.sav *.zsav *.por *.dta *.sas7bdat *.xpt *.arff *.html *.htm *.xml *.gz *.zip);;All files (*)"
)
TABLES_AND_PROJECTS = TABLES.replace("Tables (", f"Tables and projects (*{PROJECT_SUFFIX} ")
RECIPES = "Recipes (*.json)"
_MAX_RECENT_FILES = 8
_MAX_FILES_NAMED = 12
_NUMBER_WIDTH = 20  # Numbers in names are padded to this many digits, to sort as text.


def _last_folder(purpose: str) -> Path:
    """Before the first save, that is the folder last opened from; and before that, the home folder."""
    settings = QSettings()
    fallback = settings.value("folders/open", str(Path.home()))
    return Path(str(settings.value(f"folders/{purpose}", fallback)))


def _remember_folder(purpose: str, chosen: Path) -> None:
    QSettings().setValue(f"folders/{purpose}", str(chosen.parent))


def recent_files() -> list[Path]:
    stored = QSettings().value("recent", [], list)
    return [Path(path) for path in stored] if isinstance(stored, list) else []


def add_recent(path: Path) -> None:
    others = [str(other) for other in recent_files() if other != path]
    QSettings().setValue("recent", [str(path), *others][:_MAX_RECENT_FILES])


def ask_to_open(parent: QWidget, title: str, file_filter: str = TABLES) -> Path | None:
    # Anything but a table is something that EvenSheet saved, so it is looked for where that went.
    purpose = "open" if file_filter in (TABLES, TABLES_AND_PROJECTS) else "save"
    chosen, _ = QFileDialog.getOpenFileName(parent, title, str(_last_folder(purpose)), file_filter)
    if not chosen:
        return None
    path = Path(chosen)
    _remember_folder(purpose, path)
    return path


def ask_to_open_several(parent: QWidget, title: str, file_filter: str = TABLES) -> list[Path]:
    chosen, _ = QFileDialog.getOpenFileNames(parent, title, str(_last_folder("open")), file_filter)
    paths = list(map(Path, chosen))
    if paths:
        _remember_folder("open", paths[0])
    return paths


def ask_to_save(parent: QWidget, title: str, stem: str, formats: Mapping[str, str]) -> Path | None:
    """Asks only for the name. `may_replace` then asks once about all the files that would be written."""
    suffix_of_filter = {f"{name} (*{suffix})": suffix for suffix, name in formats.items()}
    default_suffix = next(iter(formats))
    suggestion = _last_folder("save") / f"{stem}{default_suffix}"
    filters = ";;".join(suffix_of_filter)
    chosen, chosen_filter = QFileDialog.getSaveFileName(
        parent, title, str(suggestion), filters, options=QFileDialog.Option.DontConfirmOverwrite
    )
    if not chosen:
        return None
    path = Path(chosen)
    if path.suffix.lower() not in formats:
        path = path.with_name(path.name + suffix_of_filter.get(chosen_filter, default_suffix))
    _remember_folder("save", path)
    return path


def name_order(path: Path) -> str:
    """Puts "month 2" before "month 10"."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(_NUMBER_WIDTH), path.name.casefold())


def may_stack(parent: QWidget, paths: Sequence[Path]) -> bool:
    question = f"Stack these {len(paths):,} files into one table?"
    names = words.names((path.name for path in paths), _MAX_FILES_NAMED)
    details = f"{names}\n\nTheir columns are matched by name. The files are not changed."
    return confirm(parent, question, details, "Stack them")


def may_replace(parent: QWidget, paths: Iterable[Path]) -> bool:
    existing = [path.name for path in paths if path.exists()]
    if not existing:
        return True
    question = f"Replace {words.count(len(existing), 'existing file')}?"
    return confirm(parent, question, "\n".join(existing), "Replace")
