"""What the user is told about the guesses made in finding a table, each with the way to overrule it."""

from collections.abc import Callable
from dataclasses import replace

from .. import words
from ..recipe import Reading
from ..table.notices import Alternative, Notice
from .raw_sheet import RawSheet

_ROWS_QUOTED = 5


def _rereading(title: str, hint: str, change: Callable[[Reading], Reading]) -> Alternative:
    return Alternative(title, hint, lambda recipe: recipe.edited(reading=change(recipe.reading)))


_READ_ALL_ROWS = _rereading(
    "Read as data",
    "To read such rows as data, add --all-rows.",
    lambda reading: replace(reading, all_rows=True),
)


def passed_over(sentence: str, sheet: RawSheet, rows: list[int]) -> str:
    """Fills in the sentence's {rows} and {cells}."""
    row_numbers = words.row_list(row + 1 for row in rows)
    texts = [text for row in rows[:_ROWS_QUOTED] for text in sheet.texts_in(row) if text]
    return sentence.format(rows=row_numbers, cells=words.quoted(", ".join(texts)))


def totals_notice(sheet: RawSheet, rows: list[int]) -> Notice:
    return Notice(
        passed_over("Passed over {rows} as notes or totals: {cells}.", sheet, rows), (_READ_ALL_ROWS,)
    )


def far_totals_notice(rows: str) -> Notice:
    """For a large file, whose cells are gone by the time that it has been read."""
    return Notice(f"Passed over {rows} as notes or totals.", (_READ_ALL_ROWS,))


def _header_alternative(title: str, header: int) -> Alternative:
    hint = f"To take the names from row {header + 1}, add --header-row {header + 1}."
    return _rereading(title, hint, lambda reading: replace(reading, header_row=header + 1))


def other_table_notice(sheet: RawSheet, rows: list[int], header: int) -> Notice:
    names = words.quoted(", ".join(filter(None, sheet.texts_in(header))))
    text = f"Passed over another table, in rows {rows[0] + 1} to {rows[-1] + 1}: {names}."
    return Notice(text, (_header_alternative("Open that table", header), _READ_ALL_ROWS))


def codes_notice(sheet: RawSheet, codes_row: int) -> Notice:
    sentence = "Passed over the codes in {rows}, and took the names under them: {cells}."
    return Notice(
        passed_over(sentence, sheet, [codes_row]), (_header_alternative("Use the codes", codes_row),)
    )


def side_table_notice(sheet: RawSheet, kept: range) -> Notice:
    from openpyxl.utils import get_column_letter

    used = [sheet.first_column + index + 1 for index in sheet.used_columns if index in kept]
    first, last = get_column_letter(used[0]), get_column_letter(used[-1])
    alternative = _rereading(
        "Read as one table",
        "To read them as one table, add --all-columns.",
        lambda reading: replace(reading, all_columns=True),
    )
    return Notice(
        f"Read the table in columns {first} to {last}, and passed over another beside it.", (alternative,)
    )


def hidden_rows_notice(count: int, skipped: bool) -> Notice:
    rows = words.count(count, "hidden or filtered-out row")
    if skipped:
        text, title, hint = (
            f"Left out {rows}.",
            "Read hidden rows",
            "To read hidden rows, add --no-skip-hidden-rows.",
        )
    else:
        text = f"Read {rows} along with the rest."
        title, hint = "Leave hidden rows out", "To leave hidden rows out, add --skip-hidden-rows."
    alternative = _rereading(title, hint, lambda reading: replace(reading, skip_hidden_rows=not skipped))
    return Notice(text, (alternative,))


def hidden_columns_notice(names: list[str], skipped: bool) -> Notice:
    columns = words.count(len(names), "hidden column")
    if skipped:
        text = f"Left out {columns}: {words.names(names)}."
        title, hint = "Read hidden columns", "To read hidden columns, add --no-skip-hidden-columns."
    else:
        text = f"Read {columns} along with the rest: {words.names(names)}."
        title, hint = "Leave hidden columns out", "To leave hidden columns out, add --skip-hidden-columns."
    alternative = _rereading(title, hint, lambda reading: replace(reading, skip_hidden_columns=not skipped))
    return Notice(text, (alternative,))
