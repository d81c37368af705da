"""The scikit-learn classifiers that take two classes or more."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from ..data.schema import ColumnSchema
from ..errors import InputError
from ..heads.labels import labels_of_classes
from ..heads.threshold import ThresholdHead
from ..model.float_model import FloatModel
from ..support.arrays import Floats
from ..support.options import check_min_recall
from ..tasks.binary.task import BinaryTask
from ..tasks.multiclass.task import MulticlassTask
from ..tasks.protocol import Task, Truth
from .estimator import FirmfitEstimator
from .parameters import AdditiveParameters, NetworkParameters, TreesParameters
from .search import Search
from .settings import AUTO


@dataclass(repr=False, eq=False, kw_only=True)
class FirmfitClassifier(ClassifierMixin, FirmfitEstimator):  # type: ignore[misc]
    """The classes weigh the same, however many rows they have. Of two, `classes_[1]` is positive."""

    min_recall: float | None = None

    def _task(self, y: NDArray[Any], target: str | None, rules: ColumnSchema) -> tuple[Task, Truth]:
        check_min_recall(self.min_recall)
        if pd.isna(y).any():
            raise InputError("y has rows without a label. Leave them out.")
        self.classes_ = np.sort(pd.unique(y))
        check_classification_targets(y if len(self.classes_) > 2 else self.classes_)
        if len(self.classes_) == 2:
            return BinaryTask(labels_of_classes(self.classes_, target)), y == self.classes_[1]
        if len(self.classes_) > 2 and not self.__sklearn_tags__().classifier_tags.multi_class:
            raise InputError(
                f"Only binary classification is supported by {type(self).__name__}, and y has "
                f"{len(self.classes_)} classes. AutoClassifier takes more than two classes."
            )
        task, truth = MulticlassTask.of_array(y, target)
        if self.min_recall is not None:
            task.require_two_classes("min_recall")
        return task, truth

    def _fit(self, search: Search) -> FloatModel:
        return search.fit(self.setting_, self.min_recall)

    @property
    def threshold_(self) -> float:
        """Only with two classes."""
        return cast(ThresholdHead, self.float_model_.head).threshold

    def decision_function(self, X: Any) -> Floats:
        """With two classes, the score minus the threshold. With more, a score for each of `classes_`."""
        scores = self._scores(X)
        return scores - self.threshold_ if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> NDArray[Any]:
        scores = self.decision_function(X)
        winners = (scores > 0).astype(int) if len(self.classes_) == 2 else scores.argmax(axis=1)
        labels: NDArray[Any] = self.classes_[winners]
        return labels


class AutoClassifier(FirmfitClassifier):
    """Chooses the method and the features by cross-validation. At equal accuracy, it takes the smallest curves."""

    _method = AUTO


@dataclass(repr=False, eq=False, kw_only=True)
class AdditiveClassifier(FirmfitClassifier, AdditiveParameters):
    """One fitted curve per feature. Cross-validation picks `top` and `segments` unless they are given."""


@dataclass(repr=False, eq=False, kw_only=True)
class TreesClassifier(FirmfitClassifier, TreesParameters):
    """Small boosted trees. Cross-validation picks what is not given of `top`, `rounds`, `leaves` and `rate`."""


@dataclass(repr=False, eq=False, kw_only=True)
class NetworkClassifier(FirmfitClassifier, NetworkParameters):
    """One hidden layer of ReLUs. Cross-validation picks what is not given of `top`, `units` and `decay`."""
