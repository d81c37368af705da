"""What every method takes and gives."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..data.dataset import Sample
from ..data.features import Feature
from ..scorers import Scorer
from ..support.arrays import Floats

Options = Mapping[str, int | float | str]
_BYTES_PER_SEGMENT = 30


@dataclass(frozen=True)
class Fit:
    columns: list[int]  # the sample's features that the scorer takes, in its order
    scorer: Scorer
    threshold: float | None = None  # None leaves it to the out-of-fold scores


@dataclass(frozen=True)
class Plan:
    """One fit that a method is asked for."""

    options: Options
    features: int  # the most that it may take. If the sample `keeps_all`, it takes them all, in any order.


@dataclass(frozen=True)
class Offer:
    """What a method is told of a table, to say what is worth trying on it."""

    sizes: Sequence[int]  # the numbers of features to choose from
    outputs: int  # of the scorer
    rows: int
    is_value: bool = False  # which a row tells more of than it does of a class


@dataclass(frozen=True)
class Method:
    # A fit for each plan, in their order. It gets them all at once, so that they can share their work.
    fits: Callable[[Sample, Sequence[Plan]], Iterable[Fit]]
    plans: Callable[[Offer], list[Plan]]
    # Roughly the bytes of its unrolled kernel on a Cortex-M0, given the scorer's outputs.
    flash: Callable[[Plan, int], float]
    # Anything in proportion to a prediction's instructions, if its flash is not.
    instructions: Callable[[Plan, int], float] | None = None
    fewest_features: int = 1
    keeps_directions: bool = True
    two_classes_only: bool = False
    gives_curves: bool = True  # a curve per input, which a clinician can read


def every_size(variants: Sequence[Options] = ({},)) -> Callable[[Offer], list[Plan]]:
    """The `plans` of a method that tries each variant with each number of features."""
    return lambda offer: [Plan(variant, size) for variant in variants for size in offer.sizes]


def along(path: Callable[..., Iterator[Fit]]) -> Callable[[Sample, Sequence[Plan]], list[Fit]]:
    """The `fits` of a method whose `path(sample, sizes, **options)` yields a fit for each rising size."""

    def fits(sample: Sample, plans: Sequence[Plan]) -> list[Fit]:
        found: dict[int, Fit] = {}
        for first, plan in enumerate(plans):
            if first not in found:
                alike = [index for index, other in enumerate(plans) if other.options == plan.options]
                alike.sort(key=lambda index: plans[index].features)
                sizes = [plans[index].features for index in alike]
                found |= zip(alike, path(sample, sizes, **plan.options), strict=True)
        return [found[index] for index in range(len(plans))]

    return fits


def curves_flash(features: int, segments: int) -> float:
    """Each feature has its checks, its segments and, if it bends, its flat ends."""
    flat_ends = 1 if segments > 1 else 0
    return _BYTES_PER_SEGMENT * features * (1 + segments + flat_ends)


def round_off(feature: Feature, values: Floats, scale: float) -> Floats:
    """Values rounded to about a hundredth of `scale`: on the input's grid, readable, and no patient's own."""
    exponent = max(feature.input.exponent, math.floor(math.log10(scale / 30)) if scale > 0 else -300)
    rounded: Floats = np.round(values, -exponent)
    return rounded
