"""The scikit-learn regressors."""

from typing import Any

from numpy.typing import NDArray
from sklearn.base import RegressorMixin

from ..data.schema import ColumnSchema
from ..errors import InputError
from ..support.arrays import Floats
from ..tasks.protocol import Task, Truth
from ..tasks.regression.task import RegressionTask
from ..tasks.request import TargetRequest
from .estimator import FirmfitEstimator
from .parameters import AdditiveParameters, NetworkParameters, TreesParameters
from .settings import AUTO


class FirmfitRegressor(RegressorMixin, FirmfitEstimator):  # type: ignore[misc]
    """Under the name of y, the schema may give the value's unit and resolution."""

    def _task(self, y: NDArray[Any], target: str | None, rules: ColumnSchema) -> tuple[Task, Truth]:
        try:
            numbers = y.astype(float)
        except (TypeError, ValueError) as error:
            raise InputError(
                "y has text or gaps, and a regressor takes numbers. Correct those rows."
            ) from error
        return RegressionTask.of_array(
            numbers, target, TargetRequest(unit=rules.unit, exponent=rules.exponent)
        )

    def predict(self, X: Any) -> Floats:
        return self._scores(X)


class AutoRegressor(FirmfitRegressor):
    """Chooses the method and the features by cross-validation. At equal accuracy, it takes the smallest curves."""

    _method = AUTO


class AdditiveRegressor(FirmfitRegressor, AdditiveParameters):
    """One fitted curve per feature. Cross-validation picks `top` and `segments` unless they are given."""


class TreesRegressor(FirmfitRegressor, TreesParameters):
    """Small boosted trees. Cross-validation picks what is not given of `top`, `rounds`, `leaves` and `rate`."""


class NetworkRegressor(FirmfitRegressor, NetworkParameters):
    """One hidden layer of ReLUs. Cross-validation picks what is not given of `top`, `units` and `decay`."""
