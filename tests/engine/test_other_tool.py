"""What the balanced rows do for a tool that is left at its defaults."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from engine import jobs
from engine.errors import Cancelled
from engine.evaluation import other_tool
from engine.progress import Progress, in_background
from engine.recipe import Goal
from engine.report import uses
from engine.report.blocks import Text
from engine.report.sections import build_report, retesting_warning
from engine.report.uses import use_charts
from engine.report.verdict import only_hurts, verdict_on
from engine.sampling.config import SamplerConfig
from engine.sampling.registry import STRATEGIES
from tests.tables import balanced, evaluated, mixed, numeric


def tried(frame, **settings):
    return jobs.try_usual_models(evaluated(frame, model="logistic", **settings), Progress())


@pytest.mark.parametrize("strategy", ["smote", "class-weights"])
def test_the_scores_are_those_of_scikit_learn_at_its_defaults(strategy):
    run = tried(numeric(width=1, no=500, yes=100), strategy=strategy)
    original, test = run.resampled.training, run.dataset.rows(run.plan.split.test)
    scaler = StandardScaler().fit(original.matrix().T)
    models = {
        "logistic": LogisticRegression(),
        "tree": DecisionTreeClassifier(random_state=0),
        "neighbours": KNeighborsClassifier(),
        "forest": RandomForestClassifier(random_state=0),
        "boosting": HistGradientBoostingClassifier(random_state=0),
    }

    def f1(model, rows, **options):
        model.fit(scaler.transform(rows.matrix().T), rows.labels, **options)
        return f1_score(test.labels, model.predict(scaler.transform(test.matrix().T)))

    for name, model in models.items():
        options = {}
        if strategy == "class-weights" and name != "neighbours":
            options["sample_weight"] = run.resampled.class_weights[original.labels]
        # Given weights, our booster has the bins that it would have without them.
        tolerance = 0.05 if options and name == "boosting" else 1e-9
        scores = run.usual_models.by_model[name]
        assert scores.original == pytest.approx(f1(model, original))
        assert scores.balanced == pytest.approx(f1(model, run.resampled.rows, **options), abs=tolerance)


def test_one_headline_answers_for_both_uses_and_each_has_its_chart():
    run = evaluated(numeric(distance=0.6, no=3600, yes=400), strategy="random-under", model="logistic")
    headline, advice, here, *_ = build_report(run).sections[0].blocks
    assert headline.text.endswith("no clear difference here in EvenSheet. Still checking another tool…")
    assert advice.text == "What to do: to score here, the original rows will do."
    assert here.title == "Scoring here, with a tuned threshold"

    run = jobs.try_usual_models(run, Progress())
    headline, advice, elsewhere, here, *rest = build_report(run).sections[0].blocks
    assert (
        headline.text == "Rebalancing helps in another tool, but makes no clear difference here in EvenSheet."
    )
    assert {block.tone for block in rest} == {"plain", "aside"}
    assert advice.text.startswith("What to do: export the balanced rows for a tool left at its defaults.")
    assert verdict_on(run).effect == "unclear"
    tuned = [run.scored.scores[result].confusion for result in ("original_tuned", "balanced_tuned")]
    for chart, confusions in ((elsewhere, run.usual_models.confusions), (here, tuned)):
        for series, ((_, alarms), (missed, caught)) in zip(chart.series, confusions, strict=True):
            assert series.values == pytest.approx((caught / (caught + missed), caught / (caught + alarms)))
        before, after = (series.labels[0] for series in chart.series)
        assert f": cases caught go from {before} to {after}" in verdict_on(run).text

    lost_to_threshold = replace(run.scored, tuned=replace(run.scored.tuned, effect="hurt"))
    assert not only_hurts(replace(run, evaluation=lost_to_threshold))
    assert verdict_on(replace(run, evaluation=lost_to_threshold)).lead == (
        Text("Rebalancing helps in another tool, but hurts here in EvenSheet.", "lead"),
    )


@pytest.mark.parametrize("counts", [{"no": 1700, "yes": 300}, {"a": 1500, "b": 300, "c": 200}])
def test_a_gain_on_pure_noise_is_no_gain(counts):
    goal = Goal("f1") if len(counts) == 2 else Goal("cost", miss_cost=20)
    run = tried(numeric(distance=0, **counts), goal=goal)
    assert run.usual_models.mean.effect == "helped"
    assert run.usual_models.effect == "unclear"
    assert "does not clearly help in another tool" in uses.headline(run, run.scored).text
    assert "does not clearly beat" in uses.use_sentences(run, run.scored)[0]
    if len(counts) == 2:
        assert run.usual_models.baseline.score.value == pytest.approx(2 * 0.15 / 1.15)


def test_cross_validation_resamples_inside_each_fold(monkeypatch):
    run = evaluated(mixed(no=170, yes=30), model="logistic", test_share=0, strategy="random-over")
    sizes = []

    def resample(self, cache, progress, real=SamplerConfig.resample):
        sizes.append(len(cache.rows))
        return real(self, cache, progress)

    monkeypatch.setattr(SamplerConfig, "resample", resample)
    monkeypatch.setattr(other_tool, "_ROWS_IN_ALL_TREES", 1)
    scores = jobs.try_usual_models(run, Progress()).usual_models
    assert sizes == [160] * 5
    assert scores.method == "by 5-fold cross-validation on 200 real rows"
    assert scores.notes == ("To save time, both forests have 25 trees instead of 100.",)


def test_a_large_table_is_sampled_alike_on_both_sides(monkeypatch):
    learned = []

    def fit(training, sides, *rest, real=other_tool.fit_usual_models):
        learned.extend(np.bincount((side or training).rows.labels).tolist() for side in sides)
        return real(training, sides, *rest)

    monkeypatch.setattr(other_tool, "fit_usual_models", fit)
    monkeypatch.setattr(other_tool, "_MOST_ROWS", 200)
    monkeypatch.setattr(other_tool, "_FEWEST_SAMPLED", 200)
    scores = tried(numeric(no=900, yes=100)).usual_models
    assert learned == [[540, 60], [540, 540]]
    assert "a sample of 600 of the 800 training rows" in scores.notes[0]


def test_it_stops_when_cancelled_and_is_skipped_without_rebalancing():
    progress = Progress(lambda *_: progress.cancel())
    with pytest.raises(Cancelled):
        jobs.try_usual_models(evaluated(numeric(), model="logistic"), progress)
    run = tried(numeric(), strategy="none")
    assert run.usual_models is None
    assert "In another tool" not in [section.title for section in build_report(run).sections]


def test_a_caveat_opens_the_section_on_new_rows(monkeypatch):
    monkeypatch.setitem(STRATEGIES, "smote", replace(STRATEGIES["smote"], caveat="Take care."))
    sections = build_report(evaluated(numeric(), model="logistic")).sections
    new_rows = next(section for section in sections if section.title == "The new rows")
    assert new_rows.blocks[0] == Text("Take care.", "warning")


def test_the_command_line_gives_costs_as_users_see_them(cli, folder):
    mixed(no=400, yes=100).to_csv("in.csv", index=False)
    answer = cli("balance", "in.csv", "-o", "out.csv", "--model", "logistic", "--miss-cost", "5")
    assert list(answer["usual_models"]) == ["logistic", "tree", "neighbours", "forest", "boosting"]
    assert all(min(scores["original"], scores["balanced"]) > 0 for scores in answer["usual_models"].values())
    assert answer["usual_difference"]["guessing"] == pytest.approx(0.8)
    assert "Mean of the five" in (folder / "out.report.html").read_text(encoding="utf-8")
    assert "usual_models" not in cli("balance", "in.csv", "-o", "bare.csv", "--no-report")


@pytest.mark.parametrize("test_share", [20, 0])
def test_fitting_them_beside_the_evaluation_gives_the_same_scores(test_share):
    run = balanced(numeric(no=300, yes=60), model="logistic", test_share=test_share)
    in_turn = jobs.try_usual_models(jobs.evaluate(run, Progress()), Progress())
    together = jobs.evaluate_in_full(run, Progress())
    assert together.usual_models.mean.gain == in_turn.usual_models.mean.gain
    assert together.scored.tuned.gain == in_turn.scored.tuned.gain


def test_work_in_the_background_stops_with_its_job():
    def until_cancelled(progress):
        while True:
            progress.check()

    with pytest.raises(MemoryError), in_background(until_cancelled) as future:
        raise MemoryError
    assert isinstance(future.exception(), Cancelled)


def test_weights_are_not_advised_for_a_tool_left_at_its_defaults():
    run = tried(
        numeric(distance=0.6, no=3600, yes=400), strategy="class-weights", goal=Goal("balanced_accuracy")
    )
    assert run.helps_another_tool
    advice = build_report(run).sections[0].blocks[1].text
    assert "use their weight column as row weights" in advice
    assert "defaults" not in advice
    assert use_charts(run, run.evaluation)[0].title == "Exported to another tool, with row weights"


@pytest.mark.parametrize(
    ("strategy", "reason"),
    [("random-over", "both sides"), ("random-under", "rows were removed"), ("class-weights", None)],
)
def test_the_warning_against_testing_on_the_export_fits_the_strategy(strategy, reason):
    warning = retesting_warning(tried(numeric(), strategy=strategy))
    assert reason in warning if reason else not warning
