"""What every head offers. A head turns a scorer's scores into results, and has a float and an integer form."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..scorers import Scorer
from ..support.arrays import Floats, Ints
from ..support.frozen import Frozen
from .results import Results


class Decider(Frozen):
    """What both forms do, each on its own kind of score."""

    @abstractmethod
    def label(self, score: NDArray[Any]) -> Ints:
        """Each record's label, were it to get a result."""

    @abstractmethod
    def margins(self, score: NDArray[Any]) -> Floats:
        """What the task's metrics take."""

    @abstractmethod
    def probability(self, results: Results) -> Floats:
        """NaN without a result, or without a calibration."""


class Head(Decider):
    """The float form. It also knows what the results stand for."""

    @property
    @abstractmethod
    def target(self) -> str | None:
        """The name of the column that it predicts."""

    @property
    @abstractmethod
    def meaning(self) -> int:
        """32 bits that differ between heads whose results stand for different things."""

    @abstractmethod
    def quantise(self, bits: int, peak: int) -> Decider:
        """The integer form, for scores at that scale and no larger than `peak`."""

    @abstractmethod
    def lead(self, score: Floats) -> Floats:
        """How far each score could move before its label changed."""

    @abstractmethod
    def spell(self, results: Results) -> NDArray[np.object_]:
        """Each result in the user's own terms, or None where there is none."""

    @abstractmethod
    def describe(self, scorer: Scorer) -> str:
        """How a score becomes a result, in words."""
