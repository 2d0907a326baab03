"""Our recommendation against the textbook recipe, on nine public tables and five splits each."""

from dataclasses import replace

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score

from engine import jobs
from engine.progress import Progress
from engine.recipe import Recipe
from tests.benchmarks.common import heading, line
from tests.tables import SHARED, shared

TABLES = (
    "telco_churn.csv",
    "bank_marketing.csv",
    "stroke.csv",
    "german_credit.csv",
    "insurance_claims.csv",
    "ai4i2020.csv",
    "bank_personal_loan.xlsx",
    "mammography.csv",
    "oil_spill.csv",
)
SPLITS = 5


def textbook(dataset, split, seed):
    """SMOTE to 50:50, a default random forest and a 0.5 threshold, on one-hot columns."""
    frame = pd.DataFrame({column.name: column.values() for column in dataset.predictors})
    frame = pd.get_dummies(
        frame, columns=[column.name for column in dataset.predictors if not column.measured], dtype=float
    )
    points, labels = frame.fillna(frame.iloc[split.training].median()).to_numpy(), dataset.classes.of_row
    grown = SMOTE(random_state=seed).fit_resample(points[split.training], labels[split.training])
    return RandomForestClassifier(random_state=seed, n_jobs=-1).fit(*grown).predict(points[split.test])


def one_split(dataset, recipe):
    board = jobs.compare(dataset, recipe, "normal", True, Progress())
    plan = jobs.plan_run(dataset, board.recommended.candidate.recipe(recipe))
    pool, test = plan.pool(), dataset.rows(plan.split.test)
    predictor = jobs.learn(pool, pool.folds(recipe.seed), plan.treatment, plan.recipe.model, Progress())
    corrected = predictor.predict(test, Progress())[1]
    ours = (
        predictor.rule.predict(corrected)
        if board.recommended.candidate.tuned
        else predictor.fitted.probabilities(test, Progress()).argmax(axis=1)
    )
    return f1_score(test.labels, textbook(dataset, plan.split, recipe.seed)), f1_score(test.labels, ours)


def main():
    entries = {case.values[0]["file"]: case.values[0] for case in shared("tables.json")}
    heading("Rare-class F1", "Textbook", "Recommended", "Gain ± standard error")
    means = []
    for name in TABLES if entries else ():
        entry = entries[name]
        unused = [
            column if isinstance(column, str) else f"Column {column + 1}"
            for column in entry["identifier_columns"] + entry["leaky_columns"]
        ]
        recipe = Recipe(
            target=entry["target"] or f"Column {entry['target_index'] + 1}",
            roles=dict.fromkeys(unused, "ignored"),
        )
        dataset, recipe = jobs.open_dataset(SHARED / "tables" / name, recipe, Progress())
        scores = np.array([one_split(dataset, replace(recipe, seed=seed)) for seed in range(SPLITS)])
        gains = scores[:, 1] - scores[:, 0]
        means.append(scores.mean(axis=0))
        line(
            name,
            *(f"{mean:.3f}" for mean in means[-1]),
            f"{gains.mean():+.3f} ± {gains.std(ddof=1) / SPLITS**0.5:.3f}",
        )
    if means:
        theirs, ours = np.mean(means, axis=0)
        line("Average", f"{theirs:.3f}", f"{ours:.3f}", f"{ours - theirs:+.3f}")
