"""The report's section on a comparison, and the charts that the window shares with it."""

from .. import words
from ..arrays import Ints
from ..evaluation.leaderboard import Leaderboard
from ..evaluation.scorer import Baseline
from ..recipe import Goal
from ..runs import Run
from ..sampling.counts import present_ratio
from . import charts
from .blocks import Plot, Section, Text, TextTable
from .figures import goal_heading, sign_of
from .recommendation import recommendation
from .tables import leaderboard_table

_LEADERS_LISTED = 12
"""Further down the leaderboard, only the baselines and the candidates that failed are listed."""


def leaderboard_charts(leaderboard: Leaderboard, goal: Goal, counts: Ints) -> list[Plot]:
    return charts.comparison_charts(leaderboard, present_ratio(counts), goal_heading(goal), sign_of(goal))


def comparison_section(run: Run, leaderboard: Leaderboard) -> Section:
    goal, classes = run.recipe.goal, run.dataset.classes
    n_candidates = len(leaderboard.entries)
    training_rows = words.count(leaderboard.rows, "training row")
    method = f"{n_candidates} candidates were compared on folds of {training_rows}, never on the test rows."
    answer = Text(" ".join([method, *recommendation(leaderboard, goal)]))

    whole = leaderboard_table(leaderboard, goal)
    rows = [
        whole.rows[rank]
        for rank, line in enumerate(leaderboard.lines)
        if rank < _LEADERS_LISTED or isinstance(line, Baseline) or line.failure
    ]
    table = TextTable(whole.header, rows, text_columns=whole.text_columns)
    counts = classes.without_tiny(classes.whole_counts)
    return Section("Comparison", [answer, table, *leaderboard_charts(leaderboard, goal, counts)])
