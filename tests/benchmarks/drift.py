"""How often a file like the training file raises a shift, or is stopped for its scale.

python -m tests.benchmarks.drift FILE...
"""

import sys
from pathlib import Path

import numpy as np

from engine import jobs
from engine.drift.categories import category_change
from engine.drift.scales import scale_change
from engine.drift.shifts import column_shifts
from engine.progress import Progress
from engine.recipe import Recipe
from engine.table.fields import CategoryField

REPEATS = 10
SMALL_FILE = 20


def alarms(dataset, training_rows, new_rows):
    """Whether a column shifted, and whether the scoring would stop."""
    training, new = [], []
    for column in dataset.predictors:
        before, after = column.take(training_rows), column.take(new_rows)
        training.append(before)
        new.append(after if column.measured else CategoryField.fit(before).read(after.cells))
    changes = list(filter(None, map(category_change, training, new, training)))
    return bool(column_shifts(training, new, changes)), any(map(scale_change, training, new))


def measure(paths):
    random = np.random.default_rng(0)
    results = {"halves": [], f"{SMALL_FILE} rows": []}
    for path in paths:
        dataset, _ = jobs.open_dataset(path, Recipe(), Progress())
        for _ in range(REPEATS):
            training_rows, other_rows = np.array_split(random.permutation(len(dataset.table)), 2)
            for name, new_rows in zip(results, (other_rows, other_rows[:SMALL_FILE]), strict=True):
                results[name].append(alarms(dataset, training_rows, new_rows))
    for name, trials in results.items():
        shifted, stopped = np.sum(trials, axis=0)
        print(f"{name}: {shifted} with a shift and {stopped} stopped, of {len(trials)} files")


if __name__ == "__main__":
    measure(map(Path, sys.argv[1:]))
