"""One fitted curve per feature."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..data.dataset import Sample
from ..data.features import Feature
from ..errors import InputError
from ..support.arrays import Floats
from ..tasks.protocol import Truth
from .bases import Basis, category_basis
from .method import Fit, Method, along, curves_flash, every_size, round_off
from .stepwise import stepwise

# `prior` is the expected standard deviation of a feature's effect, in logits: the lower, the more shrinkage.
VARIANTS = [
    {"segments": 1, "prior": 2.0},
    {"segments": 2, "prior": 1.0},
    {"segments": 3, "prior": 1.0},
    {"segments": 5, "prior": 0.5},
]
_MOST_SEGMENTS = 64
_TAIL = 0.02  # the share of rows beyond each outer knot
_BEND = 1.3  # the prior size of a segment's departure from the line, relative to the line
_CATEGORY = 1.5  # the prior of a category, relative to that of a number
_CONSTANT = 1e-14  # a line that varies less than this over the rows cannot be fitted
_HELD_STILL = 1e6  # the penalty that keeps such a line level


def _knots(feature: Feature, segments: int) -> Floats:
    """Rounded quantiles. One segment spans the valid range, so that the device needs no compare."""
    if segments > 1:
        shares = _TAIL + (1 - 2 * _TAIL) / segments * np.arange(segments + 1)
        quantiles = np.sort(feature.values)[np.rint(shares * (len(feature.values) - 1)).astype(int)]
        gaps = np.diff(np.unique(quantiles))
        if len(gaps) and len(knots := np.unique(round_off(feature, quantiles, float(gaps.min())))) > 1:
            return knots
    return np.array(feature.input.bounds)


def _basis(feature: Feature, segments: int, prior: float) -> Basis:
    if feature.categories:
        return category_basis(feature, prior * _CATEGORY)
    knots = _knots(feature, segments)
    ramps = Basis(feature, np.eye(len(knots) - 1), knots).design(feature.values)
    # The prior favours two straight lines: one in the feature's values, and one in their ranks.
    covariance = np.eye(len(ramps)) * (_BEND**2 if len(ramps) > 1 else 0)
    for rises in np.diff(knots) / np.ptp(knots), np.ones(len(ramps)):
        variance = (rises @ ramps).var()
        covariance += np.outer(rises, rises) / (2 * variance if variance > _CONSTANT else _HELD_STILL)
    signs = np.full(len(ramps), float(feature.sign)) if feature.sign else None
    return Basis(feature, np.linalg.inv(covariance * prior**2).astype(np.float64), knots, signs)


def path(sample: Sample, sizes: Sequence[int], segments: int, prior: float) -> Iterator[Fit]:
    if segments not in range(1, _MOST_SEGMENTS + 1):
        raise InputError(f"A curve has 1 to {_MOST_SEGMENTS} segments, not {segments!r}.")

    def basis(feature: Feature, _: Truth) -> Basis:
        return _basis(feature, segments, prior)

    return stepwise(sample, sizes, basis)


METHOD = Method(
    along(path),
    every_size(VARIANTS),
    lambda plan, outputs: curves_flash(plan.features, int(plan.options["segments"])),
)
