"""Each strategy alone, beside imbalanced-learn's sampler."""

import os
import subprocess
import sys
from dataclasses import replace

import pandas as pd
from threadpoolctl import threadpool_limits

from engine import jobs
from engine.progress import Progress
from engine.recipe import Recipe
from engine.sampling.registry import STRATEGIES
from tests.benchmarks.common import ROOT, heading, line, make_file, seconds
from tests.benchmarks.width import PATIENCE, limited


def imbalanced_learn_sampler(name):
    from imblearn import combine, over_sampling, under_sampling

    return {
        "random-over": over_sampling.RandomOverSampler(),
        "noisy-over": over_sampling.RandomOverSampler(shrinkage=0.25),
        "smote": over_sampling.SMOTE(),
        "borderline-smote": over_sampling.BorderlineSMOTE(),
        "svm-smote": over_sampling.SVMSMOTE(),
        "kmeans-smote": over_sampling.KMeansSMOTE(kmeans_estimator=30, cluster_balance_threshold=0.03),
        "adasyn": over_sampling.ADASYN(),
        "random-under": under_sampling.RandomUnderSampler(),
        "cluster-centroids": under_sampling.ClusterCentroids(),
        **{
            f"nearmiss-{version}": under_sampling.NearMiss(version=version, n_jobs=-1)
            for version in (1, 2, 3)
        },
        "instance-hardness": under_sampling.InstanceHardnessThreshold(n_jobs=-1),
        "tomek": under_sampling.TomekLinks(n_jobs=-1),
        "enn": under_sampling.EditedNearestNeighbours(n_jobs=-1),
        "repeated-enn": under_sampling.RepeatedEditedNearestNeighbours(n_jobs=-1),
        "all-knn": under_sampling.AllKNN(n_jobs=-1),
        "condensed-nn": under_sampling.CondensedNearestNeighbour(),
        "one-sided": under_sampling.OneSidedSelection(n_jobs=-1),
        "neighbourhood-cleaning": under_sampling.NeighbourhoodCleaningRule(n_jobs=-1),
        "smote-tomek": combine.SMOTETomek(n_jobs=-1),
        "smote-enn": combine.SMOTEENN(n_jobs=-1),
    }.get(name)


def time_imbalanced_learn(name, path):
    # The padding makes scikit-learn search by brute force, as in colleague.py.
    frame, sampler = pd.read_csv(path).assign(padding=0.0), imbalanced_learn_sampler(name)
    if name == "neighbourhood-cleaning":  # It fails on classes that are text.
        frame["class"] = (frame["class"] == "yes").astype(int)
    with threadpool_limits(os.cpu_count()):
        print(f"{seconds(lambda: sampler.fit_resample(frame.drop(columns='class'), frame['class'])):.2f}")


def main():
    path = make_file("numbers", 50_000)
    dataset, recipe = jobs.open_dataset(path, Recipe(target="class", test_share=0), Progress())
    heading("Seconds, 50,000 × 15", "imbalanced-learn", "EvenSheet")
    for name in filter(imbalanced_learn_sampler, STRATEGIES):
        command = [sys.executable, "-m", "tests.benchmarks.samplers", name, path]
        try:
            theirs = subprocess.check_output(command, cwd=ROOT, text=True, timeout=PATIENCE + 3).strip()
        except subprocess.TimeoutExpired:
            theirs = f">{PATIENCE}"
        plan = jobs.plan_run(dataset, replace(recipe, strategy=name))
        line(name, theirs, limited(lambda progress, plan=plan: jobs.balance(plan, progress)))


if __name__ == "__main__":
    time_imbalanced_learn(*sys.argv[1:])
