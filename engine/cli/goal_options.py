"""The options that say what matters."""

import argparse
from collections.abc import Mapping

from ..recipe import METRICS, Goal

_COST_OPTIONS = {"miss_cost", "alarm_cost", "miss_cost_column", "check_cost", "saved_share"}
_CAPACITY_OPTIONS = {"capacity", "capacity_of"}


def add_goal_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the goal (a cost or a capacity implies its --metric)").add_argument
    add("--metric", choices=METRICS, metavar="NAME", help=f"what matters: {', '.join(METRICS)} (default: f1)")
    add("--required", type=float, metavar="0.5", help="the precision that recall must keep, or the reverse")
    add("--miss-cost", type=float, metavar="COST", help="of a missed case")
    add("--miss-cost-column", metavar="COLUMN", help="a miss costs that row's amount")
    add("--check-cost", type=float, metavar="COST", help="of every flagged row, case or not")
    add("--alarm-cost", type=float, metavar="COST", help="of a false alarm, on top of --check-cost")
    add("--saved-share", type=float, metavar="1.0", help="how much of a miss's cost a catch saves")
    add("--capacity", type=int, metavar="N", help="how many rows can be checked")
    add("--capacity-of", type=int, metavar="N", help="out of how many (default: as many as the file has)")


def implied_by(given: Mapping[str, object], goal: Goal) -> dict[str, object]:
    """The settings that go without saying, once these options are put on top of the goal."""
    implied: dict[str, object] = {}
    if _CAPACITY_OPTIONS & given.keys():
        implied["metric"] = "capacity"
    elif _COST_OPTIONS & given.keys():
        implied["metric"] = "cost"
    if "miss_cost" in given:
        implied["miss_cost_column"] = None
    if given.get("check_cost") and goal.metric != "cost":
        implied["alarm_cost"] = 0.0
    return implied
