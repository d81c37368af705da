"""From a score to the probability of the positive label."""

import math
from itertools import pairwise
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from ..support.arrays import Floats, Ints
from ..support.frozen import Frozen, Int32, require

CERTAIN = 10_000  # the device's probability of 1
NO_PROBABILITY = -1
DECIMALS = 6  # of a probability in a table
# A logistic curve's table is then within 0.0035 of it, or within 0.0012.
_CELLS, FINE_CELLS = 64, 128
_LAST_LOGIT = 8.0  # beyond this, a probability is within 0.0004 of its end


class IntegerCalibration(Frozen):
    """Probabilities at scores 2^shift apart from `origin` on, with straight lines between them."""

    origin: Int32
    shift: int = Field(ge=0, le=26)
    table: tuple[Annotated[int, Field(ge=0, le=CERTAIN)], ...] = Field(
        min_length=2, max_length=FINE_CELLS + 1
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        require(all(a <= b for a, b in pairwise(self.table)), "probabilities must not fall")
        return self

    @property
    def last(self) -> int:
        """The highest offset from `origin` that the table tells apart."""
        return ((len(self.table) - 1) << self.shift) - 1

    @property
    def drop(self) -> int:
        """Low bits of the score that interpolation ignores, so that its product fits 32 bits."""
        return max(0, self.shift - 16)

    def __call__(self, score: Ints) -> Ints:
        offset = (score - self.origin).clip(0, self.last)
        table, cell = np.array(self.table, dtype=np.int64), offset >> self.shift
        within = (offset & (2**self.shift - 1)) >> self.drop
        probability: Ints = table[cell] + (
            ((table[cell + 1] - table[cell]) * within) >> (self.shift - self.drop)
        )
        return probability


class Calibration(Frozen):
    """probability = link(slope * score + offset)."""

    link: Literal["logistic", "linear"] = "logistic"
    slope: float = Field(ge=0)
    offset: float
    cells: int = Field(default=_CELLS, ge=_CELLS, le=FINE_CELLS)  # the most that the device's table has

    def __call__(self, score: Floats) -> Floats:
        z = self.slope * score + self.offset
        return z.clip(0, 1) if self.link == "linear" else (1 + np.tanh(z / 2)) / 2

    def quantise(self, bits: int, peak: int) -> IntegerCalibration:
        """A table over the scores that are possible and at which the probability still moves."""
        ends = np.array([0.0, 1.0] if self.link == "linear" else [-_LAST_LOGIT, _LAST_LOGIT])
        scores = np.ldexp((ends - self.offset) / self.slope, bits) if self.slope else np.array([-peak, peak])
        origin, end = (round(score) for score in scores.clip(-peak, peak))
        shift = ((end - origin) // self.cells).bit_length()
        cells = math.ceil((end - origin + 1) / 2**shift)
        probabilities = self(np.ldexp(origin + np.arange(cells + 1) * 2.0**shift, -bits))
        table = np.rint(probabilities * CERTAIN).astype(int).tolist()
        return IntegerCalibration(origin=origin, shift=shift, table=table)
