"""Signs that columns give a two-class label away."""

import math
from collections.abc import Mapping

import numpy as np

from ...support.arrays import Bools, Floats
from ...support.privacy import FEWEST_ROWS, SMALL_TABLE
from .metrics import auc, encode_categories

_STRONG, _ALMOST_PERFECT, _PERFECT = 0.97, 0.98, 0.995  # AUC
_MOST_NAMED = 8
_CHANCE = 0.001  # of a false alarm of each kind, per table
_ODDS_RATIO = 3  # a smaller difference in prevalence does not matter
_FEWEST_VALUES = 10  # of a column in which one can stand out, and the rows that this one needs
_STANDS_OUT = 3  # times the rows of a typical value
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
    found, gaps = [], np.isnan(values)
    if differ(positive[gaps], positive[~gaps], tests):
        found.append(
            f'"{name}": being missing predicts the label. {positive[gaps].mean():.0%} of the '
            f"{gaps.sum():,} rows without it are positive, against {positive[~gaps].mean():.0%} of the rest."
        )
    if not categories and (problem := _filled_value(values[~gaps], positive[~gaps], tests)):
        found.append(f'"{name}": {problem}')
    if len(values) >= SMALL_TABLE and area >= _ALMOST_PERFECT:
        found.append(
            f'"{name}" alone predicts the label almost perfectly (AUC {area:.3f}). Is it known before the outcome?'
        )
    return found


def too_good(area: float, own_aucs: Mapping[str, float]) -> list[str]:
    """A warning if inputs that are weak alone give the label away together. `column_leaks` names a single one."""
    best_own = max(own_aucs.values())
    is_surprising = area >= _ALMOST_PERFECT and best_own < _STRONG
    if best_own >= _ALMOST_PERFECT or not (is_surprising or area >= _PERFECT):
        return []
    names = ", ".join(f'"{name}"' for name in list(own_aucs)[:_MOST_NAMED])
    if len(own_aucs) > _MOST_NAMED:
        names += f" and {len(own_aucs) - _MOST_NAMED} more"
    return [
        f"The model may be too good to be true: its cross-validated AUC is {area:.3f}, from {names}. "
        "Is each of them known before the outcome?"
    ]


def differ(first: Bools, second: Bools, tests: int = 1) -> bool:
    """Whether two sets of labels differ in prevalence by more than chance (a G-test), and enough to matter."""
    from scipy.stats import chi2_contingency  # slow to import, and verifying looks for no leaks

    counts = np.array([[part.sum(), (~part).sum()] for part in (first, second)], dtype=np.float64)
    if not counts.sum(axis=0).all() or not counts.sum(axis=1).all():
        return False
    first_odds, second_odds = (counts[:, 0] + 0.5) / (counts[:, 1] + 0.5)
    if abs(math.log(first_odds / second_odds)) <= math.log(_ODDS_RATIO):
        return False
    return bool(chi2_contingency(counts, correction=False, lambda_="log-likelihood").pvalue < _CHANCE / tests)


def _filled_value(values: Floats, positive: Bools, tests: int) -> str | None:
    """The commonest value, if its labels are unlike those of its neighbours on both sides."""
    order = np.argsort(values)
    distinct, firsts, counts = np.unique(values[order], return_index=True, return_counts=True)
    if len(distinct) < _FEWEST_VALUES or counts.max() < max(_FEWEST_VALUES, _STANDS_OUT * np.median(counts)):
        return None
    labels, count = positive[order], counts.max()
    first = firsts[counts.argmax()]
    end = first + count
    own, below, above = labels[first:end], labels[max(0, first - count) : first], labels[end : end + count]
    sides = [side for side in (below, above) if len(side) >= FEWEST_ROWS]
    lies_between = len({side.mean() > own.mean() for side in sides}) > 1
    # At the end of a column, such as a count of zero, a real effect looks the same unless it is total.
    may_be_real = len(sides) == 1 and max(own.mean(), 1 - own.mean()) < _ALMOST_ALL
    if not sides or lies_between or may_be_real or not differ(own, np.concatenate(sides), tests):
        return None
    return (
        f"{count:,} rows share one value, and {own.mean():.0%} of them are positive, against "
        f"{np.concatenate(sides).mean():.0%} at nearby values. Was it filled in by class?"
    )
