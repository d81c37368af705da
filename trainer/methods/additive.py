"""One fitted curve per feature."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..data.dataset import Sample
from ..data.ranges import Feature
from ..errors import InputError
from ..support.frozen import Bools
from .bases import Basis, category_basis
from .method import Fit, round_off
from .stepwise import stepwise

# `spread` is the prior standard deviation of a feature's effect, in logits: the lower, the more shrinkage.
VARIANTS = [
    {"segments": 1, "spread": 2.0},
    {"segments": 2, "spread": 1.0},
    {"segments": 3, "spread": 1.0},
    {"segments": 5, "spread": 0.5},
]
_MOST_SEGMENTS = 64
_TAIL = 0.02  # the share of rows beyond each outer knot
_BEND = 1.3  # the prior size of a segment's departure from the line, relative to the line
_CATEGORY = 1.5


def _basis(feature: Feature, segments: int, spread: float) -> Basis:
    if feature.categories:
        return category_basis(feature, spread * _CATEGORY)
    values = feature.values
    knots = np.array(feature.input.bounds)  # with no flat ends, the device needs no compare
    if segments > 1:
        shares = _TAIL + (1 - 2 * _TAIL) / segments * np.arange(segments + 1)
        quantiles = np.sort(values)[np.rint(shares * (len(values) - 1)).astype(int)]
        if len(gaps := np.diff(quantiles)[quantiles[1:] > quantiles[:-1]]):
            rounded = np.unique(round_off(feature, quantiles, float(gaps.min())))
            knots = rounded if len(rounded) > 1 else knots
    ramps = Basis(feature, np.eye(len(knots) - 1), knots).design(values)
    # The prior favours two straight lines: one in the feature's values, and one in their ranks.
    prior = np.eye(len(ramps)) * (_BEND**2 if len(ramps) > 1 else 0)
    for rises in np.diff(knots) / np.ptp(knots), np.ones(len(ramps)):
        variance = (rises @ ramps).var()
        prior += np.outer(rises, rises) / (2 * variance if variance > 1e-14 else 1e6)
    signs = np.full(len(ramps), float(feature.sign)) if feature.sign else None
    return Basis(feature, np.linalg.inv(prior * spread**2).astype(np.float64), knots, signs)


def path(sample: Sample, sizes: Sequence[int], segments: int, spread: float) -> Iterator[Fit]:
    if segments not in range(1, _MOST_SEGMENTS + 1):
        raise InputError(f"A curve has 1 to {_MOST_SEGMENTS} segments, not {segments!r}.")

    def basis(feature: Feature, _: Bools) -> Basis:
        return _basis(feature, segments, spread)

    return stepwise(sample, sizes, basis)
