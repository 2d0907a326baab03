"""The separator and the decimal mark of a CSV export, and cells rewritten to suit them."""

import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from ..arrays import Floats, Mask
from ..files.sheet import Form, OutputColumn, Sheet
from ..files.typed_cells import meaning_is_sure
from ..recipe import CSV_SEPARATORS, CsvSeparator, DecimalMark, Recipe
from ..table.cells import Cells, Tag, Texts, matches, replace_where
from ..table.column import Column
from ..table.dates import DateSpelling
from ..table.numbers import NumberSpelling
from ..table.table import Source

_SEPARATOR_NAMES = {",": "commas", ";": "semicolons", "|": "bars"}
_FULL_WIDTH_DIGIT = "[０-９]"
_OTHER_THOUSANDS_MARKS = "'’ \u00a0\u202f\u2009"


class CsvStyle(NamedTuple):
    separator: str
    decimal: DecimalMark

    @property
    def separator_in_words(self) -> str:
        return _SEPARATOR_NAMES.get(self.separator, self.separator)

    @property
    def in_words(self) -> str:
        return f"{self.separator_in_words} between cells, and numbers like 1{self.decimal}5"


INTERNATIONAL = CsvStyle(",", ".")
CONTINENTAL = CsvStyle(";", ",")


def _usual_separator(decimal: DecimalMark) -> CsvSeparator:
    return ";" if decimal == "," else ","


def computer_style(decimal_mark: str) -> CsvStyle:
    """What Excel expects on this computer, which has that decimal mark. Only Windows has a list separator."""
    decimal: DecimalMark = "," if decimal_mark == "," else "."
    separator = None
    if sys.platform == "win32":
        import winreg

        with (
            suppress(OSError),
            winreg.OpenKey(winreg.HKEY_CURRENT_USER, r"Control Panel\International") as key,
        ):
            separator, _ = winreg.QueryValueEx(key, "sList")
    is_usable = separator in CSV_SEPARATORS and separator != decimal
    return CsvStyle(separator if separator and is_usable else _usual_separator(decimal), decimal)


def has_own_style(source: Source) -> bool:
    """Excel opens a .csv with tabs or spaces as one column, so those are never kept."""
    return bool((source.reading.separator or "").strip())


def style_for(recipe: Recipe, source: Source) -> CsvStyle:
    """What the recipe leaves open follows its other choice, or else the source. It never depends on the computer."""
    own = source.reading
    decimal: DecimalMark = (own.decimal or ".") if source.format == "text" else "."
    if recipe.csv_decimal or recipe.csv_separator == ",":
        decimal = recipe.csv_decimal or "."
    separator = own.separator if own.separator and has_own_style(source) else _usual_separator(decimal)
    if recipe.csv_decimal and separator in ",;":
        separator = _usual_separator(decimal)
    return CsvStyle(recipe.csv_separator or separator, decimal)


def restyled(sheet: Sheet, recipe: Recipe, source: Source) -> Sheet:
    """Every cell keeps its value. Unless the recipe asks for a style, a text file's cells stay as they are."""
    style = style_for(recipe, source)
    mark_is_chosen = bool(recipe.csv_decimal) or style.decimal != style_for(Recipe(), source).decimal
    # Where its cells do not show the day order, a file with semicolons is taken to have the day first.
    implies_day_first = style.separator == ";"
    implies_other_order = implies_day_first != (source.reading.separator == ";")

    def rewriter(column: Column | None) -> Callable[[Texts, Floats], Texts] | None:
        """For the cells that the file stores as text."""
        if column is None:
            return None
        spelling = column.spelling
        if isinstance(spelling, NumberSpelling):
            mixes_marks = spelling.decimal != style.decimal and (column.cells.tags == Tag.NUMBER).any()
            if mark_is_chosen or mixes_marks:
                return lambda texts, _: with_decimal_mark(texts, spelling.decimal, style.decimal)
        elif implies_other_order and _could_be_misread(column, implies_day_first):
            return lambda _, days: column.typed_cells(days).texts
        return None

    # Class labels stay as they are, since recipes, options and the names of columns refer to them.
    fields = [
        field if field.holds_labels else _rewritten(field, rewriter(field.source), style.decimal)
        for field in sheet.fields
    ]
    return replace(sheet, fields=fields)


