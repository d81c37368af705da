"""Probabilities of several classes that are each one's share of a total, as for a forest or one against the rest."""

import math
from typing import Literal

import numpy as np
from pydantic import Field

from ..support.arrays import Floats, Ints
from ..support.frozen import Frozen, Int32, require
from .softmax import COST_BITS, IntegerSoftmax, Softmax, shares_of, weights_of

_WEIGHT_BITS = 18  # a weight times CERTAIN fits 32 bits, with half the total for rounding
TAIL_CELL_BITS = 10  # the low bits of a cost, which lie between two entries of the table
_LAST_TAIL = 14 << COST_BITS  # beyond this cost, a logistic curve is an exponential one or level
# log2(1 + 2^-c) as a cost, after c = 0, 1/4, 2/4 and so on halvings.
TAILS = [
    round(math.log2(1 + 2 ** (-cost / 2**COST_BITS)) * 2**COST_BITS)
    for cost in range(0, _LAST_TAIL + 1, 2**TAIL_CELL_BITS)
]


class IntegerLinearShares(Frozen):
    """A class weighs 1 for each 2^drop by which its score is above `origin`, up to `last` of them."""

    origin: Int32
    drop: int = Field(ge=0, le=31)
    last: int = Field(ge=1, le=2**_WEIGHT_BITS)

    def __call__(self, scores: Ints) -> Ints:
        weights = ((scores - self.origin).clip(min=0) >> self.drop).clip(max=self.last)
        return shares_of(np.where(weights.any(axis=1, keepdims=True), weights, 1))


class IntegerLogisticShares(Frozen):
    """The logistic curve of s is exp(min(s, 0)) / (1 + exp(-|s|)). In costs, tiny weights keep their ratios."""

    softmax: IntegerSoftmax

    @property
    def last_tail(self) -> int:
        return _LAST_TAIL - 1

    def __call__(self, scores: Ints) -> Ints:
        cell, within = np.divmod(
            self.softmax.cost(np.abs(scores)).clip(max=self.last_tail), 2**TAIL_CELL_BITS
        )
        table = np.array(TAILS, dtype=np.int64)
        tails = table[cell] - (((table[cell] - table[cell + 1]) * within) >> TAIL_CELL_BITS)
        below = scores.clip(max=0)
        return shares_of(weights_of(self.softmax.cost(below.max(axis=1, keepdims=True) - below) + tails))


class Shares(Frozen):
    """Each class's probability is in proportion to link(slope * its score + offset). If all are 0, they are equal.

    The linear link stays between 0 and 1. The logistic one takes no offset.
    """

    link: Literal["logistic", "linear"]
    slope: float = Field(gt=0)
    offset: float = 0

    def __call__(self, scores: Floats) -> Floats:
        z = self.slope * scores + self.offset
        if self.link == "logistic":
            return Softmax(slope=1, offsets=[0])(-np.logaddexp(0, -z))
        weights = z.clip(0, 1)
        weights = np.where(weights.any(axis=1, keepdims=True), weights, 1)
        shares: Floats = weights / weights.sum(axis=1, keepdims=True)
        return shares

    def quantise(self, bits: int) -> IntegerLinearShares | IntegerLogisticShares:
        if self.link == "logistic":
            require(not self.offset, "logistic shares take no offset")
            return IntegerLogisticShares(softmax=Softmax(slope=self.slope, offsets=[]).quantise(bits))
        width = max(1, round(math.ldexp(1 / self.slope, bits)))
        require(width < 2**32, "its scores are too small for their probabilities")
        drop = max(0, (width - 1).bit_length() - _WEIGHT_BITS)
        origin = round(math.ldexp(-self.offset / self.slope, bits))
        return IntegerLinearShares(origin=origin, drop=drop, last=width >> drop)
