"""The options that only `score` has."""

import argparse
from pathlib import Path

from ..prepare.conditions import parse_condition
from .arguments import add_repeatable, header_row, row_count


def add_score_options(parser: argparse.ArgumentParser) -> None:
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
    add_repeatable(
        rows,
        "--score-where",
        "CONDITION",
        'only the rows that pass, such as "Churn = No"; training is not filtered; repeatable',
        parse_condition,
    )
    rows.add_argument(
        "--top", type=row_count, metavar="N", help="write only the N highest rows, with ranks and reasons"
    )