def with_numbers_marked(field: OutputColumn, decimal: DecimalMark) -> OutputColumn:
    """For a column on the screen. One that EvenSheet adds has no spelling, and is written with points."""
    column = field.source
    spelling = (column.spelling or NumberSpelling()) if column and column.measured else None
    if not isinstance(spelling, NumberSpelling) or spelling.decimal == decimal:
        return _rewritten(field, None, decimal)
    return _rewritten(field, lambda texts, _: with_decimal_mark(texts, spelling.decimal, decimal), decimal)


def _could_be_misread(column: Column, as_day_first: bool) -> bool:
    """Whether it has dates like 01/02/2024 in the other order, and 2024-02-01 would lose nothing of them."""
    spelling = column.spelling
    if not isinstance(spelling, DateSpelling) or spelling.day_first == as_day_first:
        return False
    would_lose_some = spelling.zoned or "%f" in spelling.pattern or not meaning_is_sure(column)
    return spelling.shows_order and not would_lose_some


def _rewritten(
    field: OutputColumn, rewrite: Callable[[Texts, Floats], Texts] | None, decimal: DecimalMark
) -> OutputColumn:
    def cells_of(rows: slice, form: Form) -> Cells:
        cells = field.cells(rows, form)
        texts = cells.texts
        if decimal != ".":
            texts = _replaced(texts, cells.tags == Tag.NUMBER, ".", decimal)
        if rewrite and field.values:
            values = field.values(rows)  # A lineage's last lines have none.
            by_level = np.full(len(texts), np.nan)
            by_level[cells.codes[: len(values)]] = values
            was_read = (cells.tags == Tag.TEXT) & ~np.isnan(by_level)
            if was_read.any():
                texts = replace_where(texts, was_read, rewrite(texts.filter(was_read), by_level[was_read]))
        return Cells(texts, cells.tags, cells.codes)

    return replace(field, cells=cells_of) if rewrite or decimal != "." else field


def _replaced(texts: Texts, where: Mask, old: str, new: str) -> Texts:
    return replace_where(texts, where, pc.replace_substring(texts.filter(where), old, new))


def with_decimal_mark(texts: Texts, own: str, wanted: str) -> Texts:
    """Thousands marks are dropped: French Excel refuses 1.234,5, and a lone 1.234 could be read either way."""
    is_plain = matches(texts, rf"^-?\d*[{own}]?\d*$")
    texts = _replaced(texts, is_plain, own, wanted)
    if is_plain.all():
        return texts
    others = texts.filter(~is_plain)
    is_wide = matches(others, _FULL_WIDTH_DIGIT)
    others = replace_where(others, is_wide, pc.utf8_normalize(others.filter(is_wide), "NFKC"))
    others = pc.replace_substring_regex(others, rf"(\d)[{_OTHER_THOUSANDS_MARKS}](\d)", r"\1\2")
    # Each cell is judged by itself, since a row that is scored may have 12,5 among numbers with points.
    for mark in ".,":
        groups_thousands = matches(others, rf"\d[{mark}]\d+[.,]")
        if mark != own:
            groups_thousands |= matches(others, rf"^\D*[1-9]\d{{0,2}}[{mark}]\d{{3}}\D*$")
        ungrouped = pc.replace_substring_regex(others.filter(groups_thousands), rf"(\d)[{mark}](\d)", r"\1\2")
        others = replace_where(others, groups_thousands, ungrouped)
    # After a letter, as in "kr.", a point is no decimal mark.
    return replace_where(texts, ~is_plain, pc.replace_substring_regex(others, r"(^|\PL)[.,]", rf"\1{wanted}"))
