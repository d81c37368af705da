"""scikit-learn's linear classifiers and regressors."""

import warnings
from typing import Any

import numpy as np
from sklearn import linear_model, svm
from sklearn.base import is_regressor
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from ...heads.calibration import Calibration
from ...heads.shares import Shares
from ..protocol import Link, as_matrix
from ..structures import Dense, Layers
from .member import ScikitMember

_LOGISTIC = (linear_model.LogisticRegression, linear_model.LogisticRegressionCV, LinearDiscriminantAnalysis)
_OTHERS = (
    linear_model.Perceptron,
    linear_model.RidgeClassifier,
    linear_model.RidgeClassifierCV,
    linear_model.SGDClassifier,
    svm.LinearSVC,
    svm.LinearSVR,
    PLSRegression,
)
_LIBSVM = (svm.SVC, svm.NuSVC, svm.SVR, svm.NuSVR)
_LIBSVM_ERROR = 0.005  # it only approaches its own logistic curve


def is_linear(fitted: Any) -> bool:
    kind = type(fitted)
    if kind in _LIBSVM:
        return bool(fitted.kernel == "linear")
    if kind.__module__.startswith(linear_model.__name__) and is_regressor(fitted):
        return hasattr(fitted, "coef_")
    return kind in (*_LOGISTIC, *_OTHERS)


def _has_log_link(fitted: Any) -> bool:
    if type(fitted) is linear_model.TweedieRegressor:
        return bool(fitted.link == "log" or (fitted.link == "auto" and fitted.power > 0))
    return type(fitted) in (linear_model.PoissonRegressor, linear_model.GammaRegressor)


class Linear(ScikitMember):
    def __init__(self, fitted: Any, name: str) -> None:
        super().__init__(fitted, name)
        if _has_log_link(fitted):
            raise self.refusal("has a log link. Fit a linear regressor to the logarithm of the target.")
        if type(fitted) in _LIBSVM:
            if self.outputs > 1:
                raise self.refusal(
                    "lets each pair of classes vote, and so has no score for each class. "
                    "Fit LinearSVC, or put it in a OneVsRestClassifier."
                )
            self.link_error = _LIBSVM_ERROR

    def structure(self) -> Layers:
        weights = np.atleast_2d(as_matrix(self.fitted.coef_))
        return Layers([Dense(weights, np.zeros(len(weights)) + self.fitted.intercept_)])

    def link(self) -> Link | None:
        if not hasattr(self.fitted, "predict_proba"):
            return None
        if type(self.fitted) in _LOGISTIC:
            return self.logits()
        if type(self.fitted) in _LIBSVM:
            return self._platt_scaling()
        form = Calibration if self.outputs == 1 else Shares
        if self.fitted.loss == "modified_huber":
            return form(link="linear", slope=0.5, offset=0.5)
        return form(link="logistic", slope=1, offset=0)

    def _platt_scaling(self) -> Calibration:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):  # its owner was warned at fit
            slope, offset = -float(self.fitted.probA_[0]), float(self.fitted.probB_[0])
        if slope < 0:
            raise self.refusal(
                "has probabilities that fall as its score rises. Fit it without them, and give y to calibrate it."
            )
        return Calibration(slope=slope, offset=offset)
