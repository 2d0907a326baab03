"""Each step within a table, on a million rows."""

from functools import partial

from msgspec import structs

from engine import jobs
from engine.prepare.conditions import parse_condition
from engine.prepare.corrections import correction_of
from engine.progress import Progress
from engine.recipe import Recipe
from engine.steps import Filter, Recode, RemoveDuplicates, TargetFromRule, TargetFromShare
from tests.benchmarks.common import heading, line, make_file, seconds

ROWS = 1_000_000


def main():
    sources = jobs.open_sources(make_file("mixed", ROWS), Recipe(), Progress())
    correction = correction_of(sources, sources.main, ROWS // 2, "amount0", "12.5")
    steps = {
        "Filter": Filter(parse_condition("opened >= 2020-01-01")),
        "Remove duplicates": RemoveDuplicates(),
        "Recode a category": Recode("kind4", {"type 1": "type 2"}),
        "Recode a number's blanks": Recode("amount6", {"": "0"}),
        "Correct a cell": correction,
        "Correct a cell whose row has moved": structs.replace(correction, row_number=2),
        "Target from a rule": TargetFromRule("large", parse_condition("amount0 > 150")),
        "Target from a share": TargetFromShare("large", "amount0", 10),
    }
    heading("Step", "Seconds")
    for name, step in steps.items():
        line(name, f"{seconds(partial(jobs.apply_steps, sources, [step], Progress())):.2f}")
