"""What a task tells `compare` of the scikit-learn models that it is set beside."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from ..support.arrays import Floats


@dataclass(frozen=True)
class Peers:
    # By name: from a seed to an estimator, at scikit-learn's defaults but for room to converge.
    estimators: Mapping[str, Callable[[int], Any]]
    # From a fitted pipeline and rows, to what the task's metrics take.
    margins: Callable[[Any, Any], Floats]
    # From the truth to each row's weight, for the estimators that take one.
    weights: Callable[[NDArray[Any]], Floats] | None = None
