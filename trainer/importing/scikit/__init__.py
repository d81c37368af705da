"""scikit-learn's estimators as members. A subclass may compute anything, so only the classes themselves count."""

from typing import Any

from sklearn.exceptions import NotFittedError
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.utils.validation import check_is_fitted

from ...errors import InputError
from ..protocol import Member
from .bayes import NaiveBayes
from .ensembles import BOOSTED, FORESTS, HISTOGRAM, Boosting, Forest, HistogramBoosting
from .linear import Linear, is_linear
from .networks import Perceptron

_SUPPORTED = (
    "logistic regression, linear SVMs, SGD, perceptron, ridge, LDA, the linear regressors, GaussianNB, MLPs, "
    "decision trees, random forests, extra trees, both kinds of gradient boosting, "
    "and CalibratedClassifierCV or OneVsRestClassifier around those"
)


def member_of(fitted: Any, name: str) -> Member:
    kind = type(fitted)
    try:
        check_is_fitted(fitted)
    except (NotFittedError, TypeError) as error:
        raise InputError(f"{kind.__name__} is not a fitted scikit-learn estimator.") from error
    if is_linear(fitted):
        return Linear(fitted, name)
    if kind in FORESTS:
        return Forest(fitted, name)
    if kind in BOOSTED:
        return Boosting(fitted, name)
    if kind in HISTOGRAM:
        return HistogramBoosting(fitted, name)
    if kind in (MLPClassifier, MLPRegressor):
        return Perceptron(fitted, name)
    if kind is GaussianNB:
        return NaiveBayes(fitted, name)
    raise InputError(
        f'The step "{name}" ({kind.__name__}) is not supported. The supported models are {_SUPPORTED}.'
    )
