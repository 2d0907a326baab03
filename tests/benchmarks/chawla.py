"""The comparison of Chawla, Bowyer, Hall and Kegelmeyer (2002), with our strategies and our decision tree.

Each sampling rate gives one point of an ROC curve, averaged over ten folds. The score is the area
under the points' convex hull.
"""

from dataclasses import replace

import numpy as np
from scipy.spatial import ConvexHull

from engine import jobs
from engine.models import metrics
from engine.models.training import fit_fold
from engine.progress import Progress, in_parallel
from engine.recipe import Recipe
from engine.sampling.config import SamplerConfig
from engine.sampling.task import NeighbourCache
from tests.benchmarks.common import heading, line
from tests.tables import SHARED

# The target, the percentage of SMOTE, and the paper's areas for undersampling and for SMOTE with it.
TABLES = {
    "mammography.csv": ("Column 7", 400, 0.926, 0.933),
    "oil_spill.csv": ("Column 50", 500, 0.852, 0.854),
}
RARE_PER_100_COMMON = (10, 15, 25, 50, 75, 100, 125, 150, 175, 200, 300, 400, 500, 600, 700, 800, 1000, 2000)


def hull_area(training, recipe, smote_percent):
    counts, folds = training.counts, training.folds(recipe.seed, 10)
    caches = [NeighbourCache(fold.training) for fold in folds]
    rare = counts[1] * (1 + smote_percent // 100)

    def point(rate):
        wanted = np.array([min(counts[0], max(1, round(100 * rare / rate))), rare])
        sampler, total = SamplerConfig(replace(recipe, strategy="smote-under"), counts, wanted), 0
        for fold, cache in zip(folds, caches, strict=True):
            fit = fit_fold("tree", fold, sampler.resample(cache, Progress()), recipe, Progress())
            total += metrics.confusion(fold.held_out.labels, fit.log_probabilities[0].argmax(axis=1), 2)
        return total[:, 1] / total.sum(axis=1)

    return ConvexHull([[0, 0], [1, 0], [1, 1], *in_parallel(point, RARE_PER_100_COMMON, Progress())]).volume


def main():
    heading("Table", "Undersampling", "Published", "SMOTE and undersampling", "Published")
    for name, (target, percent, *published) in TABLES.items() if SHARED.is_dir() else ():
        dataset, recipe = jobs.open_dataset(
            SHARED / "tables" / name, Recipe(target=target, test_share=0), Progress()
        )
        training = jobs.plan_run(dataset, recipe).training_set()
        under, both = (
            np.mean([hull_area(training, replace(recipe, seed=seed), smote) for seed in range(5)])
            for smote in (0, percent)
        )
        line(name, f"{under:.3f}", published[0], f"{both:.3f}", published[1])
