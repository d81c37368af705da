"""A dense layer, in float and in integer form, and the limits of a network's size."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from ...support.arrays import INT32_MAX, Floats, Ints
from ...support.frozen import Frozen, Int32, require
from .feeds import LARGEST_ACTIVATION, Feed, IntegerFeed, shifted
from .reach import ActivationReach

LARGEST_WEIGHT = 2**15 - 1
# A hidden unit's level has this many more bits than its activation, so that rounding its bias costs little.
GUARD_BITS = 4
MOST_WEIGHTS = 2**18  # half a megabyte of flash
MOST_UNITS = 2**11  # of one layer; their activations are on the stack
MOST_LAYERS = 16

Weight = Annotated[int, Field(ge=-LARGEST_WEIGHT, le=LARGEST_WEIGHT)]


class Layer(Frozen):
    """A unit's level is its bias plus its row of weights times the activations."""

    weights: tuple[tuple[float, ...], ...]
    biases: tuple[float, ...] = Field(min_length=1)

    def __call__(self, activations: Floats) -> Floats:
        levels: Floats = np.array(self.weights) @ activations
        levels += np.array(self.biases)[:, np.newaxis]
        return levels


class IntegerLayer(Frozen):
    """A unit's sum is its row of weights times the activations. Its level is its bias plus sum / 2^shift."""

    weights: tuple[tuple[Weight, ...], ...]
    biases: tuple[Int32, ...] = Field(min_length=1)
    shift: int = Field(ge=-31, le=31)

    @property
    def matrix(self) -> Floats:
        """Doubles multiply far more quickly than integers, and are exact here: no sum comes near 2^53."""
        return np.array(self.weights, dtype=np.float64)

    def __call__(self, activations: Ints) -> Ints:
        return self.levels((self.matrix @ activations).astype(np.int64))

    def levels(self, sums: Ints) -> Ints:
        return shifted(sums, self.shift) + np.array(self.biases, dtype=np.int64)[:, np.newaxis]

    def level_range(self, reach: ActivationReach) -> Ints:
        """Each unit's least and most level. Raises ValueError unless its sums and levels fit 32 bits."""
        sums = np.column_stack(reach.extremes(self.matrix)).astype(np.int64)
        require(np.abs(sums).max() <= INT32_MAX, "a unit's sum could overflow 32 bits")
        levels = self.levels(sums)
        require(np.abs(levels).max() <= INT32_MAX, "a unit's level could overflow 32 bits")
        return levels

    def passed_on(self, reach: ActivationReach) -> ActivationReach:
        """The reach of a hidden layer's own activations."""
        tops = activate(self.level_range(reach)[:, 1])
        require(tops.max() <= LARGEST_ACTIVATION, "an activation could overflow 16 bits")
        return ActivationReach(tops.astype(np.float64))


def activate(levels: Ints) -> Ints:
    """The ReLU."""
    return np.maximum(levels, 0) >> GUARD_BITS


def check_size(feeds: Sequence[Feed | IntegerFeed], layers: Sequence[Layer | IntegerLayer]) -> None:
    """Raise ValueError unless each layer takes what the one before gives, and all are within the limits."""
    widths = [sum(feed.width for feed in feeds), *(len(layer.biases) for layer in layers)]
    for layer, taken in zip(layers, widths, strict=False):
        fits = len(layer.weights) == len(layer.biases) and set(map(len, layer.weights)) == {taken}
        require(fits, "a layer needs a weight for each of its units and each activation before it")
    for count, what, limit in [
        (len(layers), "layers", MOST_LAYERS),
        (max(widths), "activations in one layer", MOST_UNITS),
        (count_weights(layers), "weights", MOST_WEIGHTS),
    ]:
        require(count <= limit, f"the network has {count:,} {what}, and the limit is {limit:,}")


def count_weights(layers: Sequence[Layer | IntegerLayer]) -> int:
    return sum(len(layer.weights) * len(layer.weights[0]) for layer in layers)


def steepness(matrices: Sequence[Floats]) -> Floats:
    """Of layers with these weights: the most that each score moves for 1 of each activation that they take.

    It has a row per score. A ReLU's slope is 0 or 1.
    """
    least = most = matrices[0]
    for matrix in matrices[1:]:
        least, most = np.minimum(least, 0), np.maximum(most, 0)
        rising, falling = np.maximum(matrix, 0), np.minimum(matrix, 0)
        least, most = rising @ least + falling @ most, rising @ most + falling @ least
    return np.maximum(-least, most)
