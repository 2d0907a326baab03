"""Runs a command: progress and notes on standard error, the answer on standard output, and an exit status."""

import json
import os
import re
import signal
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from .. import words
from ..errors import OUT_OF_MEMORY, Cancelled, MeasurementAsTarget, UserError
from ..progress import Progress
from . import answers
from .command import Answer, Context, Qt
from .options import build_parser
from .score import score
from .self_check import self_check

_COMMANDS = {
    "inspect": answers.inspect,
    "balance": answers.balance,
    "compare": answers.compare,
    "score": score,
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
_EXIT_SIGNALLED = 128
"""Shells add the signal's number to this."""
_STOP_SIGNALS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def _write(text: str, stream: TextIO) -> None:
    try:
        stream.write(text)
        stream.flush()
    except OSError:
        # Or Python would try again as it exits, and fail there.
        with suppress(OSError), Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
        if stream is sys.stdout:  # The work goes on without its progress and notes.
            raise


def _say(text: str, stream: TextIO) -> None:
    """Cell text must not reach the terminal as control codes, nor fail on its encoding."""
    text = _CONTROL_CODES.sub("?", text)
    encoding = stream.encoding or "utf-8"
    if not encoding.lower().startswith("utf"):
        text = text.translate(_STRAIGHT_QUOTES).encode(encoding, "replace").decode(encoding)
    _write(text.encode(errors="replace").decode() + "\n", stream)


def _show_progress(step: str, share_done: float) -> None:
    bar = "#" * round(_BAR_WIDTH * share_done)
    shown = "".join(
        letter if letter.isascii() and letter.isprintable() else "?" for letter in step[:_STEP_WIDTH]
    )
    _write(f"\r[{bar:{_BAR_WIDTH}}] {shown:{_STEP_WIDTH}}", sys.stderr)


def _clear_progress() -> None:
    if sys.stderr.isatty():
        _write("\r" + " " * _LINE_WIDTH + "\r", sys.stderr)


def _tell(text: str) -> None:
    _clear_progress()
    _say(text, sys.stderr)


def _what_changed(progress: Progress) -> str:
    if not progress.saved:
        return "No file was changed."
    names = words.names([path.name for path in progress.saved], len(progress.saved))
    return f"Written in full: {names}."


def _print_answer(answer: Answer, as_json: bool, progress: Progress) -> None:
    _clear_progress()
    for note in answer.notes:
        _tell(f"Note: {note}")
    text = (
        json.dumps(answer.facts | {"notes": answer.notes}, indent=2) if as_json else "\n".join(answer.lines)
    )
    try:
        _say(text, sys.stdout)
    except BrokenPipeError:
        pass  # The reader, such as head, has all that it wants.
    except OSError as error:
        raise UserError(
            f"The answer could not be printed: {error.strerror}. {_what_changed(progress)}"
        ) from None


def run_command(arguments: list[str], qt: Qt) -> int:
    progress = Progress(_show_progress if sys.stderr.isatty() else None)
    stopped_by: int = signal.SIGINT

    def stop(number: int, _frame: object) -> None:
        nonlocal stopped_by
        stopped_by = number
        progress.cancel()

    # A signal that is ignored, as under nohup, stays so.
    heeded = [
        number
        for number in _STOP_SIGNALS
        if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN
    ]
    usual_handlers = {number: signal.signal(number, stop) for number in heeded}
    try:
        options = build_parser().parse_args(arguments)
        answer = _COMMANDS[options.command](Context(options, progress, qt, _tell))
        _print_answer(answer, getattr(options, "json", False), progress)
    except MeasurementAsTarget as error:
        _tell(f'{error} A rule is written like --target-rule "{error.column} > VALUE".')
        return _EXIT_USER_ERROR
    except UserError as error:
        _tell(str(error))
        return _EXIT_USER_ERROR
    except MemoryError:
        _tell(OUT_OF_MEMORY)
        return _EXIT_USER_ERROR
    except Cancelled:
        _tell(f"Interrupted. {_what_changed(progress)}")
        return _EXIT_SIGNALLED + stopped_by
    except Exception:
        _tell(f"EvenSheet hit a fault of its own. {_what_changed(progress)}\n{traceback.format_exc()}")
        return _EXIT_FAULT
    finally:
        for number, handler in usual_handlers.items():
            signal.signal(number, handler)
    return 0
