"""One fitted curve per feature."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ..data.dataset import Sample
from ..data.features import Feature
from ..errors import InputError
from ..support.arrays import Floats
from ..tasks.protocol import Truth
from .bases import Basis, category_basis, ramps_of
from .method import Fit, Method, Offer, Options, Plan, along, curves_flash, every_size, round_off
from .per_class import costs
from .per_class.path import per_class
from .stepwise import stepwise

# `prior` is the expected standard deviation of a feature's effect, in logits: the lower, the more shrinkage.
VARIANTS = [
    {"segments": 1, "prior": 2.0},
    {"segments": 2, "prior": 1.0},
    {"segments": 3, "prior": 1.0},
    {"segments": 5, "prior": 0.5},
]
# A value can follow a curve closely enough for more segments to pay, on up to so many features.
_FINE_VARIANT, _MOST_FINE = {"segments": 12, "prior": 0.3}, 8
# With several classes the fit learns each feature's own prior, starting from this one.
# Each variant comes with the most features at which it is worth its time.
_CLASS_VARIANTS: list[tuple[Options, float]] = [
    ({"segments": 1, "prior": 2.0}, math.inf),
    ({"segments": 2, "prior": 1.0}, 6),
    ({"segments": 3, "prior": 0.7}, math.inf),
    ({"segments": 6, "prior": 0.5}, 13),
]
_MOST_COEFFICIENTS = 2500  # of a plan for several classes; more would fit no small device
_FEWEST_CURVES = 3  # per feature, in a pruned plan
_MOST_PRUNED = 20  # features
_MOST_SEGMENTS = 64
_TAIL = 0.02  # the share of rows beyond each outer knot
_VALUE_TAIL = 0.005  # the same for a value, which goes on changing where a class is already certain
_EXTREME_ROWS = 5  # at each end
_VALUE_PRIOR = 0.2  # what a logit of prior stands for, in standard deviations of a value
_BEND = 1.3  # the prior size of a segment's departure from the line, relative to the line
_CATEGORY = 1.5  # the prior of a category, relative to that of a number
_CONSTANT = 1e-14  # a line that varies less than this over the rows cannot be fitted
_HELD_STILL = 1e6  # the penalty that keeps such a line level


def _quantiles(values: Floats, shares: Floats, weights: Floats | None) -> Floats:
    """None is among the most extreme values, which could single out a patient."""
    ordered, last = np.sort(values), len(values) - 1
    if weights is None:
        quantiles: Floats = ordered[np.rint(shares * last).astype(np.int64)]
    else:
        quantiles = np.quantile(values, shares, weights=weights, method="inverted_cdf")
    beyond = min(_EXTREME_ROWS, math.floor(_TAIL * last))
    return quantiles.clip(ordered[beyond], ordered[last - beyond])


def _knots(feature: Feature, segments: int, tail: float, weights: Floats | None) -> Floats:
    """Rounded quantiles. One segment spans the valid range, so that the device needs no compare."""
    if segments > 1:
        shares = tail + (1 - 2 * tail) / segments * np.arange(segments + 1)
        quantiles = _quantiles(feature.values, shares, weights)
        gaps = [right - left for left, right in pairwise(quantiles.tolist()) if right > left]
        if gaps and len(knots := sorted(set(round_off(feature, quantiles, min(gaps)).tolist()))) > 1:
            return np.array(knots)
    return np.array(feature.input.bounds)


def _basis(
    feature: Feature, segments: int, prior: float, tail: float, weights: Floats | None = None
) -> Basis:
    if feature.categories:
        return category_basis(feature, prior * _CATEGORY)
    knots = _knots(feature, segments, tail, weights)
    ramps = ramps_of(feature.values, knots)
    ramps -= ramps.mean(axis=1, keepdims=True)
    # The prior favours two straight lines: one in the feature's values, and one in their ranks.
    covariance = np.eye(len(ramps)) * (_BEND**2 if len(ramps) > 1 else 0)
    for rises in np.diff(knots) / (knots[-1] - knots[0]), np.ones(len(ramps)):
        line = rises @ ramps
        variance = line @ line / len(line)
        covariance += np.outer(rises, rises) / (2 * variance if variance > _CONSTANT else _HELD_STILL)
    signs = np.full(len(ramps), float(feature.sign)) if feature.sign else None
    return Basis(feature, np.linalg.inv(covariance * prior**2).astype(np.float64), knots, signs)


def path(
    sample: Sample, sizes: Sequence[int], segments: int, prior: float, curves: int | None = None
) -> Iterator[Fit]:
    """Of several classes, `curves` is how many keep a curve of each feature, on average."""
    if segments not in range(1, _MOST_SEGMENTS + 1):
        raise InputError(f"A curve has 1 to {_MOST_SEGMENTS} segments, not {segments!r}.")

    def class_basis(feature: Feature, truth: Truth) -> Basis:
        """Classes weigh the same in the quantiles too, so that a rare one has knots where it lies."""
        return _basis(feature, segments, prior, _TAIL, weights=1 / np.bincount(truth)[truth])

    loss = sample.task.loss(sample.truth)
    if loss.outputs > 1:
        return per_class(sample, sizes, class_basis, curves)
    if loss.noise is not None:
        return stepwise(
            sample, sizes, lambda feature, _: _basis(feature, segments, prior * _VALUE_PRIOR, _VALUE_TAIL)
        )
    return stepwise(sample, sizes, lambda feature, _: _basis(feature, segments, prior, _TAIL))


def _plans(offer: Offer) -> list[Plan]:
    sizes, outputs = offer.sizes, offer.outputs
    if outputs == 1:
        fine = [Plan(_FINE_VARIANT, size) for size in sizes if offer.is_value and size <= _MOST_FINE]
        return every_size(VARIANTS)(offer) + fine
    variants = list(_CLASS_VARIANTS)
    if outputs >= 2 * _FEWEST_CURVES:
        pruned = {"segments": 1, "prior": 2.0, "curves": max(_FEWEST_CURVES, outputs // 4)}
        variants.append((pruned, _MOST_PRUNED))
    plans = []
    for options, most_features in variants:
        affordable = _MOST_COEFFICIENTS / outputs / int(options["segments"])
        most = max(min(sizes), min(most_features, affordable))
        plans += [Plan(options, size) for size in sizes if size <= most]
    return plans


def _flash(plan: Plan, outputs: int) -> float:
    segments = int(plan.options["segments"])
    if outputs == 1:
        return curves_flash(plan.features, segments)
    return costs.flash(plan.features, segments, _curves(plan, outputs), outputs)


def _instructions(plan: Plan, outputs: int) -> float:
    if outputs == 1:
        return _flash(plan, outputs)
    return costs.instructions(plan.features, int(plan.options["segments"]), _curves(plan, outputs), outputs)


def _curves(plan: Plan, outputs: int) -> int:
    return int(plan.options.get("curves", outputs - 1))


METHOD = Method(along(path), _plans, _flash, instructions=_instructions)
