"""The loss of logistic regression."""

import numpy as np
from scipy.special import expit

from ...support.arrays import Bools, Floats
from ..loss import Loss

_LEAST_CHANCE = 1e-300  # keeps the logarithm finite


class LogLoss(Loss):
    """Scores are logits."""

    def start(self, truth: Bools) -> float:
        return float(np.log(truth.sum() / (~truth).sum()))

    def at(self, scores: Floats, truth: Bools) -> tuple[float, Floats, Floats]:
        chance = expit(scores)
        loss = -np.log(np.where(truth, chance, 1 - chance) + _LEAST_CHANCE).sum()
        return float(loss), truth - chance, chance * (1 - chance)
