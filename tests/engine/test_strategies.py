"""One contract for the whole registry, the counts that it must meet, and the neighbour search beneath it."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from engine import jobs, limits
from engine.errors import UserError
from engine.progress import Progress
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
    strategy = STRATEGIES[name]
    run = balanced(TABLES[table], strategy=name, settings={"both_sides": 0})
    before, result = run.plan.before, run.resampled
    assert run.after.all()
    middle = round(np.sqrt(before.max() * before.min()))
    size_by_aim = {"grow": before.max(), "shrink": before.min(), "meet": middle}
    if strategy.aim in size_by_aim:
        reached = result.before_cleaning if strategy.cleaner else run.after
        assert set(reached) == {size_by_aim[strategy.aim]}
    else:
        assert (run.after <= before).all()
        assert run.after[-1] == before[-1]

    assert strategy.makes_rows or not len(result.made)
    shares = result.made.parentage.shares.tocoo()
    if name != "guided":  # Its rows are labelled by a model.
        assert (result.training.labels[shares.col] == result.made.labels[shares.row]).all()
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    for column, values in zip(run.dataset.predictors, result.made.values, strict=True):
        real = column.values(run.plan.split.training)
        filled = values[~np.isnan(values)]
        if column.measured:
            assert ((filled >= np.nanmin(real)) & (filled <= np.nanmax(real))).all()
        else:
            assert np.isin(filled, real).all()


@every_strategy
def test_the_same_seed_gives_the_same_rows_whatever_the_units(name):
    frame = numeric(no=300, yes=40)
    first, again = (balanced(frame, strategy=name, seed=3) for _ in range(2))
    scaled = balanced(frame.assign(x1=frame.x1 * 1024), strategy=name, seed=3)
    assert rows_of(first).equals(rows_of(again))
    np.testing.assert_allclose(rows_of(scaled).x1, rows_of(first).x1 * 1024, rtol=1e-9)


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
        ({"counts": {"yes": 10**11}}, "at most 150,000,000 rows"),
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
    roles = {"x0": "predictor", "x1": "predictor"} if table == "well separated" else {}
    assert note in " ".join(balanced(TABLES[table], strategy=name, roles=roles).notes)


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
    indices, distances = neighbours.nearest(points, points[own], 4, Progress(), own)
    np.testing.assert_allclose(distances, np.sort(cdist(points[own], points))[:, 1:5], atol=1e-9)
    assert (indices != own[:, None]).all()


def test_a_job_beyond_the_free_memory_is_refused_before_the_work(monkeypatch):
    dataset, recipe = opened(numeric(), counts={"yes": 10**8})
    monkeypatch.setattr(limits, "_free_memory", lambda: 10**9)
    with pytest.raises(UserError, match="GB of memory"):
        jobs.plan_run(dataset, recipe)
