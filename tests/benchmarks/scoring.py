"""Scoring a million rows from a project, as a whole process."""

from tests.benchmarks.common import CACHE, heading, line, make_file, time_balance, time_process


def main():
    project = CACHE / "scoring.evensheet"
    time_balance(make_file("mixed", 10_000), "none", "--save-project", project)
    command = ["main.py", "score", make_file("mixed", 1_000_000), "--project", project, "--overwrite"]
    heading("Job", "Takes")
    line("Every row, to CSV", time_process(*command, "-o", CACHE / "scored.csv"))
    line("The top 1,000 with reasons", time_process(*command, "--top", 1_000, "-o", CACHE / "top.xlsx"))
