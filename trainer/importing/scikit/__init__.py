"""scikit-learn's estimators as members. A subclass may compute anything, so only the classes themselves count."""

from collections.abc import Callable
from typing import Any

from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.exceptions import NotFittedError
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.utils.validation import check_is_fitted

from ...errors import InputError
from ..protocol import Member, step_refusal
from .bayes import NaiveBayes
from .calibrated import Calibrated
from .ensembles import BOOSTED, FORESTS, HISTOGRAM, Boosting, Forest, HistogramBoosting
from .joined import OneVsRest, ScaledTarget
from .linear import Linear, is_linear
from .networks import Perceptron

_MEMBERS: dict[type, Callable[[Any, str], Member]] = {
    **dict.fromkeys(FORESTS, Forest),
    **dict.fromkeys(BOOSTED, Boosting),
    **dict.fromkeys(HISTOGRAM, HistogramBoosting),
    MLPClassifier: Perceptron,
    MLPRegressor: Perceptron,
    GaussianNB: NaiveBayes,
    CalibratedClassifierCV: Calibrated,
    OneVsRestClassifier: OneVsRest,
    TransformedTargetRegressor: ScaledTarget,
}
_FOR_KERNELS = "Fit a linear SVM, after a SplineTransformer if it needs curves, or an MLP."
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
    if kind.__module__.startswith("sklearn.svm") and hasattr(fitted, "kernel") and fitted.kernel != "linear":
        raise step_refusal(name, fitted, f"is not supported with the kernel {fitted.kernel}. {_FOR_KERNELS}")
    if kind not in _MEMBERS:
        raise step_refusal(name, fitted, f"is not supported. The supported models are {_SUPPORTED}.")
    return _MEMBERS[kind](fitted, name)
