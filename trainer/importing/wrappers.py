"""Taking a fitted estimator apart: its steps, the last of them, and a threshold of its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import RANSACRegressor
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline

from ..errors import InputError
from ..support.arrays import Floats
from .lineage import Findings, Lineage
from .protocol import Member
from .registry import member_of
from .steps import is_idle, run, trace


@dataclass(frozen=True)
class Cut:
    """A threshold classifier's rule: `label` when its response is at least `level`."""

    level: float
    on_probability: bool
    label: Any


@dataclass(frozen=True)
class Parts:
    whole: Any
    steps: list[tuple[str, Any]]  # but for the last, and those that do nothing
    name: str
    last: Any
    cut: Cut | None


@dataclass(frozen=True)
class Source(Parts):
    """Its methods take raw rows."""

    member: Member

    @property
    def column_names(self) -> Sequence[str] | None:
        """Those that it was fitted on, if it knows them."""
        return (
            getattr(self.steps[0][1], "feature_names_in_", None) if self.steps else self.member.column_names
        )

    @property
    def has_steps(self) -> bool:
        return bool(self.steps) or self.member.has_steps

    def for_rows(self, X: Any) -> Self:
        return replace(self, member=self.member.for_rows(self.transform(X)))

    def transform(self, X: Any) -> Any:
        for _, step in self.steps:
            X = run(step, X)
        return X

    def features(self, X: Any) -> Floats:
        return self.member.features(self.transform(X))

    def scores(self, X: Any) -> Floats:
        return np.asarray(self.member.scores(self.transform(X)), dtype=np.float64)

    def predict(self, X: Any) -> NDArray[Any]:
        return np.asarray(
            self.whole.predict(X.copy()) if self.cut else self.member.predict(self.transform(X))
        )

    def trace(self, columns: list[Lineage], found: Findings, rows: Any) -> list[Lineage]:
        """Where each of the member's features comes from, given some `rows` that the source takes."""
        for name, step in self.steps:
            columns, rows = trace(name, step, columns, found, rows), run(step, rows)
        found.rows = rows
        return self.member.trace(columns, found)


def take_apart(whole: Any) -> Parts:
    inner, name, cut = whole, type(whole).__name__, None
    steps: list[tuple[str, Any]] = []
    while True:
        if isinstance(inner, Pipeline):
            steps += [(own_name, step) for own_name, step in inner.steps[:-1] if not is_idle(step)]
            name, inner = inner.steps[-1]
        elif isinstance(inner, FixedThresholdClassifier | TunedThresholdClassifierCV):
            wrapped = getattr(inner, "estimator_", inner.estimator)
            cut, inner = cut or _cut(inner, wrapped), wrapped
        elif isinstance(inner, FrozenEstimator):
            inner = inner.estimator
        elif type(inner) is RANSACRegressor and hasattr(inner, "estimator_"):
            inner = inner.estimator_
        elif hasattr(inner, "cv_results_") and hasattr(inner, "best_estimator_"):
            inner = inner.best_estimator_
        else:
            return Parts(whole, steps, name, inner, cut)


def source_of(parts: Parts) -> Source:
    return Source(**vars(parts), member=member_of(parts.last, parts.name))


def _cut(wrapper: Any, wrapped: Any) -> Cut:
    method = wrapper.response_method
    on_probability = method == "predict_proba" or (method == "auto" and hasattr(wrapped, "predict_proba"))
    if isinstance(wrapper, TunedThresholdClassifierCV):
        if not hasattr(wrapper, "best_threshold_"):
            raise InputError(f"{type(wrapper).__name__} is not a fitted scikit-learn estimator.")
        # The tuned classifier keeps its positive label only in its scorer.
        return Cut(float(wrapper.best_threshold_), on_probability, wrapper._curve_scorer._get_pos_label())
    level = (0.5 if on_probability else 0.0) if wrapper.threshold == "auto" else wrapper.threshold
    return Cut(float(level), on_probability, wrapper.pos_label)
