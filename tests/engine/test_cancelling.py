"""A strategy stops in the middle of its own work, and not only before or after it."""

import threading
from dataclasses import replace

import pytest

from engine import jobs
from engine.errors import Cancelled
from engine.progress import Progress
from engine.sampling import resample, task
from engine.sampling.registry import STRATEGIES
from tests.tables import numeric, opened

SINGLE_CALLS = {
    "class_weights": "divides one count by another for each class",
    "random_over": "apportions the copies in one vectorised call",
    "noisy_over": "picks parents in one vectorised call; the noise is added while rows are built",
    "random_under": "shuffles each class once",
}
"""The steps that have no loop in which to check, and why."""

CHECKS_BEFORE_CANCELLING = 4
"""More than a step would make by checking once at its start, and once for each class."""

STEPS = [
    pytest.param(name, step, id=f"{name}: {step.__name__}")
    for name, strategy in STRATEGIES.items()
    for step in (*strategy.steps, strategy.cleaner)
    if step and step.__name__ not in SINGLE_CALLS
]


class CancelDuring(threading.Event):
    """A user who cancels while the watched function runs, once it has asked a few times whether to stop."""

    def __init__(self):
        super().__init__()
        self.started = False
        self.finished = False
        self.checks = 0

    def watch(self, function):
        def watched(*arguments):
            self.started = True
            result = function(*arguments)
            self.finished = True
            return result

        return watched

    def is_set(self):
        if self.started:
            self.checks += 1
        return self.checks > CHECKS_BEFORE_CANCELLING


@pytest.fixture(scope="module")
def dataset_and_recipe():
    """Large enough for every neighbour search to take several batches."""
    return opened(numeric(no=6_000, yes=2_500), test_share=0)


def assert_stops_midway(dataset_and_recipe, name, stop):
    dataset, recipe = dataset_and_recipe
    with pytest.raises(Cancelled):
        jobs.balance(jobs.plan_run(dataset, replace(recipe, strategy=name)), Progress(stop=stop))
    assert stop.started
    assert not stop.finished


@pytest.mark.parametrize(("name", "step"), STEPS)
def test_a_step_can_be_cancelled_once_it_is_under_way(name, step, dataset_and_recipe, monkeypatch):
    stop = CancelDuring()
    strategy = STRATEGIES[name]
    if step is strategy.cleaner:
        watched = replace(strategy, cleaner=stop.watch(step))
    else:
        watched = replace(strategy, steps=(stop.watch(step),))
    monkeypatch.setitem(STRATEGIES, name, watched)
    assert_stops_midway(dataset_and_recipe, name, stop)


def test_finding_rules_can_be_cancelled_once_it_is_under_way(dataset_and_recipe, monkeypatch):
    stop = CancelDuring()
    monkeypatch.setattr(task, "learn_constraints", stop.watch(task.learn_constraints))
    assert_stops_midway(dataset_and_recipe, "noisy-over", stop)


def test_building_rows_can_be_cancelled_once_it_is_under_way(dataset_and_recipe, monkeypatch):
    stop = CancelDuring()
    monkeypatch.setattr(resample, "build", stop.watch(resample.build))
    dataset, recipe = dataset_and_recipe
    several_batches = replace(recipe, counts={"yes": 1_000_000})
    assert_stops_midway((dataset, several_batches), "noisy-over", stop)


def test_svm_smote_can_be_cancelled_between_classes_whose_neighbours_are_cached(monkeypatch):
    counts = {"common": 200} | dict.fromkeys("abcdefgh", 40)
    dataset, recipe = opened(numeric(**counts), strategy="svm-smote")
    plan = jobs.plan_run(dataset, recipe)
    cache = task.NeighbourCache(plan.training_set())
    resample.resample(cache, plan.wanted, recipe, Progress())

    stop = CancelDuring()
    strategy = STRATEGIES["svm-smote"]
    monkeypatch.setitem(STRATEGIES, "svm-smote", replace(strategy, steps=(stop.watch(*strategy.steps),)))
    with pytest.raises(Cancelled):
        resample.resample(cache, plan.wanted, recipe, Progress(stop=stop))
    assert stop.started
    assert not stop.finished


@pytest.mark.parametrize(("name", "step"), STEPS)
def test_a_step_reports_how_far_it_is(name, step, dataset_and_recipe):
    dataset, recipe = dataset_and_recipe
    title = (
        "Cleaning up the overlap"
        if step is STRATEGIES[name].cleaner
        else f"Planning: {STRATEGIES[name].title}"
    )

    def stop_once_partly_done(step_title, share_done):
        if step_title == title and 0 < share_done < 1:
            raise Cancelled

    progress = Progress(stop_once_partly_done)
    with pytest.raises(Cancelled):
        jobs.balance(jobs.plan_run(dataset, replace(recipe, strategy=name)), progress)
