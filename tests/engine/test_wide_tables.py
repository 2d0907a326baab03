"""Short tables of many columns: the shortcuts that they take change nothing that they should not."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.feature_selection import f_classif
from sklearn.preprocessing import TargetEncoder

from engine import jobs
from engine.evaluation.segments import profile_classes
from engine.models import encoder
from engine.models.features import fit_target_encodings
from engine.models.screening import class_separations
from engine.progress import Progress
from engine.report.charts import before_and_after
from engine.sampling import task
from engine.sampling.advice import slowness
from engine.sampling.task import NeighbourCache
from engine.table.rows import WideColumns
from tests.benchmarks.shapes import wide_frame
from tests.tables import evaluated, numeric, opened


def planned(frame, **settings):
    return jobs.plan_run(*opened(frame, **settings))


def test_separations_rank_as_the_f_test_does():
    random = np.random.default_rng(0)
    labels = random.integers(0, 3, 200)
    values = random.standard_normal((20, 200)) + random.random((20, 1)) * labels
    shares = class_separations(values, labels)
    assert shares / (1 - shares) * (200 - 3) / (3 - 1) == pytest.approx(f_classif(values.T, labels)[0])
    odd = np.array([np.full(200, 0.1), np.full(200, np.nan), np.where(labels == 1, np.nan, values[0])])
    assert class_separations(odd, labels) == pytest.approx([0, 0, 1])


@pytest.mark.parametrize("n_classes", [2, 4])
def test_target_encodings_equal_scikit_learns(n_classes):
    random = np.random.default_rng(0)
    values, labels, folds = (random.integers(0, count, 400) for count in (30, n_classes, 5))
    encoding = fit_target_encodings(0, values.astype(float), labels, folds, smoothing=10)[-1]
    is_member = (labels == n_classes - 1).astype(float)
    for line, rows in [(2, folds != 2), (-1, folds >= 0)]:
        oracle = TargetEncoder([np.arange(-1, 31)], target_type="continuous", smooth=10)
        expected = oracle.fit(values[rows, None], is_member[rows]).encodings_[0]
        assert expit(encoding.log_odds[line] + logit(is_member.mean())) == pytest.approx(expected)


def test_screening_columns_first_keeps_the_same_features(monkeypatch):
    frame = wide_frame(200, 500, mixed=True, rare=0.2)
    frame["shop"] = [f"shop {n % 15 + 15 * (label == 'class 1')}" for n, label in enumerate(frame["class"])]
    training = planned(frame, roles={"shop": "predictor"}).training_set()
    monkeypatch.setattr(encoder, "_FEWEST_FEATURES", 300)
    quick = encoder.Encoder.fit(training.rows, training.groups, derive=True)
    monkeypatch.setattr(encoder, "strongest_columns", lambda rows, *_: range(len(rows.columns)))
    thorough = encoder.Encoder.fit(training.rows, training.groups, derive=True)
    assert quick.ranked_columns == thorough.ranked_columns
    assert len(quick.features) == len(thorough.features)


@pytest.mark.parametrize("strategy", ["smote", "noisy-over", "cluster-centroids"])
def test_a_folds_rows_are_like_the_exported_ones_without_a_search_for_rules(strategy, monkeypatch):
    plan = planned(wide_frame(300, 120, mixed=True, informative=120, rare=0.2), strategy=strategy)
    exported = jobs.balance(plan, Progress()).resampled.made
    monkeypatch.setattr(task, "learn_constraints", None)
    fold = replace(plan.training_set(), is_fold=True)
    rough, real = plan.sampler.resample(NeighbourCache(fold), Progress()).made, fold.rows.matrix()

    first_parents = real[:, rough.parentage.first]
    assert np.array_equal(np.isnan(rough.values), np.isnan(first_parents))
    for new, old in zip(rough.values, real, strict=True):
        assert np.isin(new[~np.isnan(new)], old).all()
    assert np.array_equal(rough.values[3::5], first_parents[3::5])
    assert np.mean(rough.values[::5] != first_parents[::5]) > 0.6
    assert rough.values[::5].mean(axis=1) == pytest.approx(exported.values[::5].mean(axis=1), abs=0.25)
    # An average of many ranks is pulled less by the tails than one of values.
    assert rough.values[::5].std(axis=1).mean() == pytest.approx(
        exported.values[::5].std(axis=1).mean(), rel=0.2
    )


def test_rules_are_found_among_thousands_of_columns():
    frame = wide_frame(300, 2_600, mixed=True)
    frame["x1501"] = (frame["x1495"] + frame["x1500"]).round(3)
    frame["x2003"] = frame["x1958"].map({"north": "up", "south": "down", "east": "side", "west": "side"})
    frame["x705"] = frame["x700"] + np.random.default_rng(0).uniform(0.1, 1, 300).round(3)
    frame.loc[frame["x903"] == "east", "x910"] = 0
    frame.loc[frame["x303"] == "west", "x311"] = frame["x306"] * 3
    run = jobs.balance(planned(frame), Progress())
    tied = [
        {run.dataset.predictors[index].name for index in rule.column_indices} for rule in run.resampled.rules
    ]
    planted = [("x1495", "x1500", "x1501"), ("x1958", "x2003"), ("x700", "x705"), ("x903", "x910")]
    for names in [*planted, ("x303", "x306", "x311")]:
        assert set(names) in tied


def test_segments_are_found_among_many_columns_even_where_a_rate_bends():
    frame = wide_frame(600, 700, mixed=True, informative=0)
    frame["class"] = np.where((frame["x400"].abs() > 1.5) & (frame["x653"] != "east"), "yes", "no")
    plan = planned(frame, roles={"x400": "predictor"})
    (profile,) = profile_classes(plan.training_set(), None, 0, Progress()).by_class
    assert (profile.directions[0].column_name, profile.directions[0].shape) == ("x400", "ends")
    noise = planned(wide_frame(600, 700, mixed=True, informative=0))
    (profile,) = profile_classes(noise.training_set(), None, 0, Progress()).by_class
    assert not profile.directions
    assert not profile.segments


def test_a_short_table_keeps_many_features_only_if_many_beat_chance():
    def n_features(**shape):
        return len(planned(wide_frame(300, 600, rare=0.2, **shape)).training_set().deriving_encoder.features)

    assert n_features(informative=5) < 100
    assert n_features(informative=200, shift=0.4) >= 300


def test_the_chart_of_forty_classes_shows_both_ends():
    plan = planned(wide_frame(900, 3, classes=40, informative=2, rare=0.5))
    before = plan.before + np.arange(40)
    chart = before_and_after(plan.dataset.classes, before, plan.wanted)
    assert chart.series[0].values == [*sorted(before)[::-1][:6], *sorted(before)[::-1][-6:]]
    assert chart.categories[0] == "class 0"
    assert chart.series[1].labels[0].endswith("(2.5%)")


def test_a_wide_job_that_will_be_long_says_so_first():
    def warning(strategy):
        plan = jobs.plan_run(dataset, recipe.edited(strategy=strategy))
        return slowness(dataset, plan.strategy, plan.before, plan.wanted)

    dataset, recipe = opened(wide_frame(200, 5_000, rare=0.2))
    assert not warning("smote")
    assert warning("guided").startswith("With 5,000 predictors, the rows and their report may take about")


def test_rows_taken_from_the_held_matrix_equal_those_of_the_columns():
    rows = jobs.balance(planned(wide_frame(100, 120, mixed=True, rare=0.2)), Progress()).resampled.rows
    assert isinstance(rows.columns, WideColumns)
    expected = [rows.values(column) for column in (7, 1, 3)]
    assert np.array_equal(rows.matrix([7, 1, 3]), expected, equal_nan=True)


def test_a_folds_guided_rows_are_recombined_in_the_columns_that_models_read():
    plan = planned(wide_frame(300, 800, informative=5, shift=1.5, rare=0.2), strategy="guided")
    fold = plan.training_set().folds(0)[0].training
    made = plan.sampler.resample(NeighbourCache(fold), Progress()).made
    changes = np.mean(made.values != fold.rows.matrix()[:, made.parentage.first], axis=1)
    for fitted in (fold.deriving_encoder, fold.usual_encoder):
        assert changes[fitted.ranked_columns].min() > 0.4
    assert np.mean(changes == 0) > 0.3


def test_noise_scores_at_chance_however_many_columns_there_are_to_choose_from():
    """Columns that were chosen on all the rows would give a cross-validated ROC AUC near 1."""
    scored = evaluated(wide_frame(300, 2000, informative=0, rare=0.15), model="logistic").scored
    assert not scored.on_test_rows
    assert scored.signal == "none"
    for result in ("original", "balanced"):
        assert scored.scores[result].overall["roc_auc"].value == pytest.approx(0.5, abs=0.12)


def test_the_usual_models_get_the_hundred_strongest_columns():
    frame = numeric(no=900, yes=100, width=150)
    encoder = jobs.plan_run(*opened(frame)).training_set().usual_encoder
    assert len(encoder.features) == 100
    assert set(encoder.ranked_columns[:2]) == {0, 1}
