"""A sum of curves plus a square of some inputs. That makes parabolas, which lines would follow only at great cost."""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ...inputs.input import NO_POSITION, Input
from ...support.arrays import INT32_MAX, Floats, Ints, Positions, Values
from ...support.frozen import Frozen, require
from ..polyline import IntegerPolyline, grid_corners
from ..protocol import Description, IntegerScorer, Scorer, SelfTest
from ..scale import finest_bits, require_rounded
from ..sweeps import sweep, unflagged
from .per_class import CurvesPerClass, IntegerCurvesPerClass
from .rounding import peak_of
from .scorer import IntegerSumOfCurves, SumOfCurves

HALF_BITS = 16  # a root is squared in two halves, and the square loses twice as many bits
_LOST = 2  # the most that such a square falls short by


def _square(root: Ints) -> Ints:
    high, low = np.divmod(np.abs(root), 2**HALF_BITS)
    square: Ints = high * high + ((high * low) >> (HALF_BITS - 1))
    return square


class IntegerSquare(Frozen):
    """The square of `root` at an input's position, over 2^32, is added to a score or taken from it."""

    input: int = Field(ge=0)
    output: int = Field(ge=0)
    is_taken: bool
    root: IntegerPolyline

    def __call__(self, position: Ints) -> Ints:
        square = np.where(position == NO_POSITION, 0, _square(self.root(position)))
        return -square if self.is_taken else square

    @property
    def largest_root(self) -> int:
        return max(map(abs, self.root.heights)) + math.ceil(self.root.slack)


class Square(Frozen):
    """A score gains `curvature * (value - centre)^2`, and nothing for a gap."""

    input: int = Field(ge=0)
    output: int = Field(ge=0)
    centre: float
    curvature: float

    def __call__(self, values: Floats) -> Floats:
        return np.where(np.isnan(values), 0, self.curvature * (values - self.centre) ** 2)

    def furthest(self, input: Input) -> float:
        return max(abs(end - self.centre) for end in input.bounds)

    def rounding(self, input: Input) -> float:
        """The most that half a step of the input can move it."""
        return abs(self.curvature) * self.furthest(input) * 10.0**input.exponent

    def quantise(self, input: Input, bits: int) -> IntegerSquare:
        """A knot at the centre makes the root most exact where the score matters most."""
        knots = grid_corners(input, [self.centre])
        gain = math.sqrt(math.ldexp(abs(self.curvature), bits + 2 * HALF_BITS))
        heights = np.rint(gain * (input.value_at(knots) - self.centre)).astype(np.int64)
        root = IntegerPolyline(knots=knots.tolist(), heights=heights.tolist())
        return IntegerSquare(input=self.input, output=self.output, is_taken=self.curvature < 0, root=root)


def _total(outputs: int, squares: Sequence[Square | IntegerSquare], parts: Sequence[float]) -> float:
    """The most that the squares' parts add up to in any one score."""
    return float(np.bincount([square.output for square in squares], parts, outputs).max())


class IntegerParabolas(IntegerScorer):
    shape: Literal["parabolas"] = "parabolas"
    inner: Annotated[IntegerSumOfCurves | IntegerCurvesPerClass, Field(discriminator="shape")]
    squares: tuple[IntegerSquare, ...] = Field(min_length=1)

    @property
    def outputs(self) -> int:
        return self.inner.outputs

    def score(self, positions: Positions) -> Ints:
        scores = self.inner.score(positions)
        by_output = scores.reshape(len(scores), self.outputs)
        for square in self.squares:
            by_output[:, square.output] += square(positions[square.input])
        return scores

    def peak(self, inputs: Sequence[Input]) -> int:
        roots = [square.largest_root for square in self.squares]
        require(max(roots) <= INT32_MAX, "a square could overflow 32 bits")
        largest = [root**2 >> (2 * HALF_BITS) for root in roots]
        return self.inner.peak(inputs) + int(_total(self.outputs, self.squares, largest))

    def explaining_work(self, inputs: Sequence[Input]) -> int:
        return 2 * len(inputs) * (len(inputs) + len(self.squares))

    def _at_centres(self, inputs: Sequence[Input]) -> Ints:
        places = [[0, input.span] for input in inputs]
        for square in self.squares:
            places[square.input] += square.root.knots
        return sweep([unflagged(input, np.unique(own)) for input, own in zip(inputs, places, strict=True)])

    def corners(self, inputs: Sequence[Input]) -> Ints:
        return np.concatenate([self.inner.corners(inputs), self._at_centres(inputs)])

    def probes(self, inputs: Sequence[Input]) -> Ints:
        return np.concatenate([self.inner.probes(inputs), self._at_centres(inputs)])

    def self_test(self, inputs: Sequence[Input], record_bytes: int) -> SelfTest:
        positions = self.inner.self_test(inputs, record_bytes).positions
        return SelfTest(positions, "They reach every category, and both ends and the middle of every curve.")


