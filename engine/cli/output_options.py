"""The options that say where and how `balance` and `score` write their rows."""

import argparse
import locale
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from ..export.csv_style import computer_style
from ..recipe import CSV_SEPARATORS

_MARKS_BY_NAME = {"comma": ",", "semicolon": ";", "bar": "|", "point": "."}
"""A shell takes ; and | for its own, and PowerShell the comma too."""


def _mark(text: str) -> str:
    return _MARKS_BY_NAME.get(text, text)


def add_output_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("output").add_argument
    add(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="OUT",
        help="ends in .xlsx, .csv, .parquet or .arff",
    )
    add("--overwrite", action="store_true", help="replace existing outputs; an input is never replaced")
    add(
        "--csv-separator",
        type=_mark,
        choices=CSV_SEPARATORS,
        metavar="C",
        help="comma, semicolon or bar (default: as a CSV source has it, or else comma)",
    )
    add(
        "--csv-decimal",
        type=_mark,
        choices=[".", ","],
        metavar="MARK",
        help="point or comma (default: as a text source has it, or else point)",
    )
    add("--csv-local", action="store_true", help="both as Excel on this computer expects them")
    add(
        "--no-formula-guard",
        dest="guard_formulas",
        action="store_const",
        const=False,
        help="in CSV, leave text like =A1 as it is",
    )


def csv_choices(given: Mapping[str, object]) -> dict[str, str]:
    """What --csv-local stands for. The recipe stores that, and so gives the same file on any computer."""
    if not given.get("csv_local"):
        return {}
    style = computer_style(_decimal_mark())
    return {"csv_separator": style.separator, "csv_decimal": style.decimal}


def _decimal_mark() -> str:
    before = locale.setlocale(locale.LC_NUMERIC)
    with suppress(locale.Error):  # The user's language may not be installed.
        locale.setlocale(locale.LC_NUMERIC, "")
    mark = locale.localeconv()["decimal_point"]
    locale.setlocale(locale.LC_NUMERIC, before)
    return mark
