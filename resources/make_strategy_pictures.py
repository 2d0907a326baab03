"""Runs every strategy on one tiny table, and stores the outcome for the wizard to draw."""

import json
import sys
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).resolve().parent
sys.path.insert(0, str(FOLDER.parent))

from engine import jobs  # noqa: E402
from engine.progress import Progress  # noqa: E402
from engine.recipe import Recipe  # noqa: E402
from engine.sampling.registry import STRATEGIES  # noqa: E402

# Each class is a cloud of points: its rows, its centre and its spread. The clouds overlap a little.
_CLOUDS = {"common": (54, (36, 50), (17, 22)), "rare": (18, (70, 50), (13, 21))}
_EDGES = (0, 100)
_SEED = 3


def example_table() -> str:
    random = np.random.default_rng(_SEED)
    lines = ["x,y,class"]
    for label, (rows, centre, spread) in _CLOUDS.items():
        points = random.normal(centre, spread, (rows, 2)).clip(*_EDGES)
        lines += [f"{x:.1f},{y:.1f},{label}" for x, y in points]
    return "\n".join(lines)


def picture_of(strategy: str) -> list[tuple[float, float, str, str, float]]:
    """For each point: x, y, its class, what became of it, and its weight."""
    recipe = Recipe(target="class", strategy=strategy, test_share=0)
    dataset, recipe = jobs.open_dataset(example_table(), recipe, Progress())
    resampled = jobs.balance(jobs.plan_run(dataset, recipe), Progress()).resampled
    training, labels = resampled.training, dataset.classes.labels
    weights = np.ones(len(labels)) if resampled.class_weights is None else resampled.class_weights
    times = 1 + np.bincount(resampled.copies, minlength=len(training))

    points = []
    for row, (x, y) in enumerate(training.matrix().T.tolist()):
        label = training.labels[row]
        fate = "kept" if resampled.kept_mask[row] else "removed"
        points.append(
            (x, y, labels[label], fate, round(float(times[row] * weights[label] / weights.min()), 1))
        )
    for (x, y), label in zip(resampled.made.values.T.tolist(), resampled.made.labels, strict=True):
        points.append((round(x, 1), round(y, 1), labels[label], "made", 1.0))
    return points


if __name__ == "__main__":
    lines = [f'"{name}":{json.dumps(picture_of(name), separators=(",", ":"))}' for name in STRATEGIES]
    (FOLDER / "strategy_pictures.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
