"""The default job with its report, beside a script that also trains and scores, whole process against whole."""

from tests.benchmarks.common import (
    CACHE,
    heading,
    line,
    make_file,
    median_of_three,
    time_balance,
    time_process,
)

GOALS = {10_000: "1×", 100_000: "3×", 1_000_000: "15×"}


def main():
    heading("Rows", "Script", "EvenSheet", "Faster by", "Goal")
    for rows, goal in GOALS.items():
        source = make_file("mixed", rows)
        theirs = time_process("tests/benchmarks/colleague_with_models.py", source, CACHE / "script.csv")
        ours = median_of_three(time_balance, source, "smote")
        line(f"{rows:,}", theirs, ours, f"{theirs.seconds / ours.seconds:.1f}×", goal)
