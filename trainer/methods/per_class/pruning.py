"""Dropping the curves that move the scores least. The unrolled kernel spends nothing on a flat one."""

import numpy as np
from scipy.spatial.distance import cdist

from ...support.arrays import Floats
from .problem import ClassProblem

_RECORDS = 1000  # about so many measure a curve
_KEPT_SHARE = 0.7  # of the curves, between one fit and the next


def _points(problem: ClassProblem, index: int) -> Floats:
    """By class, what a feature adds to some of the records."""
    basis = problem.bases[index]
    values = basis.feature.values
    return problem.coefficients[index] @ basis.design(values[:: max(1, len(values) // _RECORDS)])


def _flatten_the_most_typical(problem: ClassProblem, index: int) -> None:
    """Taking one class's curve off all changes no answer, and leaves those that are like it nearly flat."""
    points = _points(problem, index)
    points -= points.mean(axis=1, keepdims=True)
    typical = cdist(points, points).sum(axis=1).argmin()
    problem.coefficients[index] = problem.coefficients[index] - problem.coefficients[index][typical]
    problem.has_curve[typical, index] = False


def prune(problem: ClassProblem, curves: int) -> None:
    """Leave so many curves in all, and at least one of each feature."""
    features = range(len(problem.bases))
    for index in features:
        _flatten_the_most_typical(problem, index)
    while (count := int(problem.has_curve.sum())) > curves:
        points = np.stack([_points(problem, index) for index in features], axis=1)
        sizes = np.where(problem.has_curve, points.std(axis=2), -np.inf)
        sizes[sizes.argmax(axis=0), features] = np.inf
        kept = max(curves, int(count * _KEPT_SHARE))
        dropped = np.unravel_index(np.argsort(-sizes, axis=None, kind="stable")[kept:count], sizes.shape)
        for place, index in zip(*dropped, strict=True):
            problem.biases[place] += points[place, index].mean()
            problem.coefficients[index][place] = 0
            problem.has_curve[place, index] = False
        problem.refit()
