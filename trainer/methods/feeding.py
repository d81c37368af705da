"""The feed by which a feature enters a network that is being fitted."""

import numpy as np

from ..data.features import Feature
from ..inputs.input import to_steps
from ..scorers.network.feeds import Ramp, Table
from .method import round_off

_TAIL = 0.002  # the share of rows beyond each end of a ramp


def feed_of(feature: Feature, widest: int) -> Ramp | Table:
    return _table(feature, widest) if feature.categories else _ramp(feature)


def _ramp(feature: Feature) -> Ramp:
    """It spans the training rows. The valid range is far wider, and would waste the activation's bits."""
    ends = np.quantile(feature.values, [_TAIL, 1 - _TAIL])
    if ends[0] == ends[1]:
        ends = np.array([feature.values.min(), feature.values.max()])
    low, high = round_off(feature, ends, float(np.ptp(ends))).tolist()
    step = to_steps(1.0, -feature.input.exponent)
    return Ramp(low=low, high=high if high > low else low + step, fill=feature.fill)


def _table(feature: Feature, widest: int) -> Table:
    """An activation marks each of the commonest categories but the first. An unknown category is their average."""
    known = feature.values[feature.values < feature.categories].astype(np.int64)
    counts = np.bincount(known, minlength=feature.categories)
    commonest = np.argsort(-counts, kind="stable")[: min(widest + 1, max(2, np.count_nonzero(counts)))]
    marked = commonest[1:] if len(commonest) > 1 else commonest
    average = counts[marked] / max(1, counts[commonest].sum())
    rows = np.tile(average, (feature.categories + 1, 1))
    rows[commonest] = commonest[:, np.newaxis] == marked
    return Table(rows=[*rows.tolist(), rows[int(feature.fill)].tolist()])
