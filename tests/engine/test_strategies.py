"""One contract for the whole registry, and imbalanced-learn as the oracle."""

import numpy as np
import pandas as pd
import pytest
from imblearn import under_sampling as oracle
from scipy.spatial.distance import cdist

from engine import jobs
from engine.errors import Cancelled, UserError
from engine.progress import Progress
from engine.recipe import Goal
from engine.sampling import neighbours
from engine.sampling.registry import STRATEGIES
from tests.tables import balanced, mixed, numeric, opened, rows_of

RANDOM = np.random.default_rng(0)
every_strategy = pytest.mark.parametrize("name", STRATEGIES)
TABLES = {
    "mixed": mixed(),
    "five classes": mixed(a=300, b=120, c=40, d=15, e=9),
    "tiny classes": mixed(a=100, b=3, c=2, d=1),
    "well separated": numeric(distance=30, no=200, yes=20),
    "small top-up": mixed(no=103, yes=100),
    "identical rare rows": pd.concat([numeric(no=200), numeric(yes=1).iloc[[0] * 20]]),
    "all identical": pd.DataFrame({"x": 1, "class": ["no"] * 60 + ["yes"] * 9}),
    "categories only": pd.DataFrame(
        {f"c{n}": RANDOM.choice(list("abcd"), 300) for n in range(6)} | {"class": ["no"] * 270 + ["yes"] * 30}
    ),
    "1,000 values": mixed(no=2850, yes=150).assign(plan=[f"plan {n % 1000}" for n in range(3000)]),
}


@every_strategy
@pytest.mark.parametrize("table", TABLES)
def test_the_contract(name, table):
    strategy, run = STRATEGIES[name], balanced(TABLES[table], strategy=name)
    before, result = run.plan.before, run.resampled
    assert run.after.all()
    if strategy.aim in ("grow", "shrink", "meet"):
        reached = result.before_cleaning if strategy.cleaner else run.after
        middle = round(np.sqrt(before.max() * before.min()))
        assert set(reached) == {{"grow": before.max(), "shrink": before.min(), "meet": middle}[strategy.aim]}
    else:
        assert (run.after <= before).all()
        assert run.after[-1] == before[-1]
    assert strategy.makes_rows or not len(result.made)
    parents = result.made.parentage.shares.tocoo()
    assert (result.training.labels[parents.col] == result.made.labels[parents.row]).all()
    np.testing.assert_allclose(result.made.parentage.shares.sum(axis=1), 1)
    for column, values in zip(run.dataset.predictors, result.made.values, strict=True):
        real, values = column.values(run.plan.split.training), values[~np.isnan(values)]
        assert (
            ((values >= np.nanmin(real)) & (values <= np.nanmax(real))).all()
            if column.measured
            else np.isin(values, real).all()
        )


@every_strategy
def test_the_same_seed_gives_the_same_rows_whatever_the_units(name):
    frame = numeric(no=300, yes=40)
    first, again = (balanced(frame, strategy=name, seed=3) for _ in range(2))
    scaled = balanced(frame.assign(x1=frame.x1 * 1024), strategy=name, seed=3)
    assert rows_of(first).equals(rows_of(again))
    np.testing.assert_allclose(rows_of(scaled).x1, rows_of(first).x1 * 1024, rtol=1e-9)


@every_strategy
def test_a_strategy_reports_progress_and_can_be_cancelled(name):
    progress = Progress(lambda *_: progress.cancel())
    with pytest.raises(Cancelled):
        jobs.evaluate(jobs.balance(jobs.plan_run(*opened(mixed(), strategy=name)), progress), progress)


@pytest.mark.parametrize(
    ("settings", "after"),
    [
        ({"ratio": 3 / 7}, [700, 300, 300]),
        ({"ratio": 0.1}, [700, 200, 70]),
        ({"ratio": 0.25, "strategy": "nearmiss-3"}, [120, 120, 30]),
        ({"counts": {"b": 222, "c": 111}}, [700, 222, 111]),
        ({"strategy": "smote-under", "ratio": 0.5, "settings": {"size": 180}}, [180, 180, 90]),
    ],
)
def test_ratios_and_counts_are_met_exactly(settings, after):
    assert balanced(mixed(a=700, b=200, c=30), test_share=0, **settings).after.tolist() == after


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"ratio": 0.05}, "already at 92:8"),
        ({"counts": {"yes": 3}}, "only adds rows"),
        ({"settings": {"neighbours": 0}}, "from 1 to 50"),
        ({"settings": {"k": 3}}, "no setting"),
        ({"counts": {"yes": 10**11}}, "GB of memory"),
        ({"strategy": "magic"}, "no strategy"),
    ],
)
def test_an_impossible_request_is_refused_before_the_work(settings, cause):
    with pytest.raises(UserError, match=cause):
        jobs.plan_run(*opened(mixed(), **settings))


