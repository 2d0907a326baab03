"""The public tables, opened without their identifier and leaky columns (those lists are model-labelled).

Set EVENSHEET_TABLES to a folder of CSV files, each with its class last, to use those instead.
"""

import json
import os
from pathlib import Path

from engine import jobs
from engine.progress import Progress
from engine.recipe import Reading, Recipe
from tests.tables import SHARED

OPENED = (".csv", ".txt", ".xls", ".xlsx")


def _listed():
    if folder := os.environ.get("EVENSHEET_TABLES"):
        for path in sorted(Path(folder).glob("*.csv")):
            yield path, jobs.open_table(path, Reading(), Progress()).columns[-1].name, []
        return
    for folder in ("tables", "more-tables") if SHARED.is_dir() else ():
        for entry in json.loads((SHARED / f"{folder}.json").read_text(encoding="utf-8")):
            unused = entry["identifier_columns"] + entry["leaky_columns"]
            names = [column if isinstance(column, str) else f"Column {column + 1}" for column in unused]
            yield (
                SHARED / folder / entry["file"],
                entry["target"] or f"Column {entry['target_index'] + 1}",
                names,
            )


def public_tables(two_classes=True):
    """Each table's name, dataset and recipe."""
    for path, target, unused in _listed():
        if path.suffix in OPENED:
            recipe = Recipe(target=target, roles=dict.fromkeys(unused, "ignored"), strategy="none")
            dataset, recipe = jobs.open_dataset(path, recipe, Progress())
            if (len(dataset.classes.labels) == 2) == two_classes:
                yield path.name, dataset, recipe
