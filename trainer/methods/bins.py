"""The places at which a tree may split a feature. They are chosen without a look at the target."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..data.features import Feature
from ..inputs.input import to_steps
from ..support.arrays import Floats

_MOST_BINS = 512
# The device rounds a half away from zero, so a threshold lies this far, in steps, on zero's side of one.
_SHORT_OF_HALF = 1e-6


@dataclass(frozen=True)
class Bins:
    """A number's bin is how many thresholds lie below it. A category is its own bin."""

    thresholds: Floats  # empty for categories
    of_rows: NDArray[np.float32]  # as scikit-learn's trees take them
    has_unknown: bool = False  # whether any row has an unknown category


def bins_of(feature: Feature) -> Bins:
    values = feature.values
    if feature.categories:
        return Bins(np.empty(0), values.astype(np.float32), bool(values.max() == feature.categories))
    thresholds = _thresholds(feature)
    return Bins(thresholds, np.searchsorted(thresholds, values).astype(np.float32))


def _thresholds(feature: Feature) -> Floats:
    """Half a step above a round number near the middle of each gap, so that none is a value of the grid."""
    input = feature.input
    ordered = np.sort(input.encode(feature.values).clip(input.low, input.high))
    steps = np.unique(ordered)
    if len(steps) > _MOST_BINS:
        steps = np.unique(ordered[np.linspace(0, len(ordered) - 1, _MOST_BINS).astype(np.int64)])
    half_gaps = np.diff(steps) / 2
    unit = 10 ** np.floor(np.log10(half_gaps.clip(min=1)))
    halves = (steps[:-1] + half_gaps) // unit * unit + 0.5
    thresholds: Floats = to_steps(halves - np.sign(halves) * _SHORT_OF_HALF, -input.exponent)
    return thresholds
