"""Straight lines between integer points. A network's curved inputs and a blend's steps share them."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from ..inputs.input import Input
from ..support.arrays import INT32_MAX, Ints
from ..support.frozen import Frozen, Int32, require
from .segment import Segment

_FRACTION_BITS = 16


class IntegerPolyline(Frozen):
    """Exactly its `heights` at its `knots`, and level beyond them. Between two, it is up to `slack` too low."""

    knots: tuple[Int32, ...] = Field(min_length=1)
    heights: tuple[Int32, ...]

    @model_validator(mode="after")
    def _check(self) -> Self:
        require(len(self.knots) == len(self.heights), "a polyline needs one height per knot")
        require(all(0 < b - a <= INT32_MAX for a, b in pairwise(self.knots)), "knots must rise")
        return self

    @classmethod
    def through(cls, knots: Ints, heights: Ints) -> Self:
        """Without the knots that have the same height on either side."""
        is_level = np.concatenate([[True], heights[1:] == heights[:-1], [True]])
        kept = ~(is_level[1:] & is_level[:-1])
        kept[0] |= not kept.any()
        return cls(knots=knots[kept].tolist(), heights=heights[kept].tolist())

    @property
    def segments(self) -> list[Segment]:
        """One from each knot on. That of the last is level."""
        segments = []
        for (left, before), (right, after) in pairwise(zip(self.knots, self.heights, strict=True)):
            slope, fraction = divmod(
                ((after - before) << _FRACTION_BITS) // (right - left), 2**_FRACTION_BITS
            )
            segments.append(Segment(length=right - left, slope=slope, fraction=fraction))
        return [*segments, Segment(length=1, slope=0)]

    @property
    def slack(self) -> float:
        pairs = zip(self.segments, pairwise(self.heights), strict=False)
        shortfalls = (
            after - before - segment.exact_slope * segment.length + segment.slack
            for segment, (before, after) in pairs
        )
        return max(shortfalls, default=0)

    def __call__(self, places: Ints) -> Ints:
        knots, places = np.array(self.knots), places.clip(min=self.knots[0])
        own = np.searchsorted(knots, places, side="right") - 1
        slope, fraction, drop = np.array([[s.slope, s.fraction, s.drop] for s in self.segments])[own].T
        steps = places - knots[own]
        rise = steps * slope + (((steps >> drop) * fraction) >> (_FRACTION_BITS - drop))
        heights: Ints = np.array(self.heights)[own] + rise
        return heights


def grid_corners(input: Input, knots: Iterable[float]) -> Ints:
    """The positions between which a curve with these knots is straight on the input's grid."""
    values = list(knots)
    below = np.array([input.position_below(knot) for knot in values])
    above = below + (input.value_at(below) != values)
    return np.unique(np.concatenate([[0, input.span], below, above]).clip(0, input.span))
