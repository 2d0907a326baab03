"""The options that only `score` has."""

import argparse
from collections.abc import Callable
from pathlib import Path

from ..prepare.conditions import parse_condition


def _row_count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError("it must be a whole number of rows, from 1 up")
    return int(text)


def add_score_options(parser: argparse.ArgumentParser, header_row: Callable[[str], int]) -> None:
    model = parser.add_argument_group("the model")
    add_origin = model.add_mutually_exclusive_group(required=True).add_argument
    add_origin("--project", type=Path, metavar="P.evensheet", help="use its chosen model and threshold")
    add_origin("--train", type=Path, metavar="FILE", help="train a new model on all the rows of this file")
    model.add_argument(
        "--on-all-rows", action="store_true", help="train the project's model again, on its test rows too"
    )

    rows = parser.add_argument_group("the rows to score (without NEW, those of the training file)")
    rows.add_argument("--new-sheet", metavar="NAME", help="the sheet of NEW")
    rows.add_argument("--new-header-row", type=header_row, metavar="N", help="the header row of NEW")
    rows.add_argument(
        "--stream",
        action=argparse.BooleanOptionalAction,
        help="read NEW a part at a time, as is done for a large file",
    )
    rows.add_argument("--no-outcome", action="store_true", help="only the rows whose target is blank")
    rows.add_argument(
        "--score-where",
        action="append",
        default=[],
        type=parse_condition,
        metavar="CONDITION",
        help='only the rows that pass, such as "Churn = No"; training is not filtered; repeatable',
    )
    rows.add_argument(
        "--top", type=_row_count, metavar="N", help="write only the N highest rows, with ranks and reasons"
    )
