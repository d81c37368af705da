"""Linear classifiers as a sum of curves, read off their decision function one input at a time."""

import warnings
from typing import Any

import numpy as np
from sklearn import linear_model, svm
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from ..heads.calibration import Calibration
from ..scorers import SumOfCurves
from ..scorers.curves.term import Curve
from ..scorers.lookup import Lookup
from ..support.arrays import Floats
from .probing import Prober
from .steps import Findings

SUPPORTED = "logistic regression, linear SVMs, SGD, perceptron, ridge, LDA"
_NO_EFFECT = 1e-13  # of the score: a double's own rounding
_LINEAR = (
    linear_model.LogisticRegression,
    linear_model.LogisticRegressionCV,
    linear_model.Perceptron,
    linear_model.RidgeClassifier,
    linear_model.RidgeClassifierCV,
    linear_model.SGDClassifier,
    svm.LinearSVC,
    LinearDiscriminantAnalysis,
)


def is_linear(classifier: Any) -> bool:
    return type(classifier) in _LINEAR or (
        type(classifier) in (svm.SVC, svm.NuSVC) and classifier.kernel == "linear"
    )


def platt_scaling(classifier: Any) -> list[Calibration]:
    """The logistic curve of an SVC with probability=True, unless it falls."""
    if type(classifier) not in (svm.SVC, svm.NuSVC):
        return []
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # its owner was warned at fit
        slope, offset = -float(classifier.probA_[0]), float(classifier.probB_[0])
    return [Calibration(slope=slope, offset=offset)] if slope >= 0 else []


def linear_scorer(prober: Prober, found: Findings) -> tuple[list[int], SumOfCurves]:
    """The raw columns that matter, and their terms. Each term is 0 at its column's typical value."""

    def decide(index: int, values: list[float]) -> Floats:
        rows = prober.source.transform(prober.rows({index: np.array(values, dtype=np.float64)}))
        return np.asarray(prober.source.classifier.decision_function(rows), dtype=np.float64)

    terms: dict[int, Curve | Lookup] = {}
    for index, column in prober.columns.items():
        input = column.input
        low, high = input.bounds
        knots = sorted(
            {low, high, *(corner for corner in found.corners.get(index, []) if low < corner < high)}
        )
        places = [float(position) for position in range(input.span + 2)] if input.categories else knots
        bias, missing, *scores = decide(index, [column.typical, np.nan, *places])
        rises = [score - bias for score in scores]
        if np.abs([*rises, missing - bias]).max() <= _NO_EFFECT * (1 + abs(bias)):
            continue
        if input.categories:
            terms[index] = Lookup(values=rises[:-1], unknown=rises[-1], missing=missing - bias)
        else:
            terms[index] = Curve(knots=knots, values=rises, missing=missing - bias)
    return list(terms), SumOfCurves(bias=bias, terms=tuple(terms.values()))
