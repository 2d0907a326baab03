"""The default search: its time, and GridSearchCV's over the same candidates."""

import time

import numpy as np
from imblearn import ensemble, over_sampling, under_sampling
from imblearn.pipeline import Pipeline
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, precision_recall_curve
from sklearn.model_selection import GridSearchCV, StratifiedKFold, TunedThresholdClassifierCV
from sklearn.tree import DecisionTreeClassifier

from engine import jobs
from engine.models.catalogue import DesignMatrix
from engine.progress import Progress
from engine.recipe import Recipe
from engine.report.verdict import describe
from tests.benchmarks.common import heading, line, make_file


def search(rows):
    dataset, recipe = jobs.open_dataset(make_file("mixed", rows), Recipe(target="class"), Progress())
    start, shown = time.perf_counter(), []
    board = jobs.compare(
        dataset, recipe, "normal", True, Progress(), lambda _: shown.append(time.perf_counter())
    )
    taken = time.perf_counter() - start
    run = jobs.run_candidate(dataset, recipe, board.recommended.candidate, board, Progress())
    f1 = run.scored.scores["balanced_tuned"].overall["f1"]
    line(
        f"EvenSheet, {rows:,} × 20",
        f"{taken:.1f} s",
        f"{shown[0] - start:.1f} s",
        describe(board.recommended.candidate),
        f"{f1.value:.3f} ({f1.low:.2f} to {f1.high:.2f})",
    )
    return run, board


def as_grid_point(candidate, present):
    """The nearest that the libraries have to this candidate."""
    ratio = candidate.ratio or 1
    weights = {0: 1, 1: ratio / present} if candidate.strategy == "class-weights" else None
    grow = {
        "random-over": over_sampling.RandomOverSampler(sampling_strategy=ratio),
        "smote": over_sampling.SMOTE(sampling_strategy=ratio),
        "noisy-over": over_sampling.RandomOverSampler(sampling_strategy=ratio, shrinkage=0.25),
        "borderline-smote": over_sampling.BorderlineSMOTE(sampling_strategy=ratio),
        "smote-under": over_sampling.SMOTE(sampling_strategy=np.sqrt(ratio * present)),
    }
    shrink = dict.fromkeys(
        ("random-under", "smote-under"), under_sampling.RandomUnderSampler(sampling_strategy=ratio)
    )
    shrink |= {"tomek": under_sampling.TomekLinks(), "enn": under_sampling.EditedNearestNeighbours()}
    model = {
        "logistic": LogisticRegression(class_weight=weights),
        "tree": DecisionTreeClassifier(max_leaf_nodes=30, class_weight=weights),
        "boosting": HistGradientBoostingClassifier(
            max_leaf_nodes=15, early_stopping=False, class_weight=weights
        ),
        "random-forest": RandomForestClassifier(min_samples_leaf=2, class_weight=weights),
        "balanced-bagging": ensemble.BalancedBaggingClassifier(),
        "balanced-forest": ensemble.BalancedRandomForestClassifier(),
        "easy-ensemble": ensemble.EasyEnsembleClassifier(),
        "rusboost": ensemble.RUSBoostClassifier(DecisionTreeClassifier(max_depth=3), learning_rate=0.1),
    }[candidate.model]
    return {
        "grow": [grow.get(candidate.strategy, "passthrough")],
        "shrink": [shrink.get(candidate.strategy, "passthrough")],
        "model": [model],
    }


def best_f1(model, points, labels):
    precision, recall, _ = precision_recall_curve(labels, model.predict_proba(points)[:, 1])
    return (2 * precision * recall / (precision + recall + 1e-12)).max()


def main():
    heading("Search", "Takes", "First result", "Pick", "Its F1 on the test rows")
    run, board = search(10_000)
    lesson, test = DesignMatrix.of(run.resampled.training), run.dataset.rows(run.plan.split.test)
    candidates = [entry.candidate for entry in board.entries if entry.candidate.tuned]
    grid = [as_grid_point(candidate, run.plan.before[1] / run.plan.before[0]) for candidate in candidates]
    pipeline = Pipeline([("grow", "passthrough"), ("shrink", "passthrough"), ("model", LogisticRegression())])
    start = time.perf_counter()
    found = GridSearchCV(
        pipeline, grid, scoring=best_f1, cv=StratifiedKFold(5, shuffle=True, random_state=0), n_jobs=-1
    ).fit(lesson.points, lesson.labels)
    taken = time.perf_counter() - start
    tuned = TunedThresholdClassifierCV(found.best_estimator_, scoring="f1").fit(lesson.points, lesson.labels)
    f1 = f1_score(test.labels, tuned.predict(lesson.view.points(test)))
    line(
        f"GridSearchCV, the same {len(grid)} candidates",
        f"{taken:.1f} s",
        "",
        describe(candidates[found.best_index_]),
        f"{f1:.3f}",
    )
    search(1_000_000)
