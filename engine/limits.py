"""How much EvenSheet takes on. docs/files.md states the same limits."""

from .errors import UserError

FILE_BYTES = 2_000_000_000
CELLS = 150_000_000
"""The most that is opened whole."""
LARGE_FILE_BYTES = 1_000_000_000
LARGE_FILE_CELLS = 100_000_000
"""Of a CSV or Parquet file with more bytes (unpacked) or more cells, a sample is drawn."""
SAMPLE_ROWS = 200_000
"""Of each common class, unless the rare rows or the recipe call for more."""
SAMPLE_CELLS = 40_000_000
SAMPLE_BYTES = 400_000_000
"""The most that a sample holds."""
HEAD_BYTES = 2 * 2**20
"""The start of a large file, by which its layout is judged."""
BLOCK_BYTES = 8 * 2**20
"""A large file is read this much at a time."""
COLUMNS = 16_384
CLASSES = 100
STEPS = 500
STEP_VALUES = 20_000
"""That one filter ticks, or one recoding replaces."""
SHEET_ROWS = 1_048_575
"""What Excel holds under a header row."""
SHEET_CELL_CHARACTERS = 32_767
SHEET_DIGITS = 15
"""Excel keeps this many digits of a number."""
MEMORY_PER_FILE_BYTE = 3
"""About what opening a file takes, for each of its unpacked bytes."""
SAMPLED_INSTEAD = (
    "Remove rows or columns first. "
    "Or open it by itself as a CSV, gzipped CSV or Parquet file, of which a sample is drawn."
)
_LARGE_BYTES = 200_000_000
_MAX_COMPRESSION_RATIO = 100
"""What unpacks to more than _LARGE_BYTES may be at most this many times its packed size."""


def unpacked_bytes_allowed(packed_bytes: int) -> int:
    return min(FILE_BYTES, max(_LARGE_BYTES, _MAX_COMPRESSION_RATIO * packed_bytes))


def check_size(rows: int, columns: int) -> None:
    if columns > COLUMNS:
        raise UserError(
            f"The table has {columns:,} columns, and EvenSheet opens up to {COLUMNS:,}. "
            "Check the separator, or remove the columns that you do not need."
        )
    if rows * columns > CELLS:
        raise UserError(
            f"The table has more than {CELLS:,} cells, the most that EvenSheet holds. {SAMPLED_INSTEAD}"
        )


def check_memory(needed_bytes: float, job: str, remedy: str) -> None:
    """Refuses a job before it starts, rather than have the system end it halfway."""
    free_bytes = _free_memory()
    if needed_bytes > free_bytes:
        raise UserError(
            f"{job} would need about {needed_bytes / 1e9:.1f} GB of memory, and {free_bytes / 1e9:.1f} GB is free. "
            f"{remedy}"
        )


def _free_memory() -> int:
    """The bytes that the computer has free, or fewer if this process has a limit of its own."""
    import psutil

    available = psutil.virtual_memory().available
    if not hasattr(psutil, "RLIMIT_AS"):
        return available
    process = psutil.Process()
    soft_limit, _ = process.rlimit(psutil.RLIMIT_AS)
    if soft_limit <= 0:
        return available
    return min(available, soft_limit - process.memory_info().rss)
