"""The one definition of each metric of a regression, with its 95% confidence interval.

A model's answers are its values, with NaN for no result. No figure gains from not answering: such a row is as
far off as the mean target would be, and at least as far as the RMSE of the other rows. The bias leaves it out.
"""

import math
from collections.abc import Mapping

import numpy as np

from ...support.arrays import Floats, Ints
from ..intervals import Estimate, Resampling, half_width, over_subjects, wilson

_WIDEST = 20  # the logarithm of a factor beyond which an interval has no end worth giving


def misses(truth: Floats, values: Floats) -> Floats:
    """How far off each row is."""
    found: Floats = np.abs(values - truth)
    lacking = np.isnan(found)
    if lacking.any():
        typical = 0 if lacking.all() else math.sqrt(np.mean(found[~lacking] ** 2))
        found[lacking] = np.abs(truth[lacking] - truth.mean()).clip(min=typical)
    return found


def metrics_of(truth: Floats, values: Floats) -> dict[str, float]:
    """The metrics that the rows at hand define. The bias is above zero where the estimates are too high."""
    off, answered = misses(truth, values), ~np.isnan(values)
    squared = float(np.mean(off**2))
    metrics: dict[str, float] = {}
    if answered.any() or np.ptp(truth):
        metrics |= {"mae": float(off.mean()), "rmse": math.sqrt(squared)}
    if np.ptp(truth):
        metrics["r2"] = 1 - squared / float(truth.var())
    if answered.any():
        metrics["bias"] = float(np.mean((values - truth)[answered]))
    return metrics | {"no_result": float(np.mean(~answered))}


def estimates(
    metrics: Mapping[str, float], truth: Floats, values: Floats, subjects: Ints | None
) -> dict[str, Estimate]:
    """Student's intervals. Sizes of error are skewed, so theirs are taken on the scale of the logarithm."""
    off, answered, found = misses(truth, values), ~np.isnan(values), {}

    def factor(relative: Floats) -> float:
        """By which a figure may be off, given each row's part in its logarithm."""
        width = half_width(relative, subjects)
        return math.exp(width) if width < _WIDEST else math.inf

    if "mae" in metrics:
        found["mae"] = _within(metrics["mae"], factor(_relative(off)))
        found["rmse"] = _within(metrics["rmse"], factor(_relative(off**2) / 2))
    if "r2" in metrics:
        left = _within(1 - metrics["r2"], factor(_relative(off**2) - _relative((truth - truth.mean()) ** 2)))
        found["r2"] = Estimate(metrics["r2"], 1 - left.high, 1 - left.low)
    if "bias" in metrics:
        width = half_width((values - truth)[answered], None if subjects is None else subjects[answered])
        found["bias"] = Estimate(metrics["bias"], metrics["bias"] - width, metrics["bias"] + width)
    found["no_result"] = wilson(metrics["no_result"], len(truth))
    if subjects is not None:
        draws = Resampling(subjects)
        resampled = draws.ratio(draws.per_subject(~answered), draws.per_subject(np.ones(len(truth))))
        found["no_result"] = over_subjects(found["no_result"], *resampled)
    return found


def _relative(sizes: Floats) -> Floats:
    return sizes / (float(sizes.mean()) or 1)


def _within(value: float, factor: float) -> Estimate:
    return Estimate(value, value / factor, value * factor if math.isfinite(factor) else math.inf)
