"""What every method takes and gives."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..data.features import Feature
from ..scorers import Scorer
from ..support.arrays import Floats

Options = Mapping[str, int | float | str]


@dataclass(frozen=True)
class Fit:
    columns: list[int]  # the sample's features that the scorer takes, in its order
    scorer: Scorer
    threshold: float | None = None  # None leaves it to the out-of-fold scores


@dataclass(frozen=True)
class Method:
    """`path(sample, sizes, **variant)` yields a fit for each number of features, which rise."""

    path: Callable[..., Iterator[Fit]]
    variants: Sequence[Options] = ({},)
    fewest_features: int = 1
    keeps_directions: bool = True
    segments: int = 1  # per feature, unless a variant says otherwise


def round_off(feature: Feature, values: Floats, scale: float) -> Floats:
    """Values rounded to about a hundredth of `scale`: on the input's grid, readable, and no patient's own."""
    exponent = max(feature.input.exponent, math.floor(math.log10(scale / 30)) if scale > 0 else -300)
    rounded: Floats = np.round(values, -exponent)
    return rounded
