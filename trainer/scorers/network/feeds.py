"""How an input becomes the first layer's activations: a number along a ramp or curves, and a category from a table.

An array of activations has a row per activation and a column per record.
"""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from ...inputs.input import NO_POSITION, Input, to_steps
from ...support.arrays import INT32_MAX, Floats, Ints
from ...support.frozen import Frozen, Int32, require
from ..polyline import IntegerPolyline, grid_corners
from ..sweeps import within

ACTIVATION_BITS = 16
LARGEST_ACTIVATION = 2**ACTIVATION_BITS - 1
Activation = Annotated[int, Field(ge=0, le=LARGEST_ACTIVATION)]
BEND_BITS = 14  # a polyline has this many more bits than the activation that it feeds
_NOISE = 1e-6  # of a step: how far a double can lie from a value on the grid
_FLAGGED_ROWS = 2  # of a table: for an unknown category, and for a missing one


@dataclass(frozen=True)
class Meaning:
    """Each float activation is within `slack` of `base` plus `unit` times the integer one."""

    base: Floats
    unit: Floats
    slack: Floats


def shifted(numbers: Ints, shift: int) -> Ints:
    """Divided by 2^shift, and rounded down."""
    return numbers >> shift if shift >= 0 else numbers << -shift


class IntegerRamp(Frozen):
    """The steps beyond position `first`, at most `length` of them, divided by 2^shift."""

    kind: Literal["ramp"] = "ramp"
    first: Int32
    length: int = Field(ge=1, le=INT32_MAX)
    shift: int = Field(gt=-ACTIVATION_BITS, le=31)
    missing: Activation

    @property
    def width(self) -> int:
        return 1

    @property
    def last(self) -> int:
        return self.first + self.length

    @property
    def top(self) -> int:
        """The activation at its end."""
        return int(shifted(np.array(self.length), self.shift))

    @property
    def extremes(self) -> Ints:
        """Activations, a row each, among which any weighted sum is least and most."""
        return np.array([[0], [max(self.top, self.missing)]])

    def __call__(self, position: Ints) -> Ints:
        along = shifted((position - self.first).clip(0, self.length), self.shift)
        return np.where(position == NO_POSITION, self.missing, along)[np.newaxis]

    def check(self, input: Input) -> None:
        require(not input.categories, f'"{input.name}" has categories, but feeds the network as a number')
        fits = self.top <= LARGEST_ACTIVATION and input.span - self.first < INT32_MAX
        require(fits, f'the ramp of "{input.name}" is too long')

    def corners(self, input: Input) -> Ints:
        """The ends of the range, and those of the ramp with their neighbours."""
        beside = [end + step for end in (self.first, self.last) for step in (-1, 0, 1)]
        return within(input, [0, *beside, input.span])

    def ends(self, input: Input) -> Ints:
        """The position that gives each row of `extremes`, or comes closest."""
        return np.clip([self.first, self.last], 0, input.span)


