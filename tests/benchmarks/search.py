"""Find the best for me: how soon it has an answer, and when it is done."""

import time

from engine import jobs
from engine.progress import Progress
from engine.recipe import Recipe
from engine.report.recommendation import describe
from tests.benchmarks.common import heading, line, make_file


def search(rows, threshold_movable=True):
    """The table's cells. The times include running the pick in full, as the window does."""
    dataset, recipe = jobs.open_dataset(make_file("mixed", rows), Recipe(target="class"), Progress())
    start, shown = time.perf_counter(), []

    def show(leaderboard):
        shown.append((time.perf_counter() - start, leaderboard.recommended.complete))

    leaderboard = jobs.compare(dataset, recipe, "normal", threshold_movable, Progress(), show)
    pick = leaderboard.recommended.candidate
    run = jobs.run_candidate(dataset, recipe, pick, leaderboard, Progress())
    finished = time.perf_counter() - start
    f1 = run.scored.scores["balanced_tuned"].overall["f1"]
    on_every_fold = next(seconds for seconds, complete in shown if complete)
    times = (f"{seconds:.1f} s" for seconds in (shown[0][0], on_every_fold, finished))
    return *times, describe(pick), f"{f1.value:.3f} ({f1.low:.2f} to {f1.high:.2f})"


def main():
    search(500)  # Loads the libraries, as the window does while a file is being chosen.
    heading("Search", "First answer", "On every fold", "Finished", "Pick", "Its F1 on the test rows")
    line("10,000 × 20", *search(10_000))
    line("The same, fixed threshold", *search(10_000, threshold_movable=False))
    line("1,000,000 × 20", *search(1_000_000))
