"""The term of a numeric input: a continuous piecewise-linear curve."""

import math
import operator
from functools import reduce
from itertools import accumulate, pairwise
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from ...inputs.input import NO_POSITION, Input
from ...support.arrays import Floats, Ints
from ...support.frozen import Frozen, Int32, require
from ..polyline import grid_corners
from ..protocol import Picture
from ..segment import Segment
from ..sweeps import off_by_one, searched, within

_FEW_KNOTS = 32  # up to here, it is quicker to run along every segment than to search for one


class IntegerCurve(Frozen):
    """`start` at position 0, then segments laid end to end over the whole valid range."""

    kind: Literal["curve"] = "curve"
    start: Int32
    segments: tuple[Segment, ...]
    missing: Int32

    @property
    def knots(self) -> list[int]:
        return [0, *accumulate(segment.length for segment in self.segments)]

    @property
    def heights(self) -> list[int]:
        """The term at each knot."""
        return list(accumulate((s.rise(s.length) for s in self.segments), initial=self.start))

    def __call__(self, position: Ints) -> Ints:
        if len(self.segments) == 1:  # the whole range, so nothing to clip
            term = self.segments[0].rise(position)
        elif self.knots[-1] < len(position) * len(self.segments):
            return self._at_every_position().take(position)
        else:
            term = np.zeros(len(position), dtype=np.int64)
            for knot, segment in zip(self.knots, self.segments, strict=False):
                term += segment.rise((position - knot).clip(0, segment.length)) if segment.exact_slope else 0
        term += self.start
        term[position == NO_POSITION] = self.missing
        return term

    def _at_every_position(self) -> Ints:
        """The last entry is that of NO_POSITION."""
        runs = [
            height + segment.rise(np.arange(segment.length))
            for height, segment in zip(self.heights, self.segments, strict=False)
        ]
        return np.concatenate([*runs, [self.heights[-1], self.missing]])

    def peak(self, input: Input) -> int:
        require(self.knots[-1] == input.span, f'the curve of "{input.name}" does not cover its range')
        slack = max((segment.slack for segment in self.segments), default=0)
        return max(map(abs, [*self.heights, self.missing])) + math.ceil(slack)

    def corners(self, input: Input) -> Ints:
        """Each knot with its neighbours, and the middle of each segment."""
        knots = np.array(self.knots)
        return within(input, np.concatenate([knots - 1, knots, knots + 1, (knots[1:] + knots[:-1]) // 2]))

    def probes(self, input: Input) -> Ints:
        """The corners, and for each fraction a position where an error of one in it is not rounded away."""
        found = list(self.corners(input))
        for knot, segment in zip(self.knots, self.segments, strict=False):
            if segment.fraction:
                steps = searched(segment.length)
                for change in off_by_one(segment, "fraction"):
                    differs = segment.model_copy(update=change).rise(steps) != segment.rise(steps)
                    found.extend(knot + steps[differs][:1])
        return within(input, found)


class Curve(Frozen):
    """`values` at `knots`, straight between them and flat beyond. `target` marks an OWOD target."""

    kind: Literal["curve"] = "curve"
    knots: tuple[float, ...]
    values: tuple[float, ...]
    missing: float
    target: float | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        require(self.knots and len(self.knots) == len(self.values), "a curve needs one value per knot")
        require(all(a < b for a, b in pairwise(self.knots)), "knots must rise")
        require(
            self.target is None or self.knots[0] <= self.target <= self.knots[-1],
            "a target lies between knots",
        )
        return self

    @property
    def slopes(self) -> list[float]:
        points = pairwise(zip(self.knots, self.values, strict=True))
        return [(after - before) / (right - left) for (left, before), (right, after) in points]

    def __call__(self, values: Floats) -> Floats:
        if len(self.knots) > _FEW_KNOTS:
            return np.where(np.isnan(values), self.missing, np.interp(values, self.knots, self.values))
        runs = []
        for (left, right), slope in zip(pairwise(self.knots), self.slopes, strict=True):
            runs.append(run := values.clip(left, right))
            run -= left
            run *= slope
        term: Floats = reduce(operator.iadd, runs) if runs else np.zeros(len(values))
        term += self.values[0]
        term[np.isnan(values)] = self.missing
        return term

    def scaled(self, factor: float) -> Self:
        values = tuple(value * factor for value in self.values)
        return self.model_copy(update={"values": values, "missing": self.missing * factor})

    def peak(self, _: Input) -> float:
        return max(map(abs, [*self.values, self.missing]))

    def rounding(self, input: Input) -> float:
        """The most that half a step of the input can move the term."""
        return max(map(abs, self.slopes), default=0) * 10.0**input.exponent / 2

    def corners(self, input: Input) -> Ints:
        """The positions between which the curve is straight on the input's grid."""
        return grid_corners(input, self.knots)

    def quantise(
        self, input: Input, bits: int, fine: bool = False, shared: Ints | None = None
    ) -> IntegerCurve:
        """Whole slopes, or with `fine` 16-bit fractions too. Each one makes up for the error before it.

        Given corners that are `shared` with other curves, it has a segment between each two of them.
        """
        corners = self.corners(input) if shared is None else shared
        wanted = np.ldexp(self(input.value_at(corners)), bits).tolist()
        segments: list[Segment] = []
        height = start = round(wanted[0])
        for length, (before, after) in zip(np.diff(corners).tolist(), pairwise(wanted), strict=True):
            slope = 0 if before == after else (after - height) / length
            if input.direction and slope * (after - before) < 0:
                slope = 0  # making up for an error must not turn the curve round
            segment = Segment.fine(length, slope if fine else round(slope))
            height += segment.rise(length)
            goes_on = segments and not segment.fraction and segments[-1].exact_slope == segment.slope
            if goes_on and shared is None:
                segment = Segment(length=segments.pop().length + length, slope=segment.slope)
            segments.append(segment)
        missing = round(math.ldexp(self.missing, bits))
        least, most = self.error(input, IntegerCurve(start=start, segments=segments, missing=missing), bits)
        return IntegerCurve(start=start - round((least + most) / 2), segments=segments, missing=missing)

    def error(self, input: Input, integer: object, bits: int) -> tuple[float, float]:
        """The least and the most by which the integer term exceeds this one, in integer units.

        Both curves are straight between the corners of either, so the extremes lie on corners.
        """
        assert isinstance(integer, IntegerCurve)
        corners = np.union1d(self.corners(input), integer.knots)
        wanted = np.ldexp(self(input.value_at(corners)), bits)
        errors = [integer.missing - math.ldexp(self.missing, bits), integer.start - wanted[0]]
        for knot, height, segment in zip(integer.knots, integer.heights, integer.segments, strict=False):
            inside = (corners >= knot) & (corners <= knot + segment.length)
            ideal = height + (corners[inside] - knot) * segment.exact_slope - wanted[inside]
            errors += [ideal.min() - segment.slack, ideal.max()]
        return float(min(errors)), float(max(errors))

    @property
    def picture(self) -> Picture:
        return Picture(self, self.target)

    def describe(self, input: Input) -> str:
        unit = input.unit_suffix
        if self.target is not None:
            below = (
                f"{self.values[0]:+.3g} at {self.knots[0]:.5g} or less" if self.values[0] else "0 below it"
            )
            above = (
                f"{self.values[-1]:+.3g} at {self.knots[-1]:.5g} or more" if self.values[-1] else "0 above it"
            )
            return f"0 at the target {self.target:.5g}{unit}; {below}; {above}"
        is_one_line = len(self.knots) == 2 and self.knots[1] >= input.bounds[1]
        if is_one_line and (slope := self.slopes[0]):
            step = 10.0 ** max(input.exponent, math.floor(math.log10((self.knots[1] - self.knots[0]) / 10)))
            zero = self.knots[0] - self.values[0] / slope
            return f"0 at {zero:.4g}{unit}, and {slope * step:+.3g} for each {step:g}{unit} more"
        points = ", ".join(
            f"{knot:.6g}: {value:+.3g}" for knot, value in zip(self.knots, self.values, strict=True)
        )
        return f"{points} ({input.unit})" if input.unit else points
