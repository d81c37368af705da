"""What a tensor of a graph stands for, other than a constant."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np

from ...support.arrays import Floats
from ..structures import Dense


@dataclass(frozen=True)
class Units:
    """Numbers for each row of a batch: a weighted sum of what the `hidden` layers give, or else of the inputs."""

    shape: tuple[int, ...]
    weights: Floats  # a row per unit
    biases: Floats
    hidden: tuple[Dense, ...] = ()

    @property
    def count(self) -> int:
        return len(self.biases)

    @property
    def is_flat(self) -> bool:
        """Whether the last axis holds one row's units."""
        return math.prod(self.shape[-1:]) == self.count

    @property
    def layers(self) -> list[Dense]:
        return [*self.hidden, Dense(self.weights, self.biases)]

    def scaled(self, factors: Floats) -> Self:
        return replace(self, weights=factors[:, np.newaxis] * self.weights, biases=factors * self.biases)

    def shifted(self, offsets: Floats) -> Self:
        return replace(self, biases=self.biases + offsets)

    def times(self, matrix: Floats) -> Self:
        """`matrix` has a row for each of these units, and a column for each new one."""
        shape = (*self.shape[:-1], matrix.shape[1])
        return replace(self, shape=shape, weights=matrix.T @ self.weights, biases=self.biases @ matrix)

    def rectified(self) -> Self:
        hidden = (*self.hidden, Dense(self.weights, self.biases, has_relu=True))
        return replace(self, weights=np.eye(self.count), biases=np.zeros(self.count), hidden=hidden)


@dataclass(frozen=True)
class Answer:
    """What is made of the logits. skl2onnx goes through these kinds in turn."""

    kind: Literal["sigmoid", "complement", "probabilities", "index", "label"]
    logits: Units
    logits_name: str
    # The tensor that a Sigmoid or a Softmax gives, if there is one.
    probabilities_name: str | None = None
    labels: Sequence[Any] | None = None