class Parabolas(Scorer):
    shape: Literal["parabolas"] = "parabolas"
    inner: Annotated[SumOfCurves | CurvesPerClass, Field(discriminator="shape")]
    squares: tuple[Square, ...] = Field(min_length=1)

    @property
    def outputs(self) -> int:
        return self.inner.outputs

    def score(self, values: Values) -> Floats:
        scores = self.inner.score(values)
        by_output = scores.reshape(len(scores), self.outputs)
        for square in self.squares:
            by_output[:, square.output] += square(values[square.input])
        return scores

    def check_squares(self, inputs: Sequence[Input]) -> None:
        for square in self.squares:
            fits = square.output < self.outputs and square.input < len(inputs)
            require(fits and not inputs[square.input].categories, "a square needs a number and a score")

    def _around(self, inputs: Sequence[Input], inner: IntegerScorer) -> IntegerParabolas:
        self.check_squares(inputs)
        squares = [square.quantise(inputs[square.input], inner.bits) for square in self.squares]
        return IntegerParabolas(bits=inner.bits, inner=inner, squares=squares)

    def quantise(
        self, inputs: Sequence[Input], tolerance: float, bits: int | None = None
    ) -> Iterator[IntegerParabolas]:
        """At the finest scale, since the squares cost the same at any."""
        sums = self.inner.sums if isinstance(self.inner, CurvesPerClass) else [self.inner]
        largest = [abs(each.curvature) * each.furthest(inputs[each.input]) ** 2 for each in self.squares]
        # A square must stay below 2^30 for its root to fit 31 bits.
        peak = max(peak_of(each, inputs) for each in sums) + 2 * _total(self.outputs, self.squares, largest)
        for inner in self.inner.quantise(inputs, tolerance / 2, finest_bits(peak, bits, self.outputs)):
            yield self._around(inputs, inner)

    def check_rounding(self, inputs: Sequence[Input], integer: IntegerScorer) -> None:
        assert isinstance(integer, IntegerParabolas)
        require_rounded(self._around(inputs, integer.inner) == integer, "square")
        self.inner.check_rounding(inputs, integer.inner)

    def error(self, inputs: Sequence[Input], integer: IntegerScorer) -> float:
        assert isinstance(integer, IntegerParabolas)
        require_rounded(integer.inner.shape == self.inner.shape, "sum")
        errors = []
        for square in integer.squares:
            of_root = square.root.slack + 1
            errors.append(math.ldexp((2 * square.largest_root + of_root) * of_root, -2 * HALF_BITS) + _LOST)
        return self.inner.error(inputs, integer.inner) + _total(self.outputs, integer.squares, errors)

    def _half_steps(self, inputs: dict[int, Input]) -> float:
        moves = [each.rounding(inputs[each.input]) if each.input in inputs else 0 for each in self.squares]
        return _total(self.outputs, self.squares, moves)

    def rounding_of(self, inputs: Sequence[Input], names: Collection[str]) -> float:
        named = {index: input for index, input in enumerate(inputs) if input.name in names}
        return self.inner.rounding_of(inputs, names) + self._half_steps(named)

    def harm_of_step(self, index: int, coarser: Input, seen: float) -> float:
        return self.inner.harm_of_step(index, coarser, seen) + self._half_steps({index: coarser})

    def describe(self, inputs: Sequence[Input], score_names: Sequence[str]) -> Description:
        total = "the total" if self.outputs == 1 else "each class's total"
        return Description(f"Each input adds points to {total}: a number along a parabola or a curve.", [])
