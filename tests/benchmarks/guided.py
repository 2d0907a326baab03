"""What the exported file does for five default models in another tool, beside imbalanced-learn's SMOTE."""

from dataclasses import replace

import numpy as np
from imblearn.over_sampling import SMOTE
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from engine import jobs
from engine.progress import Progress, in_parallel
from engine.recipe import Recipe
from tests.benchmarks.common import heading, line, make_file, seconds
from tests.benchmarks.public_tables import public_tables
from tests.benchmarks.quality import SPLITS, scores

MOST_CATEGORIES = 50


def default_models(seed):
    return [
        LogisticRegression(max_iter=1000),
        DecisionTreeClassifier(random_state=seed),
        KNeighborsClassifier(),
        RandomForestClassifier(random_state=seed),
        HistGradientBoostingClassifier(random_state=seed),
    ]


def encoded(training, test):
    """As an analyst's tool would, from the file that it is given: filled, standardised and one-hot."""
    is_number = np.array([column.measured for column in training.columns])
    encoder = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), is_number),
        (
            OneHotEncoder(handle_unknown="ignore", max_categories=MOST_CATEGORIES, sparse_output=False),
            ~is_number,
        ),
    )
    return encoder.fit_transform(training.matrix().T), encoder.transform(test.matrix().T)


def mean_scores(points, labels, test_points, test_labels, seed):
    """F1 at the default threshold, and PR AUC, of each model."""
    results = []
    for model in default_models(seed):
        probabilities = np.zeros((len(test_labels), 1 + max(labels.max(), test_labels.max())))
        model.fit(points, labels)
        probabilities[:, model.classes_] = model.predict_proba(test_points)
        results.append(scores(test_labels, probabilities.argmax(axis=1), probabilities))
    return np.array(results)


def baselines(plan):
    """With no rebalancing, and with SMOTE."""
    training, test, seed = plan.training_set().rows, plan.dataset.rows(plan.split.test), plan.recipe.seed
    points, test_points = encoded(training, test)
    growable = {label: plan.before.max() for label, count in enumerate(plan.before) if count > 1}
    neighbours = min(5, plan.before[list(growable)].min() - 1)
    grown = SMOTE(sampling_strategy=growable, k_neighbors=neighbours, random_state=seed).fit_resample(
        points, training.labels
    )
    return [mean_scores(*rows, test_points, test.labels, seed) for rows in ((points, training.labels), grown)]


def with_rows(plan, rows):
    test = plan.dataset.rows(plan.split.test)
    points, test_points = encoded(rows, test)
    return mean_scores(points, rows.labels, test_points, test.labels, plan.recipe.seed)


def one_split(plan):
    """As (original, SMOTE and guided; model; F1 and PR AUC)."""
    return [*baselines(plan), with_rows(plan, jobs.balance(plan, Progress()).resampled.rows)]


def cells(results):
    """From scores as (split, rows trained on, metric). Guided gains come with their standard error."""
    for original, smote, guided in results.T:
        gains = guided - original
        yield from (f"{original.mean():.3f}", f"{(smote - original).mean():+.3f}")
        yield f"{gains.mean():+.3f} ± {gains.std(ddof=1) / SPLITS**0.5:.3f}"


def table_of(title, tables):
    columns = "Original F1", "SMOTE", "Guided", "Original PR AUC", "SMOTE", "Guided"
    heading(title, *columns)
    results = []
    for name, dataset, recipe in tables:
        plans = [
            jobs.plan_run(dataset, replace(recipe, strategy="guided", seed=seed)) for seed in range(SPLITS)
        ]
        results.append(np.array(list(in_parallel(one_split, plans, Progress()))))
        line(name, *cells(results[-1].mean(axis=2)))
    if results:
        over_tables = np.mean(results, axis=0)
        line("Average", *cells(over_tables.mean(axis=2)))
        for index, model in enumerate(("logistic", "tree", "5 neighbours", "forest", "boosting")):
            line(f"… for {model}", *cells(over_tables[:, :, index]))
    print()


def time_rows():
    heading("Guided rows", "Ready in", "Rows afterwards")
    for rows in (10_000, 1_000_000):
        recipe = Recipe(target="class", strategy="guided")
        plan = jobs.plan_run(*jobs.open_dataset(make_file("mixed", rows), recipe, Progress()))
        taken = seconds(lambda plan=plan: jobs.balance(plan, Progress()))
        line(f"{rows:,} × 20", f"{taken:.1f} s", f"{plan.rows_after:,}")


def main():
    table_of("Two classes", public_tables())
    table_of("Several classes", public_tables(two_classes=False))
    time_rows()
