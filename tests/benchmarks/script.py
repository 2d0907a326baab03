"""EvenSheet beside the colleague's script, whole process against whole process."""

from tests.benchmarks.common import (
    CACHE,
    heading,
    line,
    make_file,
    median_of_three,
    time_balance,
    time_process,
)


def main():
    workbook, large = make_file("mixed", 100_000, suffix=".xlsx"), make_file("mixed", 1_000_000)
    numbers = make_file("numbers", 200_000, 0.02)
    jobs = [
        ("Workbook, 100,000 × 20 mixed, SMOTE", workbook, "smote", [], "8×"),
        ("The same, script with calamine and XlsxWriter", workbook, "smote", ["fast"], "4×"),
        ("CSV, 1,000,000 × 20 mixed, SMOTE", large, "smote", [], "8×, a third of the memory"),
        ("200,000 × 15 numbers, Tomek links", numbers, "tomek", [], "15×"),
        ("The same, ENN", numbers, "enn", [], "10×"),
        ("The same, NearMiss-2", numbers, "nearmiss-2", [], "10×, under 1 GB"),
        ("The same, SMOTE + Tomek", numbers, "smote-tomek", [], "4×"),
    ]
    heading("Job", "Script", "EvenSheet", "Faster by", "Goal")
    for title, source, strategy, extra, goal in jobs:
        theirs = time_process(
            "tests/benchmarks/colleague.py", source, CACHE / f"script{source.suffix}", strategy, *extra
        )
        ours = median_of_three(time_balance, source, strategy, "--no-report")
        line(title, theirs, ours, f"{theirs.seconds / ours.seconds:.1f}×", goal)
    print()
    heading("Job", "EvenSheet", "Goal")
    line(
        "5,000,000 × 20, undersampled",
        time_balance(make_file("mixed", 5_000_000), "random-under", "--no-report"),
        "4 GB",
    )
