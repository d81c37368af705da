"""The loss of least squares."""

import numpy as np

from ...scorers import Scorer
from ...support.arrays import Floats
from ..loss import Loss


class SquaredLoss(Loss):
    """Scores count standard deviations from the mean of the fitted rows."""

    def __init__(self, truth: Floats) -> None:
        self.centre, self.unit = float(truth.mean()), float(truth.std()) or 1.0

    def start(self, truth: Floats) -> float:
        return (float(truth.mean()) - self.centre) / self.unit

    def at(self, scores: Floats, truth: Floats) -> tuple[float, Floats, Floats]:
        residuals = (truth - self.centre) / self.unit - scores
        return float(residuals @ residuals) / 2, residuals, np.ones(len(truth))

    def finished(self, scorer: Scorer) -> Scorer:
        return scorer.scaled(self.unit, self.centre)
