"""Signs that a table flatters whatever is fitted to it."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import chdtrc, xlogy

from ...data.dataset import Dataset
from ...data.folds import limited
from ...data.ordering import looks_like_a_recording
from ...data.ranges import Feature, learn_feature
from ...methods.ranking import encode_categories
from ...support.frozen import Bools, Floats
from .metrics import auc

_STRONG, _ALMOST_PERFECT, _PERFECT = 0.97, 0.98, 0.995  # AUC
_MOST_NAMED = 8
_CHANCE = 0.001  # of a false alarm of each kind, per table
_ROWS = 100_000


def own_auc(feature: Feature, positive: Bools) -> float:
    """How well one column orders the classes by itself, in whichever direction."""
    values = feature.values
    area = auc(
        positive,
        encode_categories(feature, positive)[values.astype(np.int64)] if feature.categories else values,
    )
    return max(area, 1 - area)


def _differ(first: Bools, second: Bools, tests: int) -> bool:
    """Whether two sets of labels differ in prevalence by more than chance (a G-test), and enough to matter."""
    counts = np.array([[part.sum(), (~part).sum()] for part in (first, second)], dtype=np.float64)
    if not counts.sum(axis=0).all() or not counts.sum(axis=1).all():
        return False
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    (a, b), (c, d) = counts + 0.5
    is_large = abs(math.log(a * d / (b * c))) > math.log(3)
    return is_large and chdtrc(1, max(0, 2 * xlogy(counts, counts / expected).sum())) < _CHANCE / tests


def _filled_value(values: Floats, positive: Bools, tests: int) -> str | None:
    """The commonest value, if its labels are unlike those of its neighbours on both sides."""
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    distinct, firsts, counts = np.unique(values[order], return_index=True, return_counts=True)
    if len(distinct) < 10 or counts.max() < max(10, 3 * np.median(counts)):
        return None
    first, count, labels = firsts[counts.argmax()], counts.max(), positive[order]
    own = labels[first : first + count]
    sides = [
        side
        for side in (labels[max(0, first - count) : first], labels[first + count :][:count])
        if len(side) > 4
    ]
    if not sides or len({side.mean() > own.mean() for side in sides}) > 1:
        return None
    if not _differ(own, np.concatenate(sides), tests) or (len(sides) == 1 and 0.02 < own.mean() < 0.98):
        return None
    return (
        f"{count:,} rows share one value, and {own.mean():.0%} of them are positive, against "
        f"{np.concatenate(sides).mean():.0%} at nearby values. Was it filled in by class?"
    )


def find_leaks(whole: Dataset) -> list[str]:
    data, found = limited(whole, _ROWS), []
    positive, tests = data.positive, len(data.columns)
    for column, values in zip(data.columns, data.values, strict=True):
        gaps, feature = np.isnan(values), learn_feature(column, values)
        if _differ(positive[gaps], positive[~gaps], tests):
            found.append(
                f'"{column.name}": being missing predicts the label. {positive[gaps].mean():.0%} of the '
                f"{gaps.sum():,} rows without it are positive, against {positive[~gaps].mean():.0%} of the rest."
            )
        if not column.categories and (problem := _filled_value(values, positive, tests)):
            found.append(f'"{column.name}": {problem}')
        if len(data) >= 20 and (area := own_auc(feature, positive)) >= _ALMOST_PERFECT:
            found.append(
                f'"{column.name}" alone predicts the label almost perfectly (AUC {area:.3f}). '
                "Is it known before the outcome?"
            )
    if copies := len(whole) - int(whole.copies.max()) - 1:
        found.append(f"{copies:,} rows are duplicates of others. Identical rows stay within one fold.")
    if not data.ordered and data.subjects is None and looks_like_a_recording(whole):
        found.append(
            "Neighbouring rows are alike, as in a recording. Shuffled folds flatter it: use --ordered."
        )
    return found


def too_good(area: float, inputs: Sequence[str], best_own_auc: float) -> list[str]:
    """A warning if inputs that are weak alone give the label away together. `find_leaks` names a single one."""
    is_surprising = area >= _ALMOST_PERFECT and best_own_auc < _STRONG
    if best_own_auc >= _ALMOST_PERFECT or not (is_surprising or area >= _PERFECT):
        return []
    names = ", ".join(f'"{name}"' for name in inputs[:_MOST_NAMED])
    if len(inputs) > _MOST_NAMED:
        names += f" and {len(inputs) - _MOST_NAMED} more"
    return [
        f"The model may be too good to be true: its cross-validated AUC is {area:.3f}, from {names}. "
        "Is each of them known before the outcome?"
    ]
