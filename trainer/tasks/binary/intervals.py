"""95% confidence intervals of the metrics. One subject's rows are alike, so they count as one draw."""

import math
from collections.abc import Mapping
from dataclasses import astuple, dataclass

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri, stdtrit

from ...support.frozen import Bools, Floats, Ints
from .metrics import Confusion, confusion_cells, fractions

_UPPER = 0.975
_Z = float(ndtri(_UPPER))
_RESAMPLES = 2_000
_MOST_SUBJECTS = 1_000  # more are merged, which leaves them independent and the work bounded
_FEW_SUBJECTS = 5  # resampling fewer shows too little of how subjects differ
_BLOCKS = 20


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    def covering(self, low: float, high: float) -> "Estimate":
        return Estimate(self.value, max(0.0, min(self.low, low)), min(1.0, max(self.high, high)))


def blocks_of_time(rows: int) -> Ints:
    """What stands for the subjects of a single recording."""
    return np.arange(rows) * _BLOCKS // rows


def estimates(
    metrics: Mapping[str, float], truth: Bools, margins: Floats, subjects: Ints | None = None
) -> dict[str, Estimate]:
    """Intervals around the `metrics` of these rows. A row whose subject is -1 is a subject of its own."""
    counts = fractions(astuple(Confusion.of(truth, margins)))
    found = {name: wilson(metrics[name], rows) for name, (_, rows) in counts.items() if name in metrics}
    if "f1" in found:
        found["f1"] = _f1_interval(*counts["f1"])
    if "auc" in metrics:
        found["auc"] = delong(metrics["auc"], truth, margins)
    if subjects is None:
        return found
    for name, (resampled, count) in _resample(metrics, truth, margins, subjects).items():
        found[name] = _over_subjects(found[name], resampled, count)
    return found


def wilson(share: float, trials: int) -> Estimate:
    if not trials:
        return Estimate(share, 0.0, 1.0)
    centre = share * trials + _Z**2 / 2
    half = _Z * math.sqrt(share * (1 - share) * trials + _Z**2 / 4)
    return Estimate(share, share, share).covering(
        (centre - half) / (trials + _Z**2), (centre + half) / (trials + _Z**2)
    )


def _f1_interval(twice_found: int, denominator: int) -> Estimate:
    """F1 is 2J / (1 + J), where J is a true proportion: TP out of TP + FP + FN."""
    trials = denominator - twice_found // 2
    jaccard = wilson(twice_found / 2 / trials, trials)
    low, high = (2 * end / (1 + end) for end in (jaccard.low, jaccard.high))
    value = twice_found / denominator
    return Estimate(value, value, value).covering(low, high)


def _placements(truth: Bools, margins: Floats) -> Floats:
    """Per row, the share of its pairs with the other class that are in the right order."""
    shares, answered = np.full(len(truth), 0.5), ~np.isnan(margins)
    for side, signed in (truth, margins), (~truth, -margins):
        others, own = np.sort(signed[answered & ~side]), signed[answered & side]
        beaten = (others.searchsorted(own) + others.searchsorted(own, "right")) / 2
        ties = np.count_nonzero(~answered & ~side)
        shares[answered & side] = (beaten + ties / 2) / np.count_nonzero(~side)
    return shares


def delong(area: float, truth: Bools, margins: Floats) -> Estimate:
    """DeLong's variance of the AUC, on the logit scale so that the interval stays within 0 and 1."""
    shares = _placements(truth, margins)
    sides = shares[truth], shares[~truth]
    fewest = min(map(len, sides))
    if area in (0, 1) or fewest < 2:  # the variance says nothing here, but the smaller class's size does
        return wilson(area, fewest)
    deviation = math.sqrt(sum(side.var(ddof=1) / len(side) for side in sides))
    half = _Z * deviation / (area * (1 - area))
    return Estimate(area, area, area).covering(
        float(expit(logit(area) - half)), float(expit(logit(area) + half))
    )


def _resample(
    metrics: Mapping[str, float], truth: Bools, margins: Floats, subjects: Ints
) -> dict[str, tuple[Floats, int]]:
    """Per metric, its values when subjects are drawn with replacement, and how many subjects it rests on."""
    own = np.where(subjects < 0, -1 - np.arange(len(subjects)), subjects)
    subjects = np.unique(own, return_inverse=True)[1] % _MOST_SUBJECTS
    count = int(subjects.max()) + 1
    draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), _RESAMPLES)

    def per_subject(rows: Bools | Floats) -> Floats:
        return np.bincount(subjects, rows.astype(np.float64), count).astype(np.float64)

    def ratio(hits: Floats, rows: Floats) -> tuple[Floats, int]:
        with np.errstate(invalid="ignore"):  # a draw may lack a class
            return (draws @ hits) / (draws @ rows), int(np.count_nonzero(rows))

    cells = [per_subject(cell) for cell in confusion_cells(truth, margins)]
    found = {name: ratio(*fraction) for name, fraction in fractions(cells).items() if name in metrics}
    if "auc" in metrics:
        # To first order, the AUC moves as the mean placements of the two classes do.
        shares = _placements(truth, margins)
        shifts = shares - shares[truth].mean()
        (first, positives), (second, negatives) = (
            ratio(per_subject(shifts * side), per_subject(side)) for side in (truth, ~truth)
        )
        found["auc"] = metrics["auc"] + first + second, min(positives, negatives)
    return found


def _over_subjects(of_rows: Estimate, resampled: Floats, subjects: int) -> Estimate:
    """The bootstrap's percentiles, taken further out for few subjects as Student's t is.

    The interval is never narrower than that of the rows.
    """
    found = of_rows
    if subjects > 1:
        tail = ndtr(-math.sqrt(subjects / (subjects - 1)) * stdtrit(subjects - 1, _UPPER))
        found = found.covering(*np.nanquantile(resampled, [tail, 1 - tail]).tolist())
    if subjects < _FEW_SUBJECTS or found.value in (0, 1):  # resampling shows no spread, yet there is some
        each_once = wilson(found.value, subjects)
        found = found.covering(each_once.low, each_once.high)
    return found
