"""What a member computes, in forms that belong to no library. They number its features from 0."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..support.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Nodes:
    """One tree, with an entry per node. The root is node 0, and a leaf has a `left` of -1."""

    left: Ints
    right: Ints
    feature: Ints
    threshold: Floats
    missing_left: Bools
    # What a leaf adds to the score `output`. With several columns, it adds to the next scores too.
    value: Floats
    # By node, for a split on a category: the features that go left.
    sets: dict[int, Ints] = field(default_factory=dict)
    output: int = 0
    # Whether a feature that equals the threshold goes right.
    is_strict: bool = False

    @property
    def splits(self) -> list[int]:
        nodes: list[int] = np.flatnonzero(self.left >= 0).tolist()
        return nodes

    def goes_left(self, node: int, features: Floats) -> Bools:
        if node in self.sets:
            present = np.isin(features, self.sets[node])
        elif self.is_strict:
            present = features < self.threshold[node]
        else:
            present = features <= self.threshold[node]
        return np.where(np.isnan(features), self.missing_left[node], present)


@dataclass(frozen=True)
class Trees:
    """Their leaves add up. Whatever constant the member adds to them is found by running it."""

    trees: Sequence[Nodes]


@dataclass(frozen=True)
class Dense:
    """`weights` has a row per unit, and a column for each feature or unit before it."""

    weights: Floats
    biases: Floats
    has_relu: bool = False


@dataclass(frozen=True)
class Layers:
    """The last one's units are the scores. Without any ReLU, they are a linear model."""

    layers: Sequence[Dense]


@dataclass(frozen=True)
class FeatureSum:
    """A constant, plus a parabola of each feature."""

    # Given a feature's number and its values: what it adds, with a row per value and a column per score.
    term: Callable[[int, Floats], Floats]
    # Only if the member's scores are cut off, as `WideParabolas` has them. Given rows of features: the whole sums.
    uncut: Callable[[Floats], Floats] | None = None
    models: int = 1  # whose scores stand side by side, and are cut off apart


Structure = Trees | Layers | FeatureSum
