from dataclasses import replace

import numpy as np
import pytest

from engine import jobs
from engine.evaluation import evaluate, search, trials
from engine.evaluation.leaderboard import Candidate
from engine.models.catalogue import MODELS
from engine.progress import Progress
from engine.recipe import Goal, load_recipe
from engine.report.recommendation import recommendation
from engine.sampling.registry import STRATEGIES
from tests.tables import mixed, numeric, opened


def compared(frame, movable=True, show=lambda _: None, effort="quick", **settings):
    return jobs.compare(*opened(frame, **settings), effort, movable, Progress(), show)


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
    assert "search again for predictions made elsewhere" in answer


def test_rebalancing_is_the_answer_where_it_cannot():
    best = compared(numeric(no=1900, yes=100), movable=False, model="logistic").recommended.candidate
    assert best.strategy != "none"
    assert not best.tuned


def test_a_failing_candidate_is_listed_and_stops_nothing(monkeypatch):
    def fit_fold(model, *rest, real=trials.fit_fold):
        return 1 / 0 if model == "logistic" else real(model, *rest)

    monkeypatch.setattr(trials, "fit_fold", fit_fold)
    board = compared(numeric(no=250, yes=50))
    assert [entry.failure for entry in board.entries if entry.candidate.model == "logistic"] == [
        "ZeroDivisionError: division by zero"
    ]
    assert board.recommended.complete


def test_a_thorough_search_tries_every_model_and_every_strategy():
    board = compared(numeric(no=130, yes=50), effort="thorough")
    assert {entry.candidate.model for entry in board.entries if entry.score} == set(MODELS)
    assert {entry.candidate.strategy for entry in board.entries if entry.score} == set(STRATEGIES)


def test_the_search_starts_from_the_blend_and_drops_what_cannot_beat_it():
    frame, boards = numeric(distance=0, no=1000), []
    frame["class"] = np.where(frame.x0**2 + frame.x1**2 < 0.3, "yes", "no")
    board = compared(frame, show=boards.append)
    assert boards[0].recommended.candidate == board.recommended.candidate == Candidate("none", None, "blend")
    assert {entry.folds for entry in board.entries if entry.candidate.model == "logistic"} == {1}


def test_a_candidate_that_could_win_is_tried_to_the_end(monkeypatch):
    """The search starts from a poor model here, so that one of its rivals is the better one."""
    monkeypatch.setattr(search, "resolve_model", lambda _: "tree")
    monkeypatch.setattr(search, "_SCOUT", "tree")
    frame = numeric(width=10, distance=0, no=2000)
    frame["class"] = np.where(frame.drop(columns="class").sum(axis=1) > 4, "yes", "no")
    best = compared(frame).recommended
    assert (best.candidate, best.complete) == (Candidate("none", None, "logistic"), True)


def test_a_luckier_threshold_is_no_reason_to_rebalance(monkeypatch):
    def score(self, candidate, n_folds, real=trials.Trials.score):
        honest, luck = real(self, candidate, n_folds), 0 if candidate.strategy == "none" else 0.2
        return replace(honest, value=honest.value + luck, resampled=honest.resampled + luck)

    monkeypatch.setattr(trials.Trials, "score", score)
    board = compared(numeric(no=1900, yes=100), model="logistic")
    assert board.entries[0].candidate.strategy != "none"
    assert board.recommended.candidate.strategy == "none"


@pytest.mark.parametrize(
    "options",
    ["", "--fixed-threshold", "--model logistic", "--model tree --fixed-threshold", "--test-share 0"],
)
@pytest.mark.parametrize("counts", [{"no": 700, "yes": 70}, {"a": 400, "b": 60, "c": 40}])
def test_a_saved_recipe_repeats_the_scores_and_holds_the_threshold_quoted(cli, folder, counts, options):
    numeric(**counts).to_csv("in.csv", index=False)
    if "--test-share" in options:
        options += " --model logistic"
    first = cli(*f"compare in.csv --effort quick --save-recipe r.json --report r.html {options}".split())
    again = cli("balance", "in.csv", "--recipe", "r.json", "-o", "out.csv")
    for key in ("metrics", "intervals", "difference", "threshold", "model"):
        assert first[key] == again[key]

    recipe, page = load_recipe(folder / "r.json"), (folder / "r.html").read_text(encoding="utf-8")
    if "--test-share" not in options:
        assert first["threshold"] == recipe.threshold
        for quoted in recipe.class_boosts.values() or [recipe.threshold]:
            assert f" {quoted:.3g}" in page
    if "--fixed-threshold" in options:
        assert "tuned threshold" not in page
        assert first["metrics"]["balanced_tuned"]["confusion"] == first["metrics"]["balanced"]["confusion"]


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


@pytest.mark.parametrize(
    ("settings", "movable", "is_tried"),
    [({}, True, False), ({}, False, True), ({"predict_in": "elsewhere"}, True, True)],
)
def test_guided_rows_are_tried_where_the_threshold_stays_put(settings, movable, is_tried):
    """With so few rare rows, guided rows fall back on copies, which keeps this quick."""
    board = compared(numeric(no=200, yes=17), movable, model="logistic", **settings)
    ratios = [entry.candidate.ratio for entry in board.entries if entry.candidate.strategy == "guided"]
    assert ratios == ([1.0] if is_tried else [])
    assert {entry.candidate.model for entry in board.entries} == {"logistic"}
    assert board.recommended.candidate.tuned != is_tried


def test_for_another_tool_a_gain_on_pure_noise_is_not_recommended():
    board = compared(numeric(distance=0, no=1000, yes=200), predict_in="elsewhere")
    leader, best = board.entries[0], board.recommended
    assert best.candidate.strategy == "none"
    assert leader.score.low > best.score.high
    assert leader.hollow
    assert "0.286 for flagging every row" in " ".join(recommendation(board, Goal()))


def test_for_another_tool_the_pick_rebalances_and_its_recipe_repeats_its_scores(cli, folder, monkeypatch):
    monkeypatch.setattr(search, "_GUIDED", "noisy-over")  # Far quicker, and this is about the recipe.
    numeric(distance=0.8, no=1350, yes=150).to_csv("in.csv", index=False)
    first = cli(
        *["compare", "in.csv", "--effort", "quick", "--predict-in", "elsewhere", "--save-recipe", "r.json"]
    )
    assert first["recommended"]["strategy"] != "none"
    assert {(entry["model"], entry["tuned"]) for entry in first["ranking"]} == {("usual", False)}
    recipe = load_recipe(folder / "r.json")
    assert (recipe.predict_in, recipe.model, recipe.threshold) == ("elsewhere", "auto", None)
    again = cli("balance", "in.csv", "--recipe", "r.json", "-o", "out.csv")
    for key in ("usual_models", "metrics", "difference"):
        assert first[key] == again[key]


def test_a_report_that_needs_a_sample_trains_both_sides_on_it(monkeypatch):
    """Where rare rows are scarce, a search can take more rows than the report on its pick does."""
    monkeypatch.setattr(evaluate, "MOST_TRAINING_ROWS", 400)
    dataset, recipe = opened(numeric(no=1400, yes=100), model="logistic")
    board = jobs.compare(dataset, recipe, "quick", True, Progress())
    assert len(board.first_fit.labels) == 1200
    scored = jobs.run_candidate(
        dataset, recipe, Candidate("smote", 1.0, "logistic"), board, Progress()
    ).scored
    assert len(scored.original.labels) == len(scored.balanced.labels) == pytest.approx(400, abs=2)
