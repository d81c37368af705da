"""Multiplying by a real number in 32-bit arithmetic."""

import math
from typing import Self, TypeVar

from pydantic import Field

from ..support.arrays import INT32_MAX, Ints
from ..support.frozen import Frozen

Whole = TypeVar("Whole", int, Ints)


class Segment(Frozen):
    """A straight run of `length` steps, rising by `slope + fraction / 65536` with each."""

    length: int = Field(ge=1, le=INT32_MAX)
    slope: int = Field(gt=-(2**32), lt=2**32)
    fraction: int = Field(default=0, ge=0, lt=2**16)

    @classmethod
    def fine(cls, length: int, slope: float) -> Self:
        whole, fraction = divmod(round(slope * 2**16), 2**16)
        return cls(length=length, slope=whole, fraction=fraction)

    @property
    def drop(self) -> int:
        """Low bits of the step count that the fraction ignores, so that its product fits 32 bits."""
        return max(0, self.length.bit_length() - 16)

    @property
    def exact_slope(self) -> float:
        return self.slope + self.fraction / 2**16

    @property
    def slack(self) -> float:
        """The most by which `rise` falls short of `exact_slope * steps`."""
        return 1 + math.ldexp((2**self.drop - 1) * self.fraction, -16) if self.fraction else 0

    def rise(self, steps: Whole) -> Whole:
        whole = steps * self.slope
        if not self.fraction:
            return whole
        return whole + (((steps >> self.drop) * self.fraction) >> (16 - self.drop))
