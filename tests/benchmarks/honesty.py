"""Simulations: do the intervals cover the truth, is "helped" said falsely, are probabilities right?"""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial

import numpy as np

from engine import jobs
from engine.models import metrics
from engine.models.training import cross_fit
from engine.progress import Progress, in_parallel
from engine.sampling.registry import STRATEGIES
from engine.sampling.task import NeighbourCache
from engine.table.schema import Schema
from tests.benchmarks.common import heading, line
from tests.tables import drawn, numeric, opened, read

ROUNDS = 100
TOWNS = 300
LEAKS = {
    "zero unless a case": lambda is_case, random: np.where(is_case, random.gamma(2, 300, len(is_case)), 0),
    "stand-in date": lambda is_case, random: np.where(is_case, "2024-05-06", "9999-12-31"),
    "filled for most cases": lambda is_case, random: np.where(
        random.random(len(is_case)) < np.where(is_case, 0.7, 0.003), random.random(len(is_case)), np.nan
    ),
    "a score": lambda is_case, random: random.standard_normal(len(is_case)) + 4 * is_case,
}


def with_towns(**settings):
    """Each class leans towards its own towns, so the signal lies in many small categories."""
    frame = numeric(distance=0.5, **settings)
    random = np.random.default_rng(settings["seed"] + 1)
    is_risky = random.random(len(frame)) < np.where(frame["class"] == "yes", 0.8, 0.1)
    risky, others = (
        random.integers(0, TOWNS // 10, len(frame)),
        random.integers(TOWNS // 10, TOWNS, len(frame)),
    )
    return frame.assign(town=[f"Town of {town}" for town in np.where(is_risky, risky, others)])


def with_leak(**settings):
    """The leak is filled in after the outcome, so in the fresh rows it looks like that of a common row."""
    frame = numeric(**settings)
    seed = settings["seed"]
    is_known_case = (frame["class"] == "yes").to_numpy() & (seed != FRESH_SEED)
    leaks = {name: leak(is_known_case, np.random.default_rng(seed + 1)) for name, leak in LEAKS.items()}
    planted = list(LEAKS) if seed == FRESH_SEED else [list(LEAKS)[seed % len(LEAKS)]]
    return frame.assign(**{name: leaks[name] for name in planted})


FRESH_SEED = 10**6
CASES = {
    "no signal, blend": (partial(numeric, distance=0), "blend", 1),
    "overlap, blend": (numeric, "blend", 1),
    "nearly apart, logistic": (partial(numeric, distance=2.5), "logistic", 1),
    f"{TOWNS} categories, blend": (with_towns, "blend", 1),
    "a planted leak, logistic": (with_leak, "logistic", 1),
    "one common row in 20 drawn, logistic": (partial(numeric, distance=2), "logistic", 20),
}
"""How each table is made, its model, and how many common rows each one in the table stands for."""


def true_scores(found, rows, labels):
    """What each fitted model scores on fresh rows in the real class shares."""
    scores = {}
    for arm, model in (("original", found.original.model), ("balanced", found.balanced.model)):
        raw = model.raw_probabilities(rows, Progress())
        corrected = model.calibration.apply(raw)
        for name, shares, said in (
            (arm, raw, raw.argmax(axis=1)),
            (f"{arm}_tuned", corrected, model.rule.predict(corrected)),
        ):
            averaging = replace(found.rule.averaging, stands_for=())
            scores[name] = metrics.count_metrics(metrics.confusion(labels, said, 2), averaging) | {
                "brier": metrics.squared_errors(shares, labels, averaging).mean(),
                **{
                    area: metrics.ranking_score(shares, labels, averaging, area)
                    for area in ("roc_auc", "pr_auc")
                },
            }
    return scores


def one_file(make, model, thinning, table, labels, seed):
    dataset, recipe = drawn(make(seed=seed, no=1350 * thinning, yes=150), {"no": 1350}, model=model)
    run = jobs.judge(jobs.balance(jobs.plan_run(dataset, recipe), Progress()), Progress())
    return run, true_scores(run.scored, Schema.fit(dataset, recipe.reading).transform(table).rows, labels)


def coverage(titles=tuple(CASES)):
    columns = ("Mean coverage", "Worst metric's", "False “helped”", "“Predict nothing”", "“Too good”")
    heading(f"{ROUNDS} files, 30 rare test rows", *columns)
    for title in titles:
        make, model, thinning = CASES[title]
        fresh = make(seed=FRESH_SEED, no=18_000 * thinning, yes=2_000)
        table, labels = read(fresh.to_csv(index=False)), (fresh["class"] == "yes").to_numpy().astype(int)
        covered, false_claims = defaultdict(list), 0
        signals = Counter()
        for run, truth in in_parallel(
            partial(one_file, make, model, thinning, table, labels), range(ROUNDS), Progress()
        ):
            for name, scores in truth.items():
                for metric, value in scores.items():
                    estimate = run.scored.scores[name].overall[metric]
                    covered[metric].append(estimate.low - 1e-9 <= value <= estimate.high + 1e-9)
            signals[run.scored.signal] += 1
            gained = (
                not title.startswith("no signal")
                and truth["balanced_tuned"]["f1"] > truth["original_tuned"]["f1"]
            )
            false_claims += run.scored.tuned.effect == "helped" and not gained
        shares = {metric: np.mean(hits) for metric, hits in covered.items()}
        worst = min(shares, key=shares.get)
        line(
            title,
            f"{np.mean(list(shares.values())):.1%}",
            f"{shares[worst]:.1%} ({worst})",
            f"{false_claims / ROUNDS:.1%}",
            *(f"{signals[signal] / ROUNDS:.0%}" for signal in ("none", "too-good")),
        )


def fit_resampled(plan):
    def resample(part):
        return plan.sampler.resample(NeighbourCache(part), Progress())

    training = plan.training_set()
    return cross_fit(plan.recipe.model, training, training.folds(0), plan.recipe, Progress(), resample).model


def probabilities():
    heading("Mean probability ÷ real share, over all strategies", "As trained", "Corrected")
    dataset, recipe = opened(numeric(no=4_750, yes=250))
    fresh = (
        Schema.fit(dataset, recipe.reading)
        .transform(read(numeric(seed=1, no=19_000, yes=1_000).to_csv(index=False)))
        .rows
    )
    for model in ("blend", "logistic", "tree", "boosting"):
        means = []
        for name in STRATEGIES:
            plan = jobs.plan_run(dataset, replace(recipe, strategy=name, model=model))
            fitted = fit_resampled(plan)
            raw = fitted.raw_probabilities(fresh, Progress())
            means.append([shares[:, 1].mean() / 0.05 for shares in (raw, fitted.calibration.apply(raw))])
        line(model, *(f"{side.min():.2f} to {side.max():.2f}" for side in np.transpose(means)))


def main():
    coverage()
    print()
    probabilities()
