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
        logits = scores - scores.max(axis=1, keepdims=True)
        chances = np.exp(logits)
        totals = chances.sum(axis=1)
        chances /= totals[:, np.newaxis]
        loss = weights @ (np.log(totals) - logits[rows, truth])
        pulls = -chances * weights[:, np.newaxis]
        curvatures = pulls * (chances - 1)
        pulls[rows, truth] += weights
        return float(loss), pulls, curvatures
