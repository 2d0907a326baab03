"""The strategy that changes how much rows count, and leaves the rows alone."""

import numpy as np

from .task import SamplingTask


def class_weights(task: SamplingTask) -> None:
    """Weights that make each class count as its wanted share, and average 1 over the rows."""
    counts = np.maximum(task.cache.counts, 1)
    weights = task.wanted / counts
    task.plan.class_weights = weights * counts.sum() / (weights @ counts)
