"""From out-of-fold scores to a threshold and a calibration."""

import math

import numpy as np

from ...heads.calibration import Calibration
from ...support.arrays import Bools, Floats
from ..newton import newton
from .loss import LogLoss
from .metrics import split_counts

# Light, and enough to keep both finite when the classes are apart.
_OFFSET_PENALTY, _SLOPE_PENALTY = 1e-6, 0.05
_ROUNDING = 1e-9  # keeps (1 - 0.9) * 10 from falling short of 1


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

    It falls below the k lowest of P positives with a chance of k / (P + 1), hence the count. Those without
    a result, whose score is NaN, are missed at any threshold. If that alone puts `recall` out of reach,
    it is met among the positives that have a result.
    """
    ordered = np.sort(scores[positive & ~np.isnan(scores)])
    lacking = int(positive.sum()) - len(ordered)

    def may_miss(positives: int) -> int:
        return max(0, math.floor((1 - recall) * (positives + 1) + _ROUNDING) - 1)

    spare = may_miss(len(ordered) + lacking) - lacking
    lowest_found = ordered[spare if spare >= 0 else may_miss(len(ordered))]
    below = scores[scores < lowest_found]
    if len(below):
        return float(lowest_found + below.max()) / 2
    return float(lowest_found - 0.01 * (np.nanmax(scores) - lowest_found or 1))


def calibrate(scores: Floats, positive: Bools) -> Calibration:
    """A logistic curve through the scores, at their own prevalence. It never falls."""
    centre, scale = float(scores.mean()), float(scores.std()) or 1.0
    design = np.array([np.ones(len(scores)), (scores - centre) / scale])
    penalty = np.diag([_OFFSET_PENALTY, _SLOPE_PENALTY])
    offset, slope = newton(
        LogLoss(), lambda: [(design, 0.0, positive)], penalty, np.zeros(2), signed=1, tolerance=1e-8
    )
    return Calibration(slope=max(slope, 0) / scale, offset=offset - slope * centre / scale)