@pytest.mark.parametrize(
    ("table", "name", "note"),
    [
        ("well separated", "borderline-smote", "plain SMOTE"),
        ("well separated", "adasyn", "plain SMOTE"),
        ("tiny classes", "smote", "only one row"),
        ("categories only", "noisy-over", "copied"),
        ("well separated", "tomek", "no row to remove"),
        ("identical rare rows", "smote", "identical"),
    ],
)
def test_a_fallback_says_so(table, name, note):
    assert note in " ".join(balanced(TABLES[table], strategy=name).notes)


def test_class_weights_give_the_ratio_or_the_costs():
    run = balanced(mixed(), strategy="class-weights", ratio=0.5)
    totals = run.resampled.class_weights * run.after
    assert (totals[1] / totals[0], totals.sum()) == pytest.approx((0.5, 400))
    weights = balanced(
        mixed(), strategy="class-weights", goal=Goal("cost", miss_cost=50, alarm_cost=2.5)
    ).resampled.class_weights
    assert weights[1] / weights[0] == pytest.approx(20)


def test_pair_averages_are_averages_of_near_rows():
    frame = numeric(width=2, no=400, yes=100)
    made = balanced(frame, strategy="pair-average", test_share=0).resampled.made
    points = frame[["x0", "x1"]].to_numpy()
    assert set(made.parentage.shares.data) == {0.25}
    np.testing.assert_allclose(made.values.T, made.parentage.shares @ points, atol=1e-9)
    assert np.median(np.linalg.norm(made.values.T - points[made.parentage.first], axis=1)) < 0.2


ORACLES = {
    "tomek": oracle.TomekLinks(),
    "enn": oracle.EditedNearestNeighbours(),
    "repeated-enn": oracle.RepeatedEditedNearestNeighbours(),
    "all-knn": oracle.AllKNN(),
    "neighbourhood-cleaning": oracle.NeighbourhoodCleaningRule(),
    "nearmiss-1": oracle.NearMiss(version=1),
    "nearmiss-2": oracle.NearMiss(version=2),
}


@pytest.mark.parametrize("name", ORACLES)
@pytest.mark.parametrize(
    "counts", [{"no": 900, "yes": 100}, {"a": 150, "b": 60, "c": 700}, {"no": 9_000, "yes": 300}]
)
def test_the_same_rows_as_imbalanced_learn(name, counts):
    frame = numeric(**counts)
    points = frame.drop(columns="class")
    points = (points - points.mean()) / points.std(ddof=0)
    ORACLES[name].fit_resample(points, np.unique(frame["class"], return_inverse=True)[1])
    kept_mask = balanced(
        points.assign(**{"class": frame["class"]}), strategy=name, test_share=0
    ).resampled.kept_mask
    assert np.flatnonzero(kept_mask).tolist() == sorted(ORACLES[name].sample_indices_)


@pytest.mark.parametrize("tree_from", [0, np.inf])
@pytest.mark.parametrize(
    "points",
    [
        RANDOM.standard_normal((5_000, 3)),
        RANDOM.standard_normal((5_000, 20)) + 300,
        RANDOM.integers(0, 3, (5_000, 4)),
    ],
)
def test_neighbours_are_exact_even_far_from_zero_and_among_duplicates(monkeypatch, points, tree_from):
    monkeypatch.setattr(neighbours, "_TREE_MIN_PAIRS", tree_from)
    points, own = points.astype(np.float32), np.arange(300)
    found, distances = neighbours.nearest(points, points[own], 4, Progress(), own)
    np.testing.assert_allclose(distances, np.sort(cdist(points[own], points))[:, 1:5], atol=1e-9)
    assert (found != own[:, None]).all()
