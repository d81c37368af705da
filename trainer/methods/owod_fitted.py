"""OWOD's targets, with one fitted weight per feature and side."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..data.dataset import Sample
from ..data.features import Feature
from ..support.arrays import Bools
from .bases import Basis, category_basis
from .method import Fit, Method, along, curves_flash, every_size, round_off
from .owod import positives_in_best_bin
from .stepwise import stepwise

_BINS = 6
_REACH = 2  # standard deviations from the target to each acceptable level
_PRIOR = 2.0  # the prior standard deviation of a weight, in logits


def _basis(feature: Feature, positive: Bools) -> Basis:
    """The distance below the target is 1 less a rising ramp, and the distance above it is a second ramp."""
    if feature.categories:
        return category_basis(feature, _PRIOR / 2)
    values, rules, deviation = feature.values, feature.column.rules, float(feature.values.std())
    target, reach = rules.target, _REACH * deviation
    if target is None:
        inside = positives_in_best_bin(values, positive, np.quantile(values, np.arange(1, _BINS) / _BINS))
        target = float(round_off(feature, np.array(np.median(inside)), deviation))
    reach = (
        float(round_off(feature, np.array(reach), deviation))
        if rules.acceptable is None
        else abs(rules.acceptable - target)
    )
    knots = target + np.array([-1, 0, 1]) * max(reach, 10.0**feature.input.exponent)
    signs = np.array([1.0, -1.0])
    signs[signs == -feature.sign] = 0  # with a direction, only the side that goes that way has a weight
    return Basis(feature, np.eye(2) / _PRIOR**2, round_off(feature, knots, 0), signs, target)


def path(sample: Sample, sizes: Sequence[int]) -> Iterator[Fit]:
    return stepwise(sample, sizes, _basis)


METHOD = Method(
    along(path), every_size(), lambda plan, outputs: curves_flash(plan.features, 2), two_classes_only=True
)
