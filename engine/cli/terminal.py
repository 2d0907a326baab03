"""Runs a command: progress and notes on standard error, the answer on standard output, and an exit status."""

import json
import re
import signal
import sys
import traceback
from collections.abc import Callable
from typing import TextIO

from ..errors import OUT_OF_MEMORY, Cancelled, UserError
from ..progress import Progress
from . import answers
from .command import Answer, Context, Printer
from .options import build_parser
from .self_check import self_check

_COMMANDS = {
    "inspect": answers.inspect,
    "balance": answers.balance,
    "compare": answers.compare,
    "score": answers.score,
    "self-check": self_check,
}
_CONTROL_CODES = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
"""All but the line break."""
_STRAIGHT_QUOTES = str.maketrans("“”", '""')

# The progress line fits a terminal of 80 columns, since a line that wraps cannot be overwritten.
_LINE_WIDTH = 78
_BAR_WIDTH = 20
_STEP_WIDTH = 54

_EXIT_FAULT = 1
_EXIT_USER_ERROR = 2
_EXIT_INTERRUPTED = 130
"""What shells report after Ctrl+C."""


def _say(text: str, stream: TextIO) -> None:
    """Cell text must not reach the terminal as control codes, nor fail on its encoding."""
    text = _CONTROL_CODES.sub("?", text)
    encoding = stream.encoding or "utf-8"
    if not encoding.lower().startswith("utf"):
        text = text.translate(_STRAIGHT_QUOTES).encode(encoding, "replace").decode(encoding)
    print(text.encode(errors="replace").decode(), file=stream)


def _show_progress(step: str, share_done: float) -> None:
    bar = "#" * round(_BAR_WIDTH * share_done)
    shown = "".join(
        letter if letter.isascii() and letter.isprintable() else "?" for letter in step[:_STEP_WIDTH]
    )
    print(f"\r[{bar:{_BAR_WIDTH}}] {shown:{_STEP_WIDTH}}", end="", file=sys.stderr, flush=True)


def _clear_progress() -> None:
    if sys.stderr.isatty():
        print("\r" + " " * _LINE_WIDTH + "\r", end="", file=sys.stderr)


def _tell(text: str) -> None:
    _clear_progress()
    _say(text, sys.stderr)


def _print_answer(answer: Answer, as_json: bool) -> None:
    _clear_progress()
    for note in answer.notes:
        _tell(f"Note: {note}")
    if as_json:
        _say(json.dumps(answer.facts | {"notes": answer.notes}, indent=2), sys.stdout)
    else:
        _say("\n".join(answer.lines), sys.stdout)


def run_command(arguments: list[str], printer: Callable[[], Printer]) -> int:
    progress = Progress(_show_progress if sys.stderr.isatty() else None)
    usual_handler = signal.signal(signal.SIGINT, lambda *_: progress.cancel())
    try:
        options = build_parser().parse_args(arguments)
        answer = _COMMANDS[options.command](Context(options, progress, printer, _tell))
        _print_answer(answer, as_json=getattr(options, "json", False))
    except UserError as error:
        _tell(str(error))
        return _EXIT_USER_ERROR
    except MemoryError:
        _tell(OUT_OF_MEMORY)
        return _EXIT_USER_ERROR
    except Cancelled:
        _tell("Interrupted. No file was changed.")
        return _EXIT_INTERRUPTED
    except BrokenPipeError:
        return 0
    except Exception:
        _tell(f"EvenSheet hit a fault of its own. No file was changed.\n{traceback.format_exc()}")
        return _EXIT_FAULT
    finally:
        signal.signal(signal.SIGINT, usual_handler)
    return 0
