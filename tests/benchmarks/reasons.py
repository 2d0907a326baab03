"""Whether a flagged row's first reason is its planted cause, and how long reasons take."""

import time

import numpy as np
import pandas as pd

from engine import jobs
from engine.models.catalogue import BLEND, MODELS
from engine.models.reasons import explain
from engine.models.training import cross_fit
from engine.progress import Progress
from tests.benchmarks.common import heading, line, make_frame
from tests.tables import opened

CAUSES = {
    "Threshold": ("tenure",),
    "Category": ("contract",),
    "Blank": ("income",),
    "Any of the three": ("tenure", "contract", "income"),
}
TOP = 1_000


def planted(causes, rows=4_000, noise=5, seed=0):
    """A table, and for each of `causes` the rows that have it. Spend and plan only go along with a cause."""
    random = np.random.default_rng(seed)
    tenure = random.integers(1, 73, rows)
    contract = random.choice(["monthly", "yearly", "two years", "open"], rows, p=[0.05, 0.4, 0.3, 0.25])
    income = np.where(random.random(rows) < 0.05, np.nan, random.normal(40_000, 9_000, rows).round())
    frame = (
        pd.DataFrame(random.standard_normal((rows, noise)).round(3))
        .add_prefix("noise")
        .assign(
            spend=(200 + tenure * 10 + random.normal(0, 100, rows)).round(2),
            plan=np.where(random.random(rows) < 0.6, contract, random.permutation(contract)),
            region=random.choice(list("ABCDEFGH"), rows),
            tenure=tenure,
            contract=contract,
            income=income,
        )
    )
    holds = pd.DataFrame(
        {"tenure": tenure <= 4, "contract": contract == "monthly", "income": np.isnan(income)}
    )
    holds = holds[list(causes)]
    is_case = random.random(rows) < np.where(holds.any(axis=1), 0.85, 0.01)
    return frame.assign(**{"class": np.where(is_case, "yes", "no")}), holds


def fitted(frame, model=BLEND, **settings):
    """The model's cross-fit, its training set, and the test rows."""
    roles = dict.fromkeys(frame.columns.drop("class"), "predictor")
    dataset, recipe = opened(frame, strategy="none", roles=roles, **settings)
    plan = jobs.plan_run(dataset, recipe)
    training = plan.training_set()
    fit = cross_fit(model, training, training.folds(0), recipe, Progress())
    return fit, training, dataset.rows(plan.split.test)


def first_reasons(causes, model, rows=4_000, noise=5):
    """For each flagged test row, whether its first reason is a cause that it has, and whether it has any."""
    frame, holds = planted(causes, rows, noise)
    fit, training, test = fitted(frame, model, test_share=50)
    flagged = test.take(np.flatnonzero(fit.model.rule.predict(fit.model.probabilities(test, Progress()))))
    reasons = explain(fit.model, flagged, training, Progress()).reasons
    is_right = [
        any(holds[cause][row] and of_row[0].startswith(f"{cause} is ") for cause in causes if of_row)
        for row, of_row in zip(flagged.real, reasons, strict=True)
    ]
    return np.array(is_right), holds.any(axis=1).to_numpy()[flagged.real]


def share_right(causes, model):
    """Of all flagged rows; and in brackets, where it differs, of those that have a cause to name."""
    is_right, has_cause = first_reasons(causes, model)
    of_all, of_those_with_cause = f"{is_right.mean():.0%}", f"{is_right[has_cause].mean():.0%}"
    return of_all if of_all == of_those_with_cause else f"{of_all} ({of_those_with_cause})"


def timings(frame):
    fit, training, test = fitted(frame, test_share=25)
    highest = np.argsort(-fit.model.probabilities(test, Progress())[:, 1])[:TOP]
    start, cpu_start = time.perf_counter(), time.process_time()
    reasons = explain(fit.model, test.take(highest), training, Progress()).reasons
    assert len(reasons) == TOP
    return f"{time.perf_counter() - start:.1f} s", f"{time.process_time() - cpu_start:.1f} s"


def main():
    heading("First reason is the cause", *CAUSES)
    for name, model in MODELS.items():
        line(model.title, *(share_right(causes, name) for causes in CAUSES.values()))
    print()
    heading("Top 1,000, with the blend", "Time", "CPU time")
    line("20,000 × 20 mixed", *timings(make_frame("mixed", 20_000, 0.03)))
    line("5,000 × 200", *timings(planted(CAUSES["Any of the three"], 5_000, noise=194)[0]))
