"""What fitting minimises. A task makes its loss for the rows that are to be fitted."""

from abc import ABC, abstractmethod
from typing import Any, Self

from numpy.typing import NDArray

from ..scorers import Scorer
from ..support.arrays import Floats


class Loss(ABC):
    """Its scores are of the order of 1, whatever the task. Several outputs have a column each."""

    outputs: int = 1
    noise: float | None = None  # the variance that it assumes around a score, if it has to assume one

    @abstractmethod
    def start(self, truth: NDArray[Any]) -> float:
        """The best score that is the same for every row and output."""

    @abstractmethod
    def at(self, scores: Floats, truth: NDArray[Any]) -> tuple[float, Floats, Floats]:
        """The total loss. Then per score, how fast the loss falls as it rises, and its own curvature."""

    def with_noise_of(self, scores: Floats, truth: NDArray[Any], coefficients: int) -> Self:
        """The same loss, with the `noise` that is left by a fit of so many coefficients."""
        return self

    def finished(self, scorer: Scorer) -> Scorer:
        """A scorer that was fitted to this loss, on the scale that the task's head takes."""
        return scorer
