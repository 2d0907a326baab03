"""How often the cases in the top of a new file fall within their promised interval."""

import numpy as np

from engine.evaluation.promise import promise_of
from engine.models.training import cross_fit
from engine.progress import Progress
from engine.runs import plan_run
from tests.tables import numeric, opened

_ROUNDS = {"logistic": 60, "blend": 20}
_TOPS = (20, 50, 300)


def main() -> None:
    print("| Model | Lists | Within the interval |\n|---|---|---|")
    for model, rounds in _ROUNDS.items():
        held = [is_held for seed in range(rounds) for is_held in _round(model, seed)]
        print(f"| {model} | {len(held)} | {np.mean(held):.0%} |", flush=True)


def _round(model: str, seed: int) -> list[bool]:
    """The test rows stand for next month's file."""
    frame = numeric(seed, distance=(0.5, 1.0, 1.5)[seed % 3], no=2700, yes=300)
    dataset, recipe = opened(frame, strategy="none", test_share=60, seed=seed)
    plan = plan_run(dataset, recipe)
    training, positive = plan.training_set(), dataset.classes.positive
    fit = cross_fit(model, training, training.folds(seed), recipe, Progress())
    new = dataset.rows(plan.split.test)
    scored = fit.model.probabilities(new, Progress())[:, positive]
    held = []
    for top in _TOPS:
        listed = np.argsort(-scored)[:top]
        promise = promise_of(
            scored[listed], scored.mean(), fit.out_of_fold[:, positive], fit.labels == positive
        )
        held.append(bool(promise.low <= np.sum(new.labels[listed] == positive) <= promise.high))
    return held
