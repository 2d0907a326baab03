"""How much EvenSheet takes on. docs/files.md states the same limits."""

from .errors import UserError

FILE_BYTES = 2_000_000_000
CELLS = 150_000_000
COLUMNS = 16_384
CLASSES = 100
SHEET_ROWS = 1_048_575
SHEET_CELL_CHARACTERS = 32_767


def check_size(rows: int, columns: int) -> None:
    if columns > COLUMNS:
        raise UserError(
            f"The table has {columns:,} columns, and EvenSheet opens up to {COLUMNS:,}. "
            "Check the separator, or remove the columns that you do not need."
        )
    if rows * columns > CELLS:
        raise UserError(
            f"The table has more than {CELLS:,} cells, which is the most that EvenSheet opens. "
            "Remove the rows or columns that you do not need."
        )


def check_memory(needed_bytes: float, job: str, remedy: str) -> None:
    """Refuses a job before it starts, rather than have the system end it halfway."""
    import psutil

    free = psutil.virtual_memory().available
    process = psutil.Process()
    if hasattr(psutil, "RLIMIT_AS") and (cap := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        free = min(free, cap - process.memory_info().rss)
    if needed_bytes > free:
        raise UserError(
            f"{job} would need about {needed_bytes / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB "
            f"is free. {remedy}"
        )
