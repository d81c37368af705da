"""Taking a fitted estimator apart: its steps, its classifier, and a threshold of its own."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from ..errors import InputError


@dataclass(frozen=True)
class Cut:
    """A threshold classifier's rule: `label` when its response is at least `level`."""

    level: float
    on_probability: bool
    label: Any


@dataclass(frozen=True)
class Source:
    whole: Any
    steps: list[tuple[str, Any]]
    name: str
    classifier: Any
    cut: Cut | None

    def transform(self, X: Any) -> Any:
        X = X.copy()  # a step with copy=False writes over its input
        for _, step in self.steps:
            X = X if step is None or step == "passthrough" else step.transform(X)
        return X

    def predict(self, X: Any) -> NDArray[Any]:
        return np.asarray(self.whole.predict(X.copy()))


def unwrap(whole: Any) -> Source:
    try:
        check_is_fitted(whole)
    except (NotFittedError, TypeError) as error:
        raise InputError(f"{type(whole).__name__} is not a fitted scikit-learn estimator.") from error
    inner, name, cut = whole, type(whole).__name__, None
    steps: list[tuple[str, Any]] = []
    while True:
        if isinstance(inner, Pipeline):
            steps += inner.steps[:-1]
            name, inner = inner.steps[-1]
        elif isinstance(inner, FixedThresholdClassifier | TunedThresholdClassifierCV):
            wrapped = getattr(inner, "estimator_", inner.estimator)
            cut, inner = cut or _cut(inner, wrapped), wrapped
        elif isinstance(inner, FrozenEstimator):
            inner = inner.estimator
        elif hasattr(inner, "cv_results_") and hasattr(inner, "best_estimator_"):
            inner = inner.best_estimator_
        else:
            return Source(whole, steps, name, inner, cut)


def _cut(wrapper: Any, wrapped: Any) -> Cut:
    method = wrapper.response_method
    on_probability = method == "predict_proba" or (method == "auto" and hasattr(wrapped, "predict_proba"))
    if isinstance(wrapper, TunedThresholdClassifierCV):
        # The tuned classifier keeps its positive label only in its scorer.
        return Cut(float(wrapper.best_threshold_), on_probability, wrapper._curve_scorer._get_pos_label())
    level = (0.5 if on_probability else 0.0) if wrapper.threshold == "auto" else wrapper.threshold
    return Cut(float(level), on_probability, wrapper.pos_label)
