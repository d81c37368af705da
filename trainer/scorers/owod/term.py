"""One input's term in the published OWOD: a * g(u), with one curve g for all inputs."""

import math
from contextlib import suppress
from itertools import product
from typing import Literal

import numpy as np
from pydantic import Field

from ...inputs.input import NO_POSITION, Input
from ...support.arrays import INT32_MAX, Floats, Ints
from ...support.frozen import Frozen, Int32, require
from ..protocol import Picture
from ..sweeps import off_by_one, searched, within

U_BITS = 19  # fraction bits of u on the device
G_BITS = 12  # fraction bits of g, and of the place within a cell of its table

# g is steep at 0 and grows like log2(u), so its table has three zones: cells of 1/1024 below u = 1/16,
# cells of 1/64 below u = 2, and 16 cells per octave beyond. The corner at u = 1 lies on an entry.
GRID = np.concatenate(
    [np.arange(64) / 1024, np.arange(4, 128) / 64, *(np.arange(16, 32) * 2.0**k / 8 for k in range(12))]
)
FINE_END, MIDDLE_END = 1 << (U_BITS - 4), 2 << U_BITS
MIDDLE_OFFSET, OCTAVE_OFFSET = 60, 172  # added to a zone's own cell numbers, which start at 4 and 16


def entropy(u: Floats) -> Floats:
    """The binary entropy of r = u / (1 + u), in bits."""
    return np.log2(1 + u) - u / (1 + u) * np.log2(np.where(u > 0, u, 1))


def shared_curve(u: Floats) -> Floats:
    return entropy(u) * np.abs(1 - u)


def entries_needed(highest_u: int) -> int:
    return int(np.searchsorted(GRID, highest_u / 2**U_BITS, side="right")) + 1


def curve_table() -> tuple[int, ...]:
    """Straight lines sag below g, and the device rounds down. Raising the entries halves the error."""
    exact = shared_curve(GRID)
    sag = shared_curve((GRID[1:] + GRID[:-1]) / 2) - (exact[1:] + exact[:-1]) / 2
    raised = (exact + np.convolve(sag, [0.3, 0.3])) * 2**G_BITS + 0.5
    return tuple(np.rint(np.where(exact > 0, raised, 0)).astype(int).tolist())


def _interpolate(table: Ints, u: Ints) -> Ints:
    octave = np.maximum(np.frexp(u)[1] - (U_BITS + 2), 0).astype(np.int64)
    place = np.select(
        [u < FINE_END, u < MIDDLE_END],
        [u << 3, (u >> 1) + (MIDDLE_OFFSET << G_BITS)],
        (u >> (4 + octave)) + ((OCTAVE_OFFSET + 16 * octave) << G_BITS),
    )
    cell, within = place >> G_BITS, place & (2**G_BITS - 1)
    g: Ints = ((table[cell] << G_BITS) + (table[cell + 1] - table[cell]) * within) >> G_BITS
    return g


class IntegerDistance(Frozen):
    """u = |position * step - centre| >> u_shift, and the term is (g(u) * mantissa) >> shift."""

    kind: Literal["distance"] = "distance"
    step: int = Field(ge=0, le=INT32_MAX)
    centre: Int32
    u_shift: int = Field(ge=0, le=31)
    mantissa: int = Field(ge=0, lt=2**16)
    shift: int = Field(ge=0, le=31)
    missing: Int32

    def highest_u(self, input: Input) -> int:
        reach = max(abs(self.centre), abs(input.span * self.step - self.centre))
        require(reach <= INT32_MAX, f'the distance of "{input.name}" overflows 32 bits')
        return reach >> self.u_shift

    def __call__(self, position: Ints, table: Ints) -> Ints:
        u = np.abs(np.maximum(position, 0) * self.step - self.centre) >> self.u_shift
        term = (_interpolate(table, u) * self.mantissa) >> self.shift
        return np.where(position == NO_POSITION, self.missing, term)

    def corners(self, input: Input) -> Ints:
        """The positions on either side of each entry of the table, and the ends of the range."""
        reach = np.ldexp(GRID, U_BITS + self.u_shift)
        places = np.concatenate([self.centre - reach, self.centre + reach]) / max(self.step, 1)
        return within(input, np.concatenate([np.floor(places), np.ceil(places), [0, input.span]]))

    def probes(self, input: Input, table: Ints) -> Ints:
        """The corners, and for each parameter a position where an error of one in it is not rounded away."""
        found, positions = list(self.corners(input)), searched(input.span)
        right = self(positions, table)
        padded = np.append(table, table[-1])  # a wrong step or centre may reach one entry further
        for change in off_by_one(self, "step", "centre", "mantissa"):
            with suppress(IndexError):  # it reaches further still, which any of the corners shows
                found.extend(positions[self.model_copy(update=change)(positions, padded) != right][:1])
        # A position reads two neighbouring entries, so all even entries can be tried at once, and then all odd ones.
        u = np.abs(positions * self.step - self.centre) >> self.u_shift
        cells = np.searchsorted(np.ldexp(GRID, U_BITS), u, side="right")
        for parity, error in product((0, 1), (-1, 1)):
            wrong = table.copy()
            wrong[parity::2] += error
            differs = self(positions, wrong) != right
            _, first_in_cell = np.unique(cells[differs], return_index=True)
            found.extend(positions[differs][first_in_cell])
        return within(input, found)