class Ramp(Frozen):
    """0 up to `low`, 1 from `high` on, and straight between. A missing value counts as `fill`."""

    kind: Literal["ramp"] = "ramp"
    low: float
    high: float
    fill: float

    @model_validator(mode="after")
    def _check(self) -> Self:
        require(self.low < self.high, "a ramp must rise")
        return self

    @property
    def width(self) -> int:
        return 1

    def __call__(self, values: Floats) -> Floats:
        along = np.where(np.isnan(values), self.fill, values).clip(self.low, self.high)
        activation: Floats = (along - self.low) / (self.high - self.low)
        return activation[np.newaxis]

    def per_step(self, input: Input) -> float:
        """The most that one step of the input moves the activation."""
        return to_steps(1.0, -input.exponent) / (self.high - self.low)

    def quantise(self, input: Input, bits: int) -> tuple[IntegerRamp, Meaning]:
        """It covers only the part that a valid value or the fill can reach."""
        reachable = [*input.bounds, self.fill]
        lowest, highest = np.clip([min(reachable), max(reachable)], self.low, self.high).tolist()
        first = math.floor(to_steps(lowest, input.exponent) + _NOISE) - input.low
        length = max(1, math.ceil(to_steps(highest, input.exponent) - _NOISE) - input.low - first)
        require(max(abs(first), length) < INT32_MAX, f'the ramp of "{input.name}" is too long')
        ramp = IntegerRamp(first=first, length=length, shift=length.bit_length() - bits, missing=0)

        step = self.per_step(input)
        start = float(input.value_at(np.array(first)) - self.low) / (self.high - self.low)
        dropped = max(0, 2.0**ramp.shift - 1) * step  # the most that the shift loses
        base, unit = start + dropped / 2, math.ldexp(step, ramp.shift)
        filled = float(self(np.array([np.nan]))[0, 0])
        missing = min(max(0, round((filled - base) / unit)), LARGEST_ACTIVATION)

        # Both ramps are straight between the corners, so they are furthest apart on one.
        corners = ramp.corners(input)
        apart = self(input.value_at(corners))[0] - start - step * (corners - first).clip(0, length)
        slack = max(np.abs(apart).max() + dropped / 2, abs(base + unit * missing - filled)) + _NOISE * step
        meaning = Meaning(np.array([base]), np.array([unit]), np.array([slack]))
        return ramp.model_copy(update={"missing": missing}), meaning


def _rectangular(rows: tuple[tuple[float, ...], ...]) -> tuple[tuple[float, ...], ...]:
    widths = set(map(len, rows))
    require(len(widths) == 1 and 0 not in widths, "every category must feed the same activations")
    return rows


class IntegerTable(Frozen):
    kind: Literal["table"] = "table"
    rows: Annotated[tuple[tuple[Activation, ...], ...], AfterValidator(_rectangular)]

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @property
    def extremes(self) -> Ints:
        return np.array(self.rows, dtype=np.int64)

    def __call__(self, position: Ints) -> Ints:
        return self.extremes.T[:, position]

    def check(self, input: Input) -> None:
        matches = input.categories and len(self.rows) == len(input.codes) + _FLAGGED_ROWS
        require(matches, f'the table of "{input.name}" does not match its categories')

    def corners(self, input: Input) -> Ints:
        return np.arange(input.span + 1)

    def ends(self, input: Input) -> Ints:
        return np.array([*range(input.span + 2), NO_POSITION])


class Table(Frozen):
    """A row of activations for each category, then one for an unknown category and one for a missing value."""

    kind: Literal["table"] = "table"
    rows: Annotated[tuple[tuple[float, ...], ...], AfterValidator(_rectangular)]

    @property
    def width(self) -> int:
        return len(self.rows[0])

    def __call__(self, values: Floats) -> Floats:
        return np.array(self.rows).T[:, np.where(np.isnan(values), -1, values).astype(np.int64)]

    def quantise(self, input: Input, bits: int) -> tuple[IntegerTable, Meaning]:
        rows = np.array(self.rows)
        base, unit = rows.min(axis=0), np.ptp(rows, axis=0) / (2**bits - 1)
        rounded = np.rint((rows - base) / np.where(unit > 0, unit, 1))
        slack = np.abs(base + unit * rounded - rows).max(axis=0)
        return IntegerTable(rows=rounded.astype(np.int64).tolist()), Meaning(base, unit, slack)


