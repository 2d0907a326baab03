"""The command line's options."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NoReturn

from .. import VERSION, words
from ..errors import UserError
from ..models.catalogue import MODEL_CHOICES
from ..recipe import KINDS, parse_ratio
from ..sampling.registry import SETTINGS, STRATEGIES
from .arguments import add_repeatable, header_row, kind, pair, percent, separator
from .goal_options import add_goal_options
from .match_options import add_match_options
from .output_options import add_output_options
from .score_options import add_score_options
from .step_options import add_step_options

_STRATEGY_NAME_WIDTH = 24


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{words.capital(message)}. See {self.prog} --help.")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="evensheet",
        description=(
            "Rebalance a spreadsheet that has a rare class. "
            "With no command, or with just a file, the window opens."
        ),
    )
    parser.add_argument("--version", action="version", version=f"EvenSheet {VERSION}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(
        name: str, purpose: str, *groups: Callable[[argparse.ArgumentParser], None]
    ) -> argparse.ArgumentParser:
        subparser = commands.add_parser(
            name, help=purpose, description=purpose, formatter_class=argparse.RawDescriptionHelpFormatter
        )
        if name == "score":
            subparser.add_argument("file", type=Path, nargs="?", metavar="NEW")
        else:
            subparser.add_argument("file", type=Path, metavar="FILE")
        subparser.add_argument("--target", metavar="COLUMN", help="the column of classes (default: guessed)")
        subparser.add_argument("--recipe", type=Path, metavar="R.json", help="start from a saved recipe")
        subparser.add_argument("--json", action="store_true", help="print one JSON object")
        for group in (_add_reading_options, add_step_options, _add_columns_options, *groups):
            group(subparser)
        return subparser

    inspect = command("inspect", "show what was read, the column roles, the class balance and advice")
    inspect.add_argument(
        "--rules", action="store_true", help="list the rules between columns, with their keys"
    )

    balance = command(
        "balance",
        "rebalance, evaluate and export",
        _add_rebalancing_options,
        _add_learning_options,
        add_output_options,
    )
    balance.add_argument(
        "--no-report", action="store_true", help="rows only: train no model and draw no chart"
    )
    balance.add_argument("--pdf", action="store_true", help="also write the report as PDF")
    balance.add_argument(
        "--fill-blanks",
        action=argparse.BooleanOptionalAction,
        help="fill the predictors' blanks with the training rows' median or commonest value",
    )
    balance.add_argument(
        "--one-label-a-class",
        action=argparse.BooleanOptionalAction,
        help="give all rows of a class the same label, where classes are merged or spelled in several ways",
    )
    balance.add_argument("--shuffle", action=argparse.BooleanOptionalAction, help="shuffle the balanced rows")

    compare = command("compare", "find the best strategy, ratio and model", _add_learning_options)
    compare.add_argument(
        "--predict-in",
        choices=["here", "elsewhere"],
        help="where predictions will be made: here (default), or in another tool left at its defaults",
    )
    compare.add_argument(
        "--effort", choices=["quick", "normal", "thorough"], default="normal", help="how long to search"
    )
    compare.add_argument(
        "--fixed-threshold", action="store_true", help="your model cannot move its threshold"
    )
    compare.add_argument("--save-recipe", type=Path, metavar="R.json", help="store the recommendation")
    compare.add_argument(
        "--report", type=Path, metavar="R.html", help="write the report, comparison included"
    )
    compare.add_argument("--overwrite", action="store_true", help="replace existing outputs")

    for subparser in (balance, compare):
        subparser.add_argument(
            "--save-project",
            type=Path,
            metavar="P.evensheet",
            help="store the data, the choices and the results, to open in the window",
        )

    score = command(
        "score",
        "add predictions to rows, or list the highest with reasons",
        add_match_options,
        _add_rebalancing_options,
        _add_learning_options,
        add_output_options,
    )
    add_score_options(score)

    commands.add_parser("self-check", help="try every part of this installation once")
    return parser


def _add_reading_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading (default: worked out from the file)").add_argument
    add("--sheet", metavar="NAME")
    add("--header-row", type=header_row, metavar="N", help="as Excel numbers it, or none")
    add(
        "--separator",
        type=separator,
        metavar="C",
        help="a character, tab or space",
    )
    add("--encoding", metavar="NAME", help="such as utf-8, cp1252 or shift_jis")
    add("--decimal", choices=[".", ","], metavar="MARK", help="a point or a comma")
    add("--day-first", action="store_const", const=True, help="read 01/02/2024 as 1 February")
    add("--month-first", dest="day_first", action="store_const", const=False, help="read it as January 2")
    switch = argparse.BooleanOptionalAction
    add("--all-rows", action=switch, help="also read what looks like totals, notes or a table below")
    add("--all-columns", action=switch, help="also read what looks like another table beside the first")
    add("--skip-hidden-rows", action=switch, help="leave out hidden and filtered-out rows")
    add("--skip-hidden-columns", action=switch, help="leave out hidden columns")
    add(
        "--sample", action=switch, help="work on every rare row and a sample of the rest, as for a large file"
    )


def _add_columns_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("columns and classes (repeatable)")
    add = partial(add_repeatable, group)
    add("--ignore", "COLUMN", "carry a column along: it is exported, but no model uses it")
    add("--use", "COLUMN", "use a column as a predictor")
    add("--identifier", "COLUMN", "treat a column as an identifier")
    add(
        "--set-aside",
        "COLUMN",
        "move a column that gives the class away to the lineage, the export's record of each row's origin",
    )
    add("--keep", "COLUMN", "keep a column in the data that would move to the lineage")
    add("--drop", "COLUMN", "move any column but the target from the exported data to the lineage")
    add("--kind", "COLUMN=KIND", f"read a column as {words.listing(KINDS, last='or')}", pair(kind))
    add("--merge", "CLASS=INTO", "count one class as another", pair(str))
    add("--class-name", "CLASS=NAME", 'what reports call a class, such as "1 = Fraud"', pair(str))
    add("--leave-out", "CLASS", "leave a class out")
    add("--keep-class", "CLASS", "keep a label that was taken for a slip or a blank as a class of its own")
    group.add_argument("--positive", metavar="CLASS", help="the class of interest (default: the rarest)")
    group.add_argument(
        "--against-rest", action=argparse.BooleanOptionalAction, help="merge all the other classes"
    )


def _add_rebalancing_options(parser: argparse.ArgumentParser) -> None:
    strategies = [f"  {name:{_STRATEGY_NAME_WIDTH}}{strategy.does}" for name, strategy in STRATEGIES.items()]
    parser.epilog = "\n".join(["strategies:", *strategies])
    group = parser.add_argument_group("rebalancing")
    add = group.add_argument
    add(
        "--strategy",
        choices=list(STRATEGIES),
        metavar="NAME",
        help="see below (default: smote; none for score)",
    )
    add("--ratio", type=parse_ratio, metavar="70:30", help="common to rare rows afterwards (default: 50:50)")
    add_repeatable(group, "--count", "CLASS=ROWS", "an exact count for a class", pair(int))
    add_repeatable(group, "--setting", "NAME=VALUE", ", ".join(SETTINGS), pair(float))
    add_repeatable(
        group,
        "--rule",
        "RULE",
        'a rule for new rows to keep, such as "Paid <= Billed" or "if Plan is basic then Fee is 0"',
    )
    add_repeatable(group, "--rule-off", "KEY", "let new rows break a rule from inspect --rules")
    add(
        "--threshold",
        type=float,
        metavar="P",
        help="flag rows from this corrected probability up (default: tuned)",
    )
    add_repeatable(group, "--boost", "CLASS=FACTOR", "the same, for several classes", pair(float))


def _add_learning_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("testing and models").add_argument
    add("--test-share", type=percent, metavar="20", help="percent of rows held out untouched (default: 20)")
    add("--group-by", metavar="COLUMN", help="keep this column's groups on one side of every split")
    add("--test-latest", metavar="COLUMN", help="test on the latest rows by this date")
    add(
        "--model",
        choices=MODEL_CHOICES,
        metavar="NAME",
        help=f"{', '.join(MODEL_CHOICES)} (default: auto, which is the blend)",
    )
    add_goal_options(parser)
    add("--bagging-base", choices=["tree", "linear", "neural"])
    add("--bagging-sampling", choices=["under", "over"])
    add("--bagging-members", type=int, metavar="N")
    add("--bagging-replacement", action=argparse.BooleanOptionalAction)
    add("--bagging-voting", action=argparse.BooleanOptionalAction)
    add(
        "--seed", type=int, metavar="N", help="the same file, recipe and seed give the same rows (default: 0)"
    )
