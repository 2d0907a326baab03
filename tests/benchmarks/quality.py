"""The blend against a default random forest with a tuned threshold, on five splits of each public table."""

import time
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import average_precision_score, f1_score
from sklearn.model_selection import StratifiedKFold, TunedThresholdClassifierCV

from engine import jobs
from engine.models.training import cross_fit
from engine.progress import Progress, in_parallel
from engine.recipe import Recipe
from tests.benchmarks.common import heading, line, make_file
from tests.benchmarks.public_tables import public_tables

SPLITS = 5


def one_hot(dataset, training):
    frame = pd.DataFrame({column.name: column.values() for column in dataset.predictors})
    categories = [column.name for column in dataset.predictors if not column.measured]
    frame = pd.get_dummies(frame, columns=categories, dtype=float)
    return frame.fillna(frame.iloc[training].median()).fillna(0).to_numpy(np.float32)


def scores(labels, predicted, probabilities):
    """F1 and PR AUC: of the rare class, or with several classes, averaged over those among the test rows."""
    if probabilities.shape[1] == 2:
        return f1_score(labels, predicted), average_precision_score(labels, probabilities[:, 1])
    areas = [average_precision_score(labels == label, probabilities[:, label]) for label in np.unique(labels)]
    return f1_score(labels, predicted, average="macro"), np.mean(areas)


def forest(plan):
    """With several classes there is no threshold to tune, and it picks the likeliest."""
    split, labels, seed = plan.split, plan.dataset.classes.of_row, plan.recipe.seed
    points, model = one_hot(plan.dataset, split.training), RandomForestClassifier(random_state=seed)
    if len(plan.before) == 2:
        model = TunedThresholdClassifierCV(
            model, scoring="f1", cv=StratifiedKFold(5, shuffle=True, random_state=seed)
        )
    model.fit(points[split.training], labels[split.training])
    return scores(
        labels[split.test], model.predict(points[split.test]), model.predict_proba(points[split.test])
    )


def fit_blend(plan):
    training = plan.training_set()
    return cross_fit("blend", training, training.folds(plan.recipe.seed), plan.recipe, Progress()).model


def blend(plan):
    model, test = fit_blend(plan), plan.dataset.rows(plan.split.test)
    probabilities = model.probabilities(test, Progress())
    return scores(test.labels, model.rule.predict(probabilities), probabilities)


def table_of(title, tables):
    heading(title, "Forest F1", "Blend F1", "Gain", "Forest PR AUC", "Blend PR AUC", "Gain")
    results = []
    for name, dataset, recipe in tables:
        plans = [jobs.plan_run(dataset, replace(recipe, seed=seed)) for seed in range(SPLITS)]
        results.append([list(in_parallel(model, plans, Progress())) for model in (forest, blend)])
        line(name, *cells(np.array(results[-1])))
    if results:
        line("Average", *cells(np.mean(results, axis=0)))
    print()


def cells(results):
    """From scores as (model, split, metric). A gain comes with its standard error over the splits."""
    for theirs, ours in results.transpose(2, 0, 1):
        gains = ours - theirs
        yield from (f"{theirs.mean():.3f}", f"{ours.mean():.3f}")
        yield f"{gains.mean():+.3f} ± {gains.std(ddof=1) / SPLITS**0.5:.3f}"


def main():
    table_of("Two classes", public_tables())
    table_of("Several classes", public_tables(two_classes=False))
    recipe = Recipe(target="class", strategy="none", test_share=0)
    plan = jobs.plan_run(*jobs.open_dataset(make_file("mixed", 10_000), recipe, Progress()))
    fit_blend(plan)  # Loads the libraries.
    start, processor_start = time.perf_counter(), time.process_time()
    fit_blend(plan)
    heading("Fitting the blend", "Processor time", "Takes")
    line(
        "10,000 × 20",
        f"{time.process_time() - processor_start:.1f} s",
        f"{time.perf_counter() - start:.1f} s",
    )
