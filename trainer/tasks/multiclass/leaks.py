"""Signs that columns give away one of several classes. Each class is set against the rest."""

import math
from collections.abc import Sequence

import numpy as np

from ...support.arrays import Floats, Ints
from ..binary.leaks import filled_value, telling_gaps
from ..leaks import Suspicion, bins_of, find_spike

# One column seldom tells several classes apart, so a good model of weak ones is no surprise.
BALANCED_ACCURACY = Suspicion("balanced accuracy", strong=0, almost_perfect=0.97, perfect=0.995)


def own_balanced_accuracy(values: Floats, categories: int, truth: Ints) -> float:
    """Of calling each row after the other rows with about its value. Classes that tie share the credit."""
    _, truth, sizes = np.unique(truth, return_inverse=True, return_counts=True)
    bins = bins_of(values, categories, most=max(len(sizes), 2 * math.isqrt(len(values))))
    counts = np.zeros((bins.max() + 1, len(sizes)))
    np.add.at(counts, (bins, truth), 1)
    recalls = []
    for index, size in enumerate(sizes):
        shares = counts / sizes
        shares[:, index] = (counts[:, index] - 1) / max(size - 1, 1)
        leads = shares == shares.max(axis=1, keepdims=True)
        recalls.append(counts[:, index] @ (leads[:, index] / leads.sum(axis=1)) / size)
    return float(np.mean(recalls))


def column_leaks(values: Floats, categories: int, truth: Ints, names: Sequence[str], tests: int) -> list[str]:
    """Of each kind, the first that some class shows."""
    gaps, spike = np.isnan(values), None if categories else find_spike(values)
    missing = filled = None
    for index, name in enumerate(names):
        is_own = truth == index
        missing = missing or telling_gaps(gaps, is_own, tests * len(names), name)
        # Almost no row of a class at the end of a column is no sign of filling, where there are many classes.
        if spike and not filled and is_own[spike.rows].mean() > is_own.mean():
            filled = filled_value(spike, is_own, tests * len(names), name)
    return [problem for problem in (missing, filled) if problem]