class Distance(Frozen):
    kind: Literal["distance"] = "distance"
    target: float
    acceptable: float
    fill: float  # the value that stands in for a missing one

    @property
    def reach(self) -> float:
        """|A - T|, the distance at which u is 1."""
        return abs(self.acceptable - self.target)

    @property
    def size(self) -> float:
        """The paper's a. It has no value for A = 0, where |A - T| takes the place of |A|."""
        return self.reach / (abs(self.acceptable) or self.reach or 1)

    def u(self, values: Floats) -> Floats:
        return np.abs(np.where(np.isnan(values), self.fill, values) - self.target) / (self.reach or math.inf)

    def __call__(self, values: Floats) -> Floats:
        return self.size * shared_curve(self.u(values))

    def peak(self, input: Input) -> float:
        # g's hump between 0 and 1 stays below 0.6.
        return max(float(self(np.array([*input.bounds, np.nan])).max()), 0.6 * self.size)

    def rounding(self, input: Input) -> float:
        """The most that half a step can move the term. Over a run of h, g moves by at most max(h, H(h))."""
        half = 10.0**input.exponent / 2 / (self.reach or math.inf)
        return self.size * max(half, float(entropy(np.array(min(half, 1.0)))))

    def quantise(self, input: Input, bits: int) -> IntegerDistance:
        per_step = 10.0**input.exponent / (self.reach or math.inf)
        centre = (self.target - input.bounds[0]) / 10.0**input.exponent
        steps = max(abs(centre), abs(input.span - centre), 1)
        room = (INT32_MAX - 1) // math.ceil(steps)
        u_shift = min(31, max(0, math.floor(math.log2(room / per_step)) - U_BITS)) if per_step and room else 0
        step = min(room, round(math.ldexp(per_step, U_BITS + u_shift)))
        factor = math.ldexp(self.size, bits - G_BITS)
        shift = min(31, max(0, 15 - math.frexp(factor)[1]))
        return IntegerDistance(
            step=step,
            centre=round(centre * step),
            u_shift=u_shift,
            mantissa=min(2**16 - 1, round(math.ldexp(factor, shift))),
            shift=shift,
            missing=round(math.ldexp(float(self(np.array(np.nan))), bits)),
        )

    def error(self, input: Input, integer: IntegerDistance, table: Ints, bits: int) -> float:
        """The largest difference from the integer term, found by trying every position."""
        worst = 0.0
        for first in range(NO_POSITION, input.span + 1, 2**16):
            position = np.arange(first, min(first + 2**16, input.span + 1))
            errors = integer(position, table) - np.ldexp(self(input.decode(position)), bits)
            worst = max(worst, float(np.abs(errors).max()))
        return worst

    @property
    def picture(self) -> Picture:
        return Picture(self, self.target)

    def describe(self, input: Input) -> str:
        unit = input.unit_suffix
        return f"target {self.target:.5g}{unit}, acceptable level {self.acceptable:.5g}{unit}"
