"""How the value of an option is read. argparse shows these functions' names in its messages."""

import argparse
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from .. import words
from ..recipe import KINDS, NO_HEADER

Value = TypeVar("Value")
_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


def add_repeatable(
    group: argparse._ArgumentGroup,
    option: str,
    metavar: str,
    purpose: str,
    convert: Callable[[str], Any] = str,
) -> None:
    group.add_argument(option, action="append", default=[], type=convert, metavar=metavar, help=purpose)


def pair(convert: Callable[[str], Value]) -> Callable[[str], tuple[str, Value]]:
    """A parser of NAME=VALUE."""

    def parse(text: str) -> tuple[str, Value]:
        name, _, value = text.rpartition("=")
        if name:
            with suppress(ValueError):
                return name, convert(value.strip())
        raise argparse.ArgumentTypeError(f"{words.quoted(text)} is not a usable NAME=VALUE")

    return parse


def kind(text: str) -> str:
    if text not in KINDS:
        raise ValueError(text)
    return text


def header_row(text: str) -> int:
    return NO_HEADER if text.lower() == "none" else int(text)


def percent(text: str) -> float:
    share = float(text.removesuffix("%"))
    if 0 < share < 1 and "%" not in text:
        raise argparse.ArgumentTypeError(
            f"it is in percent: write {100 * share:g} for {share:.0%}, or {text}% if that is meant"
        )
    return share


def separator(text: str) -> str:
    return _SEPARATORS.get(text, text)


def row_count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError("it must be a whole number of rows, from 1 up")
    return int(text)
