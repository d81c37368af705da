"""Which of a column's values can be measurements. Quantiles decide, so a few impossible values have no say."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..support.arrays import Floats
from ..support.privacy import FEWEST_ROWS, SMALL_TABLE

_ROWS = 30_000  # percentiles of a larger column come from a seeded sample of this size
_TAIL = 0.05  # the share of values at each end that may be impossible
_WIDTHS = 5  # how many times the width between the tails a real value may lie beyond them
_RATIOS = 3  # in a positive column, how many times the ratio of a tail to the median
_STEEPEST = 4  # a larger ratio than this is not carried on
_LEAST_FALL = 3  # a real value may always be this many times below the lower tail
_LINK = 1.3  # a value that is at most this many times further out than the last one belongs to the same tail
_MARGIN = 2  # a real value may lie this many times further out than the end of such a tail

_LOWEST = 11  # distinct values, whose spacing says whether a column runs down to zero
_FEWEST_LEVELS = 6  # a column with fewer is a scale or a dose, in which zero is a level like any other
_GAP = 4  # times that spacing: the room between zero and a column that keeps clear of it
_GAP_SHARE = 0.2  # of the median: the same. Half of it will do if the zeros are many.
_MANY_ZEROS = 0.2  # of the rows
_MOST_CODES = 3
_TIGHT = 0.5  # of the median: the lower tail of a quantity that is never near zero, such as a blood pressure


@dataclass(frozen=True)
class Limits:
    """No measurement lies outside `low` to `high`."""

    low: float = -math.inf
    high: float = math.inf
    codes: tuple[float, ...] = ()  # zero or negative values that stand for "not measured"
    spikes: tuple[float, float] = (-math.inf, math.inf)  # real values beyond these would sway a fit
    has_long_tail: bool = False  # values above `high` may be real, though too rare to vouch for


def sorted_sample(values: Floats) -> Floats:
    """Of the finite values. If there is none, it holds a zero."""
    finite = values if np.isfinite(values).all() else values[np.isfinite(values)]
    if len(finite) > _ROWS:
        finite = np.random.default_rng(0).choice(finite, _ROWS)
    return np.sort(finite) if len(finite) else np.zeros(1)


def plausible_limits(ordered: Floats) -> Limits:
    """Given a column's finite values in rising order."""
    positive = ordered[ordered.searchsorted(0, "right") :]
    if len(positive) == len(ordered):
        return _positive_limits(ordered)
    if len(ordered) < SMALL_TABLE:
        return Limits()
    if 2 * len(positive) > len(ordered):
        limits = _positive_limits(positive)
        others, counts = np.unique(ordered[ordered <= 0], return_counts=True)
        codes = [at for at in np.argsort(-counts, kind="stable")[:_MOST_CODES] if counts[at] >= FEWEST_ROWS]
        strays = counts.sum() - counts[codes].sum()
        gap_share = _GAP_SHARE / 2 if counts.sum() >= _MANY_ZEROS * len(ordered) else _GAP_SHARE
        if strays <= _TAIL * len(ordered) and _keeps_clear_of_zero(
            positive[positive >= limits.low], gap_share
        ):
            return replace(limits, codes=tuple(sorted(others[codes].tolist())))
    return signed_limits(ordered)


def signed_limits(ordered: Floats) -> Limits:
    """Of a column in which zero and negative values are amounts."""
    below, median, above = _tails(ordered)
    reach = _WIDTHS * (above - below) or math.inf
    return Limits(
        low=min(below - reach, median - _MARGIN * _end_of_tail(median - ordered[ordered <= below][::-1])),
        high=max(above + reach, median + _MARGIN * _end_of_tail(ordered[ordered >= above] - median)),
        spikes=(below - reach, above + reach),
        has_long_tail=above - median > 2 * (median - below),
    )


def _positive_limits(ordered: Floats) -> Limits:
    """A positive quantity varies by ratios: a tenth of its usual value is as odd as ten times it."""
    below, median, above = _tails(ordered)
    low = below * min(1 / _LEAST_FALL, (below / median) ** _RATIOS)
    if len(ordered) < SMALL_TABLE:
        return Limits(min(low, ordered[0] / _LEAST_FALL))
    by_width = above + (_WIDTHS * (above - below) or math.inf)
    by_ratio = above * min(above / median, _STEEPEST) ** _RATIOS
    return Limits(
        low=min(low, median / (_MARGIN * _end_of_tail(median / ordered[ordered <= below][::-1]))),
        high=max(by_width, by_ratio, median + _MARGIN * _end_of_tail(ordered[ordered >= above] - median)),
        spikes=(-math.inf, by_width),
        has_long_tail=by_ratio > by_width,
    )


def _end_of_tail(distances: Floats) -> float:
    """Given a tail's rising distances from the median: the last one before a break.

    The very sick trail off from the others, whereas errors jump.
    """
    breaks = np.flatnonzero(distances[1:] > _LINK * distances[:-1])
    return float(distances[breaks[0] if len(breaks) else -1])


def _keeps_clear_of_zero(ordered: Floats, gap_share: float) -> bool:
    """Zero stands far below values that otherwise lie close together, as it does for a blood pressure."""
    lowest = np.unique(ordered)[:_LOWEST]
    if len(lowest) < (_FEWEST_LEVELS if is_tight(ordered) else _LOWEST):
        return False
    return bool(lowest[0] >= max(_GAP * np.median(np.diff(lowest)), gap_share * quantile(ordered, 0.5)))


def is_tight(ordered: Floats) -> bool:
    """Whether the positive values stay near their median, as a vital sign does and a dose does not."""
    below, median, _ = _tails(ordered[ordered > 0])
    return below >= _TIGHT * median


def _tails(ordered: Floats) -> tuple[float, float, float]:
    return quantile(ordered, _TAIL), quantile(ordered, 0.5), quantile(ordered, 1 - _TAIL)


def quantile(ordered: Floats, share: float) -> float:
    """As numpy's, which would sort again."""
    place = share * (len(ordered) - 1)
    return float(np.interp(place % 1, (0, 1), (ordered[math.floor(place)], ordered[math.ceil(place)])))
