"""From the scores of several classes to their probabilities."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from ..support.arrays import Floats, Ints
from ..support.frozen import Frozen
from .calibration import CERTAIN

# A class's cost says how many times its weight is halved, with so many fraction bits.
COST_BITS = 12
GAIN_BITS = 13
CELL_BITS = 7  # the low bits of a cost, which lie between two entries of the table
# The weight after 0, 1/32, 2/32 and so on of one halving.
WEIGHTS = [round(2 ** (15 - cost / 2**COST_BITS)) for cost in range(0, 2**COST_BITS + 1, 2**CELL_BITS)]
MOST_HALVINGS = 16  # these leave nothing of a weight
_HIGHEST_OFFSET = 32 << COST_BITS
_HIGHEST_COST = 64 << COST_BITS  # of a gap; no offset makes up for it
_GAP_BITS = 16
_COST_PER_LOGIT = 2**COST_BITS / math.log(2)


class IntegerSoftmax(Frozen):
    """A class costs its offset, plus `gain` for each 2^drop by which it trails the winner, up to `last` of them."""

    drop: int = Field(ge=0, le=16)
    last: int = Field(ge=1, lt=2**_GAP_BITS)
    gain: int = Field(ge=0, lt=2**32)
    offsets: tuple[Annotated[int, Field(ge=0, le=_HIGHEST_OFFSET)], ...]

    def cost(self, gaps: Ints) -> Ints:
        costs: Ints = ((gaps >> self.drop).clip(max=self.last) * self.gain) >> GAIN_BITS
        return costs

    def __call__(self, scores: Ints) -> Ints:
        return shares_of(weights_of(self.cost(scores.max(axis=1, keepdims=True) - scores) + self.offsets))


def weights_of(costs: Ints) -> Ints:
    """Of each record's classes, beside the one that costs least."""
    halvings, fraction = np.divmod(costs - costs.min(axis=1, keepdims=True), 2**COST_BITS)
    cell, within = np.divmod(fraction, 2**CELL_BITS)
    table = np.array(WEIGHTS, dtype=np.int64)
    weights = table[cell] - (((table[cell] - table[cell + 1]) * within) >> CELL_BITS)
    halved: Ints = weights >> halvings.clip(max=MOST_HALVINGS)
    return halved


def shares_of(weights: Ints) -> Ints:
    """In parts of CERTAIN, rounded."""
    total = weights.sum(axis=1, keepdims=True)
    shares: Ints = (weights * CERTAIN + total // 2) // total
    return shares


class Softmax(Frozen):
    """Each class's probability is in proportion to exp(slope * its score + its offset)."""

    slope: float = Field(ge=0)
    offsets: tuple[float, ...]

    def __call__(self, scores: Floats) -> Floats:
        logits = self.slope * scores + self.offsets
        weights = np.exp(logits - logits.max(axis=1, keepdims=True))
        probabilities: Floats = weights / weights.sum(axis=1, keepdims=True)
        return probabilities

    def quantise(self, bits: int) -> IntegerSoftmax:
        cost_per_step = math.ldexp(self.slope * _COST_PER_LOGIT, -bits)
        widest = 2**32 - 1  # the gap beyond which the cost need not grow
        if cost_per_step * widest > _HIGHEST_COST:
            widest = math.ceil(_HIGHEST_COST / cost_per_step)
        drop = max(0, widest.bit_length() - _GAP_BITS)
        last = widest >> drop
        gain = min(round(math.ldexp(cost_per_step, drop + GAIN_BITS)), (2**32 - 1) // last)
        costs = (round((max(self.offsets) - offset) * _COST_PER_LOGIT) for offset in self.offsets)
        offsets = [min(cost, _HIGHEST_OFFSET) for cost in costs]
        return IntegerSoftmax(drop=drop, last=last, gain=gain, offsets=offsets)
