"""From out-of-fold scores to a threshold and a calibration."""

import math

import numpy as np

from .calibration import Calibration
from .frozen import Bools, Floats
from .methods.logistic import newton
from .metrics import split_counts


def balanced_threshold(scores: Floats, positive: Bools) -> float:
    """The threshold with the best mean of sensitivity and specificity; of several, the middle one."""
    distinct, negatives, positives = split_counts(scores, positive)
    if len(distinct) == 1:
        return float(distinct[0])
    gain = (negatives * positives[-1] - positives * negatives[-1])[:-1]
    best = np.flatnonzero(gain == gain.max())
    middle = best[len(best) // 2]
    return float(distinct[middle] + distinct[middle + 1]) / 2


def recall_threshold(scores: Floats, positive: Bools, recall: float) -> float:
    """The highest threshold at which a new positive is found with a chance of at least `recall`.

    It falls below the k lowest of P positives with a chance of k / (P + 1), hence the count.
    """
    ordered = np.sort(scores[positive])
    lowest_found = ordered[max(0, math.floor((1 - recall) * (len(ordered) + 1) + 1e-9) - 1)]
    below = scores[scores < lowest_found]
    return (
        float(lowest_found + below.max()) / 2
        if len(below)
        else float(lowest_found - 0.01 * (np.ptp(scores) or 1))
    )


def calibrate(scores: Floats, positive: Bools) -> Calibration:
    """A logistic curve through the scores, at their own prevalence. It never falls."""
    centre, scale = float(scores.mean()), float(scores.std()) or 1.0
    design = np.array([np.ones(len(scores)), (scores - centre) / scale])
    # The light penalty keeps the slope finite when the classes are separated.
    offset, slope = newton(
        lambda: [(design, positive)], np.diag([1e-6, 0.05]), np.zeros(2), signed=1, tolerance=1e-8
    )
    return Calibration(slope=max(slope, 0) / scale, offset=offset - slope * centre / scale)
