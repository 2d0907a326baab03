"""Short, wide tables beside tall ones with as many cells, and thirty classes beside three.

Then the blend's scores on wide tables, which the shortcuts must not lower.
"""

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from engine import jobs
from engine.evaluation.predicting import fit_balanced
from engine.progress import Progress
from engine.recipe import Recipe

from .common import CACHE, heading, line, make_file, time_balance

INFORMATIVE = 10
SEEDS = 5
FRESH_ROWS = 1_000
SCORED_SHAPES = {
    "10 strong columns of 1,000": (240, {"columns": 1_000}),
    "250 weak columns of 1,000": (240, {"columns": 1_000, "informative": 250, "shift": 0.25, "rare": 0.2}),
    "20 of 700 mixed": (150, {"columns": 700, "mixed": True, "informative": 20, "shift": 0.7, "rare": 0.15}),
    "100 weak of 200 mixed": (400, {"columns": 200, "mixed": True, "informative": 100, "shift": 0.25}),
    "30 classes, 30 of 400 mixed": (
        450,
        {"columns": 400, "mixed": True, "classes": 30, "informative": 30, "rare": 0.8},
    ),
}


def wide_frame(
    rows, columns, *, mixed=False, classes=2, informative=INFORMATIVE, shift=0.9, rare=0.1, seed=0
):
    """`rare` of the rows are shared between all classes but the first.

    In a mixed table, a fifth of the columns each are measurements, amounts with blanks, counts, categories
    and flags.
    """
    random = np.random.default_rng(seed)
    rare_rows = round(rare * rows)
    labels = np.zeros(rows, int)
    labels[random.permutation(rows)[:rare_rows]] = 1 + np.arange(rare_rows) % (classes - 1)
    centres = np.zeros((classes, columns))
    linked = random.permutation(columns)[:informative]
    centres[1:, linked] = shift * random.choice([-1, 1], (classes - 1, informative))
    points = random.standard_normal((rows, columns)) + centres[labels]
    cells = {}
    for column, values in enumerate(points.T):
        kinds = [
            values.round(3),
            np.where(random.random(rows) < 0.1, np.nan, np.exp(4 + values / 2).round(2)),
            np.exp(1 + values / 2).astype(int),
            np.array(["north", "east", "south", "west"])[np.digitize(values, [-0.7, 0, 0.7])],
            (values > 0.5).astype(int),
        ]
        cells[f"x{column}"] = kinds[column % len(kinds) if mixed else 0]
    return pd.DataFrame(cells | {"class": np.char.add("class ", labels.astype(str))})


def wide_file(rows, columns, mixed=False, classes=2, rare=0.1):
    path = CACHE / f"shape-{rows}-{columns}-{'mixed' if mixed else 'numbers'}-{classes}-{rare}.csv"
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        wide_frame(rows, columns, mixed=mixed, classes=classes, rare=rare).to_csv(path, index=False)
    return path


def fresh_score(rows, shape, seed):
    """The PR AUC of the blend after SMOTE, on rows that it never saw."""
    frame = wide_frame(rows + FRESH_ROWS, **shape, seed=100 + seed)
    dataset, recipe = jobs.open_dataset(frame.to_csv(index=False), Recipe(target="class"), Progress())
    plan = jobs.plan_run(dataset, recipe)
    training, fresh = plan.set_of(np.arange(rows)), dataset.rows(np.arange(rows, len(frame)))
    model = fit_balanced(training, training.folds(recipe.seed), plan.sampler, Progress()).model
    probabilities = model.probabilities(fresh, Progress())
    rare_labels = range(1, probabilities.shape[1])
    return np.mean(
        [average_precision_score(fresh.labels == label, probabilities[:, label]) for label in rare_labels]
    )


def main():
    heading("Table", "Takes", "Beside", "Takes", "Ratio", "Goal")

    def compare(name, path, other_name, other, goal, strategy="smote"):
        timing = time_balance(path, strategy)
        line(name, timing, other_name, other, f"{timing.seconds / other.seconds:.1f}", goal)

    for columns in (1_000, 10_000):
        rows = 300 * columns // 20
        tall = time_balance(make_file("mixed", rows), "smote")
        # With 30 rare rows, too few are left to test on, and the scores come from nested cross-validation.
        for cases in (60, 30):
            path = wide_file(300, columns, mixed=True, rare=cases / 300)
            compare(f"300 × {columns:,}, {cases} rare rows", path, f"{rows:,} × 20", tall, 2)
    tall = time_balance(make_file("mixed", 500_000), "smote")
    compare("5,000 × 2,000", make_file("wide", 5_000), "500,000 × 20", tall, 2)
    three, thirty = (wide_file(10_000, 20, mixed=True, classes=classes, rare=0.3) for classes in (3, 30))
    compare("10,000 × 20, 30 classes", thirty, "3 classes", time_balance(three, "smote"), 3)
    compare("The same, guided", thirty, "3 classes", time_balance(three, "guided"), 3, "guided")

    print()
    heading("Table", "Training rows", "PR AUC on fresh rows")
    for name, (rows, shape) in SCORED_SHAPES.items():
        scores = [fresh_score(rows, shape, seed) for seed in range(SEEDS)]
        line(name, rows, f"{np.mean(scores):.3f} ± {np.std(scores, ddof=1) / np.sqrt(SEEDS):.3f}")
