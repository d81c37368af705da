"""Signs that columns give a two-class label away."""

import math

import numpy as np
from scipy.special import chdtrc, xlogy

from ...support.arrays import Bools, Floats
from ..leaks import CHANCE, Spike, Suspicion, find_spike
from .metrics import auc, encode_categories

AUC = Suspicion("AUC", strong=0.97, almost_perfect=0.98, perfect=0.995)
_ODDS_RATIO = 3  # a smaller difference in prevalence does not matter
_ALMOST_ALL = 0.98


def own_auc(values: Floats, categories: int, positive: Bools) -> float:
    """How well one column orders the classes by itself, in whichever direction."""
    if categories:
        values = encode_categories(values, categories, positive)[values.astype(np.int64)]
    area = auc(positive, values)
    return max(area, 1 - area)


def column_leaks(
    name: str, values: Floats, categories: int, area: float, positive: Bools, tests: int
) -> list[str]:
    problems = [telling_gaps(np.isnan(values), positive, tests)]
    if not categories and (spike := find_spike(values)):
        problems.append(filled_value(spike, positive, tests))
    found = [f'"{name}": {problem}' for problem in problems if problem]
    return found + AUC.alone(name, area, len(values))


def differ(first: Bools, second: Bools, tests: int = 1) -> bool:
    """Whether two sets of labels differ in prevalence by more than chance (a G-test), and enough to matter."""
    counts = np.array([[part.sum(), (~part).sum()] for part in (first, second)], dtype=np.float64)
    if not counts.sum(axis=0).all() or not counts.sum(axis=1).all():
        return False
    first_odds, second_odds = (counts[:, 0] + 0.5) / (counts[:, 1] + 0.5)
    if abs(math.log(first_odds / second_odds)) <= math.log(_ODDS_RATIO):
        return False
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    g = 2 * xlogy(counts, counts / expected).sum()
    return bool(chdtrc(1, g) < CHANCE / tests)


def filled_value(spike: Spike, positive: Bools, tests: int, word: str = "positive") -> str | None:
    """A warning if the labels at the spike are unlike those of its neighbours on both sides."""
    own, sides = positive[spike.rows], [positive[side] for side in spike.sides]
    lies_between = len({side.mean() > own.mean() for side in sides}) > 1
    # At the end of a column, such as a count of zero, a real effect looks the same unless it is total.
    may_be_real = len(sides) == 1 and max(own.mean(), 1 - own.mean()) < _ALMOST_ALL
    if lies_between or may_be_real or not differ(own, np.concatenate(sides), tests):
        return None
    return (
        f"{len(own):,} rows share one value, and {own.mean():.0%} of them are {word}, against "
        f"{np.concatenate(sides).mean():.0%} at nearby values. Was it filled in by class?"
    )


def telling_gaps(gaps: Bools, positive: Bools, tests: int, word: str = "positive") -> str | None:
    if not differ(positive[gaps], positive[~gaps], tests):
        return None
    return (
        f"being missing predicts the label. {positive[gaps].mean():.0%} of the "
        f"{gaps.sum():,} rows without it are {word}, against {positive[~gaps].mean():.0%} of the rest."
    )
