"""Generated tables, and short ways to run the engine on them."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from engine import jobs
from engine.export.rows import MADE, ExportRows
from engine.files.opening import open_table
from engine.progress import Progress
from engine.recipe import Reading, Recipe

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the shared data is absent")


def shared(listing):
    path = SHARED / listing
    entries = json.loads(path.read_text(encoding="utf-8")) if path.exists() else []
    return [pytest.param(entry, id=entry["file"]) for entry in entries]


def classes(random, **counts):
    return random.permutation(np.repeat(list(counts), list(counts.values())))


def mixed(seed=0, **counts):
    """Numbers, categories, dates, blanks and an identifier. The classes overlap."""
    random = np.random.default_rng(seed)
    labels = classes(random, **(counts or {"no": 460, "yes": 40}))
    rows, shift = len(labels), np.unique(labels, return_inverse=True)[1]
    return pd.DataFrame(
        {
            "customer_id": [f"C{number:05}" for number in range(rows)],
            "amount": (random.gamma(4, 50, rows) + 90 * shift).round(2),
            "age": pd.Series(random.integers(18, 80, rows) + 6 * shift, dtype="Int64").mask(
                random.random(rows) < 0.1
            ),
            "joined": np.datetime64("2020-01-01") + random.integers(0, 900, rows),
            "plan": random.choice(["basic", "plus", "pro", ""], rows, p=[0.5, 0.3, 0.15, 0.05]),
            "flag": random.integers(0, 2, rows),
            "class": labels,
        }
    )


def numeric(seed=0, width=4, distance=1.0, **counts):
    random = np.random.default_rng(seed)
    labels = classes(random, **(counts or {"no": 900, "yes": 100}))
    points = random.standard_normal((len(labels), width))
    points[:, :2] += distance * np.unique(labels, return_inverse=True)[1][:, None]
    return pd.DataFrame(points, columns=[f"x{place}" for place in range(width)]).assign(**{"class": labels})


def read(origin, **reading):
    return open_table(origin, Reading(**reading), Progress())


def opened(frame, **settings):
    origin = frame.to_csv(index=False) if isinstance(frame, pd.DataFrame) else frame
    return jobs.open_dataset(origin, replace(Recipe(target="class"), **settings), Progress())


def balanced(frame, **settings):
    return jobs.balance(jobs.plan_run(*opened(frame, **settings)), Progress())


def evaluated(frame, **settings):
    return jobs.evaluate(balanced(frame, **settings), Progress())


def drawn(frame, kept, **settings):
    """As a large file opens: with only `kept` rows of each class named, and the others counted as undrawn."""
    place_in_class = frame.groupby("class").cumcount()
    dataset, recipe = opened(frame[~(place_in_class >= frame["class"].map(kept))], **settings)
    undrawn = frame["class"].value_counts()[list(dataset.classes.labels)] - dataset.classes.counts
    return replace(dataset, classes=replace(dataset.classes, undrawn=tuple(undrawn.tolist()))), recipe


def texts(table):
    return {column.name: column.cells.by_row().to_pylist() for column in table.columns}


def rows_of(run, made_only=False):
    """The balanced rows as they would be exported, read back by pandas."""
    export_rows = ExportRows.of(run)
    rows = np.flatnonzero(export_rows.origins == MADE) if made_only else np.arange(len(export_rows))
    frame = pd.DataFrame(
        {
            column_role.name: export_rows.cells(column_role.column, rows).by_row().to_pylist()
            for column_role in run.dataset.column_roles
        }
    )
    for column_role in run.dataset.column_roles:
        if column_role.column.kind == "number":
            frame[column_role.name] = pd.to_numeric(frame[column_role.name], errors="coerce")
    return frame


def claims(rows, seed=0):
    """One month's claims. Major damage is what makes fraud likely."""
    random = np.random.default_rng(seed)
    severity = random.choice(["Major Damage", "Minor Damage", "Total Loss"], rows)
    is_fraud = random.random(rows) < np.where(severity == "Major Damage", 0.6, 0.05)
    return pd.DataFrame(
        {
            "severity": severity,
            "amount": random.lognormal(6, 1, rows).round(2),
            "age": random.integers(18, 80, rows),
            "filed": pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(0, 365, rows), "D"),
            "fraud": np.where(is_fraud, "yes", "no"),
        }
    )
