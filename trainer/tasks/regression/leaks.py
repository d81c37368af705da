"""Signs that columns give a numeric target away."""

import math

import numpy as np
from scipy.special import ndtr

from ...support.arrays import Floats
from ..binary.metrics import auc
from ..leaks import CHANCE, Suspicion, bins_of

R2 = Suspicion("R²", strong=0.9, almost_perfect=0.97, perfect=0.995, target="target")
_MATTERS = 0.15  # how far from a half the chance must be that a row of one set is above a row of the other


def own_r2(values: Floats, categories: int, truth: Floats) -> float:
    """Of a straight line, or of the mean of the other rows with about its value, whichever is better."""
    deviations = truth - truth.mean()
    bins = bins_of(values, categories, most=math.isqrt(len(values)))
    others = np.bincount(bins)[bins] - 1
    guesses = (np.bincount(bins, deviations)[bins] - deviations) / others.clip(min=1)
    best = max(0.0, 1 - float(np.mean((deviations - guesses) ** 2) / truth.var()))
    if not categories and np.ptp(values):
        best = max(best, float(np.corrcoef(values / np.abs(values).max(), deviations)[0, 1]) ** 2)
    return best


def differ(first: Floats, second: Floats, tests: int = 1) -> bool:
    """Whether one set lies above the other by more than chance (Mann and Whitney's test), and enough to matter."""
    pairs, rows = len(first) * len(second), len(first) + len(second)
    if not pairs:
        return False
    shift = abs(auc(np.arange(rows) < len(first), np.concatenate([first, second])) - 0.5)
    deviation = math.sqrt((rows + 1) / (12 * pairs))
    return bool(shift > _MATTERS and 2 * ndtr(-shift / deviation) < CHANCE / tests)


def column_leaks(name: str, values: Floats, merit: float, truth: Floats, tests: int) -> list[str]:
    found, gaps = [], np.isnan(values)
    if differ(truth[gaps], truth[~gaps], tests):
        found.append(
            f'"{name}": being missing predicts the target. Its mean is {truth[gaps].mean():.4g} in the '
            f"{gaps.sum():,} rows without it, against {truth[~gaps].mean():.4g} in the rest."
        )
    return found + R2.alone(name, merit, len(values))
