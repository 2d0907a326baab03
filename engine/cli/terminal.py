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
from .answers import Context, Printer
from .options import build_parser
from .self_check import self_check

_COMMANDS = {
    "inspect": answers.inspect,
    "balance": answers.balance,
    "compare": answers.compare,
    "score": answers.score,
    "self-check": self_check,
}
_CLEAR_LINE = "\r" + " " * 78 + "\r"


def _say(text: str, stream: TextIO) -> None:
    """Cell text must not reach the terminal as control codes, nor fail on its encoding."""
    text = re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", text)
    if not (stream.encoding or "utf").lower().startswith("utf"):
        text = (
            text.translate(str.maketrans("“”", '""'))
            .encode(stream.encoding, "replace")
            .decode(stream.encoding)
        )
    print(text.encode(errors="replace").decode(), file=stream)


def _show_progress(step: str, share_done: float) -> None:
    filled = round(20 * share_done)
    shown = "".join(letter if letter.isascii() and letter.isprintable() else "?" for letter in step)
    print(f"\r[{'#' * filled:20}] {shown[:54]:54}", end="", file=sys.stderr, flush=True)


def _tell(text: str) -> None:
    print(_CLEAR_LINE * sys.stderr.isatty(), end="", file=sys.stderr)
    _say(text, sys.stderr)


def run_command(arguments: list[str], printer: Callable[[], Printer]) -> int:
    progress = Progress(_show_progress if sys.stderr.isatty() else None)
    usual_handler = signal.signal(signal.SIGINT, lambda *_: progress.cancel())
    try:
        options = build_parser().parse_args(arguments)
        answer = _COMMANDS[options.command](Context(options, progress, printer, _tell))
        print(_CLEAR_LINE * sys.stderr.isatty(), end="", file=sys.stderr)
        for note in answer.notes:
            _tell(f"Note: {note}")
        as_json = getattr(options, "json", False)
        _say(
            json.dumps(answer.facts | {"notes": answer.notes}, indent=2)
            if as_json
            else "\n".join(answer.lines),
            sys.stdout,
        )
    except (UserError, MemoryError) as error:
        _tell(str(error) if isinstance(error, UserError) else OUT_OF_MEMORY)
        return 2
    except Cancelled:
        _tell("Interrupted. No file was changed.")
        return 130
    except BrokenPipeError:
        return 0
    except Exception:
        _tell(f"EvenSheet hit a fault of its own. No file was changed.\n{traceback.format_exc()}")
        return 1
    finally:
        signal.signal(signal.SIGINT, usual_handler)
    return 0
