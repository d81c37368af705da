"""Bland and Altman's limits of agreement between the estimates and the target."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from ...support.arrays import Floats, Ints
from ..intervals import UPPER, Estimate, half_width, numbered

_DEVIATIONS = float(ndtri(UPPER))


@dataclass(frozen=True)
class LimitsOfAgreement:
    """Of the differences, estimate less target, in the rows with a result."""

    bias: Estimate
    lower: Estimate
    upper: Estimate
    deviation: float
    within: float  # the share of rows between the limits, which is 95% if the differences are normal


def agreement(truth: Floats, values: Floats, subjects: Ints | None) -> LimitsOfAgreement | None:
    """None with fewer than two results."""
    answered = ~np.isnan(values)
    differences, own = (values - truth)[answered], None if subjects is None else subjects[answered]
    if len(differences) < 2:
        return None
    bias, deviation = float(differences.mean()), math.sqrt(_variance(differences, own))
    # To first order, the deviation moves as the mean of these does.
    spreads = (differences - bias) ** 2 / (2 * deviation or 1)

    def at(deviations: float) -> Estimate:
        value, width = bias + deviations * deviation, half_width(differences + deviations * spreads, own)
        return Estimate(value, value - width, value + width)

    within = float(np.mean(np.abs(differences - bias) <= _DEVIATIONS * deviation))
    return LimitsOfAgreement(at(0), at(-_DEVIATIONS), at(_DEVIATIONS), deviation, within)


def _variance(differences: Floats, subjects: Ints | None) -> float:
    """Of one difference from a new subject: that between subjects plus that within one.

    The plain variance of all rows would understate the first, most of all with few subjects.
    """
    rows = len(differences)
    codes = np.arange(rows) if subjects is None else numbered(subjects)
    sizes = np.bincount(codes)
    if len(sizes) in (1, rows):
        return float(differences.var(ddof=1))
    means = np.bincount(codes, differences) / sizes
    within = np.sum((differences - means[codes]) ** 2) / (rows - len(sizes))
    between = sizes @ (means - differences.mean()) ** 2 / (len(sizes) - 1)
    typical_size = (rows - sizes @ sizes / rows) / (len(sizes) - 1)
    return float(within + max(0, between - within) / typical_size)