class IntegerBends(Frozen):
    """Each activation is a polyline of the position, without its lowest bits."""

    kind: Literal["bends"] = "bends"
    lines: tuple[IntegerPolyline, ...] = Field(min_length=1)
    missing: tuple[Activation, ...]

    @property
    def width(self) -> int:
        return len(self.lines)

    @property
    def _knots(self) -> list[int]:
        return sorted({knot for line in self.lines for knot in line.knots})

    @property
    def extremes(self) -> Ints:
        """The activations at each knot, and at a gap. No other position gives a larger one."""
        return self(np.array([*self._knots, NO_POSITION])).T

    def __call__(self, position: Ints) -> Ints:
        along = np.array([line(position) for line in self.lines]) >> BEND_BITS
        return np.where(position == NO_POSITION, np.array(self.missing)[:, np.newaxis], along)

    def check(self, input: Input) -> None:
        require(not input.categories, f'"{input.name}" has categories, but feeds the network as a number')
        require(len(self.missing) == self.width, "a gap must feed the same activations")
        for line in self.lines:
            top = max(line.heights) >> BEND_BITS
            fits = line.slack <= min(line.heights) and top <= LARGEST_ACTIVATION
            require(fits, f'a curve of "{input.name}" does not fit its activation')

    def corners(self, input: Input) -> Ints:
        """Each knot with its neighbours, and the middle of each segment."""
        knots = np.array([0, *self._knots, input.span])
        return within(input, np.concatenate([knots - 1, knots, knots + 1, (knots[1:] + knots[:-1]) // 2]))

    def ends(self, input: Input) -> Ints:
        return np.array([*self._knots, NO_POSITION])


class Bends(Frozen):
    """A row of activations at each knot, straight between them and level beyond. One more is for a gap."""

    kind: Literal["bends"] = "bends"
    knots: tuple[float, ...] = Field(min_length=2)
    rows: Annotated[tuple[tuple[float, ...], ...], AfterValidator(_rectangular)]
    missing: tuple[float, ...]

    @model_validator(mode="after")
    def _check(self) -> Self:
        require(len(self.knots) == len(self.rows), "curves need one row per knot")
        require(len(self.missing) == self.width, "a gap must feed the same activations")
        require(all(a < b for a, b in pairwise(self.knots)), "knots must rise")
        return self

    @property
    def width(self) -> int:
        return len(self.rows[0])

    def __call__(self, values: Floats) -> Floats:
        along = np.array([np.interp(values, self.knots, heights) for heights in np.array(self.rows).T])
        return np.where(np.isnan(values), np.array(self.missing)[:, np.newaxis], along)

    def per_step(self, input: Input) -> Floats:
        """The most that one step of the input moves each activation."""
        slopes = np.diff(self.rows, axis=0) / np.diff(self.knots)[:, np.newaxis]
        steepest: Floats = np.abs(slopes).max(axis=0)
        return to_steps(1.0, -input.exponent) * steepest

    def quantise(self, input: Input, bits: int) -> tuple[IntegerBends, Meaning]:
        corners = grid_corners(input, self.knots)
        wanted = self(np.append(input.value_at(corners), np.nan))
        # A polyline may fall short by less than this, which must not take it below zero.
        margin = (input.span >> BEND_BITS) + 3
        fine_unit = np.ptp(wanted, axis=1) / (2 ** (bits + BEND_BITS) - 1 - margin)
        least = wanted.min(axis=1)
        above = (wanted - least[:, np.newaxis]) / np.where(fine_unit > 0, fine_unit, 1)[:, np.newaxis]
        heights = np.rint(above).astype(np.int64) + margin
        lines = [IntegerPolyline.through(corners, own[:-1]) for own in heights]
        # An activation loses up to 1 by its shift, and its base makes up for half of that.
        half = 2**BEND_BITS / 2
        slack = (half + np.array([line.slack for line in lines]) + 1) * fine_unit
        meaning = Meaning(least + (half - margin) * fine_unit, fine_unit * 2**BEND_BITS, slack)
        return IntegerBends(lines=lines, missing=(heights[:, -1] >> BEND_BITS).tolist()), meaning


Feed = Annotated[Ramp | Table | Bends, Field(discriminator="kind")]
IntegerFeed = Annotated[IntegerRamp | IntegerTable | IntegerBends, Field(discriminator="kind")]
