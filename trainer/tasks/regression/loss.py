"""The loss of least squares."""

from copy import copy
from typing import Self

import numpy as np

from ...scorers import Scorer
from ...support.arrays import Floats
from ..loss import Loss

_LEAST_NOISE = 1e-6  # keeps the Hessian of an exact fit invertible


class SquaredLoss(Loss):
    """Scores count standard deviations from the mean of the fitted rows."""

    noise: float = 1.0

    def __init__(self, truth: Floats) -> None:
        self.centre, self.unit = float(truth.mean()), float(truth.std()) or 1.0

    def start(self, truth: Floats) -> float:
        return (float(truth.mean()) - self.centre) / self.unit

    def at(self, scores: Floats, truth: Floats) -> tuple[float, Floats, Floats]:
        residuals = self._residuals(scores, truth)
        pulls = residuals / self.noise
        return float(residuals @ pulls) / 2, pulls, np.full(len(truth), 1 / self.noise)

    def with_noise_of(self, scores: Floats, truth: Floats, coefficients: int) -> Self:
        """With no more rows than coefficients, a close fit says nothing about the noise."""
        loss, residuals = copy(self), self._residuals(scores, truth)
        if (spare_rows := len(truth) - coefficients) > 0:
            loss.noise = float(np.clip(residuals @ residuals / spare_rows, _LEAST_NOISE, 1))
        return loss

    def _residuals(self, scores: Floats, truth: Floats) -> Floats:
        return (truth - self.centre) / self.unit - scores

    def finished(self, scorer: Scorer) -> Scorer:
        return scorer.scaled(self.unit, self.centre)
