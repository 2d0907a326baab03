import pytest

from engine import jobs
from engine.models import catalogue
from engine.progress import Progress
from engine.recipe import Goal
from engine.report.verdict import recommendation
from tests.tables import mixed, numeric, opened


def compared(frame, movable=True, show=lambda _: None, **settings):
    return jobs.compare(*opened(frame, **settings), "quick", movable, Progress(), show)


def test_the_search_repeats_exactly_and_never_sees_the_test_rows():
    frame, boards = numeric(), []
    first = compared(frame, show=boards.append, model="logistic")
    frame.loc[jobs.plan_run(*opened(frame)).split.test, "x0"] *= -9
    assert compared(frame, model="logistic") == first
    assert len(boards[0].entries) < len(first.entries)
    assert {entry.candidate.tuned for entry in first.entries if entry.candidate.strategy == "none"} == {
        True,
        False,
    }


def test_a_threshold_is_the_answer_where_one_can_be_moved():
    board = compared(numeric(no=1900, yes=100), model="logistic")
    answer = " ".join(recommendation(board, Goal()))
    assert answer.startswith("Do not rebalance.")
    assert "If you need a balanced file anyway" in answer


def test_rebalancing_is_the_answer_where_it_cannot():
    best = compared(numeric(no=1900, yes=100), movable=False, model="logistic").recommended.candidate
    assert best.strategy != "none"
    assert not best.tuned


def test_a_failing_candidate_is_listed_and_stops_nothing(monkeypatch):
    def fit(model, *rest, real=catalogue.fit):
        return 1 / 0 if model == "tree" else real(model, *rest)

    monkeypatch.setattr(catalogue, "fit", fit)
    board = compared(numeric(no=250, yes=50))
    assert [entry.failure for entry in board.entries if entry.candidate.model == "tree"] == [
        "ZeroDivisionError: division by zero"
    ]
    assert set(catalogue.BALANCED_ENSEMBLES) <= {
        entry.candidate.model for entry in board.entries if entry.score
    }


@pytest.mark.parametrize("goal", [Goal("pr_auc"), Goal("recall", 0.5), Goal("cost", miss_cost=10)])
@pytest.mark.parametrize("counts", [{"no": 400, "yes": 60}, {"a": 300, "b": 60, "c": 30}])
def test_any_goal_and_any_number_of_classes(goal, counts):
    board = compared(mixed(**counts), model="logistic", goal=goal)
    assert board.recommended.complete
    assert not any(entry.failure for entry in board.entries)


def test_a_large_table_shows_how_far_it_can_shrink():
    sizes, scores = zip(*compared(numeric(no=19_000, yes=1_000), model="logistic").by_rows_kept, strict=True)
    assert sizes[0] == 200
    assert scores[0] == pytest.approx(scores[-1], abs=0.03)
