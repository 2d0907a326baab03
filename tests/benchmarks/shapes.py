"""Short, wide tables beside tall ones with as many cells, and thirty classes beside three."""

import numpy as np
import pandas as pd

from .common import CACHE

SHORT = 300
INFORMATIVE = 10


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
