"""EvenSheet's entry point: a command if one is given, and otherwise the window."""

import atexit
import gc
import multiprocessing
import os
import sys
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine.cli.command import Check, Printer

COMMANDS = ("inspect", "balance", "compare", "score", "self-check")
# The last is that of Accelerate, which numpy and scipy use on macOS, and which threadpoolctl cannot reach.
_THREAD_VARIABLES = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


class _Qt:
    """What the commands need of Qt, which is loaded only when they ask."""

    def printer(self) -> "Printer":
        from gui.launch import start_without_window

        start_without_window()
        from gui import printing

        return printing

    def check_window(self, project: Path) -> list["Check"]:
        from gui.self_check import check_window

        return check_window(project)


def _show_unless_from_sklearn(
    message: Warning | str,
    category: type[Warning],
    filename: str,
    lineno: int,
    file: object = None,
    line: object = None,
) -> None:
    if sys.stderr and "sklearn" not in Path(filename).parts:
        sys.stderr.write(warnings.formatwarning(message, category, filename, lineno))


def prepare_process() -> None:
    """Settings for the whole process, which the engine must not make when it is only imported."""
    # The engine spreads work over the cores itself, and native pools would only fight it for them.
    # The libraries read these when they load, so this must run before numpy is imported.
    for variable in _THREAD_VARIABLES:
        os.environ.setdefault(variable, "1")
    # Such as that a fit stopped at its step limit. It is still scored on unseen rows, like any other.
    # Its forests empty and refill the filters for every tree, so on two threads they can lose them for good.
    warnings.showwarning = _show_unless_from_sklearn


def _collect_garbage_seldom() -> None:
    """Searching the libraries' objects for cycles, as they load and at exit, would take half a second."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def main(arguments: list[str] | None = None) -> int:
    multiprocessing.freeze_support()
    prepare_process()
    # Installed, this folder is the package "evensheet", and "engine" and "gui" are found inside it.
    if (home := str(Path(__file__).resolve().parent)) not in sys.path:
        sys.path.insert(0, home)
    # A windowed build on Windows has nowhere to print.
    sys.stdout = sys.stdout or Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    sys.stderr = sys.stderr or sys.stdout

    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        if len(arguments) > 1 or any(word in COMMANDS or word.startswith("-") for word in arguments):
            _collect_garbage_seldom()
            from engine.cli.terminal import run_command

            return run_command(arguments, _Qt())
        from gui.launch import open_window

        return open_window(Path(arguments[0]) if arguments else None)
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
