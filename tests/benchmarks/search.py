"""Find the best for me: how soon it has an answer, and when it is done."""

import time

from engine import jobs
from engine.progress import Progress
from engine.recipe import Recipe
from engine.report.recommendation import describe
from tests.benchmarks.common import heading, line, make_file


def search(rows, threshold_movable=True, predict_in="here"):
    """The table's cells. After the search, the pick is run in full, as the window does."""
    dataset, recipe = jobs.open_dataset(
        make_file("mixed", rows), Recipe(target="class", predict_in=predict_in), Progress()
    )
    start, shown = time.perf_counter(), []

    def show(leaderboard):
        shown.append((time.perf_counter() - start, leaderboard.recommended.complete))

    leaderboard = jobs.compare(dataset, recipe, "normal", threshold_movable, Progress(), show)
    pick = leaderboard.recommended.candidate
    searched = time.perf_counter() - start
    jobs.run_candidate(dataset, recipe, pick, leaderboard, Progress())
    finished = time.perf_counter() - start
    on_every_fold = next(seconds for seconds, complete in shown if complete)
    return *(f"{seconds:.1f} s" for seconds in (shown[0][0], on_every_fold, searched, finished)), describe(
        pick, leaderboard.n_classes
    )


def main():
    search(500)  # Loads the libraries, as the window does while a file is being chosen.
    heading("Search", "First answer", "On every fold", "Search done", "Pick run", "Pick")
    line("10,000 × 20", *search(10_000))
    line("The same, fixed threshold", *search(10_000, threshold_movable=False))
    line("The same, for elsewhere", *search(10_000, predict_in="elsewhere"))
    line("1,000,000 × 20", *search(1_000_000))
