"""Scoring from a project, as a whole process: a million rows, and a file larger than memory."""

from tests.benchmarks.common import CACHE, heading, line, make_file, time_balance, time_process
from tests.benchmarks.large import make_large_file

LARGE_ROWS = 16_000_000
"""Just over 1 GB. The time grows with the rows, and the memory does not."""


def main():
    project = CACHE / "scoring.evensheet"
    time_balance(make_file("mixed", 10_000), "none", "--save-project", project)
    command = ["main.py", "score", make_file("mixed", 1_000_000), "--project", project, "--overwrite"]
    heading("Job", "Takes")
    line("Every row, to CSV", time_process(*command, "-o", CACHE / "scored.csv"))
    line("The top 1,000 with reasons", time_process(*command, "--top", 1_000, "-o", CACHE / "top.xlsx"))
    line("Every row, to CSV, streamed", time_process(*command, "--stream", "-o", CACHE / "scored.csv"))

    large = make_large_file(LARGE_ROWS)
    time_balance(large, "random-under", "--save-project", project)
    command = ["main.py", "score", large, "--project", project, "--overwrite"]
    title = f"{LARGE_ROWS:,} rows of 10 columns"
    line(f"{title}: the top 1,000", time_process(*command, "--top", 1_000, "-o", CACHE / "top.xlsx"))
    line(f"{title}: every row, to CSV", time_process(*command, "-o", CACHE / "scored.csv"))
    (CACHE / "scored.csv").unlink()
