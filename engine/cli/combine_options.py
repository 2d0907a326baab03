"""The options that read further files and sheets."""

import argparse
from pathlib import Path

from .. import disk
from ..errors import UserError
from ..steps import AllSheets, Append, LookUp, OwnTestFile, Step
from .arguments import add_repeatable


def add_combine_options(group: argparse._ArgumentGroup) -> None:
    add = group.add_argument
    add("--all-sheets", action="store_true", help="stack every sheet that has the table's columns")
    add_repeatable(
        group,
        "--append",
        "FILE",
        "stack another file under this one, matching columns by name; repeatable",
        Path,
    )
    add("--test-file", type=Path, metavar="FILE", help="test on this file's rows instead of a random share")
    add("--test-sheet", metavar="NAME", help="the sheet of test rows, in --test-file or else in this file")
    add("--join", type=Path, metavar="FILE", help="look up further columns in this file; needs --on")
    add("--join-sheet", metavar="NAME", help="the sheet to look them up in, of --join or else of this file")
    add("--on", metavar="COLUMN", help="the key to look them up by")
    add("--join-key", metavar="COLUMN", help="the key's name in the other table, if it differs")
    add_repeatable(group, "--join-column", "COLUMN", "look up only this column; repeatable")


def combining_steps(options: argparse.Namespace) -> list[Step]:
    """The test file is stacked before the look-up, so that its rows get the new columns too."""
    steps: list[Step] = [AllSheets()] if options.all_sheets else []
    steps += [Append(str(path.resolve())) for path in options.append]
    if options.test_file or options.test_sheet:
        steps.append(OwnTestFile(_stored_file(options.test_file, options), options.test_sheet))
    if options.join or options.join_sheet or options.on or options.join_key or options.join_column:
        if not options.on or not (options.join or options.join_sheet):
            raise UserError("A look-up needs --join FILE or --join-sheet NAME, and the key as --on COLUMN.")
        file = _stored_file(options.join, options)
        steps.append(
            LookUp(options.on, file, options.join_sheet, options.join_key, tuple(options.join_column))
        )
    return steps


def _stored_file(path: Path | None, options: argparse.Namespace) -> str | None:
    """None for the opened file, so that next month's recipe reads next month's. Any other by its whole path."""
    opened: Path | None = options.train if options.command == "score" else options.file
    if path is None or (opened and disk.is_same_file(path, opened)):
        return None
    return str(path.resolve())
