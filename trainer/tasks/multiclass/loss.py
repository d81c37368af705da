"""The loss of multinomial logistic regression, in which every class weighs the same."""

import numpy as np

from ...support.arrays import Floats, Ints
from ..loss import Loss


class SoftmaxLoss(Loss):
    """Scores are logits, a column per class. The truth is a class's index."""

    def __init__(self, truth: Ints, classes: int) -> None:
        counts = np.bincount(truth, minlength=classes)
        self.outputs = classes
        # By class. Over the rows, their mean is 1.
        self.weights: Floats = len(truth) / np.count_nonzero(counts) / counts.clip(min=1)

    def start(self, truth: Ints) -> float:
        return 0.0

    def at(self, scores: Floats, truth: Ints) -> tuple[float, Floats, Floats]:
        rows, weights = np.arange(len(truth)), self.weights[truth]
        # In place, since with many classes a new array costs more than the arithmetic on it.
        logits = np.array(scores, order="F")  # numpy is slow to reduce along short rows
        logits -= logits.max(axis=1, keepdims=True)
        true_logits = logits[rows, truth]
        chances = np.exp(logits, out=logits)
        totals = chances.sum(axis=1)
        chances /= totals[:, np.newaxis]
        loss = weights @ (np.log(totals) - true_logits)
        pulls = chances * -weights[:, np.newaxis]
        curvatures = np.subtract(chances, 1, out=chances)
        curvatures *= pulls
        pulls[rows, truth] += weights
        return float(loss), pulls, curvatures
