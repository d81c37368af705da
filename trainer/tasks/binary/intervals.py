"""95% confidence intervals of the two-class metrics."""

import math
from collections.abc import Mapping
from dataclasses import astuple

from scipy.special import expit, logit, ndtri

from ...support.arrays import Bools, Floats, Ints
from ..intervals import UPPER, Estimate, Resampling, over_subjects, wilson
from .metrics import Confusion, confusion_cells, fractions, placements


def estimates(
    metrics: Mapping[str, float], truth: Bools, margins: Floats, subjects: Ints | None = None
) -> dict[str, Estimate]:
    """Intervals around the `metrics` of these rows. A row whose subject is -1 is a subject of its own."""
    counts = fractions(astuple(Confusion.of(truth, margins)))
    found = {name: wilson(metrics[name], rows) for name, (_, rows) in counts.items() if name in metrics}
    if "f1" in found:
        found["f1"] = f1_interval(*counts["f1"])
    if "auc" in metrics:
        found["auc"] = delong(metrics["auc"], truth, margins)
    if subjects is None:
        return found
    for name, (resampled, count) in _resample(metrics, truth, margins, Resampling(subjects)).items():
        found[name] = over_subjects(found[name], resampled, count)
    return found


def f1_interval(twice_found: int, denominator: int) -> Estimate:
    """F1 is 2J / (1 + J), where J is a true proportion: TP out of TP + FP + FN."""
    trials = denominator - twice_found // 2
    jaccard = wilson(twice_found / 2 / trials, trials)
    low, high = (2 * end / (1 + end) for end in (jaccard.low, jaccard.high))
    value = twice_found / denominator
    return Estimate(value, value, value).covering(low, high)


def delong(area: float, truth: Bools, margins: Floats) -> Estimate:
    """DeLong's variance of the AUC, on the logit scale so that the interval stays within 0 and 1."""
    shares = placements(truth, margins)
    sides = shares[truth], shares[~truth]
    fewest = min(map(len, sides))
    if area in (0, 1) or fewest < 2:  # the variance says nothing here, but the smaller class's size does
        return wilson(area, fewest)
    deviation = math.sqrt(sum(side.var(ddof=1) / len(side) for side in sides))
    half = ndtri(UPPER) * deviation / (area * (1 - area))
    return Estimate(area, area, area).covering(
        float(expit(logit(area) - half)), float(expit(logit(area) + half))
    )


def _resample(
    metrics: Mapping[str, float], truth: Bools, margins: Floats, draws: Resampling
) -> dict[str, tuple[Floats, int]]:
    """Per metric, its value in each draw, and how many subjects it rests on."""
    cells = [draws.per_subject(cell) for cell in confusion_cells(truth, margins)]
    found = {name: draws.ratio(*fraction) for name, fraction in fractions(cells).items() if name in metrics}
    if "auc" in metrics:
        # To first order, the AUC moves as the mean placements of the two classes do.
        shares = placements(truth, margins)
        shifts = shares - shares[truth].mean()
        (first, positives), (second, negatives) = (
            draws.ratio(draws.per_subject(shifts * side), draws.per_subject(side)) for side in (truth, ~truth)
        )
        found["auc"] = metrics["auc"] + first + second, min(positives, negatives)
    return found
